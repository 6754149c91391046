"""A drop-in replacement for `open_r1.rewards`.

As in open-r1, the cosine and length rewards here count characters, and the repetition penalty counts words. The rewards
of the same names in `rewards` count tokens.
"""

import importlib.util
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from ._config.parts import RewardSpec
from ._core.batch import Batch
from ._core.columns import Column
from ._core.grader import needed_columns
from ._core.options import preset
from ._core.ready import factory, ready
from ._reading.messages import Completion
from ._runtime.loading import loading
from .accuracy import accuracy_reward
from .code import binary_code_reward, code_reward
from .contests import cf_code_reward, ioi_code_reward
from .format import format_reward, get_code_format_reward, reasoning_steps_reward, tag_count_reward
from .length import CosineScaled, Len, get_soft_overlong_punishment
from .registry import get_reward_funcs
from .repetition import RepetitionPenalty, distinct_ngrams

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


class CosineByCharacters(CosineScaled):
    """The cosine-scaled reward with lengths in characters, so that it needs no token ids."""

    @property
    def columns(self) -> Sequence[Column]:
        return needed_columns(self.parts[0])

    def length_limit_conflict(self, max_tokens: int) -> str | None:
        if self.max_len >= max_tokens:  # a token has at least one character
            return None
        return f"`cosine_max_len` is {self.max_len} characters, so the schedule is flat for most lengths. Raise it"

    def lengths(self, batch: Batch) -> list[int]:
        return [len(reply.own_text) for reply in batch.replies]


class LenByCharacters(Len):
    """The length reward with token ids ignored, so that it always counts characters."""

    def counts_tokens(self, batch: Batch) -> bool:
        return False


@dataclass(frozen=True)
class WordRepetition(RepetitionPenalty):
    """The repetition penalty over n-grams of words instead of tokens."""

    language: Literal["en", "zh"] = "en"

    columns = ()
    _positional = ("completions",)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.language == "zh" and importlib.util.find_spec("jieba") is None:
            raise ImportError('language="zh" needs jieba: pip install "grpo-rewards[zh]"')

    def measure(self, batch: Batch) -> list[float]:
        rows = (self._words(reply.own_text) for reply in batch.replies)
        return [self.penalty(len(words), distinct_ngrams(words, self.ngram_size)) for words in rows]

    def _words(self, text: str) -> list[str]:
        if self.language == "en":
            return text.lower().split()
        with loading:  # the first `cut` loads a dictionary while holding a lock, which a fork must not copy
            import jieba

            jieba.setLogLevel("WARNING")
            return list(jieba.cut(text))


COSINE = preset(CosineByCharacters, min_value_wrong=0.0)
REPETITION_PENALTY = WordRepetition()
_LEN = LenByCharacters()


@ready(_LEN)
def len_reward(
    completions: Sequence[Completion], solution: Sequence[object] | None = None, **kwargs: Any
) -> list[float | None]:
    r"""Score shorter completions higher than longer ones for the same problem.

    Within a problem's group, the score is `0.5 - (length - shortest) / (longest - shortest)`. A wrong answer scores at
    most 0. From Kimi k1.5 (Kimi Team, 2025, arXiv:2501.12599). As in open-r1, length is always counted in characters.

    Args:
        completions: The completions, each a string or a list of chat messages.
        solution: The gold maths answer of each row.
        **kwargs: The data set's other columns, and `prompts`. Rows with the same prompt, images and gold form a group.

    Returns:
        A score from -0.5 to 0.5 for each completion, or `None` if the gold is unreadable.

    >>> len_reward([r"\boxed{7}", r"So it is \boxed{7}"], solution=["7", "7"])
    [0.5, -0.5]
    """
    return _LEN(completions, solution=solution, **kwargs)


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
    r"""Build a reward that scores short correct answers highest and short wrong answers lowest.

    The score follows half a cosine wave as the length grows. From Yeo et al. (2025, arXiv:2502.03373). This version has
    open-r1's signature, and counts characters instead of tokens.

    Args:
        min_value_wrong: The score of the shortest wrong answer.
        max_value_wrong: The score of a wrong answer of `max_len` or more.
        min_value_correct: The score of a correct answer of `max_len` or more.
        max_value_correct: The score of the shortest correct answer.
        max_len: The length, in characters, at which the score stops changing.
        correct: The reward that decides whether an answer is correct, by giving it its top score. By default, it is the
            correctness reward in the same configuration, or else `accuracy_reward`.
        name: The name of this reward in the trainer's logs.

    Returns:
        A reward function that takes `completions` and the gold. It gives each completion a score between the bounds
        above, or `None` if the gold is unreadable.

    >>> get_cosine_scaled_reward(max_len=18)([r"\boxed{7}"], ["7"])
    [0.75]
    """
    return CosineByCharacters(**locals())


@factory
def get_repetition_penalty_reward(
    ngram_size: int, max_penalty: float, language: str = "en", *, name: str | None = None
) -> WordRepetition:
    """Build a penalty for a completion that repeats n-grams of words, as in open-r1.

    Args:
        ngram_size: The number of words in an n-gram.
        max_penalty: The score that a completion approaches as it repeats itself more. It must not be positive.
        language: With `"en"`, the text is lower-cased and split at whitespace. With `"zh"`, jieba splits it into words,
            which needs the `zh` extra.
        name: The name of this reward in the trainer's logs.

    Returns:
        A reward function that gives each completion `(1 - distinct / total) * max_penalty`, counted in n-grams.

    >>> get_repetition_penalty_reward(2, -1.0)(["So it is so it"])
    [-0.25]
    """
    return WordRepetition(**locals())
