"""A fork server: a preloaded interpreter that forks a confined child whenever its supervisor asks.

No test or program passes through it. Each child reads its job from the supervisor after the fork.
"""

import contextlib
import ctypes
import gc
import importlib
import marshal
import mmap
import os
import pkgutil
import socket
import sys
import warnings
from collections.abc import Callable
from typing import NoReturn

from rewards._runtime.workers import address_space, own_argument

from . import checker, confine, program
from .jobs import CONTROL, LINK, MAX_LINKS, Limits

_ROLES: dict[str, Callable[..., tuple[int, str]]] = {
    "program": program.run,
    "checker": checker.run,
    "compiler": program.compile_only,
}
_COMMON_MODULES = """
    array bisect collections copy dataclasses datetime decimal fractions functools heapq io itertools math operator
    queue random re sortedcontainers statistics string threading time typing
"""
_NUMPY_MODULES = "numpy numpy.random numpy.linalg numpy.fft numpy.polynomial numpy.ma numpy.typing numpy.char numpy.rec"
_SKIPPED_MODULES = """
    __main__ __hello__ __phello__ antigravity this idlelib tkinter turtle turtledemo test tests lib2to3 ensurepip
    distutils
""".split()
"""Modules that are not preloaded, because they have side effects on import, need a display, or are developer tools."""


def main() -> None:
    parent, descriptor, tier, numpy = own_argument()
    confine.die_with(parent)
    supervisor = socket.socket(fileno=descriptor)
    filters = marshal.loads(supervisor.recv(1 << 16))
    _preload(whole_library=tier == "seccomp", numpy=numpy)
    program.prepare()
    baseline = address_space()
    library = confine.library_folders()
    if tier == "landlock":
        confine.limit_to_imports()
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
        socket.socketpair = confine.pipe_pair  # type: ignore[assignment]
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
            supervisor.send(marshal.dumps(confine.kill_and_reap(marshal.loads(message))))
            continue
        pid = fork()
        if pid < 0:
            raise OSError("cannot fork")
        if pid == 0:
            _become_child(me, descriptors, syscalls, baseline)
        for received in descriptors:
            os.close(received)
        supervisor.send(marshal.dumps(pid))


def _preload(*, whole_library: bool, numpy: bool) -> None:
    """Import the modules that most programs use, and numpy if `numpy` is set.

    `whole_library` imports the entire standard library, for children that cannot open files and so cannot import.
    """
    names = _COMMON_MODULES.split()
    if numpy:
        names += _NUMPY_MODULES.split()
    if numpy and whole_library:
        names.append("numpy.testing")
    with warnings.catch_warnings(action="ignore"):
        for name in names:
            _import(name, with_submodules=False)
        if whole_library:
            # Private modules come last. If `_asyncio` is imported first, `asyncio` finds it only half set up.
            for name in sorted(sys.stdlib_module_names, key=lambda name: (name.startswith("_"), name)):
                _import(name, with_submodules=True)
    if "numpy.random" in sys.modules:
        sys.modules["numpy.random"].seed(0)


def _import(name: str, *, with_submodules: bool) -> None:
    if name.rpartition(".")[2] in _SKIPPED_MODULES:
        return
    with contextlib.suppress(Exception):  # not every module exists on every build
        module = importlib.import_module(name)
        if with_submodules:
            for submodule in pkgutil.iter_modules(getattr(module, "__path__", [])):
                _import(f"{name}.{submodule.name}", with_submodules=True)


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
