"""Go through a reward and every reward inside it."""

from collections.abc import Iterator, Sequence

from .._core.batch import Batch
from .._core.grader import Grader


def within(grader: Grader) -> Iterator[Grader]:
    yield grader
    for part in grader.parts:
        yield from within(part)


def with_rows(grader: Grader, batch: Batch, rows: Sequence[int]) -> Iterator[tuple[Grader, Batch, Sequence[int]]]:
    """Each with the part of the batch that it gets, and the numbers of those rows."""
    yield grader, batch, rows
    for part, own in zip(grader.parts, grader.assign(batch), strict=True):
        if own:
            yield from with_rows(part, batch if len(own) == len(batch) else batch.select(own), [rows[at] for at in own])
