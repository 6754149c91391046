"""In a supervisor: measure how long a test sleeps or blocks, without counting its waits for a busy machine.

A supervisor runs one test at a time, so each of its descendants belongs to that test or is a sleeping zygote. While any
of their threads is runnable, the CPU time limit bounds the test. `IdleClock` counts the rest of the time.
"""

import contextlib
import glob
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
        elif not any(map(_is_active, descendants(os.getpid()))):
            # Count one interval. More time may have passed, but only because this process waited for a core.
            self.seconds_left -= _SAMPLE_SECONDS
        self._next_sample = time.monotonic() + _SAMPLE_SECONDS


def descendants(pid: int) -> Iterator[int]:
    for children in _thread_files(pid, "children"):
        for child in map(int, children.split()):
            yield child
            yield from descendants(child)


def _is_active(pid: int) -> bool:
    return any(stat.rpartition(b") ")[2].startswith(_ACTIVE_STATES) for stat in _thread_files(pid, "stat"))


def _thread_files(pid: int, name: str) -> Iterator[bytes]:
    """Yield the content of one `/proc` file for each of a process's threads."""
    for path in glob.iglob(f"/proc/{pid}/task/*/{name}"):
        with contextlib.suppress(OSError):  # the thread may have just ended
            yield Path(path).read_bytes()
