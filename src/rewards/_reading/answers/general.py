"""The final answer of a reply for a task that the library does not know."""

import re

from ..turn import Turn
from .find import Search, find_answer
from .text import MAX_STATEMENT_CHARS, Kind, Reader

_PROSE = re.compile(r"(?i:\banswer)(?:\W*:| is\b)|[,;] (?:because|since|which)\b| because\b|答案")


def kind_of_phrase(text: str) -> Kind:
    """Any phrase may be an answer, but only a name or a number replaces one that was given before it."""
    if not text or _PROSE.search(text, 0, MAX_STATEMENT_CHARS):
        return "words"
    return "labelled" if text[0].islower() else "value"


def _same(one: str, other: str) -> bool:
    return one.casefold().split() == other.casefold().split()


_SEARCH = Search(Reader(kind_of_phrase, _same), takes_words=True, has_rivals=True)


def general_answer(turn: Turn) -> str | None:
    found = find_answer(turn, _SEARCH)
    if isinstance(found, str) or not all(_same(other, found[-1]) for other in found):
        return None
    return found[-1]
