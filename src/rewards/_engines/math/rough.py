"""A quick floating-point check with an error bound. It rejects most wrong answers at a tenth of the usual cost."""

import math

from .calculator import Point
from .values import Apply, Number, Scalar, Symbol

_EPSILON, _MAX_ERROR = 1e-15, 1e-7
_CONSTANTS = {r"\pi": math.pi, "e": math.e}


def plainly_differ(left: Scalar, right: Scalar, point: Point) -> bool:
    """Return True only if both are real at this point and clearly unequal. False does not mean that they are equal."""
    try:
        (one, _), (other, _) = _estimate(left, point), _estimate(right, point)
    except (ArithmeticError, ValueError, KeyError):
        return False
    return abs(one - other) > 1e-4 * max(abs(one), abs(other))


def _estimate(node: Scalar, point: Point) -> tuple[float, float]:
    """Return the value and a bound on its relative error. Raises if floating point is not reliable here."""
    if isinstance(node, Number):
        value, error = node.value.numerator / node.value.denominator, _EPSILON
        if not node.value:
            return 0.0, 0.0
    elif isinstance(node, Symbol):
        value, error = float(point[node.name]) if node.name in point else _CONSTANTS[node.name], _EPSILON
    elif isinstance(node, Apply):
        value, error = _apply(node.op, [_estimate(arg, point) for arg in node.args])
    else:
        raise ValueError
    if not (1e-150 < abs(value) < 1e150 and error < _MAX_ERROR):
        raise ValueError
    return value, error + _EPSILON


def _apply(op: str, args: list[tuple[float, float]]) -> tuple[float, float]:
    (x, x_error), (y, y_error) = args[0], args[-1]
    if op == "+":
        total = math.fsum(value for value, _ in args)
        return total, sum(abs(value) * error for value, error in args) / abs(total)
    if op == "*":
        if len(args) > 2:  # multiply two at a time, so that an underflow is detected
            x, x_error = _apply(op, args[:-1]) if len(args) < 20 else (0.0, 0.0)
        return (x * y if 1e-150 < abs(x) < 1e150 else 0.0), x_error + y_error + _EPSILON
    if op == "/":
        return x / y, x_error + y_error
    if op in ("neg", "abs"):
        return -x if op == "neg" else abs(x), x_error
    if op == "^" and (x > 0 or y in (2, 3, 4)):
        return x**y, abs(y) * (x_error + abs(math.log(abs(x))) * y_error)
    if op == "log":
        return math.log(x) / math.log(y), x_error / abs(math.log(x)) + y_error / abs(math.log(y))
    if op in ("sin", "cos"):
        value = math.sin(x) if op == "sin" else math.cos(x)
        return value, abs(x) * x_error / abs(value)
    raise ValueError
