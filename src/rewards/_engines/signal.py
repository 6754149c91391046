"""Measure what a mix of rewards teaches. GRPO learns only from how the weighted totals differ within a group."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from rewards._core.verdict import Verdict
from rewards._reading.reply import Reply

Array = np.ndarray[Any, Any]

UNGRADED, WRONG, RIGHT, NO_ANSWER = -1, 0, 1, 2
"""The grades of a reply. `WRONG` is an attempt: a reply that gives an answer, but not the right one."""

_NO_ANSWER_REASONS = frozenset(("no_answer", "no_code", "no_call", "unfinished_reasoning"))
_TIE = 1e-6  # trainers keep rewards as 32-bit floats, so totals that are closer than this are equal
_WARN_INVERTED, _WARN_GIVES_UP, _WARN_SHAPING = 0.05, 0.5, 0.5


def grade_of(verdict: Verdict, reply: Reply, is_right: bool | None) -> int:
    """Return a reply's grade. If the reward gives no reasons, the reply itself is searched for an answer."""
    if is_right is None:
        return UNGRADED
    if is_right:
        return RIGHT
    if not verdict.reason:
        return NO_ANSWER if reply.answer is None else WRONG
    is_empty = not verdict.answer and not reply.final.strip()
    return NO_ANSWER if is_empty or verdict.reason in _NO_ANSWER_REASONS else WRONG


def is_binary(values: Array) -> bool:
    """Whether every value is 0, 1 or NaN. A plain function that gives any other is taken for a shaping reward."""
    return bool(np.isin(np.nan_to_num(values), (0, 1)).all())


class Scores(NamedTuple):
    """One reward's results, with one entry for each reply."""

    name: str
    weight: float
    values: Array
    """NaN stands for `None`."""
    grades: Array
    is_shaping: bool
    """Whether it is not a correctness reward. It may still have grades, as a cosine reward does."""


@dataclass
class Signal:
    """What a mix of rewards teaches. A figure is `None` if there is no group of the kind that it is about."""

    inverted: float | None = None
    """Of the groups with right and wrong replies, the share where a wrong one has a higher total than a right one."""
    gives_up: float | None = None
    """Of the groups with a wrong attempt and a reply with no answer, the share where no answer beats every attempt."""
    advantage_share: dict[str, float] = field(default_factory=dict)
    """Each reward's covariance with the total over the total's variance, averaged over the groups whose totals differ.

    The shares add up to 1. A negative share means that the other rewards overrule this one.
    """
    groups: dict[str, int] = field(default_factory=dict)
    """The number of groups behind each of the three figures."""
    warnings: list[str] = field(default_factory=list)
    """What is wrong, in words."""


def signal_of(groups: Array, rewards: Sequence[Scores]) -> Signal:
    """Return the signal of a mix. `groups` holds the id of each reply's group.

    As in TRL, `None` adds 0 to a total, and a reply to which every reward gives `None` is left out. The first
    correctness reward that graded a reply decides whether it is right.
    """
    values = np.array([reward.values for reward in rewards], float)
    grades = np.full(len(groups), UNGRADED)
    for reward in sorted(rewards, key=lambda reward: reward.is_shaping):
        grades = np.where(grades == UNGRADED, reward.grades, grades)
    is_scored = ~np.isnan(values).all(axis=0)
    weighted = np.nan_to_num(values[:, is_scored]) * [[reward.weight] for reward in rewards]
    grades, totals = grades[is_scored], weighted.sum(axis=0)
    group = np.unique(groups[is_scored], return_inverse=True)[1]

    worst_right = _best(group, -totals, grades == RIGHT)
    best_wrong = _best(group, totals, (grades == WRONG) | (grades == NO_ANSWER))
    inverted = _compare(weighted, best_wrong, worst_right)
    gives_up = _compare(weighted, _best(group, totals, grades == NO_ANSWER), _best(group, totals, grades == WRONG))
    shares, varied = _advantage_shares(group, weighted)

    signal = Signal(inverted.share, gives_up.share)
    signal.groups = {"inverted": inverted.groups, "gives_up": gives_up.groups, "advantage_share": varied}
    for reward, share in zip(rewards, shares, strict=False):
        signal.advantage_share[reward.name] = signal.advantage_share.get(reward.name, 0.0) + share
    signal.warnings = _warnings(rewards, inverted, gives_up, signal.advantage_share)
    return signal


def _best(group: Array, totals: Array, among: Array) -> Array:
    """Return the index of each group's highest total among the replies of a mask, or -1 if the group has none."""
    rows = np.flatnonzero(among)
    rows = rows[np.argsort(-totals[rows], kind="stable")]
    present, first = np.unique(group[rows], return_index=True)
    best = np.full(group.max(initial=-1) + 1, -1)
    best[present] = rows[first]
    return best


class _Comparison(NamedTuple):
    wins: int
    groups: int
    cause: int
    """The index of the reward that adds most to the winners' leads."""

    @property
    def share(self) -> float | None:
        return self.wins / self.groups if self.groups else None


def _compare(weighted: Array, first: Array, second: Array) -> _Comparison:
    """Count the groups in which the reply `first` has a higher total than `second`, of those that have both."""
    has_both = (first >= 0) & (second >= 0)
    leads = weighted[:, first[has_both]] - weighted[:, second[has_both]]
    wins = leads.sum(axis=0) > _TIE
    return _Comparison(int(wins.sum()), int(has_both.sum()), int(leads[:, wins].sum(axis=1).argmax()))


def _advantage_shares(group: Array, weighted: Array) -> tuple[list[float], int]:
    """Return each reward's mean share of the advantage, and the number of groups whose totals differ."""
    totals, sizes = weighted.sum(axis=0), np.bincount(group)
    everyone = np.ones(len(group), bool)
    varies = totals[_best(group, totals, everyone)] - totals[_best(group, -totals, everyone)] > _TIE
    if not varies.any():
        return [], 0

    def centred(values: Array) -> Array:
        result: Array = values - (np.bincount(group, values) / sizes)[group]
        return result

    advantages = centred(totals)
    variances = np.bincount(group, advantages**2)[varies]
    covariances = (np.bincount(group, centred(values) * advantages)[varies] for values in weighted)
    return [float((one / variances).mean()) for one in covariances], int(varies.sum())


def _warnings(
    rewards: Sequence[Scores], inverted: _Comparison, gives_up: _Comparison, shares: dict[str, float]
) -> list[str]:
    warnings = []
    if (inverted.share or 0) >= _WARN_INVERTED:
        warnings.append(
            f"A wrong reply outranks a right one in {inverted.wins:,} of the {inverted.groups:,} groups that have "
            f"both, mostly because of {rewards[inverted.cause].name}. Lower its weight, or gate it on correctness."
        )
    if (gives_up.share or 0) >= _WARN_GIVES_UP:
        warnings.append(
            f"Giving up wins: a reply with no answer beats every wrong attempt in {gives_up.wins:,} of the "
            f"{gives_up.groups:,} groups that have both, mostly because of {rewards[gives_up.cause].name}. "
            "Gate it on correctness, or add a reward for giving an answer."
        )
    shaping = {one.name: shares[one.name] for one in rewards if one.is_shaping and shares.get(one.name, 0) > 0}
    has_correctness = any(not reward.is_shaping and reward.weight for reward in rewards)
    if has_correctness and sum(shaping.values()) > _WARN_SHAPING + _TIE:
        listed = ", ".join(f"{name} {shaping[name]:.0%}" for name in sorted(shaping, key=lambda name: -shaping[name]))
        warnings.append(
            f"Shaping drives most of the advantage: {listed}. In a group that is all right or all wrong it is the "
            "only signal, however low its weight. Gate it on correctness, or use problems that are sometimes solved."
        )
    return warnings
