"""Text that is graded by its edit distance."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rewards import Batch, RewardsWarning, get_text_similarity_reward, text_similarity_reward


@pytest.mark.parametrize(
    ("reply", "gold", "expected"),
    [
        ("Page  CALLAHAM\n", "page callaham", 1.0),
        ("cafe\u0301", "café", 1.0),
        ("kitten", "sitting", 4 / 7),
        ("ab", "abcd", 0.5),
        ("ab", "abcde", 0.0),
        ("ab" + " " * 99 + "x", "abcde", 0.0),
        ("Lyons", ["Paris", "Lyon"], 0.8),
        ("Lyon", '["Paris", "Lyon"]', 1.0),
        ("The city in the picture is Lyon.", "Lyon", 0.0),
        ("<think>Paris?</think>It is in the title. <answer>Lyon</answer>", "Lyon", 1.0),
        ("<answer>Lyon</answer> No: <answer>Paris</answer>", "Lyon", 0.0),
        ("<answer>Paris</answer><answer>Lyon</answer>", "Lyon", 0.0),
        ("<answer>Lyon</answer><answer>Lyon</answer>", "Lyon", 1.0),
        ("<answer></answer>", "answer answer", 0.0),
        (r"So it is \boxed{\text{Lyon}}.", "Lyon", 1.0),
        (r"\boxed{Paris} or \boxed{Lyon}", "Lyon", 0.0),
        (r"x = \boxed{2}", r"x = \boxed{2}", 1.0),
        ("Question 1\nAnswer: B", "Question 1 Answer: B", 1.0),
    ],
)
def test_the_value_is_anls(reply, gold, expected):
    assert text_similarity_reward([reply], [gold]) == [pytest.approx(expected)]


@pytest.mark.parametrize(
    ("gold", "right", "wrong"),
    [
        ("1990", "1990.", "1998"),
        (1990, "1990", "1990s"),
        ("15,000.00", "15000", "15,000.01"),
        ("36,86,400", "3686400", "36,86,401"),
        ("$ 4,028", "4028", "$ 4,029"),
        ("42%", "42", "$42"),
        ("-1250", "−1,250", "1250"),
        ("15", "15.0", "1,5"),
        ("1234567890123456789012345678901", "1234567890123456789012345678901", "1234567890123456789012345678902"),
        (["30", "30 days"], "30 Days", "31 days"),
    ],
)
def test_a_number_must_be_matched_in_value(gold, right, wrong):
    assert text_similarity_reward([right, wrong], [gold] * 2) == [1.0, 0.0]


def test_the_threshold_is_an_option():
    assert [get_text_similarity_reward(one)(["abcxy"], answers=[["abcde"]]) for one in (0.6, 0.61)] == [[0.6], [0.0]]
    assert get_text_similarity_reward(0)(["a"], ["abcde"]) == [0.2]
    with pytest.raises(ValueError, match="from 0 to 1"):
        get_text_similarity_reward(50)


def test_each_outcome_has_its_reason():
    replies = ["Lyon", "Lyons", "Paris", " ", "a" * 50_001, "<think>Lyon"]
    verdicts = get_text_similarity_reward().score(Batch(replies, solution=["Lyon"] * 6))
    reasons = ["correct", "partial", "wrong", "no_answer", "too_large", "unfinished_reasoning"]
    assert [(one.reason, one.correct) for one in verdicts] == [(reason, reason == "correct") for reason in reasons]


def test_a_whole_page_can_be_the_gold_but_an_empty_one_cannot():
    with pytest.warns(RewardsWarning):
        assert text_similarity_reward(["ab" * 4000, ""], ["ab" * 5000, [" "]]) == [0.8, None]


GOLDS = ["1990", "1998", "19", "Lyon", "Paris", "Rome"]


@given(
    st.lists(st.sampled_from(GOLDS), min_size=1, max_size=4),
    st.sampled_from(["{}", "<answer>{}</answer>", r"\boxed{{{}}}"]),
    st.sampled_from([" or ", ",", ", ", "\n", ""]),
)
def test_one_reply_earns_at_most_1_from_all_golds_together(guesses, form, joint):
    for reply in joint.join(map(form.format, guesses)), form.format(joint.join(guesses)):
        assert sum(text_similarity_reward([reply] * len(GOLDS), GOLDS)) <= 1
