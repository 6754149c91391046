"""Copies of values whose class subclasses a plain type: an `IntEnum`, a named tuple with methods, a `SortedDict`.

The copy is plain data, so equality, `in` and the base type's methods never consult the original. Only attributes that
the base type lacks are fetched from the original, in the other process. Each copy has a `__fetch__` function for that.
An immutable copy also gets `__ask__`, which applies an operator to the original.
"""

import collections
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
_IMMUTABLE_BASES: dict[type, Callable[[Any], Any]] = {
    int: int.__int__, float: float.__float__, str: str.__str__, bytes: bytes, frozenset: frozenset, tuple: tuple,
}  # fmt: skip
"""The immutable types that an enum or a program's class may subclass, each with a function to get the plain value."""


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


@functools.cache
def named_tuple(name: str, fields: tuple[str, ...]) -> Any:
    """Return a bare named tuple class. It is assigned to another module, so that `is_copy` is false for it."""
    names = [field if is_field(field) else "_" for field in fields]
    return collections.namedtuple(name, names, rename=True, module=__package__)


def plain_value(value: Any) -> Any:
    """Return an instance of a subclass of an immutable type as a value of that type, and otherwise `None`.

    A named tuple counts only if its class adds methods, properties or operators.
    """
    kind: Any = type(value)
    base = next((base for base in _IMMUTABLE_BASES if issubclass(kind, base)), kind)
    if base is kind or is_copy(value):
        return None
    data = _IMMUTABLE_BASES[base](value)
    if base is tuple and hasattr(kind, "_fields"):
        bare = named_tuple(kind.__name__, value._fields)
        return bare(*data) if _adds_members(kind, bare) else None
    return data


@functools.cache
def _adds_members(kind: Any, bare: Any) -> bool:
    return any(is_field(name) and not hasattr(bare, name) for name in dir(kind)) or bool(own_operators(kind))


def copy_of(ask: Callable[..., Any], data: Any, name: str, is_enum: bool, operators: tuple[str, ...]) -> Any:
    """Return immutable `data` as an instance of a subclass called `name`. It reaches its original through `ask`."""
    if not issubclass(type(data), tuple(_IMMUTABLE_BASES)) or is_copy(data):
        raise TypeError("not plain data")
    base: Any = tuple if isinstance(data, tuple) else type(data)
    copy = base.__new__(copy_class(name, data.__class__, is_enum, operators), data)
    vars(copy)["__fetch__"] = lambda attribute: ask("getattr", copy, attribute)
    vars(copy)["__ask__"] = lambda operation, *others: ask(operation, copy, *others)
    return copy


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
