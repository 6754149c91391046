"""One end of the socket between a program and its test. Either end may ask, and answers while it waits."""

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
    """Not an `Exception`, so that no `except` in a test takes it for the error that the test hoped for."""


class Link(plain.Side):
    sends_arrays = takes_arrays = True

    def __init__(self, descriptor: int, namespace: dict[str, Any], records: Collection[str]) -> None:
        super().__init__()
        self.namespace = namespace
        self.overhead = Overhead()
        self.ended: Ended | None = None
        """Why it broke. That is remembered, since a test may catch anything."""
        self._descriptor, self._records = descriptor, records
        self._lines = open(descriptor, "rb", closefd=False)  # noqa: SIM115
        self._turn = threading.RLock()
        self._lent: dict[int, Any] = {}
        self._numbers: dict[int, int] = {}
        self._borrowed: dict[int, Any] = {}
        self._their_numbers: dict[int, int] = {}

    # What differs between the two ends.

    def perform(self, operation: str, *arguments: Any) -> Any:
        return OPERATIONS[operation](*arguments)

    def attribute(self, value: Any, name: str) -> Any:
        """For the other end."""
        return getattr(value, name)

    def note_claim(self, question: Any, ask: Callable[[Any], Any], subject: Any, answer: bool) -> None:
        """An object of the other end's has answered a question such as `in` about `subject`."""

    def printed(self) -> tuple[str, ...]:
        """What was written to the standard streams since the last message, if the other end is to have it."""
        return ()

    def show(self, *printed: str) -> None:
        pass

    # Messages.

    def ask(self, operation: str, *arguments: Any) -> Any:
        with self._turn:
            # The items of an iterator are the program's doing, and may never end.
            meter = contextlib.nullcontext() if operation == "next" else self.overhead
            with meter:
                self._send(_REQUEST, (operation, *arguments))
            return self.receive(meter)

    def receive(self, meter: contextlib.AbstractContextManager[None] | None = None) -> Any:
        """The next reply."""
        meter = meter or self.overhead
        while (line := self._line(meter)).startswith(_REQUEST):
            self._answer(line)
        with meter:
            outcome, _ = self._read(line)
        match outcome:
            case (True, result):
                return result
            case (False, StopIteration() | StopAsyncIteration()):  # it would quietly end a loop of checks
                raise RuntimeError("StopIteration")
            case (False, Exception() | SystemExit() as error):
                raise error
        return self.end()

    def reply(self, result: Any) -> None:
        self._send(_REPLY, (True, result))

    def serve(self) -> None:
        """Answer until the other end closes."""
        while line := self._line(self.overhead):
            self._answer(line)

    def end(self, why: str = "") -> NoReturn:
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

    # What is not plain data.

    def lend(self, value: Any) -> int:
        number = self._numbers.setdefault(id(value), len(self._numbers))
        self._lent[number] = value
        return number

    def is_behaviour(self, value: Any) -> bool:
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
