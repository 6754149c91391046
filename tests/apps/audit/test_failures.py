"""The command never destroys an input, and reports what stops it in one line with exit code 2."""

import csv
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from support import box

from rewards._apps.cli import main
from rewards.audit import InputError, score

ROWS = "".join(json.dumps({"prompt": p, "solution": "1", "completion": box(a)}) + "\n" for p, a in ["a1", "a2", "b1"])


@pytest.fixture
def source(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("run").mkdir()
    (path := Path("run/s.jsonl")).write_text(ROWS)
    Path("soft.jsonl").symlink_to(path)
    Path("hard.jsonl").hardlink_to(path)
    Path("alias").symlink_to("run")
    return path


@pytest.mark.parametrize("data", ["run/s.jsonl", "run", "soft.jsonl"])
@pytest.mark.parametrize("output", ["run/s.jsonl", "run/../run/s.jsonl", "alias/s.jsonl", "soft.jsonl", "hard.jsonl"])
def test_keep_never_writes_over_an_input(source, data, output, capsys):
    assert main(["score", data, "--keep", "0.1:0.9", "--output", output]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert "would lose rows of the input" in line
    assert source.read_text() == ROWS


def test_a_path_through_a_missing_folder_does_not_reach_an_input(source):
    with pytest.raises(InputError, match="would lose rows"):
        score(source, keep=(0.1, 0.9), output="none/../run/s.jsonl")
    assert source.read_text() == ROWS


@pytest.mark.parametrize(("option", "name"), [("plot", "p.png"), ("output", "o.csv"), ("output", "o.jsonl.gz")])
def test_a_link_cannot_put_another_format_over_an_input(source, option, name):
    Path(name).symlink_to(source)
    with pytest.raises(InputError, match="would lose rows"):
        score(source, **{option: name})
    assert source.read_text() == ROWS


def test_scores_may_be_added_in_place_and_kept_rows_may_replace_another_file(source):
    Path("old.jsonl").write_text(ROWS)
    assert score(source, keep=(0.1, 0.9), output="old.jsonl").kept_rows == 2
    score(source, output="soft.jsonl")
    assert [json.loads(line)["accuracy_reward"] for line in source.read_text().splitlines()] == [1, 0, 1]


def test_a_failure_midway_leaves_an_input_that_is_also_the_output(source):
    source.write_text(content := ROWS * 400 + "{")
    assert main(["score", str(source), "--output", str(source)]) == 2
    assert [path.read_text() for path in source.parent.iterdir()] == [content]


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
@pytest.mark.parametrize("command", ["list", "--help", "score run --json", "check run"])
def test_a_full_standard_output(source, command):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONUNBUFFERED"}
    with open("/dev/full", "w") as full:
        arguments = [sys.executable, "-m", "rewards", *command.split()]
        done = subprocess.run(arguments, stdout=full, stderr=subprocess.PIPE, text=True, env=environment)
    assert (done.returncode, done.stderr) == (2, "rewards: cannot write the report (No space left on device).\n")


@pytest.mark.parametrize(("command", "code"), [("list", 0), ("check run --solution-column none --json", 1)])
def test_a_reader_that_leaves_early_does_not_change_the_exit_code(source, command, code):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "w") as pipe:
        done = subprocess.run([sys.executable, "-m", "rewards", *command.split()], stdout=pipe, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr) == (code, b"")


def test_a_row_of_totals_is_not_scored_as_a_problem(tmp_path):
    (path := tmp_path / "in.csv").write_text("prompt,solution,completion\nTotal of 1 and 2?,3,\nTotal,3,3\n")
    assert score(path).weighted_mean == 0.5
    path.write_text("prompt,solution,completion\nOne and two?,3,3\nTotal,3,\n")
    with pytest.raises(InputError, match=r"in\.csv:3: 'Total' marks a row of totals"):
        score(path)


def with_deep_cell(path, depth):
    cell = '{"a":' * depth + "1" + "}" * depth
    if path.suffix == ".csv":
        with path.open("w", newline="") as file:
            csv.writer(file).writerows([["solution", "completion", "extra"], ["1", box("1"), cell]])
    else:
        path.write_text(f'{{"solution": "1", "completion": {json.dumps(box("1"))}, "extra": {cell}}}')
    return str(path)


@pytest.mark.parametrize("verb", ["score", "check", "probe"])
@pytest.mark.parametrize(("name", "depth"), [("a.jsonl", 201), ("a.jsonl", 5000), ("a.json", 5000), ("a.csv", 500)])
def test_a_cell_that_is_nested_too_deep(verb, name, depth, tmp_path, capsys):
    assert main([verb, with_deep_cell(tmp_path / name, depth)]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert f"{name}:" in line
    assert "nested more than 200 deep" in line


@pytest.mark.parametrize("depth", [40, 70, 200])
@pytest.mark.parametrize("target", ["jsonl", "csv", "parquet"])
def test_a_cell_within_the_limit_is_written_and_read_back(target, depth, tmp_path):
    score(with_deep_cell(tmp_path / "in.jsonl", depth), output=tmp_path / f"out.{target}")
    assert score(tmp_path / f"out.{target}").weighted_mean == 1
