import shutil
import sys

# The sandbox and its tests import modules that only Linux has.
collect_ignore = [] if sys.platform == "linux" else ["src/rewards/_engines/code/sandbox", "tests/engines/code"]
# The examples in their docstrings run programs in the sandbox, and one compiles C++.
collect_ignore += [] if sys.platform == "linux" else ["src/rewards/code.py"]
collect_ignore += [] if sys.platform == "linux" and shutil.which("g++") else ["src/rewards/contests.py"]
# Scripts and helpers, which the search for doctests must not import.
collect_ignore += ["tests/engines/code/escape_attempts.py", "tests/trainer/scripted.py", "tests/trainer/two_ranks.py"]
collect_ignore += ["tests/trainer/monitored_ranks.py", "tests/trainer/old_trl.py"]
