"""Whatever a reward raises becomes one line that names the reward, the file and the row."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from rewards._core.batch import Batch
from rewards._core.errors import WorkerError

from ..files.records import InputError, Record

_T = TypeVar("_T")


@contextlib.contextmanager
def naming_errors(label: str) -> Iterator[None]:
    try:
        yield
    except (WorkerError, MemoryError):
        raise
    except (Exception, SystemExit) as error:
        raise InputError(f"{label} raised {type(error).__name__}: {error}") from error


def call_locating_errors(label: str, action: Callable[[Batch], _T], batch: Batch, records: Sequence[Record]) -> _T:
    """The result of the action. If that raises, it is tried on halves of the batch to find the first row at fault."""
    try:
        with naming_errors(label):
            return action(batch)
    except InputError as error:
        first = error
    rows, cause = range(len(batch)), first
    while len(rows) > 1 and not isinstance(first.__cause__, (OSError, ImportError)):  # those are no row's doing
        for half in rows[: len(rows) // 2], rows[len(rows) // 2 :]:
            try:
                with naming_errors(label):
                    action(batch.select(half))
            except InputError as error:
                rows, cause = half, error
                break
        else:
            break
    place = records[rows[0]].place + f" to {records[rows[-1]].number}" * (len(rows) > 1)
    raise InputError(f"{place}: {cause}") from cause.__cause__
