"""The worker that runs tests and judges them. It holds the expected values, and runs no code of anyone's."""

import contextlib
from collections.abc import Generator, Sequence
from typing import Any

from .._core.workers import serve
from . import compiled, interpreted
from .compiler import CompileError, Compiler
from .jobs import Job, Limits, Request, Result, Suite, Task, Test, Unavailable
from .olympiad import BrokenTask


def main() -> None:
    serve(_handle)


def _handle(fields: list[Any]) -> list[Result] | str:
    """The result of each test that was run, or why none can be."""
    request = Request(*fields)
    job = _restored(*request.job)
    try:
        if not request.compiler:
            return _run(interpreted.results(job, request.isolation), request)
        path, cache, limits = request.compiler
        compiler = Compiler(path, cache, Limits(*limits), confined=request.isolation != "none")
        return _run(compiled.results(job, request.isolation, compiler), request)
    except CompileError as error:
        return [Result("compile_error", str(error))]
    except BrokenTask as error:
        return [Result("bad_tests", str(error))]
    except Unavailable as error:
        return str(error)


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
