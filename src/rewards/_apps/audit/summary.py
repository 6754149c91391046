"""What `score` reports, and its figures for any part of the ledger."""

from dataclasses import dataclass, field

import numpy as np

from .estimates import Array, Interval, count_votes, majority, pass_at_each
from .score_table import UNGRADED, RewardColumns, ScoreTable

SHOWN_CHARS = 120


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
class Suspect:
    """A problem on which most samples agree on an answer that is not the gold."""

    place: str
    question: str
    gold: str
    answer: str
    votes: int
    right: int
    samples: int


@dataclass
class RewardSummary:
    weight: float
    mean: float | None = None
    pass_at: dict[str, float] = field(default_factory=dict)
    """For each k, the chance that one of k samples is right. Empty for a reward with no right answer."""
    majority: float | None = None
    """How often the most common answer is right."""
    intervals: dict[str, Interval] = field(default_factory=dict)
    """95%, over problems: for each k, and for `majority`."""
    problems: dict[str, int] = field(default_factory=dict)
    """How many problems each of those rests on."""
    unscored: int = 0
    """Rows that got `None`."""
    no_variance: float | None = None
    """The share of groups in which every row scores the same, and from which this reward therefore teaches nothing."""
    reasons: dict[str, int] = field(default_factory=dict)
    examples: dict[str, list[Example]] = field(default_factory=dict)
    suspected: int = 0
    suspects: list[Suspect] = field(default_factory=list)
    """The first `limit` of those, the most unanimous first."""
    compared: int = 0
    """Rows that came with a logged score."""
    differing: int = 0
    differences: list[Example] = field(default_factory=list)


@dataclass
class ScoreReport:
    rows: int
    """Completions: a row that holds a list counts once for each."""
    groups: int
    """Those of two or more rows."""
    rewards: dict[str, RewardSummary]
    weighted_mean: float
    """Of the weighted sum, in which `None` counts as 0."""
    null_completions: int = 0
    """Null or empty ones, which score as no answer."""
    by_column: str | None = None
    by: dict[str, "ScoreReport"] = field(default_factory=dict)
    """The figures for each value of that column."""
    kept_problems: int | None = None
    kept_rows: int | None = None
    notes: list[str] = field(default_factory=list)


def figures(table: ScoreTable, rows: Array) -> ScoreReport:
    """The report on these samples, without its examples."""
    groups = np.asarray(table.groups)[rows]
    _, first, problem, sizes = np.unique(groups, return_index=True, return_inverse=True, return_counts=True)
    group_count = int((sizes > 1).sum())
    report = ScoreReport(len(rows), group_count, {}, 0.0, int(np.asarray(table.is_null)[rows].sum()))
    for label, scores in table.scores.items():
        summary = report.rewards[label] = RewardSummary(table.weights[label])
        summary.unscored = int(np.isnan(scores.values[rows]).sum())
        values = np.nan_to_num(scores.values[rows])
        total = float(values.sum())
        summary.mean = total / (len(rows) - summary.unscored) if summary.unscored < len(rows) else None
        report.weighted_mean += summary.weight * total / len(rows)
        if group_count:
            summary.no_variance = 1 - len(np.unique(problem[values != values[first][problem]])) / group_count
        names, (codes, counts) = list(scores.reasons.names), np.unique(scores.reasons.codes[rows], return_counts=True)
        summary.reasons = {names[codes[at]]: int(counts[at]) for at in np.argsort(-counts, kind="stable")}
        summary.reasons.pop("", None)
        if (is_graded := scores.right[rows] != UNGRADED).any():
            _add_estimates(summary, scores, rows[is_graded], problem[is_graded])
    return report


def _add_estimates(summary: RewardSummary, scores: RewardColumns, rows: Array, problem: Array) -> None:
    right, samples = scores.right[rows], np.bincount(problem)
    counts = np.bincount(problem, right).astype(int)
    estimates = {str(k): one for k, one in enumerate(pass_at_each(samples[samples > 0], counts[samples > 0]), 1)}
    summary.pass_at = {k: one.value for k, one in estimates.items()}
    if scores.vote_keys[rows].any():
        votes = count_votes(problem, scores.vote_keys[rows], right)
        estimates["majority"] = majority(votes, np.bincount(problem, scores.can_vote[rows]) > 0)
        summary.majority = estimates["majority"].value
    summary.intervals = {name: one.interval for name, one in estimates.items()}
    summary.problems = {name: one.problems for name, one in estimates.items()}


def figures_by_slice(table: ScoreTable) -> dict[str, ScoreReport]:
    codes = table.slices.codes
    parts = np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes))[:-1])
    return {name: figures(table, parts[table.slices.names[name]]) for name in sorted(table.slices.names, key=_sort_key)}


def _sort_key(name: str) -> tuple[float, str]:
    """Numbers by value, and then the rest by name."""
    try:
        return min(np.inf, float(name)), name
    except ValueError:
        return np.inf, name
