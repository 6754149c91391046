"""Pass values that are not plain data between a program and its test.

Such a value is lent: it stays in its process, and the other end borrows a stand-in for it. The stand-in is a handle, a
copy from `derived`, or an exception class.
"""

import enum
from collections.abc import Collection, Sequence
from typing import Any

from . import derived, remote_exceptions
from .claims import Claims
from .handles import Handle, State, handle_class, role_of
from .shared import Shared


class Side:
    """What one end has shared, lent and borrowed. Without `Link`, which extends it, only plain data can be sent."""

    is_linked = False
    takes_arrays = False
    """Whether this end receives numpy arrays as arrays. Otherwise they are converted to lists."""

    def __init__(self, namespace: dict[str, Any], records: Collection[str]) -> None:
        self.namespace, self._records = namespace, records
        self.shared, self.claims = Shared(), Claims()
        self._lent: dict[int, Any] = {}
        self._numbers: dict[int, int] = {}
        self._borrowed: dict[int, Any] = {}
        self._their_numbers: dict[int, int] = {}

    def ask(self, operation: str, *arguments: Any) -> Any:
        """Ask the other end to perform an operation. Return its result, or raise its error."""
        raise NotImplementedError

    def attribute(self, value: Any, name: str) -> Any:
        """Return an attribute of a local object that the other end has asked for."""
        return getattr(value, name)

    def lend(self, value: Any) -> int:
        """Keep `value` alive for the other end, and return the number by which that end refers to it."""
        if not self.is_linked:
            raise TypeError(f"a {type(value).__name__} is not plain data")
        number = self._numbers.setdefault(id(value), len(self._numbers))
        self._lent[number] = value
        return number

    def has_lent(self, value: Any) -> bool:
        return id(value) in self._numbers

    def is_borrowed(self, value: Any) -> bool:
        return id(value) in self._their_numbers

    def is_record(self, value: Any) -> bool:
        """Whether `value` is an instance of a record class, which is a data class that both ends define."""
        return type(value).__name__ in self._records and not isinstance(value, Handle)

    def blank_record(self, name: str) -> Any:
        """Return an uninitialised instance of the record class with this name."""
        if name not in self._records:
            raise TypeError("not a record")
        return object.__new__(self.namespace[name])

    def refer(self, value: Any) -> Sequence[Any]:
        """Return the tag and parts that send `value` by reference. The other end passes them to `resolve`."""
        if self.is_borrowed(value):
            return "yours", self._their_numbers[id(value)]
        if isinstance(value, BaseException):
            return "error", type(value), str(value), tuple(vars(value).items()), *value.args
        if isinstance(value, type) and issubclass(value, BaseException):
            bases = [base for base in value.__bases__ if issubclass(base, BaseException)]
            return "error class", self.lend(value), value.__module__, value.__name__, *bases
        name = value.__name__ if isinstance(value, type) else type(value).__name__
        return "mine", self.lend(value), name, role_of(value)

    def refer_with_copy(self, value: Any, data: Any) -> Sequence[Any]:
        """Like `refer`, for a value such as an `IntEnum`. `data` is its plain value, which the other end copies."""
        operators = derived.own_operators(value.__class__)
        return "derived", self.lend(value), data, type(value).__name__, isinstance(value, enum.Enum), operators

    def resolve(self, tag: str, *parts: Any) -> Any:
        """Return the local object for a tag and parts that the other end sent."""
        if tag == "yours":
            return self._lent[parts[0]]
        if tag == "error":
            return remote_exceptions.error(*parts)
        number, *description = parts
        if number not in self._borrowed:
            if tag == "error class" and (known := remote_exceptions.library_class(*description[:2])):
                return known
            if tag == "mine":
                stand_in: Any = handle_class(*description)(State(self.ask, self.claims))
            elif tag == "derived":
                stand_in = derived.copy_of(self.ask, *description)
            else:
                stand_in = remote_exceptions.error_class(*description[1:])
            self._borrowed[number], self._their_numbers[id(stand_in)] = stand_in, number
        return self._borrowed[number]
