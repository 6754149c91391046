"""The one reader of lists and objects that are stored in a cell as text. Nothing is ever run."""

import json
import re
from typing import Any

_TOKEN = re.compile(
    r"""[\s,]*+(?:
    (?P<text>'(?:[^'\\\n]++|\\.)*+'|"(?:[^"\\\n]++|\\.)*+")
    |(?P<number>-?[0-9]+(?P<fraction>\.[0-9]*)?(?P<exponent>e[-+]?[0-9]+)?)
    |(?P<word>None|True|False|null|true|false|nan|:)
    |(?P<opening>[\[{(]|array\()
    |(?:(?:dtype=|shape=\([0-9, ]*\))[^()]*+)?(?P<closing>[\]})])
    |(?P<gap>\.\.\.)
    )""",
    re.VERBOSE,
)
_COLON = object()
_WORDS = {"none": None, "null": None, "nan": None, "true": True, "false": False, ":": _COLON}
_ESCAPE = re.compile(r"""\\(?:[\\'"nrt]|x[0-9a-f]{2}|u[0-9a-f]{4}|U00(?:0[0-9a-f]|10)[0-9a-f]{4})""")
"""The escapes that Python's `repr` prints. Any other backslash belongs to the text, as in LaTeX, and is kept."""
_MAX_DEPTH = 100


class Abridged(ValueError):
    """The text has `...` in it, because numpy prints only the ends of a long array."""


def read_literal(text: str) -> tuple[Any, bool]:
    """Return the value, and whether it was JSON. Raises `ValueError` if the text is not one list or object.

    `ast.literal_eval` will not do: numpy prints no commas, so it would join `'a' 'b'` into one string.

    >>> read_literal("{'tests': array(['a' 'b'], dtype=object), 'n': nan}")
    ({'tests': ['a', 'b'], 'n': None}, False)
    """
    try:
        return json.loads(text), True
    except (ValueError, RecursionError):
        pass
    try:
        return _printed(text.rstrip()), False
    except TypeError as error:
        raise ValueError(str(error)) from None


def _printed(text: str) -> Any:
    opened: list[tuple[str, list[Any]]] = []
    items: list[Any] = []
    at, has_gap = 0, False
    while (token := _TOKEN.match(text, at)) and len(opened) < _MAX_DEPTH:
        at = token.end()
        if token["opening"]:
            opened.append((token["opening"], items))
            items = []
        elif token["closing"] and opened:
            opening, outer = opened.pop()
            outer.append(_closed(opening + token["closing"], items))
            items = outer
        elif token["text"]:
            items.append(_ESCAPE.sub(lambda escape: escape[0].encode().decode("unicode_escape"), token["text"][1:-1]))
        elif token["number"]:
            items.append((float if token["fraction"] or token["exponent"] else int)(token["number"]))
        elif token["word"]:
            items.append(_WORDS[token["word"].lower()])
        has_gap = has_gap or bool(token["gap"])
        if not opened:
            break
    if opened or at < len(text) or len(items) != 1:
        raise ValueError("it is not one literal")
    if has_gap:
        raise Abridged
    return items[0]


def _closed(brackets: str, items: list[Any]) -> Any:
    colons = [at for at, item in enumerate(items) if item is _COLON]
    if brackets == "{}" and colons == list(range(1, len(items), 3)) and len(items) % 3 == 0:
        return dict(zip(items[::3], items[2::3], strict=True))
    if brackets in ("[]", "()") and not colons:
        return items
    if brackets == "array()" and len(items) == 1 and not colons:
        return items[0]
    raise ValueError("it is neither a list nor an object")
