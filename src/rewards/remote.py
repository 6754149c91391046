"""A reward that another machine computes: the client of `rewards serve`."""

import contextlib
import http.client
import json
import math
import os
import time
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import urlsplit

from ._core.abilities import Shaping
from ._core.batch import Batch
from ._core.columns import OPENED, TOKEN_IDS
from ._core.errors import WorkerError, warn_once
from ._core.grader import Grader
from ._core.groups import digest
from ._core.options import NotNegative, Positive
from ._core.payload import encodable
from ._core.ready import factory
from ._core.verdict import Verdict

_WORTH_ANOTHER_TRY = (408, 429, 502, 503, 504)
_FIRST_PAUSE, _LONGEST_PAUSE = 0.1, 5.0


class _TooLarge(ValueError):
    """The server refused a request for its size."""


@dataclass(frozen=True)
class Remote(Grader, Shaping):
    url: str
    reply_seconds: Positive = 600.0
    retry_seconds: NotNegative = 120.0

    range = (-math.inf, math.inf)

    def __post_init__(self) -> None:
        super().__post_init__()
        parts = urlsplit(self.url)
        if parts.query or parts.username:
            raise ValueError("`url` must hold no token, since it is logged and pickled. Set REWARDS_TOKEN.")
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError(f"`url` must be the server's address, such as http://127.0.0.1:8000, not {self.url!r}.")

    def verdicts(self, batch: Batch) -> list[Verdict]:
        return self._in_parts(_columns(batch)) if len(batch) else []

    def _in_parts(self, columns: dict[str, list[Any]]) -> list[Verdict]:
        """Score the rows in one request, or in halves if the server finds that too large."""
        try:
            return self._request(columns)
        except _TooLarge:
            half = _row_count(columns) // 2
            if not half and len(_encoded(columns)) <= 2 * len(_encoded(_without_completion(columns))):
                raise  # most of this row is the data set's own columns, and the policy must not be charged for those
        warn_once("too_large", f"A batch is too large for {self.url}, so it is sent in parts. Raise --max-body-mb.")
        if not half:
            return [replace(self._request(_without_completion(columns))[0], reason="too_large")]
        first = {name: values[:half] for name, values in columns.items()}
        second = {name: values[half:] for name, values in columns.items()}
        return self._in_parts(first) + self._in_parts(second)

    def _request(self, columns: dict[str, list[Any]]) -> list[Verdict]:
        reply = json.loads(self._post_until_answered(_encoded(columns)))
        verdicts = list(map(Verdict, reply["rewards"], reply["reasons"], reply["answers"], reply["golds"]))
        if len(verdicts) != _row_count(columns):
            raise WorkerError(f"{self.url} scored {len(verdicts)} rows of {_row_count(columns)}.")
        return verdicts

    def _log(self, batch: Batch, verdicts: Any) -> None:
        """Log no metrics. Every rank must log the same ones, but the server's possible reasons are not known here."""
        super()._log(batch.replace(log_metric=None), verdicts)

    def _post_until_answered(self, body: bytes) -> bytes:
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
                if status == 413:
                    raise _TooLarge(f"{self.url} answered with {fault}")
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
        """Send one request. `urllib` is not used, because it would give the token to a proxy or to a redirect."""
        parts, headers = urlsplit(self.url), {"Content-Type": "application/json"}
        if token := os.environ.get("REWARDS_TOKEN", "").strip():
            headers["Authorization"] = f"Bearer {token}"
        kind = http.client.HTTPSConnection if parts.scheme == "https" else http.client.HTTPConnection
        with contextlib.closing(kind(parts.netloc, timeout=self.reply_seconds)) as connection:
            connection.request("POST", parts.path.rstrip("/").removesuffix("/score") + "/score", body, headers)
            response = connection.getresponse()
            return response.status, response.read()


def _columns(batch: Batch) -> dict[str, Any]:
    """Return the columns to send. They include what only this process can learn from the trainer's tokenizer."""
    columns: dict[str, Any] = batch.present(batch.column_names)
    if "completions" in columns:
        if batch.trainer is not None:
            columns["completions"], columns[OPENED] = batch.as_generated()
        columns["completions"] = list(map(encodable, columns["completions"]))
    return columns


def _row_count(columns: dict[str, list[Any]]) -> int:
    return len(next(iter(columns.values())))


def _encoded(columns: dict[str, list[Any]]) -> bytes:
    return json.dumps(columns, default=_plain).encode()


def _without_completion(row: dict[str, list[Any]]) -> dict[str, list[Any]]:
    """Return a single row with an empty completion, which the server scores as no answer."""
    return row | {"completions": [""]} | ({TOKEN_IDS: [[]]} if TOKEN_IDS in row else {})


def _plain(value: Any) -> Any:
    """Convert a value that JSON cannot hold. An image only tells groups apart, so its digest is sent instead."""
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, bytes) or hasattr(value, "tobytes"):
        return digest(value)
    return dict(value) if isinstance(value, Mapping) else str(value)


@factory
def get_remote_reward(
    url: str, *, reply_seconds: float = 600.0, retry_seconds: float = 120.0, name: str | None = None
) -> Remote:
    """Build a reward that sends each batch to a `rewards serve` service to be scored.

    If the service needs a token, it is read from the environment variable `REWARDS_TOKEN`.

    Args:
        url: The server's address, such as `http://127.0.0.1:8000`.
        reply_seconds: How long to wait for one reply.
        retry_seconds: How long to keep trying a server that is down or busy. Then it raises `ConnectionError`.
        name: The name of this reward in the trainer's logs.

    Returns:
        A reward function that gives each completion the service's score. It does not connect until it is called.

    >>> reward = get_remote_reward("http://127.0.0.1:8000", name="served")
    >>> reward.__name__
    'served'
    """
    return Remote(**locals())
