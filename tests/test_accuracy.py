import json
from functools import partial
from unittest.mock import ANY

import numpy as np
import pytest
from support import CASES, box

from rewards import (
    RewardsWarning,
    Verdict,
    accuracy_reward,
    correctness_reward,
    extract_answer,
    get_accuracy_reward,
    grade,
    reasoning_accuracy_reward,
    think_format_reward,
)

SHAPES = json.loads((CASES / "trl_completion_shapes.json").read_text(encoding="utf-8"))
# For each set-up: accuracy_reward, reasoning_accuracy_reward and think_format_reward on its cases, with the gold 12.
EXPECTED = {
    "chat": ("1011110", "1001010", "1001100"),
    "plain": ("10", "10", "10"),
    "qwen3": ("10", "10", "10"),
    "qwen3 parsed": ("1011010", "1000010", "1000010"),
    "qwen3 enable_thinking=False": ("11", "00", "00"),
    "qwen3.5 prefill": ("101", "100", "000"),
    "qwen3.5 prefill parsed": ("100", "100", "100"),
    "r1 prefill": ("101", "100", "000"),
    "r1 prefill parsed": ("101", "100", "100"),
    "think tags are special tokens": ("10", "00", "00"),
    "gpt-oss": ("10", "10", "00"),
    "gpt-oss parsed": ("10", "10", "10"),
    "gemma4 parsed": ("10", "10", "10"),
    "tools": ("1011", "1011", "1011"),
    "tools, no iterations left": ("00", "00", "11"),
    "content blocks prompt": ("10", "10", "10"),
    "tool returns blocks": ("11", "00", "00"),
}


@pytest.mark.parametrize("setup", SHAPES)
def test_what_trl_hands_over(setup):
    completions = [case["completion"] for case in SHAPES[setup]]
    scores = (
        reward(completions, solution=[12] * len(completions))
        for reward in (accuracy_reward, reasoning_accuracy_reward, think_format_reward)
    )
    assert tuple("".join(str(int(score)) for score in row) for row in scores) == EXPECTED[setup]


def test_reasoning_that_is_also_in_the_content_is_not_put_back_twice():
    message = {"reasoning_content": "3*4", "content": "<think>\n3*4\n</think>\n12"}
    assert think_format_reward([[message]]) == [1.0]


def test_reads_answer_only_where_solution_is_of_no_use():
    assert accuracy_reward([box("1")], answer=["1"]) == [1.0]
    assert accuracy_reward([box("1")], solution=["2"], answer=["1"]) == [0.0]
    assert accuracy_reward([box("1")] * 3, solution=[None, "see the proof", ""], answer=[1, 1, 2]) == [1.0, 1.0, 0.0]


@pytest.mark.parametrize(
    "reference",
    [
        '{"inputs": ["1"], "outputs": ["2"]}',
        "{'target': ['Paris']}",
        '[{"name": "add", "arguments": {"a": 1}}]',
        '["assert f(1) == 2"]',
        ["assert f(1) == 2"],
        {"type": "object"},
    ],
    ids=str,
)
def test_another_familys_reference_is_no_gold(reference, recwarn):
    assert grade(box(str(reference)), reference) == Verdict(None, "bad_gold", ANY)
    assert "for another reward" in str(recwarn[0].message)


def test_a_single_value_is_an_option_and_a_list_is_a_column():
    assert partial(accuracy_reward, rel_tol=0.01)([box("9.8")], ["9.81"]) == [1.0]
    assert accuracy_reward([box("9.8")], ["9.81"], rel_tol=[0.01]) == [0.0]
    assert accuracy_reward([box("1")], ["1"], reasoning_delimiters=["END"]) == [0.0]
    with pytest.raises(ValueError, match="rel_tol"):
        accuracy_reward([box("1")], ["1"], rel_tol=5)


def test_a_named_column_is_never_replaced_by_another():
    reward = get_accuracy_reward(column="target")
    assert reward([box("1")], solution=["2"], target=["1"]) == [1.0]
    with pytest.raises(TypeError, match="`target` column"):
        reward(completions=[box("1")], solution=["1"], prompts=["p"])


def test_takes_arrays_and_tuples():
    assert accuracy_reward(np.array([box("1"), box("2")]), (1, 3)) == [1.0, 0.0]


@pytest.mark.parametrize(
    ("completions", "solution", "message"),
    [(box("1"), ["1"], r"completions=\[...\]"), ([box("1")], "1", r"solution=\[...\]"), ([None], ["1"], "NoneType")],
)
def test_a_callers_slip_raises(completions, solution, message):
    with pytest.raises(TypeError, match=message):
        accuracy_reward(completions, solution)


def test_one_warning_for_each_cause():
    with pytest.warns(RewardsWarning) as caught:
        accuracy_reward([""] * 4, ["", None, "no idea at all", "ask the teacher"])
    assert [str(warning.message).rpartition(": ")[2][:12] for warning in caught] == ["it is missin", "it is prose "]


def test_logs_trls_columns_and_the_share_of_each_reason():
    columns, metrics = {}, {}
    accuracy_reward([box("1/2"), "?"], ["$0.5$", 3], log_extra=columns.__setitem__, log_metric=metrics.__setitem__)
    assert columns == {
        "solution": ["$0.5$", "3"],
        "gold_parsed": ["0.5", "3"],
        "answer_parsed": ["1/2", ""],
        "reason": ["correct", "no_answer"],
    }
    assert (metrics["accuracy_reward/reason/correct"], metrics["accuracy_reward/reason/wrong"]) == (0.5, 0.0)


def test_a_batch_that_is_changed_in_place_is_graded_again():
    completions, golds = [[{"content": box("1")}]], ["1"]
    assert accuracy_reward(completions, golds) == [1.0]
    completions[0][0]["content"] = box("2")
    assert accuracy_reward(completions, golds) == [0.0]
    golds[0] = "2"
    assert accuracy_reward(completions, golds) == [1.0]


def test_a_verdict_is_frozen_and_shows_an_answer_as_text():
    verdict = grade(box("<script>$x$\x1b"), "1")
    assert r"<code>&lt;script&gt;$x$\x1b</code>" in verdict._repr_html_()
    with pytest.raises(AttributeError):
        verdict.reward = 1.0


@pytest.mark.parametrize(
    ("completion", "gold", "expected"),
    [
        ("<answer>\n1,250\n</answer>", "1250", 2.0),
        ("<answer>$18.00</answer>", "9*2=18\n#### 18", 2.0),
        ("<answer>3</answer><answer>18</answer>", 18, 2.0),
        ("<answer>18</answer><answer>3</answer>", 18, 0.0),
        ("<answer>18</answer><answer></answer>", 18, 0.0),
        ("<answer>1,8</answer>", 18, 0.0),
        ("<answer>18", 18, 0.0),
        (box("18"), 18, 0.0),
        ("<answer>18</answer>", "", None),
    ],
)
def test_correctness_reward(completion, gold, expected):
    assert correctness_reward([completion], [gold]) == [expected]


@pytest.mark.parametrize(
    ("text", "expected"),
    [("<answer>1</answer> <answer> $2,000 </answer>", "2000"), ("<answer>1</answer><answer>2", "1"), ("2", "")],
)
def test_extract_answer(text, expected):
    assert extract_answer(text) == expected
