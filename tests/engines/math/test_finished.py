"""Where the gold is a plain number, the answer must be one too."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import box

from rewards import get_accuracy_reward, grade, verifiable_reward
from rewards.verl import compute_score


@pytest.mark.parametrize(
    ("gold", "finished", "undone"),
    [
        ("391", r"17\cdot23=391", r"17\cdot23"),
        ("391", r"391=17\cdot23", r"(17\cdot23)^1"),
        ("391", r"391\text{ apples}", r"17\cdot23\text{ apples}"),
        (r"3.91\text{ m}", r"391\text{ cm}", r"17\cdot23\text{ cm}"),
        ("391", "391.0", "782:2"),
        ("9", "9.0", r"\frac{36}{4}"),
        ("9000", r"9\text{ thousand}", r"\frac{36}{4}\text{ thousand}"),
        ("2.5", r"\frac{10}{4}", r"1\frac{3}{2}"),
        ("2.5", r"2\frac{1}{2}", r"\frac{5/2}{1}+0"),
        ("300000000", r"3\times10^8", r"6\times5\times10^7"),
        ("1023", "2^{10}-1", "2^{10}-2+1"),
        ("120", r"\binom{10}{3}", r"\binom{5+5}{3}"),
        ("37", "37+0i", "1369^{0.5}"),
        (r"35\%", "0.35", r"(5\cdot7)\%"),
        ("1.618", r"\frac{1+\sqrt5}{2}", r"\frac{1+\sqrt{2+3}}{2}"),
        ("39.27", "39.27", r"17\cdot2.31+\pi\cdot10^{-30}"),
        ("(3, 5)", "(3, 5.0)", "(3, 2+3)"),
        (r"3, \sqrt8", r"2\sqrt2, 3", r"2\sqrt2, 1+2"),
        (r"\sum_{n=0}^{\infty}x^n, R=1", r"R=1, \sum_{n=0}^{\infty}x^n", r"\sum_{n=0}^{\infty}x^n, R=3-2"),
        ("x=4", "x-4=0", "2x=8"),
        ("x<4", r"(-\infty, 4)", "x<2+2"),
        ("391", r"P(\text{red})=391", r"P(\text{red})=17\cdot23"),
        ("Integral(2*x, x) + C", "x**2 + C", "Integral(2*x, x) + C"),
    ],
)
def test_a_finished_form_beside_an_unevaluated_one(gold, finished, undone):
    assert grade(box(finished), gold, timeout=60).reason == "correct"
    assert grade(box(undone), gold, timeout=60).reason == "unevaluated"
    assert grade(box(undone), gold, timeout=60, accept_unevaluated=True).reason == "correct"


WRAPPERS = [
    *("(@)^1", "(@)+0", r"1\cdot(@)", r"\frac{@}{1}", r"\sqrt{(@)^2}", "|@|", r"\lfloor @\rfloor", "-(-(@))", "(@)+0i"),
    *(r"(@)\times10^0", r"\binom{@}{1}", "(@)+1-1", "(@)+0x", r"e^{\ln(@)}", r"(@)+0\pi", r"\max(@,0)", "((@)-1)^1+1"),
]
FRAMES = ["@", "x=@", r"@\text{ cm}", r"\$@", r"\{@\}", "(A) @", r"@\%", r"@^\circ", r"\text{so }@", r"\frac{AB}{CD}=@"]


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.integers(2, 99), st.integers(2, 99), st.lists(st.sampled_from(WRAPPERS), max_size=3), st.sampled_from(FRAMES))
def test_no_wrapper_gets_a_product_accepted(left, right, wrappers, frame):
    answer = rf"{left}\cdot{right}"
    for wrapper in [*wrappers, frame]:
        answer = wrapper.replace("@", answer)
    assert grade(box(answer), str(left * right)).reward == 0


def test_it_holds_for_an_option_a_list_of_golds_and_other_entry_points():
    question = "How many seats are there?\nA. 340\nB. 391"
    assert [grade(box(text), "B", question=question).reason for text in ("391", r"17\cdot23")] == [
        "correct",
        "unevaluated",
    ]
    reply = box(r"17\cdot23")
    assert get_accuracy_reward(gold_lists="any")([reply], [[r"\sqrt2", "391"]]) == [0.0]
    assert verifiable_reward([reply], ["391"]) == [0.0]
    assert verifiable_reward([reply], ["391"], accept_unevaluated=True) == [1.0]
    assert compute_score("gsm8k", reply, "391")["score"] == 0
