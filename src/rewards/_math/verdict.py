"""The result of grading one completion."""

from dataclasses import dataclass
from typing import Literal, get_args

from .._display import as_table

Reason = Literal[
    "correct", "wrong", "no_answer", "unfinished_reasoning", "unreadable_answer", "too_large", "timeout", "bad_gold",
    "internal_error",
]  # fmt: skip
REASONS: tuple[Reason, ...] = get_args(Reason)


@dataclass(frozen=True, slots=True)
class Verdict:
    """What a completion earns, and why."""

    reward: float | None
    """1.0, 0.0, or `None` if the gold is unreadable."""
    reason: Reason
    answer: str | None
    """The answer as found in the completion."""
    gold: str | None
    """The gold as read."""

    _repr_html_ = as_table
