"""The shapes in which trainers hand over a completion, turned back into the text that the policy wrote."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ._errors import as_rows

Message = Mapping[str, Any]
Completion = str | Message | Sequence[Message]

THINK_OPEN = "<think>"
THINK_CLOSE = "</think>"
_REASONING_FIELDS = ("reasoning_content", "thinking")


def texts_of(completions: Sequence[Completion]) -> list[str]:
    """The text of each completion in a batch."""
    return [row if type(row) is str else text_of(row) for row in as_rows("completions", completions)]


def text_of(completion: Completion) -> str:
    r"""A plain completion itself, or the last assistant message with any parsed reasoning put back.

    >>> text_of([{"role": "assistant", "reasoning_content": "3*4", "content": "12"}])
    '<think>\n3*4\n</think>\n12'
    """
    if isinstance(completion, str):
        return completion
    if type(completion) is list and completion:  # the usual shape, without a search
        last = completion[-1]
        if type(last) is dict and len(last) == 2 and last.get("role") == "assistant":
            if type(usual := last.get("content")) is str:
                return usual
    message = _last_from_assistant(completion)
    content = content_of(message)
    for field in _REASONING_FIELDS:
        reasoning = message.get(field)
        if isinstance(reasoning, str):
            if not content:
                return f"{THINK_OPEN}\n{reasoning}"
            already_there = content.lstrip().startswith(THINK_OPEN) and reasoning.strip() in content
            return content if already_there else f"{THINK_OPEN}\n{reasoning}\n{THINK_CLOSE}\n{content}"
    return content


def has_parsed_reasoning(completion: Completion) -> bool:
    """Whether the tags in this completion's text are the ones that `text_of` put back."""
    message = {} if isinstance(completion, str) else _last_from_assistant(completion)
    return any(isinstance(message.get(field), str) for field in _REASONING_FIELDS)


def content_of(message: Message) -> str:
    """A message's `content`, which may be missing or a list of blocks."""
    content = message.get("content")
    if content is None or isinstance(content, str):
        return content or ""
    if not isinstance(content, Iterable):
        raise TypeError(f"A message's `content` must be a string or a list of blocks, not {type(content).__name__}.")
    blocks = [content] if isinstance(content, Mapping) else content
    return "".join(block if isinstance(block, str) else block.get("text") or "" for block in blocks)


def prompt_text(prompt: object) -> str:
    """All the text of a prompt, plain or chat."""
    if isinstance(prompt, str) or not isinstance(prompt, Iterable):
        return str(prompt)
    messages = [prompt] if isinstance(prompt, Mapping) else prompt
    return "\n".join([content_of(m) if isinstance(m, (dict, Mapping)) else str(m) for m in messages])


def opens_think(prompt: object) -> bool:
    """Whether a plain-string prompt ends in `<think>`, so that the completion starts inside the reasoning."""
    return isinstance(prompt, str) and prompt.rstrip().endswith(THINK_OPEN)


def _last_from_assistant(completion: Any) -> Message:
    if not isinstance(completion, list):
        is_sequence = isinstance(completion, Iterable) and not isinstance(completion, Mapping)
        completion = list(completion) if is_sequence else [completion]
    for message in reversed(completion):
        if not isinstance(message, (dict, Mapping)):
            raise TypeError(
                f"A completion must be a string or a list of messages, but one holds {type(message).__name__}. "
                "Pass `completions` as ['text', ...] or [[{'role': 'assistant', 'content': 'text'}], ...]."
            )
        if "role" not in message and not any(field in message for field in ("content", *_REASONING_FIELDS)):
            raise TypeError(f"A message must have a `content`, but one has only {list(message)}.")
        if message.get("role") in ("assistant", None):
            return message
    return {}
