"""The supervisor's side of a zygote: start one, have it fork a child, and collect what became of the child."""

import contextlib
import marshal
import os
import socket
import subprocess
import tempfile
import time
from collections.abc import Sequence
from typing import Any, BinaryIO, NamedTuple

from .._core.workers import python_command
from .jobs import MAX_DETAIL_CHARS, Limits
from .syscalls import compile_filters


class Zygote:
    def __init__(self, tier: str, *, numpy: bool) -> None:
        filters = [] if tier == "none" else compile_filters(may_open=tier == "landlock")
        self._socket, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self._socket.send(marshal.dumps(filters))
        with theirs, tempfile.TemporaryFile() as errors:
            command = python_command("rewards._sandbox.zygote", [os.getpid(), theirs.fileno(), tier, numpy])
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
        """With descriptors, fork a child that has them and give its id. Without, end the child with this id."""
        socket.send_fds(self._socket, [marshal.dumps(message)], descriptors)
        return marshal.loads(self._socket.recv(64))

    def close(self) -> None:
        self._socket.close()
        self._process.kill()
        self._process.wait()


class Ending(NamedTuple):
    code: int
    """The exit code, or minus the signal."""
    cpu_seconds: float
    report: str
    output: bytes


class Child:
    """One confined process. Its streams are files in memory, which a resource limit keeps small."""

    def __init__(
        self, zygote: Zygote, role: str, limits: Limits, job: tuple[Any, ...], stdin: bytes, link: int | None
    ) -> None:
        self._zygote = zygote
        self._report = b""
        self._stdout = _memory_file(b"")
        self._control, theirs = socket.socketpair()
        with theirs, _memory_file(stdin) as given, open(os.devnull, "wb") as nowhere:
            descriptors = [given.fileno(), self._stdout.fileno(), nowhere.fileno(), theirs.fileno()]
            self._pid = zygote.ask(0, descriptors if link is None else [*descriptors, link])
        self._control.sendall(marshal.dumps((role, tuple(limits), job)))
        self._control.shutdown(socket.SHUT_WR)

    def wait(self, seconds: float) -> bool:
        """Whether it ends in this time."""
        deadline = time.monotonic() + seconds
        with contextlib.suppress(TimeoutError):
            while (left := deadline - time.monotonic()) > 0:
                self._control.settimeout(left)
                if not (chunk := self._control.recv(1 << 16)):
                    return True
                self._report = (self._report + chunk)[: 4 * MAX_DETAIL_CHARS]
        return False

    def end(self) -> Ending:
        """Kill it if it still runs."""
        code, cpu_seconds = self._zygote.ask(self._pid)
        self.wait(1.0)
        with self._control, self._stdout:
            self._stdout.seek(0)
            report = self._report.decode(errors="replace")[:MAX_DETAIL_CHARS]
            return Ending(code, cpu_seconds, report, self._stdout.read())


def _memory_file(content: bytes) -> BinaryIO:
    file = os.fdopen(os.memfd_create("stream"), "w+b")
    file.write(content)
    file.flush()
    os.lseek(file.fileno(), 0, os.SEEK_SET)
    return file
