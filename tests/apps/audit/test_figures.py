"""pass@k, votes and suspect golds; and `--by`, `--keep` and `--plot`."""

import itertools
import json
import random
import statistics
import sys

import pytest
from support import box

from rewards._apps.cli import main
from rewards.audit import InputError, Scorer, score


def problem(name, gold, answers, **more):
    return [{"prompt": name, "solution": gold, "completion": answer and box(answer), **more} for answer in answers]


def summary(rows, reward="accuracy", **options):
    (only,) = score(rows, [reward], **options).rewards.values()
    return only


ROWS = [
    *problem("always", "1", "1111", source="easy", step=2),
    *problem("half", "1", "1123", source="easy", step=10),
    *problem("once", "1", "2221", source="hard", step=10),
    *problem("never", "1", "2345", source="hard", step=2),
]


def test_pass_at_k_is_the_mean_over_every_draw_wherever_the_rows_lie():
    groups = ["10000", "110", "0", "11111", "0010"]
    rows = [row for at, group in enumerate(groups) for row in problem(str(at), "1", group)]
    found = summary(random.Random(0).sample(rows, len(rows)))
    for k in range(1, 6):
        draws = [list(itertools.combinations(group, k)) for group in groups if len(group) >= k]
        expected = statistics.mean(statistics.mean("1" in draw for draw in each) for each in draws)
        assert (found.pass_at[str(k)], found.problems[str(k)]) == (pytest.approx(expected), len(draws))
    assert list(found.pass_at) == list("12345")


@pytest.mark.parametrize(
    ("answers", "majority"),
    [
        (["0.5", r"\frac12", "1/2", "3", "3"], 1.0),
        (["0.51", r"\frac12", "3", "3"], 0.0),
        (["0.5", "0.5", "3", "3"], 0.5),
        (["0.5", None, None], 1.0),
    ],
)
def test_equal_answers_vote_together_a_tie_is_shared_and_no_answer_abstains(answers, majority):
    assert summary(problem("p", "0.5", answers)).majority == majority
    assert summary(problem("p", "0.5", answers) + problem("q", "1", [None, None])).majority == majority / 2


def test_the_interval_is_over_problems_and_not_samples():
    def interval(problems, samples):
        rows = [row for at in range(problems) for row in problem(str(at), "1", str(at % 2) * samples)]
        return summary(rows).intervals["1"]

    assert interval(10, 1) == interval(10, 8) == pytest.approx((0.2366, 0.7634), abs=1e-4)  # Wilson's, for 5 of 10
    assert interval(100, 1) == pytest.approx((0.4038, 0.5962), abs=1e-4)
    assert summary(problem("p", "1", "11")).intervals["1"][0] < 0.5


@pytest.mark.parametrize(
    "reward",
    [
        "verifiable",
        "correctness_reward",
        {"get_scaled_reward": {"reward": "accuracy", "low": -1, "high": 1}},
        {"get_weighted_reward": {"rewards": ["format", "accuracy", "length"]}},
        {"get_routed_reward": {"by": "source", "routes": {"*": {"get_weighted_reward": {"rewards": ["accuracy"]}}}}},
    ],
    ids=str,
)
def test_a_reward_made_of_rewards_goes_by_its_correctness_reward(reward):
    found = summary([row | {"completion": f"<answer>{row['completion']}</answer>"} for row in ROWS], reward)
    assert (found.pass_at["1"], found.pass_at["4"], found.majority) == (7 / 16, 0.75, 0.5)


def test_only_a_reward_with_a_right_answer_has_these_figures():
    def exact(completions, solution):
        return [float(text == box(gold)) for text, gold in zip(completions, solution, strict=True)]

    def shaped(completions, solution):
        return [0.5 + value for value in exact(completions, solution)]

    report = score(ROWS, ["format", "length", exact, shaped])
    assert [one.pass_at.get("4") for one in report.rewards.values()] == [None, None, 0.75, None]


def test_a_problem_with_many_right_answers_holds_no_vote():
    rule = {"prompt": "Greet me.", "instruction_id_list": ["punctuation:no_comma"], "kwargs": [{}]}
    rows = [
        rule | {"completion": text} for text in ["Good day to you, my friend."] * 3 + ["Good day to you my friend."]
    ]
    alone, mixed = summary(rows, "verifiable"), summary(rows + problem("p", "1", "112"), "verifiable")
    assert (alone.pass_at["2"], alone.majority, alone.suspects) == (0.5, None, [])
    assert (mixed.majority, mixed.problems["majority"], mixed.problems["1"], mixed.suspects) == (1.0, 1, 2, [])


def test_a_suspect_needs_more_than_half_of_the_samples():
    rows = ROWS + problem("tied", "1", "2211") + problem("alone", "1", "2") + problem("sure", "7", ["0.5", "1/2"])
    found = summary(rows)
    assert [(s.place, s.question, s.gold, s.answer, s.votes, s.right, s.samples) for s in found.suspects] == [
        ("row:22", "sure", "7", "0.5", 2, 0, 2),
        ("row:9", "once", "1", "2", 3, 1, 4),
    ]
    assert (summary(rows, limit=1).suspected, summary(rows, limit=1).suspects) == (2, found.suspects[:1])


@pytest.mark.parametrize("column", ["completion", "responses"])
@pytest.mark.parametrize("as_chat", [False, True])
def test_a_row_may_hold_a_list_of_samples(column, as_chat, tmp_path):
    cells = [[row["completion"] for row in ROWS[at : at + 4]] for at in range(0, 16, 4)]
    cells = [[[{"role": "assistant", "content": text}] for text in cell] for cell in cells] if as_chat else cells
    rows = [{"solution": "1", column: cell} for cell in cells]
    found, expected = summary(rows, output=tmp_path / "out.parquet"), summary(ROWS)
    assert (found.pass_at, found.majority, found.suspects[0].place) == (expected.pass_at, expected.majority, "row:3#1")
    assert (summary(tmp_path / "out.parquet").compared, summary(tmp_path / "out.parquet").differing) == (16, 0)
    assert Scorer(["accuracy"])({"solution": ["1"], column: cells[1:2]}) == {"accuracy": [[1.0, 1.0, 0.0, 0.0]]}


def test_each_listed_sample_has_its_own_tokens_and_each_list_is_a_group():
    rows = {"solution": ["1"] * 2, "completion": [["1", "1"]] * 2, "completion_ids": [[[7], [7] * 2], [[7] * 9, [7]]]}
    assert Scorer(["length"])(rows) == {"length": [[0.5, -0.5], [-0.5, 0.5]]}


def test_by_gives_each_value_the_figures_of_its_own_rows():
    report = score([row | {"info": {"source": row["source"]}} for row in ROWS], by="info.source")
    for name, part in report.by.items():
        own, found = summary([row for row in ROWS if row["source"] == name]), part.rewards["accuracy_reward"]
        assert (found.mean, found.pass_at, found.majority) == (own.mean, own.pass_at, own.majority)
    assert list(report.by) == ["easy", "hard"]
    assert list(score([*ROWS, *problem("p", "1", "1")], by="step").by) == ["2", "10", "(none)"]
    with pytest.raises(InputError, match="Did you mean 'source'"):
        score(ROWS, by="sorce")


@pytest.mark.parametrize("kind", ["jsonl", "json", "csv", "parquet"])
def test_keep_writes_whole_problems_with_both_ends_included(kind, tmp_path):
    output = tmp_path / f"out.{kind}"
    report = score(ROWS[::2] + ROWS[1::2], keep=(0.25, 0.5), output=output)
    assert (report.kept_problems, report.kept_rows, report.rows) == (2, 8, 16)
    assert {name: part.rows for name, part in score(output, by="prompt").by.items()} == {"half": 4, "once": 4}
    assert score(ROWS, keep=(0.26, 0.49), output=output).kept_rows == 0
    with pytest.raises(InputError, match="there are no rows"):
        score(output)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"keep": (0, 1)}, "--output"),
        ({"keep": (10, 90), "output": "out.jsonl"}, "from 0 to 1"),
        ({"keep": (0, 1), "output": "out.jsonl", "rewards": ["format"]}, "a right answer"),
        ({"plot": "out.txt"}, ".png"),
        ({"plot": "out.png"}, r"grpo-rewards\[plot\]"),
    ],
)
def test_what_cannot_work_is_refused_before_a_file_is_read(options, message, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    with pytest.raises(InputError, match=message):
        score("missing.jsonl", **options)


def test_the_command_prints_it_all_and_a_policys_text_stays_text(tmp_path, capsys):
    rows = ROWS + problem("[red]q\x1b[2J", "1", ["[/b]7"] * 2, source="[b]\x1b[2J")
    (tmp_path / "in.json").write_text(json.dumps(rows))
    command = ["score", str(tmp_path / "in.json"), "--by=source", "--keep=1/4:", "-o", str(tmp_path / "out.jsonl")]
    assert main(command) == 0
    printed = capsys.readouterr().out
    for text in ("pass@4", "majority", "Kept 3 problems", "suspect golds, 2", r"[red]q\x1b[2J", r"[b]\x1b[2J"):
        assert text in printed
    main([*command, "--json"])
    figures = json.loads(capsys.readouterr().out)["by"]["easy"]["rewards"]["accuracy_reward"]
    assert (figures["mean"], figures["pass_at"]["4"], figures["majority"]) == (0.75, 1.0, 1.0)


@pytest.mark.slow
@pytest.mark.parametrize(("rows", "title"), [(ROWS, "Reasons over steps"), (ROWS[:4], "Reasons:")])
def test_a_plot_has_its_four_parts_and_reads_no_formula(rows, title, tmp_path):
    import matplotlib

    with matplotlib.rc_context({"svg.fonttype": "none"}):
        score(rows, [{r"_$\bad{$<b>": {"from": "accuracy"}}, "format"], plot=tmp_path / "out.svg")
    for text in (title, " by pass rate", "against length", r">_$\bad{$&lt;b&gt;<"):
        assert text in (tmp_path / "out.svg").read_text()
