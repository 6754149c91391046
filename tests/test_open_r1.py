import inspect

import pytest
from support import box

from rewards import open_r1


def test_cosine_keeps_open_r1s_order_and_counts_characters():
    assert list(inspect.signature(open_r1.get_cosine_scaled_reward).parameters)[4] == "max_len"
    reward = open_r1.get_cosine_scaled_reward(-1.0, -0.5, 0.5, 1.0, 20)
    completions = [box("7") + " ", box("7") + " " * 31, box("8") + " "]
    assert reward(completions, ["7"] * 3, completion_ids=[[1]] * 3) == [0.75, 0.5, -0.75]


def test_len_reward_counts_characters_even_given_tokens():
    assert open_r1.len_reward([box("7"), box("7") + "."], ["7", "7"], completion_ids=[[1, 1], [1]]) == [0.5, -0.5]


def test_repetition_counts_lower_cased_words():
    assert open_r1.get_repetition_penalty_reward(2, -0.5)(["a b\nA B a", "a b", "a", ""]) == [-0.25, 0.0, 0.0, 0.0]


def test_repetition_splits_chinese_with_jieba():
    texts = ["这个 这个 这个".replace(" ", ""), "我们喜欢数学"]
    assert open_r1.get_repetition_penalty_reward(2, -1.0, "zh")(texts) == [-0.5, 0.0]
    assert open_r1.get_repetition_penalty_reward(2, -1.0)(texts) == [0.0, 0.0]


@pytest.mark.parametrize(
    ("arguments", "message"), [((2, 1.5), "^max_penalty 1.5 should not be positive$"), ((2, -1, "fr"), "'en', 'zh'")]
)
def test_repetition_checks_its_arguments(arguments, message):
    with pytest.raises(ValueError, match=message):
        open_r1.get_repetition_penalty_reward(*arguments)
