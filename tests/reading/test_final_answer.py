"""Which answer a policy committed to, and what the question changes."""

import json

import pytest
from support import CASES, box

import rewards
from rewards import grade

ROWS = [json.loads(line) for line in (CASES / "answers.jsonl").read_text(encoding="utf-8").splitlines()]


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row["kind"])
def test_cases(row):
    columns = {"solution": [row.get("solution")], "prompts": [row.get("prompt")]}
    assert getattr(rewards, row["reward"])([row["completion"]], **columns) == [row["expected"]], row


def paid(reply, gold, question=None, **options):
    return grade(reply, gold, question=question, **options).reward == 1.0


@pytest.mark.parametrize(
    ("statement", "denial"),
    [
        ("Die Antwort lautet 58.", "Die Antwort ist nicht 58."),
        ("La réponse est donc 58.", "La réponse est peut-être 58."),
        ("La respuesta final es 58.", "Si la respuesta es 58."),
        ("Ответ: 58", "Ответ: не 58"),
        ("Jibu ni 58.", "Jibu ni labda 58."),
        ("উত্তর হলো ৫৮।", "উত্তর হলো ৫৮ নয়।"),
        ("సమాధానం 58.", "సమాధానం 58 కాదు."),
        ("คำตอบคือ 58", "คำตอบคือ 58 หรือ 59"),
        ("答えは58個です。", "答えは58ではありません。"),
        ("정답은 58입니다.", "정답은 58이 아닙니다."),
        ("【答案】58<eoa>", "答案可能是58。"),
        ("答：一共有58本书。", "答：一共有58多本书。"),
    ],
)
def test_a_statement_in_each_language_beside_its_denial(statement, denial):
    assert paid(f"2 * 29\n{statement}", "58")
    assert not paid(f"2 * 29 = 58?\n{denial}", "58")


@pytest.mark.parametrize(
    ("word", "scale"),
    [
        ("Millionen", 6),
        ("milliards", 9),
        ("тысяч", 3),
        ("লাখ", 5),
        ("కోట్లు", 7),
        ("ล้าน", 6),
        ("억", 8),
        ("万元", 4),
        ("lakh", 5),
    ],
)
def test_a_scale_word_scales_and_is_never_a_unit(word, scale):
    assert paid(box(rf"7\text{{ {word}}}"), 7 * 10**scale)
    assert not paid(box(rf"7\text{{ {word}}}"), 7)


@pytest.mark.parametrize(
    ("after", "stands"),
    [
        (". Let me check: 5 * 2 = 10, which is right.", True),
        (". Some get 6, but that is wrong.", True),
        (". The answer is not 6.", True),
        (". Wait, let me check: it is 5.", True),
        (". It is 2 more than last year.", True),
        ("; it is 7.", False),
        (". Oops, that's not right.", False),
        (". Actually, 7.", False),
        (". I made a mistake above.", False),
        (". So 5 is wrong.", False),
        (". The correct total is 7.", False),
        (". It might also be 6.", False),
        ("。不对，应该是7。", False),
        (" million.", False),
        (r" \times 10^3.", False),
        ("^2", False),
        (r"^\circ", True),
        (" - this is the total.", True),
    ],
)
def test_what_follows_a_box(after, stands):
    assert paid("We get " + box("5") + after, "5") == stands


@pytest.mark.parametrize(
    ("before", "stands"),
    [
        ("The answer is not $", False),
        ("It isn't ", False),
        ("If the answer were ", False),
        ("$4$ or $", False),
        ("x = 4, or x = ", False),
        (r"$\sqrt{", False),
        ("$2 + ", False),
        ("$2", False),
        ("-", False),
        ("10/2, or ", True),
        ("300 minutes, or ", True),
        ("Result:\n- ", True),
        ("Answer - ", True),
    ],
)
def test_what_stands_before_a_box(before, stands):
    assert paid(before + box("5"), "5") == stands


@pytest.mark.parametrize(
    ("question", "gold", "finished", "unfinished"),
    [
        (r"Rationalize $\frac{3}{\sqrt5}$.", r"\frac{3\sqrt5}{5}", r"\frac35\sqrt5", r"\frac{6}{2\sqrt5}"),
        (r"Evaluate $\cos 45^\circ$.", r"\frac{\sqrt2}{2}", r"\frac{1}{\sqrt2}", r"\sin 45^\circ"),
        ("Factor $2x^2-8$.", "2(x-2)(x+2)", "2(x+2)(x-2)", "(2x-4)(x+2)"),
        ("Factor $x^2+2x-35$.", "(x+7)(x-5)", "(x-5)(x+7)", "2(0.5x^2+x-17.5)"),
        (r"Simplify $\frac{x^2-1}{x^2+x}$.", r"\frac{x-1}{x}", r"\frac{-1+x}{x}", r"\frac{(x-1)(x+1)}{x(x+1)}"),
        (r"Simplify $x^3 x^4$.", "x^7", "x^{7}", "x^{3+4}"),
        (r"Expand $\ln(xy^2)$.", r"\ln x+2\ln y", r"2\ln y+\ln x", r"\ln(y^2x)"),
        (r"Compute $(2+i)(3-i)$.", "7+i", "i+7", "6+i-i^2"),
        (r"Convert $45^\circ$ to radians.", r"\frac{\pi}{4}", r"\frac14\pi", r"45^\circ"),
        (r"Write $0.25$ as a percent.", r"25\%", "25", "0.25"),
        (r"Write $\frac{7}{2}$ as a mixed number.", r"3\frac12", "3 1/2", "7/2"),
        (r"Write $x \le 4$ in interval notation.", r"(-\infty, 4]", r"x\in(-\infty,4]", r"4\ge x"),
        ("Solve $|x-1|<2$.", "(-1, 3)", "-1<x<3", "|x-1|<2"),
        ("Solve $2x > 6$.", "x>3", "3<x", "4x>12"),
        (r"Approximate $\sqrt2$ to three decimals.", "1.414", "1.4142", "2^{1/2}"),
        ("Convert 3 km to metres.", r"3000\text{ m}", r"3{,}000\text{ meters}", r"3\text{ km}"),
        ("What is $4$ squared, over $4$?", "4", "4.0", "(4)+0"),
        ("计算：$2^{10}-1$", "1023", "2^{10}-1=1023", "-1+2^{10}"),
    ],
)
def test_restating_the_question_is_no_answer(question, gold, finished, unfinished):
    assert paid(box(finished), gold, question)
    assert paid(box(unfinished), gold, accept_unevaluated=True)
    assert grade(box(unfinished), gold, question=question).reason == "restated"


def test_the_question_is_the_last_user_turn_or_else_a_column():
    chat = [{"role": "user", "content": "Compute $2^3$."}, {"role": "assistant", "content": "8"}]
    chat += [{"role": "user", "content": "How many corners has a cube?"}]
    assert rewards.accuracy_reward([box("2^3")] * 2, ["8"] * 2, prompts=[chat, chat[:1]]) == [1.0, 0.0]
    assert rewards.accuracy_reward([box("2^3")], ["8"], problem=["Compute $2^3$."]) == [0.0]


@pytest.mark.parametrize(
    ("question", "gold", "right", "wrong"),
    [
        ("Give it to 3 significant figures.", r"100\pi", "314", "310"),
        ("Round to the nearest cent.", r"\frac{10}{3}", r"\$3.33", "3.3"),
        ("To the nearest degree?", r"\frac{200}{3}", r"67^\circ", "66"),
        ("结果保留两位小数。", r"\sqrt3", "1.73", "1.7"),
        (
            "A number rounds to 2.5 to the nearest tenth. What is the least that it can be?",
            "2.45",
            r"\frac{49}{20}",
            "2.5",
        ),
        (r"Find $\int \frac{dx}{x}$.", r"\ln|x|+C", r"\ln|2x|+c", r"2\ln|x|+C"),
        (r"Find $\int 2x\,dx$.", "x^2+C", "x^2", "x^2+Cx"),
        (r"Find $\int 2x\,dx$ with $F(0)=1$.", "x^2+1", "1+x^2", "x^2+2"),
        ("Which is prime?\nA. 4\nB. 7\nC. 9", "B", "14/2", "(B) 9"),
        (r"Which? $\textbf{(A)}\ \frac12 \qquad \textbf{(B)}\ \frac13$", "0.5", "A", r"\text{(B) } \frac12"),
        (None, r"1.5\text{ hours}", r"90\text{ minutes}", r"90\text{ cm}"),
        (None, r"36\text{ km/h}", r"10\text{ m/s}", r"36\text{ m/s}"),
        (None, "3-5", "3–5", "4-6"),
        (None, "-6", "4-10", "1939-1945"),
        (None, "30", "A_6^2", "A_6^3"),
        (None, r"\frac13", r"\int_0^1 x^2 dx = \frac13", r"\int_0^1 x dx = \frac13"),
        (
            None,
            r"\frac{\pi^2}{6}",
            r"\sum_{n=1}^{\infty}\frac{1}{n^2}=\frac{\pi^2}{6}",
            r"\sum_{n=1}^{\infty}\frac{1}{n^3}=\frac{\pi^2}{6}",
        ),
        (None, "1", r"\lim_{x\to0}\frac{\sin x}{x}=1", r"\lim_{x\to0}\frac{\sin 2x}{x}=1"),
        (None, "2n", "n+n", r"2k, k\in\mathbb{Z}"),
        (None, "Yes", r"\text{Yes, since it is stable}", r"\text{Yes, or maybe no}"),
        (None, "5", "5 men", "5 xyz"),
        (None, r"\lfloor\sqrt{n}\rfloor", r"[\sqrt{n}]", r"\sqrt{n}"),
        (None, "20.39", "20.385", "20.395"),
    ],
)
def test_a_right_answer_beside_a_near_miss(question, gold, right, wrong):
    assert paid(box(right), gold, question, accept_unevaluated=True)
    assert not paid(box(wrong), gold, question)


def test_one_unreadable_gold_does_not_void_the_others():
    assert paid(box("3"), ["proof", "3"], gold_lists="any")
    assert grade(box("3"), ["proof", "3"], gold_lists="all").reason == "bad_gold"


@pytest.mark.parametrize("tags", [["result"], [("<result>", "</result>")], ("<result>", "</result>")], ids=str)
def test_answer_tags_replace_the_usual_ones(tags):
    assert paid("So <RESULT>7</RESULT>", 7, answer_tags=tags)
    assert not paid("So <answer>7</answer>", 7, answer_tags=tags)


def test_require_box_takes_no_bare_reply():
    assert paid("7", 7)
    assert not paid("7", 7, require_box=True)
