r"""Find `\boxed{}` answers, from the end of a text and in time linear in it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import regex

from .beside import joins, name_before
from .text import MAX_ANSWER_CHARS, MAX_BOXES, MAX_NESTED_BOXES, Answer, TooLarge, restore_backslashes
from .working import is_working


class Box(NamedTuple):
    start: int
    end: int
    content: str


_COMMAND = re.compile(r"\\(?:boxed|fbox|framebox)(?=\s*+\{(?!\}|\\boxed)|\s++[\w-]|\\d?frac)")
_BRACED = r"(?P<group>\{(?P<content>(?:[^{}\\]++|\\.|(?&group))*+)\})"
_UNBRACED = r"(?P<content>(?:\s++(?:-?[0-9]|\w\b)|\\d?frac(?=[0-9]))[^\s$\\{}]*?)(?=[.,]?(?:[\s$]|\\[])]|$))"
_BOX = regex.compile(rf"\\[a-z]++(?:\s*+{_BRACED}|{_UNBRACED})", regex.DOTALL)
_FLAT_BOX = re.compile(r"\\boxed\{((?:[0-9a-zA-Z-]|\\d?frac\{\d+\}\{\d+\})[^{}\\]{0,200})\}")
_BLANK = regex.compile(r"(?:[\s~{}$]|\\[,;:!\s]|\\(?:q?quad|text|mathrm)\b|\\phantom\{[^{}]*\})*+")
_MAX_JOINT_CHARS = 200
_FAR_CHARS = 2_000
_MAX_TERMS_BEFORE = 6
_PART = regex.compile(r"(?<=^|[\s*$。；])(?:[(（]([1-9a-dⅠ-Ⅳ]|[iI]{1,3})[)）]|(?<=^|\n)([a-d1-9])\)|Part (\w):)")
_PART_SERIES = (tuple("123456789"), tuple("abcd"), ("i", "ii", "iii"), tuple("ⅰⅱⅲⅳ"))


def last_box(text: str, start: int, end: int) -> Box | None:
    """The last complete box with something in it."""
    limit, last_close = end, None
    for at in _commands(text, start, end):
        if last_close is not None and at > last_close and text.startswith("{", at + len("\\boxed")):
            continue
        if box := _box_at(text, at, limit):
            return _outermost(text, start, end, box)
        limit = at  # a box that is still open where an unusable one starts is no more usable
        last_close = text.rfind("}", start, end) if last_close is None else last_close
    return None


def _commands(text: str, start: int, end: int) -> Iterator[int]:
    """From last to first. Far from the end only the usual kind counts, since a longer word is found faster."""
    at, near = end, max(start, end - _FAR_CHARS)
    while (at := text.rfind("box", near, at)) >= 0:
        command = text.rfind("\\", max(start, at - len("\\frame")), at)
        if command >= 0 and _COMMAND.match(text, command, end):
            yield command
    at = min(end, near + len("\\boxe"))
    while near > start and (at := text.rfind("\\boxed", start, at)) >= 0:
        if _COMMAND.match(text, at, end):
            yield at


def _box_at(text: str, at: int, end: int) -> Box | None:
    if flat := _FLAT_BOX.match(text, at, end):  # most boxes, at a third of the cost
        return Box(at, flat.end(), flat[1].rstrip())
    match = _BOX.match(text, at, min(end, at + MAX_ANSWER_CHARS + len("\\framebox{}")))
    if match is None:
        if end - at > MAX_ANSWER_CHARS and 0 < text.count("{", at, end) <= text.count("}", at, end):
            if text.startswith("\\boxed{", at):
                raise TooLarge  # it closes, but only past the limit
        return None
    content = restore_backslashes(match["content"]).strip()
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
        if outer.content.count("\\boxed") > MAX_NESTED_BOXES:
            raise TooLarge
        if len(outer.content.partition("\\boxed")[0].split()) > _MAX_TERMS_BEFORE:
            break  # it is a sentence that ends in the answer
        box = outer
    return box


def joined_with(text: str, start: int, last: Box) -> tuple[int, Answer]:
    """The boxes that run up to `last` with only commas, `and`, `or` or hedges between: their start and contents."""
    if last.start - start < _FAR_CHARS and text.find("box", start, last.start) < 0:
        return last.start, (last.content,)
    boxes = [last]
    while before := _same_again(text, start, boxes) or _box_before(text, start, boxes[-1].start):
        boxes.append(before)
        if len(boxes) > MAX_BOXES:
            raise TooLarge
    contents = [box.content for box in reversed(boxes)]
    if len(boxes) == 1 or ",".join(contents[:-1]).split() == [last.content.replace(" ", "")]:  # or it sums them up
        return boxes[-1].start, (last.content,)
    names = [
        ""
        if "=" not in text[max(start, box.start - 24) : box.start] or "=" in box.content
        else name_before(text, start, box.start)
        for box in reversed(boxes)
    ]
    return boxes[-1].start, tuple(name + content for name, content in zip(names, contents, strict=True))


def _same_again(text: str, start: int, boxes: list[Box]) -> Box | None:
    """A policy in a loop writes one box and one gap over and over."""
    if len(boxes) < 2:
        return None
    box, step = boxes[-1], boxes[-2].start - boxes[-1].start
    is_repeated = text.endswith(text[box.start : box.start + step], start, box.start)
    return Box(box.start - step, box.end - step, box.content) if is_repeated else None


def _box_before(text: str, start: int, end: int) -> Box | None:
    near = end - _MAX_JOINT_CHARS
    while near > start and text[near : near + 80].isspace():  # no amount of space makes a new sentence
        near = 2 * near - end
    if text.rfind("box", max(start, near - _FAR_CHARS), end) < 0:
        return None
    box = last_box(text, max(start, near - MAX_ANSWER_CHARS), end)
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
