"""The worker that runs tests and judges them. It holds the expected values, and runs no code of anyone's."""

import contextlib
import os
import signal
import tempfile
from collections.abc import Generator, Sequence
from typing import Any, NoReturn

from rewards._runtime.workers import serve

from . import compiled, interpreted
from .activity import descendants
from .compiler import CompileError, Compiler, is_out_of_room
from .folders import remove_folders
from .jobs import NO_ROOM, BrokenTests, Job, Limits, Request, Result, Suite, Task, Test, Unavailable


def main() -> None:
    for stop in (signal.SIGTERM, signal.SIGIO):  # the caller was interrupted, or is gone
        signal.signal(stop, _leave_nothing_behind)
    serve(_handle)


def _leave_nothing_behind(*_: object) -> NoReturn:
    try:
        for pid in list(descendants(os.getpid())):  # a compiler's passes would outlive this process
            with contextlib.suppress(OSError):
                os.kill(pid, signal.SIGKILL)
        remove_folders()
    finally:
        os._exit(1)


def _handle(fields: list[Any]) -> list[Result] | str:
    """The result of each test that was run, or why none can be."""
    request = Request(*fields)
    job = _restored(*request.job)
    tempfile.tempdir = request.temporary_folder
    try:
        if not request.compiler:
            return _run(interpreted.results(job, request.isolation), request)
        path, cache, limits = request.compiler
        compiler = Compiler(path, cache, Limits(*limits), confined=request.isolation != "none")
        return _run(compiled.results(job, request.isolation, compiler), request)
    except CompileError as error:
        return [Result("compile_error", str(error))]
    except BrokenTests as error:
        return [Result("bad_tests", str(error))]
    except Unavailable as error:
        return str(error)
    except OSError as error:
        if not is_out_of_room(error):
            raise
        return [Result("compile_error", NO_ROOM)]


def _run(tests: Generator[Result, None, None], request: Request) -> list[Result]:
    """Each test is run when its result is asked for."""
    results, timeouts = [], 0
    with contextlib.closing(tests):
        for result in tests:
            results.append(result)
            timeouts += result.reason == "timeout"
            if timeouts >= request.timeouts_left or (request.stop_at_failure and not result.score):
                break
    return results


def _restored(source: str, fields: Sequence[Any], limits: Sequence[Any]) -> Job:
    """JSON made lists of its tuples."""
    suite = Suite(*fields)
    task = suite.task and Task(*suite.task)
    task = task and task._replace(files=tuple((path, text) for path, text in task.files))
    return Job(source, suite._replace(tests=tuple(Test(*test) for test in suite.tests), task=task), Limits(*limits))
