"""When an answer is the gold. Each rule is one method; numbers and expressions are in `scalars`."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import TypeGuard

from .notation import EQUALITIES, MIRRORED
from .ranges import looks_like_range, same_range
from .scalars import Algebra, Scalars, infinite_sign, percentage, without_degrees
from .statements import has_distinct_names
from .units import unit_of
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
    Scalar,
    Several,
    Symbol,
    Unparsed,
    Value,
    Words,
    minus,
    over,
    substitute,
)

_CHOICE_LETTERS = frozenset("ABCDE")
_HALF_DAYS = (unit_of("a.m."), unit_of("p.m."))
_ANGLES_AND_TEMPERATURES = (unit_of("rad"), unit_of("°C"), unit_of("°F"))


class Comparison:
    """One answer against one gold. Raises `TooLarge`, and `NeedsAlgebra` unless `algebra` is given."""

    def __init__(self, rel_tol: float = 0.0, algebra: Algebra | None = None) -> None:
        self.scalars = Scalars(rel_tol, algebra)

    def match(self, answer: Value, gold: Value) -> bool:
        self.scalars.calculator.spend(2)
        if answer == gold:
            return True
        kinds = {type(answer), type(gold)}
        if Choice in kinds or (isinstance(gold, Symbol) and gold.name in _CHOICE_LETTERS and kinds == {Symbol}):
            return self._choices(answer, gold)
        if isinstance(answer, Scalar) and isinstance(gold, Scalar):
            return self.scalars.match(answer, gold)
        if looks_like_range(answer) or looks_like_range(gold):
            if (same := same_range(self.scalars, answer, gold)) is not None:
                return same
        for kind, rule in _RULES:
            if kind in kinds:
                return rule(self, answer, gold)
        return False

    def _choices(self, answer: Value, gold: Value) -> bool:
        letters = _letter(answer), _letter(gold)
        if all(letters):
            if isinstance(answer, Choice) and isinstance(gold, Choice):
                return answer.letter == gold.letter and not self._contradicts(answer.option, gold.option)
            if letters[0] == letters[1]:
                return True
        if isinstance(gold, Choice) and gold.option is not None:
            return not (letters[0] and letters[0] in _CHOICE_LETTERS) and self.match(answer, gold.option)
        if isinstance(answer, Choice) and answer.option is not None and not letters[1]:
            return self.match(answer.option, gold)
        return False

    def _contradicts(self, answer: Value | None, gold: Value | None) -> bool:
        """Whether the right letter comes with a wrong value. Words may be paraphrased, so they cannot tell."""
        if (
            answer is None
            or gold is None
            or isinstance(answer, (Words, Unparsed))
            or isinstance(gold, (Words, Unparsed))
        ):
            return False
        return not self.match(answer, gold)

    def _lists(self, answer: Value, gold: Value) -> bool:
        if isinstance(answer, Several) and isinstance(gold, Several):
            return self._two_lists(answer, gold)
        several, other = (answer, gold) if isinstance(answer, Several) else (gold, answer)
        assert isinstance(several, Several)
        match: Callable[[Value, Value], bool] = self.match if several is answer else lambda a, b: self.match(b, a)
        if isinstance(other, Named):
            if isinstance(other.value, Several):
                return _could_be_named(several, other.name) and match(several, other.value)
            if (spread := _spread(other)) and has_distinct_names(several):
                return match(several, spread)
        # `x ∈ (1, 2)` is not a pair, and nor are the roots `x = 1, x = 2`.
        vector = _vector(other.value if isinstance(other, Named) and _spread(other) else other)
        names = [item.name for item in several.items if isinstance(item, Named)]
        if len(set(names)) < len(names):
            vector = ()
        if vector and several.joiner in (",", "and") and not any(map(infinite_sign, vector)):
            if not isinstance(other, Bracketed) or other.brackets == "()" or len(vector) > 2:
                return len(vector) == len(several.items) and all(map(match, _as_coordinates(several.items), vector))
        # A set of one, or one value given in several ways.
        return several.joiner in ("set", "or") and bool(several.items) and all(match(x, other) for x in several.items)

    def _two_lists(self, answer: Several, gold: Several) -> bool:
        answers, golds = self._members(answer), self._members(gold)
        if len(answers) != len(golds):
            return False
        both_named = all(isinstance(item, Named) for item in (*answers, *golds))
        if both_named and (has_distinct_names(answer) or has_distinct_names(gold)):
            return (answer.joiner == "or") == (gold.joiner == "or") and self._in_any_order(answers, golds)
        if any(isinstance(item, Relation) for item in (*answers, *golds)) or (
            both_named and all(isinstance(name, Call) for name in _names(golds))
        ):
            return self._in_any_order(answers, golds)  # equations and functions need their names
        if has_distinct_names(answer) or has_distinct_names(gold):
            return "set" not in (answer.joiner, gold.joiner) and self._in_order(answers, golds)
        if both_named and _names(answers) == _names(golds) and len(_names(golds)) == len(golds):
            return self._in_any_order(answers, golds)  # `a_1 = 2, a_2 = 7` on both sides: by name
        if both_named and has_distinct_names(Several(",", (answers[0], golds[0]))):
            return False
        return self._in_any_order(_unnamed(answers), _unnamed(golds))

    def _members(self, several: Several) -> Sequence[Value]:
        """The items, of which a set keeps one of each value."""
        if several.joiner != "set":
            return several.items
        items = list(dict.fromkeys(several.items))
        if all(isinstance(item, Number) for item in items):
            return list({item.value: item for item in items if isinstance(item, Number)}.values())
        return [item for k, item in enumerate(items) if not any(self.match(item, old) for old in items[:k])]

    def _in_order(self, answers: Sequence[Value], golds: Sequence[Value]) -> bool:
        return len(answers) == len(golds) and all(map(self.match, answers, golds))

    def _in_any_order(self, answers: Sequence[Value], golds: Sequence[Value]) -> bool:
        left, wanted = Counter(answers), Counter(golds)
        unmatched = list((wanted - left).elements())
        for answer in (left - wanted).elements():
            at = next((k for k, gold in enumerate(unmatched) if self.match(answer, gold)), None)
            if at is None:
                return False
            del unmatched[at]
        return not unmatched

    def _named(self, answer: Value, gold: Value) -> bool:
        if isinstance(answer, Named) and isinstance(gold, Named):
            value = _under_name(answer, gold.name)
            if value is not None:
                return self.match(value, gold.value)
            if (answers := _spread(answer)) and (golds := _spread(gold)):
                return self.match(answers, golds)
        if self._same_equation(answer, gold):
            return True
        if isinstance(answer, Named) and isinstance(gold, Named):
            return False
        return self.match(*_unnamed([answer, gold]))

    def _relations(self, answer: Value, gold: Value) -> bool:
        # A chain of equalities stands for any of its members, if it is true.
        if _is_chain(answer) and any(self.match(form, gold) for form in answer.operands) and self._is_true(answer):
            return True
        if _is_chain(gold) and any(self.match(answer, form) for form in gold.operands) and self._is_true(gold):
            return True
        if not isinstance(answer, Relation) or not isinstance(gold, Relation):
            return False
        if len(answer.ops) == len(gold.ops) == 1:
            return self._same_equation(answer, gold) or self._same_inequality(answer, gold)
        if all(op in MIRRORED for op in (*answer.ops, *gold.ops)):
            return self._in_any_order(_links(answer), _links(gold))
        return answer.ops == gold.ops and self._in_order(answer.operands, gold.operands)

    def _is_true(self, chain: Relation) -> bool:
        if chain.ops.count(r"\approx") > 1:  # each would be another guess at how to round
            return False
        forms = [form.value if isinstance(form, Quantity) else form for form in chain.operands]
        if len({form.unit for form in chain.operands if isinstance(form, Quantity)}) > 1:
            return False
        for op, left, right in zip(chain.ops, forms, forms[1:], strict=False):
            if not isinstance(left, Scalar) or not isinstance(right, Scalar):
                holds = self.match(right, left)
            else:
                holds = self.scalars.agree(right, left) or (op == r"\approx" and self.scalars.approximates(right, left))
            if not holds:
                return False
        return True

    def _same_equation(self, answer: Value, gold: Value) -> bool:
        left, right = _equated_to_zero(answer), _equated_to_zero(gold)
        return left is not None and right is not None and self.scalars.same_zeros(left, right)

    def _same_inequality(self, answer: Relation, gold: Relation) -> bool:
        (answer_op,), (gold_op,) = answer.ops, gold.ops
        left, right = _difference(*answer.operands), _difference(*gold.operands)
        if gold_op in MIRRORED and left is not None and right is not None:
            sign = self.scalars.factor_between(left, right)
            return sign != 0 and answer_op == (gold_op if sign > 0 else MIRRORED[gold_op])
        return answer_op == gold_op and self._in_order(answer.operands, gold.operands)

    def _quantities(self, answer: Value, gold: Value) -> bool:
        if isinstance(answer, Quantity) and isinstance(gold, Quantity):
            in_money = any(
                one.unit < two.unit and one.unit == unit_of("dollar") for one, two in ((answer, gold), (gold, answer))
            )
            return (answer.unit == gold.unit or in_money) and self.match(answer.value, gold.value)
        quantity, other = (answer, gold) if isinstance(answer, Quantity) else (gold, answer)
        assert isinstance(quantity, Quantity)
        if quantity is gold and any(name.startswith("mod ") for name, _ in quantity.unit):
            return False  # a whole residue class is more than one of its members
        inner = quantity.value
        if (quantity.unit in _HALF_DAYS and isinstance(inner, Ratio) and not isinstance(other, Ratio)) or (
            isinstance(inner, Symbol) and inner.name in _CHOICE_LETTERS
        ):
            return False  # a time is not a fraction, and `B C` is not B coulombs
        if isinstance(other, Scalar) and isinstance(inner, Scalar) and _sign_of(other) not in (None, _sign_of(inner)):
            if _sign_of(other) == "%" or quantity.unit not in _ANGLES_AND_TEMPERATURES:
                return False
            if quantity.unit == unit_of("rad"):
                return self.scalars.equal(other, inner)
        return self.match(inner, other) if quantity is answer else self.match(other, inner)

    def _ordered(self, answer: Value, gold: Value) -> bool:
        if isinstance(answer, Bracketed) and isinstance(gold, Bracketed):
            # Between two items, the brackets say which ends of an interval belong to it.
            same_ends = answer.brackets == gold.brackets or len(gold.items) > 2
            return same_ends and self._in_order(answer.items, gold.items)
        if not isinstance(answer, Matrix) or not isinstance(gold, Matrix):
            answers, golds = _vector(answer), _vector(gold)
            if answers and golds and not isinstance(answers[0], Bracketed):
                return self._in_order(answers, golds)
        answer_rows, gold_rows = _rows(answer), _rows(gold)
        return 0 < len(answer_rows) == len(gold_rows) and all(map(self._in_order, answer_rows, gold_rows))

    def _ratios(self, answer: Value, gold: Value) -> bool:
        if isinstance(answer, Ratio) and isinstance(gold, Ratio):
            return self._in_order(answer.terms, gold.terms)
        left, right = (over(*v.terms) if isinstance(v, Ratio) and len(v.terms) == 2 else v for v in (answer, gold))
        return (
            isinstance(left, Scalar)
            and isinstance(right, Scalar)
            and not _sign_of(left)
            and not _sign_of(right)
            and self.scalars.match(left, right)
        )

    def _numerals(self, answer: Value, gold: Value) -> bool:
        if isinstance(answer, Numeral) and isinstance(gold, Numeral) and answer.base != gold.base:
            return False
        return _digits(answer) == _digits(gold)


_RULES: tuple[tuple[type, Callable[[Comparison, Value, Value], bool]], ...] = (
    (Several, Comparison._lists),
    (Named, Comparison._named),
    (Relation, Comparison._relations),
    (Quantity, Comparison._quantities),
    (Bracketed, Comparison._ordered),
    (Matrix, Comparison._ordered),
    (Ratio, Comparison._ratios),
    (Numeral, Comparison._numerals),
)
"""The first kind that either side is of decides which rule applies."""


def _letter(value: Value) -> str | None:
    if isinstance(value, Named) and isinstance(value.name, Words):
        return _letter(value.value)
    if isinstance(value, Choice):
        return value.letter
    return value.name.upper() if isinstance(value, Symbol) and len(value.name) == 1 else None


def _sign_of(value: Scalar) -> str | None:
    """A percent or degree sign, which is a unit too."""
    return "%" if percentage(value) else "°" if without_degrees(value) != value else None


def _unnamed(values: Sequence[Value]) -> list[Value]:
    return [value.value if isinstance(value, Named) else value for value in values]


def _names(values: Sequence[Value]) -> set[Value]:
    return {value.name for value in values if isinstance(value, Named)}


def _as_coordinates(items: Sequence[Value]) -> Sequence[Value]:
    """In the order given, except that `y = 7, x = 2` is the point (2, 7)."""
    by_name = {item.name: item for item in items if isinstance(item, Named)}
    axes = [Symbol(letter) for letter in "xyz"[: len(items)]]
    return [by_name[axis] for axis in axes] if len(items) <= 3 and by_name.keys() == set(axes) else items


def _could_be_named(several: Several, name: Value) -> bool:
    return not has_distinct_names(Several(",", (*several.items, Named(name, name))))


def _under_name(answer: Named, name: Value) -> Value | None:
    """The answer's value, if its name can be the gold's. `f(n) = 2n` under the name `f(x)` is `2x`."""
    own, value = answer.name, answer.value
    if own == name or isinstance(own, Words) != isinstance(name, Words):
        return value
    if isinstance(own, Call) and isinstance(name, Call) and own.name == name.name and len(own.args) == len(name.args):
        pairs = zip(own.args, name.args, strict=True)
        renamed = {old.name: new for old, new in pairs if isinstance(old, Symbol) and isinstance(new, Symbol)}
        if len(renamed) == len(own.args) and isinstance(value, Scalar):
            # Swapped, not replaced: the `x` of `f(n) = x` is not the gold's argument.
            return substitute(value, {new.name: Symbol(old) for old, new in renamed.items()} | renamed)
    is_graph = Symbol("y") in (own, name) and any(isinstance(n, Call) and n.args == (Symbol("x"),) for n in (own, name))
    return value if is_graph else None


def _spread(named: Named) -> Several | None:
    """`(x, y) = (1, 2)` as `x = 1, y = 2`."""
    name, value = named.name, named.value
    if isinstance(name, Bracketed) and isinstance(value, Bracketed) and len(name.items) == len(value.items):
        return Several(",", tuple(map(Named, name.items, value.items)))
    return None


def _is_chain(value: Value) -> TypeGuard[Relation]:
    return isinstance(value, Relation) and EQUALITIES.issuperset(value.ops)


def _links(chain: Relation) -> list[Value]:
    return [Relation((op,), chain.operands[k : k + 2]) for k, op in enumerate(chain.ops)]


def _equated_to_zero(value: Value) -> Scalar | None:
    match value:
        case Named(left, right) | Relation(("=",), (left, right)):
            return _difference(left, right)
    return None


def _difference(left: Value, right: Value) -> Scalar | None:
    return minus(left, right) if isinstance(left, Scalar) and isinstance(right, Scalar) else None


def _vector(value: Value) -> Sequence[Value]:
    if isinstance(value, Matrix) and 1 in (len(value.rows), len(value.rows[0])):
        return [entry for row in value.rows for entry in row]
    if isinstance(value, Call) and value.name.isupper() and len(value.args) > 1:  # the point P(2, 7)
        return value.args
    return value.items if isinstance(value, Bracketed) and value.brackets in ("()", "[]") else ()


def _rows(value: Value) -> Sequence[Sequence[Value]]:
    """The rows of a matrix, which may be written `[[1, 2], [3, 4]]`."""
    if isinstance(value, Matrix):
        return value.rows
    return [_vector(row) for row in value.items] if isinstance(value, Bracketed) else ()


def _digits(value: Value) -> str | None:
    """The digits of a numeral, which without its base was read as a number or as `2F`, a product."""
    match value:
        case Numeral(text) | Symbol(text) | Words(text):
            return text.upper().lstrip("0") or "0"
        case Number(number) if number.denominator == 1 and abs(number) < 10**1000:
            return str(number)
        case Number(number, place) if place and abs(number) < 10**15:
            return f"{float(number):.15g}".lstrip("0")
        case Apply("*", factors):
            return "".join(_digits(factor) or "?" for factor in factors)
    return None
