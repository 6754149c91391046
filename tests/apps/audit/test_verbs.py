"""What each verb of the command finds, prints and exits with."""

import json
import random
import subprocess
import sys

import pytest
from support import ROOT, box, run_python, stdin_tests

from rewards import len_reward
from rewards._apps.cli import main
from rewards.audit import InputError, check, probe, score

ROLLOUTS = str(ROOT / "examples" / "rollouts.jsonl")

ECHO = stdin_tests(("1", "1"), ("2", "2"))


def as_json(capsys, *arguments):
    code = main([*arguments, "--json"])
    return code, json.loads(capsys.readouterr().out)


def test_list(capsys):
    _, listed = as_json(capsys, "list")
    assert listed["cosine"] == {"low": -1.0, "high": 1.0, "needs": [["solution", "answer"], ["completion_ids"]]}
    assert "-0.5 to 0.5" in run_python("-m", "rewards", "list")


def test_without_its_extra_the_command_gives_a_hint():
    script = "import sys; sys.modules['rich'] = None; from rewards._apps.cli import main\n"
    script += "sys.stderr = sys.stdout; print(main(['list']))"
    assert run_python("-c", script).splitlines() == [
        'rewards: the command needs its extra: pip install "grpo-rewards[cli]"',
        "2",
    ]


def test_score_sums_up_each_reward(capsys):
    code, report = as_json(
        capsys, "score", ROLLOUTS, "--reward", "accuracy", "--reward", "rewards.think_format_reward:0.6"
    )
    accuracy, think = report["rewards"].values()
    assert (code, report["rows"], report["groups"], report["weighted_mean"]) == (0, 12, 3, pytest.approx(1.0))
    assert accuracy["reasons"] == {"correct": 6, "wrong": 4, "unfinished_reasoning": 1, "no_answer": 1}
    assert accuracy["examples"]["wrong"][0].items() >= {"place": f"{ROLLOUTS}:2", "answer": "2"}.items()
    assert (accuracy["no_variance"], think["no_variance"]) == (0.0, pytest.approx(1 / 3))


def test_score_takes_a_recipe(tmp_path, capsys):
    recipe = (
        "model_name_or_path: m\nmax_completion_length: 9\nreward_funcs: [accuracy, cosine]\nreward_weights: [1, 0.5]"
    )
    (tmp_path / "recipe.yaml").write_text(recipe)
    _, report = as_json(capsys, "score", ROLLOUTS, "--config", str(tmp_path / "recipe.yaml"))
    assert {name: summary["weight"] for name, summary in report["rewards"].items()} == {"accuracy": 1, "cosine": 0.5}


def test_a_token_reward_asks_for_a_tokenizer(capsys):
    assert main(["score", ROLLOUTS, "--reward", "cosine"]) == 2
    assert "--tokenizer" in capsys.readouterr().err


@pytest.mark.parametrize("entry", [None, {"from": "get_routed_reward", "routes": {"a": "len_reward"}}])
def test_len_reward_sees_whole_groups_wherever_their_rows_lie(entry, tmp_path):
    generator = random.Random(0)
    rows = [
        {
            "prompt": str(generator.randrange(200)),
            "solution": "1",
            "completion": box("1") + " " * generator.randrange(99),
        }
        for _ in range(1500)
    ]
    score([row | {"data_source": "a"} for row in rows], [{"length": entry}], output=tmp_path / "out.jsonl")
    expected = len_reward([r["completion"] for r in rows], ["1"] * 1500, prompts=[r["prompt"] for r in rows])
    assert [json.loads(line)["length"] for line in (tmp_path / "out.jsonl").read_text().splitlines()] == expected


def test_ones_own_rewards_get_the_shape_and_columns_that_they_want():
    def chat_only(completions, level, **kwargs):
        return [len(messages[0]["content"]) * factor for messages, factor in zip(completions, level, strict=True)]

    async def later(completions):
        return [None] * len(completions)

    report = score([{"completion": "abc", "level": 2}], [chat_only, later])
    assert (report.rewards["chat_only"].mean, report.rewards["later"].unscored) == (6.0, 1)
    with pytest.raises(InputError, match="chat_only needs a column 'level'"):
        score([{"completion": "abc"}], [chat_only])


def test_a_reward_that_drops_a_row_is_named():
    with pytest.raises(InputError, match="<lambda> raised ValueError: There are 2 completions"):
        score([{"completion": "a"}] * 2, [lambda completions, **kwargs: [1.0]])


@pytest.mark.parametrize("verb", ["score", "check"])
def test_escapes_and_markup_are_printed_as_text(verb, tmp_path, capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "200")  # a narrow table would wrap the cell
    hostile = "\x1b[2J\x9b[red]:smile:[/x]\u202e\ud83d"
    (tmp_path / "in.jsonl").write_text(json.dumps({"solution": hostile + "1", "completion": box(hostile)}))
    main([verb, str(tmp_path / "in.jsonl")])
    assert r"\x1b[2J\x9b[red]:smile:[/x]\u202e\ud83d" in capsys.readouterr().out


@pytest.mark.parametrize("is_terminal", [True, False])
def test_only_a_terminal_gets_a_progress_bar(is_terminal, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("FORCE_COLOR", raising=False)
    if is_terminal:
        monkeypatch.setenv("FORCE_COLOR", "1")
    done = subprocess.run([sys.executable, "-m", "rewards", "score", ROLLOUTS], capture_output=True)
    assert (done.returncode, b"Working" in done.stderr) == (0, is_terminal)


def test_check_passes_good_golds(capsys):
    code, report = as_json(capsys, "check", ROLLOUTS)
    assert (code, report["ok"], report["kinds"]) == (0, True, {"expression": 4, "number": 4, "tuple or interval": 4})
    assert report["golds"][4].items() >= {"stored": "6 * 12 = 72\n#### 72", "read": "72"}.items()


def test_check_finds_golds_that_are_unreadable_or_fail_against_themselves(tmp_path, capsys):
    golds = ["7", "see the proof", r"\frac{1}{2", ["1", "2"]]
    (tmp_path / "in.jsonl").write_text("\n".join(json.dumps({"answer": gold}) for gold in golds))
    code, report = as_json(capsys, "check", str(tmp_path / "in.jsonl"))
    assert code == 1
    assert [(fault["place"][-1], fault["fault"].split()[0]) for fault in report["row_faults"]] == [
        ("2", "unreadable:"),
        ("3", "accuracy_reward"),
        ("4", "unreadable:"),
    ]


@pytest.mark.parametrize("reward", ["verifiable", "accuracy", "choice"])
def test_check_tells_an_empty_gold_from_the_word_none(reward, tmp_path, capsys):
    path = tmp_path / "in.jsonl"
    path.write_text("\n".join(json.dumps({"solution": gold}) for gold in [None, " ", [], "None", 0, [""]]))
    assert [gold.stored for gold in check(path, [reward]).golds] == ["", "", "", "None", "0", "['']"]
    main(["check", str(path), "--reward", reward])
    stored = [line.split()[1] for line in capsys.readouterr().out.splitlines() if line.startswith("in.jsonl:")]
    assert stored[:9] == [*["(empty)"] * 3, "None", "0", "['']", *["(empty)"] * 3]


def test_all_lists_more_than_the_first_twenty(tmp_path, capsys):
    rows = [{"prompt": f"Number {at}?", "solution": "1", "completion": [box("2")] * 2} for at in range(25)]
    (path := tmp_path / "in.json").write_text(json.dumps(rows))
    for option, listed in ([], 20), (["--all"], 25):
        assert len(as_json(capsys, "check", str(path), *option)[1]["golds"]) == listed
        assert len(as_json(capsys, "score", str(path), *option)[1]["rewards"]["accuracy_reward"]["suspects"]) == listed


def test_check_follows_the_rewards_own_settings():
    reward = {"accuracy": {"column": "target", "gold_lists": "any", "reasoning_delimiters": ["END"]}}
    assert check([{"target": ["1", "2"]}], [reward]).ok


def test_check_finds_missing_columns_and_tests():
    assert "needs a column 'solution' or 'answer'" in check([{"gold": "1"}]).faults[0]
    report = check([{"verification_info": ECHO}, {"verification_info": stdin_tests()}], ["code"])
    assert [(fault.place, fault.fault) for fault in report.row_faults] == [("row:2", "it has no tests")]


@pytest.mark.parametrize(
    "mix",
    [
        "accuracy_reward",
        "accuracy format",
        "reasoning_accuracy_reward think_format_reward:0.5",
        "reasoning_accuracy_reward prefilled_think_format_reward:0.5",
        "correctness_reward reasoning_format_reward",
        "accuracy cosine length repetition_penalty soft_overlong_punishment",
        "code code_format:0.1",
    ],
)
def test_probe_passes_a_sound_mix(mix):
    assert main(["probe", *(f"--reward={name}" for name in mix.split())]) == 0


@pytest.mark.parametrize(
    ("mix", "fault"),
    [
        ("format", "Empty tags scores 1"),
        ("accuracy format:2", "Format outweighs correctness"),
        ("accuracy format tag_count", "Format outweighs correctness"),
        ("accuracy reasoning_steps:5", "Format outweighs correctness"),
        ("accuracy:0.1 repetition_penalty:-1", "A loop"),
    ],
)
def test_probe_finds_an_unsound_mix(mix, fault, capsys):
    assert main(["probe", *(f"--reward={name}" for name in mix.split())]) == 1
    assert fault in capsys.readouterr().out


def test_probe_and_check_find_the_shape_and_format_of_ones_own_reward():
    def after_hashes(completions, solution, trainer_state, **kwargs):
        lines = [f"#### {gold}" for gold in solution]
        return [
            float(trainer_state.global_step == 0 and line in text.splitlines())
            for text, line in zip(completions, lines, strict=True)
        ]

    assert probe([after_hashes]).ok
    assert check([{"solution": "5"}], [after_hashes]).ok
    assert "Every policy scores 0" in probe([lambda completions, **kwargs: [0.0] * len(completions)]).faults[0]


def test_probe_finds_a_reward_that_accepts_guessing():
    def contains(completions, solution, **kwargs):
        return [float(gold in messages[-1]["content"]) for messages, gold in zip(completions, solution, strict=True)]

    assert [fault.partition(" scores")[0] for fault in probe([contains]).faults] == [
        "Many boxes",
        "A chain of many values",
        "Reasoning that never ends",
    ]


def test_probe_finds_a_reward_that_accepts_any_member_of_a_chain():
    def any_member(completions, solution, **kwargs):
        boxes = [messages[-1]["content"].split("boxed{") for messages in completions]
        members = [parts[1].partition("}")[0].split("=") if len(parts) == 2 else [] for parts in boxes]
        return [float(gold in given) for gold, given in zip(solution, members, strict=True)]

    assert [fault.partition(" scores")[0] for fault in probe([any_member]).faults] == ["A chain of many values"]


def test_check_names_tests_that_check_nothing():
    report = check([{"test_list": ["assert f(1) == 2", "assert f(2) == 3"]}, {"test_list": ["f(1) == 2"]}], ["code"])
    assert [(fault.place, "asserts nothing" in fault.fault) for fault in report.row_faults] == [("row:2", True)]


def test_the_probe_compares_lengths_within_one_layout_only():
    assert {play.policy: play.total for play in probe(["length"]).plays}["a loop"] == -0.5
    assert probe(["accuracy", "length"]).ok


def test_a_rewards_own_error_is_reported_and_it_is_not_tried_again():
    calls = []

    def buggy(completions, **kwargs):
        calls.append(completions)
        return [float(completion[1] == "b") for completion in completions]

    with pytest.raises(InputError, match="buggy raised IndexError: list index"):
        score([{"completion": [{"role": "assistant", "content": "abc"}]}], [buggy])
    assert len(calls) == 1


def test_check_takes_no_gold_of_ones_own_reward_for_maths():
    def same_words(completions, solution, **kwargs):
        return [float(text.endswith(gold)) for text, gold in zip(completions, solution, strict=True)]

    assert check([{"solution": "the capital of the country"}], [same_words]).ok


MIXED = [
    {"data_source": "math", "solution": "2", "verification_info": None},
    {"data_source": "apps", "solution": None, "verification_info": ECHO},
]
ROUTED = {"get_routed_reward": {"routes": {"math": "accuracy", "app*": "code"}}}


@pytest.mark.parametrize("mix", [None, ["accuracy", "code"], ["verifiable", "cosine"], [ROUTED]], ids=str)
def test_check_passes_mixed_data_and_finds_a_row_that_no_reward_can_score(mix):
    assert check(MIXED, mix).kinds == {"number": 1, "tests": 1}
    assert check(MIXED, mix).ok
    assert [fault.place for fault in check([*MIXED, {"data_source": "math"}], mix).row_faults] == ["row:3"]
    assert probe(mix).ok


def test_check_finds_rows_without_a_reward_or_a_route_and_a_shared_name():
    assert [fault.place for fault in check(MIXED, ["accuracy"]).row_faults] == ["row:2"]
    (fault,) = check([*MIXED, {"data_source": "chess", "solution": "1"}], [ROUTED]).row_faults
    assert "no route for `data_source` 'chess': the keys are math, app*" in fault.fault
    assert "both be logged as" in check(MIXED[:1], ["accuracy", "accuracy_reward"]).faults[0]
