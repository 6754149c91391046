"""The classes of the report that `score` returns, and the statistics in it."""

from dataclasses import dataclass, field

import numpy as np

from rewards._engines.signal import UNGRADED, Signal

from .estimates import Array, Interval, count_votes, majority, pass_at_each
from .score_table import RewardColumns, ScoreTable

SHOWN_CHARS = 120
"""The most characters of an answer, a gold or a completion that a report shows."""


@dataclass
class Example:
    """One scored sample, shown to illustrate a reason or a difference from a logged score."""

    place: str
    answer: str
    gold: str
    ending: str
    """The end of the completion."""
    score: float | None
    logged: float | None = None
    """The score that the input had for this sample, if the example shows a difference."""


@dataclass
class Suspect:
    """A problem whose gold may be wrong, because most samples agree on another answer."""

    place: str
    question: str
    gold: str
    answer: str
    votes: int
    """How many samples gave `answer`."""
    right: int
    """How many samples were accepted as correct."""
    samples: int


@dataclass
class RewardSummary:
    """The statistics of one reward."""

    weight: float
    mean: float | None = None
    """The mean over the samples that did not get `None`."""
    pass_at: dict[str, float] = field(default_factory=dict)
    """For each k, the probability that at least one of k samples is correct. Empty without a correctness reward."""
    majority: float | None = None
    """The majority-vote accuracy: how often a problem's most common answer is correct."""
    intervals: dict[str, Interval] = field(default_factory=dict)
    """The 95% confidence interval, over problems, for each k of `pass_at` and for `"majority"`."""
    problems: dict[str, int] = field(default_factory=dict)
    """The number of problems behind each estimate, with the same keys as `intervals`."""
    unscored: int = 0
    """How many samples got `None`."""
    no_variance: float | None = None
    """The fraction of groups in which all samples score the same, so that this reward gives GRPO no learning signal."""
    reasons: dict[str, int] = field(default_factory=dict)
    """How many samples got each reason, the most common first."""
    examples: dict[str, list[Example]] = field(default_factory=dict)
    """The first few samples with each reason."""
    suspected: int = 0
    """How many problems have a suspect gold."""
    suspects: list[Suspect] = field(default_factory=list)
    """The first `limit` problems with a suspect gold, the most unanimous first."""
    compared: int = 0
    """How many samples came with a logged score for this reward."""
    differing: int = 0
    """How many samples now score differently from their logged score."""
    differences: list[Example] = field(default_factory=list)
    """The first few samples that score differently."""


@dataclass
class ScoreReport:
    """The result of `score`."""

    rows: int
    """The number of completions. An input row that holds a list of them counts once for each."""
    groups: int
    """The number of groups that have two or more completions."""
    rewards: dict[str, RewardSummary]
    weighted_mean: float
    """The mean of the weighted sum of the rewards, in which `None` counts as 0."""
    null_completions: int = 0
    """How many completions are null or empty. They are scored as giving no answer."""
    by_column: str | None = None
    by: dict[str, "ScoreReport"] = field(default_factory=dict)
    """A report for each value of the column `by_column`."""
    kept_problems: int | None = None
    kept_rows: int | None = None
    notes: list[str] = field(default_factory=list)
    signal: Signal = field(default_factory=Signal)
    """What the weighted sum of the rewards teaches."""


def figures(table: ScoreTable, rows: Array) -> ScoreReport:
    """Return the statistics of the samples whose indices are `rows`. Examples and suspects are not filled in."""
    groups = np.asarray(table.groups)[rows]
    _, first, problem, sizes = np.unique(groups, return_index=True, return_inverse=True, return_counts=True)
    group_count = int((sizes > 1).sum())
    report = ScoreReport(len(rows), group_count, {}, 0.0, int(np.asarray(table.is_null)[rows].sum()))
    report.signal = table.signal(rows)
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
    """Add pass@k and majority-vote accuracy to `summary`. `problem` holds the problem index of each of the `rows`."""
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


def typical_k(summary: RewardSummary) -> int:
    """Return the largest k for which at least half of the problems have k samples."""
    return max(int(k) for k in summary.pass_at if 2 * summary.problems[k] >= summary.problems["1"])


def figures_by_slice(table: ScoreTable) -> dict[str, ScoreReport]:
    """Return the statistics for each value of the `by` column."""
    codes = table.slices.codes
    parts = np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes))[:-1])
    return {name: figures(table, parts[table.slices.names[name]]) for name in sorted(table.slices.names, key=_sort_key)}


def _sort_key(name: str) -> tuple[float, str]:
    """Sort numbers first, by value, and then other names alphabetically."""
    try:
        return min(np.inf, float(name)), name
    except ValueError:
        return np.inf, name
