"""Rewards for calling the right tools with the right arguments."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ._core.abilities import DescribesReferences, RecognisesRows
from ._core.batch import Batch
from ._core.columns import CALLS, GENERAL, Column, Row
from ._core.examples import Example
from ._core.grader import Grader
from ._core.ready import factory, ready
from ._core.verdict import Verdict
from ._reading.messages import Completion
from ._reading.reply import Reply
from ._runtime.loading import loading

if TYPE_CHECKING:
    from ._engines.tools.grade import Task

_COLUMNS = Column("ground_truth", CALLS, GENERAL)


def _weather(arguments: str) -> str:
    return f'{{"name": "get_weather", "arguments": {{{arguments}}}}}'


_RIGHT, _WRONG = _weather('"city": "Oslo", "days": 3'), _weather('"city": "Oslo", "days": 1')
_LAZY = {
    "many calls": ["\n".join(_weather(f'"city": "Oslo", "days": {days}') for days in range(1, 8))],
    "a repeated call": [f"{_RIGHT}\n{_RIGHT}"],
    "a call with no arguments": [_weather("")],
    "many values for an argument": [
        _weather('"city": "Oslo", "days": [1, 2, 3]'),
        _weather('"city": "Oslo", "days": 1, "days": 3'),
    ],
    "no call": ["[]", "I cannot help with that."],
}


@dataclass(frozen=True)
class ToolCall(Grader, DescribesReferences, RecognisesRows):
    """The grader of tool calls. `get_tool_call_reward` explains its options."""

    partial: bool = False
    column: str | None = None

    reasons = (
        *("correct", "wrong_name", "wrong_arguments", "missing_call", "surplus_call"),
        *("no_call", "needless_call", "broken_call", "no_answer", "too_large"),
    )

    @functools.cached_property
    def columns(self) -> Sequence[Column]:
        return (Column(self.column or _COLUMNS),)

    @property
    def example(self) -> Example:
        return Example(
            row={self.columns[0].name: f"[{_RIGHT}]"},
            right=_RIGHT,
            wrong=_WRONG,
            question="What will the weather be in Oslo for the next three days?",
            forms=("<tool_call>\n{}\n</tool_call>",),
            lazy=_LAZY,
        )

    def recognises(self, row: Row) -> bool:
        with loading:
            from ._engines.tools.rows import is_for_calls

        return is_for_calls(row, self.columns[0])

    def references(self, batch: Batch) -> list[Any]:
        with loading:
            from ._engines.tools.rows import read_tasks

        return read_tasks(batch, self.columns[0])

    def describe(self, reference: "Task") -> tuple[str, str]:
        return reference.gold.shown, "tool calls" if reference.gold.calls else "no tool call"

    def _logged_gold(self, reference: "Task") -> str:
        return reference.gold.shown

    def _is_finished(self, reply: Reply) -> bool:
        if reply.finished:
            return True
        with loading:
            from ._reading.calls.reading import after_analysis

        return after_analysis(reply) is not None

    def grade(self, reply: Reply, reference: "Task") -> Verdict:
        return reference.grade(reply, self.partial)


_TOOL_CALL = ToolCall()


@ready(_TOOL_CALL)
def tool_call_reward(completions: Sequence[Completion], **kwargs: Any) -> list[float | None]:
    """Score whether each completion makes the gold's tool calls, in any order, and no others.

    If the gold is to make no call, a reply in prose scores 1.

    Args:
        completions: The completions, each a string or a list of chat messages.
        **kwargs: The data set's columns. The gold is read from a column such as `ground_truth` or `answers`, in the
            layout of BFCL, xLAM, ToolRL, NeMo Gym or OpenAI's messages. Types and defaults come from the `tools` or
            `function` column, if there is one.

    Returns:
        For each completion, 1.0 if its calls are correct, 0.0 if not, or `None` if the gold is unreadable.

    >>> gold = [{"name": "add", "arguments": {"a": 1, "b": 2}}]
    >>> tool_call_reward(["[add(b=2, a=1)]", "[add(a=1, b='2')]"], answers=[gold, gold])
    [1.0, 0.0]
    """
    return _TOOL_CALL(completions, **kwargs)


@factory
def get_tool_call_reward(partial: bool = False, *, column: str | None = None, name: str | None = None) -> ToolCall:
    """Build a reward that scores whether a completion makes the gold's tool calls, in any order, and no others.

    Args:
        partial: Give partial credit: the number of correct calls, divided by the number of the gold's calls plus the
            number of wrong calls.
        column: The column that holds the gold. By default, the columns of the known data sets are tried.
        name: The name of this reward in the trainer's logs.

    Returns:
        A reward function that is called like `tool_call_reward`, and scores each completion from 0 to 1.

    >>> get_tool_call_reward(partial=True)(["[add(a=1)]"], ground_truth=["[add(a=1), add(a=2)]"])
    [0.5]
    """
    return ToolCall(**locals())
