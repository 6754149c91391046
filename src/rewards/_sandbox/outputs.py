"""When a program's output is the expected one."""

import math
import re
from typing import Any

_FLOAT = re.compile(rb"[-+]?(?:[0-9]++\.[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]++)?|[-+]?[0-9]++[eE][-+][0-9]++")
_NUMBER = re.compile(rb"[-+]?(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]++)?")


def same_output(actual: bytes, expected: bytes, tolerance: float) -> bool:
    r"""Whether all tokens agree. Only where a float is expected may a number be off by `tolerance`.

    >>> same_output(b"1 0.5000001\r\n", b"1\n0.5", 1e-6), same_output(b"1.0", b"1", 1e-6)
    (True, False)
    """
    wanted = expected.split()
    tokens = actual.split(maxsplit=len(wanted))
    return len(tokens) == len(wanted) and all(
        token == want or bool(_FLOAT.fullmatch(want) and _NUMBER.fullmatch(token) and _close(token, want, tolerance))
        for token, want in zip(tokens, wanted, strict=True)
    )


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
    if isinstance(expected, float) and isinstance(actual, (int, float)) and _close(actual, expected, tolerance):
        return True
    return bool(actual == expected)


def _close(actual: bytes | float, expected: bytes | float, tolerance: float) -> bool:
    value, wanted = float(actual), float(expected)
    return math.isfinite(wanted) and math.isclose(value, wanted, rel_tol=tolerance, abs_tol=tolerance)
