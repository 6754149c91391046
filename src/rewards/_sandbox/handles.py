"""A stand-in for an object that stays in the other process.

It forwards what a test does with the object, but never lets the object judge itself against the test's own values:
such an object would agree with all of them.
"""

import collections
import copy
import functools
import operator
import types
from collections.abc import Callable
from typing import Any

from .plain import VERDICTS

_UNARY: dict[str, Callable[..., Any]] = {
    "len": len, "bool": bool, "str": str, "repr": repr, "int": int, "float": float, "hash": hash, "iter": iter,
    "reversed": reversed, "abs": abs, "neg": operator.neg, "pos": operator.pos, "invert": operator.invert,
    "index": operator.index, "copy": copy.copy, "enter": lambda manager: type(manager).__enter__(manager),
}  # fmt: skip
_WITH_KEYS: dict[str, Any] = {"getitem": operator.getitem, "setitem": operator.setitem, "delitem": operator.delitem}
_ORDERINGS = {name: getattr(operator, name) for name in ("lt", "le", "gt", "ge")}
_ARITHMETIC = {
    name: getattr(operator, f"__{name}__")
    for name in "add sub mul matmul truediv floordiv mod pow and or xor lshift rshift".split()
}
_SPECIAL_ATTRIBUTES = {"__name__", "__qualname__", "__dict__", "__wrapped__", "__annotations__"}
_SEEN_AS = {kind.__name__: kind for kind in (types.GeneratorType, types.FunctionType)}
"""Types that a test may ask about with `isinstance`."""
_ITEMS_BEFORE_READING_AHEAD = 256


def _next_items(iterator: Any, count: int) -> list[Any]:
    items: list[Any] = []
    try:
        while len(items) < count:
            items.append(next(iterator))
    except StopIteration:
        pass
    return items


class _Stranger:
    """Nothing that tells objects apart is equal to one of these."""


def _equal(one: Any, other: Any) -> bool:
    if not one == other:  # noqa: SIM201 (a class may define only one of the two)
        return False
    try:
        return not (one == _Stranger() or other == _Stranger())
    except Exception:  # it looked for its own fields
        return True


OPERATIONS: dict[str, Callable[..., Any]] = {
    **_UNARY, **_WITH_KEYS, **_ORDERINGS, **_ARITHMETIC,
    "call": lambda function, args, names, values: function(*args, **dict(zip(names, values, strict=True))),
    "getattr": getattr, "setattr": setattr, "delattr": delattr, "isinstance": isinstance, "issubclass": issubclass,
    "contains": operator.contains, "next": _next_items, "equal": _equal, "deepcopy": copy.deepcopy,
    "exit": lambda manager, error: type(manager).__exit__(manager, error and type(error), error, None),
}  # fmt: skip
"""What the object's own process does for each request."""


class State:
    """A handle's own fields, kept apart from the attributes that it forwards."""

    def __init__(self, ask: Callable[..., Any]) -> None:
        self.ask = ask
        self.is_class = False
        """Whether the test took it by a class's name."""
        self.is_instance = False
        """Whether the test made it from such a class. Otherwise it may stand where plain data was expected."""
        self.items_read = 0
        self.read_ahead: collections.deque[Any] = collections.deque()


class Handle:
    __slots__ = ("__state__", "__weakref__")
    __state__: State

    def __init__(self, state: State) -> None:
        object.__setattr__(self, "__state__", state)

    def __getattr__(self, name: str) -> Any:
        is_protocol = name.startswith("__") and name.endswith("__") and name not in _SPECIAL_ATTRIBUTES
        if is_protocol or (name in VERDICTS and not self.__state__.is_instance):
            raise AttributeError(name)
        return self.__state__.ask("getattr", self, name)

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
            return NotImplemented
        return self.__state__.ask("equal", self, other) is True

    def __contains__(self, item: Any) -> bool:
        if self.__state__.is_instance:
            return bool(self.__state__.ask("contains", self, item))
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
        if isinstance(value, Handle):
            return bool(self.__state__.ask("isinstance", value, self))
        return type(value).__name__ == type(self).__name__  # it came by value, as a named tuple does

    def __subclasscheck__(self, kind: Any) -> bool:
        return isinstance(kind, Handle) and bool(self.__state__.ask("issubclass", kind, self))

    def __exit__(self, kind: Any, error: BaseException | None, traceback: Any) -> bool:
        """It may swallow an error of the program's, but never the failure of a test."""
        is_failure = error is not None and (isinstance(error, AssertionError) or not isinstance(error, Exception))
        return bool(self.__state__.ask("exit", self, None if is_failure else error)) and not is_failure

    def __deepcopy__(self, memo: Any) -> Any:
        return self.__state__.ask("deepcopy", self)


@functools.cache
def handle_class(name: str) -> type[Handle]:
    """Named like the object's own class, for a test that asks for that name."""
    seen_as = {"__class__": property(lambda _: _SEEN_AS[name])} if name in _SEEN_AS else {}
    documented = property(lambda self: self.__state__.ask("getattr", self, "__doc__"))
    return type(name, (Handle,), {"__slots__": (), "__doc__": documented, **seen_as})


def _forwarding(name: str) -> Callable[..., Any]:
    return lambda self, *args: self.__state__.ask(name, self, *args)


def _ordering(name: str) -> Callable[[Handle, Any], Any]:
    return lambda self, other: self.__state__.ask(name, self, other) if isinstance(other, Handle) else NotImplemented


def _arithmetic(name: str, *, reflected: bool) -> Callable[[Handle, Any], Any]:
    def method(self: Handle, other: Any) -> Any:
        # In `abs(f(x) - 2.5) < 1e-6`, the operand is the expected value.
        is_plain = not isinstance(other, Handle)
        if is_plain and (name == "sub" or not self.__state__.is_instance):
            return NotImplemented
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
handle_class("function")  # once in the zygote, and not for each test
