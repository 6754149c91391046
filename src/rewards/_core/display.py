"""Escape a policy's text, so that a terminal, a notebook or a log shows it and does not act on it."""

import dataclasses
from typing import Any


def printable(value: object) -> str:
    r"""Return a value as text, with every control character escaped.

    >>> print(printable("\x1b[31mπ\n"))
    \x1b[31mπ\n
    """
    text = str(value)
    return text if text.isprintable() else "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def storable(value: object) -> str:
    """Return a value as text that Parquet can store. A column needs one type, and cannot hold a lone surrogate."""
    return "" if value is None else str(value).encode(errors="backslashreplace").decode()


def as_table(record: Any) -> str:
    """Return a dataclass as an HTML table. Values go in `<code>`, where a notebook renders no markup or formulas."""
    import html

    names = [field.name for field in dataclasses.fields(record) if field.repr]
    cells = ((name, html.escape(printable(getattr(record, name)))) for name in names)
    rows = (f"<tr><th>{name}</th><td style='text-align:left'><code>{text}</code></td></tr>" for name, text in cells)
    return f"<table>{''.join(rows)}</table>"
