"""The marks with which models open and close their reasoning, and end their turn."""

import re
from collections.abc import Iterator
from typing import NamedTuple

THINK_OPEN, THINK_CLOSE = "<think>", "</think>"
PAIRS = {
    THINK_OPEN: THINK_CLOSE,
}
"""Each opening mark with its closing one."""

_FEW = 200
_MAX_FENCE_CHARS = 5_000
_MARK = re.compile("|".join(map(re.escape, (*PAIRS, *PAIRS.values()))))
_END_TOKEN = re.compile(r"<[|｜](?!end_of_box)[^<>]{1,40}[|｜]>|</s>|<(?:eos|end_of_turn|turn\|)>")


class Mark(NamedTuple):
    text: str
    """As `PAIRS` spells it."""
    start: int
    end: int


def marks_in(text: str) -> Iterator[Mark]:
    """A search for one character is ten times as fast as a pattern, where that character is rare."""
    at = text.find("<")
    for _ in range(_FEW):
        if at < 0:
            return
        if match := _MARK.match(text, at):
            yield Mark(match[0], *match.span())
        at = text.find("<", at + 1)
    yield from (Mark(match[0], *match.span()) for match in _MARK.finditer(text, at if at >= 0 else len(text)))


def is_quoted(text: str, mark: Mark, start: int) -> bool:
    """Whether it stands in quotes, or in a fence that was opened a little before it."""
    near = max(start, mark.start - _MAX_FENCE_CHARS)
    before, after = text[mark.start - 1 : mark.start], text[mark.end : mark.end + 1]
    return (before == after and before in ("`", '"', "'")) or text.count("```", near, mark.start) % 2 == 1


def opened_by(prompt: object) -> str | None:
    """The opening mark that a plain prompt ends in, so that the completion starts inside the reasoning."""
    tail = prompt[-200:].rstrip() if isinstance(prompt, str) else ""
    return next((mark.text for mark in marks_in(tail) if mark.end == len(tail) and mark.text in PAIRS), None)


def without_end_tokens(text: str) -> str:
    """Without outer whitespace, and without the tokens that end a turn or pad it."""
    end = len(text := text.strip())
    while text.endswith(">", 0, end) and _END_TOKEN.fullmatch(text, at := text.rfind("<", 0, end), end):
        end = at
        while end and text[end - 1].isspace():
            end -= 1
    return text[:end]
