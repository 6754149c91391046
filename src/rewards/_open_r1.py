"""Where open-r1 differs from TRL: three rewards that count characters and words, and the flat fields of a recipe."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from . import code, format, length
from ._completions import Completion
from ._reward import RewardFunc, factory, facts
from .accuracy import GOLD_COLUMNS
from .repetition import WordRepetition


@factory
def get_cosine_scaled_reward(
    min_value_wrong: float = -1.0,
    max_value_wrong: float = -0.5,
    min_value_correct: float = 0.5,
    max_value_correct: float = 1.0,
    max_len: int = 1000,
    *,
    name: str = "cosine_scaled_reward",
) -> length.CosineScaledReward:
    r"""`rewards.get_cosine_scaled_reward` with open-r1's signature, counting characters.

    >>> get_cosine_scaled_reward(max_len=18)([r"\boxed{7}"], ["7"])
    [0.75]
    """
    bounds = min_value_wrong, max_value_wrong, min_value_correct, max_value_correct
    return length.CosineScaledReward(name, max_len, *bounds, unit="characters")


@factory
def get_repetition_penalty_reward(
    ngram_size: int, max_penalty: float, language: str = "en", *, name: str = "repetition_penalty_reward"
) -> WordRepetition:
    """`rewards.get_repetition_penalty_reward` over lower-cased words, or over jieba's for `language="zh"`.

    >>> get_repetition_penalty_reward(2, -1.0)(["So it is so it"])
    [-0.25]
    """
    return WordRepetition(name, ngram_size, max_penalty, language)


@facts(-0.5, 0.5, GOLD_COLUMNS)
def len_reward(
    completions: Sequence[Completion], solution: Sequence[object] | None = None, **kwargs: Any
) -> list[float | None]:
    """`rewards.len_reward`, always counting characters."""
    return length.len_reward(completions, solution, **{**kwargs, "completion_ids": None})


class FromFields(NamedTuple):
    """How a recipe builds a reward: a factory, and for each of its parameters the recipe's field and its default."""

    build: Callable[..., RewardFunc]
    fields: dict[str, tuple[str, object]]


DEFAULT_REWARDS = ("accuracy", "format", "tag_count")
_CODE_FIELDS: dict[str, tuple[str, object]] = {
    "provider_type": ("code_provider", "local"),
    "num_parallel": ("parallel_code_exec_per_proc", None),
}
RECIPE_REWARDS = {
    "cosine": FromFields(
        get_cosine_scaled_reward,
        {
            "min_value_wrong": ("cosine_min_value_wrong", 0.0),
            "max_value_wrong": ("cosine_max_value_wrong", -0.5),
            "min_value_correct": ("cosine_min_value_correct", 0.5),
            "max_value_correct": ("cosine_max_value_correct", 1.0),
            "max_len": ("cosine_max_len", 1000),
        },
    ),
    "repetition_penalty": FromFields(
        get_repetition_penalty_reward,
        {"ngram_size": ("repetition_n_grams", 3), "max_penalty": ("repetition_max_penalty", -1.0)},
    ),
    "soft_overlong_punishment": FromFields(
        length.get_soft_overlong_punishment,
        {"max_completion_len": ("max_completion_len", 16384), "soft_punish_cache": ("soft_punish_cache", 4096)},
    ),
    "length": FromFields(lambda: len_reward, {}),
    "code_format": FromFields(format.get_code_format_reward, {"language": ("code_language", "python")}),
    "code": FromFields(code.get_code_reward, _CODE_FIELDS),
    "binary_code": FromFields(lambda **fields: code.get_code_reward(binary=True, **fields), _CODE_FIELDS),
}
FIELDS = frozenset(
    {"reward_funcs"} | {field for reward in RECIPE_REWARDS.values() for field, _ in reward.fields.values()}
)
