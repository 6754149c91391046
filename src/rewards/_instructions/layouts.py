"""Read a row's instructions, however its data set stores them."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from .._core.columns import Row, is_null, is_sequence
from .._core.literals import read_literal

IDS = "instruction_id_list"
MAX_STORED_CHARS = 200_000

_KEYS = (IDS, "instruction_id", "func_name")
_MENTIONS_A_KEY = re.compile(rf"""["'](?:{"|".join(_KEYS)})\\*["']\s*:""")


class Stored(NamedTuple):
    """Instructions that are not checked yet."""

    pairs: list[tuple[Any, Any]]
    """Each id with its arguments."""
    is_binary: bool


def holds_instructions(column: str, cell: Any) -> bool:
    """In a column of another name, only the cell's shape tells."""
    if _is_own(column):
        return not is_null(cell)
    if isinstance(cell, str):
        return cell.lstrip().startswith(("[", "{")) and bool(_MENTIONS_A_KEY.search(cell))
    if isinstance(cell, Mapping):
        return not all(is_null(cell.get(key)) for key in _KEYS)
    return is_sequence(cell) and holds_instructions(column, next(iter(cell), None))


def read(row: Row, column: str) -> Stored:
    """From a cell that `holds_instructions`. Raises `ValueError`."""
    if _is_own(column):
        beside = column.removesuffix(IDS)
        fields: Any = {name: row.get(beside + name) for name in (IDS, "kwargs", "grading_mode")}
    else:
        fields = _decoded(row[column])
        if is_sequence(fields):  # IF-RLVR has a list of one object, which may be JSON text again
            fields = _decoded(next(iter(fields), None))
    if not isinstance(fields, Mapping):
        raise ValueError("its instructions are not an object")
    is_binary = "binary" in (fields.get("grading_mode"), row.get("grading_mode"))
    if not is_null(fields.get("func_name")):
        return Stored([(fields["func_name"], fields)], is_binary)
    ids = _listed(fields.get("instruction_id") if is_null(fields.get(IDS)) else fields[IDS])
    arguments = _listed(fields.get("kwargs")) or [None] * len(ids)
    if not ids or len(ids) != len(arguments):
        raise ValueError(f"it has {len(ids)} instruction ids and {len(arguments)} entries in `kwargs`")
    return Stored(list(zip(ids, map(_decoded, arguments), strict=True)), is_binary)


def _is_own(column: str) -> bool:
    return column.rpartition(".")[2] == IDS


def _listed(cell: Any) -> list[Any]:
    cell = _decoded(cell)
    return [] if is_null(cell) else list(cell) if is_sequence(cell) else [cell]


def _decoded(cell: Any) -> Any:
    """Lists and objects may be stored as JSON, or as Python prints them."""
    if not (isinstance(cell, str) and cell.lstrip().startswith(("[", "{"))):
        return cell
    if len(cell) > MAX_STORED_CHARS:
        raise ValueError(f"its instructions are longer than {MAX_STORED_CHARS:,} characters")
    try:
        return read_literal(cell.strip())[0]
    except ValueError:
        raise ValueError("its instructions are neither JSON nor a Python literal") from None
