"""The worker process that runs tests and decides their results.

It holds the expected outputs. The code of the policy and of the data set runs only in its descendants.
"""

import contextlib
import os
import signal
import tempfile
from collections.abc import Generator
from typing import Any, NoReturn

import msgspec

from rewards._runtime import WorkerError
from rewards._runtime.workers import serve

from . import compiled, interpreted
from .activity import descendants
from .compiler import CompileError, Compiler, is_out_of_room
from .jobs import NO_ROOM, BrokenTests, Request, Result
from .native import remove_folders


def main() -> None:
    # SIGTERM means that the caller was interrupted, and SIGIO that it has died.
    for stop in (signal.SIGTERM, signal.SIGIO):
        signal.signal(stop, _clean_up_and_exit)
    serve(_handle)


def _clean_up_and_exit(*_: object) -> NoReturn:
    """Kill every descendant, remove the temporary folders, and exit."""
    try:
        # The compiler's subprocesses would otherwise outlive this process.
        for pid in list(descendants(os.getpid())):
            with contextlib.suppress(OSError):
                os.kill(pid, signal.SIGKILL)
        remove_folders()
    finally:
        os._exit(1)


def _handle(fields: list[Any]) -> list[Result] | str:
    """Return the result of each test that was run, or a message that says why this machine can run none."""
    request = msgspec.convert(fields, Request)
    tempfile.tempdir = request.temporary_folder
    try:
        if not request.compiler:
            return _run(interpreted.results(request.job, request.isolation), request)
        compiler = Compiler(*request.compiler, confined=request.isolation != "none")
        return _run(compiled.results(request.job, request.isolation, compiler), request)
    except CompileError as error:
        return [Result("compile_error", str(error))]
    except BrokenTests as error:
        return [Result("bad_tests", str(error))]
    except WorkerError as error:
        return str(error)
    except OSError as error:
        if not is_out_of_room(error):
            raise
        return [Result("compile_error", NO_ROOM)]


def _run(tests: Generator[Result, None, None], request: Request) -> list[Result]:
    """Collect results until the request says to stop. `tests` is lazy, so the remaining tests never run."""
    results, timeouts = [], 0
    with contextlib.closing(tests):
        for result in tests:
            results.append(result)
            if result.reason == "timeout":
                timeouts += 1
            if timeouts >= request.timeouts_left or (request.stop_at_failure and not result.score):
                break
    return results
