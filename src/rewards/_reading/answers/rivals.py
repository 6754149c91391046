"""Guesses in blocks side by side, and beside an answer that is a word or a letter, where maths would see prose."""

import re

import regex

from ..marks import Pairs
from .blocks import last_block
from .guesses import joins
from .text import Answer, TooLarge, plain

_MAX_BLOCKS = 26
_NEAR_CHARS = 200
_GAP = r"(?:[ $*]|\\[][()])*"
_BEFORE = regex.compile(
    rf"(?r)(?:(?P<rival>\(?\w+\)?)[*$]*,?\ (?:or|or\ maybe|and/or)\ "
    rf"|(?<=^|[\n:]|\b(?:is|are)\ )\ *(?P<rival>\(?[A-H]\)?)\ ?[,/]){_GAP}"
)
_AFTER = re.compile(rf"{_GAP}(?:[,/]| and) ?(\(?[A-Z]\w*\)?)(?=[,./]|\s*$| (?:and|or) )")


def rivals_of(text: str, start: int, end: int, tags: Pairs) -> Answer:
    r"""The `Rome` of `Rome or \boxed{Paris}` and of `\boxed{Paris}, Rome`, and any blocks that run up to this one."""
    rivals = [after[1]] if (after := _AFTER.match(text, end, end + _NEAR_CHARS)) else []
    if before := _BEFORE.match(text, max(0, start - _NEAR_CHARS), start):
        rivals.append(before["rival"])
    return (*rivals, *blocks_before(text, start, tags))


def blocks_before(text: str, start: int, tags: Pairs) -> Answer:
    """The contents of the blocks that run up to here with only commas, `and`, `or` or hedges between."""
    rivals: list[str] = []
    while start and (block := last_block(text[:start], max(0, start - _NEAR_CHARS), tags)):
        if not joins(text[block[3] : start]):
            break
        if len(rivals) > _MAX_BLOCKS:
            raise TooLarge
        rivals.append(plain(text[block[1] : block[2]]))
        start = block[0]
    return tuple(reversed(rivals))
