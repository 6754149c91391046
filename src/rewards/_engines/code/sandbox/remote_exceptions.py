"""Rebuild the exceptions and exception classes of the other process from its untrusted descriptions of them."""

import sys
from typing import Any

from .derived import is_field

_NARROWED = {kind: type(kind.__name__, (kind,), {}) for kind in (BaseException, Exception, AssertionError)}
"""Subclasses that replace the classes which would catch a failed assertion.

If the program defines `MyError = Exception`, a test's `except MyError` must not catch the test's own assertions.
"""
_WIDENED = {narrow: kind for kind, narrow in _NARROWED.items()}


def library_class(module: str, name: str) -> type | None:
    """Return this process's exception class of that name from the standard library or numpy, or `None`.

    The classes of `unittest` are never returned, because they can tell a test runner to skip a test or to stop.
    """
    package = module.partition(".")[0]
    if package == "unittest" or not (package in sys.stdlib_module_names or package == "numpy"):
        return None
    kind = vars(sys.modules[module]).get(name) if module in sys.modules else None
    is_error = isinstance(kind, type) and issubclass(kind, BaseException) and not issubclass(kind, BaseExceptionGroup)
    return _NARROWED.get(kind, kind) if is_error and kind.__module__ == module else None  # type: ignore[arg-type]


def error_class(name: str, *bases: type) -> type:
    """Create a local class for an exception class that the other process defines.

    If it inherits from unrelated library exceptions, only the first is kept. Otherwise one class could inherit from all
    of them, and match whichever a test expects.
    """
    if not bases or not all(isinstance(base, type) and issubclass(base, BaseException) for base in bases):
        raise TypeError("not a class of errors")
    members = {"__module__": __name__, "__str__": _text}
    kind = type(name, tuple(_WIDENED.get(base, base) for base in bases), members)
    first, *others = (base for base in kind.__mro__ if base.__module__ != __name__)
    return kind if all(issubclass(first, other) for other in others) else type(name, (first,), members)


def error(kind: Any, text: str, fields: tuple[tuple[str, Any], ...], *args: Any) -> BaseException:
    """Rebuild an exception from its class, message, attributes and arguments, without calling its `__init__`."""
    if not issubclass(kind, BaseException):
        raise TypeError("not an error")
    kind = _WIDENED.get(kind, kind)
    rebuilt: BaseException = kind.__new__(kind)
    rebuilt.args = args
    vars(rebuilt).update({name: value for name, value in fields if is_field(name)}, __text__=text)
    return rebuilt


def _text(rebuilt: BaseException) -> str:
    return vars(rebuilt).get("__text__") or BaseException.__str__(rebuilt)
