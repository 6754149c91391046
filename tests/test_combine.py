"""Rewards made of rewards, and a user's own grader."""

import json
import sys
from functools import partial, wraps

import pytest
from support import ROOT, box, fence, stdin_tests

from examples.countdown import Countdown, countdown_reward
from rewards import (
    ConfigError,
    RewardsWarning,
    accuracy_reward,
    get_gated_reward,
    get_reward_funcs,
    get_routed_reward,
    get_scaled_reward,
    get_weighted_reward,
    read_reply,
    verifiable_reward,
)
from rewards._apps.cli import main

THINK = "<think>a</think>"
needs_sandbox = pytest.mark.skipif(sys.platform != "linux", reason="the sandbox needs Linux")


def longest(completions, log_extra=None, **kwargs):
    """Like many rewards of users', it cannot take an empty batch."""
    if log_extra:
        log_extra("size", [len(text) for text in completions])
    size = max(map(len, completions))
    return [float(len(text) == size) for text in completions]


def logs_of(reward, *arguments, **keywords):
    columns, metrics = {}, {}
    reward(*arguments, **keywords, log_extra=columns.__setitem__, log_metric=metrics.__setitem__)
    return columns, metrics


def test_a_route_is_an_exact_key_then_a_glob_then_the_default():
    reward = get_routed_reward({"a*": "accuracy", "ab": longest}, by="meta.kind", default="think_format_reward")
    meta = [{"kind": kind} for kind in ("aime", "ab", "ab", "other", None)]
    texts = [box("1"), "x", "xx", THINK, "no"]
    assert reward(texts, meta=meta, solution=[1, *[None] * 4]) == [1.0, 0.0, 1.0, 1.0, 0.0]


def test_an_unknown_route_raises_and_lists_the_keys():
    with pytest.raises(ValueError, match="'chess': the keys are math, aime"):
        get_routed_reward({"math": "accuracy", "aime": "accuracy"})(["x"], data_source=["chess"], solution=[1])


def test_a_router_logs_the_same_columns_whichever_parts_get_rows():
    reward = get_routed_reward({"a": "accuracy", "b": longest, "c": "code"}, name="mix")
    both, metrics = logs_of(reward, [box("1"), "xyz"], data_source=["a", "b"], solution=[1, None])
    one, _ = logs_of(reward, [box("1")], data_source=["a"], solution=[1])
    assert both.keys() == one.keys()
    assert (both["mix/reason"], both["mix/size"]) == (["correct", ""], ["", "3"])
    assert metrics["mix/accuracy_reward/reason/correct"] == 1.0


def test_a_weighted_sum_is_none_only_if_every_part_is():
    reward = get_weighted_reward(["accuracy", "think_format_reward"], [2, 0.5])
    assert reward([THINK + box("1"), THINK, ""], solution=[1, None, None]) == [2.5, 0.5, 0.0]
    assert get_weighted_reward(["accuracy"])(["x"], solution=[None]) == [None]


def test_parts_with_one_name_log_apart():
    reward = get_weighted_reward([accuracy_reward, partial(accuracy_reward, rel_tol=0.1), longest], name="sum")
    columns, _ = logs_of(reward, [box("1.05")], solution=[1])
    assert (columns["sum/accuracy_reward/reason"], columns["sum/accuracy_reward_2/reason"]) == (["wrong"], ["correct"])
    assert "sum/longest/size" in columns


def test_a_gate_opens_only_at_the_top_value():
    reward = get_gated_reward("think_format_reward", when="correctness_reward", otherwise=-1)
    texts = [THINK + "<answer>1</answer>", "<answer>1</answer>", THINK + "<answer>2</answer>", THINK]
    assert reward(texts, answer=[1, 1, 1, None]) == [1.0, 0.0, -1.0, None]


def test_by_default_failing_a_gate_never_beats_passing_it():
    texts = [box("7"), "So it is " + box("7"), "Well then, so it is " + box("7"), ""]
    *right, empty = get_gated_reward("length", when="accuracy")(texts, solution=[7] * 4)
    assert empty == -0.5 == min(right) < max(right)
    assert get_gated_reward(longest, when="accuracy")([""], solution=[7]) == [0.0]


def test_gating_a_reward_with_no_lowest_value_needs_otherwise():
    unbounded = {"get_overshoot_punishment": {"max_length": 2}}
    with pytest.raises(ValueError, match="pass `otherwise`"):
        get_gated_reward(unbounded, when="accuracy")
    assert get_gated_reward(unbounded, "accuracy", -9)([""], solution=[7], completion_ids=[[]]) == [-9.0]


def test_each_route_has_its_own_top_value():
    reward = get_gated_reward("think_format_reward", get_routed_reward({"a": "accuracy", "b": "correctness_reward"}))
    assert reward([THINK + "<answer>1</answer>"] * 2, data_source=["a", "b"], solution=[1, 1]) == [1.0, 1.0]


def test_a_sum_is_at_its_top_where_the_parts_that_apply_are():
    reward = get_gated_reward(
        "think_format_reward", when=get_weighted_reward(["accuracy", "instruction_reward"], [2, 1])
    )
    replies = ["<think>a</think>" + text for text in (box("7"), box("8"), "Fine by me, yes.", "Fine by me now.")]
    told = {"instruction_id_list": [None, None, *[["punctuation:no_comma"]] * 2], "kwargs": [None, None, [{}], [{}]]}
    assert reward(replies, solution=[7, 7, None, None], **told) == [1.0, 0.0, 0.0, 1.0]


def test_scaling():
    texts = ["<answer>1</answer>", "", ""]
    assert get_scaled_reward("correctness_reward", -1, 1)(texts, answer=[1, 1, None]) == [1.0, -1.0, None]
    assert get_scaled_reward(longest, 2, 4)(["a", "bb"]) == [2.0, 4.0]
    with pytest.warns(RewardsWarning, match="from 0.0 to 1.0, but got 7"):
        get_scaled_reward(lambda completions: [7.0], 0, 1)(["a"])


def test_a_part_may_be_asynchronous_and_a_wrapper_of_ours_is_not_bypassed():
    async def later(completions):
        return [0.25] * len(completions)

    @wraps(accuracy_reward)
    def doubled(*arguments, **keywords):
        return [2 * score for score in accuracy_reward(*arguments, **keywords)]

    assert get_weighted_reward([later, doubled])([box("1")], solution=[1]) == [2.25]


def test_nested_entries_from_yaml_may_name_the_files_own_keys(tmp_path):
    (tmp_path / "rewards.yaml").write_text(
        """
tidy: {from: get_gated_reward, reward: think_format_reward, when: accuracy}
accuracy: {rel_tol: 0.1}
all:
  from: get_routed_reward
  routes:
    "math*": {from: get_scaled_reward, reward: accuracy, low: -1, high: 1}
  default: {get_weighted_reward: {rewards: [tidy, {accuracy: {rel_tol: 0.01}}], weights: [0.5, 2]}}
"""
    )
    batch = {"completions": [THINK + box("1.05")] * 2, "solution": [1, 1], "data_source": ["math500", "other"]}
    scores = {reward.__name__: reward(**batch) for reward in get_reward_funcs(tmp_path / "rewards.yaml")}
    assert scores == {"tidy": [1.0, 1.0], "accuracy_reward": [1.0, 1.0], "all": [1.0, 0.5]}


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"get_routed_reward": {"routes": ["accuracy"]}}, "must map values"),
        ({"get_routed_reward": {"routes": {"a": "acuracy"}}}, "Did you mean 'accuracy'"),
        ({"get_weighted_reward": {"rewards": ["accuracy"], "weights": [1, 2]}}, "1 rewards but 2"),
        ({"get_weighted_reward": {"rewards": "accuracy"}}, "must be a list"),
        ({"get_scaled_reward": {"reward": "accuracy", "low": 1, "high": 0}}, "must be below"),
        ({"loop": {"from": "get_scaled_reward", "reward": "loop", "low": 0, "high": 1}}, "no reward named 'loop'"),
        ({"mine": {"from": "examples.countdown.Countdown", "use_all": "no"}}, "true or false"),
        ({"examples.countdown.countdown_reward": {"use_al": False}}, "Did you mean 'use_all'"),
    ],
    ids=str,
)
def test_a_bad_entry_names_the_fix(entry, message):
    with pytest.raises(ConfigError, match=message):
        get_reward_funcs([entry])


@needs_sandbox
@pytest.mark.parametrize("column", ["solution", "answer", "ground_truth", "reward_model"])
def test_verifiable_goes_by_the_reference_and_never_by_the_reply(column):
    tests = json.dumps({"inputs": [""], "outputs": ["4"]})
    references = ["4", "4", tests, tests, stdin_tests(("", "4")), ["assert f() == 4"]]
    texts = [box("4"), fence("print(4)"), fence("print(4)"), box(tests), fence("print(4)"), fence("f = lambda: 4")]
    cells = [{"ground_truth": reference} for reference in references] if column == "reward_model" else references
    assert verifiable_reward(texts, **{column: cells}) == [1.0, 0.0, 1.0, 0.0, 1.0, 1.0]


@needs_sandbox
def test_verifiable_prefers_tests_to_a_reference_solution_and_passes_options_on():
    columns = {"solution": ["9.81", "print(4)", ["1", "2"]], "test_list": [None, ["assert f() == 4"], None]}
    texts = [box("9.8"), box("print(4)"), box("1")]
    assert verifiable_reward(texts, **columns, rel_tol=0.01) == [1.0, 0.0, None]
    assert logs_of(verifiable_reward, texts, **columns)[0]["verifiable_reward/family"] == [
        "accuracy",
        "code",
        "accuracy",
    ]


def test_a_reply_keeps_the_tool_calls_of_every_turn():
    calls = [
        {"type": "function", "function": {"name": "add", "arguments": '{"a": 1}'}},
        {"name": "neg", "arguments": {}},
    ]
    turns = [{"role": "assistant", "tool_calls": [call], "reasoning_content": "Hm."} for call in calls]
    reply = read_reply([turns[0], {"role": "tool", "content": "1"}, turns[1]])
    assert reply.tool_calls == [{"name": "add", "arguments": {"a": 1}}, {"name": "neg", "arguments": {}}]
    assert (reply.reasoning, reply.final, reply.finished) == ("Hm.", "", True)


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("(6 - 2) * 3 = 12", 1.0),
        ("6 * 2", 0.0),
        ("6 + 3 + 3", 0.0),
        ("6 + 2 + 3 = 12", 0.0),
        ("6 ** 2 / 3", 0.0),
        ("6 / (3 - 3)", 0.0),
        ("__import__('os')", 0.0),
        ("1</answer><answer>(6 - 2) * 3", 0.0),
    ],
)
def test_countdown(answer, expected):
    assert countdown_reward([f"<answer>{answer}</answer>"], nums=[[6, 2, 3]], target=[12]) == [expected]


def test_countdown_takes_its_option():
    assert Countdown(use_all=False)(["<answer>6 * 2</answer>"], nums=[[6, 2, 3]], target=[12]) == [1.0]


def test_countdown_works_in_every_verb(tmp_path, monkeypatch, capsys):
    (tmp_path / "rewards.yaml").write_text("countdown: {from: examples.countdown.Countdown}")
    monkeypatch.setenv("REWARDS_CONFIG", str(tmp_path / "rewards.yaml"))

    def report(*arguments):
        main([*arguments, "--json"])
        return json.loads(capsys.readouterr().out)

    data, chosen = str(ROOT / "examples" / "countdown.jsonl"), "--reward=countdown"
    assert report("list")["countdown"] == {"low": 0.0, "high": 1.0, "needs": [["nums"], ["target"]]}
    assert report("score", data, chosen)["rewards"]["countdown"]["reasons"] == {
        "correct": 2,
        "wrong": 1,
        "wrong_numbers": 1,
    }
    assert report("check", data, chosen)["ok"]
    assert report("probe", chosen, "--reward=accuracy", "--reward=format:0.1")["ok"]
    (tmp_path / "bad.jsonl").write_text('{"nums": [1, 2], "target": "three"}')
    assert "three" in report("check", str(tmp_path / "bad.jsonl"), chosen)["row_faults"][0]["fault"]
