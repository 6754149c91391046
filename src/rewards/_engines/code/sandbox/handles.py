"""Handles: proxies for objects that stay in the other process.

A handle forwards a test's attribute accesses, calls and operators to the object. It never lets the object compare
itself with the test's plain values, because a cheating object would claim to equal all of them.
"""

import collections
import copy
import enum
import functools
import operator
import sys
import types
from collections.abc import Callable, Mapping, Set
from typing import Any

from .claims import Claims
from .derived import BINARY_OPERATORS, CHECKING_METHODS, ORDERINGS, is_copy

_UNARY: dict[str, Callable[..., Any]] = {
    "len": len, "bool": bool, "str": str, "repr": repr, "int": int, "float": float, "hash": hash, "iter": iter,
    "reversed": reversed, "abs": abs, "neg": operator.neg, "pos": operator.pos, "invert": operator.invert,
    "index": operator.index, "copy": copy.copy, "enter": lambda manager: type(manager).__enter__(manager),
}  # fmt: skip
_WITH_KEYS: dict[str, Any] = {"getitem": operator.getitem, "setitem": operator.setitem, "delitem": operator.delitem}
_ORDERINGS = {name: getattr(operator, name) for name in ORDERINGS}
_ARITHMETIC = {name: getattr(operator, f"__{name}__") for name in BINARY_OPERATORS}
_SPECIAL_ATTRIBUTES = {"__name__", "__qualname__", "__dict__", "__wrapped__", "__annotations__", "__members__"}
_IMITATED_TYPES = {"generator": types.GeneratorType, "function": types.FunctionType, "enum": enum.Enum}
"""The types that a handle can pass an `isinstance` check for, in addition to those in `_SORTED`."""
_SORTED = ("SortedKeyList", "SortedList", "SortedSet")
_CONTAINERS = (list, tuple, dict, Set, collections.deque)
_CLAIMS = CHECKING_METHODS - {"issubset", "isdisjoint"}
"""The methods whose answers `claims` verifies. `issubset` and `isdisjoint` are always true of an honest empty set."""
_ITEMS_BEFORE_READING_AHEAD = 256


def _next_items(iterator: Any, count: int) -> list[Any]:
    items: list[Any] = []
    try:
        while len(items) < count:
            items.append(next(iterator))
    except StopIteration:
        pass
    return items


def role_of(value: Any) -> str:
    """Return the name of the library type that the value's handle should pass `isinstance` for, or "" if none."""
    if isinstance(value, (enum.Enum, enum.EnumType)):
        return "enum class" if isinstance(value, type) else "enum"
    names = (kind.__name__ for kind in type(value).__mro__ if kind.__module__.startswith(("builtins", "sortedcont")))
    return next((name for name in names if name in _IMITATED_TYPES or name in _SORTED), "")


def _as_data(value: Any) -> Any:
    """Return the plain container that `value` would compare equal to, or `None` if there is none."""
    if isinstance(value, Set):
        return set(value)
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, collections.deque):
        return collections.deque(value)
    return list(value) if isinstance(value, (list, collections.UserList)) or role_of(value) in _SORTED else None


def _contains(container: Any, item: Any) -> bool | None:
    """Return `item in container`, or `None` if the container has no `__contains__` and must be iterated."""
    return item in container if hasattr(type(container), "__contains__") else None


class _Unrelated:
    """An unrelated object. An `__eq__` that accepts it would accept anything."""


def _equal(one: Any, other: Any) -> bool:
    """Whether two objects are equal, and neither of them also claims to equal an unrelated object."""
    if not one == other:  # noqa: SIM201 (a class may define only one of the two)
        return False
    try:
        return not (one == _Unrelated() or other == _Unrelated())
    except Exception:  # an error shows that `__eq__` inspects its operand
        return True


OPERATIONS: dict[str, Callable[..., Any]] = {
    **_UNARY, **_WITH_KEYS, **_ORDERINGS, **_ARITHMETIC,
    "call": lambda function, args, names, values: function(*args, **dict(zip(names, values, strict=True))),
    "getattr": getattr, "setattr": setattr, "delattr": delattr, "isinstance": isinstance, "issubclass": issubclass,
    "contains": _contains, "next": _next_items, "equal": _equal, "data": _as_data, "deepcopy": copy.deepcopy,
    "exit": lambda manager, error: type(manager).__exit__(manager, error and type(error), error, None),
}  # fmt: skip
"""The function that the object's own process runs for each kind of request."""


class State:
    """A handle's own fields, kept apart from the attributes that it forwards."""

    def __init__(self, ask: Callable[..., Any], claims: Claims) -> None:
        self.ask, self.claims = ask, claims
        self.is_class = False
        """Whether the test got the object by a name that looks like a class's, such as `Stack`."""
        self.is_instance = False
        """Whether the test created the object by calling such a class.

        Any other object is trusted less, because the program may have returned it where the test expects plain data.
        """
        self.items_read = 0
        self.read_ahead: collections.deque[Any] = collections.deque()


class Handle:
    __slots__ = ("__state__", "__weakref__")
    __state__: State

    def __init__(self, state: State) -> None:
        object.__setattr__(self, "__state__", state)

    def __getattr__(self, name: str) -> Any:
        is_protocol = name.startswith("__") and name.endswith("__") and name not in _SPECIAL_ATTRIBUTES
        if is_protocol:
            raise AttributeError(name)
        if name in CHECKING_METHODS and not self.__state__.is_instance:
            return getattr(_data_of(self), name)
        value = self.__state__.ask("getattr", self, name)
        return _recording_claims(self, name, value) if name in _CLAIMS and isinstance(value, Handle) else value

    def __setattr__(self, name: str, value: Any) -> None:
        self.__state__.ask("setattr", self, name, value)

    def __delattr__(self, name: str) -> None:
        self.__state__.ask("delattr", self, name)

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        result = self.__state__.ask("call", self, args, tuple(kwargs), tuple(kwargs.values()))
        if self.__state__.is_class and isinstance(result, Handle):
            result.__state__.is_instance = True
        return result

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Handle):
            return _apply_to_contents(operator.eq, self, other)  # type: ignore[no-any-return]
        return self.__state__.ask("equal", self, other) is True

    def __contains__(self, item: Any) -> bool:
        if self.__state__.is_instance:
            ask = functools.partial(self.__state__.ask, "contains", self)
            if (answer := ask(item)) is not None:
                _note_claim(self, "in", ask, item, is_in := bool(answer))
                return is_in
        return any(member is item or member == item for member in self.__state__.ask("iter", self))

    def __next__(self) -> Any:
        state = self.__state__
        if not state.read_ahead:
            state.read_ahead.extend(state.ask("next", self, 1 + state.items_read // _ITEMS_BEFORE_READING_AHEAD))
        if not state.read_ahead:
            raise StopIteration
        state.items_read += 1
        return state.read_ahead.popleft()

    def __instancecheck__(self, value: Any) -> bool:
        if isinstance(value, Handle) or (is_copy(value) and "__ask__" in vars(value)):
            return bool(self.__state__.ask("isinstance", value, self))
        # The value was copied, as a named tuple is, so only the name of its class can be compared.
        return type(value).__name__ == type(self).__name__

    def __subclasscheck__(self, kind: Any) -> bool:
        return isinstance(kind, Handle) and bool(self.__state__.ask("issubclass", kind, self))

    def __exit__(self, kind: Any, error: BaseException | None, traceback: Any) -> bool:
        """Forward the end of a `with` block. The object may suppress an error, but never a test's failure."""
        is_failure = error is not None and (isinstance(error, AssertionError) or not isinstance(error, Exception))
        return bool(self.__state__.ask("exit", self, None if is_failure else error)) and not is_failure

    def __deepcopy__(self, memo: Any) -> Any:
        return self.__state__.ask("deepcopy", self)


@functools.cache
def handle_class(name: str, role: str) -> type[Handle]:
    """Return a subclass of `Handle` with the name of the object's own class, since a test may check that name."""
    members: dict[str, Any] = {"__doc__": property(lambda self: self.__state__.ask("getattr", self, "__doc__"))}
    if role in _IMITATED_TYPES or role in _SORTED:
        members["__class__"] = property(
            lambda _: _IMITATED_TYPES.get(role) or getattr(sys.modules["sortedcontainers"], role)
        )
    elif role == "enum class":
        members["__bases__"] = property(lambda _: (enum.Enum,))  # for `issubclass`
    return type(name, (Handle,), {"__slots__": (), **members})


def _data_of(handle: Handle) -> Any:
    data = handle.__state__.ask("data", handle)
    return data if type(data) in (list, dict, set, collections.deque) else None


def _apply_to_contents(operation: Callable[[Any, Any], Any], handle: Handle, other: Any) -> Any:
    """Apply an operator in this process to the contents of a container such as a `SortedList`.

    The remote object never sees `other`. Returns `NotImplemented` unless both operands are containers.
    """
    data = _data_of(handle) if isinstance(other, _CONTAINERS) else None
    if data is None:
        return NotImplemented
    is_any_sequence = isinstance(other, tuple) and handle.__class__.__name__ in _SORTED
    return operation(data, list(other) if is_any_sequence else other)


def _note_claim(handle: Handle, method: str, ask: Callable[[Any], Any], subject: Any, answer: bool) -> None:
    # A yes about a handle is no claim: the program's own object cannot be one of the test's expected values.
    if not (answer and isinstance(subject, Handle)):
        handle.__state__.claims.note((type(handle), method), ask, subject, answer)


def _recording_claims(handle: Handle, name: str, method: Handle) -> Callable[..., Any]:
    """Wrap a remote method such as `startswith`, so that its answers are recorded for `claims`."""

    def ask(subject: Any, /, *args: Any, **kwargs: Any) -> Any:
        def about(value: Any) -> Any:
            return method(value, *args, **kwargs)

        answer = about(subject)
        answer = bool(answer) if isinstance(answer, Handle) else answer
        _note_claim(handle, name, about, subject, bool(answer))
        return answer

    return lambda *args, **kwargs: ask(*args, **kwargs) if args else method(**kwargs)


def _forwarding(name: str) -> Callable[..., Any]:
    return lambda self, *args: self.__state__.ask(name, self, *args)


def _ordering(name: str) -> Callable[[Handle, Any], Any]:
    def method(self: Handle, other: Any) -> Any:
        if isinstance(other, Handle):
            return self.__state__.ask(name, self, other)
        return _apply_to_contents(_ORDERINGS[name], self, other)

    return method


def _arithmetic(name: str, *, reflected: bool) -> Callable[[Handle, Any], Any]:
    def method(self: Handle, other: Any) -> Any:
        # A plain operand may be the expected value, as in `abs(f(x) - 2.5) < 1e-6`. So it is sent only to an object
        # that the test created, and never for a subtraction.
        is_plain = not isinstance(other, Handle)
        if is_plain and (name == "sub" or not self.__state__.is_instance):
            operation = _ARITHMETIC[name]
            return _apply_to_contents(
                (lambda ours, theirs: operation(theirs, ours)) if reflected else operation, self, other
            )
        result = self.__state__.ask(name, *((other, self) if reflected else (self, other)))
        if isinstance(result, Handle):
            result.__state__.is_instance |= self.__state__.is_instance
        return NotImplemented if is_plain and not isinstance(result, Handle) else result

    return method


for _name in (*_UNARY, *_WITH_KEYS):
    setattr(Handle, f"__{_name}__", _forwarding(_name))
for _name in _ORDERINGS:
    setattr(Handle, f"__{_name}__", _ordering(_name))
for _name in _ARITHMETIC:
    setattr(Handle, f"__{_name}__", _arithmetic(_name, reflected=False))
    setattr(Handle, f"__r{_name}__", _arithmetic(_name, reflected=True))
# Cache the commonest handle class in the zygote, so that each test does not have to build it.
handle_class("function", "function")
