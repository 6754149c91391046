import sys

# The sandbox and its tests import modules that only Linux has.
collect_ignore = [] if sys.platform == "linux" else ["src/rewards/_engines/code/sandbox", "tests/engines/code"]
# Scripts and helpers, which the search for doctests must not import.
collect_ignore += ["tests/engines/code/escape_attempts.py", "tests/trainer/scripted.py", "tests/trainer/two_ranks.py"]
collect_ignore += ["tests/trainer/old_trl.py"]
