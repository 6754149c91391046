"""Call a user's reward function without a trainer.

Some functions expect completions as strings and some expect lists of messages, and a signature does not say which. If
the first call fails for that reason, the other form is tried.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from types import SimpleNamespace
from typing import Any

from rewards._core.batch import Batch
from rewards._core.composite import with_parts
from rewards._core.functions import Function
from rewards._core.grader import Grader
from rewards._reading.messages import prompt_text

_FIRST_STEP = SimpleNamespace(global_step=0, max_steps=1, epoch=0.0)
_WRONG_SHAPE = re.compile(
    r"string (indices must be|index out of range)|'(str|list)' object has no attribute"
    r"|expected string or bytes-like|(not|got|unhashable type:) [\"']?list\b|can only concatenate list"
)
"""Python's error messages for a string that is used as a list of messages, or the reverse."""


@dataclass(frozen=True)
class AdaptedFunction(Function):
    """A user's function that gets completions in the form it expects, and defaults for a trainer's arguments."""

    synthetic: bool = False
    """Whether `check` or `probe` wrote the completions. If so, the other form is also tried when every score is 0."""
    needs_conversion: dict[bool, bool] = field(default_factory=dict, compare=False, metadata={"read": dict})
    """Whether the function needed the other form in earlier calls. The key is true for strings, false for messages."""

    def result(self, keywords: Mapping[str, Any]) -> Any:
        completions = keywords["completions"]
        keywords = {
            "prompts": [""] * len(completions),
            "completion_ids": None,
            "trainer_state": _FIRST_STEP,
            **keywords,
        }
        is_text = bool(completions) and isinstance(completions[0], str)
        if is_text in self.needs_conversion and not self.synthetic:
            return super().result(_in_other_shape(keywords) if self.needs_conversion[is_text] else keywords)
        results, errors = [], []
        for convert in (False, True):
            try:
                results.append(super().result(_in_other_shape(keywords) if convert else keywords))
            except (TypeError, AttributeError, IndexError) as error:
                if not _WRONG_SHAPE.search(str(error)):
                    raise
                errors.append(error)
                continue
            self.needs_conversion[is_text] = convert
            if not self.synthetic or any(results[-1]):
                break
        if not results:
            raise errors[0]
        return results[-1]


def adapt_functions(grader: Grader, *, synthetic: bool = False) -> Grader:
    """Return a copy of the grader in which each user's function is an `AdaptedFunction`."""
    if isinstance(grader, Function):
        return AdaptedFunction(grader.function, grader.fixed, synthetic, name=grader.name)
    return with_parts(grader, lambda part: adapt_functions(part, synthetic=synthetic))


def _in_other_shape(keywords: Mapping[str, Any]) -> dict[str, Any]:
    """Return the arguments with completions and prompts converted from messages to strings, or the reverse."""
    completions, prompts = keywords["completions"], keywords["prompts"]
    if not all(isinstance(completion, str) for completion in completions[:1]):
        texts = [reply.text for reply in Batch(completions).replies]
        return {**keywords, "completions": texts, "prompts": list(map(prompt_text, prompts))}

    def as_chats(rows: list[Any], role: str) -> list[Any]:
        return [[{"role": role, "content": row}] if isinstance(row, str) else row for row in rows]

    return {**keywords, "completions": as_chats(completions, "assistant"), "prompts": as_chats(prompts, "user")}
