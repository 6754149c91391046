"""Penalties for a completion that repeats itself."""

import array
import functools
import itertools
import re
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from ._core.batch import Batch
from ._core.columns import TOKEN_IDS
from ._core.measure import Measure
from ._core.options import Count
from ._core.ready import factory
from ._core.trainer import tokenizer_of
from ._runtime.loading import loading

_WORTH_SORTING = 128  # tokens; below this, numpy's overhead outweighs a set of tuples


@dataclass(frozen=True)
class RepetitionPenalty(Measure):
    ngram_size: Count = 3
    max_penalty: float = -1.0

    columns: ClassVar[Sequence[str]] = (TOKEN_IDS,)
    _positional: ClassVar[Sequence[str]] = (TOKEN_IDS,)
    _default_name = "repetition_penalty_reward"

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.max_penalty > 0:
            raise ValueError(f"max_penalty {self.max_penalty} should not be positive")

    @property
    def range(self) -> tuple[float, float]:
        return self.max_penalty, 0.0

    def measure(self, batch: Batch) -> list[float]:
        return [self.penalty(len(ids), _distinct_token_ngrams(ids, self.ngram_size)) for ids in _own_tokens(batch)]

    def penalty(self, length: int, distinct: int) -> float:
        total = length - self.ngram_size + 1
        return (1 - distinct / total) * self.max_penalty if distinct < total else 0.0


REPETITION_PENALTY = RepetitionPenalty()


@factory
def get_repetition_penalty_reward(
    ngram_size: int = 3, max_penalty: float = -1.0, *, name: str | None = None
) -> RepetitionPenalty:
    """Build a penalty for a completion that repeats n-grams of tokens.

    In a list of messages, only the policy's own tokens count. From Yeo et al. (2025, arXiv:2502.03373).

    Args:
        ngram_size: The number of tokens in an n-gram.
        max_penalty: The score that a completion approaches as it repeats itself more. It must not be positive.
        name: The name of this reward in the trainer's logs.

    Returns:
        A reward function that takes `completion_ids`. It gives each completion `(1 - distinct / total) * max_penalty`,
        counted in n-grams.

    >>> get_repetition_penalty_reward(ngram_size=2)([[4, 5, 6], [4, 5, 4, 5, 4]])
    [0.0, -0.5]
    """
    return RepetitionPenalty(**locals())


def _own_tokens(batch: Batch) -> list[Any]:
    """Return each row's tokens without those of tools, whose output is not the policy's repetition.

    With a trainer, the policy's text is tokenised again. Without one, the whole group is counted in words.
    """
    rows = batch.token_ids
    if not any(mixed := batch.has_foreign_tokens()):
        return rows
    if batch.trainer is not None:
        encode = functools.partial(tokenizer_of(batch.trainer).encode, add_special_tokens=False)
        texts = (reply.own_text.encode(errors="replace").decode() for reply in batch.replies)
        return [encode(text) if is_mixed else ids for ids, text, is_mixed in zip(rows, texts, mixed, strict=True)]
    groups = batch.groups()
    in_words = set(itertools.compress(groups, mixed))
    return [
        word_ids(reply.own_text) if group in in_words else ids
        for ids, reply, group in zip(rows, batch.replies, groups, strict=True)
    ]


def word_ids(text: str) -> list[int]:
    """Number the words and signs of a text, to stand in for its tokens. Each Chinese or Japanese character is one."""
    numbers: dict[str, int] = {}
    return [numbers.setdefault(word, len(numbers)) for word in re.findall(r"[^\W\u3040-\u9fff]+|\S", text)]


def distinct_ngrams(items: Sequence[Hashable], size: int) -> int:
    if size == 3:  # the default, spelt out because it is a third faster on short completions
        return len(set(zip(items, items[1:], items[2:], strict=False)))
    return len(set(zip(*[items[start:] for start in range(size)], strict=False))) if size <= len(items) else 0


def _distinct_token_ngrams(ids: Any, size: int) -> int:
    """Count the distinct n-grams of tokens. For speed, each is packed into one integer, and those are sorted."""
    if len(ids) < _WORTH_SORTING + size:
        return distinct_ngrams(ids, size)
    with loading:
        import numpy as np

    try:
        tokens = np.frombuffer(array.array("I", ids), dtype=np.uintc).astype(np.uint64)
    except OverflowError:  # such as the -100 that marks padding
        return distinct_ngrams(ids, size)
    base = int(tokens.max()) + 1
    packed, span = tokens, base
    for offset in range(1, size):
        if span * base > 2**64:  # no room for another token, so number the n-grams seen so far from 0
            seen, ranks = np.unique(packed, return_inverse=True)
            packed, span = ranks.astype(np.uint64), len(seen)
        packed, span = packed[:-1] * np.uint64(base) + tokens[offset:], span * base
    packed.sort()
    return 1 + int(np.count_nonzero(packed[1:] != packed[:-1]))
