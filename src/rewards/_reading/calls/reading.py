"""Find the calls of a reply, and tell a broken attempt from none."""

import itertools
import re
from collections.abc import Iterator, Sequence

from ..marks import without_end_tokens
from ..messages import Answered, Message, calls_of
from ..turn import Turn
from ..wrappers import unwrapped
from .cursor import Cursor
from .forms import MARKED, MAX_CALLS, NAME, Call, call_from, several

MAX_CHARS = 200_000

_MARK = re.compile("|".join(map(re.escape, MARKED)))
_OPENS_UNMARKED = re.compile(
    rf"""\[\s*+(?:[\[({{"']|\]\Z|{NAME}\()|\{{\s*+["']|{NAME}(?:\((?:\s*+[\w.-]++\s*+=|\s*+[{{)]|[^()]*+\)\Z)|\{{\s*+["}}])"""
    rf"|{NAME}\[(?:ARGS|CALL_ID)\]"
)
"""The start of a reply that is meant as calls. That of `f(x) is odd` and of `[1] says so` is not."""
_TRACE = re.compile(
    r"""<[/|｜]{0,2}(?i:(?:tool|function)[_▁ -]?call|function>|invoke |parameter=|arg_key>)"""
    rf"""|["'](?:arguments|parameters|tool_calls)["']\s*+:|\[\s*+{NAME}\(\s*+\w++\s*+=|\[ARGS\]"""
    r"|<\|(?:constrain\|>|channel\|>commentary to)"
)
"""What is left of a call that is in no form known here, or that has prose round it and no mark."""
_OPENS_HARMONY = re.compile(r"\s*+(?:<\|start\|>assistant)?(?:<\|channel\|>)?(?:analysis|commentary)")
_HARMONY_CALL = re.compile(r"(?:\A|<\|start\|>assistant) ?(?:<\|channel\|>commentary )?(?=to=functions\.)")
_HARMONY_CALL_WITHOUT_TOKENS = re.compile(r"(?:\A|assistant) ?(?:commentary )?(?=to=functions\.)")


class Calls(list[Call]):
    """The calls that could be read."""

    fault = ""
    """Why the rest could not, if there was an attempt at more."""
    is_too_large = False
    texts: tuple[str, ...] = ()
    """The text of each turn in which calls were looked for. It leaves out the turns that a trainer parsed."""


def calls_in(reply: Turn, messages: Sequence[Message]) -> Calls:
    """Those of every turn. Where the trainer parsed a turn's calls, its text is not searched for more."""
    calls = Calls()
    try:
        for at, message in enumerate(messages or [{}], 1):
            if parsed := calls_of(message):
                for call in parsed[: MAX_CALLS + 1]:
                    calls.append(call_from(call.get("name"), call.get("arguments")))
            elif at >= len(messages):
                _add_from_text(calls, reply)
            elif isinstance(message, Answered):
                _add_from_text(calls, Turn(message))
            if len(calls) > MAX_CALLS:
                del calls[MAX_CALLS:]
                raise OverflowError(f"there are more than {MAX_CALLS} calls")
    except (ValueError, OverflowError) as error:
        calls.fault, calls.is_too_large = str(error), isinstance(error, OverflowError)
    return calls


def _add_from_text(calls: Calls, turn: Turn) -> None:
    text, may_be_a_result = after_analysis(turn) or turn.final, bool(calls)
    calls.texts += (text,)
    try:
        calls.extend(itertools.islice(_of_text(text), MAX_CALLS + 1))
    except ValueError:
        # After a call, the policy may report the tool's result as JSON. Only a mark then shows that it is a call.
        if not may_be_a_result or _MARK.search(text):
            raise


def after_analysis(reply: Turn) -> str | None:
    """The call that follows harmony's reasoning, with no final channel to close that."""
    text = reply.text
    if not _OPENS_HARMONY.match(reply.opened or text):
        return None
    if not reply.opened and _OPENS_UNMARKED.match(text):  # it is a tool's name that starts with `analysis`
        return without_end_tokens(text)
    header = (_HARMONY_CALL if "<|message|>" in text else _HARMONY_CALL_WITHOUT_TOKENS).search(text)
    return without_end_tokens(text[header.end() :]) if header else None


def _of_text(text: str) -> Iterator[Call]:
    if len(text) > MAX_CHARS:
        raise OverflowError(f"it is longer than {MAX_CHARS:,} characters")
    cursor = Cursor(text := unwrapped(text))
    if _OPENS_UNMARKED.match(text):
        yield from several(cursor)
        return
    while True:
        mark = _MARK.search(text, cursor.at)
        if _TRACE.search(text, cursor.at, mark.start() if mark else len(text)):
            raise ValueError("a call has no mark, or a wrong one")
        if not mark:
            return
        cursor.move(mark.end())
        if not (calls := MARKED[mark[0]](cursor)):
            raise ValueError("a mark holds no call")
        yield from calls
