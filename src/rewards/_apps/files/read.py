"""Stream rows from files and folders, without changing the type of any value."""

import gzip
import io
import itertools
import os
import re
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from .csv_rows import csv_rows
from .json_rows import SAVE_AS_ROWS, is_a_table, json_lines, json_values
from .records import MAX_CELL_DEPTH, TOO_DEEP, InputError, Names, Record, format_of, has_a_format, is_gzipped

Data = str | os.PathLike[str] | Iterable[str | os.PathLike[str]] | Iterable[Mapping[str, Any]]
Progress = Callable[[float], None]

_PARQUET_ROWS, _PARQUET_BYTES = 32, 8 << 20
_NOT_UTF8 = re.compile("[\udc80-\udcff]")
_CONTAINERS = frozenset((dict, list, tuple))


class Source:
    """The input of a command: files, folders of files, or rows in memory. It can be read more than once."""

    def __init__(self, data: Data, names: Names) -> None:
        self._names = names
        items: list[Any] = [data] if isinstance(data, (str, os.PathLike)) else list(data)
        self._rows = items if items and isinstance(items[0], Mapping) else []
        self.arrow_types: dict[str, set[Any]] = {}
        """The Arrow types that each column has in the Parquet files read so far."""
        self._skipped: list[str] = []
        self.paths = [] if self._rows else [path for item in items for path in self._files(Path(item))]

    @property
    def notes(self) -> list[str]:
        """Notes for the report, which name the files that were skipped in an input folder."""
        names = ", ".join(self._skipped[:5]) + (", …" if len(self._skipped) > 5 else "")
        return [f"Passed over, as holding no rows in a known format: {names}."] if names else []

    def records(self, progress: Progress | None = None) -> Iterator[Record]:
        """Yield every row. `progress` is called now and then with the fraction that has been read."""
        for number, row in enumerate(self._rows, 1):
            size = sum(len(cell) for cell in row.values() if isinstance(cell, str))
            yield _checked_for_depth(Record(dict(row), "row", number, size))
        for done, path in enumerate(self.paths):
            for count, (record, share) in enumerate(self._read(path)):
                if count == 0 and is_a_table(record.row, self._names) and self._only_object(path):
                    raise InputError(f"{path}: this file holds a whole table in one JSON object. {SAVE_AS_ROWS}")
                if progress and count % 64 == 0:
                    progress((done + share()) / len(self.paths))
                yield _checked_for_depth(record)

    def _files(self, path: Path) -> list[Path]:
        """Return the data files that a path stands for: the file itself, or those in the folder."""
        if not path.exists():
            raise InputError(f"{path}: there is no such file.")
        if not path.is_dir():
            format_of(path)
            return [path]
        folder = path / "completions" if (path / "completions").is_dir() else path  # where TRL writes its logs
        files = sorted(file for file in folder.glob("*") if not file.name.startswith("."))
        found = {file: None for file in files if file.is_file() and has_a_format(file) and not self._is_settings(file)}
        if not found:
            raise InputError(f"{path}: this folder holds no Parquet, JSON, JSON Lines or CSV file of rows.")
        self._skipped += [file.name for file in files if file not in found]
        return list(found)

    def _is_settings(self, path: Path) -> bool:
        """Whether a file holds one JSON object with no known column, as `config.json` and `dataset_info.json` do."""
        only = self._only_object(path) if format_of(path) == "json" else None
        return only is not None and not any(map(self._names.knows, only.row))

    def _only_object(self, path: Path) -> Record | None:
        """Return the record of a JSON or JSON Lines file that has exactly one."""
        if format_of(path) not in ("json", "jsonl"):
            return None
        first = [record for record, _ in itertools.islice(self._read(path), 2)]
        return first[0] if len(first) == 1 else None

    def _read(self, path: Path) -> Iterator[tuple[Record, Callable[[], float]]]:
        """Yield each row of a file, with a function that returns the fraction of the file read so far."""
        try:
            yield from self._parquet(path) if format_of(path) == "parquet" else self._text(path)
        except (OSError, EOFError, zlib.error) as error:
            raise InputError(f"{path}: {getattr(error, 'strerror', None) or error}") from None

    def _text(self, path: Path) -> Iterator[tuple[Record, Callable[[], float]]]:
        size = path.stat().st_size
        with path.open("rb") as raw:
            stream: Any = gzip.GzipFile(fileobj=raw) if is_gzipped(path) else raw
            text = io.TextIOWrapper(stream, encoding="utf-8-sig", errors="surrogateescape", newline="")
            line = 1

            def read_line(limit: int) -> str:
                nonlocal line
                piece = text.readline(limit)
                if (not piece.isascii() and _NOT_UTF8.search(piece)) or (line == 1 and "\0" in piece):
                    raise InputError(f"{path}:{line}: this is not UTF-8 text. Save the file as UTF-8.")
                line += piece.endswith("\n")
                return piece

            rows = {"jsonl": json_lines, "json": json_values, "csv": csv_rows}[format_of(path)]
            for record in rows(read_line, str(path), self._names):
                yield record, lambda: raw.tell() / size if size else 0.0

    def _parquet(self, path: Path) -> Iterator[tuple[Record, Callable[[], float]]]:
        import pyarrow
        import pyarrow.parquet

        number = 0
        try:
            with pyarrow.parquet.ParquetFile(path, buffer_size=1 << 20, pre_buffer=False) as file:
                for field in file.schema_arrow:
                    self.arrow_types.setdefault(field.name, set()).add(field.type)
                total, groups = file.metadata.num_rows, map(file.metadata.row_group, range(file.num_row_groups))
                # Parquet stores a repeated value once, so this size may be far too low. The row count is capped too.
                widest = max((group.total_byte_size // (group.num_rows or 1) for group in groups), default=0)
                at_once = min(_PARQUET_ROWS, 1 + _PARQUET_BYTES // (widest + 1))
                for batch in file.iter_batches(at_once, use_threads=False):
                    size = batch.get_total_buffer_size() // (len(batch) or 1)
                    for row in batch.to_pylist():
                        number += 1
                        yield Record(row, str(path), number, size), lambda done=number: done / total  # type: ignore[misc]
        except (pyarrow.ArrowException, ValueError) as error:
            place = f"{path}:{number + 1}" if number else path
            raise InputError(f"{place}: cannot be read as Parquet. {str(error).splitlines()[0]}") from None


def _checked_for_depth(record: Record) -> Record:
    """Return the record, or raise `InputError` if one of its cells is nested too deep."""
    for name, cell in record.row.items():
        level, depth = [cell], 0
        while not _CONTAINERS.isdisjoint(map(type, level)):
            depth += 1
            if depth > MAX_CELL_DEPTH:
                raise InputError(f"{record.place}: {name!r} is {TOO_DEEP}.")
            members = (one.values() if type(one) is dict else one for one in level if type(one) in _CONTAINERS)
            level = list(itertools.chain.from_iterable(members))
    return record
