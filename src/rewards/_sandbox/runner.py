"""Share tests out among supervisors, and collect the results."""

import os
import sys
from collections.abc import Sequence

from .._core.errors import WorkerError
from .._core.workers import STARTUP_SECONDS, Failure, Pool, cores_for_this_rank
from .jobs import Isolation, Limits, Result, Suite

_MAX_WORKERS = 32
_MAX_TESTS_IN_A_REQUEST = 16
_ENVIRONMENT = {
    # The same order of sets and one thread on every run, and no address space lost to malloc's arenas.
    "PYTHONHASHSEED": "0", "PYTHONUTF8": "1",
    "OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1", "MALLOC_ARENA_MAX": "1",
    # Some interpreters cannot start without these. A program does not get them.
    **{name: os.environ[name] for name in ("LD_LIBRARY_PATH", "PYTHONHOME") if name in os.environ},
}  # fmt: skip

pool = Pool("rewards._sandbox.supervisor", min(_MAX_WORKERS, cores_for_this_rank()), _ENVIRONMENT)
_last_run: tuple[object, list[list[Result]]] = (None, [])


def run(
    jobs: Sequence[tuple[str, Suite]],
    limits: Limits,
    isolation: Isolation,
    *,
    at_once: int | None,
    stop_at_failure: bool,
) -> list[list[Result]]:
    """For each program and its suite, the result of each test that was run."""
    if jobs and sys.platform != "linux":
        raise WorkerError(f"Code rewards confine programs with seccomp, which needs Linux, not {sys.platform}.")
    global _last_run
    asked = (jobs, limits, isolation, stop_at_failure)
    last_asked, last_results = _last_run
    if asked == last_asked:  # a length reward asks what the code reward has just asked, and must hear the same
        return last_results
    share = sum(len(suite.tests) for _, suite in jobs) // (8 * pool.size)
    owners, requests, timeouts = [], [], []
    for owner, (source, suite) in enumerate(jobs):
        step = len(suite.tests) if stop_at_failure else max(1, min(share, _MAX_TESTS_IN_A_REQUEST))
        for start in range(0, len(suite.tests), step):
            part = suite._replace(tests=suite.tests[start : start + step])
            owners.append(owner)
            requests.append([isolation, limits, source, part, stop_at_failure])
            timeouts.append(STARTUP_SECONDS + 2 * limits.wall_seconds * len(part.tests))

    results: list[list[Result]] = [[] for _ in jobs]
    for owner, reply in zip(owners, pool.map(requests, timeouts, at_once), strict=True):
        if isinstance(reply, Failure):  # no program can do this to its supervisor
            raise WorkerError(f"The sandbox's supervisor failed ({reply.value}). Is the machine out of memory?")
        if isinstance(reply, str):
            raise WorkerError(
                f"No program was run, because none can be confined here. {reply}. The sandbox needs "
                '`pip install "grpo-rewards[code]"`, the system\'s libseccomp, and a kernel that allows seccomp.'
            )
        results[owner] += [Result(*result) for result in reply]
    _last_run = (asked, results)
    return results
