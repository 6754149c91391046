"""Penalties for a completion that repeats itself."""

import array
import importlib.util
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

from ._completions import Completion, texts_of
from ._errors import check_choice, check_number, check_whole, token_ids
from ._reward import Facts, Reward, factory

_WORTH_SORTING = 128  # tokens; below this, numpy's overhead outweighs a set of tuples


@dataclass(frozen=True)
class _Repetition(Reward):
    ngram_size: int
    max_penalty: float

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "ngram_size", check_whole("ngram_size", self.ngram_size, 1))
        check_number("max_penalty", self.max_penalty)
        if self.max_penalty > 0:
            raise ValueError(f"max_penalty {self.max_penalty} should not be positive")

    def _penalty(self, length: int, distinct: int) -> float:
        total = length - self.ngram_size + 1
        return (1 - distinct / total) * self.max_penalty if distinct < total else 0.0


@dataclass(frozen=True)
class TokenRepetition(_Repetition):
    @property
    def facts(self) -> Facts:
        return Facts(self.max_penalty, 0.0, ("completion_ids",))

    def __call__(self, completion_ids: Sequence[Sequence[int]] | None = None, **kwargs: Any) -> list[float]:
        rows = token_ids(self.name, completion_ids, kwargs.get("completions"))
        return [self._penalty(len(ids), _distinct_token_ngrams(ids, self.ngram_size)) for ids in rows]


@dataclass(frozen=True)
class WordRepetition(_Repetition):
    language: str

    def __post_init__(self) -> None:
        super().__post_init__()
        check_choice("language", self.language, ("en", "zh"))
        if self.language == "zh" and importlib.util.find_spec("jieba") is None:
            raise ImportError('language="zh" needs jieba: pip install "grpo-rewards[zh]"')

    @property
    def facts(self) -> Facts:
        return Facts(self.max_penalty, 0.0)

    def __call__(self, completions: Sequence[Completion], **kwargs: Any) -> list[float]:
        rows = map(self._words, texts_of(completions))
        return [self._penalty(len(words), _distinct_ngrams(words, self.ngram_size)) for words in rows]

    def _words(self, text: str) -> list[str]:
        if self.language == "en":
            return text.lower().split()
        import jieba

        jieba.setLogLevel("WARNING")
        return list(jieba.cut(text))


@factory
def get_repetition_penalty_reward(
    ngram_size: int = 3, max_penalty: float = -1.0, *, name: str = "repetition_penalty_reward"
) -> TokenRepetition:
    """`(1 - distinct / total) * max_penalty` over a completion's n-grams of tokens.

    From Yeo et al. (2025, arXiv:2502.03373).

    >>> get_repetition_penalty_reward(ngram_size=2)([[4, 5, 6], [4, 5, 4, 5, 4]])
    [0.0, -0.5]
    """
    return TokenRepetition(name, ngram_size, max_penalty)


def _distinct_ngrams(items: Sequence[Hashable], size: int) -> int:
    if size == 3:  # the default, spelt out because it is a third faster on short completions
        return len(set(zip(items, items[1:], items[2:], strict=False)))
    return len(set(zip(*[items[start:] for start in range(size)], strict=False))) if size <= len(items) else 0


def _distinct_token_ngrams(ids: Any, size: int) -> int:
    """Pack each n-gram into one integer, sort, and count the changes."""
    if not isinstance(ids, list):
        ids = ids.tolist() if hasattr(ids, "tolist") else list(ids)
    if len(ids) < _WORTH_SORTING + size:
        return _distinct_ngrams(ids, size)
    import numpy as np

    try:
        tokens = np.frombuffer(array.array("I", ids), dtype=np.uintc).astype(np.uint64)
    except OverflowError:  # such as the -100 that marks padding
        return _distinct_ngrams(ids, size)
    base = int(tokens.max()) + 1
    packed, span = tokens, base
    for offset in range(1, size):
        if span * base > 2**64:  # no room for another token, so number the n-grams seen so far from 0
            seen, ranks = np.unique(packed, return_inverse=True)
            packed, span = ranks.astype(np.uint64), len(seen)
        packed, span = packed[:-1] * np.uint64(base) + tokens[offset:], span * base
    packed.sort()
    return 1 + int(np.count_nonzero(packed[1:] != packed[:-1]))
