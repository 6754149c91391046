"""One end of the socket between a program and its test.

Either end can send a request. While it waits for the reply, it answers the other end's requests, so callbacks work.
Plain data is copied. Any other object is lent: it stays in its process, and the other end borrows a handle to it.
"""

import contextlib
import enum
import os
import threading
import types
from collections.abc import Callable, Collection, Sequence
from typing import Any, NoReturn

from . import derived, plain, remote_exceptions
from .handles import OPERATIONS, Handle, State, handle_class, role_of
from .overhead import Overhead
from .shared import Node

_REQUEST, _REPLY = b"?", b"="


class Ended(BaseException):
    """The link has broken. This is not an `Exception`, so a test cannot mistake it for an error that it expects."""


class Link(plain.Side):
    sends_arrays = takes_arrays = True

    def __init__(self, descriptor: int, namespace: dict[str, Any], records: Collection[str]) -> None:
        super().__init__()
        self.namespace = namespace
        self.overhead = Overhead()
        self.ended: Ended | None = None
        """Why the link broke, if it has. This is stored because a test may catch even a `BaseException`."""
        self._descriptor, self._records = descriptor, records
        self._lines = open(descriptor, "rb", closefd=False)  # noqa: SIM115
        self._request_lock = threading.RLock()
        self._lent: dict[int, Any] = {}
        self._numbers: dict[int, int] = {}
        self._borrowed: dict[int, Any] = {}
        self._their_numbers: dict[int, int] = {}

    # Hooks that the program's end and the test's end override.

    def perform(self, operation: str, *arguments: Any) -> Any:
        """Carry out a request from the other end, and return the result."""
        return OPERATIONS[operation](*arguments)

    def attribute(self, value: Any, name: str) -> Any:
        """Return an attribute of a local object that the other end has asked for."""
        return getattr(value, name)

    def note_claim(self, question: Any, ask: Callable[[Any], Any], subject: Any, answer: bool) -> None:
        """Record that an object at the other end answered a question such as `in` about `subject`. See `claims`."""

    def printed(self) -> tuple[str, ...]:
        """Return the text written to stdout and stderr since the last message, if the other end should get it."""
        return ()

    def show(self, *printed: str) -> None:
        """Output the text that the other end's `printed` returned."""

    # Messages.

    def ask(self, operation: str, *arguments: Any) -> Any:
        """Ask the other end to perform an operation. Return its result, or raise its error."""
        with self._request_lock:
            # The time spent on an iterator's items is not refunded, because the program may yield them forever.
            meter = contextlib.nullcontext() if operation == "next" else self.overhead
            with meter:
                self._send(_REQUEST, (operation, *arguments))
            return self.receive(meter)

    def receive(self, meter: contextlib.AbstractContextManager[None] | None = None) -> Any:
        """Wait for the next reply and return its result. Requests that arrive first are answered."""
        meter = meter or self.overhead
        while (line := self._line(meter)).startswith(_REQUEST):
            self._answer(line)
        with meter:
            outcome, _ = self._read(line)
        match outcome:
            case (True, result):
                return result
            # Raising `StopIteration` here could silently end a loop of assertions in the test.
            case (False, StopIteration() | StopAsyncIteration()):
                raise RuntimeError("StopIteration")
            case (False, Exception() | SystemExit() as error):
                raise error
        return self.end()

    def reply(self, result: Any) -> None:
        self._send(_REPLY, (True, result))

    def serve(self) -> None:
        """Answer requests until the other end closes the socket."""
        while line := self._line(self.overhead):
            self._answer(line)

    def end(self, why: str = "") -> NoReturn:
        """Mark the link as broken, and raise `Ended`. The first reason is kept."""
        self.ended = self.ended or Ended(why)
        raise self.ended

    def _answer(self, line: bytes) -> None:
        with self.overhead:
            request, nodes = self._read(line)
        try:
            outcome = True, self.perform(*request)
        except MemoryError:
            raise
        except (Exception, SystemExit) as error:
            outcome = False, error
        with self.overhead:
            self._send(_REPLY, outcome, nodes)

    def _send(self, mark: bytes, message: Any, nodes: Sequence[Node] = ()) -> None:
        writer = plain.Writer(self, nodes)
        unsent = memoryview(mark + writer.write((message, *self.printed())).encode() + b"\n")
        try:
            while unsent:
                unsent = unsent[os.write(self._descriptor, unsent) :]
        except OSError:
            self.end()

    def _line(self, meter: contextlib.AbstractContextManager[None]) -> bytes:
        with meter, contextlib.suppress(OSError):
            return self._lines.readline()
        return b""

    def _read(self, line: bytes) -> tuple[Any, list[Node]]:
        reader = plain.Reader(self)
        try:
            message, *printed = reader.read(line[1:])
            self.show(*printed)
        except MemoryError:
            self.end("MemoryError")
        except Exception:
            self.end()
        return message, reader.nodes

    # Values that are not plain data. `plain.Side` documents the hooks.

    def lend(self, value: Any) -> int:
        """Keep `value` alive for the other end, and return the number by which that end refers to it."""
        number = self._numbers.setdefault(id(value), len(self._numbers))
        self._lent[number] = value
        return number

    def is_function_or_handle(self, value: Any) -> bool:
        return type(value) is types.FunctionType or self.is_borrowed(value)

    def has_lent(self, value: Any) -> bool:
        return id(value) in self._numbers

    def is_borrowed(self, value: Any) -> bool:
        return id(value) in self._their_numbers

    def record_name(self, value: Any) -> str | None:
        name = type(value).__name__
        return name if name in self._records and not isinstance(value, Handle) else None

    def blank_record(self, name: str) -> Any:
        if name not in self._records:
            raise TypeError("not a record")
        return object.__new__(self.namespace[name])

    def describe_derived(self, value: Any, data: Any) -> Sequence[Any]:
        operators = derived.own_operators(value.__class__)
        return "derived", self.lend(value), data, type(value).__name__, isinstance(value, enum.Enum), operators

    def fetcher(self, value: Any) -> Callable[[str], Any]:
        return lambda name: self.attribute(value, name)

    def refer(self, value: Any) -> Sequence[Any]:
        if self.is_borrowed(value):
            return "yours", self._their_numbers[id(value)]
        if isinstance(value, BaseException):
            return "error", type(value), str(value), tuple(vars(value).items()), *value.args
        if isinstance(value, type) and issubclass(value, BaseException):
            bases = [base for base in value.__bases__ if issubclass(base, BaseException)]
            return "error class", self.lend(value), value.__module__, value.__name__, *bases
        name = value.__name__ if isinstance(value, type) else type(value).__name__
        return "mine", self.lend(value), name, role_of(value)

    def resolve(self, tag: str, *parts: Any) -> Any:
        if tag == "yours":
            return self._lent[parts[0]]
        if tag == "error":
            return remote_exceptions.error(*parts)
        number, *description = parts
        if number not in self._borrowed:
            if tag == "error class" and (known := remote_exceptions.library_class(*description[:2])):
                return known
            if tag == "mine":
                stand_in: Any = handle_class(*description)(State(self.ask, self.note_claim))
            elif tag == "derived":
                stand_in = self._copy(*description)
            else:
                stand_in = remote_exceptions.error_class(*description[1:])
            self._borrowed[number], self._their_numbers[id(stand_in)] = stand_in, number
        return self._borrowed[number]

    def _copy(self, data: Any, name: str, is_enum: bool, operators: tuple[str, ...]) -> Any:
        if not plain.is_immutable_data(data):
            raise TypeError("not plain data")
        copy = derived.copy_of(data, name, is_enum, operators)
        vars(copy)["__fetch__"] = lambda attribute: self.ask("getattr", copy, attribute)
        vars(copy)["__ask__"] = lambda operation, *others: self.ask(operation, copy, *others)
        return copy
