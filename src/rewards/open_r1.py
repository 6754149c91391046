"""A replacement for `open_r1.rewards`. Its cosine, length and repetition rewards keep open-r1's units."""

from ._open_r1 import get_cosine_scaled_reward, get_repetition_penalty_reward, len_reward
from .accuracy import accuracy_reward
from .code import binary_code_reward, code_reward
from .format import format_reward, get_code_format_reward, reasoning_steps_reward, tag_count_reward
from .length import get_soft_overlong_punishment
from .registry import get_reward_funcs

__all__ = [
    "accuracy_reward",
    "binary_code_reward",
    "code_reward",
    "format_reward",
    "get_code_format_reward",
    "get_cosine_scaled_reward",
    "get_repetition_penalty_reward",
    "get_reward_funcs",
    "get_soft_overlong_punishment",
    "len_reward",
    "reasoning_steps_reward",
    "tag_count_reward",
]
