"""Tell a stored chat from a list of samples."""

import json
from typing import Any

SAMPLES = ("completions", "responses")
"""Columns whose name says that a row holds several."""
_ROLES = ("system", "developer", "user", "human", "assistant", "tool", "function")
_PARTS = ("content", "tool_calls", "reasoning_content", "thinking")


def as_chat(value: Any) -> list[Any] | None:
    """The messages of a chat, which TRL may have stored as JSON strings. `None` for anything else.

    >>> as_chat(['{"role": "user", "content": "Hi"}']), as_chat(['{"role": "admin"}', "12"])
    ([{'role': 'user', 'content': 'Hi'}], None)
    """
    if not isinstance(value, list) or not value:
        return None
    try:
        messages = [json.loads(item) if isinstance(item, str) and item.startswith("{") else item for item in value]
    except (ValueError, RecursionError):
        return None
    return messages if all(map(is_message, messages)) else None


def is_message(value: Any) -> bool:
    return isinstance(value, dict) and value.get("role") in _ROLES and not value.keys().isdisjoint(_PARTS)
