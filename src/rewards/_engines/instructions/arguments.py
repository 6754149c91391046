"""The types of the rules' arguments, and the comparisons that they name."""

from typing import Annotated, Literal

from rewards._core.options import Must

Relation = Literal["less than", "at least"]
Quantifier = Literal["at least", "at most", "around"]
Letter = Annotated[str, Must("one character", max_length=1)]
Phrase = Annotated[str, Must("more than whitespace", pattern=r"\S")]


def holds(count: int, relation: Relation, bound: int) -> bool:
    """Return whether a count is less than, or at least, the bound. IFEval and IFEvalG compare this way."""
    return count < bound if relation == "less than" else count >= bound


def is_within(count: int, quantifier: Quantifier, bound: int, leeway: int) -> bool:
    """Compare a count with a bound as RLVR-IFeval does. `leeway` is the difference that "around" allows."""
    if quantifier == "around":
        return abs(count - bound) <= leeway
    return count >= bound if quantifier == "at least" else count <= bound
