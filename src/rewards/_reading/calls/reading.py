"""Find the calls of a reply, and tell a broken attempt from none."""

import itertools
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..marks import without_end_tokens
from ..messages import ToolResult
from ..turn import Turn
from ..wrappers import unwrapped
from .cursor import Cursor
from .forms import ACTION_TAGS, CALL_MARK, MAX_CALLS, NAME, WRAPPER, Call, call_from, read_marked, several

MAX_CHARS = 200_000

_OPENS_UNMARKED = re.compile(
    rf"""\[\s*+(?:[\[({{"']|\]\Z|{NAME}\()|\{{\s*+["']|{NAME}(?:\((?:\s*+[\w.-]++\s*+=|\s*+[{{)]|[^()]*+\)\Z)|\{{\s*+["}}])"""
    rf"|{NAME}\[(?:ARGS|CALL_ID)\]"
)
"""The start of a reply that consists of calls without marks. It does not match `f(x) is odd` or `[1] says so`."""
_TRACE = re.compile(
    r"""<[/|｜]{0,2}(?i:(?:tool|function)[_▁ -]?call|function>|invoke |parameter=|arg_key>)"""
    rf"""|["'](?:arguments|parameters|tool_calls)["']\s*+:|\[\s*+{NAME}\(\s*+\w++\s*+=|\[ARGS\]"""
    r"|<\|(?:constrain\|>|channel\|>commentary to)|</?(?:\w++:|｜DSML｜ ?)(?:tool|function|invoke|param|calls)"
    r"|\A\s*+<search>"
)
"""Signs of a call that cannot be read: it is in an unknown format, or it has no mark and stands inside prose."""
_OPENS_HARMONY = re.compile(r"\s*+(?:<\|start\|>assistant)?(?:<\|channel\|>)?(?:analysis|commentary)")
_HARMONY_CALL = re.compile(r"(?:\A|<\|start\|>assistant) ?(?:<\|channel\|>commentary )?(?=to=functions\.)")
_HARMONY_CALL_WITHOUT_TOKENS = re.compile(r"(?:\A|assistant) ?(?:commentary )?(?=to=functions\.)")


class Calls(list[Call]):
    """The calls of a reply that could be read."""

    fault = ""
    """Why a further call could not be read. It is empty if every call was read."""
    is_too_large = False


class Exchange(NamedTuple):
    """Calls that were made together, and what the tools returned for them."""

    calls: Calls
    results: list[ToolResult]


def calls_in(turns: Sequence[Turn]) -> Calls:
    """Return the calls of every turn. Where the trainer parsed a turn's calls, its text is not searched for more."""
    calls = Calls()
    for turn in turns:
        _add_calls(calls, turn, is_last=turn is turns[-1], follows_a_call=bool(calls))
        if calls.fault:
            break
    return calls


def exchanges(turns: Sequence[Turn]) -> list[Exchange]:
    """Group an episode's calls with their results. A result without a name takes that of the call at its index."""
    found: list[Exchange] = []
    calls = Calls()
    for turn in turns:
        _add_calls(calls, turn, is_last=turn is turns[-1], follows_a_call=bool(found))
        if turn.results is not None or turn is turns[-1]:
            names = itertools.chain((call["name"] for call in calls), itertools.repeat(None))
            results = [
                one | {"name": one["name"] or name} for one, name in zip(turn.results or (), names, strict=False)
            ]
            found.append(Exchange(calls, results))
            calls = Calls()
    return found


def _add_calls(calls: Calls, turn: Turn, *, is_last: bool, follows_a_call: bool) -> None:
    try:
        for call in turn.parsed_calls[: MAX_CALLS + 1]:
            calls.append(call_from(call.get("name"), call.get("arguments")))
        if not turn.parsed_calls and (is_last or turn.results is not None):  # any other turn was replaced by the next
            _add_from_text(calls, turn, follows_a_call)
        if len(calls) > MAX_CALLS:
            del calls[MAX_CALLS:]
            raise OverflowError(f"there are more than {MAX_CALLS} calls")
    except (ValueError, OverflowError) as error:
        calls.fault, calls.is_too_large = str(error), isinstance(error, OverflowError)


def _add_from_text(calls: Calls, turn: Turn, follows_a_call: bool) -> None:
    text = after_analysis(turn) or turn.final
    if turn.results and not turn.finished:  # the tool answered a call that was made inside the reasoning
        text = text or turn.text
    if (action := _action_ending(text)) and (turn.results is not None or action["name"] == "search"):
        calls.append(action)
        return
    try:
        calls.extend(itertools.islice(_of_text(text), MAX_CALLS + 1))
    except ValueError:
        # After a call, the policy may report the tool's result as JSON. Only a mark then shows that it is a call.
        if not follows_a_call or CALL_MARK.search(text):
            raise


def _action_ending(text: str) -> Call | None:
    """Return the call of a turn that ends in a block such as `<search>Lima</search>`."""
    name = text[text.rfind("</") + 2 : -1] if text.endswith(">") else ""
    start = text.rfind(f"<{name}>") if name in ACTION_TAGS else -1
    if start < 0 or CALL_MARK.search(text):
        return None
    return {"name": name, "arguments": {"input": text[start + len(name) + 2 : -len(name) - 3].strip()}}


def after_analysis(reply: Turn) -> str | None:
    """Return the text of a gpt-oss call that directly follows the reasoning, or `None`.

    In its harmony format, a call ends the analysis channel, and no final channel follows.
    """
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
    has_calls = False
    while True:
        mark = CALL_MARK.search(text, cursor.at)
        gap = text[cursor.at : mark.start() if mark else len(text)]
        if _TRACE.search(WRAPPER.sub("", gap) if mark or has_calls else gap):
            raise ValueError("a call has no mark, or a wrong one")
        if not mark:
            return
        if not (calls := read_marked(cursor, mark)):
            raise ValueError("a mark holds no call")
        has_calls = True
        yield from calls
