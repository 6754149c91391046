import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rewards import get_repetition_penalty_reward


@given(st.sampled_from([2, 50_000, 2**31, 2**40]), st.integers(1, 9), st.integers(0, 400), st.randoms())
def test_counts_exactly_whatever_the_vocabulary_and_n(vocabulary, n, length, random):
    tokens = [random.randrange(vocabulary) for _ in range(3)]
    ids = random.choices(tokens, k=length)
    ngrams = [tuple(ids[at : at + n]) for at in range(length - n + 1)]
    expected = -(1 - len(set(ngrams)) / len(ngrams)) if ngrams else 0.0
    assert get_repetition_penalty_reward(n)([ids]) == [expected]


@pytest.mark.parametrize("convert", [list, tuple, np.array])
def test_takes_any_sequence_and_negative_ids(convert):
    assert get_repetition_penalty_reward(1)([convert([-100, 1] * 100)]) == [-0.99]
