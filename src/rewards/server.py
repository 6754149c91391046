"""The HTTP service, which scores with the weighted list that `REWARDS_CONFIG` names, or with `verifiable_reward`."""

import contextlib
import importlib.util
import os
import signal
from typing import Any

from ._config import ConfigError
from ._core.loading import loading
from ._core.options import Count, Positive, checked
from ._server import MAX_BODY_MB, MAX_QUEUE, is_loopback

__all__ = ["create_app", "serve"]


def create_app(*, host: str = "127.0.0.1", max_queue: int = MAX_QUEUE, max_body_mb: float = MAX_BODY_MB) -> Any:
    """The service as an ASGI app.

    Args:
        host: Where it will listen. Anywhere but on loopback, `REWARDS_TOKEN` must be set.
        max_queue: Requests held at once, of those that run programs and of the others. Any more get 503.
        max_body_mb: The largest request.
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
        from ._adapters.mix import configured
        from ._server.app import Service

    return Service(configured(), token, *limits).app


def serve(host: str = "127.0.0.1", port: int = 8000, **limits: Any) -> None:
    """Run that app until SIGTERM or Ctrl-C, and then finish the requests in flight."""
    if not 0 <= port < 2**16:
        raise ConfigError(f"`port` must be from 0 to 65535, not {port}.")
    app = create_app(host=host, **limits)
    with loading:
        import uvicorn

        from ._server.connections import TimedConnection

    # Once it has stopped, uvicorn raises the signal again. An orderly end also ends the workers.
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with contextlib.suppress(KeyboardInterrupt):
            # No access log and no WebSockets, since their lines would show a `?token=`.
            uvicorn.run(app, host=host, port=port, access_log=False, ws="none", http=TimedConnection)
    finally:
        signal.signal(signal.SIGTERM, previous)
