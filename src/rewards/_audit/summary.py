"""What `score` reports, gathered batch by batch in a few bytes for each group."""

import math
from array import array
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from .._core.batch import Batch
from .._core.display import storable
from .._core.verdict import Verdict
from .chunks import Chunk

EXAMPLES = 3
SHOWN_CHARS = 120
_DIFFERENCES_KEPT = 10
_LOGGED_PRECISION = 1e-5  # a trainer logs 32-bit floats


@dataclass
class Example:
    place: str
    answer: str
    gold: str
    ending: str
    """The end of the completion."""
    score: float | None
    logged: float | None = None


@dataclass
class RewardSummary:
    weight: float
    mean: float | None = None
    unscored: int = 0
    """Rows that got `None`."""
    no_variance: float | None = None
    """The share of groups in which every row scores the same, and from which this reward therefore teaches nothing."""
    reasons: dict[str, int] = field(default_factory=dict)
    examples: dict[str, list[Example]] = field(default_factory=dict)
    compared: int = 0
    """Rows that came with a logged score."""
    differing: int = 0
    differences: list[Example] = field(default_factory=list)


@dataclass
class ScoreReport:
    rows: int
    groups: int
    """Those of two or more rows."""
    rewards: dict[str, RewardSummary]
    weighted_mean: float
    """Of the weighted sum, in which `None` counts as 0."""


class Tally:
    def __init__(self, weights: dict[str, float]) -> None:
        self._summaries = {label: RewardSummary(weight) for label, weight in weights.items()}
        self._rows = 0
        self._sums = dict.fromkeys(weights, 0.0)
        self._group_numbers: dict[int, int] = {}
        self._has_several = bytearray()
        self._first = {label: array("d") for label in weights}
        self._varies = {label: bytearray() for label in weights}

    def add(self, chunk: Chunk, batch: Batch, scored: dict[str, list[Verdict]], logged: dict[str, list[Any]]) -> None:
        self._rows += len(batch)
        numbers = [self._number(group) for group in chunk.groups]
        for label, verdicts in scored.items():
            summary, values = self._summaries[label], [verdict.reward for verdict in verdicts]
            self._sums[label] += math.fsum(filter(None, values))
            summary.unscored += values.count(None)
            self._add_variance(label, numbers, values)
            for row, verdict in enumerate(verdicts):
                if verdict.reason:
                    summary.reasons[verdict.reason] = summary.reasons.get(verdict.reason, 0) + 1
                    if len(kept := summary.examples.setdefault(verdict.reason, [])) < EXAMPLES:
                        kept.append(_example(chunk, batch, verdict, row))
            for row, stored in enumerate(logged.get(label, [])):
                is_score, old = _as_score(stored)
                summary.compared += is_score
                if is_score and _differ(old, values[row]):
                    summary.differing += 1
                    if len(summary.differences) < _DIFFERENCES_KEPT:
                        summary.differences.append(_example(chunk, batch, verdicts[row], row, old))

    def _number(self, group: int | None) -> int | None:
        if group is None:
            return None
        number = self._group_numbers.setdefault(group, len(self._group_numbers))
        if number == len(self._has_several):
            self._has_several.append(False)
        else:
            self._has_several[number] = True
        return number

    def _add_variance(self, label: str, numbers: list[int | None], values: list[float | None]) -> None:
        first, varies = self._first[label], self._varies[label]
        for number, value in zip(numbers, values, strict=True):
            if number == len(first):
                first.append(value or 0.0)
                varies.append(False)
            elif number is not None and first[number] != (value or 0.0):
                varies[number] = True

    def report(self) -> ScoreReport:
        groups = sum(self._has_several)
        for label, summary in self._summaries.items():
            scored = self._rows - summary.unscored
            summary.mean = self._sums[label] / scored if scored else None
            summary.no_variance = 1 - sum(self._varies[label]) / groups if groups else None
            summary.reasons = dict(Counter(summary.reasons).most_common())
        total = sum(self._sums[label] * summary.weight for label, summary in self._summaries.items())
        return ScoreReport(self._rows, groups, self._summaries, total / self._rows)


def _example(chunk: Chunk, batch: Batch, verdict: Verdict, row: int, logged: float | None = None) -> Example:
    answer, gold = (
        storable(text)[:SHOWN_CHARS] for text in (verdict.answer, verdict.gold or batch.row(row).get("solution"))
    )
    ending = batch.replies[row].text[-SHOWN_CHARS:]
    return Example(chunk.records[row].place, answer, gold, ending, verdict.reward, logged)


def _as_score(stored: Any) -> tuple[bool, float | None]:
    """Whether a stored value is a score at all, since a column such as `length` may only share a reward's name."""
    try:
        value = math.nan if stored in (None, "") else float(stored)
    except (TypeError, ValueError, OverflowError):
        return False, None
    is_a_count = abs(value) > 2 and str(stored).isdigit()
    return not (math.isinf(value) or is_a_count), None if math.isnan(value) else value


def _differ(old: float | None, new: float | None) -> bool:
    if old is None or new is None:
        return old is not new
    return not math.isclose(old, new, rel_tol=_LOGGED_PRECISION, abs_tol=_LOGGED_PRECISION)
