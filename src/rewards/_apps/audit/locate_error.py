"""Turn an exception from a reward into a one-line `InputError` that names the reward, the file and the row."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from rewards._core.batch import Batch
from rewards._core.errors import WorkerError

from ..files.records import InputError, Record

_T = TypeVar("_T")


@contextlib.contextmanager
def naming_errors(label: str) -> Iterator[None]:
    """Re-raise an exception as an `InputError` that starts with `label`. Faults of the machine are left as they are."""
    try:
        yield
    except (WorkerError, MemoryError):
        raise
    except (Exception, SystemExit) as error:
        raise InputError(f"{label} raised {type(error).__name__}: {error}") from error


def call_locating_errors(label: str, action: Callable[[Batch], _T], batch: Batch, records: Sequence[Record]) -> _T:
    """Return `action(batch)`. If it raises, bisect the batch to find the first row that fails, and name that row.

    If neither half fails by itself, the message names the range of rows.
    """
    try:
        with naming_errors(label):
            return action(batch)
    except InputError as error:
        first = error
    rows, cause = range(len(batch)), first
    is_caused_by_a_row = not isinstance(first.__cause__, (OSError, ImportError))
    while len(rows) > 1 and is_caused_by_a_row:
        for half in rows[: len(rows) // 2], rows[len(rows) // 2 :]:
            try:
                with naming_errors(label):
                    action(batch.select(half))
            except InputError as error:
                rows, cause = half, error
                break
        else:
            break
    place = records[rows[0]].place
    if len(rows) > 1:
        place += f" to {records[rows[-1]].number}"
    raise InputError(f"{place}: {cause}") from cause.__cause__
