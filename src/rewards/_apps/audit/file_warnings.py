"""What a file may not say as it was meant, for the notes of a report."""

import re
from collections.abc import Sequence

from ..files.damage import Damage, damage_to
from ..files.records import Record
from .chunks import Chunk
from .columns import Columns, cell

_LIST_OF_TEXTS = re.compile(r"""\[['"].*['"]\]""", re.DOTALL)


def damages(chunk: Chunk, roles: Columns) -> list[Damage | None]:
    gold = roles.gold(chunk.columns) or ""
    return [damage_to(cell(record.row, gold), record.separator) for record in chunk.records]


class FileWarnings:
    def __init__(self) -> None:
        self._found: dict[str, tuple[str, int]] = {}

    def add(self, records: Sequence[Record], found: Sequence[Damage | None]) -> None:
        for record, damage in zip(records, found, strict=True):
            if damage:
                self._count(record.place, damage.cause, 1)

    def add_completions(self, chunk: Chunk, roles: Columns) -> None:
        """Of a CSV file, where a list of samples looks just like a reply that is a list, and a reply stays text."""
        if not chunk.records[0].separator:
            return
        column, prompt = roles.completion(chunk.columns) or "", roles.prompt(chunk.columns)
        cells = (record.row.get(column) for record in chunk.records)
        if all(isinstance(one, str) and _LIST_OF_TEXTS.fullmatch(one) for one in cells):
            cause = f"{column!r} is read as one reply. If it is a list of samples, name the column `completions`"
            self._count(chunk.records[0].place, cause, len(chunk.records))
        for record in chunk.records if prompt else ():
            if not (record.row.get(column) or record.row.get(prompt or "")):
                self._count(record.place, "there is no prompt and no completion. Remove a row of totals or units", 1)

    def _count(self, place: str, cause: str, rows: int) -> None:
        first, count = self._found.get(cause, (place, 0))
        self._found[cause] = first, count + rows

    @property
    def notes(self) -> list[str]:
        return [
            f"{first}{f' and {count - 1:,} more' * (count > 1)}: {cause}."
            for cause, (first, count) in self._found.items()
        ]
