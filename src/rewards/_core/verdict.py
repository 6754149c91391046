"""The result of grading one reply."""

from dataclasses import dataclass, field, fields

from .display import as_table


@dataclass(frozen=True, slots=True, init=False)
class Verdict:
    """The reward for one reply, and the reason for it."""

    reward: float | None
    """`None` if the row's reference is unusable, or is meant for another reward."""
    reason: str
    answer: str | None = None
    """The answer as found in the reply."""
    gold: str | None = None
    """The reference as read."""
    correct: bool | None = field(default=None, kw_only=True, repr=False, compare=False)
    """Whether the reply is correct. `None` if no correctness reward graded it, as with a format or a bad gold."""
    full_marks: bool | None = field(default=None, kw_only=True, repr=False, compare=False)
    """Whether the reward is the highest that the row allows. `None` means the same as `correct`."""

    def __init__(
        self,
        reward: float | None,
        reason: str,
        answer: str | None = None,
        gold: str | None = None,
        *,
        correct: bool | None = None,
        full_marks: bool | None = None,
    ) -> None:
        # Every row makes a verdict, and a frozen dataclass's own `__init__` takes twice as long.
        _set_reward(self, reward)
        _set_reason(self, reason)
        _set_answer(self, answer)
        _set_gold(self, gold)
        _set_correct(self, correct)
        _set_full_marks(self, full_marks)

    _repr_html_ = as_table


_set_reward, _set_reason, _set_answer, _set_gold, _set_correct, _set_full_marks = (
    getattr(Verdict, slot.name).__set__ for slot in fields(Verdict)
)


def all_or_nothing(reason: str, answer: str | None = None, gold: str | None = None) -> Verdict:
    """Return a verdict of 1 if the reason is `correct`, and else of 0."""
    correct = reason == "correct"
    return Verdict(1.0 if correct else 0.0, reason, answer, gold, correct=correct)


def has_full_marks(verdict: Verdict) -> bool:
    """Whether a verdict has the highest reward that its row allows. Gates and length rewards treat that as correct."""
    return bool(verdict.correct if verdict.full_marks is None else verdict.full_marks)


def with_reward(verdict: Verdict, reward: float | None, *, full_marks: bool | None = None) -> Verdict:
    """Return a copy of a verdict with another reward, for a composite that passes on a part's verdict."""
    return Verdict(reward, verdict.reason, verdict.answer, verdict.gold, correct=verdict.correct, full_marks=full_marks)
