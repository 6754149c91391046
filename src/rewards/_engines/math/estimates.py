r"""Check a claim such as `\sum_{k=1}^{10} k = 55` numerically, so that no algebra worker is needed.

The right-hand side is what gets compared with the gold. This check can only reject an answer, so agreement to six
digits at one point is enough.
"""

import itertools
import math
import re
from fractions import Fraction

from .calculator import Calculator, Undefined
from .limits import TooLarge
from .reading import read
from .scalars import infinite_sign
from .values import Opaque, Scalar, Value, is_opaque, variables

_GROUP = r"\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*)\}"
_SCRIPT = rf"(?:{_GROUP}|(\S+))"
_SERIES = re.compile(rf"\\(sum|prod) _ \{{(\w) = ([^{{}}]+)\}} \^ {_SCRIPT} (.+)")
_INTEGRAL = re.compile(rf"\\int (?:_ {_SCRIPT} \^ {_SCRIPT} )?(.*?) ?\bd (\w|\\\w+)")
_LIMIT = re.compile(r"\\lim _ \{(\w) \\(?:to|rightarrow) ((?:[^{}^]|\{[^{}]*\})+?)(?: \^ \{?([-+])\}?)?\} (.+)")
_TERMS = 128
_NEAR, _FAR = Fraction(1, 3 << 40), Fraction((3 << 40) + 1, 3)

_Point = dict[str, Fraction]


def comes_to(calculator: Calculator, work: Opaque, claim: Value) -> bool:
    """Return whether a sum, product, integral or limit has the claimed value. Return False if it cannot be checked."""
    if not isinstance(claim, Scalar) or is_opaque(claim):
        return False
    point = {name: Fraction(5 + at) for at, name in enumerate(sorted(variables(claim)))}
    try:
        if found := _SERIES.fullmatch(work.latex):
            estimates = _series(calculator, found, point)
        elif found := _LIMIT.fullmatch(work.latex):
            estimates = _limit(calculator, found, point)
        elif (found := _INTEGRAL.fullmatch(work.latex)) and not (found[1] or found[2]):
            return _is_antiderivative(calculator, _scalar(found[5] or "1"), found[6], claim, point)
        else:
            estimates = _integral(calculator, found, point) if found else []
        claimed = calculator.estimate(claim, point)
    except (Undefined, OverflowError, ZeroDivisionError):
        return False
    return any(math.isclose(estimate, claimed, rel_tol=1e-6, abs_tol=1e-9) for estimate in estimates)


def _scalar(text: str) -> Scalar:
    if not isinstance(value := read(text), Scalar) or is_opaque(value):
        raise Undefined
    return value


def _end(calculator: Calculator, text: str, point: _Point) -> float:
    end = _scalar(text)
    return math.inf * infinite_sign(end) if infinite_sign(end) else calculator.estimate(end, point)


def _series(calculator: Calculator, found: re.Match[str], point: _Point) -> list[float]:
    first, last = _end(calculator, found[3], point), _end(calculator, found[4] or found[5], point)
    term, is_sum = _scalar(found[6]), found[1] == "sum"
    total = 0.0 if is_sum else 1.0
    totals = []
    for index in range(int(first), int(first) + _TERMS if math.isinf(last) else int(last) + 1):
        value = calculator.estimate(term, point | {found[2]: Fraction(index)})
        total = total + value if is_sum else total * value
        totals.append(total)
    if not math.isinf(last):
        return [total]
    row = [totals[(_TERMS >> halvings) - 1] for halvings in (4, 3, 2, 1, 0)]
    for order in range(1, len(row)):  # Richardson's extrapolation, for a tail that shrinks like a power
        row = [(2**order * later - earlier) / (2**order - 1) for earlier, later in itertools.pairwise(row)]
    return [total, *row]


def _limit(calculator: Calculator, found: re.Match[str], point: _Point) -> list[float]:
    name, target, expression = found[1], _scalar(found[2]), _scalar(found[4])
    if sign := infinite_sign(target):
        return [calculator.estimate(expression, point | {name: sign * _FAR})]
    near = Fraction(calculator.estimate(target, point)) + (-_NEAR if found[3] == "-" else _NEAR)
    return [calculator.estimate(expression, point | {name: near})]


def _integral(calculator: Calculator, found: re.Match[str], point: _Point) -> list[float]:
    low, high = (_end(calculator, found[at] or found[at + 1], point) for at in (1, 3))
    return [_quadrature(calculator, _scalar(found[5] or "1"), found[6], low, high, point)]


def _is_antiderivative(calculator: Calculator, integrand: Scalar, name: str, claim: Scalar, point: _Point) -> bool:
    low, high = Fraction(5, 16), Fraction(7, 16)
    rise = calculator.estimate(claim, point | {name: high}) - calculator.estimate(claim, point | {name: low})
    return math.isclose(_quadrature(calculator, integrand, name, float(low), float(high), point), rise, rel_tol=1e-6)


def _quadrature(calculator: Calculator, integrand: Scalar, name: str, low: float, high: float, point: _Point) -> float:
    """Integrate by the tanh-sinh rule, which handles a singular endpoint. An infinite range is mapped onto (0, 1)."""
    total, step = 0.0, 1 / 12
    for index in range(-36, 37):
        angle = math.pi / 2 * math.sinh(index * step)
        share = 1 / (1 + math.exp(-2 * angle))
        weight = step * math.pi * math.cosh(index * step) * share * (1 - share)
        if math.isinf(low) and math.isinf(high):
            at, stretch = math.tan(math.pi * (share - 0.5)), math.pi / math.sin(math.pi * share) ** 2
        elif math.isinf(low) or math.isinf(high):
            reach = share / (1 - share)
            at, stretch = low + reach if math.isinf(high) else high - reach, 1 / (1 - share) ** 2
        else:
            at, stretch = low + (high - low) * share, high - low
        if abs(at) < 1e9:
            try:
                total += weight * stretch * calculator.estimate(integrand, point | {name: Fraction(at)})
            except TooLarge:  # this happens far from the origin, where a convergent integrand is negligible
                if calculator.exhausted:
                    raise
    return total
