"""Errors that were raised in the other process, and their classes, rebuilt from what they are said to be."""

import sys
from typing import Any

from .derived import is_field

_NARROWED = {kind: type(kind.__name__, (kind,), {}) for kind in (BaseException, Exception, AssertionError)}
"""These would catch a failed assertion, where a test says `except MyError` and the program `MyError = Exception`."""
_WIDENED = {narrow: kind for kind, narrow in _NARROWED.items()}


def library_class(module: str, name: str) -> type | None:
    """The same class at this end. Never one by which a test runner is told to skip a test or to stop."""
    package = module.partition(".")[0]
    if package == "unittest" or not (package in sys.stdlib_module_names or package == "numpy"):
        return None
    kind = vars(sys.modules[module]).get(name) if module in sys.modules else None
    is_error = isinstance(kind, type) and issubclass(kind, BaseException) and not issubclass(kind, BaseExceptionGroup)
    return _NARROWED.get(kind, kind) if is_error and kind.__module__ == module else None  # type: ignore[arg-type]


def error_class(name: str, *bases: type) -> type:
    """It is only one kind of the library's errors. One that was all of them would be whichever a test expects."""
    if not bases or not all(isinstance(base, type) and issubclass(base, BaseException) for base in bases):
        raise TypeError("not a class of errors")
    members = {"__module__": __name__, "__str__": _text}
    kind = type(name, tuple(_WIDENED.get(base, base) for base in bases), members)
    first, *others = (base for base in kind.__mro__ if base.__module__ != __name__)
    return kind if all(issubclass(first, other) for other in others) else type(name, (first,), members)


def error(kind: Any, text: str, fields: tuple[tuple[str, Any], ...], *args: Any) -> BaseException:
    if not issubclass(kind, BaseException):
        raise TypeError("not an error")
    kind = _WIDENED.get(kind, kind)
    rebuilt: BaseException = kind.__new__(kind)
    rebuilt.args = args
    vars(rebuilt).update({name: value for name, value in fields if is_field(name)}, __text__=text)
    return rebuilt


def _text(rebuilt: BaseException) -> str:
    return vars(rebuilt).get("__text__") or BaseException.__str__(rebuilt)
