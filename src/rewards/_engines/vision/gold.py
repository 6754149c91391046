"""Read a row's boxes, and put them in the units that the reply uses."""

import functools
from collections.abc import Sequence
from typing import NamedTuple

from rewards._core.cells import as_text
from rewards._core.columns import Column, Row, is_null
from rewards._core.errors import ForeignReference
from rewards._reading.marked import answer_block

from .images import size_of
from .shapes import Shape, area, shapes_in, with_corners_joined

MAX_SHAPES = 1_000
"""In a gold, and in a reply."""
_DIGITS = 9
"""Conversions are rounded to this many decimals, so that a point on an edge stays on it."""
_LARGEST_SCALE = 1000
_SLACK = 1.02
"""Annotated boxes often cross an image's edge by a few pixels."""


class NoFormat(ValueError):
    """The gold is in a `bbox` column, and nothing says whether that holds corners or sizes."""


class Gold(NamedTuple):
    boxes: tuple[Shape, ...]
    """As corners, in the reply's units."""

    @property
    def has_labels(self) -> bool:
        return any(box.label for box in self.boxes)

    def __str__(self) -> str:
        return ", ".join(map(str, self.boxes))


def read_gold(row: Row, column: Column, gold_format: str | None, scale: float | None) -> Gold:
    """Raises `ValueError` if the row has no usable boxes."""
    boxes = _stored_boxes(row, column, gold_format)
    if scale is None:
        return Gold(boxes)
    are_fractions = all(number <= _SLACK for box in boxes for number in box.numbers)
    sides = 2 * ((1, 1) if are_fractions else size_of(row))
    scaled = [[number * scale / side for number, side in zip(box.numbers, sides, strict=True)] for box in boxes]
    return Gold(tuple(Shape(_rounded(numbers), box.label) for numbers, box in zip(scaled, boxes, strict=True)))


def leaves_the_image(gold: Gold, row: Row, gold_format: str | None, scale: float | None) -> bool:
    """Whether a box ends outside the image, as it often does if corners are taken for a width and a height."""
    if scale is not None:
        width = height = scale
    elif is_null(row.get("img_size")):
        return False
    else:
        width, height = size_of(row)
        if gold_format != "xywh":  # the corners may be in thousandths, like the reply's
            width, height = max(width, _LARGEST_SCALE), max(height, _LARGEST_SCALE)
    return any(box.numbers[2] > width * _SLACK or box.numbers[3] > height * _SLACK for box in gold.boxes)


def _stored_boxes(row: Row, column: Column, gold_format: str | None) -> tuple[Shape, ...]:
    """Use the first cell with coordinates in it. RefCOCO has captions in `answer`, and its box in `bbox`."""
    for name in column:
        if not is_null(cell := row.get(name)) and (shapes := _shapes_of(as_text(cell))):
            if gold_format is None and name.rpartition(".")[2] == "bbox":
                raise NoFormat(name)
            if len(shapes) > MAX_SHAPES:
                raise ValueError(f"it has more than {MAX_SHAPES:,} boxes")
            return tuple(dict.fromkeys(_as_corners(shape, gold_format) for shape in shapes))
    raise (ValueError if column.value_in(row) is None else ForeignReference)("it has no box")


@functools.lru_cache(1024)
def _shapes_of(text: str) -> tuple[Shape, ...]:
    return tuple(with_corners_joined(shapes_in(answer_block(text, None) or text)))


def _as_corners(shape: Shape, gold_format: str | None) -> Shape:
    if len(shape.numbers) != 4:
        raise ValueError(f"it has {len(shape.numbers)} numbers where a box has 4")
    x, y, third, fourth = shape.numbers
    corners = _rounded([x, y, x + third, y + fourth]) if gold_format == "xywh" else shape.numbers
    if area(corners):
        return Shape(corners, shape.label)
    if gold_format == "xywh":
        raise ValueError("it is no box as x, y, width, height")
    raise ValueError('it is no box as x1, y1, x2, y2. For x, y, width, height, set gold_format="xywh"')


def _rounded(numbers: Sequence[float]) -> tuple[float, ...]:
    return tuple(round(number, _DIGITS) for number in numbers)
