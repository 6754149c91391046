"""Grade a batch row by row, handle faults as `errors` describes, and turn each result of `grade` into a verdict."""

import dataclasses
import inspect
import math
import numbers
from collections.abc import Sequence
from typing import Any, Protocol

from rewards._reading.reply import Reply
from rewards._runtime.coroutines import run_together

from .batch import Batch
from .errors import NotApplicable, excuse, warn_once
from .references import Needs, is_for_another
from .verdict import Verdict

_TOLERANCE = 1e-9


class GradesRows(Protocol):
    """The part of `Grader` that this module calls."""

    @property
    def __name__(self) -> str: ...
    @property
    def range(self) -> tuple[float, float]: ...
    @property
    def _bad_reference(self) -> str: ...
    @property
    def _reference_columns(self) -> Needs: ...
    def references(self, batch: Batch) -> list[Any]: ...
    def grade(self, reply: Reply, reference: Any) -> Any: ...
    def _is_finished(self, reply: Reply) -> bool: ...
    def _logged_gold(self, reference: Any) -> str | None: ...


def references_of(grader: GradesRows, batch: Batch) -> list[Any]:
    """Return each row's reference, or a `ValueError`. It is `NotApplicable` if the row is meant for another reward."""
    references = grader.references(batch)
    for at, fault in enumerate(references):
        if isinstance(fault, ValueError) and not isinstance(fault, NotApplicable):
            is_empty = any(column.value_in(batch.row(at)) is None for column in grader._reference_columns)
            if is_empty and is_for_another(batch, at):
                references[at] = NotApplicable(str(fault))
    return references


def refusal(grader: GradesRows, fault: ValueError) -> str:
    """Return the reason for a row with no usable reference. A fault of the data gives one warning."""
    if isinstance(fault, NotApplicable):
        return "not_applicable"
    warn_once(str(fault), f"{grader.__name__} gives a row None ({fault}). `rewards check` lists such rows.")
    return grader._bad_reference


def grade_rows(grader: GradesRows, replies: Sequence[Reply], references: Sequence[Any]) -> list[Verdict]:
    """Call `grade` for each finished reply with a usable reference. Its coroutines run concurrently."""
    results: list[Any] = []
    unsettled = []
    for reply, reference in zip(replies, references, strict=True):
        try:
            if isinstance(reference, ValueError):
                result = Verdict(None, refusal(grader, reference))
            elif grader._is_finished(reply):
                result = grader.grade(reply, reference)
            else:
                result = Verdict(lowest(grader.range), "unfinished_reasoning", gold=grader._logged_gold(reference))
        except Exception as error:
            result = _failed(grader, error, reference)
        if type(result) is not Verdict:
            unsettled.append(len(results))
        results.append(result)
    if waiting := [at for at in unsettled if inspect.isawaitable(results[at])]:
        for at, result in zip(waiting, run_together([results[at] for at in waiting]), strict=True):
            results[at] = result
    for at in unsettled:
        try:
            if isinstance(results[at], BaseException):
                raise results[at]
            results[at] = as_verdict(results[at], grader.range)
        except Exception as error:
            results[at] = _failed(grader, error, references[at])
    return results


def _failed(grader: GradesRows, error: Exception, reference: Any) -> Verdict:
    excuse(error)
    return Verdict(lowest(grader.range), "internal_error", gold=grader._logged_gold(reference))


def as_verdict(result: Any, bounds: tuple[float, float]) -> Verdict:
    """Give a plain number its reason: `correct` at the top of the range, `wrong` at the bottom, else `partial`."""
    if isinstance(result, Verdict):
        return result
    if result is None:  # TRL's convention for a row that a reward does not apply to
        return Verdict(None, "not_applicable")
    if not (isinstance(result, numbers.Real) or hasattr(result, "__float__")) or not math.isfinite(result):
        raise TypeError(f"`grade` must return a finite number or a Verdict, not {result!r:.60}.")
    reward = float(result)
    if is_top(reward, bounds):
        return Verdict(reward, "correct")
    return Verdict(reward, "partial" if reward > lowest(bounds) else "wrong")


def with_correctness(result: Any, bounds: tuple[float, float], *, is_shaping: bool) -> Verdict:
    """Fill in `correct` and `full_marks` for a grader that returns only a value. Its top value means correct."""
    verdict = as_verdict(result, bounds)
    if verdict.reward is None or verdict.correct is not None or verdict.full_marks is not None:
        return verdict
    at_top = is_top(verdict.reward, bounds)
    if type(verdict) is not Verdict:
        return dataclasses.replace(verdict, correct=None if is_shaping else at_top, full_marks=at_top)
    reward, reason, answer, gold = verdict.reward, verdict.reason, verdict.answer, verdict.gold
    return Verdict(reward, reason, answer, gold, correct=None if is_shaping else at_top, full_marks=at_top)


def is_top(reward: float, bounds: tuple[float, float]) -> bool:
    """Whether a reward is the highest value of its range. If the range has no upper bound, 1 or more counts."""
    return reward >= (1.0 if bounds[1] == math.inf else bounds[1]) - _TOLERANCE


def lowest(bounds: tuple[float, float]) -> float:
    """Return the reward for no answer: the lowest value of the range, or 0 if it has no lower bound."""
    return 0.0 if bounds[0] == -math.inf else bounds[0]
