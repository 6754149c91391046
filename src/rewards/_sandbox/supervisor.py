"""The worker that runs tests and judges them. It holds the expected values, and runs no code of anyone's."""

import functools
import os
import signal
import socket
import tempfile
from typing import Any

from .._core.workers import serve
from . import checker
from .children import Child, Ending, Zygote
from .jobs import Limits, Result, Suite, Test
from .outputs import same_output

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
_SELF_TEST_LIMITS = Limits(10.0, 256 << 20, 1 << 10, 0.0)


class _NoConfinement(Exception):
    pass


def main() -> None:
    serve(_handle)


def _handle(request: list[Any]) -> Any:
    isolation, limits, source, (tests, *rest), stop_at_failure = request
    suite = Suite(tuple(Test(*test) for test in tests), *rest)
    code = (source, suite.setup, suite.prelude, *(test.given for test in suite.tests if test.kind == "code"))
    try:
        zygote = _zygote(isolation, numpy=any("numpy" in text for text in code))
    except _NoConfinement as error:
        return str(error)
    results: list[Result] = []
    for test in suite.tests:
        run = _run_with_input if test.kind == "stdin" else _run_with_checker
        results.append(run(zygote, Limits(*limits), source, suite, test))
        if stop_at_failure and results[-1].reason != "passed":
            break
    return results


@functools.cache
def _zygote(isolation: str, *, numpy: bool) -> Zygote:
    """A zygote of the strongest tier that passes the self-test. numpy has its own, as it makes every fork slower."""
    if isolation == "none":
        return Zygote(isolation, numpy=numpy)
    faults = []
    for tier in ("landlock", "seccomp") if isolation == "auto" else (isolation,):
        try:
            zygote = Zygote(tier, numpy=numpy)
        except (ImportError, OSError, RuntimeError) as error:
            faults.append(f"{tier}: {error}")
            continue
        with tempfile.NamedTemporaryFile() as canary:
            os.chmod(canary.name, 0o666)  # so that only the confinement can be what keeps a program out
            test = Test("stdin", canary.name, "confined")
            result = _run_with_input(zygote, _SELF_TEST_LIMITS, _SELF_TEST, Suite((test,)), test)
        if result.reason == "passed":
            return zygote
        zygote.close()
        faults.append(f"{tier}: the self-test ended with {result.reason} ({result.detail})")
    raise _NoConfinement("; ".join(faults))


def _run_with_input(zygote: Zygote, limits: Limits, source: str, suite: Suite, test: Test) -> Result:
    given, expected = (text.encode(errors="replace") for text in (test.given, test.expected))
    child = Child(zygote, "program", limits, (suite.prelude, source, False), given, None)
    in_time = child.wait(limits.wall_seconds)
    ending = child.end()
    if failure := _past_a_limit(ending, limits, in_time):
        return failure
    if not ending.code and same_output(ending.output, expected, limits.float_tolerance):
        return Result("passed")
    if ending.code or ending.report:  # an error in a thread leaves the exit code at 0
        return Result("error", ending.report or _how_it_ended(ending.code))
    return Result("wrong_output")


def _run_with_checker(zygote: Zygote, limits: Limits, source: str, suite: Suite, test: Test) -> Result:
    one_end, other_end = socket.socketpair()
    with one_end, other_end:
        program = Child(zygote, "program", limits, (suite.prelude, source, True), b"", one_end.fileno())
        judge = Child(zygote, "checker", limits, (suite.functions, suite.setup, *test), b"", other_end.fileno())
    in_time = judge.wait(limits.wall_seconds)
    verdict, ending = judge.end(), program.end()
    if failure := _past_a_limit(ending, limits, in_time) or _past_a_limit(verdict, limits, in_time):
        return failure
    if verdict.code in (checker.PASSED, checker.WRONG):
        return Result("passed" if verdict.code == checker.PASSED else "wrong_output")
    return Result("error", verdict.report or ending.report or _how_it_ended(ending.code))


def _past_a_limit(ending: Ending, limits: Limits, in_time: bool) -> Result | None:
    if len(ending.output) > limits.output_bytes or ending.code == -signal.SIGXFSZ:
        return Result("output_limit")
    if not in_time or ending.cpu_seconds > limits.cpu_seconds or ending.code == -signal.SIGPROF:
        return Result("timeout")
    return Result("memory_limit") if ending.report.startswith(("MemoryError", "_ArrayMemoryError")) else None


def _how_it_ended(code: int) -> str:
    return f"exit code {code}" if code >= 0 else f"signal {-code}"
