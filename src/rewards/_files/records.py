"""What every reader and writer shares: a row with its place, the formats, and the one error."""

from collections.abc import Collection
from pathlib import Path
from typing import Any, NamedTuple, Protocol

Row = dict[str, Any]

MAX_ROW_CHARS = 1 << 27
MAX_CELL_DEPTH = 200
"""Python recurses to print, compare or pickle a value, and fails at a few hundred levels."""
TOO_DEEP = f"nested more than {MAX_CELL_DEPTH} deep"
_FORMATS = {".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "json", ".parquet": "parquet", ".csv": "csv", ".tsv": "csv"}


class InputError(ValueError):
    """A file or a column is missing or broken. The message is one line, and names it."""


class WrittenNumber(float):
    """A gold that is a JSON number such as `1e3` or `1.10`, which keeps its digits."""

    def __init__(self, text: str) -> None:
        self.text = text

    def __repr__(self) -> str:
        return self.text


class Record(NamedTuple):
    row: Row
    source: str
    number: int
    """Its line in JSON Lines or CSV, or else its row, counted from 1."""
    size: int = 0
    """About how many bytes it holds."""
    separator: str = ""
    """What stood between its cells, in a CSV file."""
    sample: int = 0
    """Which of its row's list of samples it is, counted from 1."""

    @property
    def place(self) -> str:
        return f"{self.source}:{self.number}" + f"#{self.sample}" * bool(self.sample)


class Names(Protocol):
    """What a reader must know of the columns' roles."""

    def gold(self, columns: Collection[str]) -> str | None: ...

    def prompt(self, columns: Collection[str]) -> str | None: ...

    def completion(self, columns: Collection[str]) -> str | None: ...

    def knows(self, name: str) -> bool:
        """Whether a column of this name would be read."""


def suffix_of(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def is_gzipped(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def has_a_format(path: Path) -> bool:
    return suffix_of(path) in _FORMATS and not (suffix_of(path) == ".parquet" and is_gzipped(path))


def format_of(path: Path) -> str:
    if not has_a_format(path):
        raise InputError(f"{path}: the name must end in one of {', '.join(_FORMATS)}. Text may add .gz.")
    return _FORMATS[suffix_of(path)]
