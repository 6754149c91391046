"""Carry any completion through JSON, so that one row cannot fail a whole request.

A parsed tool call may hold two things that Python's `json` refuses: very deep nesting, and an integer of thousands of
digits. The client and the server both replace them with values that JSON can carry and that still score as wrong.
"""

import json
import math
import re
import sys
from collections.abc import Mapping
from typing import Any

from rewards._reading.strict_json import MAX_DEPTH, TOO_DEEP, check_depth

_CUT_DEPTH = 2 * MAX_DEPTH
"""Anything deeper becomes null. What remains is still over `MAX_DEPTH`, so the call still counts as broken."""
_MAX_DIGITS = sys.int_info.default_max_str_digits
_TOO_LONG: int = 10**_MAX_DIGITS
_STRING_OR_BRACKET = re.compile(rb'"(?:[^"\\]++|\\.)*+"?|(?P<opening>[\[{])|(?P<closing>[\]}])', re.DOTALL)


def encodable(value: Any, depth: int = 0) -> Any:
    """Return a copy of a completion that `json.dumps` accepts.

    >>> encodable({"x": (1, 10**5000)})
    {'x': [1, inf]}
    """
    if isinstance(value, int) and abs(value) >= _TOO_LONG:
        return math.inf
    if not isinstance(value, (Mapping, list, tuple, set)):
        return value
    if depth >= _CUT_DEPTH:
        return None
    if isinstance(value, Mapping):
        return {str(encodable(key, depth + 1)): encodable(item, depth + 1) for key, item in value.items()}
    return [encodable(item, depth + 1) for item in value]


def decode(body: bytes | bytearray) -> Any:
    """Parse a request body. Raise `ValueError` if it is not JSON, or if anything but `completions` is too deep.

    Python's reader is used because it accepts a lone surrogate in a reply, and NaN for a missing cell.
    """
    try:
        check_depth(value := json.loads(body))
    except (json.JSONDecodeError, UnicodeDecodeError):
        raise
    except (ValueError, RecursionError):  # this slower reading is needed only for deep nesting or a long integer
        value = json.loads(_cut_nesting(body), parse_int=_integer)
        check_depth({**value, "completions": None} if isinstance(value, dict) else value)
    return value


def _integer(digits: str) -> float:
    return int(digits) if len(digits.lstrip("-")) <= _MAX_DIGITS else math.inf


def _cut_nesting(body: bytes | bytearray) -> bytes:
    """Replace each array or object that is nested deeper than `_CUT_DEPTH` with null."""
    kept = []
    depth = start = 0
    for token in _STRING_OR_BRACKET.finditer(body):
        if token.lastgroup == "opening":
            if depth == _CUT_DEPTH:
                kept.append(body[start : token.start()])
            depth += 1
        elif token.lastgroup == "closing":
            depth -= 1
            if depth == _CUT_DEPTH:
                start = token.end()
    if depth > _CUT_DEPTH:
        raise ValueError(TOO_DEEP)
    return b"null".join([*kept, body[start:]])
