"""Estimate pass@k and majority-vote accuracy, with 95% confidence intervals.

The intervals are computed over problems, not samples, because the samples of one problem are not independent.
"""

from typing import NamedTuple

import numpy as np

from rewards._engines.signal import Array

Interval = tuple[float, float]

MAX_K = 4096
_Z = 1.959964  # the normal quantile for a two-sided 95% interval


class Estimate(NamedTuple):
    """A mean over problems, its 95% confidence interval, and the number of problems."""

    value: float
    interval: Interval
    problems: int


def estimate(total: float, squares: float, problems: int) -> Estimate:
    """Return the mean of values between 0 and 1 with its 95% interval, given their sum and their sum of squares.

    As in the Agresti-Coull interval, about two pseudo-observations of 0 and two of 1 are added. Without them, ten
    problems that are all solved would give an interval of zero width.
    """
    count = problems + _Z**2
    centre = (total + _Z**2 / 2) / count
    margin = _Z * (max(0.0, (squares + _Z**2 / 2) / count - centre**2) / count) ** 0.5
    return Estimate(total / problems, (max(0.0, centre - margin), min(1.0, centre + margin)), problems)


def pass_at_each(samples: Array, right: Array) -> list[Estimate]:
    """Return pass@k for each k from 1 to the size of the largest group, or to `MAX_K` if that is smaller.

    `samples` and `right` hold each problem's number of samples, n, and of correct samples, c. pass@k is the mean of
    `1 - C(n - c, k) / C(n, k)` over the problems that have at least k samples.
    """
    most = min(int(samples.max()), MAX_K)
    totals, squares, problems = np.zeros(most), np.zeros(most), np.zeros(most, int)
    # Each pair (n, c) is encoded as one integer, so that problems with the same pair are computed once.
    base = int(samples.max()) + 1
    for kind, count in zip(*np.unique(samples * base + right, return_counts=True), strict=True):
        n, c = divmod(int(kind), base)
        drawn = np.arange(min(n, most))
        passes = 1 - np.cumprod(np.maximum(n - c - drawn, 0) / (n - drawn))
        totals[drawn] += count * passes
        squares[drawn] += count * passes**2
        problems[drawn] += count
    return list(map(estimate, totals.tolist(), squares.tolist(), problems.tolist()))


class Votes(NamedTuple):
    """Parallel arrays, with one entry for each distinct answer to each problem."""

    problem: Array
    cast: Array
    """How many samples gave the answer."""
    right: Array
    """How many of those samples are correct."""
    first: Array
    """The index of the first sample that gave the answer."""


def count_votes(problem: Array, vote_key: Array, is_right: Array) -> Votes:
    """Count the votes for each answer. Each argument has one entry per sample, and a key of 0 means no answer."""
    cast = np.flatnonzero(vote_key)
    order = cast[np.lexsort((vote_key[cast], problem[cast]))]
    is_new = np.ones(len(order), bool)
    is_new[1:] = (problem[order][1:] != problem[order][:-1]) | (vote_key[order][1:] != vote_key[order][:-1])
    answer, first = np.cumsum(is_new) - 1, order[is_new]
    return Votes(problem[first], np.bincount(answer), np.bincount(answer, is_right[order]), first)


def majority(votes: Votes, can_vote: Array) -> Estimate:
    """Estimate how often a problem's most common answer is correct, over the problems for which `can_vote` is true.

    A tie counts as a uniformly random choice among the tied answers. A problem with no answer at all counts as wrong.
    """
    most = np.zeros(len(can_vote), int)
    np.maximum.at(most, votes.problem, votes.cast)
    leads = votes.cast == most[votes.problem]
    leaders = np.bincount(votes.problem[leads], minlength=len(most))
    right = np.bincount(votes.problem[leads], (votes.right / votes.cast)[leads], len(most))
    values = (right / np.maximum(leaders, 1))[can_vote]
    return estimate(float(values.sum()), float((values**2).sum()), len(values))
