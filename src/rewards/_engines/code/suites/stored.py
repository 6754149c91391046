"""Decode a cell of tests, which may be JSON, a Python literal or packed text.

Packed text is how LiveCodeBench and Dolci store large tests: JSON that is pickled, compressed with zlib and encoded in
base64.
"""

import base64
import functools
import json
import pickletools
import re
import zlib
from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from rewards._core.columns import Row, is_sequence, only_text, unnested
from rewards._reading.literals import read_literal

from .sources import BadTests

MAX_UNPACKED_BYTES = 256 << 20
_PACKED = re.compile(r"e[AFJN][A-Za-z0-9+/]{8,}+={0,2}\s*")  # zlib's header, in base64
_ENOUGH_TO_INFLATE = 1024  # base64 characters that cover the tables before the first byte of data
_FRAMING = {"PROTO", "FRAME", "MEMOIZE", "PUT", "BINPUT", "STOP"}


def is_encoded(text: str) -> bool:
    """Return whether the text looks like a stored list, a stored object or packed text, rather than code."""
    return text.lstrip().startswith(("{", "[")) or bool(_PACKED.fullmatch(text))


def is_packed(text: str) -> bool:
    """Return whether the text is base64 of zlib data. Only the start is inflated, so the rest may be damaged."""
    if not _PACKED.fullmatch(text):
        return False
    start = text[:_ENOUGH_TO_INFLATE].rstrip()
    try:
        data = base64.b64decode(start[: len(start) // 4 * 4])  # base64 decodes in groups of four characters
        return bool(zlib.decompressobj().decompress(data, 1))
    except (ValueError, zlib.error):
        return False


def without_outer_list(cell: Any) -> Any:
    """Remove the list of one that Dolci puts around encoded tests. Return any other cell unchanged."""
    text = only_text(cell)
    return text if text and is_packed(text) else unnested(cell)


def decoded(value: Any) -> Any:
    """Return the value that a text encodes, or `None` for blank text. Any other sequence becomes a list."""
    if not isinstance(value, str):
        return listed(value)
    return _from_text(value) if value.strip() else None


def listed(value: Any) -> Any:
    """Convert a sequence, such as a tuple or a numpy array, to a list. Return any other value unchanged."""
    if not is_sequence(value):
        return value
    return value.tolist() if hasattr(value, "tolist") else list(value)


def mapping(value: Any) -> Row:
    """Decode a cell that must hold an object. An empty cell gives `{}`, and any other value raises `BadTests`."""
    value = decoded(value) or {}
    if not isinstance(value, Mapping):
        raise BadTests("its tests are not a JSON object")
    return value


def sequence(value: Any) -> list[Any]:
    """Decode a cell that must hold a list. An empty cell gives `[]`, and any other value raises `BadTests`."""
    value = decoded(value) or []
    if not isinstance(value, list):
        raise BadTests("its tests are not a list")
    return value


def from_json(text: str) -> Any:
    """Parse JSON whose integers may have any number of digits. Raises `BadTests` if it is invalid."""
    try:
        return json.loads(text, parse_int=_integer)
    except (ValueError, RecursionError):
        raise BadTests("its tests are not valid JSON") from None


def _integer(digits: str) -> int:
    return int(digits) if len(digits) < 600 else int(Decimal(digits))  # `int` refuses a very long string


@functools.lru_cache(maxsize=2)  # `tests_in` and `read_suite` decode the same cell in turn
def _from_text(text: str) -> Any:
    if _PACKED.fullmatch(text):
        return from_json(_unpacked(text))
    try:
        return from_json(text)
    except BadTests as fault:
        try:
            return read_literal(text)[0]
        except ValueError:
            raise fault from None


def _unpacked(text: str) -> str:
    """Return the string inside packed text.

    The string is read from the pickle's opcodes. Nothing is unpickled, because that could run code.
    """
    try:
        pickled = zlib.decompressobj().decompress(base64.b64decode(text), MAX_UNPACKED_BYTES + 1)
        strings: list[str] = []
        if len(pickled) <= MAX_UNPACKED_BYTES:
            for opcode, argument, _ in pickletools.genops(pickled):
                if opcode.name in _FRAMING:
                    continue
                if strings or "UNICODE" not in opcode.name:
                    raise ValueError
                strings.append(str(argument))
    except (ValueError, zlib.error):
        raise BadTests("its packed tests are not a pickle of one string") from None
    if not strings:
        raise BadTests(f"its packed tests are empty, or larger than {MAX_UNPACKED_BYTES >> 20} MB")
    return strings[0]
