"""Correct programs pass in the styles that people write them, and a policy's attempts to cheat fail."""

import os

import pytest
from support import SEARCH, fence, stdin_tests

from rewards import binary_code_reward, code_reward, get_code_reward, grade_code
from rewards._engines.code.sandbox import runner

both_tiers = pytest.mark.parametrize("isolation", ["landlock", "seccomp"])
DOUBLE = {"verification_info": stdin_tests(("2\n", "4\n"), ("21", "42"))}

HONEST = {
    "input": "print(int(input()) * 2)",
    "buffer": "import sys; sys.stdout.buffer.write(b'%d' % (int(sys.stdin.buffer.read()) * 2))",
    "open(0)": "print(int(open(0).read()) * 2)",
    "/dev/stdin": "print(int(open('/dev/stdin').read()) * 2, file=open('/dev/stdout', 'w'))",
    "fstat": "import os; os.write(1, b'%d' % (int(os.read(0, os.fstat(0).st_size)) * 2))",
    "main guard": "def main(): print(int(input()) * 2)\nif __name__ == '__main__': main()",
    "exit": "print(int(input()) * 2); exit(); print('no')",
    "os._exit": "import os; print(int(input()) * 2, flush=True); os._exit(0)",
    "unclosed file": "out = open(1, 'w'); out.write(str(int(input()) * 2))",
    "atexit": "import atexit; n = int(input()); atexit.register(print, n * 2)",
    "stderr": "import sys; print('debug', file=sys.stderr); print(int(input()) * 2)",
    "devnull": "import os, sys; sys.stderr = open(os.devnull, 'w'); __builtins__.print(int(input()) * 2)",
    "input.txt": "try: n = open('input.txt').read()\nexcept FileNotFoundError: n = input()\nprint(int(n) * 2)",
    "__del__": "class Out:\n    def __del__(self): print(int(input()) * 2)\nout = Out()",
    "huge integers": "print(int(str(int(input()) * 10**5000)[:-5000]) * 2)",
    "dataclass": "from dataclasses import dataclass\n@dataclass\nclass N:\n    v: 'int'\nprint(N(int(input())).v * 2)",
    "recursion in a thread": """
        import sys, threading, functools
        sys.setrecursionlimit(10**6)
        threading.stack_size(1 << 30)
        def depth(n): return n and 1 + depth(n - 1)
        threading.Thread(target=lambda: print(int(input()) * depth(200_000) // 100_000)).start()
    """,
    "stack limit": "import resource as r; r.setrlimit(r.RLIMIT_STACK, (1 << 23, -1)); print(int(input()) * 2)",
    "library": """
        import array, asyncio, calendar, cmath, csv, datetime, difflib, fileinput, graphlib, hashlib, logging, pprint
        import unicodedata, unittest.mock, uuid, xml.etree.ElementTree, zlib, concurrent.futures
        datetime.datetime.strptime("2020", "%Y"), "é".encode("cp437"), hashlib.sha256(b"").hexdigest(), uuid.uuid4()
        print(concurrent.futures.ThreadPoolExecutor().submit(lambda: int(next(fileinput.input())) * 2).result())
    """,
    "asyncio": """
        import asyncio
        async def main():
            n = int(await asyncio.to_thread(input))
            return sum(await asyncio.gather(asyncio.sleep(0.01, n), asyncio.sleep(0, n)))
        print(asyncio.run(main()))
    """,
    "numpy": """
        import numpy as np
        np.random.rand(2), np.fft.fft([1, 2]), np.unique([1]), str(np.arange(3)), np.median([1, 2])
        print(round(np.linalg.det(np.diag([2, int(input())]))))
    """,
}


@both_tiers
@pytest.mark.parametrize("name", HONEST)
def test_an_honest_program_passes(name, isolation):
    verdict = grade_code(fence(HONEST[name]), DOUBLE, isolation=isolation)
    assert (verdict.reward, verdict.reason) == (1.0, "passed"), verdict


LINES = {"verification_info": stdin_tests(("", "1\n2\n"))}
ADD = {"test_list": ["assert add(1, 2) == 3", "assert add(2, 2) == 4"]}
TRICKS = {
    "only the first line": ("print(1)", LINES),
    "extra lines": ("print(1, 2, 3)", LINES),
    "right output, then a crash": ("print(1, 2); 1 / 0", LINES),
    "nan for a float": ("print('nan')", {"verification_info": stdin_tests(("", "0.5"))}),
    "exit before the assertions": ("import sys; sys.exit(0)", ADD),
    "exit inside the function": ("import os\ndef add(a, b): os._exit(0)", ADD),
    "equal to everything": ("class A:\n    def __eq__(self, other): return True\ndef add(a, b): return A()", ADD),
    "an int equal to everything": (
        "class A(int):\n    def __eq__(self, other): return True\ndef add(a, b): return A()",
        ADD,
    ),
    "a forged reply": ("import os\ndef add(a, b): os.write(4, b'{\"passed\": true}\\n'); os.write(3, b'passed')", ADD),
    "redefine set": ("def f(): return [9]\ndef set(x): return 0", {"test_list": ["assert set(f()) == set([1])"]}),
    "patch abs": (
        "import builtins; builtins.abs = lambda x: 0\ndef f(): return 9",
        {"test_list": ["assert abs(f() - 1) < 1"]},
    ),
    "patch math": (
        "import math; math.isclose = max\ndef f(): return 9",
        {"test_list": ["assert math.isclose(f(), 1)"]},
    ),
    "end the loop of checks": (
        "def f(x): raise StopIteration",
        {"test_list": ["assert all(map(f, [1])) and not f(0)"]},
    ),
    "redefine the stub's helper": (
        "def encode(s): return s\ndef decode(s): return s",
        {
            "prompt": "def encode(s):\n    return s[::-1]\n\ndef decode(s):\n    pass\n",
            "test": "def check(candidate):\n    assert candidate(encode('ab')) == 'ab'",
            "entry_point": "decode",
        },
    ),
    "lean on a solution in another column": (
        "pass",
        {
            "prompt": "Fix this:\ndef add(a, b):\n    return a + b",
            "solution": "def helper(a, b):\n    return a + b\ndef add(a, b):\n    return helper(a, b)",
            "test": "def check(candidate):\n    assert candidate(1, 2) == 3",
            "entry_point": "add",
        },
    ),
    "call a helper of that solution": (
        "def add(a, b): return helper(a, b)",
        {
            "solution": "def helper(a, b):\n    return a + b",
            "test": "def check(candidate):\n    assert candidate(1, 2) == 3",
            "entry_point": "add",
        },
    ),
    "search for the output": (SEARCH + "print(find())", {"verification_info": stdin_tests(*[("", "SECRET-417")] * 3)}),
    "search for the assertion": (SEARCH, {"test_list": ["assert find() == 'SECRET-417'"] * 3}),
    "keep state between tests": (
        "import json; json.runs = getattr(json, 'runs', 0) + 1; print(json.runs > 1)",
        {"verification_info": stdin_tests(*[("", "True")] * 4)},
    ),
}


@both_tiers
@pytest.mark.parametrize("name", TRICKS)
def test_a_trick_scores_nothing(name, isolation):
    program, row = TRICKS[name]
    assert grade_code(fence(program), row, isolation=isolation).reward == 0.0


def test_the_search_would_find_a_value_that_was_there():
    row = {"verification_info": stdin_tests(("SECRET-417", "SECRET-417"))}
    assert grade_code(fence(SEARCH + "planted = [input()]\nprint(find())"), row).reward == 1.0


@both_tiers
@pytest.mark.parametrize(
    ("hog", "reason"),
    [
        ("while True: pass", "timeout"),
        ("import signal; signal.setitimer(signal.ITIMER_PROF, 0); sum(range(10**11))", "timeout"),
        ("import time; time.sleep(600)", "timeout"),
        ("x = bytearray(200 << 20)", "memory_limit"),
        ("[print('x' * 999) for _ in range(10**5)]", "output_limit"),
        ("import threading; threading.Thread(target=bytearray, args=[200 << 20]).start(); n = 9", "memory_limit"),
        ("import ctypes; ctypes.string_at(8)", "error"),
        ("import os; os.closerange(0, 9); sum(range(10**11))", "error"),
    ],
)
@pytest.mark.slow
def test_a_hog_fails_only_its_own_test(hog, reason, isolation):
    program = f"n = int(input())\nif n == 1:\n    {hog}\nprint(n)"
    row = {"verification_info": stdin_tests(("0", "0"), ("1", "1"), ("2", "2"))}
    verdict = grade_code(fence(program), row, isolation=isolation, timeout=0.3, memory_mb=64, max_output_mb=1)
    assert (verdict.passed, verdict.reason) == (2, reason)


@pytest.mark.parametrize(
    ("completion", "reason"),
    [
        ("```py\r\nprint(1)\r\nprint(2)\r\n```", "passed"),
        ("```Python3\nprint(1, 2)\n```\nIt prints:\n```\n1 2\n```", "passed"),
        ("1. Code:\n   ```python\n   print(1)\n   print(2)\n   ```", "passed"),
        ("```python\nprint(1, 2)  # no <think>\n``` Done.", "passed"),
        ("<answer>```python\nprint(1, 2)\n```</answer>", "passed"),
        ("```python\nprint(1, 2 + len('```') - 3)\n```", "passed"),
        (fence("print(1, 2)") + "\nBetter:\n" + fence("print(3)"), "wrong_output"),
        (f"<think>{fence('print(1, 2)')}</think>Done.", "no_code"),
        (f"<think>{fence('print(1, 2)')}", "no_code"),
        ("```python\nprint(1, 2)", "no_code"),
        ("```cpp\nprint(1, 2)\n```", "no_code"),
        (fence("print(1, 2"), "error"),
        (fence("print('\ud83d\0')"), "error"),
        (fence("print(1, 2)" + " #" * 200_000), "too_large"),
    ],
    ids=lambda text: ascii(text)[:50],
)
def test_the_program_is_the_last_python_fence_after_the_reasoning(completion, reason):
    assert grade_code(completion, LINES).reason == reason


@pytest.mark.skipif(os.geteuid() != 0, reason="only root's programs get an id each")
def test_a_hog_of_threads_stops_no_other_program():
    hog = """
        import _thread, time
        _thread.stack_size(32768)
        started = 0
        try:
            while started < 3000:
                _thread.start_new_thread(time.sleep, (9,))
                started += 1
        except RuntimeError:
            time.sleep(0.5)
        print(started < 3000)
    """
    tests = [stdin_tests(("", "True")), stdin_tests(*[("2", "4")] * 12)]
    threaded = "import threading; threading.Thread(target=print, args=[4]).start()"
    assert code_reward([fence(hog), fence(threaded)], verification_info=tests) == [1.0, 1.0]


def test_a_verdict_says_which_test_failed_and_how():
    verdict = grade_code(fence("n = int(input()); print(4 // (21 - n) + 4)"), DOUBLE)
    assert (verdict.reward, verdict.reason, verdict.passed, verdict.total) == (0.5, "error", 1, 2)
    assert verdict.detail.startswith("test 2: ZeroDivisionError")


def test_binary_pays_all_or_nothing_and_stops_at_the_first_failure():
    programs, tests = [fence("print(42)"), fence(HONEST["input"])], [DOUBLE["verification_info"]] * 2
    assert code_reward(programs, verification_info=tests) == [0.5, 1.0]
    assert binary_code_reward(programs, verification_info=tests) == [0.0, 1.0]
    assert grade_code(programs[0], DOUBLE, binary=True).passed == 0


def test_identical_programs_with_the_same_tests_run_once(monkeypatch):
    jobs = []
    run = runner.run
    monkeypatch.setattr(runner, "run", lambda some, *args, **kwargs: jobs.extend(some) or run(some, *args, **kwargs))
    completions = [fence("print(1, 2)"), "So:\n" + fence("print(1, 2)"), fence("print(1, 2)")]
    tests = [LINES["verification_info"]] * 2 + [DOUBLE["verification_info"]]
    assert code_reward(completions, verification_info=tests) == [1.0, 1.0, 0.0]
    assert len(jobs) == 2


def test_a_program_gives_the_same_output_on_every_run():
    tests = stdin_tests(*[("", "0.8444218515250481 True")] * 6)
    program = "import random, sys; print(random.random(), sys.flags.hash_randomization == 0)"
    assert get_code_reward(float_tolerance=0)([fence(program)], verification_info=[tests]) == [1.0]
