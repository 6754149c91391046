"""What a zygote imports before it forks."""

import contextlib
import importlib
import pkgutil
import sys
import warnings

_COMMON = """
    array bisect collections copy dataclasses datetime decimal fractions functools heapq io itertools math operator
    queue random re sortedcontainers statistics string threading time typing
"""
_NUMPY = "numpy numpy.random numpy.linalg numpy.fft numpy.polynomial numpy.ma numpy.typing numpy.char numpy.rec"
_NEVER = {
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
"""They act when imported, need a screen, or are tools."""


def preload(*, whole_library: bool, numpy: bool) -> None:
    """Import what most programs use, or, for children that can open no file, everything."""
    names = _COMMON.split() + _NUMPY.split() * numpy
    if numpy and whole_library:
        names.append("numpy.testing")
    with warnings.catch_warnings(action="ignore"):
        for name in names:
            _load(name, with_submodules=False)
        for name in sorted(sys.stdlib_module_names) if whole_library else ():
            _load(name, with_submodules=True)
    if "numpy.random" in sys.modules:
        sys.modules["numpy.random"].seed(0)


def _load(name: str, *, with_submodules: bool) -> None:
    last = name.rpartition(".")[2]
    if last in _NEVER or last in ("__main__", "__hello__", "__phello__"):
        return
    with contextlib.suppress(Exception):  # not every module exists on every build
        module = importlib.import_module(name)
        for submodule in pkgutil.iter_modules(getattr(module, "__path__", [])) if with_submodules else ():
            _load(f"{name}.{submodule.name}", with_submodules=True)
