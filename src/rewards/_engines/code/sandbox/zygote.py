"""A fork server: a preloaded interpreter that forks a confined child whenever its supervisor asks.

No test or program passes through it. Each child reads its job from the supervisor after the fork.
"""

import ctypes
import gc
import marshal
import mmap
import os
import signal
import socket
import sys
from collections.abc import Callable
from typing import NoReturn

from rewards._runtime.workers import address_space, own_argument

from . import checker, confine, program
from .jobs import CONTROL, LINK, MAX_LINKS, Limits
from .preload import preload

_ROLES: dict[str, Callable[..., tuple[int, str]]] = {
    "program": program.run,
    "checker": checker.run,
    "compiler": program.compile_only,
}


def main() -> None:
    parent, descriptor, tier, numpy = own_argument()
    confine.die_with(parent)
    supervisor = socket.socket(fileno=descriptor)
    filters = marshal.loads(supervisor.recv(1 << 16))
    preload(whole_library=tier == "seccomp", numpy=numpy)
    program.prepare()
    baseline = address_space()
    library = confine.library_folders()
    if tier == "landlock":
        confine.limit_reading()
    if tier != "none":
        confine.drop_privileges(still_imports=tier == "landlock")
        confine.die_with(parent)  # changing the user ID cleared the parent-death signal
        sys.path[:] = library
    os.environ.clear()
    os.chdir("/")
    syscalls = None
    if tier != "none":
        own_filter, syscalls = map(confine.SyscallFilter, filters)
        own_filter.load()
        mmap.mmap = confine.PrivateMap  # type: ignore[misc]
    # Call libc's `fork`. `os.fork` spends half a millisecond on cleaning up threads, and this process has none.
    fork = ctypes.PyDLL(None).fork
    # Otherwise each child's garbage collector would write to every inherited page, and the kernel would copy it.
    gc.freeze()

    me = os.getpid()
    supervisor.send(marshal.dumps("ready"))
    while True:
        message, descriptors, _, _ = socket.recv_fds(supervisor, 64, LINK + MAX_LINKS)
        if not message:
            return
        # A message without descriptors asks to kill and reap a child. One with descriptors asks for a new child.
        if not descriptors:
            pid = marshal.loads(message)
            os.kill(pid, signal.SIGKILL)  # a child that is already exiting keeps its own exit status
            _, status, usage = os.wait4(pid, 0)
            supervisor.send(marshal.dumps((os.waitstatus_to_exitcode(status), usage.ru_utime + usage.ru_stime)))
            continue
        pid = fork()
        if pid < 0:
            raise OSError("cannot fork")
        if pid == 0:
            _become_child(me, descriptors, syscalls, baseline)
        for received in descriptors:
            os.close(received)
        supervisor.send(marshal.dumps(pid))


def _become_child(
    parent: int, descriptors: list[int], syscalls: confine.SyscallFilter | None, baseline: int
) -> NoReturn:
    """In a new child: set up the descriptors, read the job, apply the limits, run the job and exit."""
    code = 1
    try:
        confine.die_with(parent)
        # The received descriptors ascend and are above their targets, so none is overwritten before it is copied.
        for target, received in enumerate(descriptors):
            os.dup2(received, target)
        os.closerange(len(descriptors), 1024)
        with open(CONTROL, "rb", buffering=0, closefd=False) as control:
            role, limits, job = marshal.loads(control.readall())
        confine.limit_resources(Limits(*limits), baseline)
        if syscalls:
            syscalls.load()
        code, report = _ROLES[role](Limits(*limits), *job)
        if report:
            os.write(CONTROL, report.encode(errors="replace"))
    except BaseException as error:
        os.write(CONTROL, program.describe(error).encode(errors="replace"))
    finally:
        os._exit(code)
