"""The base class of confined processes: their streams, how to wait for them, and how they ended."""

import contextlib
import fcntl
import os
import signal
import socket
import tempfile
from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

from .activity import IdleClock
from .jobs import MAX_DETAIL_CHARS, Limits, Result

_OUT_OF_MEMORY = (
    "MemoryError",
    "_ArrayMemoryError",
    "OSError: [Errno 12]",
    "terminate called after throwing an instance of 'std::bad_alloc",
)


class Ending(NamedTuple):
    """How a process ended, and what it wrote."""

    code: int
    """The exit code, or the negated number of the signal that killed the process."""
    report: str
    """The start of its error message, if it wrote one."""
    output: bytes
    past_a_limit: Result | None
    """The result to give if it exceeded its time, memory or output limit."""

    @property
    def error(self) -> Result:
        return Result("error", self.report or (f"exit code {self.code}" if self.code >= 0 else f"signal {-self.code}"))

    @property
    def failure(self) -> Result | None:
        """The failed result if the process exceeded a limit or its exit code is not 0, and otherwise `None`."""
        return self.past_a_limit or (self.error if self.code else None)


class Process:
    """A confined process.

    Its standard input and output are in-memory files, whose size a resource limit bounds. It reports errors on the
    `control` socket, and counts as ended when that socket closes.
    """

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self.report = b""
        self._stdout = memory_file(b"")
        self.in_time = True

    def reap(self) -> tuple[int, float]:
        """Kill the process if it is still running, and return its exit code and its CPU seconds."""
        raise NotImplementedError

    @contextlib.contextmanager
    def streams(self, stdin: bytes) -> Iterator[list[int]]:
        """Yield the descriptors to start the process with: stdin, stdout, stderr and its end of `control`."""
        self.control, theirs = socket.socketpair()
        with theirs, memory_file(stdin) as given, open(os.devnull, "wb") as nowhere:
            # A program that could grow its input file would hold memory that no limit counts.
            fcntl.fcntl(given, fcntl.F_ADD_SEALS, fcntl.F_SEAL_GROW)
            yield [given.fileno(), self._stdout.fileno(), nowhere.fileno(), theirs.fileno()]

    def finish(self, clock: IdleClock | None = None) -> Ending:
        """Wait until the process ends or its idle time runs out, and return how it ended."""
        self.in_time = self.in_time and self._wait(clock or IdleClock(self.limits.wall_seconds))
        return self.end()

    def end(self) -> Ending:
        """Stop the process now, and return how it ended."""
        code, cpu_seconds = self.reap()
        self._wait(IdleClock(1.0))
        with self.control, self._stdout:
            self._stdout.seek(0)
            output = self._stdout.read()
        report = self.report.decode(errors="replace")[:MAX_DETAIL_CHARS]
        limit = None
        if len(output) > self.limits.output_bytes or code == -signal.SIGXFSZ:
            limit = Result("output_limit")
        elif not self.in_time or cpu_seconds > self.limits.cpu_seconds or code == -signal.SIGPROF:
            limit = Result("timeout")
        elif report.startswith(_OUT_OF_MEMORY):
            limit = Result("memory_limit")
        return Ending(code, report, output, limit)

    def _wait(self, clock: IdleClock) -> bool:
        """Read the report until `control` closes. Return `False` if the clock runs out first."""
        while chunk := clock.receive(self.control, 1 << 16):
            self.report = (self.report + chunk)[: 4 * MAX_DETAIL_CHARS]
        return chunk is not None


def memory_file(content: bytes) -> BinaryIO:
    file = os.fdopen(os.memfd_create("stream", os.MFD_CLOEXEC | os.MFD_ALLOW_SEALING), "w+b")
    file.write(content)
    file.flush()
    os.lseek(file.fileno(), 0, os.SEEK_SET)
    return file


def encoded(text: str) -> bytes:
    return text.encode(errors="replace")


@contextlib.contextmanager
def canary_file() -> Iterator[str]:
    """Yield the path of a file for a self-test. Every user may access it, so only confinement keeps a program out."""
    with tempfile.NamedTemporaryFile() as canary:
        os.chmod(canary.name, 0o666)
        yield canary.name
