"""`rewards check --tokenizer`, with chat templates that TRL ships."""

import pytest

from rewards.audit import check, score

trl = pytest.importorskip("trl")
from trainer.scripted import tokenizer_with  # noqa: E402

ROWS = [{"solution": "1"}]
MIX = ["accuracy", "reasoning_accuracy_reward", "think_format_reward", "format", "cosine", "repetition_penalty"]


def never_paying(report):
    return [fault.split()[0] for fault in report.faults]


@pytest.mark.parametrize("template", [None, "qwen3"])
def test_a_plain_template_suits_every_reward(template):
    report = check(ROWS, [*MIX, "tag_count", "length"], tokenizer=tokenizer_with(template))
    assert (report.faults, report.notes) == ([], [])


def test_a_template_that_opens_think_suits_every_reward():
    mix = [*MIX, "prefilled_think_format_reward", "tag_count"]
    report = check(ROWS, mix, tokenizer=tokenizer_with("deepseek_r1_distill"))
    assert (report.faults, report.notes) == ([], [])


def test_a_template_that_closes_think():
    report = check(ROWS, MIX, tokenizer=tokenizer_with("qwen3_5_nothink"))
    assert never_paying(report) == ["reasoning_accuracy_reward", "think_format_reward", "format"]
    assert "Turn thinking on" in report.faults[0]


def test_so_does_response_parsing():
    assert check(ROWS, MIX, tokenizer=trl.add_response_schema(tokenizer_with("deepseek_r1_distill"))).ok


def test_think_tags_that_are_special_tokens():
    tokenizer = tokenizer_with("qwen3")
    tokenizer.add_tokens(["<think>", "</think>"], special_tokens=True)
    report = check(ROWS, MIX, tokenizer=tokenizer)
    assert (report.faults, report.notes) == ([], [])


def test_token_rewards_take_a_tokenizer_by_name():
    mix = [{"get_overshoot_punishment": {"max_length": 2}}]
    report = score([{"completion": "one two three"}], mix, tokenizer="HuggingFaceTB/SmolLM2-135M-Instruct")
    assert report.rewards["get_overshoot_punishment"].mean == -0.5


def test_trls_own_reward_can_be_checked_and_scored():
    rows = [{"solution": r"2\sqrt{3}", "completion": r"\boxed{2}"}, {"solution": "5", "completion": r"\boxed{4}"}]
    assert [fault.place for fault in check(rows, ["trl.rewards.accuracy_reward"]).row_faults] == ["row:1"]
    assert score(rows, ["trl.rewards.accuracy_reward"]).weighted_mean == 0.5
