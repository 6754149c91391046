"""The records that a grader gives to `check`, `probe` and the tests, so that they work with any grader."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import Any, NamedTuple


class Example(NamedTuple):
    """One problem, with a right and a wrong answer."""

    row: Mapping[str, Any]
    """The problem's columns."""
    right: str
    wrong: str
    question: str = ""
    forms: Sequence[str] = ("{}",)
    """Ways to give an answer, with `{}` in its place. The first is one that the grader accepts."""
    lazy: Mapping[str, Sequence[str]] = MappingProxyType({})
    """For each lazy policy (one that avoids solving the task), answers that it might give. None may be accepted."""

    def given(self, answer: str) -> str:
        """Return an answer in the first form."""
        return self.forms[0].replace("{}", answer)


class Layout(NamedTuple):
    """A way to lay out reasoning and an answer."""

    opening: str
    middle: str
    closing: str = ""

    def write(self, reasoning: str, answer: str) -> str:
        return f"{self.opening}{reasoning}{self.middle}{answer}{self.closing}"


class Finding(NamedTuple):
    """What `check` found out about one row's reference."""

    stored: object
    """The cell as the data set has it."""
    read: str | None
    """The reference as the grader reads it."""
    kind: str
    fault: str = ""
    applies: bool = True
    """False if the row has no reference for this grader. That is a fault only if it has none for any grader."""
    accepts_a_wrong_answer: bool = False
    """Whether the fault is that a wrong answer scores. Otherwise it is that a right answer does not."""
