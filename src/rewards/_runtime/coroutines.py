"""Run coroutines from synchronous code, whether or not the calling thread already has an event loop."""

import functools
import os
import threading
from collections.abc import Awaitable, Sequence
from typing import TYPE_CHECKING, Any

from .loading import loading

if TYPE_CHECKING:
    import asyncio

_THREAD_NAME = "rewards-coroutines"


def run_together(awaitables: Sequence[Awaitable[Any]]) -> list[Any]:
    """Run the awaitables concurrently. Return each one's result, or the exception that it raised."""
    with loading:
        import asyncio
        from concurrent.futures import ThreadPoolExecutor

    async def gather() -> list[Any]:
        return await asyncio.gather(*awaitables, return_exceptions=True)

    if threading.current_thread().name.startswith(_THREAD_NAME):
        # A coroutine on our loop has called a reward synchronously. That blocks the loop, so a new one is needed.
        with ThreadPoolExecutor(1, _THREAD_NAME) as thread:
            return thread.submit(asyncio.run, gather()).result()
    future = asyncio.run_coroutine_threadsafe(gather(), _loop(os.getpid()))
    try:
        return future.result()
    finally:
        future.cancel()  # stops the coroutines if Ctrl-C interrupted the wait


@functools.cache
def _loop(process: int) -> "asyncio.AbstractEventLoop":
    """Return this process's background event loop. The process id is the cache key, so a forked child gets its own.

    All batches share one loop, because an HTTP client's connections can be used only on the loop that opened them.
    """
    import asyncio

    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name=_THREAD_NAME, daemon=True).start()
    return loop
