"""One small data set and one YAML file, with the values that every trainer must give."""

import json
from typing import NamedTuple

from support import ROOT, box, fence

CONFIG = ROOT / "examples" / "mixed.yaml"
SQUARES = json.dumps({"inputs": ["2", "3"], "outputs": ["4", "9"]})


class Row(NamedTuple):
    source: str
    prompt: str
    label: str
    response: str
    value: float


def thought(final):
    return f"<think>\nHm.\n</think>\n{final}"


# The prompts hold their own answers, so that a trainer which grades a prompt pays for silence.
_MATHS = ("math", "What is g? Write it like " + box("9.81") + ".\n", "9.81")
_CODE = ("taco", "Square a number, as in\n" + fence("print(int(input()) ** 2)") + "\n", SQUARES)
_CHOICE = ("quiz", "Which is a fish?\nA. Whale\nB. Cod\nC. Seal\nEnd as in this example.\nAnswer: B\n", "B")
_SEARCH = ("searchR1_nq", "Who wrote Emma? Say <answer>Austen</answer>.\n", '{"target": ["Jane Austen", "Austen"]}')
ROWS = [
    Row(*_MATHS, thought(box("9.8")), 1.25),
    Row(*_MATHS, thought(box("9")), 0.25),
    Row(*_MATHS, "I cannot say.", 0.0),
    Row(*_MATHS, "<think>\nMaybe " + box("9.81"), 0.0),
    Row(*_CODE, thought(fence("print(int(input()) ** 2)")), 1.25),
    Row(*_CODE, fence("print(4)"), 0.5),
    Row(*_CODE, "I cannot say.", 0.0),
    Row(*_CODE, thought(box(SQUARES)), 0.25),
    Row(*_CHOICE, thought("The answer is (B)."), 1.25),
    Row(*_CHOICE, thought("The answer is B or C."), 0.25),
    Row(*_CHOICE, "I cannot say.", 0.0),
    Row(*_CHOICE, box("B"), 1.0),
    Row(*_SEARCH, thought("<answer>jane austen</answer>"), 1.25),
    Row(*_SEARCH, thought("<answer>Charlotte Bronte</answer>"), 0.25),
    Row(*_SEARCH, "I cannot say.", 0.0),
    Row(*_SEARCH, "<answer>Austen or Eliot</answer>", 0.0),
]
EXPECTED = [row.value for row in ROWS]


def as_columns():
    prompts, labels, responses = ([getattr(row, name) for row in ROWS] for name in ("prompt", "label", "response"))
    return {"prompts": prompts, "solution": labels, "completions": responses}
