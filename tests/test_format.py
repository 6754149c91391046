import pytest

from examples import unsloth_qwen3
from rewards import (
    RewardsWarning,
    format_reward,
    get_code_format_reward,
    get_format_reward,
    get_think_format_reward,
    reasoning_format_reward,
    reasoning_steps_reward,
    tag_count_reward,
    think_format_reward,
)
from rewards.audit import probe

GOOD = "<think>\nwork\n</think>\n<answer>\n12\n</answer>"


def test_a_plain_prompt_can_supply_the_opening_tag():
    prompts = ["Q <think>\n", "Q <think>\n", "Q"]
    assert think_format_reward(["a</think>b", "<think>a</think>b", "a</think>b"], prompts=prompts) == [1.0, 0.0, 0.0]


def test_prefilled_wants_the_tag_closed_and_not_opened_again():
    parsed = [{"reasoning_content": "a", "content": "b"}]
    completions = ["a</think>b", parsed, "a", "<think>a</think>b", "a</think><think>b"]
    assert get_think_format_reward(prefilled=True)(completions) == [1.0, 1.0, 0.0, 0.0, 0.0]


def test_warns_once_when_a_batch_only_closes_the_tag(recwarn):
    think_format_reward(["a</think>b", "<think>a</think>b"])
    think_format_reward(["a", "b"])
    assert not recwarn
    with pytest.warns(RewardsWarning, match="prefilled_think_format_reward") as caught:
        think_format_reward(["a</think>b", "c</think>d", "cut off"])
        think_format_reward(["a</think>b"])
    assert len(caught) == 1


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (GOOD, 1.0),
        (f"\n{GOOD}\n", 1.0),
        (GOOD.replace("</think>\n", "</think>\n\n"), 1.0),
        (GOOD.replace("work", "a < b\n\nc"), 1.0),
        (GOOD + "\nThanks!", 0.0),
        ("Sure.\n" + GOOD, 0.0),
        (GOOD + "\n<answer>\n13\n</answer>", 0.0),
        (GOOD.replace("work", "<think>"), 1.0),
        (GOOD.replace("work", "<answer>1</answer>"), 1.0),
        (GOOD.replace("work", "</think>"), 0.0),
        (GOOD.replace("12", "<think>"), 0.0),
        (GOOD + "<|im_end|>\n<|endoftext|>", 1.0),
        (GOOD.replace("</think>\n", "</think>\nSo\n"), 0.0),
        (GOOD.replace("</think>\n", "</think>"), 0.0),
        (GOOD.replace("\n12\n", "12"), 0.0),
        ("<answer>\n12\n</answer>\n<think>\nwork\n</think>", 0.0),
    ],
)
def test_format_reward(text, expected):
    assert format_reward([text]) == [expected]


def test_pairs_of_marks_whole_or_in_part():
    tags = [("<start_working_out>", "<end_working_out>"), "SOLUTION"]
    rest = "3*4<end_working_out><SOLUTION>12</SOLUTION>"
    texts = ["<start_working_out>" + rest, rest, rest + "<SOLUTION>13</SOLUTION>", "12"]
    assert get_format_reward(tags)(texts) == [1.0, 0.0, 0.0, 0.0]
    assert get_format_reward(tags, 2, partial=True)(texts) == [2.0, 1.5, 0.5, 0.0]
    prefilled = get_format_reward(tags, partial=True, prefilled=True)
    assert prefilled(texts) == prefilled(texts, prompts=["Go.<start_working_out>"] * 4) == [0.75, 1.0, 0.5, 0.25]


def test_a_tag_that_is_part_of_another_is_refused():
    with pytest.raises(ValueError, match="'```' is part of '```python'"):
        get_format_reward([("```python", "```")])
    assert get_format_reward(["answer", "final_answer"])(["<answer>1</answer><final_answer>1</final_answer>"]) == [1.0]


def test_the_unsloth_example_ranks_replies_and_passes_probe():
    scores = [reward(unsloth_qwen3.COMPLETIONS, answer=["12"] * 5) for reward in unsloth_qwen3.reward_funcs]
    assert scores == [[1.0, 1.0, 1.0, 0.5, 0.25], [1.0, 0.0, 0.0, 0.0, 0.0]]
    assert probe(unsloth_qwen3.reward_funcs).ok


def test_any_sequence_of_blocks():
    texts = ["<a>1</a><b></b>\n<c>3</c>", "<a>1</a><c>3</c>", "<a><b></b></a><c></c>", "<b></b><a></a><c></c>"]
    assert get_format_reward(["a", "b", "c"], reward=0.3)(texts) == [0.3, 0.0, 0.0, 0.0]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x <reasoning>a\nb</reasoning>\n<answer>1</answer> y", 0.5),
        ("<reasoning>a</reasoning> so <answer>1</answer>", 0.0),
        ("<reasoning>a</reasoning><answer>1", 0.0),
        ("</reasoning><answer>1</answer><reasoning>", 0.0),
    ],
)
def test_reasoning_format_reward(text, expected):
    assert reasoning_format_reward([text]) == [expected]


def test_tag_count_reward():
    assert tag_count_reward([GOOD, GOOD[8:], GOOD + "\n</answer>", GOOD * 2, ""]) == [1.0, 0.75, 0.75, 0.0, 0.0]


@pytest.mark.parametrize(
    ("text", "steps"),
    [
        ("Step 1: a Step 2: b", 2),
        ("1. a\n2. b\n3. c\n4. d", 3),
        ("- a\n* b", 2),
        ("First, a. Next, b. Finally, c.", 3),
        ("3.14 is pi\n2.71 is e", 0),
        ("**Bold**\n---\n-5 is negative", 0),
        ("a - b * c", 0),
    ],
)
def test_reasoning_steps_reward(text, steps):
    assert reasoning_steps_reward([text]) == [steps / 3]


@pytest.mark.parametrize(
    ("answer", "language", "expected"),
    [
        ("Here:\n```python\nx = 1\n```", None, 1.0),
        ("```python\n\n```", None, 0.0),
        ("```python\nx = 1", None, 0.0),
        ("```cpp\nint x;\n```", None, 0.0),
        ("```cpp\nint x;\n```", "cpp", 1.0),
        ("```cpp\nint x;\n```", "c", 0.0),
    ],
)
def test_code_format_reward(answer, language, expected):
    assert get_code_format_reward()([GOOD.replace("12", answer)], language=[language]) == [expected]


def test_code_in_the_reasoning_is_not_in_the_answer():
    assert get_code_format_reward()([GOOD.replace("work", "```python\nx\n```")]) == [0.0]


@pytest.mark.parametrize(
    ("text", "steps"),
    [
        ("1.\n2.\n3.\nDone.", 0),
        ("* \n* ...\n- - -", 0),
        ("1. 2. 3.\n1. 2. 3.\n1. 2. 3.", 0),
        ("Step 1:\nStep 2:\nFirst, Next, Finally,", 0),
        ("Step 1:\nAdd.\nStep 2:\nStep 3: $x=1$", 2),
        ("- **Add**\n-\n- 7", 2),
    ],
)
def test_an_empty_item_is_no_step(text, steps):
    assert reasoning_steps_reward([text]) == [steps / 3]
