"""Read a gold's aliases (the accepted wordings of its answer), however a data set stores them."""

import numbers
from collections.abc import Mapping
from typing import Any

from rewards._core.cells import decoded
from rewards._core.columns import is_null, is_sequence
from rewards._core.errors import ForeignReference

MAX_CHARS = 1_000
"""The longest alias or answer that is read."""

_FOREIGN = "it is an object or a list of tests, which is for another reward"


def aliases_in(cell: Any, max_chars: int = MAX_CHARS) -> tuple[str, ...]:
    """Return the aliases in a cell. Raises `ValueError` if there are none, or the cell is no short answer.

    >>> aliases_in('{"target": ["Paris", "", "Paname"]}'), aliases_in(1789.0)
    (('Paris', 'Paname'), ('1789',))
    """
    value = decoded(cell)
    if type(value) is not list and isinstance(value, Mapping) and (value := _in_object(value)) is None:
        raise ForeignReference(_FOREIGN)
    items = value if type(value) is list or is_sequence(value) else [value]
    aliases = tuple(filter(None, [item.strip() if type(item) is str else _as_text(item) for item in items]))
    if not aliases:
        raise ValueError("it has no answer")
    if aliases[0].startswith("assert "):
        raise ForeignReference(_FOREIGN)
    if len(aliases[0]) > max_chars:
        raise ValueError(f"it has over {max_chars} characters, which is no short answer")
    return aliases


def is_object_of_aliases(cell: Any) -> bool:
    """Whether a cell is an object that holds aliases, as in Search-R1, SQuAD or TriviaQA."""
    if isinstance(cell, str) and not any(key in cell for key in ("target", "text", "aliases")):
        return False
    return isinstance(value := decoded(cell), Mapping) and _in_object(value) is not None


def _in_object(cell: Mapping[str, Any]) -> list[Any] | None:
    """Return Search-R1's `target`, SQuAD's `text`, or TriviaQA's `value` and `aliases`. Any other object gives `None`.

    Keys with a null value are ignored, because Arrow pads a struct with nulls.
    """
    keys = {key for key, value in cell.items() if value is not None}
    if keys == {"target"}:
        found = list(cell["target"]) if is_sequence(cell["target"]) else [cell["target"]]
    elif keys - {"answer_start", "answer_end"} == {"text"} and is_sequence(cell["text"]):
        found = list(cell["text"])
    elif "value" in keys and is_sequence(cell.get("aliases")):
        found = [cell["value"], *cell["aliases"]]
    else:
        return None
    return found if all(isinstance(item, str | None) for item in found) else None


def _as_text(item: Any) -> str:
    if is_null(item):
        return ""
    if isinstance(item, bool):
        return "yes" if item else "no"
    if isinstance(item, (str, numbers.Real)):
        return str(item).strip().removesuffix(".0")
    raise ForeignReference(_FOREIGN)
