"""The result of grading one reply."""

from dataclasses import dataclass

from .display import as_table


@dataclass(frozen=True, slots=True)
class Verdict:
    """What a reply earns, and why."""

    reward: float | None
    """`None` if the row's reference is unusable, or is not this reward's."""
    reason: str
    answer: str | None = None
    """The answer as found in the reply."""
    gold: str | None = None
    """The reference as read."""

    _repr_html_ = as_table
