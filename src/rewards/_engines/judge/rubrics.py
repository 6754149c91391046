"""Read a rubric in any of the layouts that data sets use, and compute its score."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from rewards._core.columns import Column, is_null, is_sequence
from rewards._reading.literals import read_literal

from .prompt import Ruling

MAX_CRITERIA = 1_000

_TEXT = Column("criterion", "description", "question", "criteria")
_POINTS = Column("points", "weight")
_MET_BY = Column("pass_criteria")
_VERDICTS: dict[str, Ruling] = {"yes": "yes", "true": "yes", "no": "no", "false": "no"}
"""The values of `pass_criteria`. YAML reads a bare `NO` as false."""


class Criterion(NamedTuple):
    text: str
    points: float = 1.0
    """Negative for a fault, which lowers the score when it is met."""
    met_by: Ruling = "yes"

    def is_met(self, ruling: Ruling) -> bool:
        """Return whether the judge's ruling meets it. An unclear ruling counts against the reply."""
        return self.points < 0 if ruling == "unclear" else ruling == self.met_by


def score_of(criteria: Sequence[Criterion], met: Sequence[bool]) -> float:
    """Return HealthBench's score, held to 0 to 1: the points of the met criteria over the sum of the positive points.

    >>> score_of([Criterion("a", 6), Criterion("b", 4), Criterion("c", -5)], [True, False, True])
    0.1
    """
    earned = math.fsum(criterion.points for criterion, is_met in zip(criteria, met, strict=True) if is_met)
    return max(0.0, earned / positive_points(criteria))


def positive_points(criteria: Sequence[Criterion]) -> float:
    return math.fsum(criterion.points for criterion in criteria if criterion.points > 0)


def read_rubric(cell: Any) -> tuple[Criterion, ...]:
    """Return the criteria in a cell, which may be stored as text. Raises `ValueError` if they cannot give a score.

    >>> read_rubric('[["Is it polite?", 80], {"question": "Is it long?", "pass_criteria": "NO"}]')
    (Criterion(text='Is it polite?', points=80.0, met_by='yes'), Criterion(text='Is it long?', points=1.0, met_by='no'))
    """
    if isinstance(cell, str) and cell.lstrip().startswith("["):
        try:
            cell = read_literal(cell.strip())[0]
        except ValueError:
            raise ValueError("the rubric is text that cannot be read as a list") from None
    if not is_sequence(cell):
        raise ValueError("the rubric is not a list of criteria")
    if len(items := list(cell)) > MAX_CRITERIA:
        raise ValueError(f"the rubric has over {MAX_CRITERIA:,} criteria")
    criteria = tuple(map(_read_criterion, items))
    if not positive_points(criteria):
        raise ValueError("the rubric has no criterion with positive points")
    return criteria


def _read_criterion(item: Any) -> Criterion:
    """Read a text, a pair of a text and its points, or an object."""
    text, points, met_by = item, None, None
    if isinstance(item, Mapping):
        text, points, met_by = _TEXT.value_in(item), _POINTS.value_in(item), _MET_BY.value_in(item)
    elif is_sequence(item) and len(parts := list(item)) in (2, 3):  # a `Criterion` has the third part
        text, points, met_by = [*parts, None][:3]
    if not isinstance(text, str) or is_null(text):
        raise ValueError(f"a criterion has no text, on its own or under {', '.join(f'`{name}`' for name in _TEXT)}")
    if (verdict := _VERDICTS.get("yes" if met_by is None else str(met_by).strip().lower())) is None:
        raise ValueError("a criterion's `pass_criteria` is neither YES nor NO")
    return Criterion(text, 1.0 if is_null(points) else _read_points(points), verdict)


def _read_points(stored: Any) -> float:
    """Read a number, or a number as text. Arrow stores both parts of a pair as text."""
    try:
        points = float(stored)
    except (TypeError, ValueError):
        points = math.nan
    if not math.isfinite(points):
        raise ValueError("a criterion's points are not a finite number")
    return points
