"""The module that a test gets for `import pytest`. It implements the part of pytest's interface that data sets use.

The real pytest needs file access and takes a third of a second to start, which is as long as a hundred tests take.
"""

import cmath
import numbers
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from decimal import Decimal
from typing import Any, NamedTuple, NoReturn

__all__ = ["approx", "fail", "fixture", "main", "mark", "param", "raises"]


class Failed(BaseException):
    """The test has failed. This is not an `Exception`, so a test's own `except Exception` does not catch it."""


def fail(*args: Any, **kwargs: Any) -> NoReturn:
    raise Failed


def main(*args: Any, **kwargs: Any) -> int:
    """Do nothing. The checker runs the tests whether or not the file calls `pytest.main`."""
    return 0


class _Raises:
    value: BaseException

    def __init__(self, expected: Any, pattern: Any) -> None:
        self._expected, self._pattern = expected, pattern

    def __enter__(self) -> "_Raises":
        return self

    def __exit__(self, kind: Any, error: BaseException | None, traceback: Any) -> bool:
        if error is None:
            raise Failed
        if isinstance(error, Failed) or not isinstance(error, self._expected):
            return False
        self.type, self.typename, self.value = kind, kind.__name__, error
        return self._pattern is None or self.match(self._pattern)

    def match(self, pattern: Any) -> bool:
        if not re.search(pattern, str(self.value)):
            raise Failed
        return True


def raises(expected_exception: Any, *call: Any, match: Any = None, **kwargs: Any) -> _Raises:
    catcher = _Raises(expected_exception, match)
    if call:
        with catcher:
            call[0](*call[1:], **kwargs)
    return catcher


class approx:
    __array_ufunc__ = None  # makes `array == approx(...)` call this class's `__eq__`

    def __init__(self, expected: Any, rel: float | None = None, abs: float | None = None, nan_ok: bool = False) -> None:
        self._expected, self._nan_ok = expected, nan_ok
        self._relative = (1e-6 if abs is None else 0) if rel is None else rel
        self._absolute = 1e-12 if abs is None else abs

    def __eq__(self, actual: object) -> bool:
        return self._close(actual, self._expected)

    def _close(self, actual: Any, expected: Any) -> bool:
        is_array = type(actual).__module__ == "numpy"
        actual, expected = (x.tolist() if type(x).__module__ == "numpy" else x for x in (actual, expected))
        if isinstance(expected, Mapping):
            is_alike = isinstance(actual, Mapping) and actual.keys() == expected.keys()
            return is_alike and all(self._close(actual[key], expected[key]) for key in expected)
        if isinstance(expected, (list, tuple)):
            is_alike = isinstance(actual, (list, tuple)) and len(actual) == len(expected)
            return is_alike and all(map(self._close, actual, expected))
        if is_array and isinstance(actual, list):
            return bool(actual) and all(self._close(item, expected) for item in actual)
        if not all(isinstance(x, (numbers.Complex, Decimal)) and not isinstance(x, bool) for x in (actual, expected)):
            return bool(actual == expected) and isinstance(actual, bool) == isinstance(expected, bool)
        if not cmath.isfinite(expected):
            return bool(actual == expected) or (self._nan_ok and cmath.isnan(expected) and cmath.isnan(actual))
        margin = max(float(self._relative) * abs(complex(expected)), float(self._absolute))
        return abs(complex(actual) - complex(expected)) <= margin


class Parameters(NamedTuple):
    values: Sequence[Any]
    marks: Any


def param(*values: Any, marks: Any = (), id: object = None) -> Parameters:
    return Parameters(values, marks)


class _Marks:
    """`pytest.mark`. Only `parametrize` has an effect. Tests that are marked to be skipped are never collected."""

    def parametrize(self, argnames: str | Sequence[str], argvalues: Iterable[Any], ids: Any = None) -> Any:
        names = argnames.replace(",", " ").split() if isinstance(argnames, str) else argnames
        is_single = isinstance(argnames, str) and len(names) == 1 and not argnames.rstrip().endswith(",")
        rows = (row if isinstance(row, Parameters) else param(*([row] if is_single else row)) for row in argvalues)
        cases = [dict(zip(names, row.values, strict=True)) for row in rows if not row.marks]

        def decorate(test: Any) -> Any:
            test.parameters = [*getattr(test, "parameters", ()), cases]
            return test

        return decorate

    def __getattr__(self, name: str) -> Callable[..., Any]:
        def decorate(*args: Any, **kwargs: Any) -> Any:
            return args[0] if len(args) == 1 and callable(args[0]) else decorate

        return decorate


mark = _Marks()


class Fixture(NamedTuple):
    function: Callable[..., Any]
    autouse: bool
    params: Sequence[Any] | None


def fixture(
    function: Any = None, *, autouse: bool = False, params: Any = None, scope: str = "", ids: Any = None
) -> Any:
    def decorate(function: Callable[..., Any]) -> Fixture:
        return Fixture(function, autouse, None if params is None else list(params))

    return decorate if function is None else decorate(function)
