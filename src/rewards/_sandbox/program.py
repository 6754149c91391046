"""In a confined child: run the policy's program as the interpreter would, or serve calls to its functions."""

import atexit
import builtins
import contextlib
import gc
import io
import os
import random
import signal
import sys
import threading
import types
from collections.abc import Callable
from typing import Any

from . import plain
from .jobs import MAX_DETAIL_CHARS, Limits

_STREAMS = {"/dev/stdin": 0, "/dev/stdout": 1, "/dev/stderr": 2, os.devnull: 2}  # standard error is discarded


def prepare() -> None:
    """In the zygote: what is the same for every child."""
    sys.set_int_max_str_digits(0)  # CPU time is the limit
    sys.dont_write_bytecode = True
    sys.argv = ["program.py"]
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    atexit._clear()
    random.seed(0)
    sys.stdin = sys.__stdin__ = open(0, encoding="utf-8", closefd=False)  # type: ignore[misc]  # noqa: SIM115
    sys.stdout = sys.__stdout__ = open(1, "w", encoding="utf-8", closefd=False)  # type: ignore[misc]  # noqa: SIM115
    real_open = builtins.open

    def open_streams_by_name(file: Any, *args: Any, **kwargs: Any) -> Any:
        name = os.fspath(file) if isinstance(file, (str, os.PathLike)) else None
        return real_open(os.dup(_STREAMS[name]) if name in _STREAMS else file, *args, **kwargs)

    builtins.open = io.open = open_streams_by_name


def describe(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}"[:MAX_DETAIL_CHARS]


def run(link: int, limits: Limits, prelude: str, source: str, serves_calls: bool) -> tuple[int, str]:
    """The exit code, and the error if there was one."""
    stack_size = threading.stack_size
    # Programs ask for far more stack than they use, and all of it would count against the memory limit.
    threading.stack_size = lambda size=0: stack_size(min(size, limits.memory_bytes >> 21 << 20))
    module = types.ModuleType("solution" if serves_calls else "__main__")
    vars(module).update(__file__="program.py", __builtins__=builtins)
    in_threads = [""]
    threading.excepthook = lambda failure: in_threads.append(describe(failure.exc_value or failure.exc_type()))
    sys.modules[module.__name__] = module
    try:
        try:
            for code in filter(None, (prelude, source)):
                exec(compile(code, "program.py", "exec", dont_inherit=True), vars(module))
            if serves_calls:
                _serve(link, module)
        except SystemExit as stop:
            if stop.code or serves_calls:
                raise
        _finish(module)
    except BaseException as error:
        return 1, describe(error)
    return 0, "" if in_threads[-1].startswith("SystemExit") else in_threads[-1]


def _finish(module: types.ModuleType) -> None:
    """What the interpreter does on its way out. It frees only the objects that have something to say then."""
    threading._shutdown()  # type: ignore[attr-defined]
    atexit._run_exitfuncs()
    for name in [name for name, value in vars(module).items() if "__del__" in vars(type(value))]:
        del vars(module)[name]
    streams = [item for item in gc.get_objects() if type(item) in (io.TextIOWrapper, io.BufferedWriter)]
    for stream in (sys.stdout, *streams):
        with contextlib.suppress(ValueError, AttributeError):  # closed, or the program's own stand-in
            stream.flush()


def _serve(link: int, module: types.ModuleType) -> None:
    with open(link, "rb", closefd=False) as calls, open(link, "wb", closefd=False) as replies:
        for line in calls:
            name, args, kwargs = plain.loads(line)
            function = _find(module, name)
            try:
                reply = ("returned", function(*args, **kwargs), args, kwargs)
            except MemoryError:
                raise
            except Exception as error:
                builtin = next(kind for kind in type(error).__mro__ if kind.__module__ == "builtins")
                reply = ("raised", builtin.__name__, [str(error)[:MAX_DETAIL_CHARS]], {})
            replies.write(plain.dumps(reply).encode() + b"\n")
            replies.flush()


def _find(module: types.ModuleType, name: str) -> Callable[..., Any]:
    solution = vars(module).get("Solution")
    function: Callable[..., Any] | None = getattr(solution(), name) if hasattr(solution, name) and solution else None
    function = function or vars(module).get(name)
    if function is None:
        raise NameError(f"the program does not define {name}")
    return function
