"""When a program's output is the expected one."""

import math
import re
from typing import Any

_FLOAT = re.compile(rb"[-+]?(?:[0-9]++\.[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]++)?|[-+]?[0-9]++[eE][-+][0-9]++")
_NUMBER = re.compile(rb"[-+]?(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]++)?")
_WHOLE = re.compile(rb"(-?[0-9]++)\.0++")
_LARGEST_SCALE_OF_A_SUM = 4000  # at the default tolerance, less than half a cent
_LARGEST_SUM = 1e13  # beyond it, a float has no cents


def same_output(actual: bytes, expected: bytes, tolerance: float | None) -> bool:
    r"""Whether all tokens agree. Only where a float is expected may a number be off by `tolerance`.

    >>> same_output(b"Yes 1.0 0.5000001\r\n", b"YES\n1\n0.5", 1e-6), same_output(b"1.0000001", b"1", 1e-6)
    (True, False)
    """
    wanted = expected.split()
    tokens = actual.split(maxsplit=len(wanted))
    return tokens == wanted or (
        len(tokens) == len(wanted)
        and all(token == want or _alike(token, want, tolerance) for token, want in zip(tokens, wanted, strict=True))
    )


def _alike(token: bytes, want: bytes, tolerance: float | None) -> bool:
    if want.lower() in (b"yes", b"no"):
        return token.lower() == want.lower()
    if tolerance is None:
        return False
    if _FLOAT.fullmatch(want):
        return bool(_NUMBER.fullmatch(token)) and _close(float(token), float(want), tolerance)
    whole = _WHOLE.fullmatch(token)
    return whole is not None and whole[1] == want


def same_lines(actual: bytes, expected: bytes) -> bool:
    """Whether the lines agree, up to the amount of blank space."""
    ours, theirs = ([line.split() for line in text.rstrip().split(b"\n")] for text in (actual, expected))
    return ours == theirs


def same_result(actual: Any, expected: Any, tolerance: float) -> bool:
    """Whether a function's result is a value that was stored as JSON, which has no tuples and only string keys."""
    if isinstance(expected, list):
        is_alike = isinstance(actual, (list, tuple)) and len(actual) == len(expected)
        return is_alike and all(same_result(a, e, tolerance) for a, e in zip(actual, expected, strict=True))
    if isinstance(expected, dict):
        items = {str(key): value for key, value in actual.items()} if isinstance(actual, dict) else None
        if items is None or len(items) != len(actual) or items.keys() != set(map(str, expected)):
            return False
        return all(same_result(items[str(key)], value, tolerance) for key, value in expected.items())
    if isinstance(expected, float) and isinstance(actual, (int, float)) and _close(float(actual), expected, tolerance):
        return True
    return bool(actual == expected)


def _close(value: float, wanted: float, tolerance: float) -> bool:
    """Absolute or relative. A number with few decimals may be a sum of money, so its margin stops growing."""
    scale = max(1.0, abs(wanted))
    if scale < _LARGEST_SUM and round(wanted, 4) == wanted:
        scale = min(scale, _LARGEST_SCALE_OF_A_SUM)
    return math.isfinite(wanted) and abs(value - wanted) <= tolerance * scale
