"""A few numbers for each sample: all that the figures, the plot and `keep` need once its text is gone."""

import math
from array import array
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from rewards._core.verdict import Verdict

from .correctness import Outcome
from .estimates import Array

UNGRADED = -1


class CategoryColumn:
    """A column of few different texts."""

    def __init__(self) -> None:
        self.names: dict[str, int] = {}
        self._codes = array("i")

    def extend(self, texts: Iterable[str]) -> None:
        self._codes.extend([self.names.setdefault(text, len(self.names)) for text in texts])

    @property
    def codes(self) -> Array:
        return np.asarray(self._codes)


class RewardColumns:
    """One reward's columns."""

    def __init__(self) -> None:
        self._values, self._right, self._vote_keys, self._can_vote = array("d"), array("b"), array("q"), array("b")
        self.reasons = CategoryColumn()

    def extend(self, verdicts: Sequence[Verdict], outcomes: Sequence[Outcome | None]) -> None:
        self._values.extend([math.nan if verdict.reward is None else verdict.reward for verdict in verdicts])
        self.reasons.extend(verdict.reason for verdict in verdicts)
        self._right.extend([outcome.is_right if outcome else UNGRADED for outcome in outcomes])
        self._vote_keys.extend([hash(outcome.vote_key) if outcome and outcome.vote_key else 0 for outcome in outcomes])
        self._can_vote.extend([outcome is not None and outcome.vote_key is not None for outcome in outcomes])

    def forget_correctness(self) -> None:
        self.right[:] = UNGRADED

    @property
    def values(self) -> Array:
        """NaN stands for `None`."""
        return np.asarray(self._values)

    @property
    def right(self) -> Array:
        """1, 0 or `UNJUDGED`."""
        return np.asarray(self._right)

    @property
    def vote_keys(self) -> Array:
        return np.asarray(self._vote_keys)

    @property
    def can_vote(self) -> Array:
        """Whether its problem is one on which a vote makes sense."""
        return np.asarray(self._can_vote).view(bool)


class PassRates(NamedTuple):
    of_problems: Array
    """NaN for a problem that nothing judged."""
    problem: Array
    """For each sample, its problem."""
    samples: Array
    """For each problem, how many were judged."""


class ScoreTable:
    def __init__(self, weights: dict[str, float]) -> None:
        self.weights = weights
        self.scores = {label: RewardColumns() for label in weights}
        self.groups, self.lengths, self.steps = array("q"), array("q"), array("d")
        self.starts_a_row, self.is_null = array("b"), array("b")
        self.slices = CategoryColumn()
        self.length_unit = "characters"

    def __len__(self) -> int:
        return len(self.groups)

    def add_steps(self, steps: Iterable[Any]) -> None:
        self.steps.extend(map(_number, steps))

    def pass_rates(self) -> PassRates:
        """A sample is right or wrong by the first reward that judges it."""
        right = np.full(len(self), UNGRADED, np.int8)
        for scores in self.scores.values():
            right = np.where(right == UNGRADED, scores.right, right)
        problem = np.unique(np.asarray(self.groups), return_inverse=True)[1]
        samples = np.bincount(problem, right != UNGRADED)
        return PassRates(np.bincount(problem, right == 1) / np.where(samples, samples, np.nan), problem, samples)


def _number(stored: Any) -> float:
    try:
        return value if math.isfinite(value := float(stored)) else math.nan
    except (TypeError, ValueError, OverflowError):
        return math.nan
