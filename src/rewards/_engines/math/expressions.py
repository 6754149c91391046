"""Build numbers and expressions, test their operations, and rewrite them."""

import re
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from typing import TypeGuard

from .limits import MAX_EXPONENT, TooLarge
from .values import Apply, Call, Number, Scalar, Symbol, Value, is_whole, nodes

_NUMBER_PARTS = re.compile(r"([0-9]*)(?:\.([0-9]*))?(?:\(([0-9]+)\))?(?:e([+-]?[0-9]+))?")


def exact(value: int | Fraction) -> Number:
    return Number(Fraction(value))


def number(text: str) -> Number:
    """Parse an integer, a decimal, a repeating decimal such as `0.1(6)`, or a number such as `1.5e-3`."""
    if text.isdigit():
        return exact(integer(text))
    parts = _NUMBER_PARTS.fullmatch(text)
    assert parts
    whole, decimals, period, exponent = parts.groups("")
    scale = 10 ** len(decimals)
    value = Fraction(integer(whole + decimals), scale)
    if period:
        result = Number(value + Fraction(integer(period), (10 ** len(period) - 1) * scale), None, "repeating")
    else:
        result = Number(value, Fraction(1, scale) if decimals else None)
    return scientific(result, integer(exponent)) if exponent else result


def integer(digits: str) -> int:
    return int(digits) if len(digits) < 600 else int(Decimal(digits))  # `int` refuses a long string


def scientific(mantissa: Number, exponent: int) -> Number:
    """Return `mantissa * 10**exponent` as one number with the mantissa's significant digits."""
    if abs(exponent) > MAX_EXPONENT:
        raise TooLarge
    number = scaled(mantissa, Fraction(10) ** exponent)
    return Number(number.value, number.last_place, "scientific" if 1 <= abs(mantissa.value) < 10 else "unreduced")


def scaled(number: Number, factor: Fraction) -> Number:
    """Multiply a number by a factor, keeping its count of significant digits."""
    style = number.style if number.style in ("unreduced", "improper") else ""
    return Number(number.value * factor, number.last_place and number.last_place * abs(factor), style)


def negative(value: Scalar) -> Scalar:
    if isinstance(value, Number):
        style = value.style or ("unreduced" if value.value < 0 else "")
        return Number(-value.value, value.last_place, style)
    if is_op(value, "%", "°") and isinstance(value.args[0], Number):
        return map_args(value, negative)
    return Apply("neg", (value,))


def minus(left: Scalar, right: Scalar) -> Scalar:
    return Apply("+", (left, negative(right)))


def times(*factors: Scalar) -> Scalar:
    return factors[0] if len(factors) == 1 else Apply("*", factors)


def over(top: Scalar, bottom: Scalar) -> Scalar:
    """Return the quotient. Two integers give one `Number`, whose style records whether it was in lowest terms."""
    if is_whole(top) and is_whole(bottom) and bottom.value:
        value = Fraction(top.value.numerator, bottom.value.numerator)
        is_reduced = value.denominator == abs(bottom.value.numerator) > 1 and not (top.style or bottom.style)
        return Number(value, None, "" if is_reduced else "unreduced")
    return Apply("/", (top, bottom))


def is_op(value: object, *ops: str) -> TypeGuard[Apply]:
    """Whether the outermost operation of a value is one of these."""
    return isinstance(value, Apply) and value.op in ops


def is_root(value: Value) -> TypeGuard[Apply]:
    return is_op(value, "^") and isinstance(value.args[1], Number) and value.args[1].value.denominator > 1


def unmarked(value: Value) -> Value:
    """Return a value without its closing percent or degree sign."""
    return value.args[0] if is_op(value, "%", "°") else value


def terms_of(value: Scalar) -> tuple[Scalar, ...]:
    return value.args if is_op(value, "+") else (value,)


def operations(value: Value, *ops: str) -> list[Apply]:
    """Return every use of these operations in a value."""
    return [node for node in nodes(value) if isinstance(node, Apply) and node.op in ops]


def map_args(scalar: Scalar, change: Callable[[Scalar], Scalar]) -> Scalar:
    """Return a copy of an expression with `change` applied to each of its arguments."""
    if isinstance(scalar, Apply):
        return Apply(scalar.op, tuple(map(change, scalar.args)))
    return Call(scalar.name, tuple(map(change, scalar.args))) if isinstance(scalar, Call) else scalar


def substitute(scalar: Scalar, replacements: dict[str, Symbol]) -> Scalar:
    if isinstance(scalar, Symbol):
        return replacements.get(scalar.name, scalar)
    return map_args(scalar, lambda arg: substitute(arg, replacements))
