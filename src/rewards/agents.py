"""Rewards for how an agent works: its use of tools, and the confidence that it states."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ._config.parts import RewardSpec
from ._core.batch import Batch
from ._core.examples import Layout
from ._core.measure import Measure
from ._core.options import NotNegative, Whole
from ._core.ready import factory
from ._core.verdict import Verdict, has_full_marks
from ._reading.reply import Reply
from ._runtime.loading import loading
from .length import ByCorrectness

if TYPE_CHECKING:
    from ._reading.calls.reading import Exchange

_CONFIDENCE = re.compile(
    r"""<confidence>(?P<block>[^<]{0,200})(?P<closed></confidence>)?
      | \bconfidence(?:\ (?:level|score))?[*_]*+[:：][\s*_$]*+(?P<line>[-+.\d][^\n<]{0,200})""",
    re.IGNORECASE | re.VERBOSE,
)
_PROBABILITY = re.compile(r"[\s*_$]*+(\d{1,3}(?:\.\d{1,20})?|\.\d{1,20}) ?(\\?%)?(?![\w%/]|[.,]\d)")
_ANOTHER_NUMBER = re.compile(r"[^.\d(]{0,12}\d")
"""A second number right after a confidence, which makes it a range or a list: `70-80%`, `0.7 or 0.9`."""


@dataclass(frozen=True)
class ToolUsePenalty(Measure):
    per_error: NotNegative = 0.1
    per_repeat: NotNegative = 0.1
    per_call: NotNegative = 0.0
    free_calls: Whole = 0

    range = (-1.0, 0.0)
    _default_name = "tool_use_penalty"

    def measure(self, batch: Batch) -> list[float]:
        with loading:
            from ._reading.calls.reading import exchanges

        return [max(-1.0, 0.0 - self._charge(exchanges(reply.turns))) for reply in batch.replies]

    def _charge(self, exchanges: Sequence["Exchange"]) -> float:
        made = errors = 0
        for calls, results in exchanges:
            # A result beyond the calls that could be read answers a broken call, or one that forged tags hid.
            made += max(len(calls) + bool(calls.fault), len(results))
            errors += sum(result["is_error"] for result in results)
            if calls.fault and not any(result["is_error"] for result in results[len(calls) :]):
                errors += 1  # a broken call is charged once, whether or not a tool reported it
        extra = max(0, made - self.free_calls)
        return self.per_error * errors + self.per_repeat * _repeats(exchanges) + self.per_call * extra


def _repeats(exchanges: Sequence["Exchange"]) -> int:
    """Count the calls that equal the one before them, and got the same result."""
    count, previous, previous_result, was_forged = 0, None, None, False
    for calls, results in exchanges:
        # With more results than calls, the policy forged some. A result that differs then proves nothing.
        is_forged = len(results) > len(calls) + bool(calls.fault)
        for at, call in enumerate(calls):
            result = results[at]["content"] if at < len(results) else None
            if call == previous and (result == previous_result or is_forged or was_forged):
                count += 1
            previous, previous_result, was_forged = call, result, is_forged
    return count


TOOL_USE_PENALTY = ToolUsePenalty()


@factory
def get_tool_use_penalty(
    per_error: float = 0.1,
    per_repeat: float = 0.1,
    per_call: float = 0.0,
    free_calls: int = 0,
    *,
    name: str | None = None,
) -> ToolUsePenalty:
    """Build a penalty for failed, repeated and surplus tool calls. A call never raises the score.

    Args:
        per_error: The penalty for each call that fails, or that is too broken to read.
        per_repeat: The penalty for each call with the same arguments and the same result as the one before it.
        per_call: The penalty for each call beyond `free_calls`.
        free_calls: How many calls are exempt from `per_call`.
        name: The name of this reward in the trainer's logs.

    Returns:
        A reward function that gives each completion minus the sum of its penalties, from -1 to 0.

    >>> search = "<search>Peru</search><information>A country.</information>"
    >>> get_tool_use_penalty()([search + "Lima", search * 3 + "Lima"])
    [0.0, -0.2]
    """
    return ToolUsePenalty(**locals())


class Calibration(ByCorrectness):
    range = (-1.0, 1.0)

    @property
    def layouts(self) -> Sequence[Layout]:
        plain = [Layout("", "\n"), Layout("<think>\n", "\n</think>\n<answer>", "</answer>"), *super().layouts]
        return [one._replace(closing=one.closing + "\n<confidence>0.9</confidence>") for one in plain]

    def verdicts(self, batch: Batch) -> list[Verdict]:
        rows = zip(self.score_only_part(batch), batch.replies, strict=True)
        return [self._with_value(verdict, _calibration(verdict, reply)) for verdict, reply in rows]


def _calibration(verdict: Verdict, reply: Reply) -> float:
    correct = float(has_full_marks(verdict))
    confidence = _confidence_in(reply.final)
    if confidence is None or not (correct or _has_an_answer(verdict, reply)):
        return -1.0
    return correct - (confidence - correct) ** 2


def _has_an_answer(verdict: Verdict, reply: Reply) -> bool:
    """Whether the reply gave an answer, right or wrong.

    A grader that returns only a number does not report the answer that it found, so then the reply is searched.
    """
    if verdict.answer is None and verdict.reason in ("", "wrong", "partial"):
        return reply.answer is not None
    if not verdict.answer or _CONFIDENCE.match(verdict.answer):  # the grader took the confidence for the answer
        return False
    return verdict.reason not in ("no_answer", "several_answers")


def _confidence_in(text: str) -> float | None:
    """Return the one confidence from 0 to 1 that a text states, or `None`."""
    statements = _CONFIDENCE.finditer(text)
    first, second = next(statements, None), next(statements, None)
    if first is None or second is not None or not (first["line"] or first["closed"]):
        return None
    stated = first["line"] or first["block"]
    number = _PROBABILITY.match(stated)
    if not number or _ANOTHER_NUMBER.match(stated, number.end()):
        return None
    confidence = float(number[1]) / (100 if number[2] else 1)
    return confidence if confidence <= 1 else None


CALIBRATION = Calibration()


@factory
def get_calibration_reward(correct: RewardSpec | None = None, *, name: str | None = None) -> Calibration:
    r"""Build a reward for a correct answer and for a stated confidence that is well calibrated.

    The score is `c - (q - c)²`, where `c` is 1 for a correct answer and 0 for a wrong one, and `q` is the confidence.
    The reply states its confidence after its reasoning, as `<confidence>0.7</confidence>` or `Confidence: 70%`. From
    RLCR (Damani et al., 2025, arXiv:2507.16806).

    Args:
        correct: The reward that decides whether an answer is correct, by giving it its top score. By default, it is the
            correctness reward in the same configuration, or else `accuracy_reward`.
        name: The name of this reward in the trainer's logs.

    Returns:
        A reward function that scores each completion from -1 to 1. A reply scores -1 if it has no answer, or does not
        state exactly one confidence from 0 to 1.

    >>> replies = [r"\boxed{7} <confidence>0.5</confidence>", r"\boxed{8} <confidence>0.5</confidence>", r"\boxed{7}"]
    >>> get_calibration_reward()(replies, solution=[7] * 3)
    [0.75, -0.25, -1.0]
    """
    return Calibration(**locals())
