"""Verdicts that depend on the question, each beside a near miss."""

import pytest
from support import box

from rewards import choice_reward, grade


@pytest.mark.slow
@pytest.mark.parametrize(
    ("question", "gold", "number", "copy"),
    [
        ("What is 2 + 3?", r"\sum_{k=1}^{2} (k+1)", "5", "2 + 3"),
        ("Find $x = 1 - 1/2$.", r"\int_0^1 t\,dt", r"x = \frac12", "1 - 1/2"),
        ("Find $(1 + 2, 4)$.", r"(\sum_{k=1}^{2} k, 4)", "(3, 4)", "(1 + 2, 4)"),
    ],
)
def test_a_plain_number_does_not_restate_a_formula(question, gold, number, copy):
    reasons = [grade(box(answer), gold, question=question, timeout=60).reason for answer in (number, copy)]
    assert reasons == ["correct", "restated"]


def test_a_percentage_may_lack_its_sign_but_must_be_converted():
    question = r"Write $\frac14$ as a percent."
    reasons = [grade(box(answer), r"25\%", question=question).reason for answer in ("25", r"\frac14", "0.25")]
    assert reasons == ["correct", "restated", "restated"]


def test_a_percent_sign_tells_two_options_apart():
    question = "What percent of 100 is 25?\n(A) 25\n(B) 25%\n(C) 4"
    assert [grade(box("25"), gold, question=question).reward for gold in "AB"] == [1.0, 0.0]
    assert [grade(box(letter), r"25\%", question=question).reward for letter in "AB"] == [0.0, 1.0]
    assert choice_reward([box("25")] * 2, ["A", "B"], prompts=[question] * 2) == [1.0, 0.0]
