"""Split an episode that is one string into the policy's turns and the tools' outputs."""

import re

from .calls.forms import ACTION_TAGS, CALL_MARK
from .marks import ENDED_BY_A_CALL, TOOL_OUTPUTS, UNTAGGED_OUTPUTS, marks_in, without_end_tokens
from .messages import ToolResult, tool_result
from .turn import Turn, follow_marks

MAX_OUTPUTS = 1_000
"""After this many, the rest of the text is taken for one more output."""

_CALL = re.compile(
    rf"""{CALL_MARK.pattern}|</(?:{"|".join(ACTION_TAGS)})>"""
    r"""|"name"\s*+:\s*+"[\w.-]++",\s*+"(?:arguments|parameters)"|\[\w[\w.]{0,200}+\(\w++="""
)
_OPENING = re.compile(
    "|".join(
        # A role's name is an ordinary word, so it counts only right at the end of a call.
        rf"(?<=[>}}\]]){re.escape(mark)}" if mark[0].isalpha() else re.escape(mark)
        for mark in (*TOOL_OUTPUTS, *UNTAGGED_OUTPUTS)
    )
)
_CLOSINGS = {mark: re.compile(re.escape(closing)) for mark, closing in TOOL_OUTPUTS.items()}
_CLOSINGS |= {mark: re.compile(closing) for mark, closing in UNTAGGED_OUTPUTS.items()}
_SPECIAL = r"<[|｜][^<>]{1,40}[|｜]>|</s>|<turn\|>|</assistant>"
_BEFORE_AN_OUTPUT = re.compile(
    rf"(?:\s|{_SPECIAL}|(?<=[>\n])(?:user|tool)(?=\n| [\w.-]+<)| [\w.-]+(?=<\|message)|(?<=}})functions\.[\w.-]+)*+\Z"
)
"""What the chat template writes between a call and its output."""
_BEFORE_A_TURN = re.compile(
    rf"(?:\s*+(?!<\|(?:channel|content_(?!text)|tool|python|START_(?!OF|RES))|<｜(?:tool▁call|DSML))(?:{_SPECIAL}))*+"
    r"\s*+(?:<assistant>|<\|turn>model|assistant(?=\n|\Z|<| to=|analysis|final))?"
)
"""What it writes between an output and the policy's next turn."""
_REST_OF_A_HEADER = re.compile(r' name="[^"<>]*">|[\w.-]*+(?: to=assistant\S*?<\|message\|>|<\|content_text\|>)')
_HEADER_CHARS = 200


def split_episode(first: Turn) -> list[tuple[Turn, int]]:
    """Return each turn of the policy with its place in the text. The list is empty if there is no tool output.

    A tag counts as a tool's only after a call. Reasoning that is open when an output starts is still open after it.
    """
    text = first.text
    call = _CALL.search(text)
    turns: list[tuple[Turn, int]] = []
    at, opened, count = 0, first.opened, 0
    opening = call and _OPENING.search(text, call.end())
    while opening:
        own = text[at : opening.start()]
        header = _BEFORE_AN_OUTPUT.search(own, max(0, len(own) - _HEADER_CHARS))
        own = own[: header.start()] if header else own
        count += 1
        result, end, following = _output_at(text, opening, is_last=count > MAX_OUTPUTS)
        if not turns or _CALL.search(own):  # any other text between two outputs is not a turn
            turns.append((Turn(own, opened, first._delimiters), at))
            opened = follow_marks(own, marks_in(own), opened)[1]
            opened = None if opened in ENDED_BY_A_CALL else opened
        turn = turns[-1][0]
        turn.results = [*(turn.results or ()), result]
        header = _BEFORE_A_TURN.match(text, end, following.start() if following else len(text))
        at, opening = header.end() if header else end, following
    return [*turns, (Turn(text[at:], opened, first._delimiters), at)] if turns else []


def _output_at(text: str, opening: re.Match[str], *, is_last: bool) -> tuple[ToolResult, int, re.Match[str] | None]:
    """Return an output, where it ends, and the opening of the next one."""
    mark, start = opening[0], opening.end()
    again = None if is_last else _same_opening(text, mark, start)
    closing = None if is_last else _CLOSINGS[mark].search(text, start, again.start() if again else len(text))
    if again and not closing:  # an output that the policy opened itself must not hide the real one
        return _result(text[start : again.start()]), again.start(), again
    if not closing:
        return _result(text[start:]), len(text), None
    following = _OPENING.search(text, closing.end())
    end, after = closing.span()
    if mark in TOOL_OUTPUTS:  # a page that a tool fetched may hold the closing tag itself, so the last one counts
        end = text.rfind(closing[0], end, following.start() if following else len(text))
        after = end + len(closing[0])
    return _result(text[start:end]), after, following


def _same_opening(text: str, mark: str, start: int) -> re.Match[str] | None:
    at = text.find(mark, start)
    return _OPENING.match(text, at) if at >= 0 else None


def _result(output: str) -> ToolResult:
    """Remove the rest of the template's header, such as the tool's name, and its end tokens."""
    header = _REST_OF_A_HEADER.match(output)
    return tool_result(None, without_end_tokens(output[header.end() if header else 0 :]))
