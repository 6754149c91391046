"""Find the cell that holds a row's gold, and decide whether the row is a tool-calling task."""

import operator
from collections.abc import Mapping, Sequence

from rewards._core.batch import Batch
from rewards._core.cells import as_text
from rewards._core.columns import GOLD, Column, Row, is_null, known_references
from rewards._core.errors import ForeignReference, NotApplicable

from .gold import MAY_BE_CALLS, NOT_CALLS, Gold, read_gold
from .grade import Task
from .signatures import Signature, read_signatures

_ONLY_FOR_CALLS = ("expected_answers", "expected_action")
_NO_TOOLS: Mapping[str, Signature] = {}
_TOOLS = ("tools", "function", "responses_create_params.tools")


def read_tasks(batch: Batch, columns: Column) -> list[Task | ValueError]:
    """Return each row's task, or the error from reading it.

    The error is `NotApplicable` or `ForeignReference` if the row is another kind of task.
    """
    present = batch.present([*columns, *_TOOLS, *known_references])
    golds = [name for name in columns if name in present]
    tasks: list[Task | ValueError] = []
    task: Task | ValueError | None = None
    previous: tuple[object, ...] = ()
    for cells in zip(*present.values(), strict=True):
        if task is None or not all(map(operator.is_, cells, previous)):
            task, previous = _task(dict(zip(present, cells, strict=True)), golds, task), cells
        tasks.append(task)
    return tasks or [_task({}, golds, None)] * len(batch)


def _task(row: Row, columns: Sequence[str], last: Task | ValueError | None) -> Task | ValueError:
    """Read a row's task. The rows of a group are adjacent, so it is often the last row's."""
    try:
        gold, tools = _gold_in(row, columns)[1], _tools_in(row)
    except (ValueError, TypeError) as error:
        return error if isinstance(error, ValueError) else ValueError(str(error))
    return last if isinstance(last, Task) and last.gold is gold and last.tools is tools else Task(gold, tools)


def is_for_calls(row: Row, columns: Column) -> bool:
    """Whether a row is a tool-calling task.

    If the gold is to make no call, any prose scores 1. So `[]` or a message counts as a gold only if the row also has
    tools, or if the column is used for nothing but calls.
    """
    cells = [(name, cell) for name in columns if (cell := row.get(name)) is not None]
    if all(
        isinstance(cell, str) and name not in _ONLY_FOR_CALLS and not MAY_BE_CALLS.search(cell) for name, cell in cells
    ):
        return False
    try:
        column, gold = _gold_in(row, columns)
    except (ForeignReference, NotApplicable):
        return False
    except (ValueError, TypeError):
        return any(not is_null(cell) for _, cell in cells)
    if gold.is_plain or gold.calls or column in _ONLY_FOR_CALLS:
        return True
    return (column not in GOLD or as_text(row[column]).strip() == "[]") and bool(_names_of_tools(row))


def _gold_in(row: Row, columns: Sequence[str]) -> tuple[str, Gold]:
    fault: ValueError | None = None
    for name in columns:
        if (cell := row.get(name)) is None:
            continue
        try:
            gold = read_gold(as_text(cell), not isinstance(cell, str))
            if gold.is_plain or (gold.calls and gold.names <= _names_of_tools(row)):
                return name, gold
            if gold.calls:
                raise ForeignReference(NOT_CALLS)
            if not _has_another_reference(row, cell):  # otherwise `[]` only pads this column
                return name, gold
        except ForeignReference as error:
            if not is_null(cell):
                if name in _ONLY_FOR_CALLS:
                    raise ValueError(NOT_CALLS) from None
                fault = NotApplicable(NOT_CALLS) if name in GOLD else error
    if fault:
        raise fault
    if _has_another_reference(row, None):
        raise NotApplicable("it has no calls")
    raise ValueError("it has no calls")


def _has_another_reference(row: Row, own: object) -> bool:
    """Whether the row has a gold other than the cell `own`.

    Cells are compared by identity, because `rewards check` passes the same gold in two columns.
    """
    cells = (cell for name in known_references if (cell := row.get(name)) is not None and cell is not own)
    return any(not is_null(cell) and not (isinstance(cell, str) and cell.strip() == "[]") for cell in cells)


def _tools_in(row: Row) -> Mapping[str, Signature]:
    for name in _TOOLS:
        if (cell := row.get(name)) is not None and (type(cell) is list or not is_null(cell)):
            if tools := read_signatures(as_text(cell)):
                return tools
    return _NO_TOOLS


def _names_of_tools(row: Row) -> set[str]:
    """Return the names of the row's tools. It is empty if they are unreadable, as in another kind of task."""
    try:
        return set(_tools_in(row))
    except ValueError:
        return set()
