"""An HTTP service that scores with the rewards in the file that `REWARDS_CONFIG` names, or with `verifiable_reward`."""

import contextlib
import importlib.util
import os
import signal
from typing import Any

from ._apps.server import MAX_BODY_MB, MAX_QUEUE, is_loopback
from ._config import ConfigError
from ._core.options import Count, Positive, checked
from ._runtime.loading import loading

__all__ = ["create_app", "serve"]


def create_app(*, host: str = "127.0.0.1", max_queue: int = MAX_QUEUE, max_body_mb: float = MAX_BODY_MB) -> Any:
    """Build the HTTP scoring service, to run under an ASGI server of your choice.

    It scores with the rewards in the file that `REWARDS_CONFIG` names, or else with `verifiable_reward`. It needs the
    `serve` extra.

    Args:
        host: The address that the app will listen on. Any address but loopback requires `REWARDS_TOKEN` to be set.
        max_queue: The most requests that a queue may hold. Further requests get status 503. There is one queue for
            requests that run programs, and one for all others.
        max_body_mb: The size limit of a request body, in megabytes. A larger request gets status 413.

    Returns:
        The ASGI app.

    >>> app = create_app(max_body_mb=8)
    >>> callable(app)
    True
    """
    if not all(map(importlib.util.find_spec, ("starlette", "uvicorn"))):
        raise ImportError('The service needs its extra: pip install "grpo-rewards[serve]"')
    token = os.environ.get("REWARDS_TOKEN", "").strip()
    if not token and not is_loopback(host):
        raise ConfigError(f"The service runs programs, so on {host!r} it needs a token. Set REWARDS_TOKEN to a secret.")
    try:
        limits = checked("max_queue", max_queue, Count), int(checked("max_body_mb", max_body_mb, Positive) * 2**20)
    except ValueError as error:
        raise ConfigError(str(error)) from None
    with loading:
        from ._apps.server.app import Service

    return Service(token, *limits).app


def serve(host: str = "127.0.0.1", port: int = 8000, **limits: Any) -> None:
    """Run the HTTP scoring service until SIGTERM or Ctrl-C, then finish the requests in progress and return.

    It scores with the rewards in the file that `REWARDS_CONFIG` names, or else with `verifiable_reward`. It needs the
    `serve` extra.

    Args:
        host: The address to listen on. Any address but loopback requires `REWARDS_TOKEN` to be set.
        port: The port to listen on.
        **limits: `max_queue` and `max_body_mb`, as in `create_app`.

    >>> from rewards.server import serve
    >>> serve(port=8000, max_body_mb=8)  # doctest: +SKIP
    """
    if not 0 <= port < 2**16:
        raise ConfigError(f"`port` must be from 0 to 65535, not {port}.")
    app = create_app(host=host, **limits)
    with loading:
        import uvicorn

        from ._apps.server.connections import TimedConnection

    # Uvicorn raises the signal again after it has stopped. Turning SIGTERM into KeyboardInterrupt lets Python exit
    # normally, which also stops the worker processes.
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with contextlib.suppress(KeyboardInterrupt):
            # The access log and WebSockets are off, because both would log URLs, which may contain `?token=`.
            uvicorn.run(app, host=host, port=port, access_log=False, ws="none", http=TimedConnection)
    finally:
        signal.signal(signal.SIGTERM, previous)
