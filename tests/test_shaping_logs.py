"""What the format and length rewards write to a trainer's logs."""

import pytest

import rewards
from rewards import Batch
from rewards._core.functions import as_grader

GOOD = "<think>\nx\n</think>\n<answer>\n1\n</answer>"
PLAN = rewards.get_format_reward(["plan", "answer"])


@pytest.mark.parametrize(
    ("reward", "reply", "reason", "detail"),
    [
        (rewards.format_reward, GOOD, "well_formed", ""),
        (rewards.format_reward, GOOD.removesuffix("</answer>"), "missing_tag", "</answer>"),
        (rewards.format_reward, GOOD + "</answer>", "repeated_tag", "</answer>"),
        (rewards.format_reward, GOOD + " Done.", "text_outside_tags", "after </answer>"),
        (rewards.format_reward, GOOD.replace("x", "use <answer>") + "!", "text_outside_tags", "after </answer>"),
        (rewards.format_reward, GOOD.replace("\n", ""), "tag_not_on_own_line", ""),
        (rewards.tag_count_reward, GOOD.replace("\n", "") + "!", "tag_not_on_own_line", ""),
        (rewards.think_format_reward, "<think>x</think>1", "well_formed", ""),
        (rewards.think_format_reward, "<think>x", "missing_tag", "</think>"),
        (rewards.think_format_reward, "So <think>x</think>1", "text_outside_tags", "before <think>"),
        (rewards.think_format_reward, "<think>x<think></think>1", "repeated_tag", "<think>"),
        (rewards.get_format_reward(["think"]), "<think>x<think></think>", "well_formed", ""),
        (rewards.get_format_reward(["think"]), "<think>x<think></think>1", "text_outside_tags", "after </think>"),
        (rewards.get_format_reward([("[[", "]]")]), "[[[1]]", "repeated_tag", "[["),
        (rewards.prefilled_think_format_reward, "x</think>1</think>", "repeated_tag", "</think>"),
        (rewards.reasoning_format_reward, "<answer>1</answer>", "missing_tag", "<reasoning>"),
        (rewards.get_code_format_reward(), GOOD, "no_code", ""),
        (PLAN, "<answer>1</answer><plan>x</plan>", "wrong_order", "<answer>"),
        (PLAN.with_options(reward=-1), "1", "missing_tag", "<plan>"),
    ],
)
def test_a_format_reward_logs_why_it_failed(reward, reply, reason, detail):
    table, metrics, name = {}, {}, reward.__name__
    assert reward([reply], log_extra=table.__setitem__, log_metric=metrics.__setitem__) == reward([reply])
    assert table == {f"{name}/reason": [reason], f"{name}/detail": [detail]}
    assert [key for key, share in metrics.items() if share] == [f"{name}/reason/{reason}"]


@pytest.mark.parametrize("reward", [rewards.len_reward, rewards.get_cosine_scaled_reward(5)])
@pytest.mark.parametrize(
    ("others", "logs_columns"),
    [
        ([], True),
        ([rewards.qa_reward], True),
        ([rewards.accuracy_reward], False),
        (rewards.with_monitor([rewards.accuracy_reward]), False),
    ],
)
def test_a_length_reward_logs_the_answers_only_if_no_other_reward_does(reward, others, logs_columns):
    table, metrics = {}, {}
    batch = Batch(
        ["7"], solution=["7"], completion_ids=[[1]], log_extra=table.__setitem__, log_metric=metrics.__setitem__
    )
    as_grader(reward).score(batch.in_mix([*others, reward]))
    assert (f"{reward.__name__}/answer_parsed" in table) == logs_columns
    assert metrics[f"{reward.__name__}/reason/correct"] == 1
