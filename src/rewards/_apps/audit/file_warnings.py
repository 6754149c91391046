"""Warn about values that may have been changed or misread when a file was saved, such as a gold turned into a date."""

import re

from ..files.damage import Damage, damage_to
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

    def note(self, place: str, cause: str, rows: int = 1) -> None:
        first, count = self._found.get(cause, (place, 0))
        self._found[cause] = first, count + rows

    def add(self, chunk: Chunk, roles: Columns) -> None:
        """Note damaged golds and, in a CSV file, rows of totals or units and lists of samples read as single replies.

        In CSV, a list of samples looks the same as one reply whose text is a list. Such a cell is read as one reply.
        """
        for record, damage in zip(chunk.records, damages(chunk, roles), strict=True):
            if damage:
                self.note(record.place, damage.cause)
        if not chunk.records[0].separator:
            return
        column, prompt = roles.completion(chunk.columns) or "", roles.prompt(chunk.columns)
        cells = (record.row.get(column) for record in chunk.records)
        if all(isinstance(one, str) and _LIST_OF_TEXTS.fullmatch(one) for one in cells):
            cause = f"{column!r} is read as one reply. If it is a list of samples, name the column `completions`"
            self.note(chunk.records[0].place, cause, len(chunk.records))
        for record in chunk.records:
            if prompt and not (record.row.get(column) or record.row.get(prompt)):
                self.note(record.place, "there is no prompt and no completion. Remove a row of totals or units")

    @property
    def notes(self) -> list[str]:
        notes = []
        for cause, (first, count) in self._found.items():
            others = f" and {count - 1:,} more" if count > 1 else ""
            notes.append(f"{first}{others}: {cause}.")
        return notes
