"""Take things away from a process: privileges, files, resources and system calls. Linux only."""

import contextlib
import ctypes
import math
import mmap
import os
import resource
import signal
import struct
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, Self

from .jobs import Limits

_libc = ctypes.CDLL(None, use_errno=True)
_libc.prctl.argtypes = [ctypes.c_int, *[ctypes.c_ulong] * 4]
_PR_SET_PDEATHSIG, _PR_SET_DUMPABLE, _PR_SET_KEEPCAPS, _PR_SET_SECCOMP, _PR_SET_NO_NEW_PRIVS = 1, 4, 8, 22, 38
_SECCOMP_MODE_FILTER = 2
_CAPABILITY_VERSION, _CAP_SETUID = 0x20080522, 1 << 7
_NOBODY, _UNUSED_IDS = 65534, 0x7000_0000
_OPEN_FILES = 64
_THREADS = 1024
_STACK_BYTES = 256 << 20
LIBRARIES = ("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/etc/ld.so.cache")
SYSTEM_FILES = (*LIBRARIES, "/usr/share/zoneinfo", "/dev/urandom")


def _call(result: int, what: str) -> None:
    if result:
        raise OSError(ctypes.get_errno(), f"{what}: {os.strerror(ctypes.get_errno())}")


def _prctl(option: int, first: int, second: int = 0) -> None:
    _call(_libc.prctl(option, first, second, 0, 0), f"prctl({option})")


def _keep_capabilities(mask: int) -> None:
    _call(_libc.capset(struct.pack("Ii", _CAPABILITY_VERSION, 0), struct.pack("6I", mask, mask, 0, 0, 0, 0)), "capset")


def die_with(parent: int) -> None:
    _prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    if os.getppid() != parent:
        os._exit(1)


def drop_privileges(*, still_imports: bool) -> None:
    """Give up every capability, and if root, become a user that owns nothing."""
    # An id of its own keeps one program's threads from counting against another's. A user namespace may lack it.
    for user in (_UNUSED_IDS + os.getpid(), _NOBODY) if os.geteuid() == 0 else ():
        with contextlib.suppress(OSError):
            _prctl(_PR_SET_KEEPCAPS, 1)
            os.setgroups([])
            os.setresgid(user, user, user)
            os.setresuid(user, user, user)
            if still_imports:  # the interpreter may lie under /root; Landlock decides what can be read
                _keep_capabilities(_CAP_SETUID)
                _libc.setfsuid(0)
            break
    _keep_capabilities(0)
    _prctl(_PR_SET_NO_NEW_PRIVS, 1)
    _prctl(_PR_SET_DUMPABLE, 0)  # a crash must not start the system's core-dump handler


def library_folders() -> list[str]:
    """Where the standard library is."""
    stdlib = sysconfig.get_path("stdlib")
    return [stdlib, *(entry for entry in sys.path if os.path.basename(entry) == "lib-dynload")]


def limit_reading() -> None:
    """With Landlock, allow reading the standard library, numpy if it is imported, and shared libraries."""
    import landlock

    access = landlock.FSAccess
    rules = landlock.Ruleset()
    rules.allow(library_folders()[0], rules=access.READ_DIR)
    for path in _readable():
        if path.exists():
            rules.allow(path, rules=access.READ_FILE | access.READ_DIR if path.is_dir() else access.READ_FILE)
    rules.apply()


def _readable() -> Iterator[Path]:
    stdlib, *extensions = map(Path, library_folders())
    yield from (entry for entry in stdlib.iterdir() if not entry.name.endswith("-packages"))
    yield from extensions
    yield from map(Path, SYSTEM_FILES)
    for folder in filter(None, [str(stdlib.parent), *os.environ.get("LD_LIBRARY_PATH", "").split(":")]):
        yield from Path(folder).glob("*.so*")
    if numpy := sys.modules.get("numpy"):
        yield from (Path(numpy.__path__[0]), Path(numpy.__path__[0] + ".libs"))


def limit_files(readable: Iterable[str], writable: Iterable[str]) -> None:
    """With Landlock, allow only reading and running the first, and using the second as one's own."""
    import landlock

    ctypes.set_errno(0)  # the library takes any earlier error for its own
    access = landlock.FSAccess
    running = access.READ_FILE | access.EXECUTE
    changing = access.all_file() & ~access.EXECUTE
    rules = landlock.Ruleset()
    for paths, of_a_file, of_a_folder in (
        (readable, running, access.READ_DIR),
        (writable, changing, access.READ_DIR | access.MAKE_REG | access.REMOVE_FILE),
    ):
        for path in filter(os.path.exists, paths):
            rules.allow(path, rules=of_a_file | of_a_folder if os.path.isdir(path) else of_a_file)
    rules.apply()


def limit_resources(limits: Limits, baseline_bytes: int, stack_bytes: int = _STACK_BYTES) -> None:
    _lower(resource.RLIMIT_AS, baseline_bytes + limits.memory_bytes)
    _lower(resource.RLIMIT_FSIZE, limits.output_bytes + 1)
    _lower(resource.RLIMIT_NOFILE, _OPEN_FILES)
    _lower(resource.RLIMIT_CORE, 1)  # too small for a file, and unlike 0 it keeps a core-dump handler from starting
    # This counts all of a user's threads. A program must leave room for the zygote's next fork, and for a trainer.
    allowed = resource.getrlimit(resource.RLIMIT_NPROC)[0]
    if os.getuid() >= _UNUSED_IDS:
        _lower(resource.RLIMIT_NPROC, _THREADS)
    elif allowed > 0:
        _lower(resource.RLIMIT_NPROC, allowed * 3 // 4)
    _lower(resource.RLIMIT_CPU, math.ceil(limits.cpu_seconds) + 1)  # for a program that cancels the timer below
    hard = resource.getrlimit(resource.RLIMIT_STACK)[1]
    resource.setrlimit(resource.RLIMIT_STACK, (stack_bytes if hard < 0 else min(hard, stack_bytes), hard))
    signal.setitimer(signal.ITIMER_PROF, limits.cpu_seconds)


def _lower(kind: int, limit: int) -> None:
    hard = resource.getrlimit(kind)[1]
    resource.setrlimit(kind, (limit, limit) if hard < 0 else (min(hard, limit),) * 2)


class PrivateMap(mmap.mmap):
    """Stands in for `mmap.mmap`, whose anonymous memory is shared by default, which the system-call filter refuses.

    A program cannot fork, so it sees no difference.
    """

    def __new__(cls, fileno: int, length: int, *args: Any, **kwargs: Any) -> Self:
        if fileno == -1:
            return super().__new__(cls, fileno, length, flags=mmap.MAP_PRIVATE)
        return super().__new__(cls, fileno, length, *args, **kwargs)


class SyscallFilter:
    """A compiled seccomp program, made ready once so that each child has only to load it."""

    def __init__(self, program: bytes) -> None:
        self._code = ctypes.create_string_buffer(program)
        self._header = ctypes.create_string_buffer(struct.pack("HP", len(program) // 8, ctypes.addressof(self._code)))

    def load(self) -> None:
        _prctl(_PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, ctypes.addressof(self._header))
