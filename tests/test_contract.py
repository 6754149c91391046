"""What every reward promises, held against every entry of the registry."""

import copy
import json
import math
import pickle
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from cases.degenerate import ANSWERS, TEXTS
from hypothesis import given, settings
from hypothesis import strategies as st
from support import CASES, PIECES, fence, stdin_tests

import rewards
from rewards import REWARD_FUNCS_REGISTRY, open_r1

REWARDS = {
    **REWARD_FUNCS_REGISTRY,
    "overshoot": rewards.get_overshoot_punishment(10),
    "tags": rewards.get_format_reward(["think", "answer"]),
    "open_r1.cosine": open_r1.get_cosine_scaled_reward(),
    "open_r1.repetition": open_r1.get_repetition_penalty_reward(3, -1.0),
    "open_r1.length": open_r1.len_reward,
}
ANSWER = f"<answer>\n{fence('print(12)')}\n\\boxed{{12}}\n</answer>"
SAMPLES = [f"<think>\n1. a\n2. b\n</think>\n{ANSWER}", r"\boxed{13}", "", "a b c " * 30]

pytestmark = pytest.mark.parametrize("reward", REWARDS.values(), ids=REWARDS)


def batch(completions, **changes):
    size = len(completions)
    return {
        "completions": completions,
        "completion_ids": [[row % 3] * (5 + 700 * row) for row in range(size)],
        "solution": ["12"] * size,
        "verification_info": [stdin_tests(("", "12"))] * size,
        **changes,
    }


def test_gives_one_float_in_its_range_for_each_row(reward):
    scores = reward(**batch(SAMPLES))
    assert [type(score) for score in scores] == [float] * len(SAMPLES)
    assert all(reward.facts.low <= score <= reward.facts.high for score in scores)


def test_an_empty_batch_gives_an_empty_list(reward):
    assert reward(**batch([])) == []


def test_needs_only_what_it_declares_and_ignores_the_rest(reward):
    full = batch(SAMPLES)
    needed = {name for need in reward.facts.needs for name in need.split("|")}
    least = {name: rows for name, rows in full.items() if name in needed | {"completions", "completion_ids"}}
    extras = {"prompts": ["p"] * 4, "name": list("abcd"), "level": [1] * 4, "trainer_state": object(), "unit": None}
    assert reward(**least) == reward(**full, **extras)


def test_takes_its_originals_positional_order(reward):
    full = batch(SAMPLES)
    first = "completion_ids" if reward.facts.needs == ("completion_ids",) else "completions"
    others = {name: rows for name, rows in full.items() if name != first}
    assert reward(full[first], **others) == reward(**full)


def test_does_not_change_its_arguments(reward):
    given = batch([[{"role": "assistant", "content": text}] for text in SAMPLES])
    before = copy.deepcopy(given)
    reward(**given)
    assert given == before


@pytest.mark.parametrize(
    "shape",
    [
        lambda text: [{"role": "assistant", "content": text}],
        lambda text: [{"content": text}],
        lambda text: [{"role": "assistant", "content": [{"type": "text", "text": text}, {"type": "image"}]}],
        lambda text: [{"role": "assistant", "content": text, "reasoning_content": None, "tool_calls": None}],
        lambda text: [
            {"role": "assistant", "content": SAMPLES[0]},
            {"content": text},
            {"role": "tool", "content": ANSWER},
        ],
    ],
    ids=["chat", "no role", "blocks", "null fields", "tools"],
)
def test_each_shape_scores_like_plain_text(reward, shape):
    assert reward(**batch([shape(text) for text in SAMPLES])) == reward(**batch(SAMPLES))


def test_parsed_reasoning_scores_like_the_text_that_was_generated(reward):
    parsed = [[{"reasoning_content": "1. a\n2. b", "content": ANSWER}], [{"thinking": r"\boxed{12}", "content": ""}]]
    generated = [SAMPLES[0], "<think>\n\\boxed{12}"]
    if reward.__name__ == "prefilled_think_format_reward":
        generated = [text.removeprefix("<think>") for text in generated]
    assert reward(**batch(parsed)) == reward(**batch(generated))


def test_takes_everything_that_trl_was_seen_to_pass(reward):
    setups = json.loads((CASES / "trl_completion_shapes.json").read_text(encoding="utf-8"))
    completions = [case["completion"] for cases in setups.values() for case in cases]
    assert all(math.isfinite(score) for score in reward(**batch(completions)))


def test_pickles_with_its_name_and_has_a_readable_repr(reward):
    twin = pickle.loads(pickle.dumps(reward))
    assert twin(**batch(SAMPLES)) == reward(**batch(SAMPLES))
    assert twin.__name__ == reward.__name__
    assert reward.__name__ in repr(reward)


def test_gives_the_same_values_in_every_thread(reward):
    with ThreadPoolExecutor(4) as threads:
        results = list(threads.map(lambda _: reward(**batch(SAMPLES)), range(4)))
    assert results == [reward(**batch(SAMPLES))] * 4


def test_a_collapsed_policy_gets_a_number(reward):
    texts = [completion for _, _, completion, _ in ANSWERS] + TEXTS
    assert all(math.isfinite(score) for score in reward(**batch(texts)))


@settings(max_examples=15)
@given(st.lists(st.text() | st.lists(st.sampled_from(PIECES)).map("".join), max_size=6))
def test_no_text_raises_or_gives_none(reward, texts):
    assert [type(score) for score in reward(**batch(texts))] == [float] * len(texts)


def test_a_missing_or_short_column_raises_and_names_itself(reward):
    for need in reward.facts.needs or ["completions"]:
        name = next(name for name in need.split("|") if name in batch(SAMPLES))
        with pytest.raises(TypeError, match=name):
            reward(**{key: rows for key, rows in batch(SAMPLES).items() if key != name})
        if name != "completions":
            with pytest.raises(ValueError, match=r"4 completions but .* 3 rows"):
                reward(**batch(SAMPLES, **{name: batch(SAMPLES)[name][:3]}))


def test_a_fault_of_the_data_gives_none_for_that_row_only_and_one_warning(reward, recwarn):
    tests = [stdin_tests(("", "12")), stdin_tests(), stdin_tests(("", "12")), None]
    broken = batch(SAMPLES, solution=["12", "", "12", None], verification_info=tests)
    scores = reward(**broken)
    reward(**broken)
    grades = any(re.search("solution|verification", need) for need in reward.facts.needs)
    assert [score is None for score in scores] == [False, grades, False, grades]
    assert len([w for w in recwarn if w.category is rewards.RewardsWarning]) == grades


def test_logs_one_storable_value_for_each_row_under_its_own_name(reward):
    columns, metrics = {}, {}
    reward(**batch([*SAMPLES, "\\boxed{\ud83d}"]), log_extra=columns.__setitem__, log_metric=metrics.__setitem__)
    for column, values in columns.items():
        assert column.startswith(reward.__name__ + "/") != (reward is rewards.accuracy_reward)
        assert len([value.encode() for value in values]) == 5
    assert sum(metrics.values()) == pytest.approx(1.0 if columns else 0.0)
