"""Evaluate expressions exactly where possible, with adaptive precision otherwise, and within a budget of work.

Rational results are `Fraction`s. Every other result is an mpmath number, and only the leading half of its digits is
trusted. If all of those digits cancel, the result counts as zero. The precision grows with the largest and smallest
intermediate values, so that `1 + e^{-1000}` does not equal 1.
"""

import math
import os
import sys
import threading
import zlib
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any

import mpmath

from .limits import MAX_BITS, MAX_PRECISION, MAX_WORK, TooLarge
from .notation import INVERTIBLE
from .values import Apply, Call, Number, Scalar, Symbol

Point = Mapping[str, Fraction]
_Amount = Any  # a Fraction, or a real or complex number of mpmath's

_FIRST_PRECISION = 512
_SPARE_BITS = 96
_MAX_GAMMA_PRECISION = 1_024  # mpmath builds a table for each precision, which takes seconds beyond this
_ZERO, _HALF, _ONE = Fraction(0), Fraction(1, 2), Fraction(1)

# A private context leaves the user's mpmath precision unchanged. The lock is needed as mpmath is not thread-safe.
_mp = mpmath.MPContext()
_lock = threading.Lock()


def _renew_lock() -> None:
    global _lock
    _lock = threading.Lock()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_renew_lock)


class Undefined(Exception):
    """The expression has no value at this point."""


class Calculator:
    """Evaluates the expressions of one comparison, within one budget of work."""

    def __init__(self) -> None:
        self._work = 0
        self._point: Point = {}
        self._real = False
        self._precision = _FIRST_PRECISION
        self._spread = 0

    def sign(self, expression: Scalar, point: Point, *, real: bool = False) -> int | None:
        """Return the sign at `point`: -1, 0 or 1, or `None` if the value is not real.

        With `real=True`, any intermediate value that is not real raises `Undefined`.
        """
        with _lock:
            value = self._value(expression, point, real)
            return None if value.imag else (value > 0) - (value < 0)

    def real_sign(self, expression: Scalar, point: Point | None = None) -> int | None:
        """Return the sign at `point`, or `None` if the value is undefined or not real."""
        try:
            return self.sign(expression, point or {})
        except Undefined:
            return None

    def estimate(self, expression: Scalar, point: Point, *, real: bool = True) -> float:
        with _lock:
            value = self._value(expression, point, real)
            try:
                return float(_ordered(value))
            except OverflowError:
                raise Undefined from None

    def _value(self, expression: Scalar, point: Point, real: bool) -> _Amount:
        self._point, self._real, self._precision = point, real, _FIRST_PRECISION
        while True:
            self._spread = 0
            _mp.prec = self._precision
            try:
                value = self._evaluate(expression)
            except Undefined:
                if self._needed_precision() <= self._precision:
                    raise
            else:
                if self._needed_precision() <= self._precision:
                    return value
            self._precision = min(MAX_PRECISION, self._needed_precision() + 64)

    def spend(self, steps: int) -> None:
        """Charge steps to the budget of work, and raise `TooLarge` once it is exceeded."""
        self._work += steps
        if self._work > MAX_WORK:
            raise TooLarge

    @property
    def exhausted(self) -> bool:
        return self._work > MAX_WORK

    def _needed_precision(self) -> int:
        # A number of b bits can make a difference in the 2b-th bit, as in cos(2^-b), and half the bits are trusted.
        return 2 * (_SPARE_BITS + 2 * self._spread)

    def _evaluate(self, node: Scalar) -> _Amount:
        self.spend(1)
        if isinstance(node, Number):
            return node.value
        if isinstance(node, Apply):
            try:
                return _OPERATIONS[node.op](self, *[self._evaluate(arg) for arg in node.args])
            except (ZeroDivisionError, ValueError):  # mpmath raises these at a pole; more precision may avoid it
                raise Undefined from None
            except OverflowError:
                raise TooLarge from None
        if isinstance(node, Symbol):
            if node.name in self._point:
                return self._point[node.name]
            if node.name in _CONSTANTS:
                return _CONSTANTS[node.name]
        if isinstance(node, Call):
            if node.name == "C" and len(node.args) == 2:
                return self._evaluate(Apply("binom", node.args))
            return self._arbitrary_function(node.name, [self._evaluate(arg) for arg in node.args])
        raise Undefined

    def _note(self, bits: int) -> None:
        """Record the size of an intermediate value, which determines the precision that is needed."""
        self._spread = max(self._spread, bits)
        if self._needed_precision() > MAX_PRECISION:
            raise TooLarge

    def _inexact(self, value: _Amount) -> _Amount:
        if not isinstance(value, Fraction):
            return value
        self._note(_bits(value))
        return _mp.mpf(value.numerator) / value.denominator

    def _settle(self, value: _Amount, scale: int | None = None) -> _Amount:
        """Remove rounding noise from an inexact result.

        `scale` is the magnitude, in bits, of the operands that may have cancelled. A result far below it becomes zero.
        """
        self.spend(2 + self._precision**2 // 8_000_000)
        if not _mp.isfinite(value):
            raise Undefined
        size, trusted = _mp.mag(value), self._precision // 2
        if not value or (scale is not None and size < scale - trusted):
            return _ZERO
        self._note(abs(size))
        if value.imag and _mp.mag(value.imag) >= size - trusted:
            if self._real:
                raise Undefined
            return value
        return value.real

    def _spend_on_exact(self, bits: int) -> None:
        if bits > MAX_BITS:
            raise TooLarge
        self.spend(bits * bits // 8_000_000)

    def transcendental(self, function: Callable[..., _Amount], *args: _Amount, scale: int | None = None) -> _Amount:
        self.spend(20 + self._precision**2 // 50_000)
        return self._settle(function(*map(self._inexact, args)), scale)

    def add(self, total: _Amount, *terms: _Amount) -> _Amount:
        for term in terms:
            if isinstance(total, Fraction) and isinstance(term, Fraction):
                self._spend_on_exact(max(_bits(total), _bits(term)))
                total += term
            else:
                left, right = self._inexact(total), self._inexact(term)
                total = self._settle(left + right, max(_mp.mag(left), _mp.mag(right)))
        return total

    def multiply(self, product: _Amount, *factors: _Amount) -> _Amount:
        for factor in factors:
            if isinstance(product, Fraction) and isinstance(factor, Fraction):
                self._spend_on_exact(_bits(product) + _bits(factor))
                product *= factor
            else:
                product = self._settle(self._inexact(product) * self._inexact(factor))
        return product

    def divide(self, top: _Amount, bottom: _Amount) -> _Amount:
        return self.multiply(top, 1 / bottom)

    def power(self, base: _Amount, exponent: _Amount) -> _Amount:
        if not base:
            if exponent.imag or exponent <= 0:
                raise Undefined
            return _ZERO
        if isinstance(exponent, Fraction):
            if isinstance(base, Fraction) and exponent.denominator == 1:
                if abs(base) == 1:
                    return base ** (exponent.numerator % 2)
                if _bits(exponent) > 32:
                    raise TooLarge
                size = math.log2(max(abs(base.numerator), base.denominator))
                self._spend_on_exact(int(size * abs(exponent.numerator)))
                return base**exponent.numerator
            if exponent == _HALF:
                return self._settle(_mp.sqrt(self._inexact(base)))
            if exponent.denominator % 2 and not base.imag and base < 0:  # an odd root of a negative number is real
                return self.power(-base, exponent) * (-1) ** (exponent.numerator % 2)
        if _mp.mag(self._inexact(exponent)) > 64:
            raise TooLarge
        if base is _mp.e:
            return self.transcendental(_mp.exp, exponent)
        return self.transcendental(_mp.power, base, exponent)

    def floor(self, value: _Amount) -> Fraction:
        if isinstance(value, Fraction):
            return Fraction(math.floor(value))
        nearest = Fraction(int(_mp.nint(_ordered(value))))
        return nearest - 1 if self.add(value, -nearest) < 0 else nearest

    def whole(self, value: _Amount) -> int | None:
        """Return `value` as an `int`, or `None` if it is not an integer."""
        if value.imag:
            return None
        floor = self.floor(value)
        return None if self.add(value, -floor) else floor.numerator

    def factorial(self, value: _Amount, step: int = 1) -> _Amount:
        whole = self.whole(value)
        if whole is None:
            if step > 1 or value.imag:
                raise Undefined
            if self._precision > _MAX_GAMMA_PRECISION or abs(value) > 1000:
                raise TooLarge
            return self.transcendental(_mp.factorial, value)
        if whole < 1 - step:
            raise Undefined
        self._spend_on_exact(whole * max(0, whole.bit_length() - 2))
        return Fraction(math.factorial(whole) if step == 1 else math.prod(range(whole, 0, -step)))

    def binomial(self, top: _Amount, bottom: _Amount) -> _Amount:
        n, k = self.whole(top), self.whole(bottom)
        if k is None:
            rest = self.factorial(self.add(top, -bottom))
            return self.divide(self.factorial(top), self.multiply(self.factorial(bottom), rest))
        if k < 0:
            raise Undefined
        if n is not None and n >= 0:
            self._spend_on_exact(min(n, max(0, min(k, n - k)) * n.bit_length()))
            self.spend(max(0, min(k, n - k)) // 4)
            return Fraction(math.comb(n, k))
        self.spend(3 * k)
        falling = self.multiply(_ONE, *(self.add(top, Fraction(-j)) for j in range(k)))
        return self.divide(falling, self.factorial(bottom))

    def of_integers(self, function: Callable[..., int], *args: _Amount) -> Fraction:
        wholes = [whole for whole in map(self.whole, args) if whole is not None]
        if len(wholes) < len(args):
            raise Undefined
        self._spend_on_exact(sum(whole.bit_length() for whole in wholes))
        return Fraction(function(*wholes))

    def extreme(self, direction: int, best: _Amount, *others: _Amount) -> _Amount:
        for other in others:
            if _ordered(self.add(other, -best)) * direction > 0:
                best = other
        return best

    def logarithm(self, value: _Amount, base: _Amount) -> _Amount:
        return self.divide(self.transcendental(_mp.ln, value, scale=0), self.transcendental(_mp.ln, base, scale=0))

    def sin(self, angle: _Amount) -> _Amount:
        return self.transcendental(_mp.sin, angle, scale=0)

    def cos(self, angle: _Amount) -> _Amount:
        return self.transcendental(_mp.cos, angle, scale=0)

    def hyperbolic(self, value: _Amount, sign: int) -> _Amount:
        """Return cosh (`sign` 1) or sinh (`sign` -1). Using exponentials lets their size raise the precision."""
        growth = self.power(_mp.e, value)
        return self.add(growth, sign / growth) / 2

    def _arbitrary_function(self, name: str, args: list[_Amount]) -> _Amount:
        """Evaluate a stand-in for an undefined function such as `f`.

        Each name has its own fixed function, with no symmetry that could make two different calls agree by accident.
        """
        seed = Fraction(zlib.crc32(name.encode(errors="replace")) % 997 + 1, 389)
        mixed = self.add(seed, *(self.multiply(arg, seed + Fraction(2 * k + 1, 7)) for k, arg in enumerate(args)))
        return self.add(mixed, self.divide(seed, self.add(_ONE, self.multiply(mixed, mixed))))


def _bits(value: Fraction) -> int:
    return max(value.numerator.bit_length(), value.denominator.bit_length())


def _ordered(value: _Amount) -> _Amount:
    if value.imag:
        raise Undefined
    return value


def _inverse(function: str) -> Callable[..., _Amount]:
    return lambda c, x: c.transcendental(getattr(_mp, "a" + function), x, scale=32)


_CONSTANTS = {r"\pi": _mp.pi, "e": _mp.e, "i": _mp.j}
_OPERATIONS: dict[str, Callable[..., _Amount]] = {
    "+": Calculator.add,
    "*": Calculator.multiply,
    "/": Calculator.divide,
    "^": Calculator.power,
    "neg": lambda c, x: -x,
    "abs": lambda c, x: abs(x),
    "%": lambda c, x: x / 100,
    "°": lambda c, x: c.multiply(x, _mp.pi / 180),
    "!": Calculator.factorial,
    "!!": lambda c, x: c.factorial(x, step=2),
    "binom": Calculator.binomial,
    "floor": Calculator.floor,
    "ceil": lambda c, x: -c.floor(-x),
    "mod": lambda c, x, m: c.add(x, -c.multiply(m, c.floor(c.divide(x, m)))),
    "gcd": lambda c, *args: c.of_integers(math.gcd, *args),
    "lcm": lambda c, *args: c.of_integers(math.lcm, *args),
    "max": lambda c, *args: c.extreme(1, *args),
    "min": lambda c, *args: c.extreme(-1, *args),
    "Re": lambda c, x: c.transcendental(_mp.re, x, scale=0),
    "Im": lambda c, x: c.transcendental(_mp.im, x, scale=0),
    "log": Calculator.logarithm,
    "sin": Calculator.sin,
    "cos": Calculator.cos,
    "tan": lambda c, x: c.divide(c.sin(x), c.cos(x)),
    "cot": lambda c, x: c.divide(c.cos(x), c.sin(x)),
    "sec": lambda c, x: c.divide(_ONE, c.cos(x)),
    "csc": lambda c, x: c.divide(_ONE, c.sin(x)),
    "sinh": lambda c, x: c.hyperbolic(x, -1),
    "cosh": lambda c, x: c.hyperbolic(x, 1),
    "tanh": lambda c, x: c.divide(c.hyperbolic(x, -1), c.hyperbolic(x, 1)),
    "coth": lambda c, x: c.divide(c.hyperbolic(x, 1), c.hyperbolic(x, -1)),
    **{"arc" + function: _inverse(function) for function in INVERTIBLE},
}
