"""In a supervisor: measure how long a test sleeps or blocks, without counting its waits for a busy machine.

A supervisor runs one test at a time, so each of its descendants belongs to that test or is a sleeping zygote. While any
of their threads is runnable, the CPU time limit bounds the test. `IdleClock` counts the rest of the time.
"""

import contextlib
import os
import select
import socket
import time
from collections.abc import Iterator
from pathlib import Path

from .jobs import MAX_SLOWDOWN

_SAMPLE_SECONDS = 0.05
_ACTIVE_STATES = (b"R", b"D")
"""Thread states in `/proc`: R is running or waiting for a core, and D is waiting for a disk."""


class IdleClock:
    """A countdown that runs only while all of the supervisor's descendants are idle."""

    def __init__(self, seconds: float) -> None:
        self.seconds_left = seconds
        self._next_sample = time.monotonic() + _SAMPLE_SECONDS
        self._deadline = time.monotonic() + seconds * MAX_SLOWDOWN

    def receive(self, source: socket.socket, size: int) -> bytes | None:
        """Receive up to `size` bytes from the socket, or return `None` if the time runs out first."""
        readable = select.poll()
        readable.register(source, select.POLLIN)
        while self.seconds_left > 0:
            if (until_sample := self._next_sample - time.monotonic()) <= 0:
                self._sample()
            elif readable.poll(1000 * until_sample):
                return source.recv(size)
        return None

    def _sample(self) -> None:
        if time.monotonic() > self._deadline:
            self.seconds_left = 0
        elif not any(_is_active(thread) for pid in descendants(os.getpid()) for thread in _threads(pid)):
            # Count one interval. More time may have passed, but only because this process waited for a core.
            self.seconds_left -= _SAMPLE_SECONDS
        self._next_sample = time.monotonic() + _SAMPLE_SECONDS


def descendants(pid: int) -> Iterator[int]:
    for thread in _threads(pid):
        for child in map(int, _read(thread / "children").split()):
            yield child
            yield from descendants(child)


def _is_active(thread: Path) -> bool:
    return _read(thread / "stat").rpartition(b") ")[2].startswith(_ACTIVE_STATES)


def _threads(pid: int) -> list[Path]:
    with contextlib.suppress(OSError):  # the process may have just ended
        return list(Path(f"/proc/{pid}/task").iterdir())
    return []


def _read(path: Path) -> bytes:
    with contextlib.suppress(OSError):  # the thread may have just ended
        return path.read_bytes()
    return b""
