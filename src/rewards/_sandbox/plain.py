"""Values as JSON: all that passes between a program and the code that tests it.

Whatever a program sends decodes to values of the receiver's own types, so it cannot bring along an `__eq__` that
agrees with everything. What can change stands in a flat table of nodes. So a message keeps cycles and shared parts,
a long linked list nests no deeper than a short one, and a reply can say what became of each node of its request.
"""

import collections
import datetime
import functools
import json
import pathlib
import sys
from collections.abc import Callable, KeysView, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any

_NODES: dict[str, Any] = {
    "Counter": collections.Counter, "OrderedDict": collections.OrderedDict, "defaultdict": collections.defaultdict,
    "list": list, "dict": dict, "set": set, "deque": collections.deque, "bytearray": bytearray,
}  # fmt: skip
"""A subclass stands before its base."""
_VALUES: dict[str, tuple[Any, Callable[[Any], Any], Callable[..., Any]]] = {
    "tuple": (tuple, iter, lambda *items: items),
    "frozenset": (frozenset, iter, lambda *items: frozenset(items)),
    "keys": (KeysView, iter, lambda *items: set(items)),
    "bytes": (bytes, lambda data: [data.hex()], bytes.fromhex),
    "int": (int, lambda number: [hex(number)], lambda digits: int(digits, 16)),
    "complex": (complex, lambda z: (z.real, z.imag), complex),
    "range": (range, lambda r: (r.start, r.stop, r.step), range),
    "slice": (slice, lambda s: (s.start, s.stop, s.step), slice),
    "Fraction": (Fraction, Fraction.as_integer_ratio, Fraction),
    "Decimal": (Decimal, lambda number: [str(number)], Decimal),
    "datetime": (datetime.datetime, lambda moment: [moment.isoformat()], datetime.datetime.fromisoformat),
    "date": (datetime.date, lambda day: [day.isoformat()], datetime.date.fromisoformat),
    "time": (datetime.time, lambda time: [time.isoformat()], datetime.time.fromisoformat),
    "timedelta": (datetime.timedelta, lambda t: (t.days, t.seconds, t.microseconds), datetime.timedelta),
    "path": (pathlib.PurePath, lambda path: [str(path)], pathlib.Path),
}
"""For each tag: the type, how to take a value apart, and how to put it together."""
_TYPES = {kind.__name__: kind for kind in (bool, float, str, *_NODES.values(), *(v[0] for v in _VALUES.values()))}
VERDICTS = frozenset({"startswith", "endswith", "issubset", "issuperset", "isdisjoint"})
"""Methods by which a test checks plain data against what it expects. Nothing that stands in for data may have them."""
_AS_IS = frozenset({type(None), bool, float, str})
_SMALL = 1 << 63
_ARRAY_KINDS = "biufcUS"


class Side:
    """What one end does with whatever is not plain data. This one has nothing but plain data."""

    sends_arrays = takes_arrays = False
    """Whether an array leaves, and arrives, as one. Otherwise it is a list."""

    def is_behaviour(self, value: Any) -> bool:
        """Whether it is at once plain that it is no data. That spares the commonest objects every other check."""
        return False

    def has_lent(self, value: Any) -> bool:
        return False

    def record_name(self, value: Any) -> str | None:
        """The name of its class, if both ends have that."""
        return None

    def blank_record(self, name: str) -> Any:
        raise TypeError("not plain data")

    def refer(self, value: Any) -> Sequence[Any]:
        """A tag and the parts from which the other end's `resolve` makes a stand-in."""
        raise TypeError(f"a {type(value).__name__} is not plain data")

    def resolve(self, tag: str, *parts: Any) -> Any:
        raise TypeError("not plain data")


def dumps(value: Any) -> str:
    """Raises `TypeError` for anything that is not plain data.

    >>> loads(dumps({(1, 2): {3j}, "big": -(2**70)}))
    {(1, 2): {3j}, 'big': -1180591620717411303424}
    """
    return Writer(Side()).write(value)


def loads(text: str | bytes) -> Any:
    return Reader(Side()).read(text)


def is_type_of_data(value: Any) -> bool:
    return type(value) is type and _TYPES.get(value.__name__) is value


class Writer:
    """Writes one message. `nodes` are those of the request that it answers."""

    def __init__(self, side: Side, nodes: Sequence[Any] = ()) -> None:
        self.nodes, self._side = list(nodes), side
        self._places = {id(node): at for at, node in enumerate(nodes)}

    def write(self, value: Any) -> str:
        root = self._encode(value)
        return json.dumps([root, [self._node(node) for node in self.nodes]])  # the list grows as it is walked

    def _encode(self, value: Any) -> Any:
        kind = type(value)
        if kind in _AS_IS or (kind is int and -_SMALL < value < _SMALL):
            return value
        if kind is tuple:
            return ["tuple", *map(self._encode, value)]
        if self._side.is_behaviour(value):
            return [*self._side.refer(value)]
        if kind is list or kind is dict or self._is_node(value):
            if (at := self._places.setdefault(id(value), len(self.nodes))) == len(self.nodes):
                self.nodes.append(value)
            return ["node", at]
        if kind.__module__ == "numpy" and hasattr(kind, "tolist") and type(listed := value.tolist()) is not kind:
            return self._encode(listed)
        if issubclass(kind, (float, str)):
            return value
        tag, *parts = self._parts(value)
        return [tag, *map(self._encode, parts)]

    def _is_node(self, value: Any) -> bool:
        if issubclass(type(value), tuple(_NODES.values())):
            return not self._side.has_lent(value)
        if _is_array(value):
            return self._side.sends_arrays and value.dtype.kind in _ARRAY_KINDS
        return self._side.record_name(value) is not None

    def _parts(self, value: Any) -> Sequence[Any]:
        kind = type(value)
        if issubclass(kind, tuple) and hasattr(kind, "_fields"):
            return "namedtuple", kind.__name__, value._fields, *value
        if is_type_of_data(value):
            return "type", value.__name__
        for tag, (base, take_apart, _) in _VALUES.items():
            if issubclass(kind, base):
                return tag, *take_apart(value)
        return self._side.refer(value)

    def _node(self, node: Any) -> list[Any]:
        """Its tag, what is needed to make an empty one, and what is in it."""
        if type(node) is list:
            return ["list", None, self._items(node)]
        if _is_array(node):
            return ["array", [node.dtype.str, node.shape], self._items(node.ravel().tolist())]
        tag = next((tag for tag, kind in _NODES.items() if isinstance(node, kind)), None)
        if tag is None:
            return ["record", type(node).__name__, self._pairs(_fields_of(node))]
        head = node.default_factory if tag == "defaultdict" else node.maxlen if tag == "deque" else None
        return [tag, self._encode(head), self._pairs(node) if isinstance(node, dict) else self._items(list(node))]

    def _items(self, items: list[Any]) -> list[Any]:
        kinds = set(map(type, items))
        is_flat = kinds <= _AS_IS or (kinds == {int} and min(items) > -_SMALL and max(items) < _SMALL)
        return items if is_flat else [self._encode(item) for item in items]

    def _pairs(self, mapping: dict[Any, Any]) -> list[Any]:
        return self._items([part for pair in mapping.items() for part in pair])


class Reader:
    """Reads one message. `nodes` are those of the request that it answers, and are changed in place."""

    def __init__(self, side: Side, nodes: Sequence[Any] = ()) -> None:
        self.nodes, self._side = list(nodes), side

    def read(self, text: str | bytes) -> Any:
        root, table = json.loads(text)
        self.nodes += [self._empty(tag, head) for tag, head, _ in table[len(self.nodes) :]]
        # Records first, since a set needs the hashes of its members.
        for (_, _, items), node in sorted(zip(table, self.nodes, strict=True), key=lambda n: n[0][0] != "record"):
            _fill(node, items if _AS_IS | {int} >= set(map(type, items)) else [self._decode(item) for item in items])
        return self._decode(root)

    def _empty(self, tag: str, head: Any) -> Any:
        if tag == "record":
            return self._side.blank_record(head)
        if tag == "array":
            numpy = sys.modules["numpy"]
            if numpy.dtype(head[0]).kind not in _ARRAY_KINDS:
                raise TypeError("not plain data")
            array = numpy.zeros(head[1], head[0])
            return array if self._side.takes_arrays or not array.ndim else _Listed(array)
        if head is None:
            return _NODES[tag]()
        return collections.deque(maxlen=head) if tag == "deque" else collections.defaultdict(self._decode(head))

    def _decode(self, data: Any) -> Any:
        if type(data) is dict:
            raise TypeError("not plain data")
        if type(data) is not list:
            return data
        tag, parts = data[0], [self._decode(part) for part in data[1:]]
        if tag == "node":
            return self.nodes[parts[0]]
        if tag == "type":
            return _TYPES[parts[0]]
        if tag == "namedtuple":
            return _named_tuple(parts[0], parts[1])(*parts[2:])
        return _VALUES[tag][2](*parts) if tag in _VALUES else self._side.resolve(tag, *parts)


class _Listed(list[Any]):
    """An array, for a test that knows nothing of numpy and so compares it with lists."""

    def __init__(self, array: Any) -> None:
        self.array = array

    def __getattr__(self, name: str) -> Any:
        return getattr(vars(self).get("array"), name)


@functools.cache
def _named_tuple(name: str, fields: tuple[str, ...]) -> Any:
    return collections.namedtuple(name, [field if is_field(field) else "_" for field in fields], rename=True)


def is_field(name: str) -> bool:
    return not name.startswith("__") and name not in VERDICTS


def _is_array(value: Any) -> bool:
    return "numpy" in sys.modules and type(value) is sys.modules["numpy"].ndarray


def _fields_of(record: Any) -> dict[str, Any]:
    state = object.__getstate__(record)
    in_dict, in_slots = state if isinstance(state, tuple) else (state, None)
    return (in_dict or {}) | (in_slots or {})


def _fill(node: Any, items: list[Any]) -> None:
    if type(node) is _Listed and not node:
        _fill(node.array, items)
        node += node.array.tolist()
    elif isinstance(node, (list, bytearray)):
        node[:] = items
    elif isinstance(node, dict):
        # Left alone if its keys are the same, since a loop may be going through it.
        if list(node) != items[::2]:
            node.clear()
        for key, value in zip(items[::2], items[1::2], strict=True):
            node[key] = value
    elif isinstance(node, set):
        if node != set(items):
            node.clear()
            node.update(items)
    elif isinstance(node, collections.deque):
        if list(node) != items:
            node.clear()
            node.extend(items)
    elif _is_array(node):
        if node.flags.writeable:
            node.flat = items
    else:
        for name, value in zip(items[::2], items[1::2], strict=True):
            if is_field(name) and not callable(getattr(type(node), name, None)):  # no method is replaced
                object.__setattr__(node, name, value)
