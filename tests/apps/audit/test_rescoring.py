"""A trainer's log holds enough to score the run again."""

import pytest

from rewards import choice_reward, qa_reward, tool_call_reward
from rewards.audit import score

ALIASES = ["Paris", "Lutetia", "Paname", "Parigi", "Parijs", "City of Light"]
RUNS = [
    (qa_reward, ALIASES, ["<answer>City of Light</answer>", "<answer>Rome</answer>"]),
    (choice_reward, "B", ["Answer: B", "Answer: A"]),
]


@pytest.mark.parametrize(("reward", "gold", "replies"), RUNS)
def test_scoring_a_log_again_gives_the_runs_mean(reward, gold, replies):
    replies = [*replies, "<think>It may be", "<think>Or"]
    table = {"completion": replies, "prompt": ["Which?\nA) Rome\nB) Paris"] * 4}
    values = reward(replies, solution=[gold] * 4, prompts=table["prompt"], log_extra=table.__setitem__)
    rows = [dict(zip(table, cells, strict=True)) for cells in zip(*table.values(), strict=True)]
    assert values == [1.0, 0.0, 0.0, 0.0]
    assert score(rows, [reward]).rewards[reward.__name__].mean == 0.25


def test_an_unfinished_reply_logs_its_gold():
    table = {}
    tool_call_reward(["[add(a=1)]", "<think>I will"], ground_truth=["[add(a=1)]"] * 2, log_extra=table.__setitem__)
    assert table["tool_call_reward/gold_parsed"] == ["add{'a': 1}"] * 2
