"""Compare numbers, expressions and equations, including the rules for rounding, percentages and degrees."""

import itertools
import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import NamedTuple

from .calculator import Calculator
from .expressions import exact, is_op, map_args, minus, negative, operations, over, scaled, substitute, times
from .notation import TRIGONOMETRIC, WORK_LEFT_UNDONE
from .sampling import same_function, sign_somewhere
from .values import INFINITY, PI, Apply, Number, Scalar, Symbol, Unit, Value, is_opaque, is_whole, nodes, variables

Algebra = Callable[[Scalar, Scalar], bool]

MIN_ROUNDED_DIGITS = 6
_FLOAT_DIGITS = 15  # a gold with this many digits is taken to be an exact value that was stored as a float
_DENOMINATORS = exact(math.lcm(*range(1, 101)) * 1000)


class Rounding(NamedTuple):
    """The rounding that a question asks for: to a `place` such as 1/100, or else to `digits` significant digits."""

    place: Fraction | None
    digits: int = 0
    in_percent: bool = False
    unit: Unit | None = None
    """The unit named in a request such as `to the nearest metre`."""


class NeedsAlgebra(Exception):
    """The comparison needs computer algebra. A worker process will repeat it with math-verify available."""


class Scalars:
    """Compares the numbers and expressions of one answer and gold, within one budget of work."""

    def __init__(self, rel_tol: float, algebra: Algebra | None, asked: Rounding | None = None) -> None:
        self._asked = asked
        self.calculator = Calculator()
        self._rel_tol = rel_tol
        self.algebra = algebra
        self.gold_is_rounded = False

    def match(self, answer: Scalar, gold: Scalar) -> bool:
        """Return whether `answer` is accepted for `gold`: it has the same value and leaves no operation undone."""
        if isinstance(answer, Number) and isinstance(gold, Number):
            return self._close(answer, gold)
        return not leaves_work_undone(answer, gold) and self.agree(answer, gold)

    def agree(self, answer: Scalar, gold: Scalar, *, exactly: bool = False) -> bool:
        """Return whether they have the same value. Either side may omit a degree or percent sign."""
        close = self.equal if exactly else self._close
        bare_answer, bare_gold = without_degrees(answer), without_degrees(gold)
        if (bare_answer == answer) != (bare_gold == gold):
            if percentage(answer) or percentage(gold):
                return False
            if self._is_multiple_of_pi(answer if bare_answer == answer else gold):
                return close(answer, gold)
        answer, gold = bare_answer, bare_gold
        answer_percent, gold_percent = percentage(answer), percentage(gold)
        if answer_percent is not None and gold_percent is not None:
            return close(answer_percent, gold_percent)
        percent = answer_percent or gold_percent
        if percent is not None and close(answer_percent or answer, gold_percent or gold):
            if self._distance_sign(percent, exact(0), exact(1)) in (0, 1):
                return True
        return close(in_hundredths(answer), in_hundredths(gold))

    def equal(self, left: Scalar, right: Scalar) -> bool:
        """Return whether they are exactly equal, as functions of their variables."""
        if left == right:
            return True
        if isinstance(left, Number) and isinstance(right, Number):
            return left.value == right.value
        if is_opaque(left) or is_opaque(right):
            if self.algebra is None:
                raise NeedsAlgebra
            return self.algebra(left, right)
        return same_function(self.calculator, left, right)

    def factor_between(self, answer: Scalar, gold: Scalar) -> int:
        """Return the sign of the constant c for which `answer = c * gold`, or 0 if there is no such constant."""
        if leaves_work_undone(answer, gold):
            return 0
        if is_opaque(answer) or is_opaque(gold):
            return 1 if self.equal(answer, gold) else -1 if self.equal(answer, negative(gold)) else 0
        answer, gold = without_degrees(answer), without_degrees(gold)
        if not (variables(answer) and variables(gold)):
            return 0
        # The quotient is constant exactly if a(x) / a(y) = g(x) / g(y).
        if not self.equal(over(answer, _twin(answer)), over(gold, _twin(gold))):
            return 0
        return sign_somewhere(self.calculator, times(answer, gold)) or 1

    def differ_by_a_constant(self, answer: Scalar, gold: Scalar, variable: str) -> bool:
        """Return whether `answer - gold` does not depend on `variable`, by testing a(x) - a(y) = g(x) - g(y)."""
        other = {variable: Symbol(variable + "~")}
        if leaves_work_undone(answer, gold) or is_opaque(gold) or variable not in variables(answer) & variables(gold):
            return False
        return self.equal(minus(answer, substitute(answer, other)), minus(gold, substitute(gold, other)))

    def same_zeros(self, answer: Scalar, gold: Scalar) -> bool:
        """Return whether the equation `answer = 0` is a constant multiple of `gold = 0`.

        Either equation may first be multiplied by its denominators.
        """
        pairs = itertools.product(self._cleared(answer), self._cleared(gold))
        return any(self.factor_between(left, right) for left, right in pairs)

    def _cleared(self, side: Scalar) -> Iterator[Scalar]:
        """Yield the expression, then its product with its denominators if that gives an equivalent equation."""
        yield side
        bottoms = dict.fromkeys(node.args[1] for node in operations(side, "/") if variables(node.args[1]))
        if bottoms and all(_is_polynomial(bottom) and variables(bottom) < variables(side) for bottom in bottoms):
            if not self.equal(side, _twin(side)):  # a constant such as `x/x` must not become an equation in x
                yield times(side, *bottoms)

    def approximates(self, rounded: Scalar, value: Scalar, *, or_cuts: bool = True) -> bool:
        """Return whether `value ≈ rounded` holds to the last digit written. `or_cuts` also allows truncation."""
        rounded = in_hundredths(without_degrees(rounded))
        if not isinstance(rounded, Number) or not (rounded.last_place or rounded.value.denominator == 1):
            return False
        if (rounded.last_place or 1) > 1 and significant_digits(rounded) < 2:
            return False  # otherwise `0.0e9` would approximate almost any number
        value = in_hundredths(without_degrees(value))
        if self._within(value, rounded, exact(Fraction(rounded.last_place or 1, 2))):
            return True
        if rounded.last_place is None or not or_cuts:
            return False
        half = rounded.last_place / (2 if rounded.value >= 0 else -2)
        return self._distance_sign(value, exact(rounded.value + half), exact(abs(half))) == -1

    def _close(self, answer: Scalar, gold: Scalar) -> bool:
        """Return whether they are equal, within the tolerance, or one is an acceptable rounding of the other."""
        if self.equal(answer, gold):
            return True
        if self._rel_tol:
            margin = times(Number(Fraction(str(self._rel_tol))), Apply("abs", (gold,)))
            if self._within(answer, gold, margin):
                return True
        if self._asked and isinstance(answer, Number) and self._is_as_asked(answer, gold, self._asked):
            return True
        if self.gold_is_rounded and isinstance(gold, Number) and (gold.last_place or is_whole(gold)):
            rounded = Number(gold.value, gold.last_place or Fraction(1))
            return significant_digits(rounded) >= 2 and self._rounds_to(answer, rounded)
        given, wanted = significant_digits(answer), significant_digits(gold)
        if wanted and isinstance(gold, Number):
            if wanted < _digits_if_rounded(gold):
                return False
            if not given or given > wanted:  # the answer is more precise than the gold
                return self._rounds_to(answer, gold)
            if wanted < _FLOAT_DIGITS:  # a measurement may be given to fewer digits, but not under three
                return gold.style == "scientific" and given >= 3 and self._rounds_to(gold, answer)
        return given >= MIN_ROUNDED_DIGITS and self._is_rounding(answer, gold)

    def _rounds_to(self, value: Scalar, decimal: Scalar) -> bool:
        """Return whether `value` rounds to `decimal`. Halves round away from zero, so each value has one rounding."""
        assert isinstance(decimal, Number) and decimal.last_place
        half = decimal.last_place / 2
        if significant_digits(decimal) > _FLOAT_DIGITS:
            return self._is_rounding(decimal, value)
        if isinstance(value, Number):
            return -half <= (value.value - decimal.value) * (1 if decimal.value > 0 else -1) < half
        return self._within(value, decimal, exact(half))

    def _is_as_asked(self, answer: Number, gold: Scalar, asked: Rounding) -> bool:
        """Return whether the answer is the gold, rounded as the question asks."""
        if not answer.value or variables(gold) or is_opaque(gold) or (asked.place == 1 and self._is_integer(gold)):
            return False
        size = abs(answer.value)
        magnitude = math.floor(math.log10(size.numerator) - math.log10(size.denominator) + 1e-12)
        place = asked.place or Fraction(10) ** (magnitude + 1 - asked.digits)
        if asked.in_percent and self._within(gold, exact(0), exact(1)):  # a gold up to 1 may be a proportion
            place /= 100
        return answer.value % place == 0 and self._within(gold, answer, exact(place / 2))

    def _is_rounding(self, decimal: Scalar, value: Scalar) -> bool:
        assert isinstance(decimal, Number) and decimal.last_place
        # The last digit of a stored float is that of its binary value, so it may be a little off.
        slack = abs(decimal.value) / 2**52 if significant_digits(decimal) in range(_FLOAT_DIGITS + 1, 18) else 0
        return self._within(value, decimal, exact(decimal.last_place / 2 + slack)) and not self._is_integer(value)

    def _within(self, left: Scalar, right: Scalar, margin: Scalar) -> bool:
        return self._distance_sign(left, right, margin) in (-1, 0)

    def _distance_sign(self, left: Scalar, right: Scalar, margin: Scalar) -> int | None:
        """Return the sign of `|left - right| - margin`, or `None` if that is not a real constant."""
        if isinstance(left, Number) and isinstance(right, Number) and isinstance(margin, Number):
            distance = abs(left.value - right.value)
            return (distance > margin.value) - (distance < margin.value)
        return self.calculator.real_sign(minus(Apply("abs", (minus(left, right),)), margin))

    def _is_integer(self, constant: Scalar) -> bool:
        return self.calculator.real_sign(minus(constant, Apply("floor", (constant,)))) == 0

    def _is_multiple_of_pi(self, angle: Scalar) -> bool:
        if isinstance(angle, Number):
            return False
        return PI in nodes(angle) if variables(angle) else self._is_integer(over(times(angle, _DENOMINATORS), PI))


def leaves_work_undone(answer: Scalar, gold: Scalar) -> bool:
    """Return whether the answer has an unevaluated sum, integral, gcd or the like, while the gold has none."""
    return _has_work(answer) and not _has_work(gold)


def without_degrees(angle: Scalar) -> Scalar:
    """Remove degree signs, except those inside a trigonometric function."""
    if is_op(angle, "°"):
        return without_degrees(angle.args[0])
    return angle if is_op(angle, *TRIGONOMETRIC) or not operations(angle, "°") else map_args(angle, without_degrees)


def percentage(value: Scalar) -> Scalar | None:
    """Return the number before a percent sign (35 for `35%`), or `None` if the value is not a percentage."""
    return value.args[0] if is_op(value, "%") else None


def mark_of(value: Scalar) -> str | None:
    """Return the value's percent or degree sign, which counts as a unit, or `None` if it has neither."""
    return "%" if percentage(value) else "°" if without_degrees(value) != value else None


def infinite_sign(value: object) -> int:
    """Return 1 for infinity, -1 for minus infinity, and 0 for anything else."""
    return 1 if value == INFINITY else -1 if value == negative(INFINITY) else 0


def _twin(expression: Scalar) -> Scalar:
    """Return a copy of the expression with every variable renamed."""
    return substitute(expression, {name: Symbol(name + "~") for name in variables(expression)})


def in_hundredths(value: Scalar) -> Scalar:
    """Convert a percentage such as `35%` to 0.35. Any other value is returned unchanged."""
    percent = percentage(value)
    return scaled(percent, Fraction(1, 100)) if isinstance(percent, Number) else value


def significant_digits(value: Value) -> int:
    """Count the significant digits of a number written with a decimal point. Any other value gives 0."""
    if not isinstance(value, Number) or value.last_place is None:
        return 0
    units = abs(value.value) // value.last_place
    return len(str(units)) if units < 10**100 else 100


def _digits_if_rounded(gold: Number) -> int:
    """Return how many significant digits a decimal gold needs to be treated as a rounded value."""
    if gold.style == "scientific":
        return 2
    return 3 if (gold.last_place or 1) <= Fraction(1, 100) else MIN_ROUNDED_DIGITS


def _is_polynomial(expression: Scalar) -> bool:
    def is_plain(node: Apply) -> bool:
        exponent = node.args[-1]
        is_natural = is_whole(exponent) and exponent.value > 0
        return node.op in ("+", "*", "neg") or (node.op == "^" and is_natural) or not variables(node)

    return all(is_plain(node) for node in nodes(expression) if isinstance(node, Apply))


def _has_work(value: Scalar) -> bool:
    return is_opaque(value) or bool(operations(value, *WORK_LEFT_UNDONE))
