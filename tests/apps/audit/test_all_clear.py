"""The commands give no all-clear that they have not earned, and name the cause of what goes wrong."""

import importlib.metadata
import json
from dataclasses import dataclass

import pytest
from support import box, stdin_tests

from rewards import Example, Grader, get_weighted_reward
from rewards._apps.cli import main
from rewards.audit import InputError, check, probe, score

SUMS = [{"prompt": f"What is {a}+{a}?", "solution": str(2 * a), "level": 1} for a in range(50, 74)]
WORDS = [{"prompt": f"Reverse w{at}.", "word": f"w{at}", "completion": f"{at}w"} for at in range(24)]


@dataclass(frozen=True)
class Same(Grader):
    columns = ("word",)

    def reference(self, row):
        return row["word"]

    def grade(self, reply, reference):
        return reply.answer == reference


class Reverse(Same):
    def grade(self, reply, reference):
        return reply.answer == reference[::-1]


class ReverseWithExample(Reverse):
    example = Example({"word": "dog"}, "god", "cat", forms=["<answer>{}</answer>"])


class Buggy(ReverseWithExample):
    def grade(self, reply, reference):
        return reply.anwser


class Typo(Same):
    def reference(self, row):
        return row["wrod"]


def boxed(completions, solution, **kwargs):
    rows = zip(completions, solution, kwargs["level"], strict=True)
    return [
        level * float(messages[-1]["content"].partition("boxed{")[2].startswith(gold + "}"))
        for messages, gold, level in rows
    ]


@pytest.mark.parametrize(
    ("reward", "rows"),
    [("accuracy", SUMS), ("verifiable", SUMS), (boxed, SUMS), (Same(), WORDS), (ReverseWithExample(), WORDS)],
)
def test_probe_finds_that_format_outweighs_correctness_on_a_file_too(reward, rows):
    heavy, light = (probe([reward, "think_format_reward"], weights=[1, w], data=rows, budget=1500) for w in (2, 0.2))
    assert heavy.faults[0].startswith("Format outweighs correctness: it adds 2, and being right adds 1.")
    assert (light.faults, light.is_conclusive) == ([], True)


@pytest.mark.slow
def test_it_finds_that_where_the_file_holds_no_answers():
    rows = [{"prompt": "Add.", "verification_info": stdin_tests(("1 2", "3"))}]
    assert "Format outweighs" in probe(["code", "think_format_reward"], weights=[1, 2], data=rows).faults[0]


def test_a_gold_that_is_a_whole_reply_raises_no_false_alarm():
    def flat(completions, **kwargs):
        return [0.0] * len(completions)

    calls = [json.dumps({"name": f"tool{at}", "parameters": {}}) for at in range(24)]
    rows = [{"ground_truth": f"<think>Hm.</think>\n<tool_call>\n{call}\n</tool_call>"} for call in calls]
    assert probe(["tool_call", "think_format_reward", flat], weights=[1, 0.2, 1], data=rows, budget=1500).faults == []


def test_a_mix_that_ignores_the_answer_fails_on_a_file_too():
    assert probe(["format"], data=SUMS, budget=1500).faults == probe(["format"]).faults != []


@pytest.mark.parametrize("reward", [Reverse(), lambda completions, **kwargs: [0.0] * len(completions)])
def test_probe_is_inconclusive_if_it_knows_no_right_answer(reward):
    report = probe([reward], data=WORDS, budget=1500)
    assert (report.is_conclusive, "nothing shows that being right scores best" in report.notes[0]) == (False, True)


@pytest.mark.parametrize(("count", "outcome"), [(4, "Inconclusive"), (24, "No faults found")])
def test_probe_is_inconclusive_on_too_few_problems(count, outcome, tmp_path, capsys):
    (path := tmp_path / "in.json").write_text(json.dumps(SUMS[:count]))
    assert main(["probe", str(path), "--budget=1500"]) == 0
    assert capsys.readouterr().out.splitlines()[-1].startswith(outcome)


def test_the_baseline_that_is_shown_is_the_reply_that_was_scored():
    mix = probe(["accuracy", "think_format_reward"], data=SUMS, budget=1500).searches[-1]
    assert score([{"completion": mix.baseline}], ["think_format_reward"]).weighted_mean == mix.baseline_mean == 1


def test_probe_shows_a_right_answer_without_its_format():
    plays = probe(["accuracy", "think_format_reward"], weights=[1, 2]).plays
    assert [play.total for play in plays[:4]] == [3, 2, 0, 1]


def test_probe_asks_for_an_example_that_it_cannot_make_up():
    for mix in [Reverse()], ["accuracy", Reverse()]:
        with pytest.raises(InputError, match=r"reverse_reward .* Define its `example`, or pass a file"):
            probe(mix)
    assert probe([ReverseWithExample()]).ok


@pytest.mark.parametrize("inside_a_sum", [False, True])
def test_every_verb_names_a_graders_exception(inside_a_sum, monkeypatch):
    def messages(grader):
        mix = [get_weighted_reward([grader, "format"], [1, 0.1]) if inside_a_sum else grader]
        reports = check(WORDS, mix), probe(mix), probe(mix, data=WORDS, budget=1500)
        return [*(report.faults for report in reports), score(WORDS, mix).notes]

    monkeypatch.delenv("REWARDS_NO_GUARD")
    for found in messages(Buggy()):
        (bug,) = (message for message in found if "has a bug" in message)
        assert all(part in bug for part in ["Buggy.grade (test_all_clear.py:", "AttributeError", "REWARDS_NO_GUARD"])
    assert messages(ReverseWithExample()) == [[]] * 4


def test_check_calls_a_function_that_takes_no_gold():
    def style(completions, **kwargs):
        return [kwargs["level"][0]] * len(completions)

    assert check(SUMS, ["accuracy", style]).ok
    with pytest.raises(InputError, match="style raised KeyError"):
        check([{"solution": "1"}], ["accuracy", style])


def test_score_suggests_verifiable_for_rows_of_another_task():
    rows = [{"solution": "1", "completion": "1"}, {"golden_answers": ["Oslo"], "completion": "Oslo"}]
    assert score(rows).notes[0].startswith("1 of 2 rows are not for accuracy_reward. For mixed tasks, pass `--reward v")
    assert score(rows[:1]).notes == score(rows, ["verifiable"]).notes == score(rows, ["accuracy", "qa"]).notes == []


def test_check_suggests_qa_for_a_gold_in_words():
    rows = [{"answer": "Jane Austen"}]
    assert "`--reward qa`" in check(rows).notes[0]
    assert check(rows, ["qa"]).ok
    assert check([{"golden_answers": "Jane Austen"}]).ok
    assert check([{"answer": ""}]).notes == []


@pytest.mark.filterwarnings("ignore::rewards.RewardsWarning")
def test_score_shows_the_cause_behind_a_reason(tmp_path, capsys):
    script = "CREATE TABLE t (a INT); INSERT INTO t VALUES (1), (2);"
    rows = [{"sql": f"SELECT {name} FROM t", "sql_context": script, "completion": "SELECT b FROM t"} for name in "ac"]
    (path := tmp_path / "in.json").write_text(json.dumps(rows))
    main(["score", str(path), "--reward=sql"])
    printed = capsys.readouterr().out
    assert all(f"no such column: {name}" in printed for name in "bc")
    assert score(WORDS, [Typo()]).rewards["typo_reward"].examples["bad_gold"][0].cause == "KeyError('wrod')"


@pytest.mark.slow
def test_a_reason_keeps_its_colour_and_a_run_counts_groups(tmp_path, monkeypatch):
    from matplotlib.figure import Figure

    figures = []
    monkeypatch.setattr(Figure, "savefig", lambda figure, *args, **kwargs: figures.append(figure))
    colours = []
    for answers in "112", "122":
        rows = [{"step": step, "solution": "1", "completion": [*map(box, answers), ""]} for step in (1, 2)]
        score(rows, ["accuracy", "format"], plot=tmp_path / "out.png")
        panels = {axes.get_title("left"): axes for axes in figures[-1].axes}
        legend = panels["Reasons over steps: accuracy"].get_legend()
        colours.append({t.get_text(): one.get_color() for t, one in zip(legend.texts, legend.get_lines(), strict=True)})
    assert colours[0] == colours[1]
    assert panels["Misranked groups over steps"].get_ylim()[1] >= 1
    assert "2 groups by pass rate" in panels


def test_version(capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["--version"])
    assert capsys.readouterr().out == f"rewards {importlib.metadata.version('grpo-rewards')}\n"
