"""In a supervisor: start a compiler or a binary, confined. Starting it wipes all that the supervisor holds."""

import contextlib
import fcntl
import functools
import os
import signal
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple, NoReturn

from rewards._runtime.workers import own_argument

from . import confine
from .jobs import Limits
from .processes import Process, encoded, memory_file
from .program import describe
from .syscalls import compile_native_filter

_LIBRARY_BYTES = 16 << 20
"""The address space that the C++ runtime takes before `main`."""
_SEALS = fcntl.F_SEAL_WRITE | fcntl.F_SEAL_GROW | fcntl.F_SEAL_SHRINK | fcntl.F_SEAL_SEAL
_BY_DESCRIPTOR = "/proc/self/fd/"


class Command(NamedTuple):
    arguments: Sequence[str]
    confined: bool
    readable: Sequence[str]
    writable: Sequence[str] = ()
    folder: str = "/"
    environment: Mapping[str, str] = {}
    is_compiler: bool = False
    fifos: Sequence[str] = ()
    """The paths to take its standard input and output from, if any."""


class Native(Process):
    """An argument such as `/proc/self/fd/7` hands that descriptor on."""

    def __init__(self, command: Command, limits: Limits, stdin: bytes = b"") -> None:
        super().__init__(limits)
        syscalls = _filter(command.is_compiler) if command.confined else None
        parent = os.getpid()
        with self.streams(stdin) as descriptors:
            self._pid = os.fork()
            if not self._pid:
                _become(command, limits, descriptors, syscalls, parent)

    def reap(self) -> tuple[int, float]:
        os.kill(self._pid, signal.SIGKILL)  # one that is already on its way out keeps its own status
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self._pid, signal.SIGKILL)  # a compiler's passes
        _, status, usage = os.wait4(self._pid, 0)
        return os.waitstatus_to_exitcode(status), usage.ru_utime + usage.ru_stime


@contextlib.contextmanager
def as_path(content: bytes) -> Iterator[str]:
    """A file that no process can change, and that only one which is given this path can open."""
    with memory_file(content) as file:
        fcntl.fcntl(file, fcntl.F_ADD_SEALS, _SEALS)
        yield path_of(file.fileno())


def path_of(descriptor: int) -> str:
    return f"{_BY_DESCRIPTOR}{descriptor}"


@functools.cache
def _filter(is_compiler: bool) -> confine.SyscallFilter:
    import landlock  # noqa: F401 (here, and not anew in each child)

    return confine.SyscallFilter(compile_native_filter(is_compiler=is_compiler))


def _become(
    command: Command, limits: Limits, descriptors: list[int], syscalls: confine.SyscallFilter | None, parent: int
) -> NoReturn:
    stdin, stdout, _, control = descriptors
    try:
        confine.die_with(parent)
        os.setpgid(0, 0)
        os.chdir(command.folder)
        if command.fifos:
            stdin, stdout = os.open(command.fifos[0], os.O_RDONLY), os.open(command.fifos[1], os.O_WRONLY)
        if syscalls:
            confine.limit_files(command.readable, command.writable)
            confine.drop_privileges(still_imports=False)
            confine.die_with(parent)  # a change of user clears it
        # The start of a binary's standard error is its report. `control` stays open if it closes that stream.
        for target, descriptor in enumerate((stdin, stdout, stdout if command.is_compiler else control)):
            os.dup2(descriptor, target)
        os.set_inheritable(control, True)
        os.close(own_argument())  # the worker's lifeline, the only descriptor that it would inherit unasked
        for argument in command.arguments:
            if argument.startswith(_BY_DESCRIPTOR):
                os.set_inheritable(int(argument.removeprefix(_BY_DESCRIPTOR)), True)
        for ignored in (signal.SIGPIPE, signal.SIGXFSZ):
            signal.signal(ignored, signal.SIG_DFL)
        arguments, environment = list(command.arguments), dict(command.environment)
        confine.limit_resources(limits, _LIBRARY_BYTES, stack_bytes=limits.memory_bytes)
        if syscalls:
            syscalls.load()
        os.execve(arguments[0], arguments, environment)
    except BaseException as error:
        os.write(control, encoded(describe(error)))
    finally:
        os._exit(127)
