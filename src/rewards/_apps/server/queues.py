"""Request queues, each with its own grading threads.

Requests that run programs get a separate queue, so that slow programs do not delay other requests.
"""

import asyncio
import contextlib
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request

from rewards._core.abilities import RunsPrograms
from rewards._core.batch import Batch
from rewards._core.composite import within, within_with_rows
from rewards._core.grader import Grader

_T = TypeVar("_T")


class RequestQueue:
    """A thread pool with a bounded queue. It needs no lock, because only the event loop calls it."""

    def __init__(self, threads: int, max_queue: int) -> None:
        self._threads, self._free_threads = ThreadPoolExecutor(threads), asyncio.Semaphore(threads)
        self._max_queue = max_queue
        self.size = 0
        """The number of requests that are waiting or being graded."""

    @contextlib.contextmanager
    def slot(self) -> Iterator[None]:
        """Hold a place in the queue during the `with` block. Refuse with status 503 if the queue is full."""
        if self.size >= self._max_queue:
            raise HTTPException(503, f"The queue is full, with {self.size} requests.", {"Retry-After": "1"})
        self.size += 1
        try:
            yield
        finally:
            self.size -= 1

    async def run(self, request: Request, work: Callable[[], _T]) -> _T:
        """Wait for a free thread, run `work` on it and return the result."""
        had_to_wait = self._free_threads.locked()
        async with self._free_threads:
            # Skip abandoned requests. Otherwise clients that time out and retry would multiply the work.
            if had_to_wait and await request.is_disconnected():
                raise ClientDisconnect
            return await asyncio.get_running_loop().run_in_executor(self._threads, work)


def runs_programs(grader: Grader, batch: Batch) -> bool:
    """Whether any row of the batch would be graded by a reward that runs programs in the sandbox."""
    if not len(batch) or not any(isinstance(inner, RunsPrograms) for inner in within(grader)):
        return False
    return any(isinstance(inner, RunsPrograms) for inner, _, _ in within_with_rows(grader, batch))
