"""Read cells that hold a list or an object, which a data set may store as it is or as JSON text."""

import contextlib
from collections.abc import Mapping
from typing import Any

import msgspec

from rewards._reading.literals import read_literal

from .columns import STRUCTURE, unnested
from .errors import ForeignReference


def _builtin(value: Any) -> Any:
    """Convert a container that msgspec does not know, such as a numpy array or an OmegaConf list, to Python's own."""
    if hasattr(value, "tolist"):
        return value.tolist()
    return dict(value) if isinstance(value, Mapping) else list(value)


_ENCODER = msgspec.json.Encoder(enc_hook=_builtin)


def as_text(cell: object) -> str:
    """Return text unchanged, and any other cell as JSON. The result can key a cache, since a group shares its cells."""
    cell = unnested(cell)
    try:
        return cell if isinstance(cell, str) else _ENCODER.encode(cell).decode()
    except (TypeError, ValueError, RecursionError):
        raise ForeignReference("it holds what JSON cannot") from None


def from_text(text: str) -> Any:
    """Parse JSON text. Raises `ValueError` if it is invalid."""
    try:
        return msgspec.json.decode(text)
    except (msgspec.DecodeError, RecursionError) as error:
        raise ValueError(str(error)) from None


def decoded(cell: Any) -> Any:
    """Parse a list of strings or an object that is stored as JSON or Python text. Return any other cell unchanged."""
    if isinstance(cell := unnested(cell), str) and STRUCTURE.match(cell):
        with contextlib.suppress(ValueError):
            return read_literal(cell.strip())[0]
    return cell
