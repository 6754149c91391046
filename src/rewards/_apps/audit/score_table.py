"""A few numbers for each sample, so that statistics, plots and `keep` need no completion to stay in memory."""

from typing import NamedTuple

import numpy as np

from rewards._engines.signal import UNGRADED, Array, Scores, Signal, signal_of

SAMPLE = np.dtype(
    [
        ("group", "i8"),
        ("problem", "i8"),  # unlike the group, it is the same at every training step
        ("slice", "i4"),  # a code for the sample's value in the `by` column
        ("starts_a_row", "?"),  # an input row may hold a list of samples
        ("is_null", "?"),  # the completion is null or empty
    ]
)
SCORE = np.dtype(
    [
        ("value", "f8"),  # NaN stands for `None`
        ("reason", "i4"),  # an index into the reward's reasons
        ("grade", "i1"),  # for the signal, which also tells a wrong attempt from no answer
        ("right", "i1"),  # 1, 0 or `UNGRADED`
        ("can_vote", "?"),  # the sample is graded, and its problem has a single correct answer
        ("vote_key", "i8"),  # a hash of the answer, or 0 if the sample casts no vote
    ]
)


class RewardScores(NamedTuple):
    """One reward's results. `scores` has a `SCORE` for each sample."""

    weight: float
    is_shaping: bool
    reasons: list[str]
    scores: Array


class PassRates(NamedTuple):
    of_problems: Array
    """Each problem's fraction of correct samples, or NaN if none of its samples was graded."""
    problem: Array
    """The index of each sample's problem."""


class ScoreTable(NamedTuple):
    """The results of a run: a `SAMPLE` for each sample, and each reward's scores by its label."""

    samples: Array
    rewards: dict[str, RewardScores]

    def select(self, rows: Array) -> "ScoreTable":
        """Return a table of the samples that these indices or this mask choose."""
        rewards = {label: reward._replace(scores=reward.scores[rows]) for label, reward in self.rewards.items()}
        return ScoreTable(self.samples[rows], rewards)

    def signal(self) -> Signal:
        rewards = [
            Scores(label, reward.weight, reward.scores["value"], reward.scores["grade"], reward.is_shaping)
            for label, reward in self.rewards.items()
        ]
        return signal_of(self.samples["group"], rewards)

    def pass_rates(self) -> PassRates:
        """Return each problem's pass rate. If several rewards grade a sample's correctness, the first one decides."""
        right = np.full(len(self.samples), UNGRADED, np.int8)
        for reward in self.rewards.values():
            right = np.where(right == UNGRADED, reward.scores["right"], right)
        problem = np.unique(self.samples["group"], return_inverse=True)[1]
        graded = np.bincount(problem, right != UNGRADED)
        return PassRates(np.bincount(problem, right == 1) / np.where(graded, graded, np.nan), problem)
