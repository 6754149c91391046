"""Compare a parsed answer with a parsed gold, using the rule in `rules` that fits their types."""

from .rules import choices, equations, lists, quantities, ranges
from .rules.base import Rule, in_order
from .scalars import Algebra, Rounding, Scalars
from .values import (
    Bracketed,
    Call,
    Choice,
    Matrix,
    Named,
    Numeral,
    Quantity,
    Ratio,
    Relation,
    Rounded,
    Scalar,
    Several,
    Value,
)

_RULES: dict[type, Rule] = {
    Choice: choices.match,
    Several: lists.match_lists,
    Named: equations.match_named,
    Relation: equations.match_relations,
    Quantity: quantities.match_units,
    Rounded: quantities.match_rounded,
    Bracketed: lists.match_ordered,
    Matrix: lists.match_ordered,
    Ratio: quantities.match_ratios,
    Numeral: quantities.match_numerals,
}
"""The rule for each type of value. The first entry whose type is that of the answer or of the gold is used."""


class Comparison:
    """Compares an answer with a gold. Both must have been through `reduce`.

    A comparison raises `TooLarge` when it exceeds a limit. It raises `NeedsAlgebra` if it needs computer algebra and
    `algebra` was not given. `asked` is the rounding that the question asks for, if any.
    """

    def __init__(self, rel_tol: float = 0.0, algebra: Algebra | None = None, asked: Rounding | None = None) -> None:
        self.scalars = Scalars(rel_tol, algebra, asked)

    def exact(self) -> "Comparison":
        """Return a new comparison with no tolerance, which is what `reduce` needs."""
        return Comparison(0.0, self.scalars.algebra)

    def approximate(self) -> "Comparison":
        """Return a new comparison that takes any gold of two or more digits to be rounded."""
        comparison = self.exact()
        comparison.scalars.gold_is_rounded = True
        return comparison

    def match(self, answer: Value, gold: Value) -> bool:
        self.scalars.calculator.spend(2)
        if answer == gold or choices.differ_only_in_case(answer, gold):
            return True
        if isinstance(answer, Call) and isinstance(gold, Call) and answer.name == gold.name == "C":
            return in_order(self, answer.args, gold.args)  # `C(5, 2)` may be a point, so it is not evaluated
        if isinstance(answer, Scalar) and isinstance(gold, Scalar):
            return self.scalars.match(answer, gold)
        if (same := ranges.match(self.scalars, answer, gold)) is not None:
            return same
        rule = next((rule for kind, rule in _RULES.items() if kind in (type(answer), type(gold))), None)
        return rule is not None and rule(self, answer, gold)
