"""Model-labelled replies for any reward. Each line has a `kind`, the `reward`, its inputs and the `expected` value."""

import json
import sys

import pytest
from support import CASES

import rewards

FILES = ["defaults.jsonl", "episodes.jsonl", "final_answer.jsonl", "values.jsonl"]


def cases():
    for name in FILES:
        for line, text in enumerate((CASES / name).read_text(encoding="utf-8").splitlines(), 1):
            case = json.loads(text)
            is_a_program = case["reward"] == "code_reward" or "```python" in str(case["completion"])
            skip = pytest.mark.skipif(is_a_program and sys.platform != "linux", reason="the sandbox needs Linux")
            yield pytest.param(case, id=f"{case['kind']}-{line}", marks=skip)


@pytest.mark.parametrize("case", list(cases()))
def test_scores_as_labelled(case):
    row = case.get("columns", {}) | {"solution": case.get("solution"), "prompts": case.get("prompt")}
    columns = {name: [cell] for name, cell in row.items() if cell is not None}
    (value,) = getattr(rewards, case["reward"])([case["completion"]], **columns)
    assert value == pytest.approx(case["expected"], abs=case.get("tolerance", 1e-9))
