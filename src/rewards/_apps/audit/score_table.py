"""Store a few numbers for each sample, so that statistics, plots and `keep` need no completion to stay in memory."""

import math
from array import array
from collections.abc import Container, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from rewards._core.verdict import Verdict
from rewards._engines.signal import UNGRADED, Scores, Signal, signal_of

from .correctness import Outcome
from .estimates import Array


class CategoryColumn:
    """A column of strings with few distinct values, stored as integer codes. `names` maps each string to its code."""

    def __init__(self) -> None:
        self.names: dict[str, int] = {}
        self._codes = array("i")

    def extend(self, texts: Iterable[str]) -> None:
        self._codes.extend([self.names.setdefault(text, len(self.names)) for text in texts])

    @property
    def codes(self) -> Array:
        return np.asarray(self._codes)


class RewardColumns:
    """One reward's results, with one entry per sample in each column."""

    def __init__(self, *, is_shaping: bool) -> None:
        self.is_shaping = is_shaping
        self._grades = array("b")
        self._values, self._right, self._vote_keys, self._can_vote = array("d"), array("b"), array("q"), array("b")
        self.reasons = CategoryColumn()

    def extend(self, verdicts: Sequence[Verdict], outcomes: Sequence[Outcome | None], grades: Iterable[int]) -> None:
        self._grades.extend(grades)
        self._values.extend([math.nan if verdict.reward is None else verdict.reward for verdict in verdicts])
        self.reasons.extend(verdict.reason for verdict in verdicts)
        self._right.extend([outcome.is_right if outcome else UNGRADED for outcome in outcomes])
        self._vote_keys.extend([hash(outcome.vote_key) if outcome and outcome.vote_key else 0 for outcome in outcomes])
        self._can_vote.extend([outcome is not None and outcome.vote_key is not None for outcome in outcomes])

    def forget_correctness(self) -> None:
        """Mark every sample as ungraded, because the reward has turned out not to measure correctness."""
        self.right[:] = self.grades[:] = UNGRADED
        self.is_shaping = True

    @property
    def grades(self) -> Array:
        """Each sample's grade for the signal, which also tells a wrong attempt from no answer."""
        return np.asarray(self._grades)

    @property
    def values(self) -> Array:
        """Each sample's reward, with NaN for `None`."""
        return np.asarray(self._values)

    @property
    def right(self) -> Array:
        """Each sample's correctness: 1, 0 or `UNGRADED`."""
        return np.asarray(self._right)

    @property
    def vote_keys(self) -> Array:
        """A hash of each sample's answer, or 0 if the sample casts no vote."""
        return np.asarray(self._vote_keys)

    @property
    def can_vote(self) -> Array:
        """Whether each sample is graded and its problem has a single correct answer, so that a vote makes sense."""
        return np.asarray(self._can_vote).view(bool)


class PassRates(NamedTuple):
    of_problems: Array
    """Each problem's fraction of correct samples, or NaN if none of its samples was graded."""
    problem: Array
    """The index of each sample's problem."""
    samples: Array
    """Each problem's number of graded samples."""


class ScoreTable:
    """The results of a whole run, with one entry per sample in each column.

    Attributes:
        scores: Each reward's columns, by label.
        groups: The id of the sample's group.
        problems: The id of the sample's problem, which is the same at every training step.
        lengths: The completion's length in `length_unit`. It is filled only for a plot.
        steps: The training step, or NaN if it is not known. It is filled only for a plot.
        starts_a_row: Whether the sample is the first of its input row, which may hold a list of samples.
        is_null: Whether the completion is null or empty.
        slices: The sample's value in the `by` column, if there is one.
    """

    def __init__(self, weights: dict[str, float], correctness_rewards: Container[str]) -> None:
        self.weights = weights
        self.scores = {label: RewardColumns(is_shaping=label not in correctness_rewards) for label in weights}
        self.groups, self.problems, self.lengths, self.steps = array("q"), array("q"), array("q"), array("d")
        self.starts_a_row, self.is_null = array("b"), array("b")
        self.slices = CategoryColumn()
        self.length_unit = "characters"

    def __len__(self) -> int:
        return len(self.groups)

    def add_steps(self, steps: Iterable[Any]) -> None:
        self.steps.extend(map(_number, steps))

    def signal(self, rows: Array) -> Signal:
        """Return what the mix teaches on the samples whose indices are `rows`."""
        rewards = [
            Scores(label, self.weights[label], scores.values[rows], scores.grades[rows], scores.is_shaping)
            for label, scores in self.scores.items()
        ]
        return signal_of(np.asarray(self.groups)[rows], rewards)

    def pass_rates(self) -> PassRates:
        """Return each problem's pass rate. If several rewards grade a sample's correctness, the first one decides."""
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
