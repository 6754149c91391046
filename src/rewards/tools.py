"""Rewards for calling the right tools with the right arguments."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ._core.columns import CALLS, GENERAL, Row, either
from ._core.examples import Example
from ._core.grader import Grader
from ._core.loading import loading
from ._core.messages import Completion
from ._core.parts import factory, ready
from ._core.reply import Reply
from ._core.verdict import Verdict
from ._core.wrappers import unwrapped

if TYPE_CHECKING:
    from ._tools.rows import Task

_COLUMNS = either("ground_truth", CALLS, GENERAL)
_TAG = re.compile(r"<[^<>]{0,40}>")
_WORD = re.compile(r"[^\W\d_]{2}")
_NO_CALLS = re.compile(r'\[\s*\]|\{\s*"tool_calls"\s*:\s*\[\s*\]\s*\}')
_CALLED = re.compile(r"(?<![\w.-])([\w.-]++)(?:\(\s*+\w++\s*+=|\s*+\{\s*+\")")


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
class ToolCall(Grader):
    """The verdict on tool calls. `get_tool_call_reward` explains its settings."""

    partial: bool = False
    column: str | None = None

    reasons = (
        *("correct", "wrong_name", "wrong_arguments", "missing_call", "surplus_call"),
        *("no_call", "needless_call", "broken_call", "no_answer", "too_large"),
    )

    @property
    def columns(self) -> Sequence[str]:
        return (self.column or _COLUMNS,)

    @property
    def example(self) -> Example:
        return Example(
            row={self.columns[0].partition("|")[0]: f"[{_RIGHT}]"},
            right=_RIGHT,
            wrong=_WRONG,
            question="What will the weather be in Oslo for the next three days?",
            forms=("<tool_call>\n{}\n</tool_call>",),
            lazy=_LAZY,
        )

    def recognises(self, row: Row) -> bool:
        with loading:
            from ._tools.rows import is_for_calls

        return is_for_calls(row, self.columns[0])

    def reference(self, row: Row) -> "Task":
        with loading:
            from ._tools.rows import read_task

        return read_task(row, self.columns[0])

    def describe(self, reference: "Task") -> tuple[str, str]:
        return str(reference.gold), "tool calls" if reference.gold.calls else "no tool call"

    def is_finished(self, reply: Reply) -> bool:
        if reply.finished:
            return True
        with loading:
            from ._core.calls.reading import after_analysis

        return after_analysis(reply) is not None

    def grade(self, reply: Reply, reference: "Task") -> Verdict:
        with loading:
            from ._tools.pairing import count_pairs, names_meant

        (gold, tools), calls = reference, reply.tool_calls
        if calls.fault:
            return Verdict(0.0, "too_large" if calls.is_too_large else "broken_call", calls.fault, str(gold))
        if not calls:
            reason = "no_call" if gold.calls else _held_back(reply.final, tools)
            return Verdict(float(reason == "correct"), reason, None, str(gold))
        paired, wanted = count_pairs(calls, gold, tools), len(gold.calls)
        if paired == wanted:
            reason = "correct" if paired == len(calls) else "surplus_call" if wanted else "needless_call"
        elif paired == len(calls):
            reason = "missing_call"
        else:
            is_named = set(names_meant(calls, gold, tools)) <= {expected.name for expected in gold.calls}
            reason = "wrong_arguments" if is_named else "wrong_name"
        # Under F1, several guesses at one call would earn more on average than the best guess alone.
        share = paired / (wanted + len(calls) - paired)
        return Verdict(share if self.partial else float(share == 1), reason, _shown(calls), str(gold))


def _held_back(text: str, tools: Mapping[str, object]) -> str:
    """The reason for a reply with no call, where none is wanted."""
    names = {name.replace(".", "_") for name in tools}
    if any(name.replace(".", "_") in names for name in _CALLED.findall(text)):
        return "broken_call"
    said = unwrapped(_TAG.sub(" ", text).strip())
    return "correct" if _WORD.search(said) or _NO_CALLS.fullmatch(said) else "no_answer"


def _shown(calls: Sequence[Mapping[str, Any]]) -> str:
    written = ((call["name"], [f"{key}={value!r}" for key, value in call["arguments"].items()]) for call in calls)
    return "; ".join(f"{name}({', '.join(arguments)})" for name, arguments in written)


_TOOL_CALL = ToolCall()


@ready(_TOOL_CALL)
def tool_call_reward(completions: Sequence[Completion], **kwargs: Any) -> list[float | None]:
    """1.0 if the reply makes the gold's calls, in any order, and no others. Where the gold is no call, words earn 1.0.

    The gold is in the layout and column of BFCL, xLAM, ToolRL, NeMo Gym or OpenAI's messages. Types and defaults come
    from the `tools` or `function` column, if there is one.

    >>> gold = [{"name": "add", "arguments": {"a": 1, "b": 2}}]
    >>> tool_call_reward(["[add(b=2, a=1)]", "[add(a=1, b='2')]"], answers=[gold, gold])
    [1.0, 0.0]
    """
    return _TOOL_CALL(completions, **kwargs)


@factory
def get_tool_call_reward(partial: bool = False, *, column: str | None = None, name: str | None = None) -> ToolCall:
    """`tool_call_reward`, configured.

    Args:
        partial: Pay `right / (wanted + made - right)`, counted in whole calls.
        column: Where the gold is, if not in its data set's own column.
        name: What the trainer's logs call this reward.

    >>> get_tool_call_reward(partial=True)(["[add(a=1)]"], ground_truth=["[add(a=1), add(a=2)]"])
    [0.5]
    """
    return ToolCall(**locals())
