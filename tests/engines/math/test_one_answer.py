"""One reply is paid for one answer, and no reply raises. `benchmarks/fuzz.py` runs the same grammar for longer."""

import json
import random
import sys

import pytest
from cases import grammar
from support import CASES, PIECES, box

import rewards
from rewards import RewardsWarning, WorkerError, accuracy_reward, get_accuracy_reward, grade
from rewards._engines.math import grade as grading

ROWS = [json.loads(line) for line in (CASES / "one_answer.jsonl").read_text(encoding="utf-8").splitlines()]


def paid_for(reply, golds, **options):
    scores = get_accuracy_reward(accept_unevaluated=True, **options)([reply] * len(golds), golds)
    return {gold for gold, score in zip(golds, scores, strict=True) if score}


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row["kind"])
def test_cases(row):
    if row["reward"] == "code_reward" and sys.platform != "linux":
        pytest.skip("the sandbox needs Linux")
    reward = get_accuracy_reward(**row["options"]) if "options" in row else getattr(rewards, row["reward"])
    columns = {name: [value] for name, value in row.get("columns", {"solution": row.get("solution")}).items()}
    assert reward([row["completion"]], **columns) == [row["expected"]]


@pytest.mark.parametrize("rel_tol", [None, 0.01])
def test_no_generated_reply_is_paid_for_two_golds(rel_tol):
    generator, paid = random.Random(0), 0
    for _ in range(700):
        reply = grammar.guesses(generator)
        golds = paid_for(reply, grammar.GOLDS, rel_tol=rel_tol)
        allowed = [pair for sign, pairs in grammar.TWO_READINGS.items() if sign in reply for pair in pairs]
        assert len(golds) <= 1 or golds in allowed, reply
        paid += bool(golds)
    assert paid > 100  # or the grammar would test nothing


@pytest.mark.parametrize(
    ("answer", "golds", "paid"),
    [
        (r"\sqrt2\approx1.414", [r"\sqrt2", "1.414", "1.41", "1.4", "1"], 3),
        (r"\frac{100}{3}\approx33", [r"\frac{100}{3}", "33", "34"], 2),
        (r"\sqrt{30}\approx5", [r"\sqrt{30}", "5"], 1),
        (r"\frac23\approx0.66", [r"\frac23", "0.66"], 1),
        (r"\frac13=0.333", [r"\frac13", "0.334"], 1),
        (r"90+30=120^\circ", ["120", r"\frac{2\pi}{3}", "90"], 2),
        (r"25\%=\frac14", ["25", "0.25", "2500"], 2),
        (r"2+3=5\text{ cm}", ["5", r"5\text{ cm}", r"5\text{ kg}"], 2),
        (r"(1+1=2, 3)", ["(2, 3)", "(1, 3)"], 1),
        (r"x \ge 2+3=5", ["x = 5"], 0),
        (r"5\text{ cm or }5\text{ kg}", ["5"], 0),
        (r"(\{500\%\}\cap\{5^\circ\})\cup(\{600\%\}\cap\{6^\circ\})", [r"\{5\}", r"\{6\}"], 0),
        (r"3\lfloor\frac{x+1}{3}\rfloor+0\sqrt{x-8\cdot8}+0\sqrt{9^9-x}", ["72", "900"], 0),
        (r"\sqrt[4]{x^2}", [r"\sqrt{x}", r"\sqrt{-x}"], 1),
        (r"x+0\sqrt{x}", ["x", r"\max(x, 0)"], 1),
        (r"n+\frac{0}{\lfloor 2/(n^2+1) \rfloor}", ["n", "n^3"], 0),
        (r"x-3+\frac{0}{(x-5)(x-3)^{-1}}=0", ["x=3", "x=5"], 1),
        (r"x > |x|+0\sqrt{x}", ["x > 5", "x > 72"], 0),
        (r"1\cdot0\cdot1", ["0", "101_2"], 1),
    ],
)
def test_an_answer_is_paid_for_the_first_few_of_these_golds(answer, golds, paid):
    assert paid_for(box(answer), golds) == set(golds[:paid])


@pytest.mark.parametrize(
    ("answer", "gold", "expected"),
    [
        ("100=101", "100", 0.0),
        (r"100\text{ or }101", "100.5", 0.0),
        (r"\{100, 101\}", "100.5", 0.0),
        (r"10.4\approx10", "9.95", 0.0),
        (r"10.4\approx10", "10.35", 1.0),
        (r"\{99.5\}\cap\{100.5\}", r"\{100\}", 0.0),
        (r"x > 100.5", r"(100, \infty)", 1.0),
    ],
)
def test_a_tolerance_is_applied_once(answer, gold, expected):
    assert grade(box(answer), gold, rel_tol=0.01).reward == expected


@pytest.mark.parametrize("kind", ["arithmetic", "spaced", "mutated"])
def test_no_generated_reply_raises(kind):
    generator = random.Random(1)
    for _ in range(1500):
        extra = (grammar.guesses(generator), PIECES) if kind == "mutated" else ()
        reply = getattr(grammar, kind)(generator, *extra)
        assert grade(reply, generator.choice(grammar.GOLDS)).reward in (0.0, 1.0), reply


def break_on_one_answer(monkeypatch, error):
    decide = grading.decide

    def broken(answer, *rest):
        if answer == ("13/7",):
            raise error
        return decide(answer, *rest)

    monkeypatch.setattr(grading, "decide", broken)


def test_a_bug_costs_one_row_and_one_warning(monkeypatch):
    break_on_one_answer(monkeypatch, KeyError())
    texts, golds, logged = [box("13/7"), box("4.0"), box("13/7")], ["7001", "4", "7002"], {}
    with pytest.raises(KeyError):
        accuracy_reward(texts, golds)
    monkeypatch.delenv("REWARDS_NO_GUARD")
    with pytest.warns(RewardsWarning, match="KeyError") as caught:
        assert accuracy_reward(texts, golds, log_extra=logged.__setitem__) == [0.0, 1.0, 0.0]
    assert (logged["reason"], len(caught)) == (["internal_error", "correct", "internal_error"], 1)


@pytest.mark.parametrize("error", [WorkerError, ImportError])
def test_the_guard_lets_a_fault_of_the_installation_through(error, monkeypatch):
    monkeypatch.delenv("REWARDS_NO_GUARD")
    break_on_one_answer(monkeypatch, error())
    with pytest.raises(error):
        accuracy_reward([box("13/7")], ["7003"])
