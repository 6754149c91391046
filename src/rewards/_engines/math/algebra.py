"""The algebra worker process. It repeats a comparison, using math-verify for sums, integrals and the like.

math-verify receives only single expressions, printed from our own parse tree. Its text clean-up therefore never runs,
which matters because that drops letters as units and can fall back on a number from inside a formula. For the same
reason, a policy's prose never reaches sympy.
"""

import contextlib
import dataclasses
import faulthandler
import functools
import logging
import sys
from fractions import Fraction
from typing import Any

import sympy
from latex2sympy2_extended.latex2sympy2 import ConversionConfig, latex2sympy
from math_verify import verify

from rewards._runtime.workers import address_space, serve

from .decide import decide
from .limits import WORKER_MEMORY_BYTES
from .values import Apply, Call, Number, Opaque, Scalar, Symbol
from .versions import TRIALS

_CONVERSION = ConversionConfig(interpret_as_mixed_fractions=False)
if hasattr(_CONVERSION, "lowercase_symbols"):  # 1.0.6, which open-r1 pins, always keeps a letter's case
    _CONVERSION = dataclasses.replace(_CONVERSION, lowercase_symbols=False)
_TEMPLATES = {
    "/": r"\frac{{{0}}}{{{1}}}",
    "^": "({0})^{{{1}}}",
    "neg": "-({0})",
    "%": r"\frac{{{0}}}{{100}}",
    "°": r"\frac{{\pi \cdot ({0})}}{{180}}",
    "!": "({0})!",
    "abs": "|{0}|",
    "floor": r"\lfloor {0} \rfloor",
    "ceil": r"\lceil {0} \rceil",
    "binom": r"\binom{{{0}}}{{{1}}}",
    "log": r"\frac{{\ln({0})}}{{\ln({1})}}",
    "mod": r"({0}) \mod ({1})",
}
_DIGITS, _INTEGRAL_DIGITS = 60, 30
_SAMPLES = (Fraction(7), Fraction(-5, 4), Fraction(3, 8))


def main() -> None:
    if sys.platform == "linux":
        import resource

        limit = address_space() + WORKER_MEMORY_BYTES
        with contextlib.suppress(ValueError):  # a lower limit is already in force
            resource.setrlimit(resource.RLIMIT_AS, (limit, limit))
    logging.disable()
    if list(map(_handle, TRIALS)) != ["correct", "wrong"]:  # also keeps the slow first parse out of a request
        sys.exit('The installed math-verify gets a simple sum wrong: pip install "math-verify>=0.5.2,<1"')
    serve(_handle)


def _handle(request: list[Any]) -> str:
    answer, golds, rel_tol, timeout = request
    if sys.platform != "linux":  # on Linux a worker dies with its parent; elsewhere it needs its own deadline
        faulthandler.dump_traceback_later(timeout + 1, exit=True)
    try:
        return decide(tuple(answer), tuple(golds), rel_tol, _equal)
    except (MemoryError, RecursionError):
        return "too_large"
    finally:
        faulthandler.cancel_dump_traceback_later()


def _equal(answer: Scalar, gold: Scalar) -> bool:
    try:
        left, right = _to_sympy(_latex(answer)), _to_sympy(_latex(gold))
        if (same := _same_integral(left, right)) is not None:
            return same
        left, right = _evaluated(left), _evaluated(right)
        if left.has(sympy.nan, sympy.zoo) or right.has(sympy.nan, sympy.zoo):
            return False
        return bool(verify(right, left, timeout_seconds=0)) and _is_no_false_match(left, right)
    except (MemoryError, RecursionError):
        raise
    except Exception:  # latex2sympy raises a bare Exception for whatever it cannot parse
        return False


@functools.lru_cache(256)
def _to_sympy(latex: str) -> Any:
    expression = latex2sympy(latex, is_real=True, normalization_config=None, conversion_config=_CONVERSION)
    # Decimals become exact, or math-verify would round both sides to six places.
    exact = {number: sympy.Rational(str(number)) for number in expression.atoms(sympy.Float)}
    imaginary = {symbol: sympy.I for symbol in expression.free_symbols if symbol.name == "i"}
    return expression.xreplace(exact).subs(imaginary)


@functools.lru_cache(256)
def _evaluated(expression: Any) -> Any:
    return expression.doit()


def _same_integral(answer: Any, gold: Any) -> bool | None:
    """Compare with a gold that has an integral, without the slow search for an antiderivative.

    An indefinite integral is compared by its derivative, and a definite one numerically. Returns `None` otherwise.
    """
    limits = [limit for integral in gold.atoms(sympy.Integral) for limit in integral.limits]
    if len(limits) == 1 and len(limits[0]) == 1:
        return _is_no_false_match(answer.diff(limits[0][0]), gold.diff(limits[0][0]))
    if len(limits) != 1 or gold.free_symbols or answer.free_symbols or (value := _numerical(gold)) is None:
        return None
    return bool(abs(answer.evalf(_INTEGRAL_DIGITS) - value) <= abs(value) / 10 ** (_INTEGRAL_DIGITS - 5))


@functools.lru_cache(256)
def _numerical(integral: Any) -> Any:
    try:
        value = integral.evalf(_INTEGRAL_DIGITS, strict=True, maxn=_INTEGRAL_DIGITS + 10)
    except ArithmeticError:  # it did not converge to that many digits
        return None
    return value if value.is_Float else None


def _is_no_false_match(left: Any, right: Any) -> bool:
    """Confirm a match, since math-verify ignores small differences and the case of a lone letter."""
    difference = left - right
    if left == right or sympy.simplify(difference) == 0:
        return True
    symbols = sorted(difference.free_symbols, key=str)
    for sample in _SAMPLES if symbols else _SAMPLES[:1]:
        point = {symbol: sympy.Rational(sample + k) for k, symbol in enumerate(symbols)}
        a, b = (side.subs(point).evalf(_DIGITS) for side in (left, right))
        if not abs(a - b) <= abs(b) / 10 ** (_DIGITS - 10):
            return False
    return True


def _latex(node: Scalar) -> str:
    match node:
        case Number(value):
            return rf"\frac{{{value.numerator}}}{{{value.denominator}}}"
        case Symbol(text) | Opaque(text):
            return text
        case Call(name, args):
            return f"{name}({', '.join(map(_latex, args))})"
        case Apply("+" | "*" as op, args):
            return (" + " if op == "+" else r" \cdot ").join(f"({_latex(arg)})" for arg in args)
    parts = [_latex(arg) for arg in node.args]
    return _TEMPLATES[node.op].format(*parts) if node.op in _TEMPLATES else rf"\{node.op}({', '.join(parts)})"
