"""Find the boxes and points that a reply commits to, and grade them against the gold's boxes."""

import json
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from rewards._core.payload import encodable
from rewards._core.verdict import Verdict, all_or_nothing
from rewards._reading.calls.reading import MAX_CHARS, Calls, calls_in
from rewards._reading.marked import marked_answer
from rewards._reading.marks import Pairs
from rewards._reading.reply import Reply
from rewards._runtime.loading import loading

from .gold import MAX_SHAPES, Gold
from .shapes import Shape, area, shapes_in, with_corners_joined

_IOU_OF_A_HIT = 0.5
"""Without a threshold, a box counts as correct from this IoU, as in RefCOCO's accuracy."""


def grade_boxes(reply: Reply, gold: Gold, tags: Pairs | None, threshold: float | None) -> Verdict:
    shapes = _shapes_of(reply, tags, prose_labels=gold.has_labels)
    if shapes is None:
        return all_or_nothing("too_large", None, str(gold))
    given = [shape for shape in with_corners_joined(shapes) if len(shape.numbers) == 4]
    boxes = list(dict.fromkeys(box if gold.has_labels else Shape(box.numbers) for box in given))
    answer = ", ".join(map(str, boxes)) or None
    if not (valid := [box for box in boxes if area(box.numbers)]):
        return all_or_nothing("invalid_box" if boxes else "no_answer", answer, str(gold))

    overlaps = np.array([[_iou(box.numbers, wanted.numbers) for wanted in gold.boxes] for box in valid])
    labels_agree = np.array([[wanted.label in ("", box.label) for wanted in gold.boxes] for box in valid])
    ious, longer = overlaps * labels_agree, max(len(boxes), len(gold.boxes))
    hits = _best_total(ious >= (threshold or _IOU_OF_A_HIT))
    reward = (hits if threshold else _best_total(ious)) / longer
    if hits == longer:
        reason = "correct"
    elif reward:
        reason = "partial"
    else:
        reason = "wrong_label" if overlaps.max() >= (threshold or _IOU_OF_A_HIT) else "wrong"
    return Verdict(reward, reason, answer, str(gold), correct=hits == longer)


def _iou(one: Sequence[float], other: Sequence[float]) -> float:
    shared = area((max(one[0], other[0]), max(one[1], other[1]), min(one[2], other[2]), min(one[3], other[3])))
    return shared and shared / (area(one) - shared + area(other))


def _best_total(values: NDArray[np.float64] | NDArray[np.bool_]) -> float:
    """Return the sum of the values in the best one-to-one matching of rows with columns."""
    try:
        with loading:
            from scipy.optimize import linear_sum_assignment
    except ImportError:
        raise ImportError('Matching boxes needs SciPy: pip install "grpo-rewards[vision]"') from None
    return float(values[linear_sum_assignment(values, maximize=True)].sum())


def grade_point(reply: Reply, gold: Gold, tags: Pairs | None) -> Verdict:
    shapes = _shapes_of(reply, tags)
    if not shapes:
        return all_or_nothing("too_large" if shapes is None else "no_answer", None, str(gold))
    return all_or_nothing(_reason_for_point(shapes, gold), ", ".join(map(str, shapes)), str(gold))


def _reason_for_point(shapes: list[Shape], gold: Gold) -> str:
    given = [shape.numbers for shape in shapes]
    if any(len(numbers) == 4 and not area(numbers) for numbers in given):
        return "invalid_box"
    points = {_centre(*numbers) if len(numbers) == 4 else numbers for numbers in given}
    if len(points) > 1:
        return "several_answers"
    ((x, y),) = points
    is_inside = any(x1 <= x <= x2 and y1 <= y <= y2 for (x1, y1, x2, y2), _ in gold.boxes)
    return "correct" if is_inside else "wrong"


def _centre(x1: float, y1: float, x2: float, y2: float) -> tuple[float, ...]:
    return (x1 + x2) / 2, (y1 + y2) / 2


def _shapes_of(reply: Reply, tags: Pairs | None, *, prose_labels: bool = False) -> list[Shape] | None:
    """Return every box and point of the answer, or `None` if the reply is past a limit."""
    if len(reply.final) > MAX_CHARS:
        return None
    for text in _places(reply, tags):
        if len(text) > MAX_CHARS or len(shapes := shapes_in(text, prose_labels=prose_labels)) > MAX_SHAPES:
            return None
        if shapes := [shape for shape in shapes if len(shape.numbers) in (2, 4)]:
            return shapes
    return []


def _places(reply: Reply, tags: Pairs | None) -> Iterator[str]:
    """Yield the texts that may hold the answer, the most deliberate first.

    Calls of earlier turns come last, because an agent may zoom in on a region before it answers.
    """
    if (marked := marked_answer(reply, tags)) is not None:
        yield marked
        return
    turns = reply.turns
    yield _arguments(calls_in(turns[-1:]))
    yield reply.final
    yield _arguments(calls_in(turns))


def _arguments(calls: Calls) -> str:
    return json.dumps([encodable(call["arguments"]) for call in calls], ensure_ascii=False, default=str)
