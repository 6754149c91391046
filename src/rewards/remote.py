"""A reward that another machine computes: the client of `rewards serve`."""

import json
import math
import os
import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from ._core.batch import Batch
from ._core.columns import OPENED
from ._core.errors import WorkerError
from ._core.grader import Grader
from ._core.groups import digest
from ._core.loading import loading
from ._core.options import NotNegative, Positive
from ._core.parts import factory
from ._core.reply import Reply
from ._core.verdict import Verdict

_WORTH_ANOTHER_TRY = (408, 429, 502, 503, 504)
_FIRST_PAUSE, _LONGEST_PAUSE = 0.1, 5.0


@dataclass(frozen=True)
class Remote(Grader):
    url: str
    reply_seconds: Positive = 600.0
    retry_seconds: NotNegative = 120.0

    range = (-math.inf, math.inf)
    judges = ()

    def __post_init__(self) -> None:
        super().__post_init__()
        parts = urlsplit(self.url)
        if parts.query or parts.username:
            raise ValueError("`url` must hold no token, since it is logged and pickled. Set REWARDS_TOKEN.")
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError(f"`url` must be the server's address, such as http://127.0.0.1:8000, not {self.url!r}.")

    def verdicts(self, batch: Batch) -> list[Verdict]:
        if not len(batch):
            return []
        reply = json.loads(self._post_until_answered(json.dumps(_columns(batch), default=_plain).encode()))
        verdicts = list(map(Verdict, reply["rewards"], reply["reasons"], reply["answers"], reply["golds"]))
        if len(verdicts) != len(batch):
            raise WorkerError(f"{self.url} scored {len(verdicts)} rows of {len(batch)}.")
        return verdicts

    def log(self, batch: Batch, verdicts: Any) -> None:
        """No metrics: every rank must log the same ones, and which reasons the server may give is not known here."""
        super().log(batch.replace(log_metric=None), verdicts)

    def _post_until_answered(self, body: bytes) -> bytes:
        with loading:
            import http.client

        deadline, pause = math.inf, _FIRST_PAUSE
        while True:
            try:
                status, content = self._post(body)
            except (OSError, http.client.HTTPException) as error:
                fault = f"{type(error).__name__}: {error}"
            else:
                if status == 200:
                    return content
                fault = f"status {status}: {content[:1000].decode(errors='replace')}"
                if status not in _WORTH_ANOTHER_TRY:
                    raise (ValueError if status < 500 else WorkerError)(f"{self.url} answered with {fault}")
            deadline = min(deadline, time.monotonic() + self.retry_seconds)
            if time.monotonic() >= deadline:
                raise ConnectionError(
                    f"{self.url} gave no scores for {self.retry_seconds:g} s ({fault}). Is `rewards serve` running?"
                )
            time.sleep(pause)
            pause = min(2 * pause, _LONGEST_PAUSE)

    def _post(self, body: bytes) -> tuple[int, bytes]:
        """Not `urllib`, which would hand the token to a proxy, or to wherever a redirect leads."""
        from http.client import HTTPConnection, HTTPSConnection

        parts, headers = urlsplit(self.url), {"Content-Type": "application/json"}
        if token := os.environ.get("REWARDS_TOKEN", "").strip():
            headers["Authorization"] = f"Bearer {token}"
        kind = HTTPSConnection if parts.scheme == "https" else HTTPConnection
        connection = kind(parts.netloc, timeout=self.reply_seconds)
        try:
            connection.request("POST", parts.path.rstrip("/").removesuffix("/score") + "/score", body, headers)
            response = connection.getresponse()
            return response.status, response.read()
        finally:
            connection.close()


def _columns(batch: Batch) -> dict[str, Any]:
    """With what only the trainer's own process can tell: whether its chat template opened the reasoning."""
    columns: dict[str, Any] = {name: batch.column(name) for name in batch.column_names}
    if batch.trainer is not None and any(reply.opened for reply in batch.replies):
        columns[OPENED] = [reply.opened for reply in batch.replies]
        columns["completions"] = list(map(_as_read, columns["completions"], batch.replies))
    return columns


def _as_read(completion: Any, reply: Reply) -> Any:
    """With any closing mark that decoding had dropped."""
    if reply.text == Reply(completion).text:
        return completion
    if isinstance(completion, str):
        return reply.text
    last = max(at for at, message in enumerate(completion) if message.get("role") in ("assistant", None))
    return [{**message, "content": reply.text} if at == last else message for at, message in enumerate(completion)]


def _plain(value: Any) -> Any:
    """What JSON has no form for. A picture serves only to tell groups apart, so its digest will do."""
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, bytes) or hasattr(value, "tobytes"):
        return digest(value)
    return dict(value) if isinstance(value, Mapping) else str(value)


@factory
def get_remote_reward(
    url: str, *, reply_seconds: float = 600.0, retry_seconds: float = 120.0, name: str | None = None
) -> Remote:
    """The reward that `rewards serve` computes at `url`. Its token, if it needs one, is read from `REWARDS_TOKEN`.

    Args:
        url: The server's address, such as `http://127.0.0.1:8000`.
        reply_seconds: How long to wait for one reply.
        retry_seconds: How long to keep trying a server that is down or busy. Then it raises `ConnectionError`.
        name: What the trainer's logs call this reward.
    """
    return Remote(**locals())
