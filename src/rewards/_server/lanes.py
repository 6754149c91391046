"""The threads that grade. Requests that run programs have their own, so that an endless loop holds up no other."""

import asyncio
import contextlib
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request

from .._core.batch import Batch
from .._core.grader import Grader

_T = TypeVar("_T")


class Lane:
    """Some threads, and a bounded queue for them. Only the event loop touches it."""

    def __init__(self, threads: int, max_queue: int) -> None:
        self._threads, self._turns = ThreadPoolExecutor(threads), asyncio.Semaphore(threads)
        self._max_queue = max_queue
        self.held = 0

    @contextlib.contextmanager
    def place(self) -> Iterator[None]:
        if self.held >= self._max_queue:
            raise HTTPException(503, f"The queue is full, with {self.held} requests.", {"Retry-After": "1"})
        self.held += 1
        try:
            yield
        finally:
            self.held -= 1

    async def run(self, request: Request, work: Callable[[], _T]) -> _T:
        had_to_wait = self._turns.locked()
        async with self._turns:
            if had_to_wait and await request.is_disconnected():  # or clients that retry would multiply the work
                raise ClientDisconnect
            return await asyncio.get_running_loop().run_in_executor(self._threads, work)


def runs_programs(grader: Grader, batch: Batch) -> bool:
    """Whether any row reaches a reward that has a sandbox."""
    if not len(batch) or "isolation" not in grader.option_names:
        return False
    shares = zip(grader.parts, grader.assign(batch), strict=True)
    return not grader.parts or any(
        runs_programs(part, batch if len(rows) == len(batch) else batch.select(rows)) for part, rows in shares if rows
    )
