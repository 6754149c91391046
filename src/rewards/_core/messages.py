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
_FIELDS = ("role", "content", "tool_calls", *_REASONING_FIELDS)


class Answered(dict[str, Any]):
    """A message that a tool or a user answered, and that the next one therefore does not replace."""


def assistant_messages(completion: Any) -> list[Message]:
    """What the policy wrote in a chat, without what its tools answered."""
    is_sequence = isinstance(completion, Iterable) and not isinstance(completion, Mapping)
    messages = list(map(_as_message, completion if is_sequence else [completion]))
    for message in messages:
        if not isinstance(message, Mapping):
            raise TypeError(
                f"A completion must be a string or a list of messages, but one holds {type(message).__name__}. "
                "Pass `completions` as ['text', ...] or [[{'role': 'assistant', 'content': 'text'}], ...]."
            )
        if not any(field in message for field in _FIELDS):
            raise TypeError(f"A message must have a `content`, but one has only {list(message)}.")
    own = [message.get("role") in ("assistant", None) for message in messages] + [True]
    return [message if own[at + 1] else Answered(message) for at, message in enumerate(messages) if own[at]]


def _as_message(item: Any) -> Any:
    """The Responses API has items of their own for a call, its result and the reasoning."""
    kind = item.get("type") if isinstance(item, (dict, Mapping)) else None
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
    return next((message[field] for field in _REASONING_FIELDS if isinstance(message.get(field), str)), None)


def calls_of(message: Message) -> list[Message]:
    """The tool calls that a trainer parsed out of the text, as it stored them."""
    stored = message.get("tool_calls")
    calls = [call if isinstance(call, (dict, Mapping)) else {} for call in (() if stored is None else stored)]
    return list(map(function_of, calls))


def function_of(call: Message) -> Message:
    """OpenAI's chat messages hold the name and the arguments one level down."""
    inner = call.get("function")
    return inner if isinstance(inner, (dict, Mapping)) else call


def prompt_text(prompt: object) -> str:
    """All the text of a prompt, plain or chat."""
    if not isinstance(prompt, list) and (isinstance(prompt, str) or not isinstance(prompt, Iterable)):
        return "" if prompt is None else str(prompt)
    messages = prompt if isinstance(prompt, list) or not isinstance(prompt, Mapping) else [prompt]
    return "\n".join([content_of(m) if isinstance(m, (dict, Mapping)) else str(m) for m in messages])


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
