"""Write rows to JSON, JSON Lines, Parquet or CSV. A failure leaves any existing file unchanged."""

import contextlib
import csv
import gzip
import itertools
import json
import os
import pickle
import re
import shutil
import tempfile
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from pathlib import Path
from typing import IO, Any

from rewards._core.display import storable

from .records import InputError, Row, WrittenNumber, format_of, is_gzipped, suffix_of

_FORMULA = re.compile(r"'*\s*[-+=@]")
_NOT_A_FORMULA = re.compile(r"[-+]?[0-9.]+(?:[eE][-+]?[0-9]+)?")
_DANGEROUS_FORMULA = re.compile(r"[|!]|[A-Za-z]{4}\(|^\s*[=@]|^'")
_ROW_GROUP_BYTES = 32 << 20
_MAX_PARQUET_DEPTH = 48
"""Arrow writes a schema of any depth, but reads only 100 levels, and a list takes two of them."""


def protect_inputs(inputs: Iterable[Path], path: str | os.PathLike[str] | None, *, keeps_every_row: bool) -> None:
    """Raise `InputError` if writing to `path` would destroy an input, under any of its names.

    An input may be replaced only by a file in the same format that holds all of its rows.
    """
    if path is None or not os.path.exists(target := os.path.realpath(path)):
        return
    output = Path(path)
    for source in filter(Path(target).samefile, inputs):
        is_same_format = (suffix_of(source), is_gzipped(source)) == (suffix_of(output), is_gzipped(output))
        if not (keeps_every_row and is_same_format):
            raise InputError(f"{output}: writing here would lose rows of the input {source}. Name another file.")


def write(
    path: Path,
    batches: Iterable[list[Row]],
    *,
    scores: Collection[str],
    golds: Collection[str],
    arrow_types: Mapping[str, set[Any]],
    keep: Callable[[], Iterable[bool]] | None = None,
) -> None:
    """Write the rows to a temporary file, then move it to `path`.

    Args:
        path: The output file. Its extension chooses the format.
        batches: The rows, in batches.
        scores: The columns that hold scores. Parquet stores them as floats.
        golds: The columns that hold gold answers. CSV leaves a harmless one such as `-x + 1` unescaped.
        arrow_types: The types that the columns had in Parquet inputs. It is read after the last batch.
        keep: Returns, for each row, whether to write it. It is called after the last batch.
    """
    kind = format_of(path)
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"{path}: cannot write here, as it is a folder or a device.")
        target = Path(os.path.realpath(path))
        with tempfile.TemporaryDirectory(prefix=f".{target.name}.", dir=target.parent) as folder:
            draft = Path(folder, path.name)
            with tempfile.TemporaryFile(dir=folder) as file:
                if kind in ("json", "jsonl"):
                    _json(draft, _Spool(file, batches, keep) if keep else batches, is_array=kind == "json")
                elif kind == "parquet":  # Parquet and CSV need all the columns first, so the rows wait on disk
                    _parquet(draft, _Spool(file, batches, keep), scores, arrow_types)
                else:
                    _csv(draft, _Spool(file, batches, keep), golds)
            with draft.open("r+b") as written:
                os.fsync(written.fileno())  # a disk may report a failed write only now
            with contextlib.suppress(FileNotFoundError):
                shutil.copymode(target, draft)
            os.replace(draft, target)
    except OSError as error:
        raise InputError(f"{path}: cannot write here ({error.strerror or error}).") from None


def _text_file(path: Path) -> IO[str]:
    opener: Any = gzip.open if is_gzipped(path) else open
    file: IO[str] = opener(path, "wt", encoding="utf-8", errors="backslashreplace", newline="")
    return file


def _json(path: Path, batches: Iterable[list[Row]], *, is_array: bool) -> None:
    with _text_file(path) as file:
        lines = map(_json_text, itertools.chain.from_iterable(batches))
        if is_array:
            file.write("[")
            file.writelines(f",\n{line}" if at else f"\n{line}" for at, line in enumerate(lines))
            file.write("\n]\n")
        else:
            file.writelines(f"{line}\n" for line in lines)


def _json_text(row: Row) -> str:
    """Return a row as one line of JSON, in which a `WrittenNumber` keeps its original digits."""
    if WrittenNumber not in map(type, row.values()):
        return json.dumps(row, default=str)
    values = (repr(value) if type(value) is WrittenNumber else json.dumps(value, default=str) for value in row.values())
    return "{" + ", ".join(f"{json.dumps(name)}: {value}" for name, value in zip(row, values, strict=True)) + "}"


class _Spool:
    """Stores batches in a temporary file, so that they can be iterated over more than once.

    Iteration yields only the rows that `keep` selects. `kinds` holds the Python types seen in each column.
    """

    def __init__(
        self, file: IO[bytes], batches: Iterable[list[Row]], keep: Callable[[], Iterable[bool]] | None
    ) -> None:
        self._file, self._keep = file, keep
        self._count = 0
        self.kinds: dict[str, set[type]] = {}
        for rows in batches:
            for name in dict.fromkeys(name for row in rows for name in row):
                self.kinds.setdefault(name, set()).update(type(row[name]) for row in rows if row.get(name) is not None)
            pickle.dump(rows, file)
            self._count += 1

    def __iter__(self) -> Iterator[list[Row]]:
        self._file.seek(0)
        kept = iter(self._keep()) if self._keep else itertools.repeat(True)
        return ([row for row in pickle.load(self._file) if next(kept)] for _ in range(self._count))


def _csv(path: Path, spool: _Spool, golds: Collection[str]) -> None:
    with _text_file(path) as file:
        writer = csv.writer(file, delimiter="\t" if suffix_of(path) == ".tsv" else ",")
        writer.writerow(_csv_cell(name, is_gold=False) for name in spool.kinds)
        for rows in spool:
            writer.writerows([_csv_cell(row.get(name), is_gold=name in golds) for name in spool.kinds] for row in rows)


def _csv_cell(value: Any, *, is_gold: bool) -> str:
    """Return a value as text, with a leading `'` if a spreadsheet would run it as a formula.

    A harmless gold such as `-x + 1` is left unchanged.
    """
    text = _as_text(value) or ""
    is_formula = _FORMULA.match(text) and not _NOT_A_FORMULA.fullmatch(text)
    return "'" + text if is_formula and (not is_gold or _DANGEROUS_FORMULA.search(text)) else text


def _as_text(value: Any) -> str | None:
    if isinstance(value, (list, dict)):
        return json.dumps(value, default=str)
    return None if value is None else storable(value)


def _parquet(path: Path, spool: _Spool, scores: Collection[str], known: Mapping[str, set[Any]]) -> None:
    import pyarrow as pa
    import pyarrow.parquet

    numbers = {name for name in scores if list not in spool.kinds.get(name, ())}
    types = {name: pa.float64() if name in numbers else _arrow_type(name, spool, known) for name in spool.kinds}
    text = {name for name, kind in types.items() if kind is None}
    # A list that fits no single Arrow type, such as a chat, becomes a list of JSON strings. TRL's logs do the same.
    lists = {name for name in text if spool.kinds[name] == {list}}
    schema = pa.schema(
        {name: pa.list_(pa.string()) if name in lists else kind or pa.string() for name, kind in types.items()}
    )

    def column(name: str, rows: list[Row]) -> Any:
        values = [row.get(name) for row in rows]
        if name in lists:
            values = [value and [_as_text(item) for item in value] for value in values]
        elif name in text:
            values = [_as_text(value) for value in values]
        return _array(values, schema.field(name).type)

    with pyarrow.parquet.ParquetWriter(path, schema) as writer:
        waiting: list[Any] = []
        size = 0
        for rows in spool:
            waiting.append(pa.record_batch([column(name, rows) for name in schema.names], schema=schema))
            size += waiting[-1].nbytes
            if size > _ROW_GROUP_BYTES:
                writer.write_table(pa.Table.from_batches(waiting))
                waiting, size = [], 0
        if waiting:
            writer.write_table(pa.Table.from_batches(waiting))


def _arrow_type(name: str, spool: _Spool, known: Mapping[str, set[Any]]) -> Any:
    """Return an Arrow type that holds every value of a column unchanged, or `None` if it must be stored as text."""
    import pyarrow as pa

    kinds = spool.kinds[name]
    if len(kinds) > 1 or kinds & {str, WrittenNumber}:
        return None
    stored = [kind for kind in known.get(name, ()) if "extension" not in str(kind)]
    if len(stored) == 1:  # prefer the type that the column had in the input
        kind = stored[0]
        with contextlib.suppress(pa.ArrowException, OverflowError, TypeError):
            for rows in spool:
                _array([row.get(name) for row in rows], kind)
            return kind
    try:
        schemas = {pa.schema({name: _array([row.get(name) for row in rows], None).type}) for rows in spool}
        kind = pa.unify_schemas(list(schemas), promote_options="permissive").field(name).type
    except (pa.ArrowException, OverflowError, TypeError):
        return None
    has_empty_object = "struct<>" in str(kind)  # Parquet cannot store a struct with no fields
    return None if has_empty_object or _depth(kind) > _MAX_PARQUET_DEPTH else kind


def _depth(kind: Any) -> int:
    """How many lists and structs are nested in an Arrow type."""
    return max((1 + _depth(kind.field(at).type) for at in range(kind.num_fields)), default=0)


def _array(values: list[Any], kind: Any) -> Any:
    """Build an Arrow array. Lone surrogates, which Arrow rejects, are written as escapes."""
    import pyarrow as pa

    try:
        return pa.array(values, kind)
    except UnicodeEncodeError:
        return pa.array(_without_surrogates(values), kind)


def _without_surrogates(value: Any) -> Any:
    if isinstance(value, dict):
        return {storable(key): _without_surrogates(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_without_surrogates(item) for item in value]
    return storable(value) if isinstance(value, str) else value
