"""When an answer is right: the rules of docs/grading.md, each beside a near miss."""

import json

import pytest
from support import CASES, box

from rewards import accuracy_reward, grade


def answer_cases():
    kind = gold = None
    for line in (CASES / "answers.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("  "):
            yield pytest.param(gold, line[4:], float(line[2] == "+"), id=f"{kind}: {gold} {line.strip()}")
        elif line.startswith("[") and line[1:-1].isidentifier():
            kind = line[1:-1]
        elif line and not line.startswith("#"):
            gold = line


def completion_cases():
    for line in (CASES / "math.jsonl").read_text(encoding="utf-8").splitlines():
        row = json.loads(line)
        yield pytest.param(row["solution"], row["completion"], row["expected"], id=f"{row['kind']}: {row['why']}")


@pytest.mark.parametrize(("gold", "answer", "expected"), list(answer_cases()))
def test_boxed_answer(gold, answer, expected):
    verdict = grade(f"So it is ${box(answer)}$.", gold, timeout=60, accept_unevaluated=True)
    assert verdict.reward == expected, verdict


@pytest.mark.parametrize(("gold", "completion", "expected"), list(completion_cases()))
def test_completion(gold, completion, expected):
    assert accuracy_reward([completion], [gold]) == [expected]


@pytest.mark.parametrize(
    ("gold", "answer", "expected"),
    [
        ("9.81", "9.8", 1.0),
        ("9.81", "9.7", 0.0),
        ("4.5e33", r"4.48 \times 10^{33} \text{ erg}", 1.0),
        ("1e-9", "0", 0.0),
        ("0", "0.001", 0.0),
        (r"\pi", "3.14", 1.0),
        ("(1.0, 2.0)", "(1.005, 1.99)", 1.0),
        ("x", "1.001x", 0.0),
    ],
)
def test_rel_tol_loosens_numbers_only(gold, answer, expected):
    assert grade(box(answer), gold, rel_tol=0.01).reward == expected
