r"""Find `\boxed{}` answers, from the end of a text and in time linear in it."""

import re
from typing import NamedTuple

import regex

from .beside import joins, name_before
from .text import MAX_ANSWER_CHARS, MAX_BOXES, MAX_NESTED_BOXES, Answer, TooLarge, restore_backslashes
from .working import is_working


class Box(NamedTuple):
    start: int
    end: int
    content: str


_PLAIN = r"[^{}\\\0-\x1f]{1,200}+"
_LAST_COMMAND = re.compile(
    rf"""(?s:.*) \\(boxed|fbox|framebox)
         (?: \{{(?=[0-9a-zA-Z-]|\\d?frac) ((?:{_PLAIN}|\\[a-z]|\{{{_PLAIN}\}}){{1,20}}+) \}}
           | (?=\s*+\{{(?!\}}|\\boxed) | \s++[\w-] | \\d?frac) )""",
    re.VERBOSE,
)
"""Matches up to the last command of a box. Group 2 is short and simple content, which then needs no slower pattern."""
_BRACED = r"(?P<group>\{(?P<content>(?:[^{}\\]++|\\.|(?&group))*+)\})"
_UNBRACED = r"(?P<content>(?:\s++(?:-?[0-9]|\w\b)|\\d?frac(?=[0-9]))[^\s$\\{}]*?)(?=[.,]?(?:[\s$]|\\[])]|$))"
_BOX = regex.compile(rf"\\[a-z]++(?:\s*+{_BRACED}|{_UNBRACED})", regex.DOTALL)
_BLANK = regex.compile(r"(?:[\s~{}$]|\\[,;:!\s]|\\(?:q?quad|text|mathrm)\b|\\phantom\{[^{}]*\})*+")
_MAX_JOINT_CHARS = 200
_MAX_TERMS_BEFORE = 6
_PART = regex.compile(r"(?<=^|[\s*$。；])(?:[(（]([1-9a-dⅠ-Ⅳ]|[iI]{1,3})[)）]|(?<=^|\n)([a-d1-9])\)|Part (\w):)")
_PART_SERIES = (tuple("123456789"), tuple("abcd"), ("i", "ii", "iii"), tuple("ⅰⅱⅲⅳ"))


def last_box(text: str, start: int, end: int) -> Box | None:
    """Return the last complete box with something in it."""
    limit = end
    for _ in range(MAX_BOXES):
        if not (command := _LAST_COMMAND.match(text, start, limit)):
            return None
        at, simple = command.start(1) - 1, command[2]
        if box := Box(at, command.end(), simple.rstrip()) if simple else _box_at(text, at, limit):
            return _outermost(text, start, end, box) if "}" in text[box.end : end] else box
        limit = at  # a box that is still open where an unusable one starts is no more usable
    raise TooLarge


def _box_at(text: str, at: int, end: int) -> Box | None:
    match = _BOX.match(text, at, min(end, at + MAX_ANSWER_CHARS + len("\\framebox{}")))
    if match is None:
        is_braced = text.startswith("\\boxed{", at)
        if is_braced and end - at > MAX_ANSWER_CHARS and 0 < text.count("{", at, end) <= text.count("}", at, end):
            raise TooLarge  # it closes, but only past the limit
        return None
    content = restore_backslashes(match["content"]).strip()
    return Box(at, match.end(), content) if content[:1].isalnum() or not _BLANK.fullmatch(content) else None


def _outermost(text: str, start: int, end: int, box: Box) -> Box:
    r"""The `2` of `\boxed{1 + \boxed{2}}` is not the answer."""
    at = box.start
    while (at := text.rfind("\\boxed", max(start, box.end - MAX_ANSWER_CHARS), at)) >= 0:
        outer = _box_at(text, at, min(end, at + MAX_ANSWER_CHARS))
        if outer is None or outer.end < box.end:
            break
        if outer.content.count("\\boxed") > MAX_NESTED_BOXES:
            raise TooLarge
        if len(outer.content.partition("\\boxed")[0].split()) > _MAX_TERMS_BEFORE:
            break  # it is a sentence that ends in the answer
        box = outer
    return box


def joined_with(text: str, start: int, last: Box) -> tuple[int, Answer]:
    """The boxes that run up to `last` with only commas, `and`, `or` or hedges between: their start and contents."""
    if not (first := _box_before(text, start, last.start)):
        return last.start, (last.content,)
    boxes = [last, first]
    while before := _box_before(text, start, boxes[-1].start):
        boxes.append(before)
        if len(boxes) > MAX_BOXES:
            raise TooLarge
    contents = [box.content for box in reversed(boxes)]
    if ",".join(contents[:-1]).split() == [last.content.replace(" ", "")]:  # the last box lists the others
        return boxes[-1].start, (last.content,)
    named = (("" if "=" in box.content else name_before(text, start, box.start)) + box.content for box in boxes[::-1])
    return boxes[-1].start, tuple(named)


def _box_before(text: str, start: int, end: int) -> Box | None:
    near = end - _MAX_JOINT_CHARS
    while near > start and text[near : near + 80].isspace():  # no amount of space makes a new sentence
        near = 2 * near - end
    far = max(start, near - MAX_ANSWER_CHARS)
    box = last_box(text, far, end) if "box" in text[far:end] else None
    if box is None or box.end < near:
        return None
    gap = text[box.end : end - len(name_before(text, box.end, end))]
    if not gap.strip(" \n\\[]$") and is_working(box.content):
        return None  # a step on the way to the answer
    return box if gap in ("", " ", ", ") or joins(gap) else None


def labelled_parts(text: str, start: int = 0) -> list[str]:
    """The last answer of each of the parts (1), (2), ..., if there are two or more and each has a box."""
    labels = [(label[label.lastindex or 0].lower(), label.end()) for label in _PART.finditer(text, start)]
    for series in _PART_SERIES:
        starts: list[int] = []
        for label, end in labels:
            if len(starts) < len(series) and label == series[len(starts)]:
                starts.append(end)
        boxes = [last_box(text, at, end) for at, end in zip(starts, [*starts[1:], len(text)], strict=False)]
        if len(boxes) > 1 and all(boxes):
            return [
                part for at, box in zip(starts, boxes, strict=True) if box for part in joined_with(text, at, box)[1]
            ]
    return []
