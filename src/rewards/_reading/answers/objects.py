"""Find the answer of a reply that is, or ends in, a JSON object."""

import json
import re
from typing import Any

from .text import MAX_ANSWER_CHARS, Answer, restore_backslashes

_KEYS = ("final_answer", "final answer", "finalanswer", "answer")
_ESCAPE = re.compile(r'\\(?:(["\\/]|u[0-9a-fA-F]{4}|n(?!e\b|eq\b|u\b|ot\b))|)')
r"""Matches a backslash. Group 1 is set for a JSON escape such as `\"` or `\n`, but not for LaTeX such as `\neq`."""
_MAX_CHARS = 10 * MAX_ANSWER_CHARS


class _Pairs(list[tuple[str, Any]]):
    """A JSON object as a list of pairs, so that a repeated key keeps all its values."""


def answer_in_object(text: str) -> Answer | None:
    """Return the values under `final_answer`, or else `answer`, in the JSON object that ends the text, or `None`."""
    body = text.removesuffix("```").rstrip()
    if not body.endswith("}") or '"' not in body or len(body) > _MAX_CHARS:
        return None
    fence = body.rfind("```")
    for start in dict.fromkeys(
        (0, body.find("{", fence) if fence >= 0 else 0, body.rfind("\n{") + 1, body.find(": {") + 2)
    ):
        if body.startswith("{", start) and isinstance(pairs := _parsed(body[start:]), _Pairs):
            for wanted in _KEYS:
                if values := [value for key, value in pairs if key.lower() == wanted]:
                    return tuple(filter(None, map(_as_text, values)))
    return None


def _parsed(text: str) -> Any:
    """Parse JSON, or return `None`. Numbers stay as written, and the backslash of a LaTeX command is kept."""
    mended = _ESCAPE.sub(lambda escape: escape[0] if escape[1] else "\\\\", text)
    try:
        return json.loads(mended, strict=False, object_pairs_hook=_Pairs, parse_int=str, parse_float=str)
    except (ValueError, RecursionError):
        return None


def _as_text(value: Any, depth: int = 0) -> str:
    """Write a JSON value as an answer: `{"x": 1, "y": [2, 3]}` gives `x = 1, y = [2, 3]`."""
    if not isinstance(value, list):
        return "" if value is None else restore_backslashes(str(value)).strip()
    if depth > 8:
        return "…"
    if isinstance(value, _Pairs):
        return ", ".join(f"{key} = {_as_text(item, depth + 1)}" for key, item in value)
    return "[" + ", ".join(_as_text(item, depth + 1) for item in value) + "]"
