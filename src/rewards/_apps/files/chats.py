"""Recognise a cell that holds a chat. A list in a cell may be either a chat or several sampled completions."""

import json
from typing import Any

SAMPLES = ("completions", "responses")
"""Names of columns that hold several completions in each row."""
_ROLES = ("system", "developer", "user", "human", "assistant", "tool", "function")
_MESSAGE_FIELDS = ("content", "tool_calls", "reasoning_content", "thinking")


def as_chat(value: Any) -> list[Any] | None:
    """Return the messages if `value` is a chat, or else `None`. TRL may store each message as a JSON string.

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
    return isinstance(value, dict) and value.get("role") in _ROLES and not value.keys().isdisjoint(_MESSAGE_FIELDS)
