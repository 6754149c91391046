"""Stream rows from JSON Lines, Parquet and CSV files, with every value as it was stored."""

import csv
import gzip
import io
import itertools
import json
import os
import re
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import IO, Any, NamedTuple

Row = dict[str, Any]
Data = str | os.PathLike[str] | Iterable[str | os.PathLike[str]] | Iterable[Mapping[str, Any]]
GoldColumn = Callable[[list[str]], str | None]

MAX_RECORD_CHARS = 1 << 27
_FORMATS = {
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "jsonl",
    ".parquet": "parquet",
    ".csv": "csv",
    ".tsv": "csv",
}
_PARQUET_BATCH_ROWS = 256
_LOCAL_NUMBER = re.compile(r"\s*-?(?:[0-9.]+,[0-9]+|[1-9][0-9]{0,2}(?:\.[0-9]{3}){2,})\s*")
_ESCAPED_FORMULA = re.compile(r"'+\s*[-+=@]")
"""A cell that `write` kept a spreadsheet from running."""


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
    """Its line in a text file, or else its row, counted from 1."""

    @property
    def place(self) -> str:
        return f"{self.source}:{self.number}"


def format_of(path: Path) -> str:
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if suffix not in _FORMATS or (suffix == ".parquet" and is_gzipped(path)):
        raise InputError(f"{path}: the name must end in .jsonl, .jsonl.gz, .parquet, .csv or .csv.gz.")
    return _FORMATS[suffix]


def is_gzipped(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


class Source:
    """Files, folders of files, or rows in memory. It can be read more than once."""

    def __init__(self, data: Data, gold_column: GoldColumn) -> None:
        self._gold_column = gold_column
        items: list[Any] = [data] if isinstance(data, (str, os.PathLike)) else list(data)
        self._rows = items if items and isinstance(items[0], Mapping) else []
        self.paths = [] if self._rows else [path for item in items for path in _files(Path(item))]
        self.arrow_types: dict[str, set[Any]] = {}
        """For each column of a Parquet file, the types that it was stored with."""

    def records(self, progress: Callable[[float], None] | None = None) -> Iterator[Record]:
        """Every row. `progress` is told now and then what share has been read."""
        for number, row in enumerate(self._rows, 1):
            yield Record(dict(row), "row", number)
        for done, path in enumerate(self.paths):
            try:
                for count, (number, row, share) in enumerate(self._read(path)):
                    if progress and count % 64 == 0:
                        progress((done + share()) / len(self.paths))
                    yield Record(row, str(path), number)
            except (OSError, EOFError, zlib.error) as error:
                raise InputError(f"{path}: {getattr(error, 'strerror', None) or error}") from None

    def _read(self, path: Path) -> Iterator[tuple[int, Row, Callable[[], float]]]:
        kind = format_of(path)
        if kind == "parquet":
            yield from self._parquet(path)
            return
        size = path.stat().st_size
        with path.open("rb") as raw:
            stream: Any = gzip.GzipFile(fileobj=raw) if is_gzipped(path) else raw
            text = io.TextIOWrapper(stream, encoding="utf-8-sig", errors="surrogateescape", newline="")
            lines = _lines(text, path)
            for number, row in (_json_lines if kind == "jsonl" else _csv)(lines, path, self._gold_column):
                yield number, row, lambda: raw.tell() / size if size else 0.0

    def _parquet(self, path: Path) -> Iterator[tuple[int, Row, Callable[[], float]]]:
        import pyarrow
        import pyarrow.parquet

        number = 0
        try:
            with pyarrow.parquet.ParquetFile(path, buffer_size=1 << 20, pre_buffer=False) as file:
                for field in file.schema_arrow:
                    self.arrow_types.setdefault(field.name, set()).add(field.type)
                total = file.metadata.num_rows
                for batch in file.iter_batches(_PARQUET_BATCH_ROWS, use_threads=False):
                    for row in batch.to_pylist():
                        number += 1
                        yield number, row, lambda done=number: done / total  # type: ignore[misc]
        except (pyarrow.ArrowException, ValueError) as error:
            raise InputError(f"{path}: cannot be read as Parquet. {str(error).splitlines()[0]}") from None


def _files(path: Path) -> list[Path]:
    if not path.exists():
        raise InputError(f"{path}: there is no such file.")
    if not path.is_dir():
        format_of(path)
        return [path]
    folder = path / "completions" if (path / "completions").is_dir() else path  # a trainer's output folder
    found = [
        file for pattern in ("*.parquet", "*.jsonl", "*.jsonl.gz", "*.csv", "*.csv.gz") for file in folder.glob(pattern)
    ]
    if not found:
        raise InputError(f"{path}: this folder holds no Parquet, JSON Lines or CSV file.")
    return sorted(found)


def _lines(text: IO[str], path: Path) -> Iterator[str]:
    for number, line in enumerate(iter(lambda: text.readline(MAX_RECORD_CHARS), ""), 1):
        if len(line) == MAX_RECORD_CHARS:
            raise InputError(f"{path}:{number}: this line is longer than {MAX_RECORD_CHARS:,} characters.")
        if (not line.isascii() and re.search("[\udc80-\udcff]", line)) or (number == 1 and "\0" in line):
            raise InputError(f"{path}:{number}: this is not UTF-8 text. Save the file as UTF-8.")
        yield line


def _json_lines(lines: Iterator[str], path: Path, gold_column: GoldColumn) -> Iterator[tuple[int, Row]]:
    for number, line in enumerate(lines, 1):
        if line.isspace():
            continue
        try:
            row = json.loads(line.lstrip("\ufeff"))
        except (ValueError, RecursionError) as error:
            cause = f"{error.msg} at column {error.colno}" if isinstance(error, json.JSONDecodeError) else "too large"
            raise InputError(f"{path}:{number}: broken JSON ({cause}). Each line must be one whole object.") from None
        if not isinstance(row, dict):
            raise InputError(f"{path}:{number}: each line must be one JSON object, not a {type(row).__name__}.")
        if float in map(type, row.values()) and type(row.get(gold := gold_column(list(row)))) is float:
            written = json.loads(line.lstrip("\ufeff"), parse_float=WrittenNumber)[gold]
            row[gold] = row[gold] if str(written) == str(row[gold]) else written
        yield number, row


def _csv(lines: Iterator[str], path: Path, gold_column: GoldColumn) -> Iterator[tuple[int, Row]]:
    csv.field_size_limit(MAX_RECORD_CHARS)
    blank = 0
    while (first := next(lines, "")) and not first.strip(" \t\r\n,;"):
        blank += 1
    # A spreadsheet's "CSV" has semicolons in much of the world.
    reader = csv.reader(itertools.chain([first], lines), delimiter=max(",;\t", key=first.count), strict=True)
    number = blank + 1
    try:
        names = [name.strip() for name in next(reader, [])]
        if repeated := [name for name in names if name and names.count(name) > 1]:
            raise InputError(f"{path}:{number}: the header names the column {repeated[0]!r} twice.")
        gold = gold_column(names) if reader.dialect.delimiter == ";" else None
        number = blank + reader.line_num + 1
        for cells in reader:
            if (any(map(str.strip, cells)) or len(cells) == len(names) == 1) and [
                cell.strip() for cell in cells
            ] != names:
                if len(cells) < len(names) - names.count("") or any(cells[len(names) :]):
                    raise InputError(
                        f"{path}:{number}: {len(cells)} cells, but the header on line {blank + 1} has {len(names)}. "
                        "The header must come first, and a cell that holds the separator needs quotes."
                    )
                pairs = zip(names, cells, strict=False)
                row = {name: _cell(name, cell) for name, cell in pairs if name or cell}
                if gold and _LOCAL_NUMBER.fullmatch(str(row.get(gold))):
                    raise InputError(
                        f"{path}:{number}: in a file with semicolons, the gold {row[gold]!r} may be a number in local "
                        "style. Save the file with commas between cells and a decimal point in numbers."
                    )
                yield number, row
            number = blank + reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{path}:{number}: broken CSV ({error}). Check the quotes in this row.") from None


def _cell(name: str, text: str) -> Any:
    """Text, except for a chat or token ids, which a cell can hold only as JSON."""
    if text.startswith(('[{"', '["{')) or (name == "completion_ids" and text.startswith("[")):
        try:
            items = json.loads(text)
        except (ValueError, RecursionError):
            return text
        is_chat = all(
            '"role"' in item if isinstance(item, str) else isinstance(item, dict) and {"role", "content"} <= item.keys()
            for item in items
        )
        return items if is_chat or name == "completion_ids" else text
    return text[1:] if _ESCAPED_FORMULA.match(text) else text
