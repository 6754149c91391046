"""In a supervisor: start the compiler or a binary in a confined process, and give it files and a working folder.

The process is forked from the supervisor, but `execve` discards the inherited memory with its expected outputs.
"""

import contextlib
import fcntl
import functools
import os
import shutil
import signal
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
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
_DESCRIPTOR_PREFIX = "/proc/self/fd/"
_FOLDER_PREFIX = f"rewards-{os.urandom(8).hex()}-"


class Command(NamedTuple):
    """What to execute, and which paths it may read and write."""

    arguments: Sequence[str]
    confined: bool
    readable: Sequence[str]
    writable: Sequence[str] = ()
    folder: str = "/"
    environment: Mapping[str, str] = {}
    is_compiler: bool = False
    fifos: Sequence[str] = ()
    """The paths of two FIFOs to use as standard input and output, or empty for the usual streams."""


class Native(Process):
    """A running compiler or binary. If an argument is a path such as `/proc/self/fd/7`, it inherits that descriptor."""

    def __init__(self, command: Command, limits: Limits, stdin: bytes = b"") -> None:
        super().__init__(limits)
        syscalls = _filter(command.is_compiler) if command.confined else None
        parent = os.getpid()
        with self.streams(stdin) as descriptors:
            self._pid = os.fork()
            if not self._pid:
                _exec_confined(command, limits, descriptors, syscalls, parent)

    def reap(self) -> tuple[int, float]:
        return confine.kill_and_reap(self._pid)


@contextlib.contextmanager
def as_path(content: bytes) -> Iterator[str]:
    """Yield the path of a read-only in-memory file. Only a process that gets the path as an argument can open it."""
    with memory_file(content) as file:
        fcntl.fcntl(file, fcntl.F_ADD_SEALS, _SEALS)
        yield path_of(file.fileno())


def path_of(descriptor: int) -> str:
    return f"{_DESCRIPTOR_PREFIX}{descriptor}"


@functools.cache
def _filter(is_compiler: bool) -> confine.SyscallFilter:
    # Import it once in the supervisor, so that each forked child does not have to.
    import landlock  # noqa: F401

    return confine.SyscallFilter(compile_native_filter(is_compiler=is_compiler))


def _exec_confined(
    command: Command, limits: Limits, descriptors: list[int], syscalls: confine.SyscallFilter | None, parent: int
) -> NoReturn:
    """In a new child: confine the process, set up its descriptors, and execute the command."""
    stdin, stdout, _, control = descriptors
    try:
        confine.die_with(parent)
        os.setpgid(0, 0)
        os.chdir(command.folder)
        if command.fifos:
            stdin, stdout = os.open(command.fifos[0], os.O_RDONLY), os.open(command.fifos[1], os.O_WRONLY)
        if syscalls:
            confine.limit_files(executable=command.readable, writable=command.writable)
            confine.drop_privileges(still_imports=False)
            confine.die_with(parent)  # changing the user ID cleared the parent-death signal
        # A binary's standard error goes to `control`, and its start becomes the report. The binary also inherits
        # `control` itself, so that closing standard error does not look like its exit.
        for target, descriptor in enumerate((stdin, stdout, stdout if command.is_compiler else control)):
            os.dup2(descriptor, target)
        os.set_inheritable(control, True)
        # Close the pipe that tells the supervisor of its parent's death. No other descriptor is inherited by default.
        os.close(own_argument())
        for argument in command.arguments:
            if argument.startswith(_DESCRIPTOR_PREFIX):
                os.set_inheritable(int(argument.removeprefix(_DESCRIPTOR_PREFIX)), True)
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


@contextlib.contextmanager
def open_folder() -> Iterator[Path]:
    """Yield a temporary folder that a confined process can use as its working directory, whatever its user.

    The folder is writable by everyone, but its parent is private, so other users cannot reach it by its path.
    """
    with tempfile.TemporaryDirectory(prefix=_FOLDER_PREFIX) as closed:
        folder = Path(closed, "open")
        folder.mkdir()
        folder.chmod(0o777)
        yield folder


def remove_folders() -> None:
    """Remove this process's folders. They are found by prefix, which includes any that are half created or removed."""
    for folder in Path(tempfile.gettempdir()).glob(f"{_FOLDER_PREFIX}*"):
        shutil.rmtree(folder, ignore_errors=True)
