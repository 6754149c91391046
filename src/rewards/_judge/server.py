"""Requests to an OpenAI-compatible server. The `openai` library does the waiting and the retries."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from .._core.errors import warn_once
from .._core.loading import loading
from .prompt import reason_in


class Server(NamedTuple):
    model: str
    base_url: str
    api_key_env: str
    concurrency: int
    timeout: float
    retries: int
    max_tokens: int


class _Failed(Exception):
    """A request has used up its retries."""


def ask(server: Server, prompts: Sequence[str], control: str) -> list[str]:
    """The reason for each prompt. Raises `ConnectionError` if one fails and so does `control`, which is harmless.

    So a server that is down stops the run, and an answer that a server rejects does not.
    """
    try:
        with loading:
            import openai
    except ImportError:
        raise ImportError('A judge needs the openai library: pip install "grpo-rewards[judge]"') from None

    key = os.environ.get(server.api_key_env)
    client = openai.OpenAI(
        base_url=server.base_url, api_key=key or "none", timeout=server.timeout, max_retries=server.retries
    )
    outage: list[_Failed] = []

    def request(prompt: str) -> str:
        try:
            choice = client.chat.completions.create(
                model=server.model,
                messages=[{"role": "user", "content": prompt}],
                temperature=0,
                max_tokens=server.max_tokens,
            ).choices[0]
            # A reply that is cut off may end in any word.
            return reason_in("" if choice.finish_reason == "length" else choice.message.content or "")
        except openai.OpenAIError as error:
            raise _Failed(str(error).replace(key, "…") if key else str(error)) from None
        except (AttributeError, LookupError, TypeError, ValueError):
            raise _Failed("its reply is no chat completion") from None

    def reason(prompt: str) -> str:
        try:
            return "judge_failed" if outage else request(prompt)
        except _Failed as failure:
            cause = f"{failure}"
        try:
            if not outage:
                request(control)
                warn_once("judge_failed", f"The judge is up but failed on a row, which scores 0: {cause:.300}")
        except _Failed as failure:
            outage.append(failure)
        return "judge_failed"

    threads = ThreadPoolExecutor(server.concurrency)
    with client:
        try:
            reasons = list(threads.map(reason, prompts))
        finally:
            threads.shutdown(wait=False, cancel_futures=True)  # Ctrl-C does not wait for the queue
    if outage:
        raise ConnectionError(
            f"The judge at {client.base_url.copy_with(userinfo=b'', query=None)} gives no verdicts: {outage[0]!s:.300} "
            f"Check that it is up and serves {server.model!r}, and that any key it needs is in {server.api_key_env}."
        )
    return reasons
