"""Compare a query's rows with the digests of a gold's rows."""

import hashlib
import itertools
from collections.abc import Iterable, Iterator, Sequence

from .jobs import Expected

Cells = tuple[object, ...]

_SIGNIFICANT_DIGITS = 12
"""A sum of floats depends on the order of its terms, and so on the query's plan, in its last digits."""
_MAX_ARRANGEMENTS = 120
"""Only columns that hold the same values in different rows can be arranged in more than one way."""


def normalised(row: Cells) -> Cells:
    """Return the row with one spelling for numbers that are equal.

    >>> normalised((2.0, 0.1 + 0.2, b"2"))
    (2, 0.3, b'2')
    """
    if float not in map(type, row):
        return row
    return tuple(_number(cell) if isinstance(cell, float) else cell for cell in row)


def _number(value: float) -> float:
    rounded = value if value.is_integer() else float(f"{value:.{_SIGNIFICANT_DIGITS}g}")
    return int(rounded) if rounded.is_integer() else rounded


def summarise(rows: Sequence[Cells], *, is_ordered: bool) -> Expected:
    """Return what another result is compared with. There must be at least one row."""
    columns = " ".join(_digest(column, is_ordered=False) for column in zip(*rows, strict=True))
    return Expected(len(rows), len(rows[0]), is_ordered, _digest(rows, is_ordered=is_ordered), columns)


def are_expected(rows: Sequence[Cells], expected: Expected, *, in_any_column_order: bool) -> bool:
    if len(rows) != expected.height or len(rows[0]) != expected.width:
        return False
    if _digest(rows, is_ordered=expected.is_ordered) == expected.digest:
        return True
    if not in_any_column_order or expected.width == 1:
        return False
    return any(
        _digest(zip(*columns, strict=True), is_ordered=expected.is_ordered) == expected.digest
        for columns in itertools.islice(_arrangements(rows, expected.column_digests.split()), _MAX_ARRANGEMENTS)
    )


def _arrangements(rows: Sequence[Cells], wanted: Sequence[str]) -> Iterator[list[Cells]]:
    """Yield each order of the columns in which every column has the same values as the gold's column there."""
    columns = list(zip(*rows, strict=True))
    digests = [_digest(column, is_ordered=False) for column in columns]
    if sorted(digests) != sorted(wanted):
        return
    partial: list[list[int]] = [[]]
    while partial:
        chosen = partial.pop()
        if len(chosen) == len(wanted):
            yield [columns[at] for at in chosen]
            continue
        fitting = [at for at, digest in enumerate(digests) if digest == wanted[len(chosen)] and at not in chosen]
        partial += [[*chosen, at] for at in {columns[at]: at for at in fitting}.values()]  # one of identical columns


def _digest(items: Iterable[object], *, is_ordered: bool) -> str:
    lines = map(repr, items)
    return hashlib.blake2b("\n".join(lines if is_ordered else sorted(lines)).encode(), digest_size=16).hexdigest()
