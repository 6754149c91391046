"""Cut a stream of rows into chunks that are scored together, and tell which rows are one prompt's group."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from .._core.groups import group_of
from .._files.read import InputError, Record, Source
from .scorer import Scorer, decoded

_ROWS = 512
_MAX_ROWS = 4096


class Chunk(NamedTuple):
    records: list[Record]
    groups: list[int | None]
    """For each row, a number that stands for its training step, prompt and gold; `None` if it has no prompt."""
    columns: list[str]
    """Every column seen so far in this file."""


def chunks(source: Source, scorer: Scorer, progress: Callable[[float], None] | None = None) -> Iterator[Chunk]:
    """Chunks that end between groups, and never hold two steps or two files."""
    columns: dict[str, None] = {}
    prompt = gold = None
    rows: list[Record] = []
    groups: list[int | None] = []
    for record in source.records(progress):
        row = record.row
        if rows and record.source != rows[-1].source:  # the next file may name its columns otherwise
            yield Chunk(rows, groups, list(columns))
            rows, groups, columns = [], [], {}
        if not row.keys() <= columns.keys():
            columns |= dict.fromkeys(row)
            prompt, gold = scorer.prompt_column(columns), scorer.gold_column(columns)
        try:
            asked = decoded(row.get(prompt)) or "" if prompt else None
            cells = {**row, "solution": row.get(gold or ""), "answer": None}
            group = None if asked is None and row.get("group") is None else hash(group_of(cells, asked))
        except (TypeError, AttributeError):
            raise InputError(f"{record.place}: {prompt!r} is neither text nor a list of messages.") from None
        if rows:
            is_full = len(rows) >= (_MAX_ROWS if group is not None and group == groups[-1] else _ROWS)
            if is_full or row.get("step") != rows[-1].row.get("step"):
                yield Chunk(rows, groups, list(columns))
                rows, groups = [], []
        rows.append(record)
        groups.append(group)
    if not rows:
        raise InputError(f"{', '.join(map(str, source.paths)) or 'The data'}: there are no rows.")
    yield Chunk(rows, groups, list(columns))
