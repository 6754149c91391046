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
    """Run these concurrently. Return each one's result, or the exception that it raised."""
    with loading:
        import asyncio
        from concurrent.futures import ThreadPoolExecutor

    async def gather() -> list[Any]:
        return await asyncio.gather(*awaitables, return_exceptions=True)

    if threading.current_thread().name.startswith(_THREAD_NAME):  # a coroutine has called a reward, and blocks its loop
        with ThreadPoolExecutor(1, _THREAD_NAME) as thread:
            return thread.submit(asyncio.run, gather()).result()
    future = asyncio.run_coroutine_threadsafe(gather(), _loop(os.getpid()))
    try:
        return future.result()
    finally:
        future.cancel()  # on Ctrl-C


@functools.cache
def _loop(process: int) -> "asyncio.AbstractEventLoop":
    """One loop serves all of a process's batches, since an HTTP client's connections belong to a single loop."""
    import asyncio

    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name=_THREAD_NAME, daemon=True).start()
    return loop
