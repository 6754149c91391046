"""Compare a program's output, or a function's result, with the expected one."""

import math
import re
from typing import Any

_FLOAT = re.compile(rb"[-+]?(?:[0-9]++\.[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]++)?|[-+]?[0-9]++[eE][-+][0-9]++")
_NUMBER = re.compile(rb"[-+]?(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]++)?")
_WHOLE = re.compile(rb"(-?[0-9]++)\.0++")
_MAX_MONEY_SCALE = 4000  # at the default tolerance, this caps the margin below half a cent
_MAX_MONEY_AMOUNT = 1e13  # larger floats are too imprecise to be treated as money


def same_output(actual: bytes, expected: bytes, tolerance: float | None) -> bool:
    r"""Whether the outputs match token by token. A number may be off by `tolerance` only where a float is expected.

    >>> same_output(b"Yes 1.0 0.5000001\r\n", b"YES\n1\n0.5", 1e-6), same_output(b"1.0000001", b"1", 1e-6)
    (True, False)
    """
    wanted = expected.split()
    tokens = actual.split(maxsplit=len(wanted))
    return tokens == wanted or (
        len(tokens) == len(wanted)
        and all(
            token == want or _tokens_match(token, want, tolerance) for token, want in zip(tokens, wanted, strict=True)
        )
    )


def _tokens_match(token: bytes, want: bytes, tolerance: float | None) -> bool:
    """Whether two tokens match as `yes` or `no` in any case, as close floats, or as `20.0` for an expected `20`."""
    if want.lower() in (b"yes", b"no"):
        return token.lower() == want.lower()
    if tolerance is None:
        return False
    if _FLOAT.fullmatch(want):
        return bool(_NUMBER.fullmatch(token)) and _is_close(float(token), float(want), tolerance)
    whole = _WHOLE.fullmatch(token)
    return whole is not None and whole[1] == want


def same_lines(actual: bytes, expected: bytes) -> bool:
    """Whether the outputs match line by line, ignoring the amount of whitespace and trailing blank lines."""
    ours, theirs = ([line.split() for line in text.rstrip().split(b"\n")] for text in (actual, expected))
    return ours == theirs


def same_result(actual: Any, expected: Any, tolerance: float) -> bool:
    """Whether a function's result matches an expected value that was stored as JSON.

    JSON has no tuples and only string keys. So a tuple matches a list, and keys are compared as strings.
    """
    if isinstance(expected, list):
        is_alike = isinstance(actual, (list, tuple)) and len(actual) == len(expected)
        return is_alike and all(same_result(a, e, tolerance) for a, e in zip(actual, expected, strict=True))
    if isinstance(expected, dict):
        items = {str(key): value for key, value in actual.items()} if isinstance(actual, dict) else None
        if items is None or len(items) != len(actual) or items.keys() != set(map(str, expected)):
            return False
        return all(same_result(items[str(key)], value, tolerance) for key, value in expected.items())
    if (
        isinstance(expected, float)
        and isinstance(actual, (int, float))
        and _is_close(float(actual), expected, tolerance)
    ):
        return True
    return bool(actual == expected)


def _is_close(value: float, wanted: float, tolerance: float) -> bool:
    """Whether `value` is within the absolute or relative tolerance of `wanted`.

    An expected number with at most four decimals may be an amount of money, where one cent matters. Its margin is
    therefore capped.
    """
    scale = max(1.0, abs(wanted))
    if scale < _MAX_MONEY_AMOUNT and round(wanted, 4) == wanted:
        scale = min(scale, _MAX_MONEY_SCALE)
    return math.isfinite(wanted) and abs(value - wanted) <= tolerance * scale
