"""In the checker: run one test function or method, with its parameters and fixtures."""

import collections
import contextlib
import inspect
import io
import itertools
import pkgutil
import types
from collections.abc import Callable, Iterator
from typing import Any

from .pytest_api import Failed, Fixture

_Captured = collections.namedtuple("_Captured", "out err")


def run(namespace: dict[str, Any], test: Any, method: str = "") -> None:
    """Run a test function, or the named `method` of a test class. A test that is skipped or has no cases fails."""
    if hasattr(test, "setUpClass"):
        import unittest

        result = unittest.TestResult()
        unittest.TestSuite([test(method)]).run(result)
        if not result.wasSuccessful() or result.skipped or result.expectedFailures or not result.testsRun:
            raise Failed
        return
    members = namespace | (dict(inspect.getmembers(test)) if method else {})
    fixtures = {name: member for name, member in members.items() if type(member) is Fixture}
    function = getattr(test, method) if method else test
    axes = [*getattr(function, "parameters", ()), *(getattr(test, "parameters", ()) if method else ())]
    axes += [[{f"{name}.param": p} for p in one.params] for name, one in fixtures.items() if one.params is not None]
    if not all(axes):
        raise Failed
    for choice in itertools.product(*axes):
        instance = test() if method else None
        with contextlib.ExitStack() as teardown:
            case = _Case(fixtures, instance, dict(collections.ChainMap(*choice)), teardown)
            case.set_up(namespace, function)
            case.call(getattr(instance, method) if method else test)


class _Case:
    """One run of a test, with one choice of parameters. Each fixture is created at most once."""

    def __init__(
        self, fixtures: dict[str, Fixture], instance: Any, values: dict[str, Any], teardown: contextlib.ExitStack
    ) -> None:
        self._fixtures, self._instance, self._values, self._teardown = fixtures, instance, values, teardown

    def set_up(self, namespace: dict[str, Any], function: Any) -> None:
        instance = self._instance
        hooks: list[tuple[Any, Any]] = [(namespace.get("setup_module"), None)]
        if instance is None:
            hooks += [(namespace.get("setup_function"), function)]
        else:
            hooks += [(getattr(type(instance), "setup_class", None), type(instance))]
            hooks += [(getattr(instance, "setup_method", None), function)]
        for hook, subject in hooks:
            if not hook:
                continue
            if inspect.signature(hook).parameters:
                hook(subject)
            else:
                hook()
        for name, fixture in self._fixtures.items():
            if fixture.autouse:
                self._value(name)

    def call(self, function: Callable[..., Any], fixture: str = "") -> Any:
        wanted = [p for p in inspect.signature(function).parameters.values() if p.default is p.empty]
        # `mock.patch` fills in the first parameters itself.
        patched = sum(repr(patch.new) == "sentinel.DEFAULT" for patch in getattr(function, "patchings", ()))
        request = types.SimpleNamespace(param=self._values.get(f"{fixture}.param"))
        return function(**{p.name: request if p.name == "request" else self._value(p.name) for p in wanted[patched:]})

    def _value(self, name: str) -> Any:
        if name not in self._values:
            function = self._fixtures[name].function if name in self._fixtures else BUILT_IN_FIXTURES[name]
            is_method = next(iter(inspect.signature(function).parameters), None) == "self"
            value = self.call(types.MethodType(function, self._instance) if is_method else function, name)
            if inspect.isgeneratorfunction(function):
                self._teardown.callback(next, value, None)
                value = next(value)
            self._values[name] = value
        return self._values[name]


def _capture() -> Iterator[Any]:
    def readouterr() -> Any:
        captured = _Captured(out.getvalue(), err.getvalue())
        for stream in (out, err):
            stream.seek(0)
            stream.truncate()
        return captured

    with contextlib.redirect_stdout(io.StringIO()) as out, contextlib.redirect_stderr(io.StringIO()) as err:
        yield types.SimpleNamespace(readouterr=readouterr)


def _monkeypatch() -> Iterator[Any]:
    def replace(*arguments: Any, raising: bool = True) -> None:
        *target, value = arguments
        if len(target) == 1:
            home, _, name = target[0].rpartition(".")
            target = [pkgutil.resolve_name(home), name]
        undo.callback(setattr, target[0], target[1], getattr(target[0], target[1]))
        setattr(target[0], target[1], value)

    with contextlib.ExitStack() as undo:
        yield types.SimpleNamespace(setattr=replace)


BUILT_IN_FIXTURES: dict[str, Callable[[], Any]] = {"capsys": _capture, "capfd": _capture, "monkeypatch": _monkeypatch}
