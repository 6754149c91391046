"""Which answer a policy committed to, and what the question changes."""

import json

import pytest
from support import CASES

import rewards

ROWS = [json.loads(line) for line in (CASES / "answers.jsonl").read_text(encoding="utf-8").splitlines()]


@pytest.mark.parametrize("row", [row for row in ROWS if row["reward"] != "choice_reward"], ids=lambda row: row["kind"])
def test_cases(row):
    columns = {"solution": [row.get("solution")], "prompts": [row.get("prompt")]}
    assert getattr(rewards, row["reward"])([row["completion"]], **columns) == [row["expected"]], row
