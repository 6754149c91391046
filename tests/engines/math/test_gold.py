"""Golds as data sets store them."""

from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from support import box

from rewards import accuracy_reward, grade

READ = [
    (r"$\frac{1}{2}$", r"\frac{1}{2}"),
    (r"\[ x + 1 \]", "x + 1"),
    (r"\( 7 \).", "7"),
    ("$$7$$", "7"),
    ("025", "025"),
    (" 7\r\n", "7"),
    ("2*3=<<2*3=6>>6\n#### 6\n", "6"),
    ("2*3=6 #### -6", "-6"),
    ("<answer>6</answer>", "6"),
    (r"So $x = \boxed{3}$ or $x = \boxed{5}$.", "x = 3, x = 5"),
    (r"So $\boxed{1\frac{1}{2}},$ or $\boxed{\frac{3}{2}}$ inches.", r"1\frac{1}{2}"),
    (r"So we get $\boxed\frac12$.", r"\frac12"),
    ("$n$ is a power of $2$", "$n$ is a power of $2$"),
    ("z^*", "z^*"),
    (r"We get \boxed{3}. Doubling gives \boxed{6}.", "6"),
    (r"That is $2^4$, or $\boxed{16}$.", "16"),
    ("Each row has 3 seats and there are 4 rows. So the total is $12$.", "12"),
    ("Subtract 2 from both sides of it. Thus $x = 5$.", "x = 5"),
    ("We add 2 and 3 to get the sum. The answer is 5.", "5"),
    ("The answer is 5.", "5"),
    ("\x0crac{1}{2}", r"\frac{1}{2}"),
    ("['$2n$']", "2n"),
    (18, "18"),
    (np.int64(18), "18"),
    (np.float32(0.1), "0.1"),
    (0.10000000149011612, "0.1"),
    (0.10000000149011613, repr(0.10000000149011613)),
    (1e-7, "1e-07"),
    (10**5000, "1" + "0" * 5000),
    (Fraction(1, 3), "1/3"),
    (Decimal("2.50"), "2.50"),
    (True, "True"),
    (("7",), "7"),
    (np.array(["7"]), "7"),
    ("Tuesday", "Tuesday"),
    ("B and C", "B and C"),
    ("x y", "x y"),
    (r"\text{no real roots}", r"\text{no real roots}"),
]
UNREADABLE = [
    None,
    float("nan"),
    "",
    "$$",
    "NaN",
    "N/A",
    "#DIV/0!",
    r"\text{}",
    "working\n#### ",
    r"It is \boxed{}.",
    [],
    [None],
    ["2", "3"],
    "['2', '3']",
    {"answer": 2},
    "forty two",
    "Answer is forty two.",
    "First we find that $a = 2$. Then we check it against the second equation.",
    "Solving the quadratic gives two roots. They are $2$ and $3$.",
    "We see that the minimum is 3; the maximum is 17.",
    "We see that there is no solution when n is 17.",
    "We try the first case and see that the sum is not 5.",
    "(" * 100 + "1" + ")" * 100,
    "1" * 200_000,
]


@pytest.mark.parametrize(("gold", "as_read"), READ, ids=[str(as_read)[:30] for _, as_read in READ])
def test_is_read_and_pays_itself(gold, as_read):
    verdict = grade(box(as_read), gold)
    assert (verdict.gold, verdict.reward) == (as_read, 1.0)
    assert grade(box("987"), gold).reward == 0.0


@pytest.mark.parametrize("gold", UNREADABLE, ids=lambda gold: repr(gold)[:40])
@pytest.mark.parametrize("completion", [box("2"), "", "<think>"])
def test_unreadable_gives_none_whatever_the_policy_wrote(gold, completion):
    verdict = grade(completion, gold)
    assert (verdict.reward, verdict.reason) == (None, "bad_gold")


@pytest.mark.parametrize(
    ("mode", "answer", "expected"),
    [("any", "3", 1.0), ("any", "4", 0.0), ("any", "2, 3", 0.0), ("all", "3, 2", 1.0), ("all", "3", 0.0)],
)
def test_gold_lists(mode, answer, expected):
    assert grade(box(answer), [2, "$3$"], gold_lists=mode).reward == expected


@pytest.mark.parametrize(
    ("completion", "expected"),
    [
        (r"\boxed{3, 12}", 1.0),
        (r"\boxed{3} and \boxed{12}", 1.0),
        (r"(1) Clearly \boxed{3}. (2) It follows that \boxed{12}.", 1.0),
        (r"\boxed{12}", 0.0),
        (r"\boxed{12, 3}", 0.0),
        (r"(1) Clearly \boxed{4}. (2) It follows that \boxed{12}.", 0.0),
    ],
)
@pytest.mark.parametrize(
    "labels", [("(1)", "(2)"), ("（1）", "（2）"), ("(Ⅰ)", "(Ⅱ)"), ("$(a)$", "$(b)$"), ("a)", "b)")]
)
def test_labelled_parts_are_all_needed(completion, expected, labels):
    gold = f"{labels[0]} The width is {box('3')}.\n{labels[1]} The area is {box('12')}."
    assert grade(completion, gold).reward == expected


def test_a_list_of_tool_calls_is_not_maths():
    calls, formulas = ["[add(a=1)]", "[geo.area(r=2.5), now()]"], ["[P(X=1)]", "[sin(1), cos(1)]"]
    golds = calls + formulas
    assert accuracy_reward(list(map(box, golds)), solution=golds) == [None, None, 1.0, 1.0]
