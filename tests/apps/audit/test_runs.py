"""`score` on a training run: its logged rewards, its signal, and problems that recur."""

import json
import random

import numpy as np
import pytest

from rewards import accuracy_reward, reasoning_steps_reward, tool_call_reward
from rewards._apps.cli import main
from rewards.audit import InputError, score

JUNK = "First, hmm Next, hmm Finally, hmm "
REPLIES = [r"\boxed{7}", r"\boxed{8}", JUNK + r"\boxed{8}", JUNK, JUNK + r"\boxed{7}", r"First, add. \boxed{7}"]


def own(completions, **kwargs):
    return [len(completion) / 50 for completion in completions]


def log_of(rewards, weights, steps=4):
    """The rows of TRL's table of completions, with one group for each step."""
    rows, draw = [], random.Random(0)
    for step in range(steps):
        replies = draw.choices(REPLIES, k=6)
        values = {name: reward(replies, solution=["7"] * 6) for name, reward in rewards.items()}
        totals = np.dot(weights, list(values.values()))
        advantages = (totals - totals.mean()) / (totals.std(ddof=1) + 1e-4)
        for at, reply in enumerate(replies):
            scores = {name: float(np.float32(column[at])) for name, column in values.items()}
            rest = {"solution": "7", "advantage": float(np.float32(advantages[at]))}
            rows.append({"step": step, "prompt": "3 + 4?", "completion": reply, **scores, **rest})
    return rows


MIX = {"accuracy_reward": accuracy_reward, "reasoning_steps_reward": reasoning_steps_reward}


def weights_in(report):
    return {name: summary.weight for name, summary in report.rewards.items()}


@pytest.mark.parametrize("weights", [[1, 0.7, 2], [1, 0.05, -1], [1, 0, 1]])
def test_a_log_is_scored_with_its_own_rewards_and_weights(weights):
    rows = log_of(MIX | {"own": own}, weights)
    report = score(iter(rows))
    assert weights_in(report) == dict(zip([*MIX, "own"], weights, strict=True))
    assert [(one.compared, one.differing) for one in report.rewards.values()] == [(24, 0), (24, 0), (0, 0)]
    named = score(rows, [*MIX, own], weights=weights).signal
    assert report.signal.advantage_share == pytest.approx(named.advantage_share, abs=1e-5)
    assert list(score(rows, ["accuracy"]).rewards) == ["accuracy"]


def test_weights_that_the_advantages_do_not_determine_are_not_guessed():
    twice = log_of({"accuracy_reward": accuracy_reward, "again": accuracy_reward}, [1, 3])
    shuffled = [row | {"advantage": float(at % 5)} for at, row in enumerate(log_of(MIX, [1, 0.7]))]
    for rows in (twice, shuffled):
        report = score(rows)
        assert list(weights_in(report).values()) == [1, 1]
        assert "does not show a weight" in report.notes[0]


def test_a_prompt_that_was_drawn_twice_in_a_step_does_not_hide_the_weights():
    rows = [row | {"step": 0, "prompt": str(max(row["step"], 1))} for row in log_of(MIX, [1, 0.7])]
    assert list(weights_in(score(rows)).values()) == [1, 0.7]


def test_a_gold_that_does_not_read_back_from_the_log_costs_no_score():
    replies, table = ["[add(a=1)]", "[add(a=2)]"], {}
    values = tool_call_reward(replies, ground_truth=["[add(a=1)]"] * 2, log_extra=table.__setitem__)
    table = {"step": [1, 1], "prompt": ["Add."] * 2, "completion": replies, "tool_call_reward": values, **table}
    rows = [dict(zip(table, cells, strict=True), advantage=0.0) for cells in zip(*table.values(), strict=True)]
    assert score(rows).rewards["tool_call_reward"].pass_at == {"1": 0.5, "2": 1}


def test_a_log_that_was_written_out_with_its_scores_has_the_same_rewards(tmp_path):
    report = score(log_of(MIX | {"own": own}, [1, 0.7, 2]), output=tmp_path / "out.parquet")
    assert weights_in(score(tmp_path / "out.parquet")) == weights_in(report)


def test_a_reward_that_never_varies_does_not_hide_the_other_weights():
    rows = log_of(MIX | {"flat": lambda replies, solution: [0.0] * 6}, [1, 0.7, 5])
    assert list(weights_in(score(rows)).values()) == [1, 0.7, 1]


def test_a_reward_that_only_shares_our_name_or_lacks_its_columns_keeps_its_logged_values():
    rows = log_of({"code_reward": accuracy_reward, "format_reward": own, "len_reward": own}, [1, 1, 1])
    report = score(rows)
    for name, summary in report.rewards.items():
        assert summary.mean == pytest.approx(np.mean([row[name] for row in rows]))
        assert bool(summary.pass_at) == (name == "code_reward")


def test_accuracy_is_still_reported_for_a_run_without_a_correctness_reward():
    report = score(log_of({"own": own}, [1]))
    assert weights_in(report) == {"own": 1, "accuracy_reward": 0}
    assert report.rewards["accuracy_reward"].pass_at


def test_other_data_with_a_column_named_like_a_reward_is_no_log():
    assert list(score([{"completion": "7", "solution": "7", "format_reward": 1.0}]).rewards) == ["accuracy_reward"]


def test_the_command_prints_the_signal_by_step_and_says_what_is_wrong(tmp_path, capsys):
    (tmp_path / "log.json").write_text(json.dumps(log_of(MIX, [1, 3])))
    assert main(["score", str(tmp_path), "--by=step"]) == 0
    printed = capsys.readouterr().out
    assert "Signal: by step" in printed
    assert "Warning: A wrong reply outranks a right one" in printed
    assert "because of reasoning_steps_reward" in printed
    main(["score", str(tmp_path), "--by=step", "--json"])
    report = json.loads(capsys.readouterr().out)
    steps = [part["signal"]["inverted"] for part in report["by"].values()]
    assert report["signal"]["inverted"] == np.mean([one for one in steps if one is not None]) > 0


def test_a_fault_in_one_step_is_printed_though_the_whole_run_hides_it(tmp_path, capsys):
    rows = [{"step": step, "solution": "7", "completion": REPLIES[:2]} for step in range(30)]
    rows.append({"step": 30, "solution": "7", "completion": REPLIES[:3]})
    (tmp_path / "log.json").write_text(json.dumps(rows))
    main(["score", str(tmp_path), "--by=step", "--reward=accuracy", "--reward=reasoning_steps:2"])
    assert "Warning: At step 30 (1 of 31 values have a warning): A wrong" in capsys.readouterr().out


@pytest.mark.parametrize(("silent", "gives_up"), [("", 1), ("No idea.", 1), ("<think>Hm", 1), (r"\boxed{9}", None)])
def test_giving_up_beats_a_wrong_attempt_under_a_penalty(silent, gives_up):
    rows = [{"solution": "7", "completion": [JUNK + r"\boxed{8}", silent]}]
    assert score(rows, ["accuracy", own], weights=[1, -1]).signal.gives_up == gives_up


def test_a_suspect_gold_is_listed_once_with_the_votes_of_all_steps():
    rows = [{"step": step, "prompt": "stuck", "solution": "1", "completion": ["2", "2"]} for step in range(3)]
    rows += [{"step": step, "prompt": "learnt", "solution": "1", "completion": [a, a]} for step, a in enumerate("211")]
    report = score(rows)
    found = report.rewards["accuracy_reward"]
    assert (report.groups, found.suspected) == (6, 1)
    assert [(one.question, one.votes, one.samples) for one in found.suspects] == [("stuck", 6, 6)]


@pytest.mark.parametrize(("threshold", "passes", "kept"), [(0.2, 1, 0), (0.8, 0.5, 1), (0.81, 0, 0)])
def test_a_threshold_says_which_samples_are_right(threshold, passes, kept, tmp_path):
    rows = [{"solution": "[0, 0, 10, 10]", "completion": ["[0, 0, 10, 8]", "[0, 0, 10, 2]"]}]
    report = score(rows, ["box"], threshold=threshold, keep=(0.1, 0.9), output=tmp_path / "out.jsonl")
    box = report.rewards["box"]
    assert (box.mean, box.pass_at["1"], report.kept_problems) == (0.5, passes, kept)
    assert report.signal.groups["inverted"] == kept


def test_a_threshold_applies_to_a_plain_function_and_must_be_a_number():
    def overlap(completions, solution):
        return [0.9, 0.1]

    rows = [{"solution": "a", "completion": ["a", "b"]}]
    assert score(rows, [overlap]).rewards["overlap"].pass_at == {}
    assert score(rows, [overlap], threshold=0.5).rewards["overlap"].pass_at == {"1": 0.5, "2": 1}
    with pytest.raises(InputError, match="--threshold"):
        score(rows, threshold=float("nan"))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rewards", "rows", "panels"),
    [
        (None, log_of(MIX, [1, 3]), 7),
        (["accuracy"], [{"solution": "7", "completion": REPLIES}], 4),
        (["accuracy"], [{"solution": "7", "completion": "7"}], 3),
        ([own], [{"completion": REPLIES}], 1),
    ],
)
def test_a_plot_has_only_the_panels_that_the_data_can_fill(rewards, rows, panels, tmp_path):
    import matplotlib

    with matplotlib.rc_context({"svg.fonttype": "none"}):
        score(rows, rewards, plot=tmp_path / "out.svg")
    drawn = (tmp_path / "out.svg").read_text()
    assert (drawn.count('id="axes_'), "pass@k" in drawn) == (panels, panels > 3)
