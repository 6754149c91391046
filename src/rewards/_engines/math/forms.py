"""Describe the form of a value: its structure, and how much simplification is left to do. `restating` uses this."""

import math
from collections import Counter
from collections.abc import Iterator
from fractions import Fraction

from .expressions import is_op, is_root, operations, terms_of, unmarked
from .notation import INVERTIBLE, MIRRORED
from .values import (
    IMAGINARY,
    Apply,
    Call,
    Choice,
    Named,
    Number,
    Quantity,
    Relation,
    Rounded,
    Scalar,
    Symbol,
    Value,
    is_whole,
    nodes,
    scalars_in,
    variables,
)

Work = Counter[str]
_Factor = tuple[Scalar, int]
"""A factor and its side of the fraction bar: 1 for the numerator, or -1 for the denominator."""

MATTERS_OF_TASTE = frozenset({"root below", "negative power", "brackets", "fractional power", "fractions"})
"""Kinds of work that make an answer unfinished only if the gold has less of them than the question's formula."""
_PRIMES = [n for n in range(2, 100) if all(n % d for d in range(2, n))]


def outline(value: object) -> object:
    """Return a hashable summary of a value's structure.

    Two values have the same outline if they differ only in order, in how their numbers are written, or in terms and
    factors that have no effect, such as `+ 0`.
    """
    if isinstance(value, Scalar):
        terms = [_term_outline(term, sign) for term, sign in _terms(value)]
        return frozenset(Counter(term for term in terms if term[0]).items())
    if isinstance(value, (Quantity, Rounded)):
        return outline(value.value)
    if isinstance(value, (Named, Relation)):
        ops, sides = (("=",), (value.name, value.value)) if isinstance(value, Named) else (value.ops, value.operands)
        forwards = (ops, tuple(map(outline, sides)))
        return frozenset({forwards, (tuple(MIRRORED.get(op, op) for op in reversed(ops)), forwards[1][::-1])})
    if isinstance(value, tuple):
        return frozenset(Counter(map(outline, value)).items())
    parts = getattr(value, "__match_args__", ())
    return (type(value), *(outline(getattr(value, name)) for name in parts)) if parts else value


def _term_outline(term: Scalar, sign: int) -> tuple[Fraction, object]:
    coefficient, others = Fraction(sign), Counter[object]()
    for factor, side in _factors(term):
        if isinstance(factor, Number) and (factor.value or side > 0):
            coefficient *= factor.value**side
        elif is_op(factor, "+"):
            others[outline(factor), side] += 1
        elif isinstance(factor, (Apply, Call)):
            others[factor.op if isinstance(factor, Apply) else factor.name, *map(outline, factor.args), side] += 1
        else:
            others[factor, side] += 1
    return coefficient, frozenset(others.items())


def _terms(node: Scalar, sign: int = 1) -> Iterator[tuple[Scalar, int]]:
    """Yield each term of a sum with its sign, opening any brackets that are multiplied only by 1 or -1."""
    factors = list(_factors(node))
    rest = [(factor, side) for factor, side in factors if not (isinstance(factor, Number) and abs(factor.value) == 1)]
    if len(rest) == 1 and rest[0][1] > 0 and is_op(inner := rest[0][0], "+"):
        sign *= math.prod(int(factor.value) for factor, _ in factors if isinstance(factor, Number))
        for term in inner.args:
            yield from _terms(term, sign)
    else:
        yield node, sign


_MINUS = Number(Fraction(-1), None, "mixed")  # a minus sign as a factor; `is` tells it from a written -1


def _factors(node: Scalar, side: int = 1) -> Iterator[_Factor]:
    if not is_op(node, "*", "/", "neg", "°", "%"):
        yield node, side
        return
    if node.op == "neg":
        yield _MINUS, 1
    for at, arg in enumerate(node.args):
        yield from _factors(arg, -side if node.op == "/" and at else side)


def work_in(value: Value) -> Work:
    """Count, by kind, the steps that simplifying, evaluating or solving the value would still take.

    "idle" counts operations with no effect, such as `+ 0` or `x^1`. "below" means in a denominator.
    """
    work = Work()
    for relation in relations_in(value):
        work["unsolved"] += not any(isinstance(side, Symbol) for side in relation.operands) or relation.ops == ("=",)
    for scalar in scalars_in(value.value if isinstance(value, Rounded) else value):
        _count_in_sum(scalar, work)
    return +work


def relations_in(value: object) -> Iterator[Relation]:
    """Yield the equations and inequalities in a value, including those behind a name or an option's label."""
    if isinstance(value, (Named, Choice)):
        yield from relations_in(value.value if isinstance(value, Named) else value.option)
    if isinstance(value, Relation):
        yield value
    for item in getattr(value, "items", ()):
        yield from relations_in(item)


def _count_in_sum(node: Scalar, work: Work) -> None:
    terms = terms_of(node)
    outlines = [_term_outline(term, 1) for term in terms]
    if len(terms) > 1:
        work["idle"] += sum(not coefficient for coefficient, _ in outlines)
    work["like terms"] += len(terms) - len({rest for _, rest in outlines})
    work["fractions"] += max(0, sum(any(s < 0 and variables(f) for f, s in _factors(term)) for term in terms) - 1)
    for term in terms:
        _count_in_product(term, work, is_a_term=len(terms) > 1)


def _count_in_product(term: Scalar, work: Work, *, is_a_term: bool) -> None:
    signed = list(_factors(term))
    factors = [(factor, side) for factor, side in signed if factor is not _MINUS]
    numbers = [(factor.value, side) for factor, side in factors if isinstance(factor, Number)]
    others = [(factor, side) for factor, side in factors if not isinstance(factor, Number)]
    below = [factor for factor, side in others if side < 0]
    sums_above = [factor for factor, side in others if side > 0 and is_op(factor, "+")]

    work["idle"] += sum(abs(n) == 1 and (side < 0 or sum(s > 0 for _, s in factors) > 1) for n, side in numbers)
    work["idle"] += len(signed) - len(factors) + sum(n < 0 for n, _ in numbers) > 1
    work["arithmetic"] += sum(isinstance(f, Number) and f.style in ("unreduced", "improper") for f, _ in factors)
    work["arithmetic"] += _cancels(numbers, sums_above, len(others))
    work["like factors"] += len(others) - len({outline(_base(factor)) for factor, _ in others})
    work["like factors"] += max(
        0, sum(is_root(factor) and isinstance(factor.args[0], Number) for factor, _ in others) - 1
    )
    work["root below"] += sum(any(map(is_root, nodes(factor))) for factor in below)
    work["degree below"] += sum(map(_degree, below))
    work["complex below"] += sum(IMAGINARY in nodes(factor) for factor in below)
    if below:
        work["nested fractions"] += sum(is_op(factor, "+") and bool(operations(factor, "/")) for factor, _ in others)
    work["nested fractions"] += _fraction_bars(term) > 1
    if len(_multipliers(signed)) > 1:
        work["brackets"] += len(sums_above)
    if is_a_term and not any(side < 0 for _, side in factors):
        work["brackets in a sum"] += len(sums_above)
    for factor, _ in others:
        _count_in_factor(factor, work)


def _multipliers(factors: list[_Factor]) -> list[Scalar]:
    """Return the factors of the numerator, apart from 1 and -1."""
    return [f for f, side in factors if side > 0 and not (isinstance(f, Number) and f.value.numerator in (1, -1))]


def _count_in_factor(factor: Scalar, work: Work) -> None:
    if is_op(factor, "+"):
        _count_in_sum(factor, work)
        return
    if is_op(factor, "^"):
        base, exponent = factor.args
        power = exponent.value if isinstance(exponent, Number) else None
        work["idle"] += power in (0, 1)
        work["arithmetic"] += isinstance(base, Number) and power is not None and _can_be_drawn(base.value, power)
        work["arithmetic"] += base == IMAGINARY
        work["power of a product"] += is_op(base, "*", "/", "^", "neg") and (is_whole(exponent) or _has_square(base))
        work["brackets"] += is_op(base, "+") and is_whole(exponent)
        work["negative power"] += power is not None and power < 0
        work["fractional power"] += power is not None and power.denominator > 1
        work["nested roots"] += is_root(factor) and any(map(is_root, nodes(base)))
    elif isinstance(factor, (Apply, Call)):
        name = factor.op if isinstance(factor, Apply) else "call"
        work["trigonometry" if name in INVERTIBLE else name] += 1
    if isinstance(factor, (Apply, Call)):
        for arg in factor.args:
            _count_in_sum(arg, work)


def _cancels(numbers: list[tuple[Fraction, int]], sums: list[Apply], others: int) -> bool:
    """Return whether the numbers in a product can be multiplied together or cancelled."""
    above, below = ([number for number, side in numbers if side == wanted] for wanted in (1, -1))
    if len(above) > 1 or len(below) > 1:
        return True
    if not below:
        return False
    if not others or any(number.denominator > 1 for number in (*above, *below)):
        return True
    common = math.gcd(*(_term_outline(term, 1)[0].numerator for term, _ in _terms(sums[0]))) if sums else 1
    return math.gcd(common * (above[0].numerator if above else 1), below[0].numerator) > 1


def _can_be_drawn(base: Fraction, power: Fraction) -> bool:
    r"""Return whether a power of a number can be simplified. `2^3` and `\sqrt{8}` can, but `\sqrt{2}` cannot."""
    if power.numerator != 1 or power.denominator == 1 or base.denominator > 1 or base <= 1:
        return True
    index = min(power.denominator, 64)
    is_square = index % 2 == 0 and math.isqrt(base.numerator) ** 2 == base.numerator
    return is_square or any(base.numerator % prime**index == 0 for prime in _PRIMES)


def _fraction_bars(term: Scalar) -> int:
    return (term.op == "/") + sum(map(_fraction_bars, term.args)) if is_op(term, "*", "/", "neg") else 0


def _base(factor: Scalar) -> Scalar:
    return factor.args[0] if is_op(factor, "^") and not is_root(factor) else factor


def _has_square(node: Scalar) -> bool:
    return any(
        abs(f.value) > 1 and _can_be_drawn(abs(f.value), Fraction(1, 2)) if isinstance(f, Number) else _base(f) is not f
        for f, _ in _factors(node)
    )


def _degree(node: Scalar) -> int:
    """Return the total degree in all variables, as written and without cancelling."""
    if not variables(node):
        return 0
    if is_op(node, "+", "neg", "*"):
        return (sum if node.op == "*" else max)(map(_degree, node.args))
    if is_op(node, "^") and isinstance(node.args[1], Number):
        return _degree(node.args[0]) * min(1000, math.ceil(abs(node.args[1].value)))
    return 1


def pieces_of(value: Value) -> Work:
    """Count a value's factors, terms and logarithms. Factoring gives more factors, and expanding more of the others."""
    pieces = Work()
    for scalar in scalars_in(value):
        factors = list(_factors(scalar))
        top = _multipliers(factors)
        if any(is_op(_base(factor), "+") for factor in top):
            pieces["factors"] += sum(_multiplicity(factor) for factor in top if not isinstance(factor, Number)) - 1
            pieces["common factor"] += any(isinstance(factor, Number) for factor in top)
        is_over_a_number = all(isinstance(factor, Number) for factor, side in factors if side < 0)
        pieces["terms"] += len(list(_terms(top[0] if is_over_a_number and len(top) == 1 else scalar))) - 1
        pieces["logarithms"] += len(operations(scalar, "log"))
    return +pieces


def _multiplicity(factor: Scalar) -> int:
    exponent = factor.args[1] if isinstance(factor, Apply) and _base(factor) is not factor else None
    return min(1000, abs(int(exponent.value))) if isinstance(exponent, Number) else 1


def plain_number(value: Value) -> Number | None:
    """Return the number that a value is, without its unit, rounding, or percent or degree sign."""
    number = unmarked(_measure(value))
    return number if isinstance(number, Number) else None


def notation_of(value: Value) -> str | None:
    """Return the notation of a plain number, such as "decimal", "fraction" or "percent". Other values give `None`."""
    number = plain_number(value)
    if number and is_op(_measure(value), "%"):
        return "percent"
    if not number or number.style == "unreduced":
        return None
    return number.style or ("decimal" if number.last_place or number.value.denominator == 1 else "fraction")


def _measure(value: Value) -> Value:
    return value.value if isinstance(value, (Quantity, Rounded)) else value


def size_of(value: Value) -> int:
    """Count the numbers, symbols and other operands in a value."""
    return sum(not isinstance(node, Apply) for node in nodes(value))
