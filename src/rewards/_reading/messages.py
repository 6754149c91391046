"""The shapes in which trainers hand over completions and prompts."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from .literals import read_literal

Message = Mapping[str, Any]
Completion = str | Message | Sequence[Message]

_REASONING_FIELDS = ("reasoning_content", "thinking")
_USER_TURN = re.compile(
    r"(?:<\|im_start\|>user\n|<\|start_header_id\|>user<\|end_header_id\|>|<start_of_turn>user\n|<[|｜][Uu]ser[|｜]>|\[INST\])"
    r"(.*?)(?=<[|｜]|<end_of_turn>|\[/INST\]|\Z)",
    re.DOTALL,
)
_FIELDS = frozenset({"role", "content", "tool_calls", *_REASONING_FIELDS})
_MAPPING = (dict, Mapping)  # `dict` is tried first because it is ten times as fast


ToolResult = dict[str, Any]
"""A tool's `name`, the `content` that it returned, and `is_error`."""

_TOOL_ROLES = ("tool", "function", "ipython", "environment", "observation")
_ITEMS_WITHOUT_AN_ANSWER = ("reasoning", "mcp_list_tools", "compaction", "item_reference")
_MAX_ERROR_CHARS = 100_000
_MAX_PARALLEL_CALLS = 64


def policy_messages(completion: Any) -> list[tuple[Message, list[ToolResult] | None]]:
    """Return each message that the policy wrote, with the tools' results for it, or `None` if nothing answered it."""
    is_chat = type(completion) is list or (isinstance(completion, Iterable) and not isinstance(completion, _MAPPING))
    own: list[tuple[Message, list[ToolResult] | None]] = []
    for item in completion if is_chat else [completion]:
        if not isinstance(item, _MAPPING):
            raise TypeError(
                f"A completion must be a string or a list of messages, but one holds {type(item).__name__}. "
                "Pass `completions` as ['text', ...] or [[{'role': 'assistant', 'content': 'text'}], ...]."
            )
        message = _as_message(item) if "type" in item else item
        if _FIELDS.isdisjoint(message):
            raise TypeError(f"A message must have a `content`, but one has only {list(message)}.")
        if (role := message.get("role")) in ("assistant", None):
            own.append((message, None))
        elif role != "reasoning":
            asked, results = own.pop() if own else ({}, None)
            results = [] if results is None else results
            results += _results_in(message, own, asked)
            own.append((asked, results))
    return own


def _as_message(item: Message) -> Message:
    """Turn an item of the Responses API into a message. It has items for a call, its output and the reasoning."""
    kind = str(item["type"])
    if kind == "function_call":
        return {"tool_calls": [item]}
    if kind.endswith(("_call_output", "tool_result")):
        return {**item, "role": "tool", "content": item.get("output", item.get("content"))}
    if kind.endswith("_call"):  # one of the provider's own tools, such as `web_search_call`
        arguments = {name: item[name] for name in ("action", "arguments", "code", "input", "queries") if name in item}
        return {"tool_calls": [{**item, "name": item.get("name", kind.removesuffix("_call")), "arguments": arguments}]}
    return {"role": "reasoning"} if kind in _ITEMS_WITHOUT_AN_ANSWER else item


def _results_in(message: Message, earlier: Sequence[tuple[Message, object]], asked: Message) -> list[ToolResult]:
    """Return the results in a message of a tool, or in a user's message that holds them as blocks or tags."""
    content = message.get("content")
    if message.get("role") in _TOOL_ROLES:
        name = message.get("name") or _name_called(
            message, [asked, *(one for one, _ in earlier[-_MAX_PARALLEL_CALLS:])]
        )
        text = content_of(message) if content is None or isinstance(content, (str, list)) else str(content)
        return [tool_result(name, text, is_error=message.get("is_error") is True)]
    if isinstance(content, str):
        tagged = content.split("<tool_response>")[1:]
        return [tool_result(None, text.partition("</tool_response>")[0].strip()) for text in tagged]
    blocks = [block for block in content if isinstance(block, _MAPPING)] if isinstance(content, list) else []
    results = [_as_message(block) for block in blocks if block.get("type") == "tool_result"]
    return [result for block in results for result in _results_in(block, earlier, asked)]


def _name_called(result: Message, messages: Sequence[Message]) -> str | None:
    """Return the name of the call that has this result's id."""
    wanted = result.get("tool_call_id") or result.get("call_id") or result.get("tool_use_id")
    calls = [call for message in messages for call in _stored_calls(message) if isinstance(call, _MAPPING)]
    named = (function_of(call).get("name") for call in calls if wanted in (call.get("id"), call.get("call_id")))
    return next(named, None) if wanted else None


def tool_result(name: str | None, content: str, *, is_error: bool = False) -> ToolResult:
    """Build a result. It is also an error if `content` is an object with an `error`, as TRL reports an exception."""
    if not is_error and content.startswith("{") and "error" in content:
        try:
            fields = read_literal(content[:_MAX_ERROR_CHARS])[0]
            # Many tools report success as an empty `error` beside their output. TRL's has no other key.
            is_error = bool(fields.get("error")) or fields == {"error": ""}
        except ValueError:
            is_error = content.startswith(("{'error': ", '{"error": '))
    return {"name": name, "content": content, "is_error": is_error}


def content_of(message: Message) -> str:
    """Return a message's `content` as text. It may be missing, or a list of blocks."""
    content = message.get("content")
    if content is None or isinstance(content, str):
        return content or ""
    if not isinstance(content, Iterable):
        raise TypeError(f"A message's `content` must be a string or a list of blocks, not {type(content).__name__}.")
    blocks = [content] if isinstance(content, Mapping) else content
    return "".join(map(_text_of, blocks))


def _text_of(block: Any) -> str:
    """Return the text of a content block. TRL passes on any list that a tool returns, so it may be any value."""
    if not isinstance(block, _MAPPING):
        return str(block)
    return str(block.get("text") or "") if "type" in block or "text" in block else str(block)


def reasoning_of(message: Message) -> str | None:
    """The reasoning that a trainer parsed out of the text."""
    for field in _REASONING_FIELDS:
        if isinstance(reasoning := message.get(field), str):
            return reasoning
    return None


def calls_of(message: Message) -> list[Message]:
    """The tool calls that a trainer parsed out of the text, as it stored them."""
    return [function_of(call) if isinstance(call, _MAPPING) else {} for call in _stored_calls(message)]


def _stored_calls(message: Message) -> Iterable[Any]:
    """Return a message's `tool_calls`, or else the `tool_use` blocks in which Anthropic's API holds calls."""
    stored, content = message.get("tool_calls"), message.get("content")
    if stored is None:
        blocks = [block for block in content if isinstance(block, _MAPPING)] if isinstance(content, list) else []
        return [{**block, "arguments": block.get("input")} for block in blocks if block.get("type") == "tool_use"]
    if not isinstance(stored, Iterable):
        raise TypeError(f"A message's `tool_calls` must be a list of calls, not {type(stored).__name__}.")
    return [stored] if isinstance(stored, _MAPPING) else stored


def function_of(call: Message) -> Message:
    """Return the part of a call that has its name and arguments. OpenAI's chat messages nest it in `function`."""
    inner = call.get("function")
    return inner if isinstance(inner, _MAPPING) else call


def prompt_text(prompt: object) -> str:
    """All the text of a prompt, plain or chat."""
    if not isinstance(prompt, list) and (isinstance(prompt, str) or not isinstance(prompt, Iterable)):
        return "" if prompt is None else str(prompt)
    messages = prompt if isinstance(prompt, list) or not isinstance(prompt, Mapping) else [prompt]
    return "\n".join([content_of(m) if isinstance(m, _MAPPING) else str(m) for m in messages])


def user_texts(prompt: object) -> list[str]:
    r"""The user's turns, in a chat or in a text that a usual chat template made. Any other text is one turn.

    >>> user_texts("<|im_start|>system\nBe brief.<|im_end|>\n<|im_start|>user\nWhy?<|im_end|>\n")
    ['Why?']
    """
    if isinstance(prompt, str):
        return _USER_TURN.findall(prompt) or [prompt]
    if prompt is None:
        return []
    messages = list(prompt) if isinstance(prompt, Iterable) and not isinstance(prompt, Mapping) else [prompt]
    return [prompt_text(m) for m in messages if not isinstance(m, Mapping) or m.get("role") in ("user", "human", None)]


def images_in(prompt: object) -> list[Any]:
    """The blocks of a chat that are not text."""
    messages = prompt if isinstance(prompt, list) else ()
    contents = [message.get("content") for message in messages if isinstance(message, dict)]
    blocks = [block for content in contents if isinstance(content, list) for block in content]
    return [block for block in blocks if isinstance(block, Mapping) and block.get("text") is None]
