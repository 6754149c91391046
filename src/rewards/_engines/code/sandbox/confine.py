"""Restrict a process's privileges, file access, resources and system calls. Linux only."""

import contextlib
import ctypes
import io
import math
import mmap
import os
import resource
import signal
import struct
import sys
import sysconfig
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Self

from .jobs import Limits

_libc = ctypes.CDLL(None, use_errno=True)
_libc.prctl.argtypes = [ctypes.c_int, *[ctypes.c_ulong] * 4]
_PR_SET_PDEATHSIG, _PR_SET_DUMPABLE, _PR_SET_KEEPCAPS, _PR_SET_SECCOMP, _PR_SET_NO_NEW_PRIVS = 1, 4, 8, 22, 38
_SECCOMP_MODE_FILTER = 2
_CAPABILITY_VERSION, _CAP_SETUID = 0x20080522, 1 << 7
_NOBODY, _UNUSED_IDS = 65534, 0x7000_0000
_MAX_OPEN_FILES = 64
_MAX_THREADS = 1024
_STACK_BYTES = 256 << 20
LIBRARIES = ("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/etc/ld.so.cache")
SYSTEM_FILES = (*LIBRARIES, "/usr/share/zoneinfo", "/dev/urandom")
_Paths = Iterable[str | Path]


def _check_errno(result: int, what: str) -> None:
    if result:
        raise OSError(ctypes.get_errno(), f"{what}: {os.strerror(ctypes.get_errno())}")


def _prctl(option: int, first: int, second: int = 0) -> None:
    _check_errno(_libc.prctl(option, first, second, 0, 0), f"prctl({option})")


def _keep_capabilities(mask: int) -> None:
    _check_errno(
        _libc.capset(struct.pack("Ii", _CAPABILITY_VERSION, 0), struct.pack("6I", mask, mask, 0, 0, 0, 0)), "capset"
    )


def die_with(parent: int) -> None:
    """Have the kernel kill this process when its parent dies. Exit now if the parent is already dead."""
    _prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    if os.getppid() != parent:
        os._exit(1)


def kill_and_reap(pid: int) -> tuple[int, float]:
    """Kill a child if it is still running, and return its exit code and its CPU seconds."""
    os.kill(pid, signal.SIGKILL)  # a process that is already exiting keeps its own exit status
    with contextlib.suppress(ProcessLookupError):
        os.killpg(pid, signal.SIGKILL)  # the compiler's subprocesses
    _, status, usage = os.wait4(pid, 0)
    return os.waitstatus_to_exitcode(status), usage.ru_utime + usage.ru_stime


def drop_privileges(*, still_imports: bool) -> None:
    """Drop every capability. If the process is root, also switch to a user that owns nothing.

    With `still_imports`, root stays the user for file access, because the interpreter may be installed under `/root`.
    Landlock must then limit what can be read.
    """
    if os.geteuid() == 0:
        # The thread limit is per user, so a unique user ID keeps one program's threads from counting against another's.
        # A user namespace may not map that ID, and then `nobody` is used.
        for user in (_UNUSED_IDS + os.getpid(), _NOBODY):
            with contextlib.suppress(OSError):
                _prctl(_PR_SET_KEEPCAPS, 1)
                os.setgroups([])
                os.setresgid(user, user, user)
                os.setresuid(user, user, user)
                if still_imports:
                    _keep_capabilities(_CAP_SETUID)
                    _libc.setfsuid(0)
                break
    _keep_capabilities(0)
    _prctl(_PR_SET_NO_NEW_PRIVS, 1)
    _prctl(_PR_SET_DUMPABLE, 0)  # a crash must not start the system's core-dump handler


def library_folders() -> list[str]:
    """Return the folder of the standard library, followed by those of its extension modules."""
    stdlib = sysconfig.get_path("stdlib")
    return [stdlib, *(entry for entry in sys.path if os.path.basename(entry) == "lib-dynload")]


def limit_to_imports() -> None:
    """With Landlock, allow only reading the standard library, numpy if it is imported, and shared libraries."""
    stdlib, *extensions = map(Path, library_folders())
    readable = [entry for entry in stdlib.iterdir() if not entry.name.endswith("-packages")]
    for folder in filter(None, [str(stdlib.parent), *os.environ.get("LD_LIBRARY_PATH", "").split(":")]):
        readable += Path(folder).glob("*.so*")
    if numpy := sys.modules.get("numpy"):
        readable += [Path(numpy.__path__[0]), Path(numpy.__path__[0] + ".libs")]
    limit_files(listable=[stdlib], readable=[*readable, *extensions, *SYSTEM_FILES])


def limit_files(
    *, listable: _Paths = (), readable: _Paths = (), executable: _Paths = (), writable: _Paths = ()
) -> None:
    """With Landlock, deny all file access except to these paths and to what is under them.

    Executable files can also be read. Writable files can also be read, created and removed, but not executed.
    """
    import landlock

    # The `landlock` package would mistake an earlier call's errno for an error of its own.
    ctypes.set_errno(0)
    access = landlock.FSAccess
    rules = landlock.Ruleset()
    for paths, of_a_file, of_a_folder in (
        (listable, access(0), access.READ_DIR),
        (readable, access.READ_FILE, access.READ_DIR),
        (executable, access.READ_FILE | access.EXECUTE, access.READ_DIR),
        (writable, access.all_file() & ~access.EXECUTE, access.READ_DIR | access.MAKE_REG | access.REMOVE_FILE),
    ):
        for path in filter(os.path.exists, paths):
            rules.allow(path, rules=of_a_file | of_a_folder if os.path.isdir(path) else of_a_file)
    rules.apply()


def limit_resources(limits: Limits, baseline_bytes: int, stack_bytes: int = _STACK_BYTES) -> None:
    """Apply `limits` to this process. `baseline_bytes` is the runtime's own address space, which is allowed on top."""
    _lower_limit(resource.RLIMIT_AS, baseline_bytes + limits.memory_bytes)
    _lower_limit(resource.RLIMIT_FSIZE, limits.output_bytes + 1)
    _lower_limit(resource.RLIMIT_NOFILE, _MAX_OPEN_FILES)
    # One byte is too small for a core file. Unlike 0, it also keeps the system's core-dump handler from starting.
    _lower_limit(resource.RLIMIT_CORE, 1)
    # RLIMIT_NPROC counts all of a user's threads. A program must leave some for the zygote's next fork and for the
    # trainer.
    allowed = resource.getrlimit(resource.RLIMIT_NPROC)[0]
    if os.getuid() >= _UNUSED_IDS:
        _lower_limit(resource.RLIMIT_NPROC, _MAX_THREADS)
    elif allowed > 0:
        _lower_limit(resource.RLIMIT_NPROC, allowed * 3 // 4)
    # This stops a program that cancels the more precise timer below.
    _lower_limit(resource.RLIMIT_CPU, math.ceil(limits.cpu_seconds) + 1)
    hard = resource.getrlimit(resource.RLIMIT_STACK)[1]
    resource.setrlimit(resource.RLIMIT_STACK, (stack_bytes if hard < 0 else min(hard, stack_bytes), hard))
    signal.setitimer(signal.ITIMER_PROF, limits.cpu_seconds)


def _lower_limit(kind: int, limit: int) -> None:
    hard = resource.getrlimit(kind)[1]
    if hard >= 0:  # a negative value means unlimited
        limit = min(hard, limit)
    resource.setrlimit(kind, (limit, limit))


class PrivateMap(mmap.mmap):
    """A replacement for `mmap.mmap` whose anonymous mappings are private.

    Python makes them shared by default, and the seccomp filter refuses that. A program cannot fork, so it sees no
    difference.
    """

    def __new__(cls, fileno: int, length: int, *args: Any, **kwargs: Any) -> Self:
        if fileno == -1:
            return super().__new__(cls, fileno, length, flags=mmap.MAP_PRIVATE)
        return super().__new__(cls, fileno, length, *args, **kwargs)


class _PipeEnd(io.FileIO):
    recv, send = io.FileIO.read, io.FileIO.write

    def setblocking(self, flag: bool) -> None:
        os.set_blocking(self.fileno(), flag)


def pipe_pair() -> tuple[_PipeEnd, _PipeEnd]:
    """A one-way replacement for `socket.socketpair`, which seccomp refuses. `asyncio` wakes its event loop with one."""
    reading, writing = os.pipe()
    return _PipeEnd(reading, "r"), _PipeEnd(writing, "w")


class SyscallFilter:
    """A compiled seccomp filter. It is prepared once, so that each child only has to load it."""

    def __init__(self, program: bytes) -> None:
        self._instructions = ctypes.create_string_buffer(program)
        self._header = ctypes.create_string_buffer(
            struct.pack("HP", len(program) // 8, ctypes.addressof(self._instructions))
        )

    def load(self) -> None:
        _prctl(_PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, ctypes.addressof(self._header))
