"""When an answer is the gold: pick the rule for their kinds. The rules are in `rules`."""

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
"""The first of these kinds that either side is of decides which rule applies."""


class Comparison:
    """One answer against one gold, both reduced. Raises `TooLarge`, and `NeedsAlgebra` unless `algebra` is given."""

    def __init__(self, rel_tol: float = 0.0, algebra: Algebra | None = None, asked: Rounding | None = None) -> None:
        self.scalars = Scalars(rel_tol, algebra, asked)

    def exact(self) -> "Comparison":
        """One without tolerance, for reducing a value."""
        return Comparison(0.0, self.scalars.algebra)

    def match(self, answer: Value, gold: Value) -> bool:
        self.scalars.calculator.spend(2)
        if answer == gold or choices.differ_only_in_case(answer, gold):
            return True
        if isinstance(answer, Call) and isinstance(gold, Call) and answer.name == gold.name == "C":
            return in_order(self, answer.args, gold.args)  # they may be points, and not counts
        if isinstance(answer, Scalar) and isinstance(gold, Scalar):
            return self.scalars.match(answer, gold)
        if (same := ranges.match(self.scalars, answer, gold)) is not None:
            return same
        rule = next((rule for kind, rule in _RULES.items() if kind in (type(answer), type(gold))), None)
        return rule is not None and rule(self, answer, gold)
