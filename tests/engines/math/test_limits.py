"""Output of a collapsing policy. How long it takes is measured in `benchmarks/stalls.py`."""

import pytest
from cases.degenerate import ANSWERS
from support import box

from rewards import grade
from rewards._engines.math import grade as grading
from rewards._engines.math import limits, reading


@pytest.fixture(autouse=True)
def no_worker(monkeypatch):
    """None of this may need a worker, whose time limit would make the verdict depend on the machine."""
    monkeypatch.setattr(grading, "pool", None)


@pytest.mark.parametrize(("name", "gold", "completion", "expected"), ANSWERS, ids=[case[0] for case in ANSWERS])
def test_degenerate_output(name, gold, completion, expected):
    verdict = grade(completion, gold)
    assert verdict.reward == expected or (expected is None and verdict.reason in ("correct", "too_large"))


@pytest.mark.parametrize(
    ("within", "past"),
    [
        ("(" * (limits.MAX_DEPTH - 2) + "42" + ")" * (limits.MAX_DEPTH - 2), "(" * 41 + "42" + ")" * 41),
        ("42" + "+0" * (limits.MAX_TOKENS // 2 - 1), "42" + "+0" * limits.MAX_TOKENS),
        ("42." + "0" * (limits.MAX_ANSWER_CHARS - 3), "42." + "0" * limits.MAX_ANSWER_CHARS),
        ("42 + 2^{100000} - 2^{100000}", f"42 + 2^{{{limits.MAX_BITS + 1}}} - 2^{{{limits.MAX_BITS + 1}}}"),
        ("42 + e^{1000} - e^{1000}", "42 + e^{100000} - e^{100000}"),
    ],
    ids=["depth", "tokens", "characters", "bits", "precision"],
)
def test_each_limit_is_a_clear_refusal(within, past):
    assert grade(box(within), "42", accept_unevaluated=True).reason == "correct"
    assert grade(box(past), "42").reason == "too_large"


@pytest.mark.parametrize("filler", ["so ", "answer to ", "{", r"\boxed{}", "<answer>", "$"])
def test_a_million_characters_do_not_hide_the_answer(filler):
    text = filler * (1_000_000 // len(filler))
    assert grade(f"{text}\nThus {box('42')}", "42").reason == "correct"


def test_work_that_the_gold_does_not_have_never_reaches_a_worker():
    assert grade(box(r"\sum_{k=1}^{10^9} k^k = 5"), "5").reason == "wrong"


def test_caches_stay_bounded():
    for number in range(limits.CACHE_ENTRIES + 50):
        grade(box(f"{number}/7"), "1")
    assert len(grading._verdicts) == reading._remembered.cache_info().currsize == limits.CACHE_ENTRIES
