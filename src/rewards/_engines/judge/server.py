"""Requests to an OpenAI-compatible server. A fault of the server raises, and never becomes a score of 0."""

import os
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from rewards._core.errors import warn_once
from rewards._runtime.loading import loading

from .prompt import reason_in

_OPENAI_KEY = "OPENAI_API_KEY"
_FIRST_PAUSE, _LONGEST_PAUSE = 1.0, 60.0
_ROUNDS = 3
"""How often a row is sent before its failure is taken to be lasting."""
_ENOUGH_TO_TELL = 4
"""If this many replies all lack a verdict, the fault is the judge's, even if it can answer the easy control."""


class Server(NamedTuple):
    model: str
    base_url: str
    api_key_env: str | None
    concurrency: int
    timeout: float
    retries: int
    max_tokens: int


class Question(NamedTuple):
    prompt: str
    without_answer: str
    """The same prompt with the gold as its answer. If only `prompt` fails, the policy's text is the cause."""


class _Failed(Exception):
    """A request has used up the `openai` library's own retries. `status` is `None` if there was no response."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status

    @property
    def may_pass(self) -> bool:
        """Whether waiting can help."""
        return self.status is None or self.status in (408, 409, 429) or self.status >= 500


def ask(server: Server, questions: Sequence[Question], control: str) -> list[str]:
    """Return the reason for each question. `control` is a harmless prompt that any working judge answers.

    Raises `ConnectionError` if the server stays down, and `RuntimeError` if its replies hold no verdicts.
    """
    with _Client(server) as client:
        reasons: dict[Question, str] = {}
        for _ in range(_ROUNDS):
            if not (waiting := [question for question in questions if question not in reasons]):
                break
            outcomes = client.request_all([question.prompt for question in waiting], control)
            reasons |= {q: one for q, one in zip(waiting, outcomes, strict=True) if isinstance(one, str)}
        unsettled = [question for question in questions if question not in reasons]
        reasons |= zip(unsettled, client.map(lambda one: client.settle(one, control), unsettled), strict=True)
        _require_verdicts(client, list(reasons.values()), control)
    return [reasons[question] for question in questions]


def _require_verdicts(client: "_Client", reasons: list[str], control: str) -> None:
    if "judge_unclear" not in reasons:
        return
    fix = (
        f"is cut off, empty, or does not end in yes or no. Raise `max_tokens` (now {client.server.max_tokens}) for a "
        "judge that reasons, and check that any `template` asks for that last line."
    )
    if set(reasons) == {"judge_unclear"}:
        if len(reasons) >= _ENOUGH_TO_TELL or client.wait_until_up(control) == "judge_unclear":
            raise RuntimeError(f"Every reply of the judge {fix}")
    warn_once("judge_unclear", f"A row scores 0 because the judge's reply {fix}")


class _Client:
    def __init__(self, server: Server) -> None:
        try:
            with loading:
                import openai
        except ImportError:
            raise ImportError('A judge needs the openai library: pip install "grpo-rewards[judge]"') from None

        self.server, self._library = server, openai
        is_openai = _is_openai(server.base_url)
        variable = server.api_key_env or (_OPENAI_KEY if is_openai else "")
        self._key = os.environ.get(variable)
        # The library adds these headers from the environment, whatever the host.
        custom = [line.partition(":")[0].strip() for line in os.environ.get("OPENAI_CUSTOM_HEADERS", "").splitlines()]
        headers: dict[str, Any] = dict.fromkeys(["OpenAI-Organization", "OpenAI-Project", *custom], openai.Omit())
        self._headers = None if is_openai else headers | {"Authorization": f"Bearer {self._key or 'none'}"}
        self._client = openai.OpenAI(
            base_url=server.base_url, api_key=self._key or "none", timeout=server.timeout, max_retries=server.retries
        )
        self._threads = ThreadPoolExecutor(server.concurrency)

    def __enter__(self) -> "_Client":
        return self

    def __exit__(self, *error: object) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)  # Ctrl-C does not wait for the queue
        self._client.close()

    def map(self, action: Callable[[Any], Any], items: Sequence[Any]) -> list[Any]:
        return list(self._threads.map(action, items))

    def request(self, prompt: str) -> str | _Failed:
        """Return the reason that the judge's reply gives, or the failure."""
        try:
            choice = self._client.chat.completions.create(
                model=self.server.model,
                messages=[{"role": "user", "content": prompt}],
                temperature=0,
                max_tokens=self.server.max_tokens,
                extra_headers=self._headers,
            ).choices[0]
            # A reply that is cut off may end in any word.
            return reason_in("" if choice.finish_reason == "length" else choice.message.content or "")
        except self._library.OpenAIError as error:
            message = str(error).replace(self._key, "…") if self._key else str(error)
            return _Failed(message, getattr(error, "status_code", None))
        except (AttributeError, LookupError, TypeError, ValueError):
            return _Failed("its reply is no chat completion", 200)

    def request_all(self, prompts: Sequence[str], control: str) -> list[str | _Failed | None]:
        """Send each prompt once, concurrently. After a failure, the rest wait until the server answers the control."""
        outcomes: list[str | _Failed | None] = [None] * len(prompts)
        failures: list[_Failed] = []

        def send(at: int) -> None:
            if not failures:
                outcomes[at] = outcome = self.request(prompts[at])
                if isinstance(outcome, _Failed):
                    failures.append(outcome)

        while unsent := [at for at, outcome in enumerate(outcomes) if outcome is None]:
            self.map(send, unsent)
            if failures:
                self.wait_until_up(control)
                failures.clear()
        return outcomes

    def wait_until_up(self, control: str) -> str:
        """Send the control until it is answered, with `retries` growing pauses. Returns its reason."""
        pauses = [min(_FIRST_PAUSE * 3**count, _LONGEST_PAUSE) for count in range(min(self.server.retries, 100))]
        while isinstance(outcome := self.request(control), _Failed):
            if not pauses or not outcome.may_pass:
                raise self._unusable(outcome)
            time.sleep(pauses.pop(0))
        return outcome

    def settle(self, question: Question, control: str) -> str:
        """Find out whose fault it is that a row keeps failing while the control does not."""
        harmless, own = self.request(question.without_answer), self.request(question.prompt)
        if isinstance(own, str):
            return own
        if own.status in (None, 408, 429, 502, 503, 504):  # no text causes these: the server is slow or overloaded
            raise self._unusable(own)
        self.wait_until_up(control)
        if isinstance(harmless, str):
            warn_once("judge_failed", f"The judge rejects an answer, which scores 0: {own!s:.300}")
            return "judge_failed"
        warn_once("judge_rejects_row", f"The judge rejects a question or gold, so its row gets None: {own!s:.300}")
        return "bad_gold"

    def _unusable(self, failure: _Failed) -> ConnectionError:
        address = self._client.base_url.copy_with(userinfo=b"", query=None)
        key = (
            f"is in {self.server.api_key_env}" if self.server.api_key_env else "is in the variable `api_key_env` names"
        )
        return ConnectionError(
            f"The judge at {address} gives no verdicts: {failure!s:.300} Check that it is up and serves "
            f"{self.server.model!r}, and that any key it needs {key}. If it is only slow or busy, raise `timeout` or "
            "`retries`, or lower `concurrency`."
        )


def _is_openai(base_url: str) -> bool:
    """Whether this is OpenAI's own API, or one of its regional hosts, over HTTPS."""
    parts = urlsplit(base_url)
    return parts.scheme == "https" and f".{parts.hostname}".endswith(".api.openai.com")
