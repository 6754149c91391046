"""Cells that hold a structure, which a data set may store as objects or as JSON text."""

import contextlib
from collections.abc import Mapping
from typing import Any

import msgspec

from rewards._reading.literals import read_literal

from .columns import STRUCTURE
from .errors import ForeignReference


def _builtin(value: Any) -> Any:
    """pandas holds lists as arrays, and OmegaConf has containers of its own."""
    return value.tolist() if hasattr(value, "tolist") else dict(value) if isinstance(value, Mapping) else list(value)


_ENCODER = msgspec.json.Encoder(enc_hook=_builtin)


def as_text(cell: object) -> str:
    """Text as it is, and anything else as JSON. It serves as the key of a cache, since a group shares its cells."""
    try:
        return cell if isinstance(cell, str) else _ENCODER.encode(cell).decode()
    except (TypeError, ValueError, RecursionError):
        raise ForeignReference("it holds what JSON cannot") from None


def from_text(text: str) -> Any:
    """The value of JSON text. Raises `ValueError`."""
    try:
        return msgspec.json.decode(text)
    except (msgspec.DecodeError, RecursionError) as error:
        raise ValueError(str(error)) from None


def decoded(cell: Any) -> Any:
    """A list of texts or an object, if it was stored as JSON or as Python prints it. Any other cell as it is."""
    if isinstance(cell, str) and STRUCTURE.match(cell):
        with contextlib.suppress(ValueError):
            return read_literal(cell.strip())[0]
    return cell
