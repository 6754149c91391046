"""Cut a stream of rows into batches, and tell which rows are one prompt's group."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ..length import group_key
from .read import InputError, Record
from .scorer import Scorer, decoded

_BATCH_ROWS = 512
_MAX_BATCH_ROWS = 4096


class Batch(NamedTuple):
    records: list[Record]
    groups: list[int | None]
    """For each row, a number that stands for its training step, prompt and gold; `None` if it has no prompt."""
    columns: list[str]
    """Every column seen so far in this file."""


def batches(records: Iterable[Record], scorer: Scorer) -> Iterator[Batch]:
    """Batches that end between groups, and never hold two steps or two files."""
    columns: dict[str, None] = {}
    prompt = gold = None
    rows: list[Record] = []
    groups: list[int | None] = []
    for record in records:
        row = record.row
        if rows and record.source != rows[-1].source:  # the next file may name its columns otherwise
            yield Batch(rows, groups, list(columns))
            rows, groups, columns = [], [], {}
        if not row.keys() <= columns.keys():
            columns |= dict.fromkeys(row)
            prompt, gold = scorer.prompt_column(columns), scorer.gold_column(columns)
        step = row.get("step")
        asked = decoded(row.get(prompt)) or "" if prompt else row.get("group")
        try:
            group = None if asked is None else hash((str(step), group_key(asked, row.get(gold or ""))))
        except (TypeError, AttributeError):
            raise InputError(f"{record.place}: {prompt!r} is neither text nor a list of messages.") from None
        if rows:
            is_full = len(rows) >= (_MAX_BATCH_ROWS if group is not None and group == groups[-1] else _BATCH_ROWS)
            is_next_step = step != rows[-1].row.get("step")
            if is_full or is_next_step:
                yield Batch(rows, groups, list(columns))
                rows, groups = [], []
        rows.append(record)
        groups.append(group)
    if rows:
        yield Batch(rows, groups, list(columns))
