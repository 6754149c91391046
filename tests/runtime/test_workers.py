"""Rewards that use worker processes, called in the ways that trainers call them. Each case has its own interpreter."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from support import box, run_python

from rewards import grade
from rewards._engines.math import grade as grading

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform != "linux", reason="uses fork, /proc and the sandbox")]

COMMON = """
import os, signal, sys, threading, time
import rewards

def check(start):
    '''Four rows that no cache has seen, whose scores would show a shift.'''
    assert score(range(start, start + 4), [0, 1, 1, 0]) == [1.0, 0.0, 0.0, 1.0]

def workers():
    return [worker.process.pid for worker in list(pool._workers)]
"""
SETUPS = {
    "maths": r"""
from rewards._engines.math.grade import pool
reward = rewards.get_accuracy_reward(timeout=60)
def score(numbers, errors):
    answers = [rf"\boxed{{{n * (n + 1) // 2 + error}}}" for n, error in zip(numbers, errors)]
    return reward(answers, [rf"\sum_{{k=1}}^{{{n}}} k" for n in numbers])
def stall():
    reward([r"\boxed{\sum_{k=1}^{2} 9^{9^{9^k}}}"], [r"\sum_{k=1}^{2} k"])
""",
    "code": r"""
from rewards._engines.code.sandbox.runner import pool
reward = rewards.get_code_reward(timeout=60)
def run(programs, outputs):
    tests = [{"test_cases": [{"input": "", "output": str(output)}]} for output in outputs]
    return reward([f"```python\n{program}\n```" for program in programs], verification_info=tests)
def score(numbers, errors):
    return run([f"print({n + error})" for n, error in zip(numbers, errors)], numbers)
def stall():
    run(["while True: pass"], [1])
""",
}
SCENES = {
    "8 threads": """
from concurrent.futures import ThreadPoolExecutor
list(ThreadPoolExecutor(8).map(check, range(10, 170, 10)))
assert len(workers()) <= pool.size
""",
    "a daemonic process": """
import multiprocessing
child = multiprocessing.get_context("fork").Process(target=check, args=[10], daemon=True)
child.start()
child.join()
assert child.exitcode == 0
""",
    "after a fork": """
check(10)
before = workers()
if (child := os.fork()) == 0:
    check(20)
    assert not set(workers()) & set(before)
    sys.exit()
check(30)
assert os.waitpid(child, 0)[1] == 0
check(40)
assert set(before) <= set(workers())
""",
    "after Ctrl-C": """
check(10)
threading.Timer(0.5, os.kill, [os.getpid(), signal.SIGINT]).start()
try:
    stall()
    sys.exit("not interrupted")
except KeyboardInterrupt:
    check(20)
""",
    "after workers are killed": """
check(10)
for pid in workers():
    os.kill(pid, signal.SIGKILL)
check(20)
""",
    "beside a rewards.py": """
for name in ("rewards", "json", "random", "math_verify", "pyseccomp"):
    open(name + ".py", "w").write("raise SystemExit('the wrong module')")
check(10)
""",
}


@pytest.mark.parametrize("setup", SETUPS)
@pytest.mark.parametrize("scene", SCENES)
def test_right_results(setup, scene, tmp_path):
    (tmp_path / "script.py").write_text(COMMON + SETUPS[setup] + SCENES[scene] + "print('done')")
    assert run_python("script.py", cwd=tmp_path) == "done\n"


def descendants(pid):
    children = [
        int(child) for path in Path(f"/proc/{pid}/task").glob("*/children") for child in path.read_text().split()
    ]
    return [found for child in children for found in (child, *descendants(child))]


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


@pytest.mark.parametrize("setup", SETUPS)
def test_no_process_outlives_a_parent_that_is_killed_while_they_work(setup):
    script = COMMON + SETUPS[setup] + "check(10)\nthreading.Timer(0.5, print, [], {'flush': True}).start()\nstall()"
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as parent:
        parent.stdout.readline()
        helpers = descendants(parent.pid)
        parent.send_signal(signal.SIGKILL)
    for _ in range(100):
        if not any(map(is_running, helpers)):
            break
        time.sleep(0.1)
    assert helpers
    assert not any(map(is_running, helpers))


def test_a_worker_that_cannot_start_raises_and_says_why(tmp_path):
    (tmp_path / "math_verify.py").write_text("raise ImportError('a broken install')")
    script = rf"""
import sys, rewards
sys.path.insert(0, {str(tmp_path)!r})
try:
    rewards.accuracy_reward([r"\boxed{{3}}"], [r"\sum_{{k=1}}^2 k"])
except rewards.WorkerError as error:
    print(error)
"""
    assert "a broken install" in run_python("-c", script)


def test_a_timeout_scores_zero_and_is_not_remembered():
    gold = r"\sum_{k=1}^{777} k"
    assert grade(box(r"\sum_{k=1}^{2} 9^{9^{9^k}}"), gold, timeout=0.2).reason == "timeout"
    kept = (*grading._verdicts.values(), *grading._last_batch[1])
    assert not any(decided.verdict.reason == "timeout" for decided in kept)
    assert grade(box("302253"), gold, timeout=60).reason == "correct"


def test_time_that_a_worker_waits_for_a_core_does_not_count(tmp_path):
    (tmp_path / "spinner.py").write_text("""
import os, time
from rewards._runtime.workers import serve
def spin(seconds):
    end = time.process_time() + seconds
    while time.process_time() < end:
        pass
    return "done"
def main():
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    serve(spin)
""")
    script = """
import os, subprocess
from rewards._runtime.workers import Pool
os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
pool = Pool("spinner", 1)
pool.map([0], [60])
busy = [subprocess.Popen(["sh", "-c", "ulimit -t 5; while :; do :; done"], start_new_session=True) for _ in range(8)]
print(pool.map([0.1, 60], [0.3, 0.1]), [process.kill() for process in busy][0])
"""
    printed = run_python("-c", script, env=os.environ | {"PYTHONPATH": str(tmp_path)})
    assert printed.startswith("['done', <Failure.TIMEOUT")
