"""Read a row's instructions from the columns of IFEval, IF-RLVR, RLVR-IFeval or Nemotron."""

import re
from collections.abc import Mapping
from typing import Any

from rewards._core.columns import Row, is_null, is_sequence
from rewards._reading.literals import read_literal

IDS = "instruction_id_list"
MAX_STORED_CHARS = 200_000

_KEYS = (IDS, "instruction_id", "func_name")
_MENTIONS_A_KEY = re.compile(rf"""["'](?:{"|".join(_KEYS)})\\*["']\s*:""")


def holds_instructions(column: str, cell: Any) -> bool:
    """Return whether a cell contains instructions.

    Any value in an `instruction_id_list` column does. A column such as `ground_truth` does if its value has one
    of the keys that instructions are stored under.
    """
    if _is_id_column(column):
        return not is_null(cell)
    if isinstance(cell, str):
        return cell.lstrip().startswith(("[", "{")) and bool(_MENTIONS_A_KEY.search(cell))
    if isinstance(cell, Mapping):
        return not all(is_null(cell.get(key)) for key in _KEYS)
    return is_sequence(cell) and holds_instructions(column, next(iter(cell), None))


def read(row: Row, column: str) -> tuple[list[tuple[Any, Any]], bool]:
    """Return each instruction's id with its arguments, and whether the row scores 0 unless all of them are met.

    `holds_instructions` must be true of the column. Raise `ValueError` if it is malformed.
    """
    if _is_id_column(column):
        beside = column.removesuffix(IDS)
        fields: Any = {name: row.get(beside + name) for name in (IDS, "kwargs", "grading_mode")}
    else:
        fields = _decoded(row[column])
        while is_sequence(fields):  # IF-RLVR stores a list of one object as text, and Dolci puts that in a list of one
            fields = _decoded(next(iter(fields), None))
    if not isinstance(fields, Mapping):
        raise ValueError("its instructions are not an object")
    is_binary = "binary" in (fields.get("grading_mode"), row.get("grading_mode"))
    if not is_null(fields.get("func_name")):
        return [(fields["func_name"], fields)], is_binary
    ids = _listed(fields.get("instruction_id") if is_null(fields.get(IDS)) else fields[IDS])
    arguments = _listed(fields.get("kwargs")) or [None] * len(ids)
    if not ids or len(ids) != len(arguments):
        raise ValueError(f"it has {len(ids)} instruction ids and {len(arguments)} entries in `kwargs`")
    return list(zip(ids, map(_decoded, arguments), strict=True)), is_binary


def _is_id_column(column: str) -> bool:
    """Return whether the column is `instruction_id_list`, at the top level or nested in another column."""
    return column.rpartition(".")[2] == IDS


def _listed(cell: Any) -> list[Any]:
    """Return the cell as a list. A null gives an empty list, and a single value gives a list of one."""
    cell = _decoded(cell)
    return [] if is_null(cell) else list(cell) if is_sequence(cell) else [cell]


def _decoded(cell: Any) -> Any:
    """Parse a list or an object that is stored as JSON or as a Python literal. Return any other cell unchanged."""
    if not (isinstance(cell, str) and cell.lstrip().startswith(("[", "{"))):
        return cell
    if len(cell) > MAX_STORED_CHARS:
        raise ValueError(f"its instructions are longer than {MAX_STORED_CHARS:,} characters")
    try:
        return read_literal(cell.strip())[0]
    except ValueError:
        raise ValueError("its instructions are neither JSON nor a Python literal") from None
