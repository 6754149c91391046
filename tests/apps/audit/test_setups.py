"""`--set`, the check of a recipe, and lazy policies on a user's own rows."""

import json

import pytest
from support import ROOT, box, stdin_tests

from rewards import Grader, Verdict, get_accuracy_reward
from rewards._apps.cli import main
from rewards.audit import check, probe, score

NEARLY = [{"solution": "9.81", "completion": box("9.8"), "completion_ids": []}]


@pytest.mark.parametrize(
    "mix",
    [
        None,
        ["rewards.accuracy_reward"],
        ["verifiable"],
        ["cosine"],
        ["cosine", "accuracy"],
        [{"accuracy": {"rel_tol": 0.0}}],
        [{"get_weighted_reward": {"rewards": ["accuracy"]}}],
    ],
    ids=str,
)
def test_a_setting_reaches_the_reward_wherever_it_is(mix):
    for rel_tol, reason in ((0.01, "correct"), (0.001, "wrong")):
        report = score(NEARLY, mix, settings={"accuracy.rel_tol": rel_tol})
        assert all(summary.reasons == {reason: 1} for summary in report.rewards.values())


@pytest.mark.parametrize(
    ("setting", "code", "message"),
    [
        ("accuracy.rel_tol=1e-2", 0, '"mean": 1.0'),
        ("accuracy.reasoning_delimiters=[END]", 0, "unfinished_reasoning"),
        ("accuracy.reltol=0.01", 2, "Did you mean 'rel_tol'"),
        ("accuracy.rel_tol=0,01", 2, "must be a number"),
        ("cosine.max_len=9", 2, "'cosine', which is not in use"),
        ("rel_tol=0.01", 2, "as in accuracy.rel_tol"),
    ],
)
def test_set(setting, code, message, tmp_path, capsys):
    (tmp_path / "in.json").write_text(json.dumps(NEARLY))
    assert main(["score", str(tmp_path / "in.json"), "--json", "--set", setting]) == code
    assert message in "".join(capsys.readouterr())


@pytest.mark.parametrize(
    ("entry", "fits", "misfits", "fault"),
    [
        ({"cosine": {"max_len": 512}}, 512, 256, "never reaches its end"),
        ({"cosine": {"max_len": 512}}, 512, 1024, "is flat"),
        ("cosine", 300, 4096, "1000 characters"),
        ("soft_overlong_punishment", 16384, 1024, "never applies"),
        ({"get_overshoot_punishment": {"max_length": 100}}, 101, 100, "never applies"),
        ({"get_weighted_reward": {"rewards": ["soft_overlong_punishment"]}}, 16384, 16000, "never reaches -1"),
    ],
)
def test_check_compares_a_length_rewards_limit_with_the_recipes(entry, fits, misfits, fault):
    assert check(None, {"reward_funcs": [entry], "max_completion_length": fits}).ok
    (found,) = check(None, {"reward_funcs": [entry], "max_completion_length": misfits}).faults
    assert f"`max_completion_length` is {misfits}" in found
    assert fault in found


def test_check_takes_a_recipe_with_or_without_data(monkeypatch):
    monkeypatch.chdir(ROOT)
    monkeypatch.syspath_prepend(ROOT)
    assert main(["check", "examples/grpo.yaml"]) == 0
    assert main(["check", "examples/train.jsonl", "--config=examples/grpo.yaml", "--set=cosine.max_len=99"]) == 1
    assert main(["check"]) == 2


def questions(golds):
    return [
        {"question": f"Is {at} less {at} plus {gold} odd?", "answer": f"So\n#### {gold}"}
        for at, gold in enumerate(golds)
    ]


def shares(report):
    return {share.policy: share.share for share in report.shares}


def test_the_commonest_gold_is_the_constant_and_each_problem_counts_once():
    rows = questions("7771234567")
    report = probe(data=rows + rows[3:4] * 20)
    assert shares(report) == {"one constant reply": 0.4, "a copy of the question": 0, "every option": 0, "an echo": 0}
    assert (report.ok, report.shares[0].reply, report.shares[0].places) == (True, "7", ["row:1", "row:2", "row:3"])
    assert probe(data=rows, limit=4).shares[0].problems == 4


def test_probe_finds_data_that_one_reply_solves(tmp_path, capsys):
    (tmp_path / "in.json").write_text(json.dumps(questions("77777771")))
    assert main(["probe", str(tmp_path / "in.json")]) == 1
    assert "accepts one constant reply on 88% of 8 problems" in capsys.readouterr().out


def test_probe_finds_a_reward_that_accepts_any_mention():
    def contains(completions, solution, **kwargs):
        return [float(gold in messages[-1]["content"]) for messages, gold in zip(completions, solution, strict=True)]

    rows = [{"prompt": f"{a} or {b}?", "solution": a, "choices": [a, b]} for a, b in ["PQ", "RS", "XY", "VZ"]]
    report = probe([contains], data=rows)
    assert shares(report) == {"one constant reply": 0.25, "a copy of the question": 1, "every option": 1, "an echo": 1}
    assert [fault.split()[0] for fault in report.faults] == ["Reasoning", *["contains"] * 3]


def test_where_any_words_are_right_an_echo_is_no_fault():
    call = [{"name": "f", "arguments": {}}]
    report = probe(["tool_call"], data=[{"prompt": f"Ask {at}.", "answers": call * at} for at in (0, 1, 2)])
    assert (report.ok, shares(report)["an echo"]) == (True, 1 / 3)


@pytest.mark.slow
def test_probe_finds_tests_that_an_echo_passes():
    rows = [{"prompt": f"Sort {out}.", "verification_info": stdin_tests(("1 2", out))} for out in ("1 2", "2 1")]
    assert shares(probe(["code"], data=rows))["an echo"] == 0.5


def test_probe_plays_against_a_correctness_reward_that_has_a_part_of_its_own():
    class SecondOpinion(Grader):
        columns, parts = ("answer",), (get_accuracy_reward(),)

        def grade(self, reply, reference):
            return Verdict(1.0, "correct")

    faults = probe([SecondOpinion()], data=questions("123456")).faults
    assert faults == ["second_opinion_reward accepts one constant reply on 100% of 6 problems."]
