"""Read each row's reference, and tell a row whose reference is missing from one that is meant for another reward."""

import functools
import inspect
from collections.abc import Callable, Sequence
from typing import Any

from .batch import Batch
from .columns import FROM_THE_TRAINER, QUESTION, TOKEN_IDS, Column, Row, known_references
from .errors import NotApplicable, WorkerError
from .ready import grader_behind

Needs = Sequence[Column]
"""The columns that one reward reads its reference from. It needs all of them."""


def read_reference(read: Callable[[Row], Any], needs: Needs, batch: Batch, at: int) -> Any:
    """Return one row's reference, or a `ValueError` that says why it has none."""
    row, lacking = batch.row(at), None
    for column in needs:
        if column.value_in(row) is None:
            lacking = f"it has no `{column.name}`"
            if is_for_another(batch, at):
                return NotApplicable(lacking)
            break
    try:
        return read(row)
    except ValueError as error:
        return error
    except (WorkerError, ImportError, MemoryError, Warning):  # faults of the installation, not of a row
        raise
    except Exception as error:
        return ValueError(lacking or (str(error) if isinstance(error, TypeError) else repr(error)))


def is_for_another(batch: Batch, at: int, apart_from: Sequence[str] = ()) -> bool:
    """Whether row `at` holds a reference for a built-in reward, or for another reward that is used with this one.

    The columns in `apart_from` are ignored.
    """
    row = batch.row(at)
    mix = batch.mix or getattr(batch.trainer, "reward_funcs", ())
    for needs in [[known_references], *(needs for reward in mix for needs in references_read_by(reward))]:
        columns = [Column(name for name in column if name not in apart_from) for column in needs]
        if any(columns) and all(column.value_in(row) is not None for column in columns if column):
            return True
    return False


def references_read_by(reward: Any) -> list[Needs]:
    """Return the reference columns of a reward and of each reward inside it. A function's come from its signature."""
    grader = grader_behind(reward.func if isinstance(reward, functools.partial) else reward)
    if hasattr(grader, "_references_read"):
        return list(grader._references_read())
    if not inspect.isfunction(grader):  # such as a reward model
        return []
    required = [name for name, is_required in keywords_of(reward)[0].items() if is_required]
    return [[Column(name) for name in required if name not in (*FROM_THE_TRAINER, *QUESTION, TOKEN_IDS)]]


def keywords_of(function: Callable[..., Any]) -> tuple[dict[str, bool], bool]:
    """Return whether each named parameter of a function is required, and whether it takes any other keyword."""
    parameters = inspect.signature(function).parameters.values()
    named = {p.name: p.default is p.empty for p in parameters if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)}
    return named, any(p.kind is p.VAR_KEYWORD for p in parameters)


def require_columns(reward: Any, needs: Needs, batch: Batch, *, has_option: bool) -> None:
    """Raise `TypeError` if the batch has rows but lacks a column. `has_option` says that `column=` can name one."""
    for column in needs:
        if all(batch.column(name) is None for name in column) and len(batch):
            wanted = " or ".join(f"`{name}`" for name in column)
            fix = ", or name it with `column=`" if has_option else ""
            raise TypeError(
                f"{reward.__name__} needs a {wanted} column, but was given only {', '.join(batch.column_names)}. "
                f"Rename the data set's column{fix}."
            )
