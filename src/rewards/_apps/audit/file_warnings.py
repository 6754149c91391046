"""Warn about values that may have been changed or misread when a file was saved, such as a gold turned into a date."""

import re
from collections.abc import Sequence

from ..files.damage import Damage, damage_to
from ..files.records import Record
from .chunks import Chunk
from .columns import Columns, cell

_LIST_OF_TEXTS = re.compile(r"""\[['"].*['"]\]""", re.DOTALL)


def damages(chunk: Chunk, roles: Columns) -> list[Damage | None]:
    """Return the suspected damage to each row's gold, or `None` where there is none."""
    gold = roles.gold(chunk.columns) or ""
    return [damage_to(cell(record.row, gold), record.separator) for record in chunk.records]


class FileWarnings:
    """Collects warnings about rows. Rows with the same cause share one note, which names the first of them."""

    def __init__(self) -> None:
        self._found: dict[str, tuple[str, int]] = {}

    def add(self, records: Sequence[Record], found: Sequence[Damage | None]) -> None:
        """Record the suspected damage to each row's gold."""
        for record, damage in zip(records, found, strict=True):
            if damage:
                self._count(record.place, damage.cause, 1)

    def add_completions(self, chunk: Chunk, roles: Columns) -> None:
        """Warn about two mistakes in a CSV file: lists of samples read as single replies, and rows of totals or units.

        In CSV, a list of samples looks the same as one reply whose text is a list. Such a cell is read as one reply.
        """
        if not chunk.records[0].separator:
            return
        column, prompt = roles.completion(chunk.columns) or "", roles.prompt(chunk.columns)
        cells = (record.row.get(column) for record in chunk.records)
        if all(isinstance(one, str) and _LIST_OF_TEXTS.fullmatch(one) for one in cells):
            cause = f"{column!r} is read as one reply. If it is a list of samples, name the column `completions`"
            self._count(chunk.records[0].place, cause, len(chunk.records))
        if not prompt:
            return
        for record in chunk.records:
            if not (record.row.get(column) or record.row.get(prompt)):
                self._count(record.place, "there is no prompt and no completion. Remove a row of totals or units", 1)

    def _count(self, place: str, cause: str, rows: int) -> None:
        first, count = self._found.get(cause, (place, 0))
        self._found[cause] = first, count + rows

    @property
    def notes(self) -> list[str]:
        notes = []
        for cause, (first, count) in self._found.items():
            others = f" and {count - 1:,} more" if count > 1 else ""
            notes.append(f"{first}{others}: {cause}.")
        return notes
