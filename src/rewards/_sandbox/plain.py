"""Plain data as JSON: all that passes between a program and the code that tests it.

Whatever a program sends decodes to built-in values, so it cannot bring along an `__eq__` that agrees with everything.
"""

import collections
import json
import re
from collections.abc import Callable, Iterator, KeysView, MappingView
from decimal import Decimal
from fractions import Fraction
from typing import Any


class Match:
    """What a test can ask of an `re.Match`. Like one, it is true, and equal to nothing else."""

    def __init__(self, groups: list[Any]) -> None:
        self._groups = groups

    def group(self, index: int = 0) -> Any:
        return self._groups[index]

    def groups(self) -> tuple[Any, ...]:
        return tuple(self._groups[1:])

    __getitem__ = group


_CONTAINERS: dict[str, Any] = {
    "list": list, "tuple": tuple, "set": set, "frozenset": frozenset, "deque": collections.deque,
    "bytes": bytes, "bytearray": bytearray,
}  # fmt: skip
_DECODERS: dict[str, Callable[[list[Any]], Any]] = {
    **_CONTAINERS,
    "dict": dict,
    "Counter": lambda pairs: collections.Counter(dict(pairs)),
    "iterator": iter,
    "match": Match,
    "int": lambda parts: int(parts[0], 16),
    "complex": lambda parts: complex(*parts),
    "range": lambda parts: range(*parts),
    "Fraction": lambda parts: Fraction(*parts),
    "Decimal": lambda parts: Decimal(parts[0]),
}
_AS_IS = frozenset({type(None), bool, float, str})


def dumps(value: Any) -> str:
    """Raises `TypeError` for anything that is not plain data.

    >>> loads(dumps({(1, 2): {3j}, "big": -(2**70)}))
    {(1, 2): {3j}, 'big': -1180591620717411303424}
    """
    return json.dumps(_encode(value))


def loads(text: str | bytes) -> Any:
    return _decode(json.loads(text))


def _encode(value: Any) -> Any:
    if type(value) in _AS_IS:
        return value
    if isinstance(value, int):
        return int(value) if value.bit_length() < 64 else ["int", hex(value)]
    if isinstance(value, (float, str)):
        return value
    tag, parts = _parts(value)
    return _encode(parts) if tag == "same" else [tag, *map(_encode, parts)]


def _parts(value: Any) -> tuple[str, Any]:
    for tag, kind in _CONTAINERS.items():
        if isinstance(value, kind):
            return tag, value
    match value:
        case dict():
            return "Counter" if isinstance(value, collections.Counter) else "dict", value.items()
        case complex():
            return "complex", (value.real, value.imag)
        case range():
            return "range", (value.start, value.stop, value.step)
        case Fraction():
            return "Fraction", value.as_integer_ratio()
        case Decimal():
            return "Decimal", [str(value)]
        case re.Match():
            return "match", (value[0], *value.groups())
        case KeysView():
            return "set", value
        case Iterator() | MappingView():
            return "iterator", value
    if type(value).__module__ == "numpy":
        return "same", value.tolist()
    raise TypeError(f"a {type(value).__name__} is not plain data, so it cannot pass between a program and its test")


def _decode(data: Any) -> Any:
    if type(data) is list:
        return _DECODERS[data[0]]([_decode(part) for part in data[1:]])
    if type(data) is dict:
        raise TypeError("not plain data")
    return data
