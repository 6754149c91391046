"""In a supervisor: start a zygote, and ask it to fork children."""

import marshal
import os
import socket
import subprocess
from collections.abc import Sequence
from typing import Any

from rewards._runtime.workers import python_command

from .activity import IdleClock
from .jobs import Limits
from .processes import Process, memory_file
from .syscalls import compile_filters


class Zygote:
    """The supervisor's connection to one zygote process."""

    def __init__(self, tier: str, *, numpy: bool) -> None:
        filters = [] if tier == "none" else compile_filters(may_open=tier == "landlock")
        self._socket, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self._socket.send(marshal.dumps(filters))
        with theirs, memory_file(b"") as errors:
            command = python_command(
                "rewards._engines.code.sandbox.zygote", [os.getpid(), theirs.fileno(), tier, numpy]
            )
            self._process = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=errors, stderr=errors, pass_fds=[theirs.fileno()]
            )
            theirs.close()
            if not self._socket.recv(64):
                self.close()
                errors.seek(0)
                lines = errors.read().decode(errors="replace").splitlines()
                raise RuntimeError(" ".join(line for line in lines[1:] if not line.startswith(" ")) or "it was killed")

    def ask(self, message: int, descriptors: Sequence[int] = ()) -> Any:
        """Send one request to the zygote, and return its reply.

        With `descriptors`, it forks a child that has them, and replies with the child's pid. Without them, it kills the
        child whose pid is `message`, and replies with that child's exit code and CPU seconds.
        """
        socket.send_fds(self._socket, [marshal.dumps(message)], descriptors)
        return marshal.loads(self._socket.recv(64))

    def close(self) -> None:
        self._socket.close()
        self._process.kill()
        self._process.wait()


class Child(Process):
    """A confined interpreter that a zygote forks."""

    def __init__(
        self, zygote: Zygote, role: str, limits: Limits, job: tuple[Any, ...], stdin: bytes, links: Sequence[int] = ()
    ) -> None:
        super().__init__(limits)
        self._zygote = zygote
        with self.streams(stdin) as descriptors:
            self._pid = zygote.ask(0, [*descriptors, *links])
        self.control.sendall(marshal.dumps((role, tuple(limits), tuple(job))))
        self.control.shutdown(socket.SHUT_WR)

    def next_byte(self, clock: IdleClock) -> int | None:
        """Return the next byte from `control`, or `None` if it has closed or the clock has run out.

        If the clock runs out, the child is marked as timed out.
        """
        received = clock.receive(self.control, 1)
        self.report, self.in_time = received or b"", self.in_time and received is not None
        return self.report[0] if self.report else None

    def reap(self) -> tuple[int, float]:
        code, cpu_seconds = self._zygote.ask(self._pid)
        return code, cpu_seconds
