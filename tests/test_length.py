import numpy as np
import pytest
from support import box

from rewards import (
    get_cosine_scaled_reward,
    get_len_reward,
    get_overshoot_punishment,
    get_repetition_penalty_reward,
    get_soft_overlong_punishment,
    len_reward,
)

RIGHT, WRONG = box("7"), box("8")


def ids(*lengths):
    return [[0] * length for length in lengths]


def test_soft_overlong_with_no_soft_stretch():
    assert get_soft_overlong_punishment(10, 0)(ids(10, 11)) == [0.0, -1.0]


def test_overshoot_grows_without_bound():
    assert get_overshoot_punishment(10, penalty_scale=2)(ids(0, 10, 15, 40)) == [0.0, 0.0, -1.0, -6.0]


def test_cosine_runs_from_min_len_to_max_len_and_stays_there():
    reward = get_cosine_scaled_reward(30, min_len=10)
    assert reward([RIGHT] * 5, [7] * 5, ids(0, 10, 20, 30, 60)) == [1.0, 1.0, 0.75, 0.5, 0.5]
    assert reward([WRONG] * 3, [7] * 3, ids(10, 20, 60)) == [-1.0, -0.75, -0.5]


def test_cosine_bounds_may_be_equal_or_out_of_order():
    assert get_cosine_scaled_reward(10, 0.0, -0.5, 1.0, 1.0)([WRONG, RIGHT], [7, 7], ids(0, 4)) == [0.0, 1.0]


def test_text_in_place_of_token_ids_raises():
    with pytest.raises(TypeError, match="token ids"):
        get_overshoot_punishment(10)(["some text"])


def test_len_reward_follows_kimi():
    scores = len_reward([RIGHT] * 4, [7] * 4, completion_ids=ids(1, 2, 9, 10))
    assert scores == pytest.approx([0.5, 0.39, -0.39, -0.5], abs=0.005)


def test_len_reward_never_pays_a_wrong_answer():
    assert len_reward([WRONG, RIGHT, WRONG], [7] * 3, completion_ids=ids(1, 2, 3)) == [0.0, 0.0, -0.5]


def test_the_tokens_of_all_turns_count():
    assert get_overshoot_punishment(4)([[[1, 2, 3], [4, 5, 6]], [[1], []], []]) == [-0.5, 0.0, 0.0]
    assert get_repetition_penalty_reward(1)([[[1, 2], [1, 2]]]) == [-0.5]


@pytest.mark.parametrize(
    "columns",
    [
        {"solution": [7, 7, "7.0", "7.0"]},
        {"problem": list("aabb")},
        {"prompts": ["p"] * 4, "image": [np.zeros(2000), np.zeros(2000), *np.eye(2000)[[999, 999]]]},
        {"prompts": [[{"role": "user", "content": [{"type": "image", "image": name}]}] for name in "aabb"]},
    ],
    ids=["golds", "questions", "images", "images in the prompt"],
)
def test_len_reward_never_compares_different_problems(columns):
    scores = len_reward([RIGHT] * 4, **{"solution": [7] * 4, **columns}, completion_ids=ids(1, 2, 100, 200))
    assert scores == [0.5, -0.5, 0.5, -0.5]


def test_correct_may_be_any_reward_whose_top_value_means_right():
    def polite(completions, **kwargs):
        return [1.0 if "please" in text else 0.5 for text in completions]

    assert get_cosine_scaled_reward(10, correct=polite)(["please", "now"], completion_ids=ids(0, 0)) == [1.0, -1.0]
    texts = ["<answer>7</answer>", "<answer>8</answer>", RIGHT * 9]
    assert get_len_reward("correctness_reward")(texts, answer=[7] * 3) == [0.5, 0.0, -0.5]


def test_len_reward_is_zero_when_all_are_equally_long():
    assert len_reward([RIGHT, WRONG], [7, 7]) == [0.0, 0.0]


def test_len_reward_compares_only_within_a_prompt_and_gold():
    prompts = [[{"role": "user", "content": text}] for text in "ababaa"]
    completions, golds = [RIGHT] * 4 + [WRONG] * 2, [7] * 4 + [8] * 2
    scores = len_reward(completions, golds, prompts=prompts, completion_ids=ids(1, 100, 2, 200, 50, 60))
    assert scores == [0.5, 0.5, -0.5, -0.5, 0.5, -0.5]
