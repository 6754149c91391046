"""Compare a parsed answer with a parsed gold, using the rule that fits their types."""

import itertools
from collections import Counter
from collections.abc import Callable, Sequence

from .expressions import exact, minus, over, scaled, substitute, times
from .notation import MIRRORED
from .ranges import match_ranges
from .scalars import Algebra, Rounding, Scalars, infinite_sign, mark_of
from .statements import has_distinct_names, letter_of, spread, unnamed
from .units import conversion, unit_of
from .values import (
    Apply,
    Bracketed,
    Call,
    Choice,
    Matrix,
    Named,
    Number,
    Numeral,
    Quantity,
    Ratio,
    Relation,
    Rounded,
    Scalar,
    Several,
    Symbol,
    Unit,
    Unparsed,
    Value,
    Words,
)

_DOLLARS, _RADIANS = unit_of("dollar"), unit_of("rad")
_HALF_DAYS = (unit_of("a.m."), unit_of("p.m."))
_TEMPERATURES = (unit_of("°C"), unit_of("°F"))
_BARE_LETTERS = frozenset(map(Symbol, "ABCDE"))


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
        if answer == gold or (isinstance(answer, Symbol) and _could_be_choice(gold) and _have_one_letter(answer, gold)):
            return True
        if isinstance(answer, Call) and isinstance(gold, Call) and answer.name == gold.name == "C":
            return self.in_order(answer.args, gold.args)  # `C(5, 2)` may be a point, so it is not evaluated
        if isinstance(answer, Scalar) and isinstance(gold, Scalar):
            return self.scalars.match(answer, gold)
        if (same := match_ranges(self.scalars, answer, gold)) is not None:
            return same
        rule = next((rule for kind, rule in _RULES.items() if kind in (type(answer), type(gold))), None)
        return rule is not None and rule(self, answer, gold)

    def in_order(self, answers: Sequence[Value], golds: Sequence[Value]) -> bool:
        return len(answers) == len(golds) and all(map(self.match, answers, golds))

    def in_any_order(self, answers: Sequence[Value], golds: Sequence[Value]) -> bool:
        """Return whether the answers can be paired one to one with matching golds."""
        given, wanted = Counter(answers), Counter(golds)
        unmatched = list((wanted - given).elements())
        for answer in (given - wanted).elements():
            at = next((k for k, gold in enumerate(unmatched) if self.match(answer, gold)), None)
            if at is None:
                return False
            del unmatched[at]
        return not unmatched


def _could_be_choice(value: Value) -> bool:
    """Return whether this is a capital from A to E, which is taken as a choice even without brackets."""
    return isinstance(value, Symbol) and value in _BARE_LETTERS


def _match_choices(judge: Comparison, answer: Value, gold: Value) -> bool:
    """Compare the choice letters if both sides have one. Otherwise compare the option's value with the other side."""
    if isinstance(answer, Choice) and isinstance(gold, Choice):
        return answer.letter == gold.letter and not _contradicts(judge, answer.option, gold.option)
    if _have_one_letter(answer, gold):
        return True
    if isinstance(gold, Choice):
        return gold.option is not None and not _could_be_choice(answer) and judge.match(answer, gold.option)
    option = answer.option if isinstance(answer, Choice) else None
    return option is not None and not _could_be_choice(gold) and judge.match(option, gold)


def _contradicts(judge: Comparison, answer: Value | None, gold: Value | None) -> bool:
    """Return whether the values given with two equal letters differ. Text may be a paraphrase, so it never does."""
    if answer is None or gold is None or {type(answer), type(gold)} & {Words, Unparsed}:
        return False
    return not judge.match(answer, gold)


def _have_one_letter(answer: Value, gold: Value) -> bool:
    return letter_of(answer).upper() == letter_of(gold).upper()


def _match_named(judge: Comparison, answer: Value, gold: Value) -> bool:
    if not isinstance(answer, Named) or not isinstance(gold, Named):
        if isinstance(answer, Named) and isinstance(answer.value, Relation) and not isinstance(answer.name, Words):
            return False  # `t = x + y = 5` gives a value, and not the equation `x + y = 5`
        return _same_equation(judge, answer, gold) or judge.match(unnamed(answer), unnamed(gold))
    if (value := _under_name(answer, gold.name)) is not None:
        return judge.match(value, gold.value)
    if (answers := spread(answer)) and (golds := spread(gold)):
        return judge.match(answers, golds)
    return _same_equation(judge, answer, gold)


def _under_name(answer: Named, name: Value) -> Value | None:
    """Return the answer's value in terms of the gold's name, or `None` if the two names are incompatible.

    For example, the answer `f(n) = 2n` under the name `f(x)` is `2x`.
    """
    own, value = answer.name, answer.value
    if own == name or isinstance(own, Words) != isinstance(name, Words):
        return value
    if isinstance(own, Call) and isinstance(name, Call) and own.name == name.name and len(own.args) == len(name.args):
        pairs = zip(own.args, name.args, strict=True)
        renamed = {old.name: new for old, new in pairs if isinstance(old, Symbol) and isinstance(new, Symbol)}
        if len(renamed) == len(own.args) and isinstance(value, Scalar):
            # The variables are swapped both ways, so that the answer `f(n) = x` does not match the gold `f(x) = x`.
            return substitute(value, {new.name: Symbol(old) for old, new in renamed.items()} | renamed)
    is_graph = Symbol("y") in (own, name) and any(isinstance(n, Call) and n.args == (Symbol("x"),) for n in (own, name))
    return value if is_graph else None


def _match_relations(judge: Comparison, answer: Value, gold: Value) -> bool:
    if not isinstance(answer, Relation) or not isinstance(gold, Relation):
        return False
    if len(answer.ops) == len(gold.ops) == 1:
        if _same_equation(judge, answer, gold) or _same_inequality(judge, answer, gold):
            return True
    elif all(op in MIRRORED for op in (*answer.ops, *gold.ops)):
        return judge.in_any_order(_links(answer), _links(gold))
    return answer.ops == gold.ops and judge.in_order(answer.operands, gold.operands)


def _links(chain: Relation) -> list[Value]:
    """Split a chain such as `a < b < c` into `a < b` and `b < c`."""
    return [Relation((op,), chain.operands[k : k + 2]) for k, op in enumerate(chain.ops)]


def _same_equation(judge: Comparison, answer: Value, gold: Value) -> bool:
    left, right = _difference(answer, "="), _difference(gold, "=")
    return left is not None and right is not None and judge.scalars.same_zeros(left, right)


def _same_inequality(judge: Comparison, answer: Relation, gold: Relation) -> bool:
    left, right = _difference(answer, *MIRRORED), _difference(gold, *MIRRORED)
    sign = left and right and judge.scalars.factor_between(left, right)
    return bool(sign) and answer.ops[0] == (gold.ops[0] if sign == 1 else MIRRORED[gold.ops[0]])


def _difference(value: Value, *ops: str) -> Scalar | None:
    """Return the left side minus the right, if the value relates two expressions by one of these signs."""
    relation = Relation(("=",), (value.name, value.value)) if isinstance(value, Named) else value
    match relation:
        case Relation((op,), (left, right)) if op in ops and isinstance(left, Scalar) and isinstance(right, Scalar):
            return minus(left, right)
    return None


def _match_lists(judge: Comparison, answer: Value, gold: Value) -> bool:
    if isinstance(answer, Several) and isinstance(gold, Several):
        return _two_lists(judge, answer, gold)
    several, other = (answer, gold) if isinstance(answer, Several) else (gold, answer)
    assert isinstance(several, Several)

    def match(of_several: Value, of_other: Value) -> bool:
        return judge.match(of_several, of_other) if several is answer else judge.match(of_other, of_several)

    if isinstance(other, Named) and isinstance(other.value, Several):  # `x ∈ {1, 4}`
        return not has_distinct_names((*several.items, other)) and match(several, other.value)
    if isinstance(other, Named) and (one_by_one := spread(other)):  # `(x, y) = (1, 4)`
        return match(several, one_by_one if has_distinct_names(several.items) else other.value)
    if (point := _point(other)) and (coordinates := _coordinates(several)):
        return len(point) == len(coordinates) and all(map(match, coordinates, point))
    return several.joiner == "set" and len(several.items) == 1 and match(several.items[0], other)


def _two_lists(judge: Comparison, answer: Several, gold: Several) -> bool:
    answers, golds = answer.items, gold.items
    if len(answers) != len(golds):
        return False
    items = (*answers, *golds)
    names = [item.name for item in items if isinstance(item, Named)]
    all_named = len(names) == len(items)
    if has_distinct_names(answers) or has_distinct_names(golds):
        if all_named or any(isinstance(item, Relation) for item in items):
            return (answer.joiner == "or") == (gold.joiner == "or") and judge.in_any_order(answers, golds)
        return "set" not in (answer.joiner, gold.joiner) and judge.in_order(answers, golds)
    # The remaining case is a list of roots, whose names are normally ignored. The names are kept if both sides use
    # the same subscripts (`x_1`, `x_2`), or if the list has a relation or a function value such as `f(1) = 2`.
    same_subscripts = all_named and len(golds) == len(set(names)) == len(set(names[len(answers) :]))
    needs_names = any(isinstance(item, Relation) for item in items) or any(isinstance(name, Call) for name in names)
    if same_subscripts or needs_names:
        return judge.in_any_order(answers, golds)
    return not has_distinct_names(items) and judge.in_any_order([*map(unnamed, answers)], [*map(unnamed, golds)])


def _point(value: Value) -> Sequence[Value]:
    """Return the coordinates of a point. The result is empty if the value is no vector or is written as an interval."""
    entries = _vector(value)
    is_closed_interval = isinstance(value, Bracketed) and value.brackets == "[]" and len(entries) == 2
    return () if is_closed_interval or any(map(infinite_sign, entries)) else entries


def _coordinates(several: Several) -> Sequence[Value]:
    """Read a list as the coordinates of a point, or return an empty sequence if it cannot be one.

    `2, 7` and `y = 7, x = 2` are both (2, 7). The roots `x = 2, x = 7` are not a point.
    """
    named = [item for item in several.items if isinstance(item, Named)]
    by_name = {item.name: item for item in named}
    if several.joiner in ("or", "set") or len(by_name) < len(named):
        return ()
    axes = [Symbol(letter) for letter in "xyz"[: len(several.items)]]
    is_named_by_axes = len(several.items) <= 3 and by_name.keys() == set(axes)
    return [by_name[axis] for axis in axes] if is_named_by_axes else several.items


def _match_ordered(judge: Comparison, answer: Value, gold: Value) -> bool:
    if isinstance(answer, Bracketed) and isinstance(gold, Bracketed):
        # Two items may be an interval, whose brackets matter: they say which endpoints are included.
        same_ends = answer.brackets == gold.brackets or len(gold.items) > 2
        return same_ends and judge.in_order(answer.items, gold.items)
    if not isinstance(answer, Matrix) or not isinstance(gold, Matrix):
        answers, golds = _vector(answer), _vector(gold)
        if answers and golds and not isinstance(answers[0], Bracketed):
            return judge.in_order(answers, golds)
    answer_rows, gold_rows = _rows(answer), _rows(gold)
    pairs = zip(answer_rows, gold_rows, strict=False)
    return 0 < len(answer_rows) == len(gold_rows) and all(judge.in_order(*pair) for pair in pairs)


def _vector(value: Value) -> Sequence[Value]:
    if isinstance(value, Matrix) and 1 in (len(value.rows), len(value.rows[0])):
        return [entry for row in value.rows for entry in row]
    if isinstance(value, Call) and value.name.isupper() and len(value.args) > 1:  # the point P(2, 7)
        return value.args
    return value.items if isinstance(value, Bracketed) and value.brackets in ("()", "[]") else ()


def _rows(value: Value) -> Sequence[Sequence[Value]]:
    """Return the rows of a matrix, which may also be written `[[1, 2], [3, 4]]`."""
    if isinstance(value, Matrix):
        return value.rows
    return [_vector(row) for row in value.items] if isinstance(value, Bracketed) else ()


def _match_units(judge: Comparison, answer: Value, gold: Value) -> bool:
    """Compare values of which at least one has a unit. If both do, the units must be equal or convertible."""
    if isinstance(answer, Quantity) and isinstance(gold, Quantity):
        shorter, longer = sorted((answer.unit, gold.unit), key=len)
        agree = shorter == longer or (shorter == _DOLLARS and shorter < longer)  # `$5` and `$5 each`
        return judge.match(answer.value if agree else in_unit(answer, gold.unit), gold.value)
    quantity, other = (answer, gold) if isinstance(answer, Quantity) else (gold, answer)
    assert isinstance(quantity, Quantity)
    inner, unit = quantity.value, quantity.unit
    bare = inner.value if isinstance(inner, Rounded) else inner
    if quantity is gold and any(name.startswith("mod ") for name, _ in unit):
        return False  # the gold `3 (mod 7)` is a residue class, and the answer `3` is only one member of it
    if unit in _HALF_DAYS and isinstance(inner, Ratio) and not isinstance(other, Ratio):
        return False  # `3:30 p.m.` is a time, so it does not equal the fraction 3/30
    if _could_be_choice(inner):
        return False  # `B C` is not B coulombs
    if isinstance(other, Scalar) and isinstance(bare, Scalar) and mark_of(other) not in (None, mark_of(bare)):
        if mark_of(other) == "°" and unit == _RADIANS:
            return judge.scalars.equal(other, bare)
        if mark_of(other) == "%" or unit not in _TEMPERATURES:
            return False
    return judge.match(inner, other) if quantity is answer else judge.match(other, inner)


def in_unit(quantity: Quantity, unit: Unit) -> Value:
    """Convert a quantity to another unit. If that is impossible, return a value that matches nothing."""
    ratio = conversion(quantity.unit, unit)
    value = quantity.value.value if isinstance(quantity.value, Rounded) else quantity.value
    if ratio is None or not isinstance(value, Scalar) or mark_of(value):
        return Unparsed("")
    return scaled(value, ratio) if isinstance(value, Number) else times(value, exact(ratio))


def _match_rounded(judge: Comparison, answer: Value, gold: Value) -> bool:
    r"""Compare values of which at least one comes with its rounding, as in `\sqrt2 \approx 1.414`.

    The exact value is compared as usual. The rounding matches only an exactly equal number, so that no tolerance is
    added to the rounding error.
    """
    if judge.match(*(side.value if isinstance(side, Rounded) else side for side in (answer, gold))):
        return True
    left, right = (side.rounding if isinstance(side, Rounded) else side for side in (answer, gold))
    if isinstance(answer, Rounded) == isinstance(gold, Rounded):
        return False
    return isinstance(left, Scalar) and isinstance(right, Scalar) and judge.scalars.agree(left, right, exactly=True)


def _match_ratios(judge: Comparison, answer: Value, gold: Value) -> bool:
    if isinstance(answer, Ratio) and isinstance(gold, Ratio):
        return judge.in_order(answer.terms, gold.terms)
    left, right = (over(*v.terms) if isinstance(v, Ratio) and len(v.terms) == 2 else v for v in (answer, gold))
    if not isinstance(left, Scalar) or not isinstance(right, Scalar) or mark_of(left) or mark_of(right):
        return False
    return judge.scalars.match(left, right)


def _match_numerals(judge: Comparison, answer: Value, gold: Value) -> bool:
    if isinstance(answer, Numeral) and isinstance(gold, Numeral) and answer.base != gold.base:
        return False
    return _digits(answer) == _digits(gold)


def _digits(value: Value) -> str | None:
    """Return the digits of a numeral. One written without its base was parsed as a number, or a product (`2F`)."""
    match value:
        case Numeral(text) | Symbol(text) | Words(text):
            return text.upper().lstrip("0") or "0"
        case Number(number) if number.denominator == 1 and abs(number) < 10**1000:
            return str(number)
        case Number(number, place) if place and abs(number) < 10**15:
            return f"{float(number):.15g}".lstrip("0")
        case Apply("*", factors) if all(Symbol in map(type, pair) for pair in itertools.pairwise(factors)):
            return "".join(_digits(factor) or "?" for factor in factors)
    return None


_RULES: dict[type, Callable[[Comparison, Value, Value], bool]] = {
    Choice: _match_choices,
    Several: _match_lists,
    Named: _match_named,
    Relation: _match_relations,
    Quantity: _match_units,
    Rounded: _match_rounded,
    Bracketed: _match_ordered,
    Matrix: _match_ordered,
    Ratio: _match_ratios,
    Numeral: _match_numerals,
}
"""The rule for each type of value. The first entry whose type is that of the answer or of the gold is used."""
