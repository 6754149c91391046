"""Give equal answers the same key, so that a majority vote counts them together."""

import math
from decimal import Decimal
from fractions import Fraction

from rewards._reading.answers.text import plain

from .calculator import Calculator, Undefined
from .compare import Comparison
from .expressions import minus
from .limits import TooLarge
from .reading import read
from .reduce import reduce
from .sampling import first_point
from .scalars import NeedsAlgebra, in_hundredths, without_degrees
from .tokens import spelling, tokenize
from .values import Apply, Bracketed, Choice, Named, Number, Quantity, Rounded, Scalar, Several, Symbol, Value, Words


def ballot(answer: str) -> str:
    r"""Return the key under which an answer is counted in a vote.

    A rational number is written as a decimal if that is short and exact, and otherwise as a fraction. Any other
    expression is written as its approximate value, with each variable set to a fixed number.

    >>> [ballot(answer) for answer in (r"x = \frac12", "2/6", r"\sqrt8", r"2\sqrt2", "2, 1")]
    ['0.5', '1/3', '≈2.82842712475', '≈2.82842712475', '1, 2']
    """
    try:
        return _spelt(reduce(Comparison(), read(plain(answer)))) or spelling(tokenize(answer))
    except (TooLarge, NeedsAlgebra, Undefined):
        return answer


def _spelt(value: Value) -> str | None:
    """Return the key of a parsed value, or `None` for a kind of value that has no canonical spelling."""
    match value:
        case Named(_, inner) | Quantity(inner) | Rounded(inner):
            return _spelt(inner)
        case Choice(text) | Symbol(text) | Words(text):
            return text
        case Several(_, items) | Bracketed(_, items):
            parts = [_spelt(item) or "" for item in items]
            if not all(parts):
                return None
            if isinstance(value, Bracketed):
                return value.brackets[0] + ", ".join(parts) + value.brackets[1]
            names = [str(item.name) if isinstance(item, Named) else "" for item in items]
            is_ordered = len(set(names)) > 1
            return ", ".join(part for _, part in sorted(zip(names if is_ordered else parts, parts, strict=True)))
    return _of_scalar(in_hundredths(without_degrees(value))) if isinstance(value, Scalar) else None


def _of_scalar(scalar: Scalar) -> str:
    if isinstance(scalar, Number):
        top, bottom = scalar.value.as_integer_ratio()
        if max(abs(top), bottom) > 10**25:
            return f"{Decimal(top)}/{Decimal(bottom)}".removesuffix("/1")
        return f"{Decimal(top) / bottom:f}" if 10**12 % bottom == 0 else f"{top}/{bottom}"
    calculator, point = Calculator(), first_point(scalar)
    real, imaginary = (calculator.estimate(Apply(part, (scalar,)), point, real=False) for part in ("Re", "Im"))
    if not point and not imaginary and math.isfinite(real):
        rational = Number(Fraction(real).limit_denominator(10**6))
        if calculator.real_sign(minus(scalar, rational)) == 0:
            return _of_scalar(rational)
    imaginary_part = f"{imaginary:+.12g}i" if imaginary else ""
    return f"≈{real:.12g}{imaginary_part}" + "".join(f" at {name}" for name in point)
