"""Grade one point against a gold box."""

from rewards._core.verdict import Verdict, all_or_nothing
from rewards._reading.marks import Pairs
from rewards._reading.reply import Reply

from .answer import shapes_of
from .gold import Gold
from .shapes import Shape, area


def grade_point(reply: Reply, gold: Gold, tags: Pairs | None) -> Verdict:
    shapes = shapes_of(reply, tags)
    if not shapes:
        return all_or_nothing("too_large" if shapes is None else "no_answer", None, str(gold))
    return all_or_nothing(_reason(shapes, gold), ", ".join(map(str, shapes)), str(gold))


def _reason(shapes: list[Shape], gold: Gold) -> str:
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
