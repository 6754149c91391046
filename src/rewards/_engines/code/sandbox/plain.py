"""Serialise the values that pass between a program and its test, as JSON.

Plain data means numbers, strings, the built-in containers, and the other types in `_VALUES` and `_NODES`. Whatever a
program sends is decoded into the receiver's own types, so it cannot bring along an `__eq__` that is always true.

A message is `[value, table, numbers of nodes to forget]`. Each mutable value is a node: an entry in the flat table,
which other values refer to by number. This preserves cycles and shared references, and a long linked list nests no
deeper than a short one. `shared` keeps the nodes between messages.
"""

import collections
import datetime
import gc
import json
import pathlib
import sys
import types
from collections.abc import Callable, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any

from . import derived
from .derived import is_field
from .references import Side
from .shared import Node, fields_of, is_array

_NODES: dict[str, Any] = {
    "Counter": collections.Counter, "OrderedDict": collections.OrderedDict, "defaultdict": collections.defaultdict,
    "list": list, "dict": dict, "set": set, "deque": collections.deque, "bytearray": bytearray,
}  # fmt: skip
"""The mutable container types, by tag. A subclass is listed before its base, because the first match is used."""
_NODE_TYPES = tuple(_NODES.values())
_VALUES: dict[str, tuple[Any, Callable[[Any], Any], Callable[..., Any]]] = {
    "tuple": (tuple, iter, lambda *items: items),
    "frozenset": (frozenset, iter, lambda *items: frozenset(items)),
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
"""The immutable types, by tag: the type, a function that splits a value into parts, and one that rebuilds it."""
_TYPES = {kind.__name__: kind for kind in (bool, float, str, *_NODES.values(), *(v[0] for v in _VALUES.values()))}
_VIEWS = {name: type(getattr({}, name)()) for name in ("keys", "values", "items")}
_JSON_SCALARS = frozenset({type(None), bool, float, str})
_JSON_INT_LIMIT = 1 << 63
_ARRAY_KINDS = "biufcUS"


def dumps(value: Any) -> str:
    """Serialise plain data as JSON. Raises `TypeError` for any other value.

    >>> loads(dumps({(1, 2): {3j}, "big": -(2**70)}))
    {(1, 2): {3j}, 'big': -1180591620717411303424}
    """
    return Writer(Side({}, ())).write(value)


def loads(text: str | bytes) -> Any:
    return Reader(Side({}, ())).read(text)


def is_type_of_data(value: Any) -> bool:
    """Whether `value` is one of the plain types itself, such as `int` or `list`."""
    return type(value) is type and _TYPES.get(value.__name__) is value


class Writer:
    """Writes one message: a value, and the nodes that are new or have changed.

    For a reply, `nodes` are the nodes of its request, which the call may have changed in place.
    """

    def __init__(self, side: Side, nodes: Sequence[Node] = ()) -> None:
        self._side, self._shared = side, side.shared
        self._found = list(nodes)
        self._new: set[Node] = set()

    def write(self, value: Any) -> str:
        root = self._encode(value)
        table: list[Any] = []
        seen: set[Node] = set()
        self._add_changes(self._found, table, seen)
        # A message is still being read, so no other code has run that could have changed the watched nodes.
        if self._shared.read_depth:
            return json.dumps([root, table, []])
        changed = [node for node in self._shared.watched() if node not in seen and node.has_changed()]
        self._add_changes(changed, table, seen)
        return json.dumps([root, table, self._shared.tidy()])

    def _add_changes(self, nodes: list[Node], table: list[Any], seen: set[Node]) -> None:
        """Append to `table` each new or changed node that is reachable from `nodes`."""
        for node in self._shared.reach(nodes, seen):
            if node in self._new or node.has_changed():
                node.remember()
                node.children = self._found = []
                table.append([node.number, *self._node(node)])

    def _encode(self, value: Any) -> Any:
        kind = type(value)
        if kind in _JSON_SCALARS or (kind is int and -_JSON_INT_LIMIT < value < _JSON_INT_LIMIT):
            return value
        if kind is tuple:
            return ["tuple", *map(self._encode, value)]
        if kind is types.FunctionType or self._side.is_borrowed(value):
            return [*self._side.refer(value)]
        if kind is list or kind is dict or self._is_node(value):
            return ["node", self._number(value)]
        if kind.__module__ == "numpy" and hasattr(kind, "tolist") and type(listed := value.tolist()) is not kind:
            return self._encode(listed)
        if self._side.is_linked and (data := derived.plain_value(value)) is not None:
            tag, *parts = self._side.refer_with_copy(value, data)
        elif issubclass(kind, (float, str)):
            return value
        else:
            tag, *parts = self._parts(value)
        return [tag, *map(self._encode, parts)]

    def _number(self, value: Any) -> int:
        """Return the node number of a mutable value, and register the value if it is new."""
        if (node := self._shared.by_id.get(id(value))) is None:
            is_record = not issubclass(type(value), _NODE_TYPES) and not is_array(value)
            node = self._shared.add(self._shared.next_number, value, is_record=is_record)
            self._new.add(node)
        self._found.append(node)
        return node.number

    def _is_node(self, value: Any) -> bool:
        if issubclass(type(value), _NODE_TYPES):
            return not self._side.has_lent(value)
        if is_array(value):
            return self._side.is_linked and value.dtype.kind in _ARRAY_KINDS
        return self._side.is_record(value)

    def _parts(self, value: Any) -> Sequence[Any]:
        kind = type(value)
        if issubclass(kind, tuple) and hasattr(kind, "_fields"):
            return "namedtuple", kind.__name__, value._fields, *value
        if is_type_of_data(value):
            return "type", value.__name__
        for name, view in _VIEWS.items():
            if issubclass(kind, view) and self._is_node(mapping := gc.get_referents(value)[0]):
                return "view", name, mapping
        for tag, (base, take_apart, _) in _VALUES.items():
            if issubclass(kind, base):
                return tag, *take_apart(value)
        return self._side.refer(value)

    def _node(self, node: Node) -> list[Any]:
        """Return a node's table entry, without its number.

        The entry holds its tag, the arguments that create an empty container, its class if that is a subclass, and its
        items.
        """
        value = node.value
        if type(value) is list:
            return ["list", None, None, self._items(value)]
        if node.is_record:
            return ["record", type(value).__name__, None, self._pairs(fields_of(value))]
        if is_array(value):
            return ["array", [value.dtype.str, value.shape], None, self._items(value.ravel().tolist())]
        tag = next(tag for tag, kind in _NODES.items() if isinstance(value, kind))
        head = origin = None
        if tag == "defaultdict":
            head = value.default_factory
        elif tag == "deque":
            head = value.maxlen
        if self._side.is_linked and node in self._new and type(value) is not _NODES[tag]:
            side = self._side
            origin = type(value).__name__, lambda name: side.attribute(value, name)
        items = self._pairs(value) if isinstance(value, dict) else self._items(list(value))
        return [tag, self._encode(head), self._encode(origin), items]

    def _items(self, items: list[Any]) -> list[Any]:
        kinds = set(map(type, items))
        is_flat = kinds <= _JSON_SCALARS or (
            kinds == {int} and min(items) > -_JSON_INT_LIMIT and max(items) < _JSON_INT_LIMIT
        )
        return items if is_flat else [self._encode(item) for item in items]

    def _pairs(self, mapping: dict[Any, Any]) -> list[Any]:
        return self._items([part for pair in mapping.items() for part in pair])


class Reader:
    """Reads one message. Nodes that this end already has are updated in place."""

    def __init__(self, side: Side) -> None:
        self._side, self._shared = side, side.shared
        self._found: list[Node] = []
        self.nodes: list[Node] = []
        """Every node that is reachable from the message's value."""

    def read(self, text: str | bytes) -> Any:
        root, table, forgotten = json.loads(text)
        self._shared.to_forget += forgotten
        self._shared.read_depth += 1
        try:
            self._update(table)
            self._found = []
            value = self._decode(root)
        finally:
            self._shared.read_depth -= 1
        self.nodes = list(self._shared.reach(self._found, set()))
        if not self._shared.read_depth:
            self._shared.forget(self._shared.to_forget)
            self._shared.to_forget.clear()
        return value

    def _update(self, table: list[Any]) -> None:
        for number, tag, head, origin, _ in table:
            if number not in self._shared.by_number:
                self._shared.add(number, self._empty(tag, head, origin), is_record=tag == "record")
        # Fill records first, because a record's hash may depend on its fields, and sets and dicts need that hash.
        for number, _, _, _, items in sorted(table, key=lambda entry: entry[1] != "record"):
            node = self._shared.by_number[number]
            node.snapshot = None
            node.children = self._found = []
            _fill(node.value, self._items(items))
            node.remember()
            self._shared.use(node)

    def _empty(self, tag: str, head: Any, origin: Any) -> Any:
        if tag == "record":
            return self._side.blank_record(head)
        if tag == "array":
            numpy = sys.modules["numpy"]
            if numpy.dtype(head[0]).kind not in _ARRAY_KINDS:
                raise TypeError("not plain data")
            array = numpy.zeros(head[1], head[0])
            return array if self._side.takes_arrays or not array.ndim else _ArrayAsList(array)
        name, fetch = self._decode(origin) or (None, None)
        kind = _NODES[tag] if name is None else derived.copy_class(name, _NODES[tag])
        if head is None:
            empty = kind()
        elif tag == "deque":
            empty = kind(maxlen=head)
        else:
            empty = kind(self._decode(head))
        if name is not None:
            vars(empty)["__fetch__"] = fetch
        return empty

    def _items(self, items: list[Any]) -> list[Any]:
        return items if _JSON_SCALARS | {int} >= set(map(type, items)) else [self._decode(item) for item in items]

    def _decode(self, data: Any) -> Any:
        if type(data) is dict:
            raise TypeError("not plain data")
        if type(data) is not list:
            return data
        tag, parts = data[0], [self._decode(part) for part in data[1:]]
        if tag == "node":
            self._found.append(node := self._shared.by_number[parts[0]])
            return node.value
        if tag == "type":
            return _TYPES[parts[0]]
        if tag == "view" and parts[0] in _VIEWS and issubclass(type(parts[1]), dict):
            return getattr(parts[1], parts[0])()
        if tag == "namedtuple":
            return derived.named_tuple(parts[0], parts[1])(*parts[2:])
        return _VALUES[tag][2](*parts) if tag in _VALUES else self._side.resolve(tag, *parts)


class _ArrayAsList(list[Any]):
    """A numpy array as a list, for a test that does not use numpy and so compares results with lists."""

    def __init__(self, array: Any) -> None:
        self.array = array

    def __getattr__(self, name: str) -> Any:
        return getattr(vars(self).get("array"), name)


def _fill(node: Any, items: list[Any]) -> None:
    """Replace the contents of a mutable value in place."""
    if type(node) is _ArrayAsList:
        _fill(node.array, items)
        node[:] = node.array.tolist()
    elif isinstance(node, (list, bytearray)):
        node[:] = items
    elif isinstance(node, dict):
        # Clear the dict only if its keys have changed, because a loop may be iterating over it.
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
    elif is_array(node):
        if node.flags.writeable:
            node.flat = items
    else:
        for name, value in zip(items[::2], items[1::2], strict=True):
            if is_field(name) and not callable(getattr(type(node), name, None)):  # a field must not shadow a method
                object.__setattr__(node, name, value)
