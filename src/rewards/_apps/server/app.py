"""The ASGI app. It admits a request, queues it, grades it on a thread and sends the reply."""

import functools
import json
import logging
from typing import Any

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route

from rewards._core.batch import Batch
from rewards._runtime.workers import cores_for_this_rank
from rewards.combine import Weighted

from .admission import admit, parse_body, read_body
from .queues import RequestQueue, runs_programs
from .routes import ROUTES, Endpoint

_THREADS = 8
"""Enough that a few rows waiting for slow algebra do not block the rest. More would compete with the event loop."""


class Service:
    """Serves one weighted list of rewards. Its `app` attribute is the ASGI app."""

    def __init__(self, mix: Weighted, token: str, max_queue: int, max_body_bytes: int) -> None:
        self._mix, self._token, self._max_body_bytes = mix, token, max_body_bytes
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
        return batch if runs_programs(self._mix, batch) else _reply(endpoint.answer(self._mix, batch))


async def _error_reply(request: Request, refusal: Any) -> Response:
    return _reply({"error": refusal.detail}, status_code=refusal.status_code, headers=refusal.headers)


def _reply(content: Any, **more: Any) -> Response:
    """Build a JSON response. It is escaped to ASCII, because UTF-8 cannot encode a lone surrogate in an answer."""
    return Response(json.dumps(content), media_type="application/json", **more)
