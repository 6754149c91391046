"""Split a stream of rows into chunks that are scored together, and find the group that each row belongs to."""

from collections.abc import Iterator
from typing import NamedTuple

from rewards._core.groups import group_of

from ..files.read import Progress, Source
from ..files.records import InputError, Record
from .columns import Columns, cell, prompt_in

_MAX_ROWS, _MAX_BYTES = 512, 8 << 20
_GROUP_OVERRUN = 4
"""A chunk may exceed its limits on rows and bytes by this factor, to avoid splitting a group."""


class Chunk(NamedTuple):
    """Consecutive rows from one file and one training step."""

    records: list[Record]
    groups: list[int]
    """Each row's group id. Rows with the same training step, prompt and gold share an id.

    A row with no prompt, `group` or `prompt_id` is a group of its own.
    """
    problems: list[int]
    """Like `groups`, but the rows of one problem share an id across training steps."""
    columns: list[str]
    """Every column seen so far in this file."""


def chunks(source: Source, roles: Columns, progress: Progress | None = None) -> Iterator[Chunk]:
    """Yield the rows in chunks of bounded size, or raise `InputError` if there are no rows.

    A chunk never spans two files or two training steps. It ends between groups, unless a group is too large for that.
    """
    columns: dict[str, None] = {}
    prompt = gold = None
    rows: list[Record] = []
    groups: list[int] = []
    problems: list[int] = []
    size = 0
    for count, record in enumerate(source.records(progress)):
        row = record.row
        if rows and record.source != rows[-1].source:  # the next file may have different columns
            yield Chunk(rows, groups, problems, list(columns))
            rows, groups, problems, columns, size = [], [], [], {}, 0
        if not row.keys() <= columns.keys():
            columns |= dict.fromkeys(row)
            prompt, gold = roles.prompt(columns), roles.gold(columns)
        try:
            row_prompt = prompt_in(row, prompt) if prompt else None
            is_alone = not row_prompt and row.get("group") in (None, "") and row.get("prompt_id") in (None, "")
            cells = {**row, "solution": cell(row, gold or ""), "answer": None, "step": None}
            problem = count if is_alone else hash(group_of(cells, row_prompt))
        except (TypeError, AttributeError):
            raise InputError(f"{record.place}: {prompt!r} is neither text nor a list of messages.") from None
        group = problem if row.get("step") is None else hash((problem, str(row["step"]).strip()))
        if rows:
            factor = _GROUP_OVERRUN if group == groups[-1] else 1
            is_full = len(rows) >= _MAX_ROWS * factor or size + record.size > _MAX_BYTES * factor
            if is_full or row.get("step") != rows[-1].row.get("step"):
                yield Chunk(rows, groups, problems, list(columns))
                rows, groups, problems, size = [], [], [], 0
        rows.append(record)
        groups.append(group)
        problems.append(problem)
        size += record.size
    if not rows:
        raise InputError(f"{', '.join(map(str, source.paths)) or 'The data'}: there are no rows.")
    yield Chunk(rows, groups, problems, list(columns))


def complete_chunks(
    source: Source, roles: Columns, progress: Progress | None = None, *, with_completions: bool = True
) -> Iterator[Chunk]:
    """Like `chunks`, but raise `InputError` if the first chunk of a file lacks a column that is needed."""
    checked = None
    for chunk in chunks(source, roles, progress):
        if chunk.records[0].source != checked:
            checked = chunk.records[0].source
            present = {name: None for record in chunk.records for name in record.row}
            if faults := roles.missing(present, with_completions=with_completions):
                raise InputError(f"{checked}: {faults[0]}")
        yield chunk
