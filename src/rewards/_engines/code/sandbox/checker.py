"""In a confined child: run tests that are code. They call the program, which is in another process, over a socket."""

import enum
import functools
import io
import os
import random
import re
import signal
import sys
import types
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, NoReturn

from . import broadcasts, plain, pytest_runner
from .handles import Handle
from .jobs import CONTROL, LINK, Limits
from .link import Link
from .outputs import same_result
from .overhead import Overhead
from .program import describe, loaded
from .pytest_api import Failed

PASSED, WRONG, FAILED = 254, 255, 1
"""The outcomes of a test.

`PASSED` and `WRONG` are sent to the supervisor as one byte, and the checker continues with the next test. These bytes
never occur in UTF-8, so they cannot be the start of an error message. `FAILED` is the checker's exit code after an
error.
"""
OVERHEAD = 253
"""A byte that is sent to the supervisor for each `overhead.STEP_SECONDS` of CPU time spent on messages."""
_MODULE = "test_solution"
_ATTRIBUTES = ("getattr", "setattr", "delattr")


class Checks(NamedTuple):
    """The job of a checker child. `Suite` documents the first three fields."""

    functions: tuple[str, ...]
    records: tuple[str, ...]
    setup: str
    has_numpy: bool
    seconds: float
    """The CPU time for each test."""
    tests: Sequence[Sequence[str]] = ()


def run(limits: Limits, *fields: Any) -> tuple[int, str]:
    """Run the tests of a `Checks`, given as its fields. Return the exit code, and the error message or ""."""
    checks = Checks(*fields)
    for descriptor, test in enumerate(checks.tests, LINK):
        signal.setitimer(signal.ITIMER_PROF, checks.seconds)
        module = sys.modules[_MODULE] = types.ModuleType(_MODULE)
        link = _LinkToProgram(descriptor, vars(module), checks)
        code, report = _verdict(link, functools.partial(_test, checks, link, limits, *test))
        if code == FAILED:
            return code, report
        os.write(CONTROL, bytes([code]))
        random.seed(0)
    return 0, ""


def _verdict(link: "_LinkToProgram", test: Callable[[], None]) -> tuple[int, str]:
    """Run one test. Return `PASSED`, `WRONG` or `FAILED`, and the error message or ""."""
    try:
        test()
        if link.claims.agrees_with_everything():
            _fail()
        code, report = (PASSED, "") if link.was_used else (FAILED, "the test never called the program")
    except (AssertionError, Failed):
        code, report = WRONG, ""
    except BaseException as error:
        code, report = FAILED, describe(error)
    if link.ended:
        return FAILED, str(link.ended)
    return (WRONG, "") if link.failed_in_a_callback else (code, report)


def _test(checks: Checks, link: "_LinkToProgram", limits: Limits, kind: str, given: str, expected: str) -> None:
    taken = {name: link.taken(name, found) for name, found in zip(checks.functions, link.receive(), strict=True)}
    if kind == "call":
        result = taken[checks.functions[0]](*plain.loads(given))
        if not any(same_result(result, option, limits.float_tolerance or 0) for option in plain.loads(expected)):
            _fail()
        return
    solution = sys.modules["solution"] = types.ModuleType("solution")
    vars(solution).update(__all__=[], __getattr__=link.imported)
    namespace = link.namespace
    namespace.update(taken, __fail__=_fail, __run__=functools.partial(pytest_runner.run, namespace))
    namespace[broadcasts.GUARD] = link.guard
    load = broadcasts.guarded if checks.has_numpy else loaded
    if checks.setup:
        exec(load(checks.setup), namespace)
        namespace.update(taken)  # the setup may have bound the same names
    exec(load(given), namespace)


def _fail() -> NoReturn:
    raise AssertionError


class _LinkToProgram(Link):
    """The test's end of the link. It refuses every request through which the program could read the test's values."""

    was_used = False
    failed_in_a_callback = False

    def __init__(self, descriptor: int, namespace: dict[str, Any], checks: Checks) -> None:
        super().__init__(descriptor, namespace, checks.records)
        self.takes_arrays = checks.has_numpy
        self.overhead = Overhead(lambda: os.write(CONTROL, bytes([OVERHEAD])))
        self.guard = broadcasts.Guard()

    def ask(self, operation: str, *arguments: Any) -> Any:
        if operation != "find":
            self.was_used = True
        result = super().ask(operation, *arguments)
        if self.takes_arrays:
            with self.overhead:
                self.guard.note_reply(operation, arguments, result)
        return result

    def attribute(self, value: Any, name: str) -> Any:
        if not _may_access("getattr", value, name):
            raise AttributeError(name)
        return getattr(value, name)

    def imported(self, name: str) -> Any:
        """Look up a name that the test imports from the `solution` module."""
        if name.startswith("__"):
            raise AttributeError(name)
        return self.taken(name, self.ask("find", name))

    def taken(self, name: str, found: tuple[Any, ...]) -> Any:
        """Return the value that the test gets for a name, given the program's reply to a `find` request."""
        if not found:
            return _Missing(self, name)
        (value,) = found
        if isinstance(value, Handle):
            value.__state__.is_class = bool(re.fullmatch("[A-Z][A-Za-z0-9]*", name))
        return value

    def perform(self, operation: str, *arguments: Any) -> Any:
        if operation == "input":
            return input(*arguments)
        if operation == "stdin":
            return sys.stdin
        if operation in _ATTRIBUTES and not _may_access(operation, *arguments[:2]):
            raise AttributeError(arguments[1])
        if not any(map(self.has_lent, arguments[:2])):
            self.end("the program sent a message of its own")
        try:
            return super().perform(operation, *arguments)
        except (AssertionError, Failed):
            # An assertion in the test's callback fails the test, even if the program catches the error.
            self.failed_in_a_callback = True
            raise AssertionError from None

    def show(self, *printed: str) -> None:
        for stream, text in zip((sys.stdout, sys.stderr), printed, strict=False):
            if text:
                stream.write(text)

    def is_record(self, value: Any) -> bool:
        return super().is_record(value) and type(value) is self.namespace.get(type(value).__name__)


def _may_access(operation: str, value: Any, name: str) -> bool:
    """Whether the program may get, set or delete this attribute of an object that belongs to the test.

    Most attributes are refused. For example, a function's `__globals__` would expose the whole test.
    """
    kind = type(value)
    if name == "__name__":
        return operation == "getattr"
    if (isinstance(value, enum.Enum) and name in ("name", "value")) or (
        isinstance(value, tuple) and name == "_replace"
    ):
        return operation == "getattr"
    is_defined_by_row = kind.__module__ == _MODULE and not any(member.startswith("test") for member in dir(kind))
    is_inherited = any(name in vars(base) for base in kind.__mro__ if base.__module__ != _MODULE)
    is_data = kind in (io.StringIO, io.BytesIO, re.Pattern) or kind.__module__.startswith("sortedcontainers.")
    return not name.startswith("_") and (is_data or (is_defined_by_row and not is_inherited))


class _Missing:
    """A placeholder for a name that the program does not define.

    Using it fails the test, even a test that expects an exception.
    """

    def __init__(self, link: Link, name: str) -> None:
        self._end = functools.partial(link.end, f"NameError: the program does not define {name}")

    def __call__(self, *args: Any, **kwargs: Any) -> NoReturn:
        self._end()

    __getattr__ = __call__
