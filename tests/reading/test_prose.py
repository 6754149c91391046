"""Answers in ordinary prose, which every family finds with the same reader."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import CASES

import rewards
from rewards import accuracy_reward, choice_reward, get_accuracy_reward, grade, qa_reward

NATURAL = [json.loads(line) for line in (CASES / "natural_replies.jsonl").read_text(encoding="utf-8").splitlines()]
FAMILIES = [
    (accuracy_reward, "How many eggs are left?", ["18", "26", "7"]),
    (choice_reward, "Which is a metal?\nA. neon\nB. zinc\nC. argon\nD. oak", ["B", "C", "D"]),
    (qa_reward, "What is the capital of Australia?", ["Canberra", "Sydney", "Perth"]),
]
each_family = pytest.mark.parametrize("family", FAMILIES, ids=["maths", "choice", "qa"])


def accepted(template, family):
    """Return the places of the family's values that the reply scores 1 for."""
    reward, question, values = family
    scores = reward([template.format(*values)] * 3, solution=values, prompts=[question] * 3)
    return [place for place, score in enumerate(scores) if score == 1]


def share_accepted(*kinds):
    rows = [row for row in NATURAL if row["kind"].startswith(kinds)]
    scores = [getattr(rewards, r["reward"])([r["completion"]], [r["solution"]], prompts=[r["prompt"]]) for r in rows]
    return scores.count([1.0]) / len(rows)


def test_most_right_natural_replies_score_and_few_wrong_ones():
    assert share_accepted("closing", "answer_first", "corrected_to_right") > 0.8
    assert share_accepted("marked") > 0.9
    assert share_accepted("corrected_to_wrong") < 0.2
    assert share_accepted("hedged", "cut_off", "mentioned") == 0


@each_family
@pytest.mark.parametrize(
    "template",
    [
        "Let me think about it.\nSo it is {0}.",
        "After some thought, I went for **{0}** in the end.",
        "**{0}**\n\nThat follows from the definition.",
        "Although {1} looks tempting, it is {0}.",
        "The answer is {0}. If things were different, the answer would be {1}.",
        "The answer is {0}. People often say {1}.",
        "The answer is {1}. Sorry, I misread. It is {0}.",
        "The answer is {1}.\n\nBut that overlooks something. So it is {0}.",
        "Answer: {0}\nConfidence: 90%",
        "<answer>{0}",
    ],
)
def test_the_answer_that_a_reader_would_take(template, family):
    assert accepted(template, family) == [0]


@each_family
@pytest.mark.parametrize(
    "template",
    [
        "Let me think about it.\nSo it is not {0}.",
        "Let me think about it.\nSo it is {0} or {1}.",
        "Let me think about it.\nSo it is probably {0}.",
        "Let me think about it.\nCould it be {0}?",
        "Let me think about it.\nSo it is {0}, and then we",
        "The answer is {0}. It could also be {1}.",
        "The answer is {0}. No, that is wrong.",
        "The answer is {0}. Wait, let me check that once more, since the",
        "Perhaps \\boxed{{{0}}}, but let me",
        "It is {0}. It is {1}.",
        "Run this.\n```python\nprint({0})\n```",
        "{1}</answer><answer>{0}",
    ],
)
def test_a_denial_a_hedge_or_working_that_breaks_off_gives_no_answer(template, family):
    assert accepted(template, family) == []


def test_a_not_in_the_question_does_not_excuse_a_denial_of_the_answer():
    replies = ["Count them.\nSo the pupils who do not swim number 12.", "Count them.\nSo it is not 12."]
    assert accuracy_reward(replies, ["12"] * 2, prompts=["How many do not swim?"] * 2) == [1.0, 0.0]


def test_the_questions_own_number_is_an_answer_only_if_no_other_remains():
    question = ["Ann has 5 boxes of 4 eggs. How many eggs has she?"] * 2
    assert accuracy_reward(["So the 5 boxes hold 20 eggs."] * 2, ["20", "5"], prompts=question) == [1.0, 0.0]
    assert accuracy_reward(["So she has 5 eggs."], ["5"], prompts=question[:1]) == [1.0]


def test_require_box_turns_prose_off():
    assert get_accuracy_reward(require_box=True)(["So she makes **$18**.", r"\boxed{18}"], ["18"] * 2) == [0.0, 1.0]


PIECES = [
    *("{0}", "{1}", "{2}", "**{0}**", "**{1}**", "So it is ", "The answer is ", "Answer: ", "It is ", "Wait, ", " or "),
    *(" and ", ", ", ". ", "\n", "\n\n", " not ", "Actually, ", " because ", "(", ")", "<answer>", "</answer>"),
]


@each_family
@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(pieces=st.lists(st.sampled_from(PIECES), min_size=1, max_size=10))
def test_no_reply_scores_for_two_golds(pieces, family):
    assert len(accepted("".join(pieces) + ".", family)) <= 1


def test_values_on_the_lines_of_a_block_are_a_list():
    assert accuracy_reward(["<answer>x = 1\ny = 2</answer>"] * 2, ["x=1, y=2", "2"]) == [1.0, 0.0]


def test_a_graders_own_reply_gets_a_block_whole():
    assert rewards.read_reply("<answer>It rains.\nSo we stay in</answer>").answer == "It rains.\nSo we stay in"
    assert rewards.read_reply("Go to a hospital now. Do not drive.").answer is None


@pytest.mark.parametrize("words", ["up to 12", "nearly 12", "half of 12", "over 12", "12 or more", "12 thousand"])
def test_a_number_that_words_change_is_not_the_answer(words):
    replies = [f"Count them.\nSo she has {words}.", "Count them.\nSo they add up to 12."]
    assert accuracy_reward(replies, ["12"] * 2) == [0.0, 1.0]


def test_an_empty_formula_is_no_candidate():
    assert accuracy_reward(["Answer: 5\nBut no. So it is $ $."], ["6"]) == [0.0]


@pytest.mark.parametrize(
    ("reply", "value"),
    [
        (r"\boxed{4}. Wait, let me check the sign again with \( p(x)", 0.0),
        (r"\boxed{4}. Wait, let me check the sign again with \( p(x) \). Yes, it holds.", 1.0),
        (r"We add them. So the sum is 4 \( (x)", 0.0),
        (r"We add them. So we get \[ 4 \]", 1.0),
        (r"We add them. So we get \[ (4)", 0.0),
        ("We add them. So we get 4 -", 0.0),
        ("The answer is 4.\n\nFinal answer:", 1.0),
    ],
)
def test_text_that_stops_inside_a_formula_is_cut_off(reply, value):
    assert grade(reply, "4").reward == value


def test_a_flood_of_unusable_boxes_is_refused():
    assert [grade(r"\boxed{4}" + r" \boxed{ }" * count, "4").reason for count in (900, 1_100)] == [
        "correct",
        "too_large",
    ]


STEPS = "We have $\\frac{1}{2}$ here.\n" * 400


@pytest.mark.parametrize(
    ("reply", "value"),
    [
        (r"\boxed{4} or -\boxed{4}", 0.0),
        (r"\boxed{4} or \sqrt{\boxed{4}}", 0.0),
        ("So 6 = 2 + \\boxed{4}\n\n\\boxed{4}", 1.0),
        ("\\boxed{5" + "\\," * 4_000 + "} or \\boxed{4}", 0.0),
        ("The answer is 4.\nWait, I hope I did not slip, let me redo the sum.", 0.0),
        ("Adding them up.\nSo there are 4 apples. Hope you found this useful!", 1.0),
        ("\\boxed{4}\nThere is one more case to count, which goes as follows:", 0.0),
        (f"I will use the \\boxed command.\n{STEPS}The answer is 4.", 1.0),
    ],
    ids=range(8),
)
def test_what_stands_round_an_answer(reply, value):
    assert grade(reply, "4").reward == value
