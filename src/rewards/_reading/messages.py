"""The shapes in which trainers hand over completions and prompts."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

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


class Answered(dict[str, Any]):
    """A message that a tool or a user answered, and that the next one therefore does not replace."""


def assistant_messages(completion: Any) -> list[Message]:
    """Return the messages that the policy wrote in a chat, without those of its tools and its user."""
    is_chat = type(completion) is list or (isinstance(completion, Iterable) and not isinstance(completion, _MAPPING))
    own: list[Message] = []
    follows_own = False
    for item in completion if is_chat else [completion]:
        if not isinstance(item, _MAPPING):
            raise TypeError(
                f"A completion must be a string or a list of messages, but one holds {type(item).__name__}. "
                "Pass `completions` as ['text', ...] or [[{'role': 'assistant', 'content': 'text'}], ...]."
            )
        message = _as_message(item) if "type" in item else item
        if _FIELDS.isdisjoint(message):
            raise TypeError(f"A message must have a `content`, but one has only {list(message)}.")
        is_own = message.get("role") in ("assistant", None)
        if is_own:
            own.append(message)
        elif follows_own:
            own[-1] = Answered(own[-1])
        follows_own = is_own
    return own


def _as_message(item: Message) -> Message:
    """The Responses API has items of their own for a call, its result and the reasoning."""
    kind = item["type"]
    if kind == "function_call":
        return {"tool_calls": [item]}
    return {"role": kind} if kind in ("function_call_output", "reasoning") else item


def content_of(message: Message) -> str:
    """A message's `content`, which may be missing or a list of blocks."""
    content = message.get("content")
    if content is None or isinstance(content, str):
        return content or ""
    if not isinstance(content, Iterable):
        raise TypeError(f"A message's `content` must be a string or a list of blocks, not {type(content).__name__}.")
    blocks = [content] if isinstance(content, Mapping) else content
    return "".join(block if isinstance(block, str) else block.get("text") or "" for block in blocks)


def reasoning_of(message: Message) -> str | None:
    """The reasoning that a trainer parsed out of the text."""
    for field in _REASONING_FIELDS:
        if isinstance(reasoning := message.get(field), str):
            return reasoning
    return None


def calls_of(message: Message) -> list[Message]:
    """The tool calls that a trainer parsed out of the text, as it stored them."""
    if (stored := message.get("tool_calls")) is None:
        return []
    return [function_of(call) if isinstance(call, _MAPPING) else {} for call in stored]


def function_of(call: Message) -> Message:
    """OpenAI's chat messages hold the name and the arguments one level down."""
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
