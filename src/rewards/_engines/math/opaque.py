"""Read sums, integrals and the like as unparsed LaTeX, which only computer algebra can evaluate."""

from .cursor import END, Cursor
from .limits import MAX_DEPTH, TooLarge, Unreadable
from .notation import CLOSERS, ENDS_A_VALUE, OPENERS
from .values import Opaque


def take_opaque(cursor: Cursor) -> Opaque:
    """Consume the tokens up to the end of the current value, and return them as LaTeX for the algebra worker.

    Raises `Unreadable` if they include a word, so that a policy's prose never reaches the worker.
    """
    parts: list[str] = []
    nesting = 0
    while cursor.token is not END and (nesting or cursor.token.text not in ENDS_A_VALUE):
        kind, text, _ = cursor.token
        previous = cursor.tokens[cursor.at - 1]
        if kind in ("word", "numeral") and text != "d":
            raise Unreadable
        if kind == "number" and previous.kind == "number" and not parts[-1].endswith("}"):
            raise Unreadable  # latex2sympy would add two adjacent numbers
        if text == "_" and previous.kind == "number" and not parts[-1].endswith("}"):
            raise Unreadable  # latex2sympy would ignore a subscript on a number
        nesting += text in OPENERS or text.startswith(r"\begin")
        nesting -= text in CLOSERS or text.startswith(r"\end")
        if cursor.depth + nesting > MAX_DEPTH:
            raise TooLarge
        is_argument = previous.text in ("^", "_", r"\frac", r"\sqrt") or parts[-2:-1] == [r"\frac"]
        braced = is_argument and kind != "symbol" and previous.text != "{"
        parts.append(f"{{{text}}}" if braced else text)
        cursor.take()
    return Opaque(" ".join(parts).replace("{ ", "{").replace(" }", "}"))
