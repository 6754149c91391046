"""A reader for each format of tool calls. It starts at a cursor, and raises `ValueError` for a broken call."""

import json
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
_HOLD_ARGUMENTS = {"arguments", "parameters", "args"}
_KEYS_OF_A_CALL = {*_HOLD_ARGUMENTS, "name", "type", "id", "call_id", "index", "status", "tool_name", "tool_call_id"}

_OPENS_PYTHON = re.compile(rf"({NAME})\(")
_KEYWORD = re.compile(r"([\w.-]++)\s*+=")
_SIMPLE_KEYWORD = re.compile(r"""(\w++)=(?:'([^'\\]++)'|"([^"\\]++)"|(\d++))(?:,\s*+|(?=\)))""")
"""A keyword argument with a plain string or integer. Most are so, and one match is faster than the general reader."""
_LIST_OF_PYTHON = re.compile(rf"\[\s*+(?={NAME}\()")
_NAME_THEN_JSON = re.compile(rf"({NAME})(?:\[CALL_ID\]\w++)?(?:\[ARGS\])?\s*+(?=\{{)")
_BUILT_IN = re.compile(rf"(?={NAME}\()([\w.-]+)\.call\(")
_FUNCTION = re.compile(r"([^<>\n]++)>")
_PARAMETER = re.compile(r"<parameter=([^<>\n]++)>\n?(.*?)\n?</parameter>", re.DOTALL)
_GLM_NAME = re.compile(r"(\w[\w. -]*+)\s*+(?=<arg_key>|</tool_call>)")
_GLM_ARGUMENT = re.compile(r"<arg_key>([^<>]++)</arg_key>\s*+<arg_value>(.*?)</arg_value>", re.DOTALL)
_XML_PREFIX = r"(?:\w++:|｜DSML｜ ?)?"
_XML_ARGUMENT = re.compile(
    rf'<{_XML_PREFIX}param(?:eter)? name="([^"<>]++)"(?: string="(true|false)")?>(.*?)</{_XML_PREFIX}param(?:eter)?>',
    re.DOTALL,
)
_XML_NAME = re.compile(r'([^"<>\n]++)">')
_XML_END = re.compile(rf"</{_XML_PREFIX}(?:invoke|function)>")
_CDATA = re.compile(r"<!\[CDATA\[(.*)\]\]>", re.DOTALL)
_GEMMA_NAME = re.compile(rf"call:({NAME})(?=\{{)")
_GEMMA_TOKEN = re.compile(r'<\|"\|>(.*?)<\|"\|>|(?<=[{,])\s*+([^\s{}\[\],:<"]++)\s*+(?=:)', re.DOTALL)


def call_from(name: object, arguments: object) -> Call:
    """Validate and build a call. `arguments` may be JSON text, as in OpenAI's messages, and blank means none."""
    if isinstance(arguments, str):
        arguments = whole_json(arguments) if arguments.strip() else None
    else:
        check_depth(arguments)
    if not isinstance(name, str) or not (name := name.strip()) or not isinstance(arguments, _ARGUMENTS):
        raise ValueError("a call needs a name, and an object of arguments")
    return {"name": name, "arguments": dict(arguments) if arguments else {}}


def _calls_from(value: Any) -> list[Call]:
    """Return the calls in a JSON value: one call, a list of them, or xLAM's object with `tool_calls`."""
    if isinstance(value, dict) and "tool_calls" in value and "name" not in value:
        value = value["tool_calls"]
    calls = []
    for item in value if isinstance(value, list) else [value]:
        call = item.get("function", item) if isinstance(item, dict) else None
        if not isinstance(call, dict) or call.keys() - _KEYS_OF_A_CALL or len(call.keys() & _HOLD_ARGUMENTS) != 1:
            raise ValueError("a call needs a name, and an object of arguments")
        calls.append(call_from(call.get("name", call.get("tool_name")), call[(call.keys() & _HOLD_ARGUMENTS).pop()]))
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
    """Read the formats that have no opening mark: JSON, `[add(a=1)]`, `add(a=1)` and Mistral's `add{"a": 1}`."""
    if cursor.match(_LIST_OF_PYTHON):
        return [_python_call(cursor) for _ in cursor.items("]")]
    if cursor.text.startswith(("{", "["), cursor.at):
        return _calls_from(cursor.json())
    if named := cursor.match(_NAME_THEN_JSON):
        return [call_from(named[1], cursor.json())]
    return [_python_call(cursor)]


def several(cursor: Cursor, closing: str = "", read: Reader = unmarked) -> list[Call]:
    """Read calls that are separated by whitespace, `;` or `,`, up to `closing` or else the end of the text."""
    calls: list[Call] = []
    while True:
        made = read(cursor)
        if not made and (calls or not cursor.at_end):
            raise ValueError("`[]` says that there is no call, but does not stand alone")
        calls += made
        if not cursor.take(";"):
            cursor.take(",")
        if len(calls) > MAX_CALLS or (cursor.take(closing) if closing else cursor.at_end):
            return calls


def _untyped(cursor: Cursor, argument: re.Pattern[str]) -> dict[str, Any]:
    arguments: dict[str, Any] = {}
    while found := cursor.match(argument):
        put(arguments, found[1].strip(), Untyped(found[2]))
    return arguments


def _function(cursor: Cursor) -> list[Call]:
    """Read what follows `<function=`. Llama writes the arguments as JSON, and Qwen3-Coder as one tag each."""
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
    """Return a reader of calls that end at the token `ending`.

    The token may be missing, because a reply's last token is removed if it looks like an end token.
    """

    def read(cursor: Cursor) -> list[Call]:
        return several(cursor, ending if cursor.text.find(ending, cursor.at) >= 0 else "")

    return read


def _name_then_json(header: str, ending: str) -> Reader:
    """Return the reader of a format with a header, whose group is the name, and then the arguments as JSON."""
    header_pattern, ending_pattern = re.compile(header + r"\s*+(?=\{)"), re.compile(ending + r"|\Z")

    def read(cursor: Cursor) -> list[Call]:
        if not (found := cursor.match(header_pattern)):
            raise ValueError("a call has no arguments")
        call = call_from(found[1], cursor.json())
        if not cursor.match(ending_pattern):
            raise ValueError("text follows the call")
        return [call]

    return read


def _react(cursor: Cursor) -> list[Call]:
    """Read a call of ReAct, whose input is a JSON object or a line of plain text."""
    if plain := cursor.match(_PLAIN_ACTION):
        return [call_from(plain[1], {"input": plain[2].strip()})]
    return _ACTION_WITH_JSON(cursor)


_PLAIN_ACTION = re.compile(rf"({NAME})\s++Action Input: *+([^\s{{].*+)")
_ACTION_WITH_JSON = _name_then_json(rf"({NAME})\s++Action Input:", r"(?<=\n)")


def _xml(cursor: Cursor) -> list[Call]:
    """Read `<invoke name="f"><parameter name="a">1</parameter></invoke>`. DeepSeek also says which are strings."""
    if not (name := cursor.match(_XML_NAME)):
        raise ValueError("a call has no name")
    arguments: dict[str, Any] = {}
    while found := cursor.match(_XML_ARGUMENT):
        key, is_string, text = found.groups()
        text = quoted[1] if (quoted := _CDATA.fullmatch(text)) else text
        put(arguments, key, text if is_string == "true" else whole_json(text) if is_string else Untyped(text))
    if not cursor.match(_XML_END):
        raise ValueError("a call is not closed")
    return [call_from(name[1], arguments)]


def _gemma(cursor: Cursor) -> list[Call]:
    """Gemma 4 writes JSON with bare keys, and a token in place of each quote."""
    name, end = cursor.match(_GEMMA_NAME), cursor.text.find("<tool_call|>", cursor.at)
    if not name or end < 0:
        raise ValueError("a call has no name, or is not closed")
    body = cursor.text[cursor.at : end]
    cursor.move(end + len("<tool_call|>"))
    return [call_from(name[1], _GEMMA_TOKEN.sub(lambda token: json.dumps(token[token.lastindex or 0]), body))]


def _one(cursor: Cursor) -> list[Call]:
    return _calls_from(cursor.json())


FORMS: dict[str, Reader] = {
    "<tool_call>": _block,  # Hermes, Qwen, ToolRL, GLM, Laguna, Granite 4
    "<function=": _function,  # Llama, Qwen3-Coder
    rf'<{_XML_PREFIX}(?:invoke|function) name="': _xml,  # DeepSeek V4, MiniMax, MiniCPM, Muse
    r"<function_calls>(?!\s*<)": lambda cursor: several(cursor, "</function_calls>"),  # OLMo
    "<TOOLCALL>": lambda cursor: several(cursor, "</TOOLCALL>"),  # Llama-Nemotron
    r"<\|python_tag\|>": lambda cursor: several(cursor, read=_after_python_tag),  # Llama
    r"<\|python_start\|>": _before_end_token("<|python_end|>"),  # Llama 4
    r"<\|tool_call_start\|>": _before_end_token("<|tool_call_end|>"),  # LFM2
    r"<\|tool_call\|>": _before_end_token("<|/tool_call|>"),  # Granite 3, Phi-4-mini
    r"functools(?=\[\s*\{)": _one,  # Phi-4-mini
    r"<\|START_ACTION\|>": _before_end_token("<|END_ACTION|>"),  # Command
    r"<\|content_invoke_tool_json\|>": _one,  # Inkling
    r"<\|tool_call>": _gemma,
    r"\[TOOL_CALLS\]": lambda cursor: several(cursor, read=_after_mistrals_mark),
    r"to=functions\.": _name_then_json(  # gpt-oss, with or without its special tokens
        r"([\w.-]{1,200}?)\s*+(?:(?:<\|channel\|>)?commentary\s*+(?:json)?)?"
        r"(?:<\|constrain\|>)?(?:(?<=[\s>])json)?\s*+(?:<\|message\|>)?",
        r"<\|call\|>|(?=<\||assistant)",
    ),
    "<｜tool▁call▁begin｜>": _name_then_json(  # DeepSeek V3 and V3.1
        rf"(?:function<｜tool▁sep｜>(?!\{{))?({NAME})(?:<｜tool▁sep｜>|\n```json)",
        r"(?:```)?(?:<｜tool▁call▁end｜>|\Z)",
    ),
    r"<\|tool_call_begin\|>": _name_then_json(  # Kimi K2
        rf"(?:functions\.)?({NAME}):\d++\s*+<\|tool_call_argument_begin\|>", r"<\|tool_call_end\|>"
    ),
    r"Action:(?= ?(?![Nn]one\b)[\w.-]++\s++Action Input:)": _react,
}
"""The pattern of each mark that opens calls, with the reader of what follows it."""
CALL_MARK = re.compile("|".join(FORMS))
_MARKS = [(re.compile(pattern), reader) for pattern, reader in FORMS.items()]

WRAPPER = re.compile(
    rf"</?{_XML_PREFIX}(?:function_)?calls>|</?minimax:tool_call>|<｜tool▁calls▁(?:begin|end)｜>"
    r"|<\|tool_calls_section_(?:begin|end)\|>"
)
"""Marks that enclose all the calls of a turn. They carry no information, and are ignored."""
ACTION_TAGS = ("search", "code", "python", "sql", "query", "tool")
"""A block with one of these names is a call of that tool if an output follows it, as in Search-R1 and ReTool."""


def read_marked(cursor: Cursor, mark: re.Match[str]) -> list[Call]:
    """Read the calls that follow a match of `CALL_MARK`."""
    cursor.move(mark.end())
    return next(reader for pattern, reader in _MARKS if pattern.match(cursor.text, mark.start()))(cursor)
