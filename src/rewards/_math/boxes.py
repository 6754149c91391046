r"""Find `\boxed{}` answers, from the end of a text and in time linear in it."""

from typing import NamedTuple

import regex

from .limits import MAX_ANSWER_CHARS, MAX_BOXES, TooLarge
from .tokens import restore_backslashes
from .vocabulary import HEDGES


class Box(NamedTuple):
    start: int
    end: int
    content: str


_COMMAND = regex.compile(r"(?r)\\(?:boxed|fbox|framebox)(?!\{\})")
_BOX = regex.compile(
    r"\\[a-z]++(?:\s*+(\{((?:[^{}\\]++|\\.|(?1))*+)\})|\s++(-?[0-9]++(?:\.[0-9]++)?|\w\b))", regex.DOTALL
)
_BLANK = regex.compile(r"(?:[\s~{}$]|\\[,;:!\s]|\\(?:q?quad|text|mathrm)\b|\\phantom\{[^{}]*\})*+")

DECORATION = r"[\s$*~{}]|\\[][(),;!\s\\]|\\(?:q?quad|text|mathrm|mbox)\b"
"""A pattern for what may surround a formula without saying anything."""
HEDGE = rf"(?i:or|{'|'.join(sorted(HEDGES))}|also|even|it|is|be|I|think)\b"
_NAME = r"\b[a-zA-Z](?:_\{?\w\}?)?\s*=\s*"
_PART_LABEL = r"\((?:[1-9a-d]|[iI]{1,3})\)"
_NEW_SENTENCE_HEDGE = r"\.(?=[\s$*]*+(?i:or|alternatively)\b)"
_JOINT = regex.compile(
    rf"(?:{DECORATION}|{_PART_LABEL}|[,;/()&]|\\boxed|{_NEW_SENTENCE_HEDGE}|(?i:and)\b|{HEDGE})*+"
    rf"(?:{_NAME})?(?:{DECORATION})*+"
)
_HEDGED_JOINT = regex.compile(
    rf"(?:{DECORATION})*+(?:[a-z]+(?:{DECORATION})*+){{1,2}}?[,(]?\s*or\b(?:{DECORATION}|,|{HEDGE})*+"
)
"""`\\boxed{3} cm or \\boxed{4} cm`."""
_NAME_BEFORE = regex.compile(rf"(?r)(?<![-+*/^\\]\s*){_NAME}")
_MAX_JOINT_CHARS = 200
_PART = regex.compile(rf"(?<=^|[\s*]){_PART_LABEL}")
_PART_SERIES = (tuple("123456789"), tuple("abcd"), ("i", "ii", "iii"))


def last_box(text: str, start: int, end: int) -> Box | None:
    """The last complete box with something in it."""
    at = text.rfind("box", start, end)  # one pass finds every kind
    if at < 0:
        return None
    if text.startswith("\\boxed", at - 1) and (box := _box_at(text, at - 1, end)):  # as nearly always
        return _outermost(text, start, end, box)
    limit = end
    for command in _COMMAND.finditer(text, start, min(end, at + len("boxed{}"))):
        if box := _box_at(text, command.start(), limit):
            return _outermost(text, start, end, box)
        limit = command.start()  # a box that is still open where an unusable one starts is no more usable
    return None


def _box_at(text: str, at: int, end: int) -> Box | None:
    match = _BOX.match(text, at, min(end, at + MAX_ANSWER_CHARS + len("\\framebox{}")))
    if match is None:
        if end - at > MAX_ANSWER_CHARS and 0 < text.count("{", at, end) <= text.count("}", at, end):
            if text.startswith("\\boxed{", at):
                raise TooLarge  # it closes, but only past the limit
        return None
    content = restore_backslashes(match[3] or match[2]).strip()
    return Box(at, match.end(), content) if content[:1].isalnum() or not _BLANK.fullmatch(content) else None


def _outermost(text: str, start: int, end: int, box: Box) -> Box:
    r"""The `2` of `\boxed{1 + \boxed{2}}` is not the answer."""
    if text.find("}", box.end, end) < 0:
        return box
    at = box.start
    while (at := text.rfind("\\boxed", max(start, box.end - MAX_ANSWER_CHARS), at)) >= 0:
        outer = _box_at(text, at, min(end, at + MAX_ANSWER_CHARS))
        if outer is None or outer.end < box.end:
            break
        if outer.content.count("\\boxed") > 8:
            raise TooLarge
        box = outer
    return box


def joined_with(text: str, start: int, last: Box) -> list[str]:
    """The contents of `last` and of the boxes that run up to it with only commas, `and`, `or` or hedges between."""
    boxes = [last]
    while before := _box_before(text, start, boxes[-1].start):
        boxes.append(before)
        if len(boxes) > MAX_BOXES:
            raise TooLarge
    if len(boxes) == 1:
        return [last.content]
    return [_name_before(text, start, box) + box.content for box in reversed(boxes)]


def _box_before(text: str, start: int, end: int) -> Box | None:
    near = max(start, end - _MAX_JOINT_CHARS)
    while near > start and text[near].isspace():  # no amount of space makes a new sentence
        near = max(start, 2 * near - end)
    if text.find("}", near, end) < 0:
        return None
    box = last_box(text, max(start, near - MAX_ANSWER_CHARS), end)
    if box is None or box.end < near:
        return None
    return box if _JOINT.fullmatch(text, box.end, end) or _HEDGED_JOINT.fullmatch(text, box.end, end) else None


def _name_before(text: str, start: int, box: Box) -> str:
    name = _NAME_BEFORE.match(text, max(start, box.start - 16), box.start)
    return name[0] if name and "=" not in box.content else ""


def labelled_parts(text: str, start: int = 0) -> list[str]:
    """The last box of each of the parts (1), (2), ..., if there are two or more and each has one."""
    labels = list(_PART.finditer(text, start))
    for series in _PART_SERIES:
        starts: list[int] = []
        for label in labels:
            if len(starts) < len(series) and label[0][1:-1].lower() == series[len(starts)]:
                starts.append(label.end())
        boxes = [last_box(text, at, end) for at, end in zip(starts, [*starts[1:], len(text)], strict=False)]
        if len(boxes) > 1 and all(boxes):
            return [box.content for box in boxes if box]
    return []
