"""Rewards for the shape of a completion. Each counts or finds tags, so none can backtrack."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from ._completions import THINK_CLOSE, THINK_OPEN, Completion, has_parsed_reasoning, opens_think, text_of, texts_of
from ._errors import as_rows, check_flag, check_number, check_text, check_texts, warn_once
from ._fences import last_program
from ._reward import Facts, Reward, factory, facts

_THINK_AND_ANSWER = ("think", "answer")
_COUNTED_TAGS = ("<think>\n", "\n</think>\n", "\n<answer>\n", "\n</answer>")
_FULL_STEPS = 3
_STEP_WORDS = r"(?:Step \d+:|First,|Second,|Next,|Finally,)"
_LIST_MARK = r"(?:\d++\.(?!\d)|-(?![-\d])|\*(?!\*))"
_SAYS_SOMETHING = rf"(?!{_STEP_WORDS}|\d++\.(?!\d))[^\W_]"
_STEP = re.compile(
    rf"{_STEP_WORDS}(?=[\W_]*+{_SAYS_SOMETHING})"
    rf"|\n[ \t]*+{_LIST_MARK}(?=(?:[^\w\n]|_)*+(?:{_STEP_WORDS}[\W_]*+)?{_SAYS_SOMETHING})"
)
_TAG_NAME = re.compile(r"[^<>/\s]+")


@facts(0.0, 1.0)
def think_format_reward(completions: Sequence[Completion], **kwargs: Any) -> list[float]:
    """1.0 if the completion starts with its only `<think>`, and closes it.

    A plain-string prompt that ends in `<think>` supplies that tag. For a chat template that opens it, which a reward
    cannot see, use `prefilled_think_format_reward`.

    >>> think_format_reward(["<think>3*4</think>12", "<think>3*4"])
    [1.0, 0.0]
    """
    texts = texts_of(completions)
    scores = [1.0 if _thinks(text) else 0.0 for text in texts]
    if kwargs.get("prompts") is not None:
        for row, prompt in enumerate(as_rows("prompts", kwargs["prompts"], len(texts))):
            if opens_think(prompt):
                scores[row] = float(_thinks(THINK_OPEN + texts[row]))
    if not any(scores) and _only_closes(texts):
        warn_once(
            "prefilled think",
            "Completions close </think> without opening it, so think_format_reward is 0 for the whole batch. If the "
            "chat template opens <think> in the prompt, use prefilled_think_format_reward.",
        )
    return scores


@facts(0.0, 1.0)
def prefilled_think_format_reward(completions: Sequence[Completion], **kwargs: Any) -> list[float]:
    """`think_format_reward` for a chat template that opens `<think>` in the prompt.

    >>> prefilled_think_format_reward(["3*4</think>12", "3*4"])
    [1.0, 0.0]
    """
    rows = as_rows("completions", completions)
    # Parsed reasoning comes back with its opening tag. Text as generated must not open a second one.
    return [float(_thinks(text_of(row) if has_parsed_reasoning(row) else THINK_OPEN + text_of(row))) for row in rows]


def _thinks(text: str) -> bool:
    return text.startswith(THINK_OPEN) and THINK_CLOSE in text and text.find(THINK_OPEN, 1) < 0


def _only_closes(texts: list[str]) -> bool:
    """Whether no completion opens the tag, yet most close it. The rest may have been cut off."""
    return not any(THINK_OPEN in text for text in texts) and 2 * sum(THINK_CLOSE in text for text in texts) > len(texts)


@dataclass(frozen=True)
class ThinkFormat(Reward):
    prefilled: bool

    facts = Facts(0.0, 1.0)

    def __call__(self, completions: Sequence[Completion], **kwargs: Any) -> list[float]:
        return (prefilled_think_format_reward if self.prefilled else think_format_reward)(completions, **kwargs)


@factory
def get_think_format_reward(prefilled: bool = False, *, name: str | None = None) -> ThinkFormat:
    """`think_format_reward`, or `prefilled_think_format_reward` if `prefilled`."""
    check_flag("prefilled", prefilled)
    default = "prefilled_think_format_reward" if prefilled else "think_format_reward"
    return ThinkFormat(default if name is None else name, prefilled)


@facts(0.0, 1.0)
def format_reward(completions: Sequence[Completion], **kwargs: Any) -> list[float]:
    r"""1.0 for one `<think>` block and one `<answer>` block, each tag on its own line, and nothing else.

    >>> format_reward(["<think>\n3*4\n</think>\n<answer>\n12\n</answer>", "<think>3*4</think><answer>12</answer>"])
    [1.0, 0.0]
    """
    return [float(_answer_block(text) is not None) for text in texts_of(completions)]


def _answer_block(text: str) -> str | None:
    """What is in the answer block of a text in open-r1's format."""
    blocks = _blocks(text, _THINK_AND_ANSWER)
    if blocks and all(len(block) > 1 and block[0] == block[-1] == "\n" for block in blocks):
        return blocks[1] if "\n" in text[text.index("</think>") : text.index("<answer>")] else None
    return None


def _blocks(text: str, tags: Sequence[str]) -> list[str] | None:
    """What is in each block, if the text is these blocks in this order, once each, with only whitespace outside."""
    blocks = []
    at = 0
    for tag in tags:
        opening, closing = f"<{tag}>", f"</{tag}>"
        start = text.find(opening)
        if start < at or text[at:start].strip():
            return None
        end = text.find(closing)
        if end < start or text.find(opening, start + 1) >= 0 or text.find(closing, end + 1) >= 0:
            return None
        blocks.append(text[start + len(opening) : end])
        at = end + len(closing)
    return None if text[at:].strip() else blocks


@dataclass(frozen=True)
class TagFormat(Reward):
    tags: tuple[str, ...]
    reward: float

    @property
    def facts(self) -> Facts:
        return Facts(min(0.0, self.reward), max(0.0, self.reward))

    def __call__(self, completions: Sequence[Completion], **kwargs: Any) -> list[float]:
        return [self.reward if _blocks(text, self.tags) else 0.0 for text in texts_of(completions)]


@factory
def get_format_reward(tags: Sequence[str], reward: float = 1.0, *, name: str = "format_reward") -> TagFormat:
    """`reward` for one block of each of `tags`, in that order, with only whitespace outside them.

    >>> get_format_reward(["plan", "answer"], reward=0.5)(["<plan>add</plan> <answer>7</answer>", "7"])
    [0.5, 0.0]
    """
    names = check_texts("tags", tags)
    if not all(map(_TAG_NAME.fullmatch, names)) or len(set(names)) < len(names):
        raise ValueError(f"`tags` must be different names without brackets, such as ['think', 'answer'], not {tags}.")
    check_number("reward", reward)
    return TagFormat(name, names, float(reward))


@facts(0.0, 0.5)
def reasoning_format_reward(completions: Sequence[Completion], **kwargs: Any) -> list[float]:
    """The GSM8K tutorials' reward: 0.5 where a `<reasoning>` block is followed by an `<answer>` block.

    >>> reasoning_format_reward(["Sure. <reasoning>3*4</reasoning> <answer>12</answer>", "<answer>12</answer>"])
    [0.5, 0.0]
    """
    return [0.5 if _reasons_then_answers(text) else 0.0 for text in texts_of(completions)]


def _reasons_then_answers(text: str) -> bool:
    _, opened, rest = text.partition("<reasoning>")
    joint = re.search(r"</reasoning>\s*+<answer>", rest) if opened else None
    return joint is not None and rest.find("</answer>", joint.end()) >= 0


@facts(0.0, 1.0)
def tag_count_reward(completions: Sequence[Completion], **kwargs: Any) -> list[float]:
    r"""0.25 for each of the four tags of `format_reward` that occurs exactly once, on a line of its own.

    >>> tag_count_reward(["<think>\n3*4\n</think>\n12"])
    [0.5]
    """
    return [0.25 * sum(text.count(tag) == 1 for tag in _COUNTED_TAGS) for text in texts_of(completions)]


@facts(0.0, 1.0)
def reasoning_steps_reward(completions: Sequence[Completion], **kwargs: Any) -> list[float]:
    r"""`min(1, steps / 3)`. A step is `Step N:`, a list item, or `First,`, `Second,`, `Next,` or `Finally,`.

    One with no word or number in it does not count.

    >>> reasoning_steps_reward(["1. Add.\n2. Halve.\n3. Check.", "3.14 is enough."])
    [1.0, 0.0]
    """
    steps = (list(islice(_STEP.finditer("\n" + text), _FULL_STEPS)) for text in texts_of(completions))
    return [len(found) / _FULL_STEPS for found in steps]


@dataclass(frozen=True)
class CodeFormat(Reward):
    language: str

    facts = Facts(0.0, 1.0)

    def __call__(self, completions: Sequence[Completion], **kwargs: Any) -> list[float]:
        texts = texts_of(completions)
        column = kwargs.get("language")
        languages = [None] * len(texts) if column is None else as_rows("language", column, len(texts))
        return [
            float(
                last_program(
                    _answer_block(text) or "", language if isinstance(language, str) and language else self.language
                )
                is not None
            )
            for text, language in zip(texts, languages, strict=True)
        ]


@factory
def get_code_format_reward(language: str = "python", *, name: str = "code_format_reward") -> CodeFormat:
    r"""`format_reward` with code in `language` fenced in the answer. A `language` column overrides the argument.

    >>> get_code_format_reward()(["<think>\nx\n</think>\n<answer>\n```python\nprint(1)\n```\n</answer>"])
    [1.0]
    """
    check_text("language", language)
    return CodeFormat(name, language)
