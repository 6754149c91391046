"""Convert verdicts for trainers that take one number for each sample, and do not accept `None`."""

from typing import Any, NamedTuple

from rewards._core.batch import Batch
from rewards._core.composite import is_correctness_grader, within
from rewards._core.errors import warn_once
from rewards._core.verdict import Verdict, has_full_marks
from rewards.combine import Weighted


class Outcome(NamedTuple):
    """One sample's result. `score` is the weighted sum of the rewards, with `None` counted as 0."""

    verdict: Verdict
    score: float
    acc: float
    """1.0 if the answer is correct and otherwise 0.0, regardless of format rewards and penalties."""
    parts: dict[str, float]
    """The unweighted value of each reward, by name. Empty if the list has only one reward."""


class Score(dict[str, Any]):
    """The dict that is returned to verl, in which `result[0]` also gives the score.

    verl's `prime` reward manager reads `result[0]`. A `KeyError` there would make the whole batch score 0.
    """

    def __missing__(self, key: object) -> Any:
        if key == 0:
            return self["score"]
        raise KeyError(key)


def outcomes(mix: Weighted, batch: Batch) -> list[Outcome]:
    """Score a batch. `acc` comes from the correctness rewards in the list, or from full marks if it has none."""
    mix._require_columns(batch)
    scored = mix.score_parts(batch)
    totals = mix.summed(scored)
    if any(total.reward is None for total in totals):
        warn_once("none_as_zero", "This trainer allows no None, so a row that no reward can grade scores 0.")
    if any(map(is_correctness_grader, within(mix))):
        right = [bool(total.correct) for total in totals]
    else:
        right = list(map(has_full_marks, totals))
    named = dict(zip(mix.labels, scored, strict=True)) if len(scored) > 1 else {}
    parts = [{name: verdicts[at].reward or 0.0 for name, verdicts in named.items()} for at in range(len(batch))]
    return [Outcome(total, total.reward or 0.0, float(right[at]), parts[at]) for at, total in enumerate(totals)]
