"""One end of the socket between a program and its test.

Either end can send a request. While it waits for the reply, it answers the other end's requests, so callbacks work.
"""

import contextlib
import os
import threading
from collections.abc import Collection, Sequence
from typing import Any, NoReturn

from . import plain
from .handles import OPERATIONS
from .overhead import Overhead
from .references import Side
from .shared import Node

_REQUEST, _REPLY = b"?", b"="


class Ended(BaseException):
    """The link has broken. This is not an `Exception`, so a test cannot mistake it for an error that it expects."""


class Link(Side):
    is_linked = takes_arrays = True

    def __init__(self, descriptor: int, namespace: dict[str, Any], records: Collection[str]) -> None:
        super().__init__(namespace, records)
        self.overhead = Overhead()
        self.ended: Ended | None = None
        """Why the link broke, if it has. This is stored because a test may catch even a `BaseException`."""
        self._descriptor = descriptor
        self._lines = open(descriptor, "rb", closefd=False)  # noqa: SIM115
        self._request_lock = threading.RLock()

    # Hooks that the program's end and the test's end override.

    def perform(self, operation: str, *arguments: Any) -> Any:
        """Carry out a request from the other end, and return the result."""
        return OPERATIONS[operation](*arguments)

    def printed(self) -> tuple[str, ...]:
        """Return the text written to stdout and stderr since the last message, if the other end should get it."""
        return ()

    def show(self, *printed: str) -> None:
        """Output the text that the other end's `printed` returned."""

    # Messages.

    def ask(self, operation: str, *arguments: Any) -> Any:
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

    def serve(self, greeting: Any) -> None:
        """Send `greeting` as the first reply, then answer requests until the other end closes the socket."""
        self._send(_REPLY, (True, greeting))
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
