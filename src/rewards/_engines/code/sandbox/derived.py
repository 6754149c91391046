"""Copies of values whose class subclasses a plain type: an `IntEnum`, a named tuple with methods, a `SortedDict`.

The copy is plain data, so equality, `in` and the base type's methods never consult the original. Only attributes that
the base type lacks are fetched from the original, in the other process. The link gives each copy a `__fetch__` function
for that. An immutable copy also gets `__ask__`, which applies an operator to the original.
"""

import enum
import functools
from collections.abc import Callable
from types import FunctionType
from typing import Any

CHECKING_METHODS = frozenset({"startswith", "endswith", "issubset", "issuperset", "isdisjoint"})
"""Methods with which a test checks plain data against an expected value.

An object that the program returns in place of plain data must not supply its own versions of them.
"""
BINARY_OPERATORS = "add sub mul matmul truediv floordiv mod pow and or xor lshift rshift".split()
ORDERINGS = ("lt", "le", "gt", "ge")
_OPERATORS = (*BINARY_OPERATORS, *ORDERINGS, "neg", "abs", "invert", "str", "repr")
_ENUMS: dict[type, type] = {int: enum.IntEnum, str: enum.StrEnum}


def is_field(name: str) -> bool:
    """Whether an attribute with this name may be taken from the other process."""
    return not name.startswith("__") and name not in CHECKING_METHODS


@functools.cache
def own_operators(kind: Any) -> tuple[str, ...]:
    """Return the names of the operators that a class implements in Python, except those from `collections`."""
    members = {name: member for base in reversed(kind.__mro__) for name, member in vars(base).items()}
    functions = {name: members.get(f"__{name}__") for name in _OPERATORS}
    return tuple(
        name for name, found in functions.items() if type(found) is FunctionType and found.__module__ != "collections"
    )


def copy_of(data: Any, name: str, is_enum: bool, operators: tuple[str, ...]) -> Any:
    """Return immutable `data` as an instance of a subclass of its type that is called `name`."""
    base: Any = tuple if isinstance(data, tuple) else type(data)
    return base.__new__(copy_class(name, data.__class__, is_enum, operators), data)


def is_copy(value: Any) -> bool:
    return type(value).__module__ == __name__


@functools.cache
def copy_class(name: str, base: Any, is_enum: bool = False, operators: tuple[str, ...] = ()) -> Any:
    """Return a subclass of `base` that forwards unknown attributes and the given operators to the original value."""
    members: dict[str, Any] = {"__module__": __name__, "__getattr__": _attribute}
    members |= {f"__{operator}__": _operator(operator, base) for operator in _OPERATORS if operator in operators}
    if is_enum:
        members["__class__"] = property(lambda _: _ENUMS.get(base, enum.Enum))  # for `isinstance`
        members["__deepcopy__"] = lambda self, memo: self
    if hasattr(base, "_replace"):
        members["_replace"] = property(lambda self: _attribute(self, "_replace"))
    return type(name, (base,), members)


def _attribute(copy: Any, name: str) -> Any:
    if not is_field(name) or "__fetch__" not in vars(copy):
        raise AttributeError(name)
    return vars(copy)["__fetch__"](name)


def _operator(name: str, base: type) -> Callable[..., Any]:
    def method(self: Any, *others: Any) -> Any:
        # A plain operand may be the expected value, as in `abs(f(x) - 2.5) < 1e-6`, so the original must not see it.
        # The exception is multiplying or dividing a tuple, such as a vector.
        is_scaled = isinstance(self, tuple) and name in ("mul", "truediv", "floordiv")
        if "__ask__" in vars(self) and (is_scaled or all(map(is_copy, others))):
            return vars(self)["__ask__"](name, *others)
        inherited = getattr(base, f"__{name}__", None)
        return inherited(self, *others) if inherited else NotImplemented

    return method
