"""The types, limits and file formats that the readers and writers share."""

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
    """A file or a column is missing or broken. The message is one line that names the file or column."""


class WrittenNumber(float):
    """A float that prints as it was written in JSON, so that a gold such as `1e3` or `1.10` keeps its digits."""

    def __init__(self, text: str) -> None:
        self.text = text

    def __repr__(self) -> str:
        return self.text


class Record(NamedTuple):
    """A row, and where it came from."""

    row: Row
    source: str
    number: int
    """The line number in JSON Lines or CSV, and the row number in other formats. It starts at 1."""
    size: int = 0
    """The approximate size of the row in bytes."""
    separator: str = ""
    """The delimiter, if the row is from a CSV file."""
    sample: int = 0
    """If the row holds a list of completions, the position of this one, starting at 1. Otherwise 0."""

    @property
    def place(self) -> str:
        """The location for messages. For example, `run.jsonl:7#2` is line 7, sample 2."""
        line = f"{self.source}:{self.number}"
        return f"{line}#{self.sample}" if self.sample else line


class Names(Protocol):
    """Tells a reader which column holds the gold, the prompt and the completion. `None` means that none does."""

    def gold(self, columns: Collection[str]) -> str | None: ...

    def prompt(self, columns: Collection[str]) -> str | None: ...

    def completion(self, columns: Collection[str]) -> str | None: ...

    def knows(self, name: str) -> bool:
        """Whether the command or one of its rewards uses a column of this name."""


def suffix_of(path: Path) -> str:
    """Return the extension in lower case, ignoring a final `.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def is_gzipped(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def has_a_format(path: Path) -> bool:
    return suffix_of(path) in _FORMATS and not (suffix_of(path) == ".parquet" and is_gzipped(path))


def format_of(path: Path) -> str:
    if not has_a_format(path):
        raise InputError(f"{path}: the name must end in one of {', '.join(_FORMATS)}. Text may add .gz.")
    return _FORMATS[suffix_of(path)]
