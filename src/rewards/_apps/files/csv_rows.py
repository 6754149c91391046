"""Read rows from a CSV file, as spreadsheets and pandas save it."""

import csv
import itertools
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from rewards._core.columns import GENERAL, TOKEN_IDS
from rewards._reading.literals import Abridged, read_literal

from .chats import SAMPLES, as_chat, is_message
from .damage import LOCAL_NUMBER
from .records import InputError, Names, Record, suffix_of

MAX_CSV_ROW_CHARS = 1 << 24
"""Limits memory: an unclosed quote turns the rest of the file into one row, at four bytes for each character."""
_LINES_TO_THE_HEADER, _LONGEST_TITLE = 20, 1 << 16
_SEPARATOR_LINE = re.compile(r'"?sep=([^"\w\r\n])"?[,;\s]*', re.IGNORECASE)
_TOTALS_LABEL = re.compile(r"\s*(?:(?:grand |sub)?totals?|sum):?\s*", re.IGNORECASE)
_ESCAPED_FORMULA = re.compile(r"'+\s*[-+=@]")
"""Matches a cell such as `'=1+1`. Our CSV writer adds the `'` so that a spreadsheet does not run it as a formula."""
_HOLDS_TEXT = re.compile(r"""['"]|^\[\{\}|^\[\]$""")
"""Matches a list or object that has a string in it, or is empty. `[1, 2]` stays text, as it may be an interval."""


def csv_rows(read_line: Callable[[int], str], source: str, names: Names) -> Iterator[Record]:
    """Yield the rows below the header, skipping blank rows and repeats of the header."""
    rows = _split_rows(read_line, source, names)
    header_line, cells, separator = next(rows, (0, [], ""))
    header = list(map(str.strip, cells))
    if repeated := next((name for name in header if name and header.count(name) > 1), None):
        raise InputError(f"{source}:{header_line}: the header names the column {repeated!r} twice.")
    gold, texts = names.gold(header), (names.prompt(header), names.completion(header))
    for number, cells, _ in rows:
        place, stripped = f"{source}:{number}", list(map(str.strip, cells))
        if stripped == header or not (any(stripped) or len(cells) == len(header) == 1):
            continue
        if len(cells) < len(header) - header.count("") or any(stripped[len(header) :]):
            raise InputError(
                f"{place}: {len(cells)} cells, but the header on line {header_line} has {len(header)}. "
                "A cell that holds the separator or a line break needs quotes."
            )
        pairs = zip(header, cells, strict=False)
        row = {name: _parse_cell(name, cell, name in texts, place) for name, cell in pairs if name or cell}
        if separator == ";" and gold and LOCAL_NUMBER.fullmatch(str(row.get(gold))):
            raise InputError(
                f"{place}: in a file with semicolons, the gold {row[gold]!r} may be a number in local "
                "style. Save the file with commas between cells and a decimal point in numbers."
            )
        prompt, completion = (row.get(name or "") for name in texts)
        if isinstance(prompt, str) and _TOTALS_LABEL.fullmatch(prompt) and not completion:
            raise InputError(f"{place}: {prompt!r} marks a row of totals, not a problem. Remove the row.")
        yield Record(row, source, number, sum(map(len, cells)), separator)


def _split_rows(read_line: Callable[[int], str], source: str, names: Names) -> Iterator[tuple[int, list[str], str]]:
    """Yield the header and then each row, as the number of its first line, its cells and the separator."""
    number, row_chars = 1, 0

    def lines() -> Iterator[str]:
        nonlocal row_chars
        while line := read_line(MAX_CSV_ROW_CHARS + 1):
            row_chars += len(line)
            if row_chars > MAX_CSV_ROW_CHARS:
                raise InputError(
                    f"{source}:{number}: this row is longer than {MAX_CSV_ROW_CHARS:,} characters. "
                    "Close its quote; or, if it really is that long, use JSON Lines or Parquet."
                )
            yield line

    csv.field_size_limit(max(csv.field_size_limit(), MAX_CSV_ROW_CHARS))
    above, separator, first = _find_header(lines(), "\t,;" if suffix_of(Path(source)) == ".tsv" else ",;\t", names)
    reader = csv.reader(itertools.chain(first, lines()), delimiter=separator, strict=True)
    number = above + 1
    try:
        for cells in reader:
            yield number, cells, separator
            number, row_chars = above + reader.line_num + 1, 0
    except csv.Error as error:
        raise InputError(f"{source}:{number}: broken CSV ({error}). Check the quotes in this row.") from None


def _find_header(lines: Iterator[str], separators: str, names: Names) -> tuple[int, str, list[str]]:
    """Return the number of lines above the header, the separator, and the lines already read from the header on.

    The header is the first line that has several cells, one of which names a known column. This skips a title, even
    one such as "Answer". If no line has both, a known name counts for more than several cells.
    """
    read: list[str] = []
    candidates: list[tuple[bool, bool, int, str]] = []
    for at, line in enumerate(itertools.islice(lines, _LINES_TO_THE_HEADER)):
        read.append(line)
        if not candidates and (stated := _SEPARATOR_LINE.fullmatch(line)):
            separators = stated[1]
        elif line.replace(",", "").replace(";", "").strip():
            splits = {one: [cell.strip() for cell in next(csv.reader([line], delimiter=one))] for one in separators}
            separator = max(splits, key=lambda one: (sum(map(names.knows, splits[one])), len(splits[one])))
            is_known, has_several = any(map(names.knows, splits[separator])), sum(map(bool, splits[separator])) > 1
            candidates.append((is_known, has_several, -at, separator))
            if (is_known and has_several) or len(line) > _LONGEST_TITLE:
                break
    *_, back, separator = max(candidates, default=(False, False, -len(read), separators[0]))
    return -back, separator, read[-back:]


def _parse_cell(name: str, text: str, is_free_text: bool, place: str) -> Any:
    """Return a cell's text, or the list or object that it spells in JSON or Python.

    `is_free_text` marks a prompt or a completion. Such a cell is parsed only if it holds chat messages.
    """
    if not text.startswith(("[", "{")):
        return text[1:] if _ESCAPED_FORMULA.match(text) else text
    if name != TOKEN_IDS and not _HOLDS_TEXT.search(text):
        return text
    is_free_text = is_free_text and name.lower() not in SAMPLES
    try:
        value, is_json = read_literal(text)
    except Abridged:
        if is_free_text:
            return text
        raise InputError(f"{place}: numpy cut {name!r} short with `...`. Save the data as Parquet or JSON.") from None
    except ValueError:
        return text
    if is_free_text:
        is_several = isinstance(value, list) and value and all(map(as_chat, value))
        return value if is_message(value) or as_chat(value) or is_several else text
    # A gold in JSON stays text, because each reward has its own way to read it.
    return text if is_json and name in GENERAL else value
