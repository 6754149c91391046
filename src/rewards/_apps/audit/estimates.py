"""pass@k, majority votes and their intervals. Problems are the unit, since samples of one are not independent."""

from typing import Any, NamedTuple

import numpy as np

Array = np.ndarray[Any, Any]
Interval = tuple[float, float]

MAX_K = 4096
_Z = 1.959964


class Estimate(NamedTuple):
    value: float
    interval: Interval
    problems: int


def estimate(total: float, squares: float, problems: int) -> Estimate:
    """The mean of values from 0 to 1, with a 95% interval, from their sum and the sum of their squares.

    As in Agresti and Coull's interval, about two made-up problems are added at each end. Without them, ten problems
    that are all solved would give an interval of no width.
    """
    count = problems + _Z**2
    centre = (total + _Z**2 / 2) / count
    margin = _Z * (max(0.0, (squares + _Z**2 / 2) / count - centre**2) / count) ** 0.5
    return Estimate(total / problems, (max(0.0, centre - margin), min(1.0, centre + margin)), problems)


def pass_at_each(samples: Array, right: Array) -> list[Estimate]:
    """For each k from 1: the mean of `1 - C(n - c, k) / C(n, k)` over the problems that have k samples or more."""
    most = min(int(samples.max()), MAX_K)
    totals, squares, problems = np.zeros(most), np.zeros(most), np.zeros(most, int)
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
    """One entry for each answer that was given to each problem."""

    problem: Array
    cast: Array
    right: Array
    """How many of those samples are right."""
    first: Array
    """The first sample that gave it."""


def count_votes(problem: Array, vote_key: Array, is_right: Array) -> Votes:
    """A ballot of 0 is no answer, which casts no vote."""
    cast = np.flatnonzero(vote_key)
    order = cast[np.lexsort((vote_key[cast], problem[cast]))]
    is_new = np.ones(len(order), bool)
    is_new[1:] = (problem[order][1:] != problem[order][:-1]) | (vote_key[order][1:] != vote_key[order][:-1])
    answer, first = np.cumsum(is_new) - 1, order[is_new]
    return Votes(problem[first], np.bincount(answer), np.bincount(answer, is_right[order]), first)


def majority(votes: Votes, can_vote: Array) -> Estimate:
    """How often the answer with most votes is right. A tie counts as a fair draw, and no answer at all as wrong."""
    most = np.zeros(len(can_vote), int)
    np.maximum.at(most, votes.problem, votes.cast)
    leads = votes.cast == most[votes.problem]
    leaders = np.bincount(votes.problem[leads], minlength=len(most))
    right = np.bincount(votes.problem[leads], (votes.right / votes.cast)[leads], len(most))
    values = (right / np.maximum(leaders, 1))[can_vote]
    return estimate(float(values.sum()), float((values**2).sum()), len(values))
