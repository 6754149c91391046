"""Split an episode that is one string into the policy's turns and the tools' outputs."""

import bisect
import itertools
import re
from typing import NamedTuple

from .calls.forms import ACTION_TAGS, CALL_MARK
from .marks import (
    COMMON_TAGS,
    ENDED_BY_A_CALL,
    MAX_CHECKED_MARKS,
    TOOL_OUTPUTS,
    UNTAGGED_OUTPUTS,
    Mark,
    is_in_a_block,
    is_in_a_string,
    marks_in,
    without_end_tokens,
)
from .messages import ToolResult, tool_result
from .turn import Turn, follow_marks

MAX_OUTPUTS = 1_000
"""After this many outputs, the rest of the text is read as one last output."""

_ACTIONS = "|".join(ACTION_TAGS)
_JSON_CALL = r'"name"\s*+:\s*+"[\w.-]++",\s*+"(?:arguments|parameters)"|\{\s*+"(?:arguments|parameters)"\s*+:\s*+\{'
_PYTHON_CALL = r"\[\w[\w.]{0,200}+\(\w++="
_CALL = re.compile(rf"{CALL_MARK.pattern}|</(?:{_ACTIONS})>|{_JSON_CALL}|{_PYTHON_CALL}")
"""Any sign that a call was made, even a broken one."""
_START_OF_A_CALL = re.compile(rf"{CALL_MARK.pattern}|<(?:{_ACTIONS})>|{_JSON_CALL}|{_PYTHON_CALL}")
_END_OF_A_CALL = re.compile(rf"</({_ACTIONS}|tool_call|result|output)>\s*+\Z")
"""It also matches the end of an output, since parallel calls get their outputs one after another."""
_IN_A_SENTENCE = re.compile(r"[\w,.][ (][ ,.;:)]")
"""The two characters before a tag, and the one after it."""
_OPENING = re.compile(
    "|".join(
        # A role's name is an ordinary word, so it counts only right at the end of a call.
        # The look-behind comes last, because a search is much faster if each alternative starts with a literal.
        rf"{re.escape(mark)}(?<=[>}}\]]{re.escape(mark)})" if mark[0].isalpha() else re.escape(mark)
        for mark in (*TOOL_OUTPUTS, *UNTAGGED_OUTPUTS)
    )
)
_CLOSINGS = {mark: re.compile(re.escape(closing)) for mark, closing in TOOL_OUTPUTS.items()}
_CLOSINGS |= {mark: re.compile(closing) for mark, closing in UNTAGGED_OUTPUTS.items()}
_SPECIAL = r"<[|｜][^<>]{1,40}[|｜]>|</s>|<turn\|>|</assistant>"
_BEFORE_AN_OUTPUT = re.compile(
    rf"(?:\s|{_SPECIAL}|(?<=[>}}\]\n])(?:user|tool)(?=\n| [\w.-]+<)"
    r"| [\w.-]+(?=<\|message)|(?<=})functions\.[\w.-]+)*+\Z"
)
"""What the chat template writes between a call and its output."""
_BEFORE_A_TURN = re.compile(
    rf"(?:\s*+(?!<\|(?:channel|content_(?!text)|tool|python|START_(?!OF|RES))|<｜(?:tool▁call|DSML))(?:{_SPECIAL}))*+"
    r"\s*+(?:<assistant>|<\|turn>model|assistant(?=\n|\Z|<| to=|analysis|final))?"
)
"""What the chat template writes between an output and the policy's next turn."""
_REST_OF_A_HEADER = re.compile(r' name="[^"<>]*">|[\w.-]*+(?: to=assistant\S*?<\|message\|>|<\|content_text\|>)')
_HEADER_CHARS = 200


class _Output(NamedTuple):
    result: ToolResult
    end: int
    """Where the policy's text may resume."""
    following: int
    """The index of the opening mark of the next output."""
    covers_until: int = 0
    """If a call inside this output cut it short, where it would have ended. No answer is taken from before there."""


def split_episode(first: Turn) -> list[tuple[Turn, int]]:
    """Return each turn of the policy with its offset in the text. The list is empty if there is no tool output.

    A tag counts as a tool's only after a call. Reasoning that is open when an output starts is still open after it.
    """
    text = first.text
    openings = _openings_in(text)
    turns: list[tuple[Turn, int]] = []
    at = index = covered = 0
    opened = first.opened
    while index < len(openings):
        own = text[at : openings[index].start]
        header = _BEFORE_AN_OUTPUT.search(own, max(0, len(own) - _HEADER_CHARS))
        own = own[: header.start()] if header else own
        if not turns or _CALL.search(own):  # any other text between two outputs is not a turn
            turns.append((Turn(own, opened, first._delimiters), at))
            opened = follow_marks(own, marks_in(own), opened)[1]
            opened = None if opened in ENDED_BY_A_CALL else opened
        output = _output_at(text, openings, index)
        turn = turns[-1][0]
        turn.results = [*(turn.results or ()), output.result]
        index, covered = output.following, max(covered, output.covers_until)
        if index < len(openings):
            at = _start_of_turn(text, output.end, openings[index].start)
        else:
            at = _start_of_turn(text, max(output.end, covered), len(text))
    return [*turns, (Turn(text[at:], opened, first._delimiters), at)] if turns else []


def _start_of_turn(text: str, start: int, end: int) -> int:
    header = _BEFORE_A_TURN.match(text, start, end)
    return header.end() if header else start


def _openings_in(text: str) -> list[Mark]:
    """Return the marks after the first call that may open an output. There are at most `MAX_OUTPUTS + 1`."""
    if not (call := _CALL.search(text)):
        return []
    marks = (Mark(found[0], *found.span()) for found in _OPENING.finditer(text, call.end()))
    openings = (mark for at, mark in enumerate(marks) if at >= MAX_CHECKED_MARKS or not _is_own_text(text, mark))
    return list(itertools.islice(openings, MAX_OUTPUTS + 1))


def _is_own_text(text: str, mark: Mark) -> bool:
    """Whether a tag is part of a sentence, a string or a document, as in `The <information> says so.`"""
    if not mark.text.startswith("<"):
        return False
    if is_in_a_string(text, mark):
        return True
    if mark.text in COMMON_TAGS:
        call = _END_OF_A_CALL.search(text, max(0, mark.start - _HEADER_CHARS), mark.start)
        # An XML document may have `<code>` and `<result>` side by side. After `</search>`, a fence excuses nothing.
        return not call or (call[1] in ("code", "query") and is_in_a_block(text, mark, 0))
    if not _IN_A_SENTENCE.fullmatch(text[max(0, mark.start - 2) : mark.start] + text[mark.end : mark.end + 1]):
        return False
    again = text.find(mark.text, mark.end)
    return text.find(TOOL_OUTPUTS[mark.text], mark.end, again if again >= 0 else len(text)) < 0


def _output_at(text: str, openings: list[Mark], index: int) -> _Output:
    """Read the output that starts at `openings[index]`. A mark that the policy forged must not hide a real output."""
    mark, count = openings[index], len(openings)
    if index == MAX_OUTPUTS:
        return _Output(_result(text[mark.end :]), len(text), count)
    starts = [*(opening.start for opening in openings), len(text)]
    again = next((at for at in range(index + 1, count) if openings[at].text == mark.text), count)
    if closing := _CLOSINGS[mark.text].search(text, mark.end, starts[again]):
        end, after = closing.span()
        following = bisect.bisect_left(starts, after)
        if mark.text in TOOL_OUTPUTS:  # a page that a tool fetched may hold the closing tag, so the last one counts
            end = text.rfind(closing[0], end, starts[following])
            after = end + len(closing[0])
    else:
        end, after, following = starts[again], starts[again], again
    if inner := _exchange_inside(text, openings, index, following):
        call_start, following = inner
        return _Output(_result(text[mark.end : call_start]), call_start, following, covers_until=after)
    return _Output(_result(text[mark.end : end]), after, following)


def _exchange_inside(text: str, openings: list[Mark], index: int, following: int) -> tuple[int, int] | None:
    """Find a call with an output in other tags, between two openings. Return its offset, and its output's index."""
    others = [at for at in range(index + 1, following) if openings[at].text not in COMMON_TAGS]
    call = _START_OF_A_CALL.search(text, openings[index].end, openings[others[-1]].start) if others else None
    if not call:
        return None
    inner = next(at for at in others if openings[at].start >= call.end())
    return (call.start(), inner) if _CLOSINGS[openings[inner].text].search(text, openings[inner].end) else None


def _result(output: str) -> ToolResult:
    """Remove the rest of the template's header, such as the tool's name, and its end tokens."""
    header = _REST_OF_A_HEADER.match(output)
    return tool_result(None, without_end_tokens(output[header.end() if header else 0 :]))
