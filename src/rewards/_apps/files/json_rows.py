"""Read rows from JSON Lines or from a JSON array, without loading the whole file."""

import itertools
import json
import re
from collections.abc import Callable, Iterator
from typing import Any

from .chats import SAMPLES, as_chat, is_message
from .records import MAX_ROW_CHARS, TOO_DEEP, InputError, Names, Record, WrittenNumber

_DECODER = json.JSONDecoder()
_SPACE = re.compile(r"[\s\ufeff]*")
_READ_CHARS = 1 << 16
_LONGEST_TOKEN = len(r"\ud83d\ude00")
SAVE_AS_ROWS = 'Save one object for each row, as pandas does with `to_json(path, orient="records")`.'


def json_lines(read_line: Callable[[int], str], source: str, names: Names) -> Iterator[Record]:
    """Yield one row for each line. A file that starts with `[` is read as an array, as those are often named .jsonl."""
    first = read_line(1)
    if first == "[":
        yield from json_values(read_line, source, names, first)
        return
    first += "" if first == "\n" else read_line(MAX_ROW_CHARS - 1)
    for number, line in enumerate(itertools.chain([first], iter(lambda: read_line(MAX_ROW_CHARS), "")), 1):
        if len(line) == MAX_ROW_CHARS:
            raise InputError(f"{source}:{number}: this line is longer than {MAX_ROW_CHARS:,} characters.")
        if not (text := line.lstrip("\ufeff").strip()):
            continue
        try:
            row = json.loads(text)
        except RecursionError:
            raise InputError(f"{source}:{number}: a cell is {TOO_DEEP}.") from None
        except ValueError as error:
            cause = f"{error.msg} at column {error.colno}" if isinstance(error, json.JSONDecodeError) else "too large"
            raise InputError(
                f"{source}:{number}: broken JSON ({cause}). Each line must be one whole object; "
                "an indented file needs a name that ends in .json."
            ) from None
        if not isinstance(row, dict):
            raise InputError(f"{source}:{number}: each line must be one JSON object, not a {type(row).__name__}.")
        yield _record(row, text, source, number, names)


def json_values(read_line: Callable[[int], str], source: str, names: Names, start: str = "") -> Iterator[Record]:
    """Yield the objects of one array, or objects that follow one another. `start` is text that was already read."""
    stream = _Stream(read_line, start)
    is_array = stream.take("[")
    for number in itertools.count(1):
        if not stream.peek() and is_array:
            raise InputError(f"{source}:{number}: broken JSON (the array is never closed). Was the file cut short?")
        if is_array and stream.take("]") and stream.peek():
            raise InputError(f"{source}:{number}: broken JSON (there is more after the end of the array).")
        if not stream.peek():
            return
        try:
            row, text = stream.value()
        except InputError:
            raise
        except RecursionError:
            raise InputError(f"{source}:{number}: a cell is {TOO_DEEP}.") from None
        except ValueError as error:
            raise InputError(f"{source}:{number}: broken JSON in this row ({getattr(error, 'msg', error)}).") from None
        if not isinstance(row, dict):
            kind = type(row).__name__
            raise InputError(f"{source}:{number}: each row must be one JSON object, not a {kind}. {SAVE_AS_ROWS}")
        yield _record(row, text, source, number, names)
        stream.take(",")


def is_a_table(row: dict[str, Any], names: Names) -> bool:
    """Whether a JSON object has the shape of a whole table, as pandas' `to_json` and `Dataset.to_dict` give one."""
    cells = list(row.values())
    if isinstance(row.get("data"), list) and row.keys() <= {"columns", "index", "schema", "data"}:
        return True
    if len(cells) < 2 or any(is_message(cell) or as_chat(cell) for cell in cells):
        return False
    if all(isinstance(cell, dict) for cell in cells):  # columns by row label, or rows by label
        return all(cell.keys() == cells[0].keys() for cell in cells)
    # One row may hold several completions and as many accepted answers, but never several prompts.
    may_be_one_row = not names.prompt(row) and any(name.lower() in SAMPLES for name in row)
    return not may_be_one_row and all(isinstance(cell, list) and len(cell) == len(cells[0]) for cell in cells)


def _record(row: dict[str, Any], text: str, source: str, number: int, names: Names) -> Record:
    """Build a record. A gold such as `1.10` keeps the digits that it has in `text`, the row's JSON source."""
    if float in map(type, row.values()) and type(row.get(gold := names.gold(row) or "")) is float:
        written = json.loads(text, parse_float=WrittenNumber)[gold]
        row[gold] = row[gold] if str(written) == str(row[gold]) else written
    return Record(row, source, number, len(text))


class _Stream:
    """Reads JSON values one at a time, and buffers little more than the current value."""

    def __init__(self, read_line: Callable[[int], str], start: str) -> None:
        self._read_line, self._text, self._at = read_line, start, 0

    def peek(self) -> str:
        """Skip whitespace and return the next character without consuming it. Return an empty string at the end."""
        while True:
            self._at = space.end() if (space := _SPACE.match(self._text, self._at)) else self._at
            if self._at < len(self._text) or not self._read_more():
                return self._text[self._at : self._at + 1]

    def take(self, mark: str) -> bool:
        """Consume the character `mark` if it comes next, and return whether it did."""
        is_next = self.peek() == mark
        if is_next:
            self._at += 1
        return is_next

    def value(self) -> tuple[Any, str]:
        """Consume the next JSON value, and return it with its source text."""
        while True:
            try:
                value, end = _DECODER.raw_decode(self._text, self._at)
            except json.JSONDecodeError as error:
                is_cut = error.msg.startswith("Unterminated") or len(self._text) - error.pos <= _LONGEST_TOKEN
                if len(self._text) - self._at >= MAX_ROW_CHARS:
                    raise ValueError(f"it is longer than {MAX_ROW_CHARS:,} characters") from None
                if not (is_cut and self._read_more()):
                    raise
            else:
                start, self._at = self._at, end
                return value, self._text[start:end]

    def _read_more(self) -> bool:
        """Extend the buffer, and return False at the end of the file.

        The unread part at least doubles each time, so that a long row is parsed only a few times.
        """
        waiting = self._text[self._at :]
        pieces, wanted = [waiting], max(_READ_CHARS, len(waiting))
        while wanted > 0 and (piece := self._read_line(wanted)):
            pieces.append(piece)
            wanted -= len(piece)
        self._text, self._at = "".join(pieces), 0
        return len(pieces) > 1
