"""For trainers that take one plain number for a sample, and log a few more."""

from typing import Any, NamedTuple

from rewards._core.batch import Batch
from rewards._core.composite import is_correctness_grader, within
from rewards._core.errors import warn_once
from rewards._core.verdict import Verdict, has_full_marks
from rewards.combine import Weighted


class Outcome(NamedTuple):
    verdict: Verdict
    score: float
    acc: float
    """1.0 if the answer is right, whatever else the score holds."""
    parts: dict[str, float]
    """Each reward of the list before its weight, if there are several."""


class Score(dict[str, Any]):
    """verl's result. Its `prime` manager reads item 0, and would zero a whole batch over a `KeyError`."""

    def __missing__(self, key: object) -> Any:
        if key == 0:
            return self["score"]
        raise KeyError(key)


def outcomes(mix: Weighted, batch: Batch) -> list[Outcome]:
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
    return [Outcome(v, v.reward or 0.0, float(r), p) for v, r, p in zip(totals, right, parts, strict=True)]
