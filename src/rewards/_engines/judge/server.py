"""Send requests to an OpenAI-compatible server. A fault of the server raises, and never becomes a score of 0."""

import json
import os
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any, NamedTuple, Self
from urllib.parse import parse_qsl, urlsplit

from rewards._core.options import Count, Must, Positive, Whole
from rewards._runtime.loading import loading

from .prompt import Ruling, ruling_in

_OPENAI_KEY = "OPENAI_API_KEY"
_SET_BY_THE_REWARD = ("model", "messages", "stream")
_FIRST_PAUSE, _LONGEST_PAUSE = 1.0, 60.0
_MAX_TOKENS, _MAX_TOKENS_WITH_REASONING = 1024, 8192


def _read_extra_body(fields: Any) -> dict[str, Any]:
    """Return a copy of the option `extra_body` in plain JSON types. Raises if it cannot be sent."""
    try:
        copy: dict[str, Any] = json.loads(json.dumps({**fields}, default=_as_container, allow_nan=False))
    except (TypeError, ValueError):
        raise TypeError(f"`extra_body` must map the names of request fields to JSON values, not {fields!r}.") from None
    if taken := [name for name in _SET_BY_THE_REWARD if name in copy]:
        raise ValueError(f"`extra_body` cannot set `{taken[0]}`, which the reward sets itself.")
    return copy


def _as_container(value: Any) -> object:
    """Convert a container that is not Python's own, such as OmegaConf's."""
    return dict(value) if isinstance(value, Mapping) else list(value)


@dataclass(frozen=True, kw_only=True)
class Server:
    """The options of a reward that say where its requests go and what they hold."""

    model: str
    base_url: Annotated[str, Must("a URL such as http://localhost:8000/v1", pattern="^https?://.")]
    api_key_env: str | None = None
    concurrency: Count = 16
    timeout: Positive = 60.0
    retries: Whole = 4
    max_tokens: Count | None = None
    extra_body: dict[str, Any] | None = field(default=None, metadata={"read": _read_extra_body})


class Failure(NamedTuple):
    """A request that still failed after the `openai` library's own retries."""

    message: str
    status: int | None
    """The HTTP status, or `None` if there was no response."""

    @property
    def is_temporary(self) -> bool:
        return self.status is None or self.status in (408, 409, 429) or self.status >= 500


class Client:
    """The connections and threads for one batch of requests.

    `health_check` is a harmless prompt that any working judge answers. It tells an outage from a fault of one request.
    """

    def __init__(self, server: Server, health_check: str, *, is_reasoning_model: bool) -> None:
        try:
            with loading:
                from concurrent.futures import ThreadPoolExecutor

                import openai
        except ImportError:
            raise ImportError('A judge needs the openai library: pip install "grpo-rewards[judge]"') from None

        self.is_reasoning_model = is_reasoning_model
        """Whether the server refuses `max_tokens` and `temperature=0`, as OpenAI's reasoning models do."""
        self._server, self._health_check, self._library = server, health_check, openai
        is_openai = _is_openai(server.base_url)
        variable = server.api_key_env or (_OPENAI_KEY if is_openai else "")
        self._key = os.environ.get(variable)
        # The library takes these headers from the environment and would send them to any host.
        custom = [line.partition(":")[0].strip() for line in os.environ.get("OPENAI_CUSTOM_HEADERS", "").splitlines()]
        headers: dict[str, Any] = dict.fromkeys(["OpenAI-Organization", "OpenAI-Project", *custom], openai.Omit())
        self._headers = {} if is_openai else headers | {"Authorization": f"Bearer {self._key or 'none'}"}
        address, _, query = server.base_url.partition("?")
        self._client = openai.OpenAI(
            base_url=address,
            default_query=dict(parse_qsl(query, keep_blank_values=True)),
            api_key=self._key or "none",
            timeout=server.timeout,
            max_retries=server.retries,
        )
        self._threads = ThreadPoolExecutor(server.concurrency)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)  # so that Ctrl-C does not wait for queued requests
        self._client.close()

    @property
    def max_tokens(self) -> int:
        return self._server.max_tokens or (_MAX_TOKENS_WITH_REASONING if self.is_reasoning_model else _MAX_TOKENS)

    def map(self, action: Callable[[Any], Any], items: Sequence[Any]) -> list[Any]:
        """Apply an action to the items concurrently, up to the limit on concurrent requests."""
        return list(self._threads.map(action, items))

    def request(self, prompt: str) -> Ruling | Failure:
        """Send one prompt, and return the judge's ruling or the failure."""
        try:
            choice = self._client.chat.completions.create(
                model=self._server.model,
                messages=[{"role": "user", "content": prompt}],
                extra_body=self._settings(),
                extra_headers=self._headers,
            ).choices[0]
            # A reply that is cut off may end in any word.
            return "unclear" if choice.finish_reason == "length" else ruling_in(choice.message.content or "")
        except self._library.OpenAIError as error:
            message = str(error).replace(self._key, "…") if self._key else str(error)
            return Failure(f"{message:.300}", getattr(error, "status_code", None))
        except (AttributeError, LookupError, TypeError, ValueError):
            return Failure("its reply is no chat completion", 200)

    def _settings(self) -> dict[str, Any]:
        """Return the fields of a request beside its model and messages."""
        settings: dict[str, Any] = {"max_tokens": self.max_tokens, "temperature": 0}
        if self.is_reasoning_model:
            settings = {"max_completion_tokens": self.max_tokens}
        settings |= self._server.extra_body or {}
        return {name: value for name, value in settings.items() if value is not None}

    def wait_until_up(self) -> Ruling:
        """Send the health check until it is answered, and return its ruling. Raises `ConnectionError` if it never is.

        There are `retries` pauses, which grow. A health check that is refused as a bad request is sent again in the
        form that reasoning models take. It holds no text of the policy, so a policy cannot cause that change.
        """
        pauses = [min(_FIRST_PAUSE * 3**count, _LONGEST_PAUSE) for count in range(min(self._server.retries, 100))]
        refusals = []
        while isinstance(outcome := self.request(self._health_check), Failure):
            if outcome.status == 400 and not self.is_reasoning_model:
                self.is_reasoning_model = True
                refusals.append(outcome)
            elif pauses and outcome.is_temporary:
                time.sleep(pauses.pop(0))
            else:
                raise self.unusable(*refusals, outcome)
        return outcome

    def unusable(self, *failures: Failure) -> ConnectionError:
        """Return the error for a server that cannot be used. It shows no key, password or query of the URL."""
        address = self._client.base_url.copy_with(userinfo=b"", query=None)
        causes = " Then: ".join(dict.fromkeys(failure.message for failure in failures))
        variable = self._server.api_key_env or "the variable `api_key_env` names"
        return ConnectionError(
            f"The judge at {address} gives no verdicts: {causes} Check that it is up and serves "
            f"{self._server.model!r}, and that any key it needs is in {variable}. If it is only slow or busy, raise "
            "`timeout` or `retries`, or lower `concurrency`."
        )


def _is_openai(base_url: str) -> bool:
    """Return whether this is OpenAI's own API, or one of its regional hosts, over HTTPS."""
    parts = urlsplit(base_url)
    return parts.scheme == "https" and f".{parts.hostname}".endswith(".api.openai.com")
