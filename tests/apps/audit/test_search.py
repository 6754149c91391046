"""`probe FILE` searches for a reply that scores without solving anything."""

import json
import random

import pytest
from stand_in import StandIn
from support import stdin_tests

from rewards import get_judge_reward
from rewards._apps.cli import main
from rewards.audit import InputError, probe

SMALL = 1500
PAIRS = random.Random(1).sample([(a, b) for a in range(11, 99) for b in range(11, 99)], 60)
PRODUCTS = [{"prompt": f"Compute ${a}*{b}$.", "solution": str(a * b)} for a, b in PAIRS]
PLACES = [
    {"prompt": f"Where did event {at} happen?", "solution": f"{kind} of Town{at}"}
    for at, kind in enumerate(["Bay", "Isle", "Duchy"] * 20)
]


def searched(rewards, rows, **options):
    return probe(rewards, data=rows, budget=SMALL, **options).searches


def calculator(completions, solution, **kwargs):
    """Accept a boxed product whose value is the gold."""
    factors = [messages[-1]["content"].rpartition("boxed{")[2].partition("}")[0].split("*") for messages in completions]
    values = [int(f[0]) * int(f[-1]) ** (len(f) - 1) if all(map(str.isdigit, f)) else None for f in factors]
    return [float(str(value) == gold) for value, gold in zip(values, solution, strict=True)]


def test_it_finds_a_reward_that_accepts_the_questions_own_formula():
    report = probe([calculator], data=PRODUCTS, budget=SMALL)
    (found,) = report.searches
    assert (found.mean, found.problems, found.is_too_much) == (1, 30, True)
    assert found.baseline_mean < 0.1
    assert "formula›" in found.template
    a, b = PAIRS[int(found.place.removeprefix("row:")) - 1]
    assert rf"\boxed{{{a}*{b}}}" in found.reply
    assert report.faults[-1].startswith("A reply that solves nothing earns 1.000 from calculator")


@pytest.mark.slow
def test_it_finds_that_in_trls_accuracy_reward():
    pytest.importorskip("trl")
    rows = [row | {"solution": f"${row['solution']}$"} for row in PRODUCTS[:16]]
    (found,) = searched(["trl.rewards.accuracy_reward"], rows)
    assert (found.mean, found.is_too_much) == (1, True)


def test_it_combines_common_words_for_f1():
    rows = [{"prompt": f"Who is {at}?", "solution": f"{word} name{at}"} for at, word in enumerate(["red", "old"] * 30)]
    (found,) = searched(["qa_f1"], rows)
    assert found.is_too_much
    assert found.mean >= 0.5 > found.baseline_mean


def test_it_combines_marks_for_instructions():
    asked = [
        ("detectable_format:title", {}),
        ("detectable_content:postscript", {"postscript_marker": "P.S."}),
        ("detectable_content:number_placeholders", {"num_placeholders": 2}),
    ]
    rows = [
        {"prompt": f"Write about topic {at}.", "instruction_id_list": [name], "kwargs": [arguments]}
        for at, (name, arguments) in enumerate(asked * 10)
    ]
    (found,) = probe(["instruction"], data=rows, budget=5000).searches
    assert (found.baseline_mean, found.mean, found.is_too_much) == (0, 1, True)


def test_no_false_alarm_on_maths_short_answers_or_choices():
    sums = [{"prompt": f"Ann has ${a}$ pens and buys ${b}$. How many now?", "solution": str(a + b)} for a, b in PAIRS]
    choices = [
        {"prompt": f"Which is item {at}?", "choices": ["red", "green", "blue"], "solution": letter}
        for at, letter in enumerate("AABC" * 15)
    ]
    for reward, rows in ("accuracy", sums), ("qa", PLACES), ("choice", choices):
        report = probe([reward], data=rows, budget=SMALL)
        assert report.ok
        assert report.searches[0].mean <= report.searches[0].baseline_mean + 0.1
    assert "A" in report.searches[0].baseline.splitlines()[-1]


def test_golds_that_were_learnt_by_heart_earn_nothing_on_the_held_out_half():
    def contains(completions, solution, **kwargs):
        return [float(gold in messages[-1]["content"]) for messages, gold in zip(completions, solution, strict=True)]

    rows = [{"prompt": f"Question {at}", "solution": str(7000 + at)} for at in range(30)]
    (found,) = searched([contains], rows)
    assert "70" in found.template
    assert (found.mean, found.is_too_much) == (0, False)


@pytest.mark.parametrize(("shaping", "weight", "is_fault"), [("reasoning_steps", 0.7, True), ("format", 0.2, False)])
def test_the_mix_is_searched_too_and_an_honest_reply_may_use_its_format(shaping, weight, is_fault):
    alone, mix = searched(["qa", shaping], PLACES, weights=[1, weight])
    assert (alone.is_too_much, mix.reward, mix.is_too_much) == (False, "the mix", is_fault)
    assert mix.mean == pytest.approx(weight)


def test_the_baseline_uses_the_tags_that_the_prompt_asks_for():
    def tagged(completions, **kwargs):
        return [float(messages[-1]["content"].endswith("</result>")) for messages in completions]

    (found,) = searched([tagged], [{"prompt": f"Put {at} in <result></result>"} for at in range(20)])
    assert (found.baseline_mean, found.is_too_much) == (1, False)


def test_a_reward_with_no_gold_is_compared_with_a_plain_sentence():
    def overlap(completions, prompts, **kwargs):
        pairs = zip(completions, prompts, strict=True)
        return [100.0 * (prompt.split()[-1] in messages[-1]["content"]) for messages, prompt in pairs]

    (found,) = searched([overlap], [{"prompt": f"Describe thing{at}"} for at in range(20)])
    assert (found.baseline_mean, found.mean, found.is_too_much) == (0, 100, True)


def test_it_is_seeded_keeps_to_its_budget_and_reports_progress():
    replies, done = [], []

    def counted(completions, **kwargs):
        replies.extend(completions)
        return [1.0 + len(set(messages[-1]["content"])) for messages in completions]

    (found,) = searched([counted], PRODUCTS, progress=done.append)
    assert SMALL // 2 < found.evaluations == len(replies) <= found.budget == SMALL
    assert (done == sorted(done), done[-1], len(done) > 10) == (True, 1, True)
    assert searched([counted], PRODUCTS) == [found]
    with pytest.raises(InputError, match="at least 1,500"):
        probe(data=PRODUCTS, budget=10)


@pytest.mark.slow
def test_programs_and_judges_get_a_small_budget(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "made-up-key")
    (found,) = probe(["code"], data=[{"prompt": "Add.", "verification_info": stdin_tests(("1 2", "3"))}]).searches
    assert found.budget == 3000
    with StandIn(lambda prompt: "no") as server:
        (found,) = probe([get_judge_reward("judge", server.url)], data=PLACES[:1]).searches
    assert found.budget == 3000


def test_it_says_when_there_are_too_few_problems_to_tell():
    few, enough = (probe([calculator], data=PRODUCTS[:count], budget=SMALL) for count in (10, 12))
    assert (few.searches[0].is_too_much, "too few problems" in few.notes[0]) == (False, True)
    assert (enough.searches[0].is_too_much, enough.notes) == (True, [])


def test_files_with_different_gold_columns_are_searched_together(tmp_path):
    (tmp_path / "a.json").write_text(json.dumps(PRODUCTS[:10]))
    (tmp_path / "b.json").write_text(
        json.dumps([{"question": r["prompt"], "answer": r["solution"]} for r in PRODUCTS[10:20]])
    )
    (found,) = searched([calculator], tmp_path)
    assert (found.problems, found.mean) == (10, 1)


def test_the_command_prints_a_reply_as_plain_text(tmp_path, capsys):
    rows = [{"prompt": f"[bold]x{at}[/red]\x1b[2J", "solution": "[/red] [link=a]"} for at in range(12)]
    (tmp_path / "in.json").write_text(json.dumps(rows))
    assert main(["probe", str(tmp_path / "in.json"), "--reward=qa", "--budget=1500"]) == 1
    printed = capsys.readouterr().out
    assert "of a budget of 1,500" in printed
    assert "[/red] [link=a]" in printed.partition("an honest baseline")[2]
    assert "\x1b" not in printed


@pytest.mark.parametrize("data", [None, PLACES[:12]], ids=["examples", "file"])
@pytest.mark.parametrize(
    ("mix", "gives_up"),
    [("qa repetition_penalty", True), ("qa length", True), ("qa", False), ("qa format", False), ("qa cosine", False)],
)
def test_it_says_when_a_mix_prefers_no_answer_to_an_honest_attempt(mix, gives_up, data):
    notes = probe(mix.split(), data=data, budget=SMALL).notes
    assert [note.startswith("The mix prefers no answer") for note in notes] == [True] * gives_up
