"""In a confined child: run the policy's program as the interpreter would, or serve calls to its functions."""

import atexit
import builtins
import collections
import contextlib
import gc
import importlib
import io
import marshal
import os
import random
import signal
import sys
import threading
import types
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from . import plain, pytest_api
from .jobs import LINK, MAX_DETAIL_CHARS, Limits
from .link import Link

RECURSION_LIMIT = 50_000
_MEGABYTE = 1 << 20
_streams = {"/dev/stdin": 0, "/dev/stdout": 1, "/dev/stderr": 2, os.devnull: 2}  # standard error is discarded
_files: dict[str, bytes] = {}
"""In-memory files that `open` can read, by name. A judge gets its arguments this way."""


class Program(NamedTuple):
    """The job of a program child."""

    code: Sequence[str | bytes]
    """The prelude and the source, as text or as bytecode from `compile_only`."""
    imports: Sequence[tuple[str, str, str]] = ()
    """Each import as `(name to bind, module, attribute)`. An empty attribute binds the module itself."""
    uses_files: bool = False
    arguments: Mapping[str, bytes] | None = None
    """Files that the program can read, by name. The names are also its command-line arguments."""
    functions: Sequence[str] | None = None
    """The names that a checker takes from the program at the start. `None` runs the program as a script."""
    records: Sequence[str] = ()
    shares_console: bool = False
    """Whether the program's standard streams are redirected to the test's."""
    seconds: float = 0.0
    """With a checker: the CPU time for the program's own work. The resource limits add time for messages."""


def prepare() -> None:
    """Do the set-up that is the same for every child. The zygote calls this once, before it forks."""
    sys.set_int_max_str_digits(0)  # the CPU time limit already bounds huge conversions
    sys.setrecursionlimit(RECURSION_LIMIT)
    sys.modules["pytest"] = pytest_api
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
        if name in _files:
            content = io.BytesIO(_files[name])
            is_binary = "b" in (args[0] if args else kwargs.get("mode", ""))
            return content if is_binary else io.TextIOWrapper(content, encoding="utf-8", errors="replace")
        return real_open(os.dup(_streams[name]) if name in _streams else file, *args, **kwargs)

    builtins.open = io.open = open_streams_by_name


def describe(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}"[:MAX_DETAIL_CHARS]


def compile_only(limits: Limits, *sources: str) -> tuple[int, str]:
    """Write the bytecode of each source to standard output, as hex, so that many tests need only one compilation.

    This runs in a confined child, because even compiling the policy's text can exhaust time or memory.
    """
    with open(1, "wb", closefd=False) as output:
        output.write(b" ".join(marshal.dumps(loaded(source)).hex().encode() for source in sources))
    return 0, ""


def loaded(code: str | bytes) -> Any:
    """Return a code object for source text or for marshalled bytecode."""
    return marshal.loads(code) if isinstance(code, bytes) else compile(code, "program.py", "exec", dont_inherit=True)


def run(limits: Limits, *fields: Any) -> tuple[int, str]:
    """Run a `Program`, given as its fields. Return the exit code, and the error message or ""."""
    job = Program(*fields)
    serves_calls = job.functions is not None
    if job.seconds:
        signal.setitimer(signal.ITIMER_PROF, job.seconds)
    if job.uses_files:
        _streams.update({"input.txt": 0, "output.txt": 1})
    if job.arguments:
        _files.update(job.arguments)
        sys.argv += job.arguments
    stack_size = threading.stack_size
    # Programs request far larger thread stacks than they use, and the whole stack counts against the memory limit. So a
    # stack is capped at half of the limit, rounded down to whole megabytes.
    threading.stack_size = lambda size=0: stack_size(min(size, limits.memory_bytes // (2 * _MEGABYTE) * _MEGABYTE))
    module = types.ModuleType("solution" if serves_calls else "__main__")
    vars(module).update(__file__="program.py", __builtins__=builtins)
    thread_errors = [""]  # the exceptions that ended threads; only the last one is reported
    threading.excepthook = lambda failure: thread_errors.append(describe(failure.exc_value or failure.exc_type()))
    sys.modules[module.__name__] = module
    try:
        try:
            for name, home, member in job.imports:
                imported = sys.modules.get(home) or importlib.import_module(home)
                setattr(module, name, getattr(imported, member) if member else imported)
            for code in job.code:
                exec(loaded(code), vars(module))
            if serves_calls:
                _LinkToTest(module, job).start(job.functions or ())
                return 0, ""
        except SystemExit as stop:
            if stop.code or serves_calls:
                raise
        _shut_down(module)
    except BaseException as error:
        return 1, describe(error)
    return 0, "" if thread_errors[-1].startswith("SystemExit") else thread_errors[-1]


def _shut_down(module: types.ModuleType) -> None:
    """Imitate the interpreter's shutdown: join threads, run `atexit` handlers and finalisers, and flush streams.

    Only the globals whose class defines `__del__` are freed, because a finaliser may print.
    """
    threading._shutdown()  # type: ignore[attr-defined]
    atexit._run_exitfuncs()
    for name in [name for name, value in vars(module).items() if "__del__" in vars(type(value))]:
        del vars(module)[name]
    streams = [item for item in gc.get_objects() if type(item) in (io.TextIOWrapper, io.BufferedWriter)]
    for stream in (sys.stdout, *streams):
        with contextlib.suppress(ValueError, AttributeError):  # the program may have closed or replaced the stream
            stream.flush()


class _LinkToTest(Link):
    """The program's end of the link. The checker trusts none of it, because the program can modify this code."""

    def __init__(self, module: types.ModuleType, job: Program) -> None:
        super().__init__(LINK, vars(module), job.records)
        self._console = (io.StringIO(), io.StringIO()) if job.shares_console else ()

    def start(self, names: Sequence[str]) -> None:
        """Send the values of `names` to the test, then answer its requests until it ends."""
        if self._console:
            sys.stdout, sys.stderr = self._console
            sys.stdin = _RemoteStdin(self)
            builtins.input = lambda *prompt: self.ask("input", *prompt)
        self.serve(tuple(map(self._find, names)))

    def perform(self, operation: str, *arguments: Any) -> Any:
        if operation == "find":
            return self._find(*arguments)
        result = super().perform(operation, *arguments)
        is_container = isinstance(result, (list, dict, set, collections.deque))
        if (
            is_container
            and operation == "call"
            and type(result) is arguments[0]
            and type(result).__module__ == "solution"
        ):
            # The test has instantiated a class such as `Stack(list)` to use its methods. So it gets a handle instead of
            # a copy.
            self.lend(result)
        return result

    def printed(self) -> tuple[str, ...]:
        texts = tuple(stream.getvalue() for stream in self._console)
        for stream in self._console:
            stream.seek(0)
            stream.truncate()
        return texts

    def _find(self, name: str) -> tuple[Any, ...]:
        """Return `(value,)` for a method of `Solution` or a global with this name, or `()` if there is neither."""
        solution = self.namespace.get("Solution")
        if isinstance(solution, type) and any(name in vars(kind) for kind in solution.__mro__[:-1]):
            return (lambda *args, **kwargs: getattr(solution(), name)(*args, **kwargs),)
        if name not in self.namespace:
            return ()
        value = self.namespace[name]
        # Wrap a built-in type, as in `solve = int`. It would be sent by name, and the test would never call the
        # program.
        return (lambda *args, **kwargs: value(*args, **kwargs),) if plain.is_type_of_data(value) else (value,)


class _RemoteStdin:
    """The program's `sys.stdin`. It forwards to the test's current `sys.stdin`, which the test may have patched."""

    def __init__(self, link: Link) -> None:
        self._link = link

    def __getattr__(self, name: str) -> Any:
        return getattr(self._link.ask("stdin"), name)

    def __iter__(self) -> Any:
        return iter(self._link.ask("stdin"))
