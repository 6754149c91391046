"""Read boxes and points from text. It scans rather than parses, so JSON, tags and prose need only one reader."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

_NUMBER = r"(?:[-+]?(?:(?:\d++\.?\d*+|\.\d++)(?:e[-+]?\d++)?|nan\b|inf(?:inity)?\b)|null\b|none\b)"
_ITEM = rf"""["']?{_NUMBER}["']?"""
_PAIR = rf"\(\s*+{_NUMBER}\s*+,\s*+{_NUMBER}\s*+\)"
_IS = r"""["']?\s*+[:=]\s*+"""
_TOKEN = re.compile(
    rf"""
      ["']label{_IS}(?P<label>"(?:[^"\\]++|\\.)*+"|'(?:[^'\\]++|\\.)*+'|\d++)           # "label": "cat"
    | (?:<ref>|<\|object_ref_start\|>)(?P<ref>[^<]*+)                                   # <ref>cat
    | (?P<y_first>\bbox_2d\b)                                                           # Gemini's key
    | (?P<point>["']point["'](?=\s*+:))                                                  # Gemini's, beside a label
    | (?P<corners>{_PAIR},{_PAIR}|(?:<box>|<\|box_start\|>)\s*+{_PAIR}[\s,]*+{_PAIR})   # (1,2),(3,4)
    | \bx(?P<nth>\d*+){_IS}(?P<x>{_ITEM})[\s,]*+["']?y(?P=nth){_IS}(?P<y>{_ITEM})       # x="1" y="2"
    | (?:\A|(?<=[\[(>:]))\s*+(?P<run>{_ITEM}(?:[\s,]++{_ITEM})++)[\s,]*+(?=[\])<]|\Z)   # [1, 2, 3, 4]
    | (?P<opening>\{{) | (?P<closing>\}})
    """,
    re.VERBOSE | re.IGNORECASE,
)
_NUMBERS = re.compile(_NUMBER, re.IGNORECASE)
_TAG = re.compile(r"<[^<>]*+>")
_WORDS = re.compile(r"[^\W_]++")


class Shape(NamedTuple):
    numbers: tuple[float, ...]
    """`x, y` for a point, and `x1, y1, x2, y2` for a box."""
    label: str = ""
    """Its words in lower case, without punctuation."""

    def __str__(self) -> str:
        return f"{self.label} [{', '.join(f'{number:g}' for number in self.numbers)}]".lstrip()


@dataclass
class _Object:
    """A JSON object that is being read. Its label may come after its boxes."""

    label: str = ""
    is_y_first: bool = False
    has_point: bool = False
    places: list[int] = field(default_factory=list)


def shapes_in(text: str, *, prose_labels: bool = False) -> list[Shape]:
    """Return each group of numbers, with its label. With `prose_labels`, the words before a group can be its label.

    >>> [str(shape) for shape in shapes_in('{"box_2d": [2, 1, 4, 3], "label": "Cat"} <point x="5" y="6.5">')]
    ['cat [1, 2, 3, 4]', '[5, 6.5]']
    """
    shapes: list[Shape] = []
    objects = [_Object()]
    words_start, has_refs = 0, False
    for token in _TOKEN.finditer(text):
        inner, kind = objects[-1], token.lastgroup
        if kind == "opening":
            objects.append(_Object())
        elif kind == "closing":
            if len(objects) > 1:
                for at in objects.pop().places:
                    numbers = shapes[at].numbers
                    # Agents for user interfaces write `"point"` too, with x first, but give it no label.
                    is_geminis = inner.has_point and inner.label and len(numbers) == 2
                    shapes[at] = Shape(numbers[::-1] if is_geminis else numbers, inner.label)
            words_start = token.end()
        elif kind == "y_first":
            inner.is_y_first = True
        elif kind == "point":
            inner.has_point = True
        elif kind in ("label", "ref"):
            inner.label, has_refs = _label(token[kind]), has_refs or kind == "ref"
        else:
            if prose_labels and not has_refs and len(objects) == 1:
                line = text[words_start : token.start()].rstrip("[( \t\r\n").rpartition("\n")[2]
                inner.label = _label(_TAG.sub(" ", line)) or inner.label
            numbers = _numbers(token["run"] or token["corners"] or f"{token['x']} {token['y']}")
            if inner.is_y_first and len(numbers) == 4:
                numbers = numbers[1], numbers[0], numbers[3], numbers[2]
            inner.places.append(len(shapes))
            shapes.append(Shape(numbers, inner.label))
            words_start = token.end()
    return shapes


def _numbers(text: str) -> tuple[float, ...]:
    return tuple(math.nan if word[0] in "nN" else float(word) for word in _NUMBERS.findall(text))


def _label(text: str) -> str:
    text = re.sub(r"\\u([0-9a-fA-F]{4})", lambda escape: chr(int(escape[1], 16)), text)
    return " ".join(_WORDS.findall(text.casefold()))


def with_corners_joined(shapes: list[Shape]) -> list[Shape]:
    """Where a box is expected, two points and nothing else are its corners."""
    if [len(shape.numbers) for shape in shapes] == [2, 2]:
        return [Shape(shapes[0].numbers + shapes[1].numbers, shapes[0].label)]
    return shapes


def area(box: Sequence[float]) -> float:
    """Return a box's area. It is 0 if the corners are reversed, or if a number is not finite."""
    x1, y1, x2, y2 = box
    product = (x2 - x1) * (y2 - y1)
    return product if x1 < x2 and y1 < y2 and math.isfinite(product) else 0.0
