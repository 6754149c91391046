"""The calls that a data set expects, however it stores them."""

import functools
import re
from typing import Any

from msgspec import Struct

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


class Expected(Struct):
    name: str
    arguments: dict[str, OneOf]


class Gold(Struct):
    calls: list[Expected]
    lenient: bool = False
    """Whether strings are compared leniently, as they are for BFCL's golds."""
    is_plain: bool = True
    """Whether the gold is clearly tool calls. `[]` and `P(X=1)` are not, since they could be maths answers."""
    shown: str = ""

    def __post_init__(self) -> None:
        if len(self.calls) > MAX_CALLS:
            raise ValueError(f"it has more than {MAX_CALLS} calls")
        self.shown = "; ".join([f"{call.name}{call.arguments}" for call in self.calls]) or "no call"

    @property
    def names(self) -> set[str]:
        return {call.name for call in self.calls}


@functools.lru_cache(1024)
def read_gold(text: str, may_be_padded: bool) -> Gold:
    """Parse a gold. Raises `ForeignReference` if it is not meant as calls, and `ValueError` if they are unreadable.

    `may_be_padded` says that the gold was stored as objects, not as text. Arrow pads such objects with nulls for the
    keys of other rows.
    """
    try:
        stored = from_text(text)
    except ValueError:
        try:
            stored, may_be_padded = read_literal(text.strip())[0], False
        except ValueError:
            return _of_reply(Reply(text))
    return _of_structure(stored, may_be_padded)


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
    if isinstance(stored, list) and (calls := _of_bfcl(stored)):
        return Gold(calls, lenient=True)
    items = stored if isinstance(stored, list) else [stored]
    # BFCL's executable sets store each call as Python text.
    if items and all(isinstance(item, str) and _PYTHON_CALL.fullmatch(item) for item in items):
        return Gold(_of_reply(Reply(f"[{', '.join(items)}]")).calls, is_plain=False)
    if not all(isinstance(item, dict) for item in items):
        raise ForeignReference(NOT_CALLS)
    items = [{key: value for key, value in item.items() if value is not None} for item in items]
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


def _of_bfcl(items: list[Any]) -> list[Expected]:
    """Return the calls of a gold such as `[{"add": {"a": [1, 2]}}]`, or no calls if it has another layout."""
    calls = []
    for item in items:
        names = [name for name in item if item[name] is not None] if type(item) is dict else []
        if len(names) != 1 or (arguments := _choices(item[names[0]])) is None:
            return []
        calls.append(Expected(names[0], arguments))
    return calls


def _choices(value: Any) -> dict[str, OneOf] | None:
    """Convert an object in which each key lists its allowed values. Return `None` for any other value.

    `""` among the allowed values makes the key optional.
    """
    if type(value) is not dict or not _LIST_OR_NULL.issuperset(map(type, value.values())):
        return None
    choices = {}
    for key, listed in value.items():
        if listed:
            choices[key] = OneOf(_with_choices(listed), "" in listed)
        elif listed is not None:
            raise ValueError("it allows no value for one of its arguments")
    return choices


def _with_choices(values: list[Any]) -> list[Any]:
    """Apply `_choices` to the objects in a list, at any depth. The list is changed in place."""
    for at, value in enumerate(values):
        if type(value) is list:
            _with_choices(value)
        elif type(value) is dict and (choices := _choices(value)) is not None:
            values[at] = choices
    return values
