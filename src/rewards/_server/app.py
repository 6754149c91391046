"""A request's way from the door, through a lane, to its reply."""

import functools
import json
import logging
from typing import Any

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route

from .._core.batch import Batch
from .._core.workers import cores_for_this_rank
from ..combine import Weighted
from .door import admit, body_of, parsed
from .lanes import Lane, runs_programs
from .routes import ROUTES, Protocol

_THREADS = 8
"""Enough to get past a few rows that wait for algebra. More would only take turns, and starve the event loop."""


class Service:
    def __init__(self, mix: Weighted, token: str, max_queue: int, max_body_bytes: int) -> None:
        self._mix, self._token, self._max_body_bytes = mix, token, max_body_bytes
        self._general = Lane(_THREADS, max_queue)
        self._programs = Lane(max(_THREADS, 2 * cores_for_this_rank()), max_queue)
        routes = [Route(path, functools.partial(self._post, one), methods=["POST"]) for path, one in ROUTES.items()]
        self.app = Starlette(routes=[*routes, Route("/health", self._health)], exception_handlers={HTTPException: _no})

    async def _health(self, request: Request) -> Response:
        return _reply({"status": "ok", "requests": self._general.held, "requests_with_programs": self._programs.held})

    async def _post(self, protocol: Protocol, request: Request) -> Response:
        try:
            admit(request, self._token)
            with self._general.place():
                body = await body_of(request, self._max_body_bytes)
                result = await self._general.run(request, lambda: self._answer_or_pass_on(protocol, body))
            if isinstance(result, Response):
                return result
            with self._programs.place():
                return await self._programs.run(request, lambda: _reply(protocol.answer(self._mix, result)))
        except HTTPException:
            raise
        except ClientDisconnect:
            return Response(status_code=499)  # nobody is left to read it
        except (TypeError, ValueError) as error:  # by the error rule, the caller's fault
            raise HTTPException(422, str(error)) from None
        except Exception as error:
            logging.getLogger("rewards").exception("A request failed.")
            raise HTTPException(500, f"{type(error).__name__}: {error}") from None

    def _answer_or_pass_on(self, protocol: Protocol, body: bytearray) -> Response | Batch:
        batch = protocol.read(parsed(body))
        self._mix.require_columns(batch)
        return batch if runs_programs(self._mix, batch) else _reply(protocol.answer(self._mix, batch))


async def _no(request: Request, refusal: Any) -> Response:
    return _reply({"error": refusal.detail}, status_code=refusal.status_code, headers=refusal.headers)


def _reply(content: Any, **more: Any) -> Response:
    """Escaped to ASCII, since an answer may hold a lone surrogate."""
    return Response(json.dumps(content), media_type="application/json", **more)
