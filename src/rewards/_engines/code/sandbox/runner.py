"""Distribute tests among supervisors, and collect the results."""

import math
import os
import shutil
import sys
import tempfile
import threading
from collections.abc import Sequence

from rewards._core.errors import WorkerError
from rewards._runtime.workers import STARTUP_SECONDS, Failure, Pool, cores_for_this_rank

from .jobs import BUILD_LIMITS, JUDGE_LIMITS, MAX_SLOWDOWN, NO_ROOM, Isolation, Job, Limits, Request, Result

COMPILE_LIMITS = Limits(20.0, 1536 << 20, 64 << 20)
"""The limits for compiling a policy's program."""
_MAX_TIMEOUTS = 2
"""After this many timeouts, a program's remaining tests fail without being run."""
_MAX_WORKERS = 32
_PARTS_FOR_A_WORKER = 4
_MIN_TESTS_IN_A_PART = 4
_MAX_COMPILES = 8
_MIN_FREE_MB = 8
"""The free space that C++ needs in the temporary folder. A typical program uses less than 1 MB."""
_OUT_OF_ROOM = Result("compile_error", NO_ROOM)
_ENVIRONMENT = {
    # Make the order of sets reproducible, keep numpy to one thread, and save the address space of malloc's arenas.
    "PYTHONHASHSEED": "0", "PYTHONUTF8": "1",
    "OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1", "MALLOC_ARENA_MAX": "1",
    # Some interpreters cannot start without these. They are removed before a program runs.
    **{name: os.environ[name] for name in ("LD_LIBRARY_PATH", "PYTHONHOME") if name in os.environ},
}  # fmt: skip

pool = Pool("rewards._engines.code.sandbox.supervisor", min(_MAX_WORKERS, cores_for_this_rank()), _ENVIRONMENT)
_last_run: tuple[object, list[list[Result]]] = (None, [])


def run(jobs: Sequence[Job], isolation: Isolation, *, at_once: int | None, stop_at_failure: bool) -> list[list[Result]]:
    """Run each job's tests, and return a list of results for each job.

    A job's list ends at its second timeout. With `stop_at_failure`, it ends at the first test that scores 0. `at_once`
    limits how many supervisors are used. Raises `WorkerError` if this machine cannot run the jobs.
    """
    if jobs and sys.platform != "linux":
        raise WorkerError(f"Code rewards confine programs with seccomp, which needs Linux, not {sys.platform}.")
    global _last_run
    asked = (jobs, isolation, stop_at_failure)
    last_asked, last_results = _last_run
    # A length reward repeats the code reward's request to learn which programs are correct. The two must agree.
    if asked == last_asked:
        return last_results
    results: list[list[Result]] = [[] for _ in jobs]
    if jobs:
        _require_free_space(_MIN_FREE_MB if any(job.suite.language == "cpp" for job in jobs) else 0)

    def run_parts(parts: list[tuple[int, slice]]) -> None:
        requests = [_request(jobs[at], part, results[at], isolation, stop_at_failure) for at, part in parts]
        for (at, _), reply in zip(parts, pool.map(requests, list(map(_reply_timeout, requests)), at_once), strict=True):
            # A program cannot crash or stall its supervisor, so this is the machine's fault.
            if isinstance(reply, Failure):
                raise WorkerError(f"The sandbox's supervisor failed ({reply.value}). Is the machine out of memory?")
            if isinstance(reply, str):
                raise WorkerError(reply)
            results[at] += [Result(*result) for result in reply]

    # A job is split among workers only if some would otherwise be idle. Its first tests run before the split, so that
    # an endless loop does not time out on every worker.
    workers = min(pool.size, at_once or pool.size)
    share = max(_MIN_TESTS_IN_A_PART, sum(len(job.suite.tests) for job in jobs) // (_PARTS_FOR_A_WORKER * workers))
    may_split = workers > 1 and not stop_at_failure
    split = {
        at
        for at, (_, suite, _) in enumerate(jobs)
        if may_split and suite.language == "python" and len(suite.tests) > share
    }
    longest_first = sorted(range(len(jobs)), key=lambda at: -len(jobs[at].suite.tests))
    run_parts([(at, slice(_MAX_TIMEOUTS if at in split else None)) for at in longest_first])
    rest = []
    for at in split:
        left = len(jobs[at].suite.tests) - _MAX_TIMEOUTS
        if (timeouts := _count_timeouts(results[at])) < _MAX_TIMEOUTS:
            step = left if timeouts else max(_MIN_TESTS_IN_A_PART, math.ceil(left / workers))
            rest += [(at, slice(start, start + step)) for start in range(_MAX_TIMEOUTS, _MAX_TIMEOUTS + left, step)]
    run_parts(rest)
    # A program can fill the temporary folder while it compiles, or fake that error. So each job that ran out of space
    # is retried alone. If it fails again, the folder is checked while nothing runs. If there is space then, the program
    # is at fault.
    for at in range(len(jobs)):
        if _OUT_OF_ROOM in results[at]:
            results[at] = []
            run_parts([(at, slice(None))])
            if _OUT_OF_ROOM in results[at]:
                _require_free_space(_MIN_FREE_MB)
    results = list(map(_trim_results, results))
    _last_run = (asked, results)
    return results


def _request(job: Job, part: slice, so_far: list[Result], isolation: Isolation, stop_at_failure: bool) -> Request:
    job = job._replace(suite=job.suite._replace(tests=job.suite.tests[part]))
    compiler = _compiler() if job.suite.language == "cpp" else None
    return Request(
        job, isolation, stop_at_failure, _MAX_TIMEOUTS - _count_timeouts(so_far), compiler, tempfile.gettempdir()
    )


def _require_free_space(megabytes: int) -> None:
    """Raise `WorkerError` unless this many megabytes can be written to the temporary folder.

    It writes a file, because a query for the free space would miss an exhausted quota.
    """
    try:
        with tempfile.TemporaryFile() as probe:
            probe.write(bytes(megabytes << 20))
    except OSError as error:
        raise WorkerError(
            f"The sandbox cannot write to the temporary folder {tempfile.tempdir or ''} ({error}). "
            f"Free some space there, or set TMPDIR to a folder with at least {_MIN_FREE_MB} MB free."
        ) from error


def _compiler() -> tuple[str, str, Limits]:
    if (path := shutil.which("g++")) is None:
        raise WorkerError("C++ programs need g++, which is not on the PATH. On Debian or Ubuntu: apt-get install g++")
    cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    return os.path.abspath(path), os.path.abspath(os.path.join(cache, "grpo-rewards", "headers")), COMPILE_LIMITS


def _reply_timeout(request: Request) -> float:
    """Return the number of seconds after which a supervisor that has not replied must be stuck."""
    _, suite, limits = request.job
    processes = 2 + (suite.task.copies if suite.task else 0)
    for_a_test = processes * (limits.wall_seconds + 1) + 2 * JUDGE_LIMITS.wall_seconds
    for_compiles = _MAX_COMPILES * BUILD_LIMITS.wall_seconds if request.compiler else 0
    return min(STARTUP_SECONDS + MAX_SLOWDOWN * (for_compiles + for_a_test * len(suite.tests)), threading.TIMEOUT_MAX)


def _count_timeouts(results: list[Result]) -> int:
    return sum(result.reason == "timeout" for result in results)


def _trim_results(results: list[Result]) -> list[Result]:
    """Reduce a job's results to those that a single worker would have returned.

    Results after the last allowed timeout are dropped. If the tests are broken, only one `bad_tests` result is kept.
    """
    places = [at for at, result in enumerate(results, 1) if result.reason == "timeout"]
    if len(places) >= _MAX_TIMEOUTS:
        results = results[: places[_MAX_TIMEOUTS - 1]]
    broken = [result for result in results if result.reason == "bad_tests"]
    return broken[:1] if broken else results
