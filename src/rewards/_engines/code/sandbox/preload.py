"""The modules that a zygote imports before it forks."""

import contextlib
import importlib
import pkgutil
import sys
import warnings

_COMMON_MODULES = """
    array bisect collections copy dataclasses datetime decimal fractions functools heapq io itertools math operator
    queue random re sortedcontainers statistics string threading time typing
"""
_NUMPY_MODULES = "numpy numpy.random numpy.linalg numpy.fft numpy.polynomial numpy.ma numpy.typing numpy.char numpy.rec"
_SKIPPED_MODULES = {
    "antigravity",
    "this",
    "idlelib",
    "tkinter",
    "turtle",
    "turtledemo",
    "test",
    "tests",
    "lib2to3",
    "ensurepip",
    "distutils",
}
"""Modules that are not preloaded, because they have side effects on import, need a display, or are developer tools."""


def preload(*, whole_library: bool, numpy: bool) -> None:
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
            _load(name, with_submodules=False)
        if whole_library:
            for name in sorted(sys.stdlib_module_names):
                _load(name, with_submodules=True)
    if "numpy.random" in sys.modules:
        sys.modules["numpy.random"].seed(0)


def _load(name: str, *, with_submodules: bool) -> None:
    last = name.rpartition(".")[2]
    if last in _SKIPPED_MODULES or last in ("__main__", "__hello__", "__phello__"):
        return
    with contextlib.suppress(Exception):  # not every module exists on every build
        module = importlib.import_module(name)
        if not with_submodules:
            return
        for submodule in pkgutil.iter_modules(getattr(module, "__path__", [])):
            _load(f"{name}.{submodule.name}", with_submodules=True)
