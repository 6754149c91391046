"""Notation with two meanings, each beside a near miss."""

import pytest
from support import box

from rewards import get_accuracy_reward, grade
from rewards.audit import check


@pytest.mark.parametrize(
    ("question", "gold", "right", "near_miss"),
    [
        (None, r"E=\frac{q}{r^2}", r"E(r)=\frac{q}{r^2}", r"E(r)=\frac{q}{r}"),
        (None, r"v_x=2t", r"v=2t", r"v_y=2t"),
        (None, "S_{10}=1991", "S=1991", "S_{20}=1991"),
        (None, "T_1=5", "T=5", "T_2=5"),
        (None, r"\frac{C_p}{C_v}=\frac53", r"\frac{5}{3}", r"\frac35"),
        (None, "60", r"2vt=2v\cdot\frac{30}{v}=60", r"2v=30+30=60"),
        (None, "2x+y=5", "y=5-2x", "t=2x+y=5"),
        (None, "6", r"\frac{AB}{CD}=6", r"\frac{AB}{CD}=5\text{ or }\frac{AB}{CD}=6"),
        ("Compute $DE^2$.", "41", "DE^2=41", "DE^3=41"),
        (None, "8.69", "8.69 g/cm^3", "8.69 x/y"),
        (None, r"10\,\mu m", r"1.0\times10^{-5}\text{ m}", r"10\text{ m}"),
        (None, r"2.2\text{ k}\Omega", r"2200\,\Omega", r"2.2\,\Omega"),
        (None, r"1\text{ atm}", r"101325\text{ Pa}", r"100000\text{ Pa}"),
        (None, r"2\text{ J}", r"2\times10^7\text{ erg}", r"2\text{ erg}"),
        (None, r"5\text{ V}", r"5\text{ J/C}", r"5\text{ J}"),
        (None, "2 m", "2m", "2"),
        ("Give the width in meters.", "1e-3", r"0.1\text{ cm}", r"0.1\text{ m}"),
        (None, "~0.83", "0.829", "0.82"),
        (None, r"P\approx0.16", "0.1573", "0.15"),
        (None, "4.4e7", "44241304", "45241304"),
        (None, "7.353e14", r"7.35\times10^{14}", r"7.4\times10^{14}"),
        (None, "-2*exp(-8*x)", "-2*E**(-8*x)", "-2*E**(8*x)"),
        (None, r"\frac{\hbar\omega}{2}", "hbar*omega/2", "h*omega/2"),
        (None, r"\frac{\rho}{\mu}", "1*rho/mu", "1*mu/rho"),
        (None, "Integral(x**2, (x, 0, 3))", "9", "27"),
        (None, r"\int_0^1 \frac{\ln(1+x)}{1+x^2}dx", r"\frac{\pi\ln2}{8}", r"\frac{\pi\ln2}{8}+10^{-15}"),
        ("Pick from: Art Club, Chess Club", "Chess Club", r"\text{chess club}", "art club"),
    ],
)
def test_a_right_answer_beside_a_near_miss(question, gold, right, near_miss):
    assert [grade(box(text), gold, question=question, timeout=60).reward for text in (right, near_miss)] == [1.0, 0.0]


def test_the_logs_show_the_texts_as_they_were_written():
    verdict = grade(box("T=2x"), r"\tau=2x")
    assert (verdict.reason, verdict.answer, verdict.gold) == ("correct", "T=2x", r"\tau=2x")


def test_a_phrase_that_the_question_lacks_is_no_gold():
    assert grade(box("forty two"), "forty two", question="What is six times seven?").reason == "bad_gold"


@pytest.mark.slow
def test_check_names_a_gold_that_cannot_be_evaluated_in_time():
    golds = [r"\int_0^1 x\,dx", r"\sum_{k=1}^{9999999}\sin(k^3)"]
    report = check([{"solution": gold} for gold in golds], [get_accuracy_reward(timeout=1)])
    assert "cannot be evaluated in 1 s" in str(report)
    assert str(report).count("cannot be evaluated") == 1
