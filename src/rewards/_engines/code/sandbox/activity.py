"""In a supervisor: tell a program that sleeps or blocks from one that only waits for the machine.

A supervisor runs one test at a time, so each of its descendants belongs to that test or is a sleeping zygote. While any
of their threads is runnable, the limit on CPU time bounds the test. The clock here counts the rest of the time.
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
"""Running or waiting for a core, and waiting for a disk."""


class IdleClock:
    """Counts down while none of the supervisor's descendants has work to do."""

    def __init__(self, seconds: float) -> None:
        self.seconds_left = seconds
        self._next_sample = time.monotonic() + _SAMPLE_SECONDS
        self._deadline = time.monotonic() + seconds * MAX_SLOWDOWN

    def receive(self, source: socket.socket, size: int) -> bytes | None:
        """What the socket gives next, or `None` if the time runs out first."""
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
            self.seconds_left -= _SAMPLE_SECONDS  # not the time that passed: this process may have waited for a core
        self._next_sample = time.monotonic() + _SAMPLE_SECONDS


def descendants(pid: int) -> Iterator[int]:
    for thread in _threads(pid):
        for child in map(int, _read(thread / "children").split()):
            yield child
            yield from descendants(child)


def _is_active(thread: Path) -> bool:
    return _read(thread / "stat").rpartition(b") ")[2].startswith(_ACTIVE_STATES)


def _threads(pid: int) -> list[Path]:
    with contextlib.suppress(OSError):  # it has just ended
        return list(Path(f"/proc/{pid}/task").iterdir())
    return []


def _read(path: Path) -> bytes:
    with contextlib.suppress(OSError):  # its thread has just ended
        return path.read_bytes()
    return b""
