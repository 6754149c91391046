"""Grade boxes by the best one-to-one matching with the gold's."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from rewards._core.verdict import Verdict, all_or_nothing
from rewards._reading.marks import Pairs
from rewards._reading.reply import Reply

from .answer import shapes_of
from .gold import Gold
from .shapes import Shape, area, with_corners_joined

try:
    from scipy.optimize import linear_sum_assignment
except ImportError:
    raise ImportError('Matching boxes needs SciPy: pip install "grpo-rewards[vision]"') from None

_IOU_OF_A_HIT = 0.5
"""Without a threshold, a box counts as correct from this IoU, as in RefCOCO's accuracy."""


def grade_boxes(reply: Reply, gold: Gold, tags: Pairs | None, threshold: float | None) -> Verdict:
    shapes = shapes_of(reply, tags, prose_labels=gold.has_labels)
    if shapes is None:
        return all_or_nothing("too_large", None, str(gold))
    given = [shape for shape in with_corners_joined(shapes) if len(shape.numbers) == 4]
    boxes = list(dict.fromkeys(box if gold.has_labels else Shape(box.numbers) for box in given))
    answer = ", ".join(map(str, boxes)) or None
    if not (valid := [box for box in boxes if area(box.numbers)]):
        return all_or_nothing("invalid_box" if boxes else "no_answer", answer, str(gold))

    overlaps = _overlaps(valid, gold.boxes)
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


def _overlaps(boxes: Sequence[Shape], others: Sequence[Shape]) -> NDArray[np.float64]:
    """Return the IoU of each box with each of the others."""
    return np.array([[_iou(box.numbers, other.numbers) for other in others] for box in boxes])


def _iou(one: Sequence[float], other: Sequence[float]) -> float:
    shared = area((max(one[0], other[0]), max(one[1], other[1]), min(one[2], other[2]), min(one[3], other[3])))
    return shared and shared / (area(one) - shared + area(other))


def _best_total(values: NDArray[np.float64] | NDArray[np.bool_]) -> float:
    return float(values[linear_sum_assignment(values, maximize=True)].sum())
