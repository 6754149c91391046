"""In the parent: run each distinct job once, in workers that can be killed."""

from collections.abc import Iterable

from rewards._runtime import WorkerError
from rewards._runtime.workers import Failure, Pool, cores_for_this_rank

from .jobs import Expected, Job, Outcome

_MAX_WORKERS = 8
_RUNS_IN_A_JOB = 6
"""A job opens the whole database and each half of it, and runs its query on each."""
STALL_SECONDS = 600.0
"""A worker limits its own CPU time. One that stays silent this much longer is waiting for a disk that has stalled."""

pool = Pool("rewards._engines.sql.worker", min(_MAX_WORKERS, cores_for_this_rank()))


class Runner:
    """It remembers its last batch, since correctness and length rewards ask about the same batch in turn."""

    def __init__(self) -> None:
        self._last: dict[Job, Outcome] = {}

    def run(self, jobs: Iterable[Job]) -> dict[Job, Outcome]:
        """Return each job's outcome. A fault of the machine raises `WorkerError`."""
        last, distinct = self._last, dict.fromkeys(jobs)
        outcomes = {job: last[job] for job in distinct if job in last}
        new = [job for job in distinct if job not in last]
        replies = pool.map(new, [_RUNS_IN_A_JOB * job.problem.seconds + STALL_SECONDS for job in new])
        outcomes.update(zip(new, map(_outcome, new, replies), strict=True))
        self._last = outcomes
        return outcomes


def _outcome(job: Job, reply: Failure | tuple[str, str, Expected | None]) -> Outcome:
    place = job.problem.database.path or "a row's script"
    if reply is Failure.TIMEOUT:
        raise WorkerError(f"A worker stalled on {place} without using CPU time. Check the disk that holds it.")
    if reply is Failure.CRASH:  # the pool tried twice, the second time in a new worker
        raise WorkerError(
            f"Two workers in a row died on {place}. Either something kills them, as when the machine is out of "
            f"memory, or SQLite needs an update. The query was {job.query or job.problem.gold!r:.200}."
        )
    reason, detail, expected = reply
    if reason == "unreadable":
        raise WorkerError(f"Cannot read {place}: {detail}. Check the file's permissions, or download it again.")
    return Outcome(reason, detail, Expected(*expected) if expected else None)


golds, queries = Runner(), Runner()
