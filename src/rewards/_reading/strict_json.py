"""Read standard JSON only. Python's `json` also accepts `NaN`, repeated keys, and nesting until it overflows."""

import json
import math
from typing import Any

MAX_DEPTH = 64
TOO_DEEP = f"it is nested more than {MAX_DEPTH} deep"


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(f"{text:.20} is not a finite number")
    return number


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(members := dict(pairs)) < len(pairs):
        raise ValueError("a key is repeated")
    return members


_DECODER = json.JSONDecoder(object_pairs_hook=_without_repeats, parse_float=_finite, parse_constant=_finite)
_scan = _DECODER.scan_once  # type: ignore[attr-defined]


def json_at(text: str, start: int = 0) -> tuple[Any, int]:
    """Return the JSON value that starts at `start`, and the offset of its end. Raises `ValueError`.

    >>> json_at('so [1, {"a": null}] it is', 3)
    ([1, {'a': None}], 19)
    """
    try:
        value, end = _scan(text, start)
    except StopIteration as stop:
        raise json.JSONDecodeError("Expecting value", text, stop.value) from None
    except RecursionError:
        raise ValueError(TOO_DEEP) from None
    if end - start > 2 * MAX_DEPTH and text.count("[", start, end) + text.count("{", start, end) > MAX_DEPTH:
        check_depth(value)
    return value, end


def whole_json(text: str) -> Any:
    """Parse a text that is exactly one JSON value. Raises `ValueError`."""
    value, end = json_at(text := text.strip())
    if end < len(text):
        raise ValueError("text follows the value")
    return value


def check_depth(value: Any) -> None:
    level = [value]
    for _ in range(MAX_DEPTH):
        members = [outer.values() if type(outer) is dict else outer for outer in level if type(outer) in (dict, list)]
        if not (level := [inner for group in members for inner in group if type(inner) in (dict, list)]):
            return
    raise ValueError(TOO_DEEP)
