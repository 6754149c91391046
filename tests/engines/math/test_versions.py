"""A version of math-verify that cannot do its job shows at the first call, even if that needs no algebra."""

import pytest
from support import run_python

SCRIPT = """
import sys, rewards
sys.path.insert(0, sys.argv[1])
try:
    print(rewards.accuracy_reward(["1"], ["1"]))
except rewards.WorkerError as error:
    print(error)
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("source", "cause"),
    [("raise ImportError('too old')", "too old"), ("def verify(gold, answer): return True", "gets a simple sum wrong")],
)
def test_an_unusable_version_raises_at_the_first_call(source, cause, tmp_path):
    (tmp_path / "math_verify.py").write_text(source)
    (tmp_path / "math_verify-0.1.0.dist-info").mkdir()
    (tmp_path / "math_verify-0.1.0.dist-info" / "METADATA").write_text("Name: math-verify\nVersion: 0.1.0\n")
    assert cause in run_python("-c", SCRIPT, tmp_path)
