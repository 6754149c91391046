"""Get a ruling for every question of a batch: from the cache, or from the server with retries."""

import functools
import hashlib
from collections import OrderedDict
from collections.abc import Mapping, Sequence

from rewards._core.errors import warn_once

from .prompt import Question, Ruling
from .server import Client, Failure, Server

_CACHED_RULINGS = 65_536
_ROUNDS = 3
"""How often a question is sent before its failure is taken to be lasting."""
_ENOUGH_TO_BLAME_THE_JUDGE = 4
"""If this many different texts of the policy all get no verdict, the judge is at fault and not the texts."""
_NEVER_CAUSED_BY_A_TEXT = (None, 408, 429, 502, 503, 504)
"""The statuses of a server that is slow or overloaded."""


class Asker:
    """Asks one judge, and remembers its verdicts between batches. It holds no key or connection, so it pickles.

    `health_check` is a harmless prompt that any working judge answers.
    """

    def __init__(self, server: Server, health_check: str) -> None:
        self._server, self._health_check = server, health_check
        self._cache: OrderedDict[bytes, Ruling] = OrderedDict()
        self._is_reasoning_model = False

    def ask(self, questions: Sequence[Question], *, is_follow_up: bool = False) -> list[Ruling]:
        """Return a ruling for each question. The requests run concurrently, and equal prompts are sent once.

        Raises `ConnectionError` if the server stays down, and `RuntimeError` if none of its replies holds a verdict.
        A follow-up never raises the latter, since the judge has just given verdicts.
        """
        keys = [hashlib.sha256(question.prompt.encode()).digest() for question in questions]
        rulings = {key: ruling for key in keys if (ruling := self._cache.get(key))}
        if new := {key: question for key, question in zip(keys, questions, strict=True) if key not in rulings}:
            with Client(self._server, self._health_check, is_reasoning_model=self._is_reasoning_model) as client:
                rulings |= _request_until_settled(client, new)
                self._is_reasoning_model = client.is_reasoning_model
                if "unclear" in rulings.values():
                    has_verdicts = is_follow_up or set(rulings.values()) != {"unclear"}
                    _report_missing_verdicts(client, questions, has_verdicts=has_verdicts)
            self._cache.update({key: rulings[key] for key in new if rulings[key] in ("yes", "no")})
            while len(self._cache) > _CACHED_RULINGS:
                self._cache.popitem(last=False)
        return [rulings[key] for key in keys]

    def warn_if_it_agrees_with(self, false_claim: Question) -> None:
        """Tell a judge that always says yes from one that a policy has misled, by a question whose answer is no."""
        if self.ask([false_claim], is_follow_up=True) == ["yes"]:
            warn_once(
                "judge_agrees",
                f"The judge {self._server.model!r} agrees with everything: it says yes even to a harmless question "
                "whose answer is plainly no. The rows that it accepts fail their control question and score 0. Use a "
                "stronger model, and check any `template`.",
            )


def _request_until_settled(client: Client, questions: Mapping[bytes, Question]) -> dict[bytes, Ruling]:
    rulings: dict[bytes, Ruling] = {}
    for _ in range(_ROUNDS):
        rulings |= _request_once(client, {key: one for key, one in questions.items() if key not in rulings})
    failing = [key for key in questions if key not in rulings]
    blamed = client.map(functools.partial(_find_the_cause, client), [questions[key] for key in failing])
    return rulings | dict(zip(failing, blamed, strict=True))


def _request_once(client: Client, questions: Mapping[bytes, Question]) -> dict[bytes, Ruling]:
    """Send each question once, and return the rulings. After a failure, the rest wait until the server is up."""
    outcomes: dict[bytes, Ruling | Failure] = {}
    failed: list[bytes] = []

    def send(key: bytes) -> None:
        if not failed:
            outcomes[key] = client.request(questions[key].prompt)
            if isinstance(outcomes[key], Failure):
                failed.append(key)

    while unsent := [key for key in questions if key not in outcomes]:
        client.map(send, unsent)
        if failed:
            client.wait_until_up()
            failed.clear()
    return {key: outcome for key, outcome in outcomes.items() if not isinstance(outcome, Failure)}


def _find_the_cause(client: Client, question: Question) -> Ruling:
    """Find out whether the policy's text, the row or the server is the reason why a question keeps failing."""
    harmless, own = client.request(question.harmless_prompt), client.request(question.prompt)
    if not isinstance(own, Failure):
        return own
    if own.status in _NEVER_CAUSED_BY_A_TEXT:
        raise client.unusable(own)
    client.wait_until_up()
    if isinstance(harmless, Failure):
        warn_once("judge_rejects_row", f"The judge rejects a row whatever the reply, so it gets None: {own.message}")
        return "rejects_row"
    warn_once("judge_failed", f"The judge rejects a reply, which scores 0: {own.message}")
    return "rejects_reply"


def _report_missing_verdicts(client: Client, questions: Sequence[Question], *, has_verdicts: bool) -> None:
    """Warn of a reply that holds no verdict, or raise `RuntimeError` if the judge gives no verdicts at all."""
    fix = (
        f"is cut off, empty, or does not end in yes or no. Raise `max_tokens` (now {client.max_tokens}) for a "
        "judge that reasons, and check that any `template` asks for that last line."
    )
    if not has_verdicts:
        texts = {text for question in questions for text in question.untrusted.values()}
        if len(texts) >= _ENOUGH_TO_BLAME_THE_JUDGE or client.wait_until_up() == "unclear":
            raise RuntimeError(f"Every reply of the judge {fix}")
    warn_once("judge_unclear", f"A row loses its reward, or part of it, because the judge's reply {fix}")
