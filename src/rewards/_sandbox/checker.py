"""In a confined child of its own: run a test that is code, calling the program's functions across a socket."""

import builtins
import functools
from typing import Any, BinaryIO

from . import plain
from .jobs import Limits
from .outputs import same_result
from .program import describe

PASSED, WRONG, FAILED = 0, 10, 11
"""Exit codes."""


class _ProgramEnded(BaseException):
    """Not an `Exception`, so that no `except` in a test takes it for the error that the test hoped for."""


def run(
    link: int, limits: Limits, functions: list[str], setup: str, kind: str, given: str, expected: str
) -> tuple[int, str]:
    """The exit code, and the error if there was one."""
    with open(link, "rb", closefd=False) as replies, open(link, "wb", buffering=0, closefd=False) as calls:
        called: set[str] = set()
        proxies = {name: functools.partial(_call, calls, replies, called, name) for name in functions}
        try:
            if kind == "call":
                result = proxies[functions[0]](*plain.loads(given))
                right = any(same_result(result, option, limits.float_tolerance) for option in plain.loads(expected))
                return PASSED if right else WRONG, ""
            namespace = {"__name__": "test", "__fail__": _fail, "__run_class__": _run_class, **proxies}
            exec(compile(setup, "setup.py", "exec", dont_inherit=True), namespace)
            namespace.update(proxies)  # the setup may have bound the same names
            exec(compile(given, "test.py", "exec", dont_inherit=True), namespace)
        except AssertionError:
            return WRONG, ""
        except _ProgramEnded:
            return FAILED, ""
        except BaseException as error:
            return FAILED, describe(error)
    return (PASSED, "") if called else (FAILED, "the test never called the program")


def _fail() -> None:
    raise AssertionError


def _run_class(kind: type) -> None:
    """Run a class of tests, unittest's or a plain one. A skipped test is not a passed one."""
    if hasattr(kind, "setUpClass"):
        import unittest

        result = unittest.TestResult()
        unittest.defaultTestLoader.loadTestsFromTestCase(kind).run(result)
        if not result.wasSuccessful() or len(result.skipped) >= result.testsRun:
            raise AssertionError
        return
    for name in [name for name in dir(kind) if name.startswith("test")]:
        instance = kind()
        if hasattr(instance, "setup_method"):
            instance.setup_method()
        getattr(instance, name)()


def _call(calls: BinaryIO, replies: BinaryIO, called: set[str], name: str, /, *args: Any, **kwargs: Any) -> Any:
    called.add(name)
    request = memoryview(plain.dumps((name, args, kwargs)).encode() + b"\n")
    try:
        while request:
            request = request[calls.write(request) :]
        outcome, result, args_after, kwargs_after = plain.loads(replies.readline())
        if outcome == "returned":
            for before, after in zip([*args, *kwargs.values()], [*args_after, *kwargs_after.values()], strict=True):
                _copy_back(before, after)
            return result
        kind = vars(builtins)[result]
    except Exception:
        raise _ProgramEnded from None
    # StopIteration would quietly end a loop of checks.
    if isinstance(kind, type) and issubclass(kind, Exception) and not kind.__name__.startswith(("Stop", "Unicode")):
        raise kind(*args_after)
    raise RuntimeError(result)


def _copy_back(argument: Any, changed: Any) -> None:
    """Show the test what the function did to an argument."""
    if type(argument) is not type(changed) or argument == changed:
        return
    if isinstance(argument, (list, tuple)) and len(argument) == len(changed):
        for inner, inner_changed in zip(argument, changed, strict=True):
            _copy_back(inner, inner_changed)
    if isinstance(argument, (dict, set)):
        argument.clear()
        argument.update(changed)
    elif hasattr(argument, "extend") and argument != changed:
        argument.clear()
        argument.extend(changed)
