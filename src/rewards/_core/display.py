"""Show a policy's text as text, in a terminal or a notebook."""

import dataclasses
from typing import Any


def printable(value: object) -> str:
    r"""Text with each character that a terminal would act on written as its escape.

    >>> print(printable("\x1b[31mπ\n"))
    \x1b[31mπ\n
    """
    text = str(value)
    return text if text.isprintable() else "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def storable(value: object) -> str:
    """Text that Parquet can hold: one type for the column, and no lone surrogate."""
    return "" if value is None else str(value).encode(errors="backslashreplace").decode()


def as_table(record: Any) -> str:
    """A dataclass as an HTML table. Inside `<code>`, a notebook reads neither markup nor formulas."""
    import html

    names = [field.name for field in dataclasses.fields(record) if field.repr]
    cells = ((name, html.escape(printable(getattr(record, name)))) for name in names)
    rows = (f"<tr><th>{name}</th><td style='text-align:left'><code>{text}</code></td></tr>" for name, text in cells)
    return f"<table>{''.join(rows)}</table>"
