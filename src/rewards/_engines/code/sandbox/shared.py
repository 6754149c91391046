"""Track the mutable values of which a test and its program each hold a copy, and detect changes to them.

A list, dict, set, array or record that is sent becomes a node, which has the same number at both ends. Each message
carries only the nodes that are new or have changed. So `stack.items.append(1)` in a test reaches the program, and a
long list that is passed 500 times is copied once.
"""

import dataclasses
import operator
import sys
from collections.abc import Iterable, Iterator
from typing import Any

_RECENT_MESSAGES = 4
"""A node that was used within this many messages is always watched for changes."""
_MAX_EFFORT = 4_000_000
"""After this many item comparisons, about 0.1 s, older nodes are not watched until a message uses them again."""
_EFFORT_FOR_A_NODE = 40
"""The fixed cost of checking one node, counted in item comparisons."""
_OWN_REFERENCES = 2
"""The result of `sys.getrefcount` for a value that only its `Node` refers to."""


def is_array(value: Any) -> bool:
    return "numpy" in sys.modules and type(value) is sys.modules["numpy"].ndarray


def fields_of(record: Any) -> dict[str, Any]:
    state = object.__getstate__(record)
    in_dict, in_slots = state if isinstance(state, tuple) else (state, None)
    return (in_dict or {}) | (in_slots or {})


@dataclasses.dataclass(eq=False, slots=True)
class Node:
    number: int
    value: Any
    is_record: bool
    snapshot: list[Any] | bytes | None = None
    """The value's contents when the two copies were last in sync. It is `None` while a message is filling it."""
    children: list["Node"] = dataclasses.field(default_factory=list)
    last_used: int = 0

    def remember(self) -> None:
        contents = self._contents()
        self.snapshot = contents.copy() if contents is self.value else contents

    def has_changed(self) -> bool:
        """Whether the value differs from its snapshot.

        Items are compared by identity, because `==` would miss a change from `1` to `1.0`, and could run untrusted
        code.
        """
        if self.snapshot is None:
            return False
        contents = self._contents()
        if type(contents) is bytes:
            return contents != self.snapshot
        return len(contents) != len(self.snapshot) or any(map(operator.is_not, contents, self.snapshot))

    def _contents(self) -> Any:
        value = fields_of(self.value) if self.is_record else self.value
        if type(value) is list:
            return value
        if isinstance(value, dict):
            return [*value, *value.values()]
        return value.tobytes() if is_array(value) else list(value)


class Shared:
    """One end's table of nodes."""

    def __init__(self) -> None:
        self.by_number: dict[int, Node] = {}
        self.by_id: dict[int, Node] = {}
        self.next_number = 0
        self.read_depth = 0
        """How many messages are being read. Reads can nest, because hashing a handle in a message sends a request."""
        self.to_forget: list[int] = []
        self._watched: dict[int, Node] = {}
        self._messages = self._effort = 0

    def add(self, number: int, value: Any, *, is_record: bool) -> Node:
        node = self.by_number[number] = self.by_id[id(value)] = Node(number, value, is_record)
        self.next_number = max(self.next_number, number + 1)
        return node

    def use(self, node: Node) -> None:
        node.last_used = self._messages
        self._watched[node.number] = node

    def reach(self, nodes: list[Node], seen: set[Node]) -> Iterator[Node]:
        """Yield each node that is reachable from `nodes` and not yet in `seen`, and mark it as used.

        A node's children are read after it is yielded, so the caller may update them.
        """
        for node in nodes:  # the list grows as it is walked
            if node not in seen and node.number in self.by_number:
                seen.add(node)
                self.use(node)
                yield node
                nodes += node.children

    def watched(self) -> list[Node]:
        """Return the nodes that are checked for changes even if a message does not use them."""
        return list(self._watched.values())

    def tidy(self) -> list[int]:
        """Forget the nodes whose values this process no longer refers to, and return their numbers.

        Call this after writing a message's changes. It also stops watching older nodes once they have cost
        `_MAX_EFFORT`.
        """
        self._messages += 1
        is_over_budget = self._effort > _MAX_EFFORT
        forgotten = []
        for number in list(self._watched):
            node = self._watched[number]
            if self._messages - node.last_used <= _RECENT_MESSAGES:
                continue
            if sys.getrefcount(node.value) <= _OWN_REFERENCES:
                self.forget([number])
                forgotten.append(number)
            elif is_over_budget:
                del self._watched[number]
            else:
                self._effort += _EFFORT_FOR_A_NODE + len(node.snapshot or ())
        if is_over_budget:
            self._effort = 0
        return forgotten

    def forget(self, numbers: Iterable[int]) -> None:
        for number in numbers:
            if node := self.by_number.pop(number, None):
                del self.by_id[id(node.value)]
                self._watched.pop(number, None)
                node.value, node.snapshot, node.children = None, None, []
