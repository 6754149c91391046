"""Find what the user wrote in a prompt."""

import re
from collections.abc import Mapping

from .._core.columns import is_sequence
from .._core.messages import prompt_text

_USER_TURN = re.compile(
    r"(?:<\|im_start\|>user\n|<\|start_header_id\|>user<\|end_header_id\|>|<start_of_turn>user\n|<[|｜][Uu]ser[|｜]>|\[INST\])"
    r"(.*?)(?=<[|｜]|<end_of_turn>|\[/INST\]|\Z)",
    re.DOTALL,
)


def user_texts(prompt: object) -> list[str]:
    r"""The user's turns, in a chat or in a text that a usual chat template made. Any other text is one turn.

    >>> user_texts("<|im_start|>system\nBe brief.<|im_end|>\n<|im_start|>user\nWhy?<|im_end|>\n")
    ['Why?']
    """
    if isinstance(prompt, str):
        return _USER_TURN.findall(prompt) or [prompt]
    if prompt is None:
        return []
    messages = list(prompt) if is_sequence(prompt) else [prompt]  # type: ignore[call-overload]
    return [prompt_text(m) for m in messages if not isinstance(m, Mapping) or m.get("role") in ("user", "human", None)]
