"""Where open-r1 differs from TRL: three rewards that count characters and words, and the flat fields of a recipe."""

import importlib.util
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from ._core.batch import Batch
from ._core.loading import loading
from ._core.messages import Completion
from ._core.parts import RewardFunc, ready
from .code import binary_code_reward, code_reward
from .contests import cf_code_reward, ioi_code_reward
from .format import CodeFormat
from .length import CosineScaled, Len, SoftOverlongPunishment
from .repetition import RepetitionPenalty, distinct_ngrams


class CosineByCharacters(CosineScaled):
    @property
    def columns(self) -> Sequence[str]:
        return self.parts[0].columns

    def misfit(self, max_tokens: int) -> str:
        fault = f"`cosine_max_len` is {self.max_len} characters, so the schedule is flat for most lengths. Raise it"
        return fault * (self.max_len < max_tokens)  # a token is one character at the least

    def lengths(self, batch: Batch) -> list[int]:
        return [len(reply.text) for reply in batch.replies]


class LenByCharacters(Len):
    def lengths(self, batch: Batch) -> list[int]:
        return [len(reply.text) for reply in batch.replies]


@dataclass(frozen=True)
class WordRepetition(RepetitionPenalty):
    language: Literal["en", "zh"] = "en"

    columns = ()
    positional = ("completions",)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.language == "zh" and importlib.util.find_spec("jieba") is None:
            raise ImportError('language="zh" needs jieba: pip install "grpo-rewards[zh]"')

    def values(self, batch: Batch) -> list[float | None]:
        rows = (self._words(reply.text) for reply in batch.replies)
        return [self.penalty(len(words), distinct_ngrams(words, self.ngram_size)) for words in rows]

    def _words(self, text: str) -> list[str]:
        if self.language == "en":
            return text.lower().split()
        with loading:  # its first cut loads a dictionary, under a lock of its own
            import jieba

            jieba.setLogLevel("WARNING")
            return list(jieba.cut(text))


_LEN = LenByCharacters()


@ready(_LEN)
def len_reward(
    completions: Sequence[Completion], solution: Sequence[object] | None = None, **kwargs: Any
) -> list[float | None]:
    """`rewards.len_reward`, always counting characters."""
    return _LEN(completions, solution=solution, **kwargs)


DEFAULT_REWARDS = ("accuracy", "format", "tag_count")
_COSINE_OPTIONS = ("min_value_wrong", "max_value_wrong", "min_value_correct", "max_value_correct", "max_len")
_CODE_FIELDS = {
    "code_provider": "provider_type",
    "parallel_code_exec_per_proc": "num_parallel",
    "enforce_same_language": "enforce_same_language",
}
RECIPE_REWARDS: dict[str, tuple[RewardFunc, dict[str, str]]] = {
    "cosine": (
        CosineByCharacters.preset(min_value_wrong=0.0),
        {f"cosine_{option}": option for option in _COSINE_OPTIONS},
    ),
    "repetition_penalty": (
        WordRepetition(),
        {"repetition_n_grams": "ngram_size", "repetition_max_penalty": "max_penalty"},
    ),
    "soft_overlong_punishment": (
        SoftOverlongPunishment(),
        {name: name for name in ("max_completion_len", "soft_punish_cache")},
    ),
    "length": (len_reward, {}),
    "code_format": (CodeFormat(), {"code_language": "language"}),
    "code": (code_reward, _CODE_FIELDS),
    "binary_code": (binary_code_reward, _CODE_FIELDS),
    "cf_code": (
        cf_code_reward,
        {"code_eval_test_batch_size": "test_batch_size", "code_eval_scoring_mode": "scoring_mode"},
    ),
    "ioi_code": (ioi_code_reward, {"code_eval_test_batch_size": "test_batch_size", "ioi_provider": "provider_type"}),
}
"""For a name in a recipe: the reward with open-r1's defaults, and the option that each of its fields sets."""
FIELDS = frozenset({"reward_funcs"}.union(*(fields for _, fields in RECIPE_REWARDS.values())))
