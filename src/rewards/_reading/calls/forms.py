"""Each model family's way to write a call. A reader starts at a cursor, and raises `ValueError` for a broken call."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from ..strict_json import check_depth, whole_json
from .cursor import Cursor, Untyped, put

Call = dict[str, Any]
Reader = Callable[[Cursor], list[Call]]

MAX_CALLS = 256
NAME = r"[^\W\d][\w.-]{0,199}+"
_ARGUMENTS = (dict, type(None), Mapping)
_HOLD_ARGUMENTS = {"arguments", "parameters"}
_KEYS_OF_A_CALL = {*_HOLD_ARGUMENTS, "name", "type", "id", "call_id", "index", "status"}

_OPENS_PYTHON = re.compile(rf"({NAME})\(")
_KEYWORD = re.compile(r"([\w.-]++)\s*+=")
_SIMPLE_KEYWORD = re.compile(r"""(\w++)=(?:'([^'\\]++)'|"([^"\\]++)"|(\d++))(?:,\s*+|(?=\)))""")
"""Most arguments, which one match reads."""
_LIST_OF_PYTHON = re.compile(rf"\[\s*+(?={NAME}\()")
_NAME_THEN_JSON = re.compile(rf"({NAME})(?:\[CALL_ID\]\w++)?(?:\[ARGS\])?\s*+(?=\{{)")
_BUILT_IN = re.compile(rf"(?={NAME}\()([\w.-]+)\.call\(")
_FUNCTION = re.compile(r"([^<>\n]++)>")
_PARAMETER = re.compile(r"<parameter=([^<>\n]++)>\n?(.*?)\n?</parameter>", re.DOTALL)
_GLM_NAME = re.compile(r"(\w[\w. -]*+)\s*+(?=<arg_key>|</tool_call>)")
_GLM_ARGUMENT = re.compile(r"<arg_key>([^<>]++)</arg_key>\s*+<arg_value>(.*?)</arg_value>", re.DOTALL)
_HARMONY = re.compile(
    r"([\w.-]{1,200}?)\s*+(?:(?:<\|channel\|>)?commentary\s*+(?:json)?)?"
    r"(?:<\|constrain\|>)?(?:(?<=[\s>])json)?\s*+(?:<\|message\|>)?\s*+(?=\{)"
)
"""The rest of the header. Its special tokens may have been dropped."""
_HARMONY_ENDS = re.compile(r"<\|call\|>|(?=<\||assistant)|\Z")


def call_from(name: object, arguments: object) -> Call:
    """OpenAI's messages hold the arguments as JSON text, which is blank if there are none."""
    if isinstance(arguments, str):
        arguments = whole_json(arguments) if arguments.strip() else None
    else:
        check_depth(arguments)
    if not isinstance(name, str) or not (name := name.strip()) or not isinstance(arguments, _ARGUMENTS):
        raise ValueError("a call needs a name, and an object of arguments")
    return {"name": name, "arguments": dict(arguments) if arguments else {}}


def _calls_from(value: Any) -> list[Call]:
    """One JSON call, a list of them, or xLAM's object round such a list."""
    if isinstance(value, dict) and "tool_calls" in value and "name" not in value:
        value = value["tool_calls"]
    calls = []
    for item in value if isinstance(value, list) else [value]:
        call = item.get("function", item) if isinstance(item, dict) else None
        if not isinstance(call, dict) or call.keys() - _KEYS_OF_A_CALL or len(call.keys() & _HOLD_ARGUMENTS) != 1:
            raise ValueError("a call needs a name, and an object of arguments")
        calls.append(call_from(call.get("name"), call.get("arguments", call.get("parameters"))))
    return calls


def _keywords(cursor: Cursor) -> dict[str, Any]:
    arguments: dict[str, Any] = {}
    while simple := _SIMPLE_KEYWORD.match(cursor.text, cursor.at):
        key, single, double, digits = simple.groups()
        put(arguments, key, int(digits) if digits else single or double)
        cursor.at = simple.end()
    for _ in cursor.items(")"):
        if not (keyword := cursor.match(_KEYWORD)):
            raise ValueError("an argument has no name")
        put(arguments, keyword[1], cursor.literal(names=True))
    return arguments


def _python_call(cursor: Cursor) -> Call:
    if not (opening := cursor.match(_OPENS_PYTHON)):
        raise ValueError("a call is missing")
    return {"name": opening[1], "arguments": _keywords(cursor)}


def unmarked(cursor: Cursor) -> list[Call]:
    """What needs no mark of its own: JSON, `[add(a=1)]`, `add(a=1)` and Mistral's `add{"a": 1}`."""
    if cursor.match(_LIST_OF_PYTHON):
        return [_python_call(cursor) for _ in cursor.items("]")]
    if cursor.text.startswith(("{", "["), cursor.at):
        return _calls_from(cursor.json())
    if named := cursor.match(_NAME_THEN_JSON):
        return [call_from(named[1], cursor.json())]
    return [_python_call(cursor)]


def several(cursor: Cursor, closing: str = "", read: Reader = unmarked) -> list[Call]:
    """Calls on lines of their own or joined by `;` or `,`, up to the closing mark or else the end."""
    calls: list[Call] = []
    while True:
        made = read(cursor)
        if not made and (calls or not cursor.at_end):
            raise ValueError("`[]` says that there is no call, but does not stand alone")
        calls += made
        _ = cursor.take(";") or cursor.take(",")
        if len(calls) > MAX_CALLS or (cursor.take(closing) if closing else cursor.at_end):
            return calls


def _untyped(cursor: Cursor, argument: re.Pattern[str]) -> dict[str, Any]:
    arguments: dict[str, Any] = {}
    while found := cursor.match(argument):
        put(arguments, found[1].strip(), Untyped(found[2]))
    return arguments


def _function(cursor: Cursor) -> list[Call]:
    """Llama's holds JSON, and Qwen3-Coder's a tag for each argument."""
    if not (name := cursor.match(_FUNCTION)):
        raise ValueError("a call has no name")
    arguments = cursor.json() if cursor.text.startswith("{", cursor.at) else _untyped(cursor, _PARAMETER)
    cursor.expect("</function>")
    return [call_from(name[1], arguments)]


def _block(cursor: Cursor) -> list[Call]:
    if name := cursor.match(_GLM_NAME):
        call = call_from(name[1], _untyped(cursor, _GLM_ARGUMENT))
        cursor.expect("</tool_call>")
        return [call]
    return several(
        cursor, "</tool_call>", lambda _: _function(cursor) if cursor.take("<function=") else unmarked(cursor)
    )


def _after_python_tag(cursor: Cursor) -> list[Call]:
    if built_in := cursor.match(_BUILT_IN):
        return [call_from(built_in[1], _keywords(cursor))]
    return unmarked(cursor)


def _after_mistrals_mark(cursor: Cursor) -> list[Call]:
    cursor.take("[TOOL_CALLS]")
    return unmarked(cursor)


def _before_end_token(ending: str) -> Reader:
    """A closing mark that looks like an end token is gone if it was the reply's last."""

    def read(cursor: Cursor) -> list[Call]:
        return several(cursor, ending if cursor.text.find(ending, cursor.at) >= 0 else "")

    return read


def _harmony(cursor: Cursor) -> list[Call]:
    if not (header := cursor.match(_HARMONY)):
        raise ValueError("a call has no arguments")
    call = call_from(header[1], cursor.json())
    if not cursor.match(_HARMONY_ENDS):
        raise ValueError("text follows the call")
    return [call]


MARKED: dict[str, Reader] = {
    "<tool_call>": _block,  # Hermes, Qwen, ToolRL, GLM
    "<function=": _function,  # Llama, Qwen3-Coder
    "<function_calls>": lambda cursor: several(cursor, "</function_calls>"),  # OLMo
    "<TOOLCALL>": lambda cursor: several(cursor, "</TOOLCALL>"),  # Llama-Nemotron
    "<|python_tag|>": lambda cursor: several(cursor, read=_after_python_tag),  # Llama
    "<|python_start|>": _before_end_token("<|python_end|>"),  # Llama 4
    "<|tool_call_start|>": _before_end_token("<|tool_call_end|>"),  # LFM2
    "[TOOL_CALLS]": lambda cursor: several(cursor, read=_after_mistrals_mark),
    "to=functions.": _harmony,  # gpt-oss
}
"""Each mark that opens calls, with the reader of what follows it."""
