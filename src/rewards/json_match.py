"""A reward for a reply whose JSON equals the gold's."""

import functools
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from ._core.abilities import DescribesReferences, RecognisesRows
from ._core.columns import GENERAL, Column, Row, task_name
from ._core.examples import Example
from ._core.grader import Grader
from ._core.options import ANSWER_TAGS
from ._core.ready import factory, ready
from ._core.verdict import Verdict
from ._reading.marks import Pairs
from ._reading.messages import Completion
from ._reading.reply import Reply
from ._runtime.loading import loading

if TYPE_CHECKING:
    from ._engines.json_match import Gold

_SOURCES = re.compile(r"(?<![a-z])(?:(?P<grids>b?arc(?:agi)?)|zebra(?:logic(?:bench)?|puzzles?)?|code_?io)(?![a-z])")
"""The values of `data_source` whose gold is the JSON to give, such as Guru's `simulation__arcagi1`."""
_RIGHT, _WRONG = '{"output": [3, 2, 1]}', '{"output": [2, 1, 3]}'
_LAZY = {
    "an empty value": ["{}", "[]", '{"output": null}'],
    "many values": [f"{_WRONG}\n{_RIGHT}", f"[{_WRONG}, {_RIGHT}]", '{"output": [2, 1, 3], "output": [3, 2, 1]}'],
}


@dataclass(frozen=True)
class JsonMatch(Grader, DescribesReferences, RecognisesRows):
    """The grader of JSON content. `get_json_match_reward` explains its options."""

    partial: bool = False
    column: str | None = None
    answer_tags: Pairs | None = field(default=None, metadata=ANSWER_TAGS)

    _positional = ("completions", "solution")

    @property
    def reasons(self) -> Sequence[str]:
        partial = ["partial"] if self.partial else []
        return "correct", *partial, "wrong", "not_json", "no_answer", "too_large"

    @functools.cached_property
    def columns(self) -> Sequence[Column]:
        return (Column(self.column or GENERAL),)

    @property
    def example(self) -> Example:
        opening, closing = (self.answer_tags or [("<answer>", "</answer>")])[0]
        return Example(
            row={self.columns[0].name: _RIGHT, "data_source": "codeio"},
            right=_RIGHT,
            wrong=_WRONG,
            question='What does sorted([1, 3, 2], reverse=True) return? Reply as {"output": ...}.',
            forms=(opening + "{}" + closing, "```json\n{}\n```"),
            lazy=_LAZY,
        )

    def recognises(self, row: Row) -> bool:
        """It goes by `data_source`. Elsewhere an object, such as Countdown's numbers and target, may be no answer."""
        if not (named := _SOURCES.search(task_name(row, "data_source").lower())):
            return False
        if not named["grids"]:
            return True
        try:  # AI2's ARC has the same name, and is multiple choice
            return self.reference(row).text.startswith("[[")
        except ValueError:
            return False

    def reference(self, row: Row) -> "Gold":
        with loading:
            from ._engines.json_match import read_gold

        if (cell := self.columns[0].value_in(row)) is None:
            raise ValueError("it has no gold")
        return read_gold(cell)

    def describe(self, reference: "Gold") -> tuple[str, str]:
        kind = "JSON object" if isinstance(reference.value, dict) else "JSON array"
        return reference.text, kind if reference.value else f"empty {kind}"

    def _logged_gold(self, reference: "Gold") -> str:
        return reference.text

    def grade(self, reply: Reply, reference: "Gold") -> Verdict:
        with loading:
            from ._engines.json_match import grade

        return grade(reply, reference, self.answer_tags, partial=self.partial)


_JSON_MATCH = JsonMatch()


@ready(_JSON_MATCH)
def json_match_reward(
    completions: Sequence[Completion], solution: Sequence[object] | None = None, **kwargs: Any
) -> list[float | None]:
    """Reward a reply that equals the gold as a JSON value.

    The order of keys and the spelling of numbers do not matter. The order of an array, case and types do.

    Args:
        completions: The replies, as strings or lists of messages. Each gives JSON or a Python literal, alone or in its
            last `<answer>` block or fence.
        solution: For each reply, an object or an array, as such or as text.
        **kwargs: The data set's other columns, and any option of `get_json_match_reward`.

    Returns:
        1.0 or 0.0 for each reply, or `None` where the gold is not an object or an array.

    >>> json_match_reward(["{'b': 2.0, 'a': true}", '{"a": 1, "b": 2}'], solution=[{"a": True, "b": 2}] * 2)
    [1.0, 0.0]
    """
    return _JSON_MATCH(completions, solution=solution, **kwargs)


@factory
def get_json_match_reward(
    partial: bool = False,
    *,
    column: str | None = None,
    answer_tags: Sequence[str | Sequence[str]] | None = None,
    name: str | None = None,
) -> JsonMatch:
    """Build a reward for a reply that equals the gold as a JSON value, optionally with partial credit.

    Args:
        partial: Score the number of right leaves, divided by the number of paths that the reply or the gold has. A
            reply whose only right leaves are null or empty scores 0.
        column: The column of the gold, in place of `solution`, `answer` and `ground_truth`.
        answer_tags: Names or `(opening, closing)` pairs that mark the answer, in place of `<answer>`.
        name: What the trainer's logs call this reward.

    Returns:
        A reward function like `json_match_reward`, with values from 0 to 1.

    >>> get_json_match_reward(partial=True)(['{"name": "Ada", "age": 63}', "{}"], [{"name": "Ada", "age": 36}] * 2)
    [0.5, 0.0]
    """
    return JsonMatch(**locals())
