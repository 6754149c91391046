"""Close connections whose client has stalled.

Uvicorn sets no time limit on receiving headers or on sending a reply. A stalled client would hold its socket for ever,
and would keep the server from stopping. The time spent on grading is never limited here.
"""

import asyncio
from typing import Any

from uvicorn.protocols.http.auto import AutoHTTPProtocol

HEADER_SECONDS = 10
REPLY_SECONDS = 60
SHUTDOWN_SECONDS = 5
"""Once the server is stopping, this replaces the limits on headers, bodies and replies."""


class TimedConnection(AutoHTTPProtocol):  # type: ignore[misc, valid-type]
    """Uvicorn's HTTP connection, which also checks once a second how long it has waited for its client."""

    def connection_made(self, transport: asyncio.Transport) -> None:
        super().connection_made(transport)
        self._is_stopping = False
        self._stage: tuple[Any, int | None] = (None, None)
        self._seconds_waited = 0
        self._next_check = self.loop.call_later(1, self._check)

    def connection_lost(self, error: Exception | None) -> None:
        self._next_check.cancel()
        super().connection_lost(error)

    def shutdown(self) -> None:
        self._is_stopping = True
        super().shutdown()

    def _time_limit(self) -> int | None:
        """The seconds allowed for what the client must do next, or `None` if the server is the one at work."""
        if self.transport.get_write_buffer_size():
            return SHUTDOWN_SECONDS if self._is_stopping else REPLY_SECONDS
        if self.cycle is None or self.cycle.response_complete:  # `cycle` is uvicorn's record of the latest request
            return SHUTDOWN_SECONDS if self._is_stopping else HEADER_SECONDS
        # While the server runs, the app itself limits the time for a body, and answers 408.
        return SHUTDOWN_SECONDS if self._is_stopping and self.cycle.more_body else None

    def _check(self) -> None:
        limit = self._time_limit()
        stage = (self.cycle, limit)
        self._seconds_waited = self._seconds_waited + 1 if stage == self._stage else 0
        self._stage = stage
        if limit is not None and self._seconds_waited >= limit:
            self.transport.abort()  # `close` would wait until the reply is read
        else:
            self._next_check = self.loop.call_later(1, self._check)
