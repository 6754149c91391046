"""Convert a number token to its exact value."""

import re
from decimal import Decimal
from fractions import Fraction

from .limits import MAX_EXPONENT, TooLarge
from .values import Number, scaled

_NUMBER_PARTS = re.compile(r"([0-9]*)(?:\.([0-9]*))?(?:\(([0-9]+)\))?(?:e([+-]?[0-9]+))?")


def number(text: str) -> Number:
    """Parse an integer, a decimal, a repeating decimal such as `0.1(6)`, or a number such as `1.5e-3`."""
    if text.isdigit():
        return Number(Fraction(integer(text)))
    parts = _NUMBER_PARTS.fullmatch(text)
    assert parts
    whole, decimals, period, exponent = parts.groups("")
    place = Fraction(1, 10 ** len(decimals))
    value = integer(whole + decimals) * place
    if period:
        value += Fraction(integer(period), 10 ** len(period) - 1) * place
    result = Number(value, None, "repeating") if period else Number(value, place if decimals else None)
    return scientific(result, integer(exponent)) if exponent else result


def integer(digits: str) -> int:
    return int(digits) if len(digits) < 600 else int(Decimal(digits))  # `int` refuses a long string


def scientific(mantissa: Number, exponent: int) -> Number:
    """Return `mantissa * 10**exponent` as one number with the mantissa's significant digits."""
    if abs(exponent) > MAX_EXPONENT:
        raise TooLarge
    number = scaled(mantissa, Fraction(10) ** exponent)
    return Number(number.value, number.last_place, "scientific" if 1 <= abs(mantissa.value) < 10 else "unreduced")
