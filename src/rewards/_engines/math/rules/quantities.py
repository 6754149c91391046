"""Compare quantities with units, rounded values, ratios, and numerals in a stated base."""

from ..scalars import percentage, without_degrees
from ..units import conversion, unit_of
from ..values import (
    Apply,
    Number,
    Numeral,
    Quantity,
    Ratio,
    Rounded,
    Scalar,
    Symbol,
    Unit,
    Unparsed,
    Value,
    Words,
    exact,
    over,
    scaled,
    times,
)
from .base import Judge, in_order
from .choices import could_be_choice

_DOLLARS, _RADIANS = unit_of("dollar"), unit_of("rad")
_HALF_DAYS = (unit_of("a.m."), unit_of("p.m."))
_TEMPERATURES = (unit_of("°C"), unit_of("°F"))


def match_units(judge: Judge, answer: Value, gold: Value) -> bool:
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
    if could_be_choice(inner):
        return False  # `B C` is not B coulombs
    if isinstance(other, Scalar) and isinstance(bare, Scalar) and _sign_of(other) not in (None, _sign_of(bare)):
        if _sign_of(other) == "°" and unit == _RADIANS:
            return judge.scalars.equal(other, bare)
        if _sign_of(other) == "%" or unit not in _TEMPERATURES:
            return False
    return judge.match(inner, other) if quantity is answer else judge.match(other, inner)


def in_unit(quantity: Quantity, unit: Unit) -> Value:
    """Convert a quantity to another unit. If that is impossible, return a value that matches nothing."""
    ratio = conversion(quantity.unit, unit)
    value = quantity.value.value if isinstance(quantity.value, Rounded) else quantity.value
    if ratio is None or not isinstance(value, Scalar) or _sign_of(value):
        return Unparsed("")
    return scaled(value, ratio) if isinstance(value, Number) else times(value, exact(ratio))


def match_rounded(judge: Judge, answer: Value, gold: Value) -> bool:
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


def _sign_of(value: Scalar) -> str | None:
    """Return the value's percent or degree sign, which counts as a unit, or `None` if it has neither."""
    return "%" if percentage(value) else "°" if without_degrees(value) != value else None


def match_ratios(judge: Judge, answer: Value, gold: Value) -> bool:
    if isinstance(answer, Ratio) and isinstance(gold, Ratio):
        return in_order(judge, answer.terms, gold.terms)
    left, right = (over(*v.terms) if isinstance(v, Ratio) and len(v.terms) == 2 else v for v in (answer, gold))
    if not isinstance(left, Scalar) or not isinstance(right, Scalar) or _sign_of(left) or _sign_of(right):
        return False
    return judge.scalars.match(left, right)


def match_numerals(judge: Judge, answer: Value, gold: Value) -> bool:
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
        case Apply("*", factors) if not any(map(_both_numbers, factors, factors[1:])):
            return "".join(_digits(factor) or "?" for factor in factors)
    return None


def _both_numbers(left: Scalar, right: Scalar) -> bool:
    return not isinstance(left, Symbol) and not isinstance(right, Symbol)
