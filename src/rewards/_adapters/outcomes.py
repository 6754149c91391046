"""For trainers that take one plain number for a sample, and log a few more."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from .._core.batch import Batch
from .._core.composite import is_right
from .._core.errors import warn_once
from .._core.grader import Grader
from .._core.verdict import Verdict
from ..combine import Scaled, Weighted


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
    mix.require_columns(batch)
    scored = mix.score_parts(batch)
    totals = mix.summed(scored)
    if any(total.reward is None for total in totals):
        warn_once("none_as_zero", "This trainer allows no None, so a row that no reward can grade scores 0.")
    if _has_a_judge(mix):
        right = _rightness(mix, batch, list(zip(mix.parts, scored, strict=True)))
    else:
        right = list(map(is_right, totals, mix.tops(batch)))
    named = dict(zip(mix.labels, scored, strict=True)) if len(scored) > 1 else {}
    parts = [{name: verdicts[at].reward or 0.0 for name, verdicts in named.items()} for at in range(len(batch))]
    return [Outcome(v, v.reward or 0.0, float(bool(r)), p) for v, r, p in zip(totals, right, parts, strict=True)]


def is_judge(grader: Grader) -> bool:
    """Whether its top value means right."""
    return is_judge(grader.reward) if isinstance(grader, Scaled) else list(grader.judges) == [grader]


def _has_a_judge(grader: Grader) -> bool:
    return is_judge(grader) or any(map(_has_a_judge, grader.parts))


def _rightness(grader: Grader, batch: Batch, known: Sequence[tuple[Grader, list[Verdict]]]) -> list[bool | None]:
    """Whether every judge in it that grades a row finds it right. Those in `known` are not asked again."""
    if is_judge(grader):
        verdicts = next((verdicts for other, verdicts in known if other == grader), None) or grader.score(batch)
        pairs = zip(verdicts, grader.tops(batch), strict=True)
        return [None if verdict.reward is None else is_right(verdict, top) for verdict, top in pairs]
    right: list[bool | None] = [None] * len(batch)
    for part, rows in zip(grader.parts, grader.assign(batch), strict=True):
        own = _rightness(part, batch, known) if len(rows) == len(batch) else _rightness(part, batch.select(rows), ())
        for row, found in zip(rows, own, strict=True):
            if found is not None and right[row] is not False:
                right[row] = found
    return right
