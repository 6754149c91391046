"""Rewards for finding things in an image, with boxes or with a point."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Annotated, Any, Literal

from ._core.abilities import ChecksReferences, DescribesReferences, ManyAnswers
from ._core.batch import Batch
from ._core.columns import GENERAL, Column, Row
from ._core.examples import Example, Finding
from ._core.grader import Grader
from ._core.options import ANSWER_TAGS, Must, Positive
from ._core.ready import factory, ready
from ._core.verdict import Verdict
from ._reading.marks import Pairs
from ._reading.messages import Completion
from ._reading.reply import Reply
from ._runtime.loading import loading

if TYPE_CHECKING:
    from ._engines.vision.gold import Gold

_SIDE = 1000
"""Of the square image in the example, in pixels."""
_TARGET, _ELSEWHERE = (100, 200, 300, 400), (600, 700, 800, 900)


@dataclass(frozen=True)
class _Grounding(Grader, ChecksReferences, DescribesReferences, ManyAnswers):
    """What the graders of boxes and of points share: a gold that is one or more boxes."""

    scale: Positive | None = None
    gold_format: Literal["xyxy", "xywh"] | None = None
    column: str | None = None
    answer_tags: Pairs | None = field(default=None, metadata=ANSWER_TAGS)

    _positional = ("completions", "solution")

    @functools.cached_property
    def columns(self) -> Sequence[Column]:
        return (Column(self.column or Column(GENERAL, "bbox")),)

    def reference(self, row: Row) -> "Gold":
        with loading:
            from ._engines.vision.gold import read_gold

        return read_gold(row, self.columns[0], self.gold_format, self.scale)

    def references(self, batch: Batch) -> list[Any]:
        """A missing option or column would cost every row, so it raises."""
        with loading:
            from ._engines.vision.gold import NoFormat
            from ._engines.vision.images import SIZE_COLUMNS, NoImage

        golds = super().references(batch)
        if any(isinstance(gold, NoFormat) for gold in golds):
            raise TypeError(
                f"{self.__name__} needs `gold_format`, because data sets use `bbox` in two ways. "
                'Set it to "xyxy" for corners, or to "xywh" for a corner, a width and a height.'
            )
        if any(isinstance(gold, NoImage) for gold in golds) and not batch.present(SIZE_COLUMNS):
            raise TypeError(
                f"{self.__name__} has a `scale`, so it needs the size of each image. "
                "Add a column `img_size` with the width and the height, or `image` or `images`."
            )
        return golds

    def describe(self, reference: "Gold") -> tuple[str, str]:
        return str(reference), "box" if len(reference.boxes) == 1 else "several boxes"

    def check_references(self, batch: Batch, findings: Sequence[Finding]) -> Sequence[Finding]:
        rows = zip(findings, batch.rows, strict=True)
        return [one if one.read is None else one._replace(fault=self._fault_of(row)) for one, row in rows]

    def _fault_of(self, row: Row) -> str:
        with loading:
            from ._engines.vision.gold import leaves_the_image

        try:
            is_outside = leaves_the_image(self.reference(row), row, self.gold_format, self.scale)
        except ValueError as error:
            return str(error)
        return f"read as {self.gold_format or 'xyxy'}, it ends outside the image" if is_outside else ""

    def _logged_gold(self, reference: "Gold") -> str:
        return str(reference)

    def _written(self, *pixels: float) -> str:
        """Write coordinates of the example as a reply should."""
        return "[" + ", ".join(f"{number * (self.scale or _SIDE) / _SIDE:g}" for number in pixels) + "]"

    def _example(self, question: str, right: str, wrong: str, lazy: Mapping[str, Sequence[str]]) -> Example:
        x1, y1, x2, y2 = _TARGET
        gold = [x1, y1, x2 - x1, y2 - y1] if self.gold_format == "xywh" else [x1, y1, x2, y2]
        opening, closing = (self.answer_tags or [("<answer>", "</answer>")])[0]
        return Example(
            row={self.columns[0].name: gold, **({"img_size": [_SIDE, _SIDE]} if self.scale else {})},
            right=right,
            wrong=wrong,
            question=question,
            forms=(opening + "{}" + closing,),
            lazy={"the whole image": [self._written(0, 0, _SIDE, _SIDE)], **lazy},
        )


@dataclass(frozen=True)
class Box(_Grounding):
    """The grader of bounding boxes. `get_box_reward` explains its options."""

    threshold: Annotated[float, Must("above 0 and at most 1", gt=0, le=1)] | None = None

    reasons = ("correct", "partial", "wrong", "wrong_label", "invalid_box", "no_answer", "too_large")

    @property
    def example(self) -> Example:
        right, wrong = self._written(*_TARGET), self._written(*_ELSEWHERE)
        lazy = {
            "many boxes": [f"[{wrong}, {right}]", f"[{right}, {wrong}]"],
            "a box with no area": [self._written(*_TARGET[2:], *_TARGET[:2]), "[0, 0, 0, 0]", "[nan, nan, nan, nan]"],
        }
        return self._example("Give the bounding box of the cat.", right, wrong, lazy)

    def grade(self, reply: Reply, reference: "Gold") -> Verdict:
        with loading:
            from ._engines.vision.grade import grade_boxes

        return grade_boxes(reply, reference, self.answer_tags, self.threshold)


@dataclass(frozen=True)
class Point(_Grounding):
    """The grader of clicks and other points. `get_point_reward` explains its options."""

    reasons = ("correct", "wrong", "several_answers", "invalid_box", "no_answer", "too_large")

    @property
    def example(self) -> Example:
        right, wrong = self._written(200, 300), self._written(700, 800)
        lazy = {"many points": [f"[{wrong}, {right}]", f"[{right}, {wrong}]"]}
        return self._example("Click the Save button.", right, wrong, lazy)

    def grade(self, reply: Reply, reference: "Gold") -> Verdict:
        with loading:
            from ._engines.vision.grade import grade_point

        return grade_point(reply, reference, self.answer_tags)


_BOX, _POINT = Box(), Point()


@ready(_BOX)
def box_reward(
    completions: Sequence[Completion], solution: Sequence[object] | None = None, **kwargs: Any
) -> list[float | None]:
    """Reward the overlap of a reply's bounding boxes with the gold's, as intersection over union (IoU).

    Boxes are matched one to one. Their IoUs are summed and divided by the length of the longer list, so extra boxes
    lower the reward. Identical boxes count once. If the gold's boxes have labels, the labels must agree.

    Args:
        completions: The replies, as strings or lists of messages. Boxes may be in the text or in a tool call.
        solution: For each reply, one box or a list of boxes, as `[x1, y1, x2, y2]` in the reply's units.
        **kwargs: The data set's other columns, and any option of `get_box_reward`.

    Returns:
        A value from 0 to 1 for each reply, or `None` where the gold is not a box.

    >>> box_reward(['{"bbox_2d": [0, 0, 100, 80]}', "(0,0),(50,50)"], solution=[[0, 0, 100, 100]] * 2)
    [0.8, 0.25]
    """
    return _BOX(completions, solution=solution, **kwargs)


@ready(_POINT)
def point_reward(
    completions: Sequence[Completion], solution: Sequence[object] | None = None, **kwargs: Any
) -> list[float | None]:
    """Reward one point, such as a click, that is inside the gold's box or on its edge.

    One box counts as its centre. A reply with several different points scores 0.

    Args:
        completions: The replies, as strings or lists of messages. The point may be in the text or in a tool call.
        solution: For each reply, the target as `[x1, y1, x2, y2]` in the reply's units.
        **kwargs: The data set's other columns, and any option of `get_point_reward`.

    Returns:
        1.0 or 0.0 for each reply, or `None` where the gold is not a box.

    >>> point_reward(["click(x=20, y=30)", "[20, 30] or [70, 80]"], solution=[[10, 10, 50, 50]] * 2)
    [1.0, 0.0]
    """
    return _POINT(completions, solution=solution, **kwargs)


@factory
def get_box_reward(
    scale: float | None = None,
    gold_format: Literal["xyxy", "xywh"] | None = None,
    threshold: float | None = None,
    *,
    column: str | None = None,
    answer_tags: Sequence[str | Sequence[str]] | None = None,
    name: str | None = None,
) -> Box:
    """Build a reward for the overlap (IoU) of a reply's bounding boxes with the gold's.

    Args:
        scale: The value to which the reply's coordinates run across the image, such as 1000, 100 or 1. The gold is then
            in pixels or fractions, and the image's size comes from `img_size`, `image` or `images`. By default the
            reply uses the gold's units.
        gold_format: `"xyxy"` if the gold holds two corners, or `"xywh"` for a corner, a width and a height. The default
            is corners, but a column named `bbox` needs it stated. A reply always gives corners.
        threshold: If set, a matched box counts 1 when its IoU is at least this, and otherwise 0.
        column: The column of the gold, in place of `solution`, `answer`, `ground_truth` and `bbox`.
        answer_tags: Names or `(opening, closing)` pairs that mark the answer, in place of `<answer>`.
        name: What the trainer's logs call this reward.

    Returns:
        A reward function like `box_reward`, with values from 0 to 1.

    >>> reward = get_box_reward(scale=1000, gold_format="xywh")
    >>> reward(["[250, 250, 750, 500]"], bbox=[[160, 120, 320, 240]], img_size=[[640, 480]])
    [0.5]
    """
    return Box(**locals())


@factory
def get_point_reward(
    scale: float | None = None,
    gold_format: Literal["xyxy", "xywh"] | None = None,
    *,
    column: str | None = None,
    answer_tags: Sequence[str | Sequence[str]] | None = None,
    name: str | None = None,
) -> Point:
    """Build a reward for one point, such as a click, that is inside the gold's box.

    Args:
        scale: The value to which the reply's coordinates run across the image, such as 1000, 100 or 1. The gold is then
            in pixels or fractions, and the image's size comes from `img_size`, `image` or `images`. By default the
            reply uses the gold's units.
        gold_format: `"xyxy"` if the gold holds two corners, or `"xywh"` for a corner, a width and a height. The default
            is corners, but a column named `bbox` needs it stated.
        column: The column of the gold, in place of `solution`, `answer`, `ground_truth` and `bbox`.
        answer_tags: Names or `(opening, closing)` pairs that mark the answer, in place of `<answer>`.
        name: What the trainer's logs call this reward.

    Returns:
        A reward function like `point_reward`, with values of 1.0 and 0.0.

    >>> reward = get_point_reward(scale=100, gold_format="xyxy")
    >>> reward(['<point x="50.0" y="25.0">Save</point>'], bbox=[[900, 250, 1000, 290]], img_size=[[1920, 1080]])
    [1.0]
    """
    return Point(**locals())
