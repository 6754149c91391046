"""The calls that a data set expects, however it stores them."""

import functools
import re
from dataclasses import dataclass
from typing import Any, NamedTuple

from rewards._core.cells import from_text
from rewards._core.errors import ForeignReference
from rewards._reading.calls.forms import CALL_MARK, MAX_CALLS, call_from
from rewards._reading.literals import read_literal
from rewards._reading.messages import Message, function_of
from rewards._reading.reply import Reply

from .values import OneOf

_OF_A_CALL = re.compile(CALL_MARK.pattern + r'|"(?:arguments|tool_calls)"\s*:')
MAY_BE_CALLS = re.compile(r"""["']\s*+:|\(\s*+(?:\w++\s*+=|\))|<[a-z|]|\[\s*+\]|\{\}|\[TOOL_CALLS""")
"""A quick filter. A text that does not match cannot be calls, which rules out most golds of other kinds of task."""
_PYTHON_CALL = re.compile(r"[\w.]++\(.*\)")
_RESPONSE = re.compile(r"<response>.*</response>", re.DOTALL)
_ANSWERED = re.compile(r"(?:\\boxed|<answer>)(?!.*</tool_call>\Z)", re.DOTALL)
"""A final answer with no call at the end. Such a gold is a worked solution, even if it uses a tool on the way."""
_LIST_OR_NULL = frozenset({list, type(None)})
NOT_CALLS = "it is not a list of calls"


class Expected(NamedTuple):
    name: str
    arguments: dict[str, OneOf]


@dataclass
class Gold:
    calls: list[Expected]
    lenient: bool = False
    """Whether strings are compared leniently, as they are for BFCL's golds."""
    is_plain: bool = True
    """Whether the gold is clearly tool calls. `[]` and `P(X=1)` are not, since they could be maths answers."""

    def __post_init__(self) -> None:
        self.names = {expected.name for expected in self.calls}
        self.shown = "; ".join([f"{name}{arguments}" for name, arguments in self.calls]) or "no call"


@functools.lru_cache(1024)
def read_gold(text: str, may_be_padded: bool) -> Gold:
    """Parse a gold. Raises `ForeignReference` if it is not meant as calls, and `ValueError` if they are unreadable.

    `may_be_padded` says that the gold was stored as objects, not as text. Arrow pads such objects with nulls for the
    keys of other rows.
    """
    try:
        stored = from_text(text)
    except ValueError:
        gold = _of_text(text)
    else:
        gold = _of_structure(stored, may_be_padded)
    if len(gold.calls) > MAX_CALLS:
        raise ValueError(f"it has more than {MAX_CALLS} calls")
    return gold


def _of_text(text: str) -> Gold:
    """Parse a gold that is not JSON: a structure as Python prints it, or a whole reply."""
    try:
        stored = read_literal(text.strip())[0]
    except ValueError:
        return _of_reply(Reply(text))
    return _of_structure(stored, may_be_padded=False)


def _of_reply(reply: Reply) -> Gold:
    calls, is_marked = reply.tool_calls, bool(_OF_A_CALL.search(reply.final))
    if _ANSWERED.search(reply.final):
        raise ForeignReference(NOT_CALLS)
    if calls.fault and is_marked:
        raise ValueError(f"it has a broken call: {calls.fault}")
    if _RESPONSE.fullmatch(reply.final) and not calls:
        return Gold([])
    if calls.fault or not calls or not reply.final.endswith((">", "}", "]", ")", "`")):
        raise ForeignReference(NOT_CALLS)
    is_listed = reply.final.startswith("[") and all(len(call["name"]) > 2 for call in calls)
    return Gold([_exact(call, may_be_padded=False) for call in calls], is_plain=is_marked or is_listed)


def _of_structure(stored: Any, may_be_padded: bool) -> Gold:
    items = stored if isinstance(stored, list) else [stored]
    # BFCL's executable sets store each call as Python text.
    if items and all(isinstance(item, str) and _PYTHON_CALL.fullmatch(item) for item in items):
        return Gold(_of_reply(Reply(f"[{', '.join(items)}]")).calls, is_plain=False)
    if not all(isinstance(item, dict) for item in items):
        raise ForeignReference(NOT_CALLS)
    items = [{key: value for key, value in item.items() if value is not None} for item in items]
    if items and isinstance(stored, list) and all(map(_is_bfcls, items)):
        return Gold([Expected(name, _choices(keys)) for item in items for name, keys in item.items()], lenient=True)
    calls = [call for item in items for call in _calls_of(item, may_be_padded)]
    return Gold(calls, is_plain=bool(calls))


def _calls_of(item: dict[str, Any], may_be_padded: bool) -> list[Expected]:
    """Return the calls in an object, which is one call, a batch of calls or a chat message."""
    listed = item.get("calls" if item.get("type") == "function_call_batch" else "tool_calls")
    if listed:
        if not isinstance(listed, list) or not all(isinstance(call, dict) for call in listed):
            raise ValueError("its calls are not a list of objects")
        return [_exact(function_of(call), may_be_padded) for call in listed]
    if item.get("role") == "assistant" or item.get("type") == "message":
        calls = Reply([{"content": item.get("content")}]).tool_calls
        if calls.fault:
            raise ValueError(f"it has a broken call: {calls.fault}")
        return [_exact(call, may_be_padded=False) for call in calls]
    if listed == []:
        return []
    call = function_of(item)
    is_typed = item.get("type") in ("function", "function_call")
    if is_typed or "arguments" in call or ("name" in call and "parameters" in call and "description" not in call):
        return [_exact(call, may_be_padded)]
    raise ForeignReference(NOT_CALLS)


def _exact(call: Message, may_be_padded: bool) -> Expected:
    stored = call.get("parameters") if call.get("arguments") is None else call["arguments"]
    try:
        name, arguments = call_from(call.get("name"), stored).values()
    except ValueError as error:
        raise ValueError(f"it has a broken call: {error}") from None
    if may_be_padded and not isinstance(stored, str):
        return Expected(name, _padded(arguments))
    return Expected(name, {key: OneOf([value]) for key, value in arguments.items()})


def _padded(value: Any) -> Any:
    """Make each key whose value is null optional, since the null may be Arrow's padding."""
    if isinstance(value, dict):
        return {key: OneOf([_padded(inner)], inner is None) for key, inner in value.items()}
    return list(map(_padded, value)) if isinstance(value, list) else value


def _is_bfcls(item: dict[str, Any]) -> bool:
    return len(item) == 1 and _has_choices(*item.values())


def _has_choices(value: Any) -> bool:
    return type(value) is dict and _LIST_OR_NULL.issuperset(map(type, value.values()))


def _choices(value: Any) -> Any:
    """Convert BFCL's objects, in which each key lists its allowed values. `""` among them makes the key optional."""
    if type(value) is list:
        return [_choices(item) if type(item) in (dict, list) else item for item in value]
    if not _has_choices(value):
        return value
    if [] in value.values():
        raise ValueError("it allows no value for one of its arguments")
    return {key: OneOf(_choices(listed), "" in listed) for key, listed in value.items() if listed}
