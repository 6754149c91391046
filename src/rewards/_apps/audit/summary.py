"""The classes of the report that `score` returns, and the statistics in it."""

from dataclasses import dataclass, field

import numpy as np

from rewards._core.display import storable
from rewards._engines.signal import UNGRADED, Array, Signal

from .estimates import Interval, count_votes, majority, pass_at_each
from .score_table import ScoreTable

SHOWN_CHARS = 120
"""The most characters of an answer, a gold or a completion that a report shows."""


def shown(value: object) -> str:
    return storable(value)[:SHOWN_CHARS]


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
    cause: str = ""
    """What lies behind the reason, if the reward says: SQLite's error, for example, or why the gold is unusable."""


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
    """What `score` found: each reward's statistics, and what their weighted sum teaches.

    `rewards` has a summary for each reward, with its mean, its reasons and, for a correctness reward, pass@k, the
    majority vote and suspect golds. `signal` says how often the mix misranks replies. `by` has the same figures for
    each value of a column. `rewards score --json` prints these fields.
    """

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
    """With `keep`, how many problems and how many input rows were written."""
    notes: list[str] = field(default_factory=list)
    """How a run's logged rewards were treated, and warnings about the files."""
    signal: Signal = field(default_factory=Signal)
    """What the weighted sum of the rewards teaches."""


def figures(table: ScoreTable) -> ScoreReport:
    """Return the statistics of a table. Examples and suspects are not filled in."""
    _, first, problem, sizes = np.unique(
        table.samples["group"], return_index=True, return_inverse=True, return_counts=True
    )
    rows, groups = len(table.samples), int((sizes > 1).sum())
    report = ScoreReport(rows, groups, {}, 0.0, int(table.samples["is_null"].sum()), signal=table.signal())
    for label, (weight, _, reasons, scores) in table.rewards.items():
        summary = report.rewards[label] = RewardSummary(weight, unscored=int(np.isnan(scores["value"]).sum()))
        values = np.nan_to_num(scores["value"])
        total = float(values.sum())
        summary.mean = total / (rows - summary.unscored) if summary.unscored < rows else None
        report.weighted_mean += weight * total / rows
        if groups:
            summary.no_variance = 1 - len(np.unique(problem[values != values[first][problem]])) / groups
        codes, counts = np.unique(scores["reason"], return_counts=True)
        summary.reasons = {reasons[codes[at]]: int(counts[at]) for at in np.argsort(-counts, kind="stable")}
        summary.reasons.pop("", None)
        if (is_graded := scores["right"] != UNGRADED).any():
            _add_estimates(summary, scores[is_graded], problem[is_graded])
    return report


def _add_estimates(summary: RewardSummary, scores: Array, problem: Array) -> None:
    """Add pass@k and majority-vote accuracy to `summary`, given the score and the problem of each graded sample."""
    samples, right = np.bincount(problem), np.bincount(problem, scores["right"]).astype(int)
    estimates = {str(k): one for k, one in enumerate(pass_at_each(samples[samples > 0], right[samples > 0]), 1)}
    summary.pass_at = {k: one.value for k, one in estimates.items()}
    if scores["vote_key"].any():
        votes = count_votes(problem, scores["vote_key"], scores["right"])
        estimates["majority"] = majority(votes, np.bincount(problem, scores["can_vote"]) > 0)
        summary.majority = estimates["majority"].value
    summary.intervals = {name: one.interval for name, one in estimates.items()}
    summary.problems = {name: one.problems for name, one in estimates.items()}


def typical_k(summary: RewardSummary) -> int:
    """Return the largest k for which at least half of the problems have k samples."""
    return max(int(k) for k in summary.pass_at if 2 * summary.problems[k] >= summary.problems["1"])
