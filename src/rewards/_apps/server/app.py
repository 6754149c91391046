"""The ASGI app. It admits a request, queues it, grades it on a thread and sends the reply.

Requests that run programs get a separate queue, so that slow programs do not delay other requests.
"""

import asyncio
import contextlib
import functools
import json
import logging
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route

from rewards._core.abilities import RunsPrograms
from rewards._core.batch import Batch
from rewards._core.composite import within, within_with_rows
from rewards._runtime.workers import cores_for_this_rank

from ..adapters.samples import configured
from .admission import admit, parse_body, read_body
from .routes import ROUTES, Endpoint

_T = TypeVar("_T")
_THREADS = 8
"""Enough that a few rows waiting for slow algebra do not block the rest. More would compete with the event loop."""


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


class Service:
    """Serves the configured rewards. Its `app` attribute is the ASGI app."""

    def __init__(self, token: str, max_queue: int, max_body_bytes: int) -> None:
        self._mix, self._token, self._max_body_bytes = configured(), token, max_body_bytes
        self._has_programs = any(isinstance(inner, RunsPrograms) for inner in within(self._mix))
        self._general_queue = RequestQueue(_THREADS, max_queue)
        self._program_queue = RequestQueue(max(_THREADS, 2 * cores_for_this_rank()), max_queue)
        routes = [Route(path, functools.partial(self._post, one), methods=["POST"]) for path, one in ROUTES.items()]
        self.app = Starlette(
            routes=[*routes, Route("/health", self._health)], exception_handlers={HTTPException: _error_reply}
        )

    async def _health(self, request: Request) -> Response:
        return _reply(
            {"status": "ok", "requests": self._general_queue.size, "requests_with_programs": self._program_queue.size}
        )

    async def _post(self, endpoint: Endpoint, request: Request) -> Response:
        try:
            admit(request, self._token)
            with self._general_queue.slot():
                body = await read_body(request, self._max_body_bytes)
                result = await self._general_queue.run(request, lambda: self._answer_or_defer(endpoint, body))
            if isinstance(result, Response):
                return result
            with self._program_queue.slot():
                return await self._program_queue.run(request, lambda: _reply(endpoint.answer(self._mix, result)))
        except HTTPException:
            raise
        except ClientDisconnect:
            return Response(status_code=499)  # the client has gone, so this reply is never read
        except (TypeError, ValueError) as error:  # rewards raise these for a missing or malformed column
            raise HTTPException(422, str(error)) from None
        except Exception as error:
            logging.getLogger("rewards").exception("A request failed.")
            raise HTTPException(500, f"{type(error).__name__}: {error}") from None

    def _answer_or_defer(self, endpoint: Endpoint, body: bytearray) -> Response | Batch:
        """Return the response. If the batch runs programs, return the batch, to be graded in the program queue."""
        batch = endpoint.read(parse_body(body))
        self._mix._require_columns(batch)
        if self._has_programs and len(batch):
            if any(isinstance(inner, RunsPrograms) for inner, _, _ in within_with_rows(self._mix, batch)):
                return batch
        return _reply(endpoint.answer(self._mix, batch))


async def _error_reply(request: Request, refusal: Any) -> Response:
    return _reply({"error": refusal.detail}, status_code=refusal.status_code, headers=refusal.headers)


def _reply(content: Any, **more: Any) -> Response:
    """Build a JSON response. It is escaped to ASCII, because UTF-8 cannot encode a lone surrogate in an answer."""
    return Response(json.dumps(content), media_type="application/json", **more)
