"""Optional abilities of a grader. The code that uses one supplies the default for a grader that lacks it.

A grader claims an ability by inheriting from it. They are not matched by member name, since a user's option may have
any name.
"""

from collections.abc import Sequence
from typing import Any

from .batch import Batch
from .columns import Row
from .examples import Finding, Layout
from .verdict import Verdict


class Shaping:
    """A reward whose top value does not mean that the answer is correct, such as a format or a plain function."""


class ManyAnswers:
    """A grader that accepts many different replies, such as programs, so a majority vote means nothing."""


class RunsPrograms:
    """A grader that runs the policy's code in the sandbox."""


class RecognisesRows:
    """A grader that can recognise its own rows, so that `verifiable_reward` can send rows to it."""

    def recognises(self, row: Row) -> bool:
        """Whether the row's reference plainly belongs to this family."""
        raise NotImplementedError


class DescribesReferences:
    """A grader that tells `check` how it reads a reference. By default `check` prints the reference as it is."""

    def describe(self, reference: Any) -> tuple[str, str]:
        """Return the reference in words, and the kind under which `check` counts it."""
        raise NotImplementedError


class ChecksReferences:
    """A grader with further tests for `check` to run on references that can be read."""

    def check_references(self, batch: Batch, findings: Sequence[Finding]) -> Sequence[Finding | None]:
        """Return the findings with any faults added. `None` leaves a row out of the report."""
        raise NotImplementedError


class HasLayouts:
    """A grader that expects its own layout of reasoning and answer, which `probe` and `check` must then use."""

    @property
    def layouts(self) -> Sequence[Layout]:
        raise NotImplementedError


class HasLengthLimit:
    """A grader with a limit on length, which should agree with the trainer's."""

    def length_limit_conflict(self, max_tokens: int) -> str | None:
        """Say how its limit disagrees with the trainer's `max_tokens`, and how to fix that."""
        raise NotImplementedError


class NeedsWholeGroup:
    """A grader that compares a row with the other samples for its problem, which may be in other batches of a file."""

    def collect_group_stats(self, batch: Batch) -> None:
        """Add this batch to `batch.group_stats`. Every batch of the file is shown before any is scored."""
        raise NotImplementedError


class Votes:
    """A grader that can tell when two differently written answers are the same, for a majority vote."""

    def vote_keys(self, batch: Batch, verdicts: Sequence[Verdict]) -> list[str]:
        """Return each row's answer in a spelling that equal answers share, or `""` where there is no answer."""
        raise NotImplementedError


def vote_keys(grader: object, batch: Batch, verdicts: Sequence[Verdict]) -> list[str]:
    """Return the keys for a majority vote. By default, answers are equal if they differ only in white space."""
    if isinstance(grader, Votes):
        return grader.vote_keys(batch, verdicts)
    return [" ".join((verdict.answer or "").split()) for verdict in verdicts]
