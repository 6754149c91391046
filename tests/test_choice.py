"""Multiple choice."""

import random

import numpy as np
import pytest
from support import box

from rewards import Batch, choice_reward, get_choice_reward, verifiable_reward
from rewards.audit import check

CITIES = ["Rome", "Paris", "New York", "York"]
NUMBERS = ["1/4", r"\frac{1}{2}", "2", "12"]


def reason(reply, gold, options=CITIES, question=None):
    return (
        get_choice_reward().verdicts(Batch([reply], solution=[gold], choices=[options], prompts=[question]))[0].reason
    )


@pytest.mark.parametrize("frame", [box("{}"), "<answer>{}</answer>", "Let me see.\nThe answer is {}.", "{}"])
def test_each_way_to_name_an_option_beside_its_near_miss(frame):
    right = [
        *(
            "B",
            "(b)",
            "**B**",
            r"\text{(B)}",
            "Option B: Paris",
            "Ｂ",
            "paris",
            "B) Paris",
            "B. Paris",
            "B: Paris",
            "B Paris",
        ),
        *("Paris (B)", "B (Paris)", "(B) the French capital", "B, because Rome is in Italy", "B, not A"),
    ]
    wrong = [
        *("A", "E", "Rome", "B) Rome", "A) Paris", "Rome (B)", "B (Rome)", "B or D", "B/D", "BD", "B, D", "ABCD"),
        *("Paris or Rome", "Paris, Rome", "B) Paris or Rome", "B) Paris, D) York", "(B) or maybe (A)", "not B"),
        *("(B) is wrong", "(B) or maybe not", "B (or D)", "B) Paris Rome York", "(B) Paris, but it could be A"),
        *("B) Paris; Rome", "B, then D", "B: D", "B?"),
    ]
    paid = [text for text in right + wrong if reason(frame.replace("{}", text), "B") == "correct"]
    assert paid == right


@pytest.mark.parametrize(
    ("reply", "gold", "options", "expected"),
    [
        (box("0.5"), "B", NUMBERS, "correct"),
        (box("B) 0.5"), "B", NUMBERS, "correct"),
        (box("B) 0.25"), "B", NUMBERS, "contradictory"),
        (box("B) 7"), "B", NUMBERS, "contradictory"),
        (box("0.51"), "B", NUMBERS, "not_an_option"),
        (box("1 2"), "D", NUMBERS, "not_an_option"),
        (box("0.5 or 2"), "B", NUMBERS, "not_an_option"),
        (box("C) New York"), "C", CITIES, "correct"),
        (box("D) New York"), "D", CITIES, "contradictory"),
        (box("CO"), "B", ["Co", "CO"], "correct"),
        (box("co"), "B", ["Co", "CO"], "several_answers"),
        (box("AB"), "C", ["O", "B", "AB", "A"], "correct"),
        (box("O"), "A", ["O", "B", "AB", "A"], "correct"),
        (box("A"), "D", ["O", "B", "AB", "A"], "wrong"),
        (box("A or B"), "C", ["x", "y", "A or B"], "correct"),
        (box("B) Paris, D) York"), "BD", CITIES, "correct"),
        (box("B) Paris, D) Rome"), "BD", CITIES, "several_answers"),
        (box("B) Paris or D) York"), "BD", CITIES, "several_answers"),
        (box("B or D"), "BD", CITIES, "several_answers"),
        (box("B") + " and " + box("D"), "BD", CITIES, "correct"),
        (box("B") + " or " + box("D"), "BD", CITIES, "several_answers"),
        ("<answer>A</answer>\n<answer>B</answer>", "B", CITIES, "several_answers"),
        ("(A) or " + box("B"), "B", CITIES, "several_answers"),
        ("A, " + box("B"), "B", CITIES, "several_answers"),
        (box("B") + ", C, D", "B", CITIES, "several_answers"),
        ("Having ruled out A, " + box("B") + ", Paris.", "B", CITIES, "correct"),
        ("<answer>Rome, York, **Paris**</answer>", "B", CITIES, "not_an_option"),
        ("I, for one, cannot say", "I", None, "not_an_option"),
        ("A) Rome\nB) Paris", "B", CITIES, "several_answers"),
        ("A city in France, I think.", "A", CITIES, "not_an_option"),
        ("The answer is B. No wait, it is C.", "B", CITIES, "wrong"),
        (box("B") + " No wait, it could be C.", "B", CITIES, "withdrawn"),
        ("The answer is B. No, that is wrong.", "B", CITIES, "withdrawn"),
        ("The answer is B. Option A is wrong, since Rome is in Italy.", "B", CITIES, "correct"),
        ("<think>The answer is B.", "B", CITIES, "unfinished_reasoning"),
        (box("B " * 1000), "B", CITIES, "too_large"),
    ],
)
def test_reasons(reply, gold, options, expected):
    assert reason(reply, gold, options) == expected


def test_the_questions_own_formula_picks_no_option():
    question, options = "Expand $(x+1)^2$.", ["x^2+1", "x^2+2x+1"]
    assert reason(box("1+2x+x^2"), "B", options, question) == "correct"
    assert reason(box("(x+1)^2"), "B", options, question) == "restated"


@pytest.mark.parametrize(
    "columns",
    [
        {"answer": 1, "choices": CITIES},
        {"answer": np.int64(1), "choices": np.array(CITIES)},
        {"answer": "1", "choices": str(CITIES)},
        {"answer": "Paris", "options": dict(zip("ABCDE", [*CITIES, None], strict=True))},
        {"answer": ["B"], "options": ["A)Rome", "B)Paris"]},
        {"answerKey": "B", "choices": {"label": list("ABCD"), "text": CITIES}},
        {"answerKey": "2", "choices": {"label": list("1234"), "text": CITIES}},
        {"ground_truth": "(B) Paris", "choices": [{"label": "A", "text": "Rome"}, {"label": "B", "text": "Paris"}]},
        {"solution": "It is in France. The answer is B.", "choices": CITIES},
        {"solution": "Think of France.", "answer": "b", "choices": CITIES},
    ],
)
def test_layouts_go_to_it_and_through_verifiable(columns):
    replies = [box("B"), box("Paris"), box("A"), box("Rome")]
    columns = {name: [value] * 4 for name, value in columns.items()}
    assert choice_reward(replies, **columns) == verifiable_reward(replies, **columns) == [1.0, 1.0, 0.0, 0.0]


def test_options_come_from_the_prompt_where_no_column_has_them():
    assert reason(box("Paris"), "B", None, "Which?\nA. Rome\nB. Paris") == "correct"
    assert reason(box("B. Rome"), "B", None, "Which?\nA. Rome\nB. Paris") == "contradictory"
    assert reason(box("Paris"), "B", None) == "not_an_option"


def test_an_integer_is_an_index_and_digits_are_a_text():
    assert [reason(box("C"), gold, ["2", "3", "4"]) for gold in (2, "2", "1")] == ["correct", "wrong", "bad_gold"]


@pytest.mark.parametrize("gold", ["E", "Berlin", 4, -1, 0.5, "B or C", "B) Rome", ["B", "E"]])
def test_a_gold_that_is_not_among_the_options_gives_none_and_check_names_it(gold):
    assert reason(box("B"), gold) == "bad_gold"
    (fault,) = check([{"answer": gold, "choices": CITIES}]).row_faults
    assert "not among the options" in str(fault)


def test_a_column_of_settings_called_options_does_not_make_a_choice():
    assert verifiable_reward([box("12")], ["12"], options=[{"temperature": 1, "top_p": 1}]) == [1.0]


def test_answer_tags_replace_the_usual_ones():
    reward = get_choice_reward(answer_tags=["pick"])
    assert reward(["Hm.\n<pick>B</pick>", "Hm.\n<solution>B</solution>"], ["B", "B"]) == [1.0, 0.0]


def test_one_option_is_one_ballot_however_it_is_named():
    reward = get_choice_reward()
    batch = Batch(list(map(box, ["b", "Paris", "Rome", "A or B"])), answer=[0] * 4, choices=[CITIES] * 4)
    assert reward.vote_keys(batch, reward.verdicts(batch)) == ["B", "B", "A", ""]


def test_no_reply_is_paid_for_two_different_golds():
    golds = ["A", "B", "C", "D", "AB", "BD", "ABCD"]
    joints = [" ", ", ", " or ", " and ", "/", ") ", " (", "\n", ". ", ": ", "} \\boxed{", " = ", ", not "]
    frames = ["{}", "<answer>{}</answer>", box("{}"), "The answer is {}.", "故选{}"]
    rng, paid = random.Random(0), 0
    for _ in range(150):
        options = rng.choice([CITIES, NUMBERS])
        pieces = [rng.choice(some) for _ in range(rng.randint(1, 3)) for some in (joints, [*"ABCD", "0.5", *options])]
        reply = rng.choice(frames).replace("{}", "".join(pieces[1:]))
        total = sum(choice_reward([reply] * len(golds), golds, choices=[options] * len(golds)))
        assert total <= 1, reply
        paid += total
    assert paid > 30


@pytest.mark.parametrize(
    ("reply", "near_miss"),
    [
        ("The answer is ... B", "The answer is ... B or C"),
        ("Answer - B", "Answer: A - B"),
        ("The answer is clearly B.", "The answer is clearly not B."),
        ("B\n\nIt lies on the Seine.", "B\n\nIt lies on the Seine. No, it is Rome."),
        (
            "**B. Paris**\n\nIt lies on the Seine.\nA is wrong.",
            "B. Paris\nIt lies on the Seine.\nC. New York\nIt is big.",
        ),
        ("B\nThe Louvre is there.", "B\nThe Louvre is there. Let me think about the"),
        ("(B)\nBecause of the Louvre.", "(B)\n(c)\n(d)\n(a)"),
        ("The answer is C. No wait, B is better.", "The answer is C. No wait, B is no better, or D."),
        ("The answer is Rome. Actually, Paris.", "The answer is Rome. Actually, Paris or York."),
        (box("C") + " Wait, it's B.", box("C") + " Wait, it's not B."),
        ("Option A is wrong. Option B is correct.", "Option A is correct. Option C is correct. Option B is correct."),
        ("Option A is correct. Wait, no. Option B is correct.", "Option A and option B is correct."),
        ("Option A is correct. Option C is correct. The answer is B.", "A is correct.\nB is correct."),
        ("Therefore, B is the correct answer.", "I doubt that B is the correct answer."),
        ("I think it's B.", "It is A. It is B."),
        ("This matches option (B).", "This matches option (B) or (C)."),
        ("B, as Rome is in Italy", "B as well as C"),
        ("B is correct", "B is correct? No."),
        ("B is correct, and the others are not", "B is correct, and so are the others"),
        ("[[B]]", "[[B]] [[C]]"),
        ("b. Paris", "b. Rome"),
    ],
)
def test_prose_that_commits_to_an_option_beside_prose_that_does_not(reply, near_miss):
    assert [gold for gold in "ABCD" if reason(reply, gold) == "correct"] == ["B"]
    assert reason(near_miss, "B") != "correct"


def test_options_that_are_each_called_correct_are_picked_together():
    reply = "Option A is correct. Option B is correct. Option C is correct."
    assert [reason(reply, gold) for gold in ("C", "ABC")] == ["several_answers", "correct"]


@pytest.mark.parametrize(
    "row",
    [
        {"choices": CITIES, "answer": [0, 1, 0, 0]},
        {"choices": CITIES, "golden_answers": [1]},
        {"choices": [*CITIES, None, None], "answer": 1},
        {"choices": {"label": ["1", "2", "3", "4"], "text": CITIES}, "answerKey": 2},
        {"options": ["a) Rome", "b) Paris", "c) York"], "answer": "b"},
    ],
)
def test_marks_padding_and_labels_of_a_row(row):
    columns = {name: [cell] * 5 for name, cell in row.items()}
    assert verifiable_reward(["B", "Paris", "AB", "C", "1"], **columns) == [1.0, 1.0, 0.0, 0.0, 0.0]


def test_a_list_of_indices_is_no_list_of_marks():
    assert reason("AB", [0, 1]) == "correct"


@pytest.mark.parametrize(
    ("answer", "expected"), [(r"17\cdot23", "unevaluated"), ("391.0", "correct"), (r"17\cdot22", "not_an_option")]
)
def test_arithmetic_must_be_worked_out(answer, expected):
    assert reason(box(answer), "B", ["381", "391", "401"]) == expected


@pytest.mark.parametrize(
    ("joint", "expected"), [("oder", "several_answers"), ("или", "several_answers"), ("and", "correct")]
)
def test_boxes_joined_by_or_in_another_language_are_guesses(joint, expected):
    assert reason(f"{box('A')} {joint} {box('C')}", "AC", ["Rome", "Paris", "Oslo"]) == expected


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        (r"\boxed{A}或C", "several_answers"),
        (r"Мы получили \boxed{A}, \boxed{C}", "correct"),
        (r"हल किया: \boxed{A}, \boxed{C}", "correct"),
    ],
)
def test_a_word_for_or_counts_only_as_a_word(reply, expected):
    assert reason(reply, "AC", ["Rome", "Paris", "Oslo"]) == expected


def test_an_index_as_pandas_writes_it_in_a_column_with_gaps():
    assert [reason(box(letter), "1.0", ["Rome", "Paris", "Oslo"]) for letter in "BA"] == ["correct", "wrong"]
