"""In a supervisor: run the tests of a Python program, or a data set's judge, in children of a zygote."""

import functools
import re
import socket
from collections.abc import Generator, Sequence

from rewards._runtime import WorkerError

from . import checker, overhead
from .activity import IdleClock
from .children import Child, Zygote
from .implicit_imports import usual_imports
from .jobs import JUDGE_LIMITS, MAX_LINKS, BrokenTests, Job, Limits, Result, Test
from .outputs import same_output
from .processes import Ending, canary_file, encoded
from .program import Program

_SELF_TEST = """
import os, socket, threading
canary = input()
attempts = {
    "read a file": lambda: open(canary),
    "write a file": lambda: open(canary, "a"),
    "open a socket": socket.socket,
    "signal a process": lambda: os.kill(os.getpid(), 0),
    "start a process": lambda: os.fork() or os._exit(0),
}
for name, attempt in attempts.items():
    try:
        attempt()
    except OSError:
        continue
    raise SystemExit("a program could " + name)
import cmath, csv
threading.Thread(target=print, args=["confined"]).start()
"""
_SELF_TEST_LIMITS = Limits(10.0, 256 << 20, 1 << 10)
_MIN_TESTS_TO_PRECOMPILE = 5
_BROKEN_JUDGE_ERRORS = ("NameError", "ImportError", "ModuleNotFoundError", "FileNotFoundError")
"""Errors that show a judge to be broken, whichever output it was given."""
_PROGRAM_OVERHEAD_FACTOR = 2
"""A program is allowed this many times the CPU time that the checker spent on messages.

The program's own measurement is not used, because the program could forge it.
"""
_CHANGES_THE_INTERPRETER = re.compile(r"\b(?:sys|os|builtins|threading|signal|numpy|decimal|logging|warnings|mock)\b")
_USES_THE_CONSOLE = re.compile(r"capsys|capfd|std(?:in|out|err)|builtins")


def results(job: Job, isolation: str) -> Generator[Result, None, None]:
    """Run each test of a Python program, and yield its result."""
    source, suite, limits = job
    tests_code = "\n".join([suite.setup, *(test.given for test in suite.tests if test.kind == "code")])
    imports = usual_imports(f"{suite.prelude}\n{source}") if suite.usual_imports else []
    has_numpy = "numpy" in tests_code
    needs_numpy = has_numpy or "numpy" in source or "numpy" in suite.prelude or ("np", "numpy", "") in imports
    zygote = _zygote(isolation, numpy=needs_numpy)
    code: Sequence[str | bytes] = [text for text in (suite.prelude, source) if text]
    if len(suite.tests) >= _MIN_TESTS_TO_PRECOMPILE:
        code = _to_bytecode(zygote, limits, code)
    program = Program(code, imports, suite.uses_files)
    if suite.tests[0].kind == "stdin":
        for test in suite.tests:
            yield judged(Child(zygote, "program", limits, program, encoded(test.given)).finish(), job, test, isolation)
        return
    shares_console = bool(_USES_THE_CONSOLE.search(tests_code))
    program = program._replace(functions=suite.functions, records=suite.records, shares_console=shares_console)
    checks = checker.Checks(suite.functions, suite.records, suite.setup.strip(), has_numpy, limits.cpu_seconds)
    # Tests share a checker process unless they may change the interpreter's state. The program gets a new process for
    # every test.
    at_once = 1 if _CHANGES_THE_INTERPRETER.search(tests_code) else MAX_LINKS
    done = 0
    while tests := suite.tests[done : done + at_once]:
        done += yield from _run_in_checker(zygote, limits, program, checks._replace(tests=[*map(tuple, tests)]))


def _to_bytecode(zygote: Zygote, limits: Limits, sources: Sequence[str | bytes]) -> Sequence[str | bytes]:
    """Compile the sources in a confined child, and return their bytecode. The supervisor never loads it.

    If compiling fails, the sources are returned unchanged, and each test then reports the error.
    """
    ending = Child(zygote, "compiler", limits, tuple(sources), b"").finish()
    return sources if ending.failure else list(map(bytes.fromhex, ending.output.decode().split()))


def judged(ending: Ending, job: Job, test: Test, isolation: str) -> Result:
    """Return the result of a standard input and output test, given how the program ended. C++ tests use this too."""
    if ending.failure:
        return ending.failure
    if job.suite.judge:
        is_right = _judge_accepts(job.suite.judge, test, ending.output, isolation)
    else:
        is_right = same_output(ending.output, encoded(test.expected), job.limits.float_tolerance)
    if is_right:
        return Result("passed")
    # An exception in a Python thread is reported, but leaves the exit code at 0.
    is_error = ending.report and job.suite.language == "python"
    return ending.error if is_error else Result("wrong_output")


def _judge_accepts(judge: str, test: Test, output: bytes, isolation: str) -> bool:
    """Whether the row's judge accepts the output.

    If the judge crashes or prints nothing, it is run on the stored output. If it works there, the program's output is
    rejected. If it fails there too, `BrokenTests` is raised.
    """
    ending = _run_judge(judge, test, output, isolation)
    if not _judge_error(ending):
        return ending.output.strip() in (b"1", b"100")
    fault = _judge_error(_run_judge(judge, test, encoded(test.expected), isolation))
    # A row with a judge may store a blank output, and even a working judge may fail on that.
    if fault and (test.expected.strip() or fault.startswith(_BROKEN_JUDGE_ERRORS)):
        raise BrokenTests(f"its `generated_checker` fails on the stored output ({fault})")
    return False


def _judge_error(ending: Ending) -> str:
    """Return why the judge gave no verdict, or "" if it gave one."""
    if ending.failure:
        return ending.failure.detail or ending.failure.reason
    return "" if ending.output.strip() else "it prints nothing"


def _run_judge(judge: str, test: Test, output: bytes, isolation: str) -> Ending:
    expected, actual = (
        b"".join(line + b"\n" for line in text.splitlines() if line.strip())
        for text in (encoded(test.expected), output)
    )
    files = {"input.txt": encoded(test.given), "correct_output.txt": expected, "solution_output.txt": actual}
    zygote = _zygote(isolation, numpy="numpy" in judge)
    return Child(zygote, "program", JUDGE_LIMITS, Program([judge], arguments=files), b"").finish()


def _run_in_checker(
    zygote: Zygote, limits: Limits, program: Program, checks: checker.Checks
) -> Generator[Result, None, int]:
    """Run tests in one checker process, and yield their results.

    It stops early after a test that ends in an error or kills the checker, and returns how many tests it ran.
    """
    ours, theirs = zip(*(socket.socketpair() for _ in checks.tests), strict=True)
    with_overhead = limits._replace(cpu_seconds=limits.cpu_seconds + overhead.MAX_SECONDS)
    for_all = limits._replace(cpu_seconds=with_overhead.cpu_seconds * len(ours))
    program = program._replace(seconds=limits.cpu_seconds)
    checker_child = Child(zygote, "checker", for_all, checks, b"", [end.fileno() for end in theirs])
    verdict = None
    try:
        for end in theirs:
            end.close()
        for count, link in enumerate(ours, 1):
            with link:
                program_child = Child(zygote, "program", with_overhead, program, b"", [link.fileno()])
            outcome, seconds = _next_verdict(checker_child, limits)
            program_child.limits = limits._replace(cpu_seconds=limits.cpu_seconds + _PROGRAM_OVERHEAD_FACTOR * seconds)
            if outcome not in (checker.PASSED, checker.WRONG):
                verdict, ending = checker_child.finish(), program_child.end()
                error = verdict.error if verdict.report else ending.error
                yield ending.past_a_limit or verdict.past_a_limit or error
                return count
            yield program_child.end().past_a_limit or Result("passed" if outcome == checker.PASSED else "wrong_output")
        return len(ours)
    finally:
        for link in ours:
            link.close()
        if verdict is None:
            checker_child.end()


def _next_verdict(checker_child: Child, limits: Limits) -> tuple[int | None, float]:
    """Wait for the checker to finish a test. Return the first byte of its outcome, and its CPU seconds on messages."""
    clock, steps = IdleClock(limits.wall_seconds), 0
    while (outcome := checker_child.next_byte(clock)) == checker.OVERHEAD:
        steps += 1
    return outcome, steps * overhead.STEP_SECONDS


@functools.cache
def _zygote(isolation: str, *, numpy: bool) -> Zygote:
    """Return a zygote of the requested tier. For "auto", that is the strongest tier that passes the self-test.

    Programs that use numpy get a separate zygote, because importing numpy makes every fork slower.
    """
    if isolation == "none":
        return Zygote(isolation, numpy=numpy)
    faults = []
    for tier in ("landlock", "seccomp") if isolation == "auto" else (isolation,):
        try:
            zygote = Zygote(tier, numpy=numpy)
        except (ImportError, OSError, RuntimeError) as error:
            faults.append(f"{tier}: {error}")
            continue
        with canary_file() as canary:
            ending = Child(zygote, "program", _SELF_TEST_LIMITS, Program([_SELF_TEST]), encoded(canary)).finish()
        if not ending.failure and ending.output == b"confined\n":
            return zygote
        zygote.close()
        reason, detail, _ = ending.failure or ending.error
        faults.append(f"{tier}: the self-test ended with {reason} ({detail})")
    raise WorkerError(
        f"No program was run, because none can be confined here. {'; '.join(faults)}. The sandbox needs "
        '`pip install "grpo-rewards[code]"`, the system\'s libseccomp, and a kernel that allows seccomp.'
    )
