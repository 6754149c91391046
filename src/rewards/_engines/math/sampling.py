"""Test whether two expressions are the same function by evaluating them at fixed sample points."""

import functools
import itertools
import random
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction

from .calculator import Calculator, Point, Undefined
from .expressions import is_root, minus, operations
from .limits import TooLarge
from .notation import INTEGER_LETTERS, TRIGONOMETRIC
from .rough import plainly_differ
from .values import IMAGINARY, Apply, E, Number, Scalar, is_whole, nodes, variables

_ENOUGH_POINTS = 3
_MISSES_FOR_EACH_POINT = 4
_SIZES = ((3, 9), (0, 1), (1, 3), (0, 1), (1, 5), (9, 40))
_RESIDUES = 61  # a prime; this many consecutive integers cover every residue of every smaller modulus
_STEPPED = frozenset({"floor", "ceil", "mod", "gcd", "lcm", "!", "!!", "binom"})
_KINKED = frozenset({"abs", "max", "min"})
_SMOOTH = TRIGONOMETRIC | {"+", "*", "/", "neg", "%", "°", "sinh", "cosh", "tanh", "coth"}


def same_function(calculator: Calculator, answer: Scalar, gold: Scalar) -> bool:
    r"""Return whether two expressions agree wherever both are real.

    So `\sqrt{ab}` equals `\sqrt{a}\sqrt{b}`, but `|x|` does not equal `x`.

    Two rules stop an answer from passing by being undefined wherever it would differ. If the gold has no root,
    logarithm or inverse function of a variable, the two are compared as complex functions. Also, they must agree at the
    first sample point where the answer is defined.
    """
    difference = minus(answer, gold)
    first = first_point(difference)
    calculator.spend(10)
    if plainly_differ(answer, gold, first):
        return False
    if not first:
        return calculator.real_sign(difference) == 0
    arbitrary, special = _points(difference)
    has_branches = any(map(_branches, _on_expressions(gold)))
    for real in (True, False) if has_branches and IMAGINARY not in nodes(difference) else (False,):
        agreed = missed = skipped_as_large = 0
        for number, point in enumerate(itertools.chain(arbitrary, special())):
            if number == len(arbitrary) and not agreed:
                break
            calculator.spend(len(point))
            try:
                if calculator.sign(difference, point, real=real) != 0:
                    return False
                agreed += 1
            except Undefined:
                if real and _bars_widen_the_domain(calculator, answer, gold, point):
                    return False
                if not agreed and _has_value(calculator, answer, point, real=real):
                    break
                missed += not real and _has_value(calculator, gold, point, real=False)
            except TooLarge:
                if calculator.exhausted:
                    raise
                skipped_as_large += 1
        if agreed >= _ENOUGH_POINTS and missed + skipped_as_large < _MISSES_FOR_EACH_POINT * agreed:
            return True
        if skipped_as_large:
            raise TooLarge
    return False


def first_point(expression: Scalar) -> Point:
    """Return the first sample point: a fixed positive value for each variable of the expression."""
    return {name: _values_for(name)[0] for name in sorted(variables(expression))}


def _has_value(calculator: Calculator, expression: Scalar, point: Point, *, real: bool) -> bool:
    try:
        calculator.sign(expression, point, real=real)
    except Undefined:
        return False
    except TooLarge:
        if calculator.exhausted:
            raise
    return True


def sign_somewhere(calculator: Calculator, expression: Scalar) -> int:
    """Return the sign at the first sample point where the expression is real and non-zero, or 0 if there is none."""
    arbitrary, special = _points(expression)
    signs = (calculator.real_sign(expression, point) for point in itertools.chain(arbitrary, special()))
    return next(filter(None, signs), 0)


def _bars_widen_the_domain(calculator: Calculator, left: Scalar, right: Scalar, point: Point) -> bool:
    r"""Return whether the side with more absolute values is defined here, at a point where the difference is not.

    This is how `\ln|x|` is told apart from `\ln x`.
    """
    bars = [len(operations(side, "abs")) for side in (left, right)]
    return bars[0] != bars[1] and _has_value(calculator, left if bars[0] > bars[1] else right, point, real=True)


def _points(expression: Scalar) -> tuple[Sequence[Point], Callable[[], Iterator[Point]]]:
    """Return the general sample points, and a generator function for the special ones.

    Special points are chosen to expose a step (as in `floor`) or a kink (as in `abs`). They are generated lazily
    because few comparisons get that far.
    """
    names = sorted(variables(expression))
    applied = _on_expressions(expression)
    stepped = any(node.op in _STEPPED or _alternates(node) for node in applied)

    def at(row: tuple[Fraction, ...]) -> Point:
        """Assign values to the variables. With a step function present, n, m and k are integers by convention."""
        pairs = zip(names, row, strict=True)
        return {name: Fraction(round(x)) if stepped and name[0] in INTEGER_LETTERS else x for name, x in pairs}

    def special() -> Iterator[Point]:
        kinked, roots = any(node.op in _KINKED for node in applied), any(map(is_root, applied))
        if stepped or kinked or roots:
            yield from map(at, _rows_near_constants(expression, len(names)))
        if kinked or (roots and len(names) == 1):
            yield from map(at, _grid_rows(len(names)))

    rows = _spread_rows(names)
    if all(map(_is_smooth, applied)):  # smooth functions that agree at a few arbitrary points agree everywhere
        rows = [*rows[:3], rows[-1]]
    points = list(map(at, [*rows, *_integer_rows(len(names))] if stepped else rows))
    return list({tuple(point.values()): point for point in points}.values()) if stepped else points, special


def _on_expressions(expression: Scalar) -> list[Apply]:
    r"""Return the operations in an expression, apart from those on numbers alone, such as `\sqrt{2}`."""
    applied = (node for node in nodes(expression) if isinstance(node, Apply))
    return [node for node in applied if not all(isinstance(arg, Number) for arg in node.args)]


def _branches(node: Apply) -> bool:
    """Return whether this is a root, logarithm or inverse function of a variable, and so may not always be real."""
    is_power = node.op == "^" and not _is_smooth(node)
    return (is_power or node.op == "log" or node.op.startswith("arc")) and bool(variables(node))


def _is_smooth(node: Apply) -> bool:
    """Return whether this operation has no step, kink or branch cut."""
    if node.op != "^":
        return node.op in _SMOOTH
    base, exponent = node.args
    return is_whole(exponent) or base == E or (isinstance(base, Number) and base.value > 0)


def _alternates(node: Apply) -> bool:
    """Return whether this is a negative number to a variable power, such as `(-1)^n`."""
    base = node.args[0]
    return node.op == "^" and isinstance(base, Number) and base.value < 0 and bool(variables(node.args[1]))


def _spread_rows(names: list[str]) -> list[tuple[Fraction, ...]]:
    """Return rows of sample values of several magnitudes: all positive, then of mixed signs, then all negative."""
    rows = list(zip(*map(_values_for, names), strict=True)) or [()]
    if len(names) <= 1:
        return rows[: len(_SIZES)] + rows[2 * len(_SIZES) :]
    # Each variable in turn is the only negative one.
    return rows + [tuple(-x if j == k else x for j, x in enumerate(rows[0])) for k in range(min(len(names), 6))]


@functools.lru_cache(256)
def _values_for(name: str) -> tuple[Fraction, ...]:
    """Return a variable's sample values. They depend only on its name, so they tell an answer nothing of the gold."""
    draw = random.Random(name.encode(errors="replace")).random
    values = []
    for share_negative, sizes in ((0.0, _SIZES), (0.5, _SIZES), (1.0, _SIZES[1:])):
        for low, high in sizes:
            # A negative base to a power with an even denominator is never real, so a real comparison skips it.
            value = Fraction(int((low + (high - low) * draw()) * 1024) | 1, 1024)
            values.append(-value if draw() < share_negative else value)
    return tuple(values)


def _grid_rows(width: int) -> Iterator[tuple[Fraction, ...]]:
    """Yield values between consecutive small integers.

    They are needed because, for example, `|x^2 - 5x + 6|` differs from `x^2 - 5x + 6` only between 2 and 3.
    """
    for quarters in (*range(-11, 12, 2), *range(14, 50, 4), *range(-14, -50, -4)):
        for k in range(min(width, 3)):
            yield tuple(Fraction(64 * quarters + 1, 256) if j == k else Fraction(2 * j + 3, 2) for j in range(width))


def _rows_near_constants(expression: Scalar, width: int) -> Iterator[tuple[Fraction, ...]]:
    r"""Yield values near the expression's large constants, where `|x - 100|` or `\lfloor n/100 \rfloor` changes."""
    constants = {abs(node.value) for node in nodes(expression) if isinstance(node, Number)}
    large = sorted(constant for constant in constants if 9 < constant < 10**18)[-3:]
    for value in (Fraction(10**12), *(constant + step for constant in large for step in (-1, 0, 1))):
        for sign in (1, -1):
            for k in range(min(width, 3)):
                yield tuple(sign * value if j == k else Fraction(j + 2) for j in range(width))


@functools.lru_cache(32)
def _integer_rows(width: int) -> tuple[tuple[Fraction, ...], ...]:
    """Return rows in which each variable takes every integer from 1 to `_RESIDUES`, each in a different order."""
    draw = random.Random(width).random
    columns = [sorted(range(1, _RESIDUES + 1), key=lambda _: draw()) for _ in range(width)]
    return tuple(tuple(map(Fraction, row)) for row in zip(*columns, strict=True))
