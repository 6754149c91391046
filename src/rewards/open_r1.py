"""A replacement for `open_r1.rewards`. Its cosine, length and repetition rewards keep open-r1's units."""

from ._core.parts import RewardSpec, factory
from ._open_r1 import CosineByCharacters, WordRepetition, len_reward
from .accuracy import accuracy_reward
from .code import binary_code_reward, code_reward
from .contests import cf_code_reward, ioi_code_reward
from .format import format_reward, get_code_format_reward, reasoning_steps_reward, tag_count_reward
from .length import get_soft_overlong_punishment
from .registry import get_reward_funcs

__all__ = [
    "accuracy_reward",
    "binary_code_reward",
    "cf_code_reward",
    "code_reward",
    "format_reward",
    "get_code_format_reward",
    "get_cosine_scaled_reward",
    "get_repetition_penalty_reward",
    "get_reward_funcs",
    "get_soft_overlong_punishment",
    "ioi_code_reward",
    "len_reward",
    "reasoning_steps_reward",
    "tag_count_reward",
]


@factory
def get_cosine_scaled_reward(
    min_value_wrong: float = -1.0,
    max_value_wrong: float = -0.5,
    min_value_correct: float = 0.5,
    max_value_correct: float = 1.0,
    max_len: int = 1000,
    *,
    correct: RewardSpec | None = None,
    name: str | None = None,
) -> CosineByCharacters:
    r"""`rewards.get_cosine_scaled_reward` with open-r1's signature, counting characters.

    >>> get_cosine_scaled_reward(max_len=18)([r"\boxed{7}"], ["7"])
    [0.75]
    """
    return CosineByCharacters(**locals())


@factory
def get_repetition_penalty_reward(
    ngram_size: int, max_penalty: float, language: str = "en", *, name: str | None = None
) -> WordRepetition:
    """`rewards.get_repetition_penalty_reward` over lower-cased words, or over jieba's for `language="zh"`.

    >>> get_repetition_penalty_reward(2, -1.0)(["So it is so it"])
    [-0.25]
    """
    return WordRepetition(**locals())
