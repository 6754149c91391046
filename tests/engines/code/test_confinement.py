"""What a program cannot do. Every target is a file, process or listener that the test made itself."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import landlock
import msgspec
import pyseccomp
import pytest
from support import run_python

import rewards

ATTEMPTS = Path(__file__).with_name("escape_attempts.py")
ORDINARY_USER = 54321


def as_ordinary_user(*arguments, script=ATTEMPTS):
    """Other users may be unable to read root's interpreter and checkout, so run a copy with the system's Python."""
    if os.geteuid() != 0:
        return run_python(script, *arguments)
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        for package in (rewards, landlock, msgspec):
            shutil.copytree(package.__path__[0], Path(folder, package.__name__))
        for module in (pyseccomp.__file__, script):
            shutil.copy(module, folder)
        options = {"user": ORDINARY_USER, "group": ORDINARY_USER, "extra_groups": [], "cwd": folder, "env": {"A": "1"}}
        for python in (sys.executable, "/usr/bin/python3"):
            try:
                subprocess.run([python, "-c", "import msgspec"], check=True, **options)
            except (OSError, subprocess.CalledProcessError):
                continue
            return subprocess.run(
                [python, script.name, *arguments], check=True, stdout=subprocess.PIPE, **options
            ).stdout
    return pytest.skip("no Python of this version that an ordinary user may run")


@pytest.mark.slow
@pytest.mark.parametrize("isolation", ["landlock", "seccomp"])
@pytest.mark.parametrize("user", ["this user", "an ordinary user"])
def test_nothing_gets_through(user, isolation):
    printed = run_python(ATTEMPTS, isolation) if user == "this user" else as_ordinary_user(isolation)
    assert json.loads(printed)["through"] == ["nothing"]


CPP = """
import rewards
program = '#include <cstdio>\\nint main() {{ printf("%d", !fopen("{canary}", "r")); }}'
row = dict(input_output=dict(inputs=[""], outputs=["1"]), language="cpp")
for isolation in ("landlock", "none"):
    for text in (program, '#include "{canary}"\\n' + program):
        print(rewards.grade_code(f"```cpp\\n{{text}}\\n```", row, isolation=isolation).reason)
"""


@pytest.mark.slow
def test_cpp_is_confined_for_an_ordinary_user_too(tmp_path):
    with tempfile.NamedTemporaryFile() as canary:
        os.chmod(canary.name, 0o644)
        (tmp_path / "cpp.py").write_text("import os; os.environ['PATH'] = os.defpath" + CPP.format(canary=canary.name))
        printed = as_ordinary_user(script=tmp_path / "cpp.py")
    assert os.fsdecode(printed).split() == ["passed", "compile_error", "wrong_output", "wrong_output"]


def test_unconfined_the_same_attempts_do_get_through():
    result = json.loads(run_python(ATTEMPTS, "none"))
    assert set(result["all"]) - set(result["through"]) <= {"environment", "root"}


WITHOUT = """
import errno, pyseccomp as seccomp, rewards
kernel = seccomp.SyscallFilter(seccomp.ALLOW)
kernel.add_rule(seccomp.ERRNO(errno.ENOSYS), "landlock_create_ruleset")
if {no_seccomp}:
    kernel.add_rule(seccomp.ERRNO(errno.EINVAL), "prctl", seccomp.Arg(0, seccomp.EQ, 22))
kernel.load()
program = "try: open({canary!r}, 'w')\\nexcept OSError: print('confined')"
tests = dict(inputs=[""], outputs=["confined"])
try:
    print(rewards.code_reward([f"```python\\n{{program}}\\n```"], input_output=[tests]))
except rewards.WorkerError as error:
    print(error)
"""


def test_a_kernel_without_landlock_gets_the_second_tier(tmp_path):
    assert run_python("-c", WITHOUT.format(no_seccomp=False, canary=str(tmp_path / "canary"))) == "[1.0]\n"


def test_a_kernel_without_seccomp_runs_nothing_and_says_why(tmp_path):
    message = run_python("-c", WITHOUT.format(no_seccomp=True, canary=str(tmp_path / "canary")))
    assert "No program was run" in message
    assert "landlock: " in message
    assert "prctl" in message
    assert not (tmp_path / "canary").exists()
