"""Reading and writing files, through the command."""

import csv
import gzip
import json
import shutil

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support import CASES, box

from rewards._apps.cli import main
from rewards.audit import InputError, score

GOLDS = ["025", "1,2", "1e3", "-x + 1", "NA", "1.10"]
ROWS = [{"solution": gold, "completion": f'So "it" is,\n{box(gold)}'} for gold in GOLDS]


def write(path, rows):
    if path.suffix == ".parquet":
        pq.write_table(pa.Table.from_pylist(rows), path)
        return path
    with (gzip.open if path.suffix == ".gz" else open)(path, "wt", encoding="utf-8", newline="") as file:
        if ".csv" in path.suffixes:
            writer = csv.DictWriter(file, rows[0])
            writer.writeheader()
            writer.writerows(rows)
        else:
            file.writelines(json.dumps(row) + "\n" for row in rows)
    return path


def read(path):
    if path.suffix == ".parquet":
        return pq.read_table(path).to_pylist()
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file)) if ".csv" in path.suffixes else [json.loads(line) for line in file]


@pytest.mark.parametrize("source", ["jsonl", "jsonl.gz", "parquet", "csv"])
@pytest.mark.parametrize("target", ["jsonl", "jsonl.gz", "parquet", "csv"])
def test_golds_are_never_retyped(source, target, tmp_path):
    output = tmp_path / f"out.{target}"
    assert main(["score", str(write(tmp_path / f"in.{source}", ROWS)), "--output", str(output)]) == 0
    assert read(output) == [{**row, "accuracy_reward": "1.0" if target == "csv" else 1.0} for row in ROWS]


@pytest.mark.parametrize("suffix", ["json", "jsonl"])
@pytest.mark.parametrize(
    "table",
    [
        {"solution": {"0": "1", "1": "2"}, "completion": {"0": "1", "1": "3"}},
        {"a": ROWS[0], "b": ROWS[1]},
        {"columns": ["solution", "completion"], "index": [0], "data": [["1", "1"]]},
        {"schema": {"fields": []}, "data": ROWS},
        [["1", "1"], ["2", "3"]],
        {"solution": ["1", "2"], "completion": ["2", "1"]},
        {"prompt": ["One?", "Two?"], "solution": ["1", "2"], "completions": [["1"], ["3"]]},
    ],
    ids=["columns", "index", "split", "table", "values", "lists", "lists of samples"],
)
def test_a_table_that_is_not_saved_as_rows_is_refused_with_the_fix(table, suffix, tmp_path):
    with pytest.raises(InputError, match='orient="records"'):
        score(write(tmp_path / f"in.{suffix}", [table]))


@pytest.mark.parametrize(
    "rows",
    [
        [{"solution": ["1"], "completions": [box("1")]}],
        [{"solution": ["1"], "completion": [{"role": "assistant", "content": box("1")}]}],
        [{"solution": ["1"], "completion": [box("1")]}] * 2,
    ],
)
def test_rows_that_hold_only_lists_are_not_taken_for_a_table(rows, tmp_path):
    assert set(score(write(tmp_path / "in.json", rows)).rewards["accuracy_reward"].reasons) == {"correct"}


def test_a_column_of_mixed_types_keeps_each_value(tmp_path):
    golds = [18] * 600 + ["025", 0.5, 10**30, ["7"], None]
    source = write(tmp_path / "in.jsonl", [{"solution": gold, "completion": box("18")} for gold in golds])
    score(source, output=tmp_path / "out.jsonl")
    assert [repr(row["solution"]) for row in read(tmp_path / "out.jsonl")] == list(map(repr, golds))
    score(source, output=tmp_path / "out.parquet")
    assert [row["solution"] for row in read(tmp_path / "out.parquet")][599:] == [
        "18",
        "025",
        "0.5",
        str(10**30),
        '["7"]',
        None,
    ]


def test_a_gold_that_is_a_json_number_keeps_its_digits(tmp_path):
    golds = ["1e3", "1.10", "0.12345678901234567890123"]
    lines = [f'{{"solution": {gold}, "completion": "Answer: {gold}"' for gold in golds]
    (tmp_path / "in.jsonl").write_text("".join(line + "}\n" for line in lines))
    score(tmp_path / "in.jsonl", output=tmp_path / "out.jsonl")
    assert (tmp_path / "out.jsonl").read_text().splitlines() == [line + ', "accuracy_reward": 1.0}' for line in lines]
    score(tmp_path / "in.jsonl", output=tmp_path / "out.parquet")
    assert [row["solution"] for row in read(tmp_path / "out.parquet")] == golds


def test_each_file_may_name_its_gold_in_its_own_way(tmp_path):
    files = [
        write(tmp_path / f"{name}.jsonl", [{name: "1", "completion": box("1")}]) for name in ("solution", "answer")
    ]
    assert score(files).rewards["accuracy_reward"].reasons == {"correct": 2}


def test_a_column_that_starts_late_or_empty_is_kept(tmp_path):
    rows = [{"solution": None, "completion": ""}] * 600 + [{"solution": "1", "completion": box("1"), "late": {"a": 1}}]
    score(write(tmp_path / "in.jsonl", rows), output=tmp_path / "out.parquet")
    assert read(tmp_path / "out.parquet")[-1] == {**rows[-1], "accuracy_reward": 1.0}


@pytest.mark.parametrize(
    "content",
    [
        "\ufeffsolution,completion\r\n5,Answer: 5\r\n",
        "Solution;Completion\n5;Answer: 5\n",
        "solution\tcompletion\n5\tAnswer: 5\n",
        "\n solution , completion,\n\n5,Answer: 5,\n,,\n",
    ],
)
def test_csv_as_spreadsheets_save_it(content, tmp_path):
    (tmp_path / "in.csv").write_bytes(content.encode())
    assert score(tmp_path / "in.csv").rewards["accuracy_reward"].reasons == {"correct": 1}


def test_columns_can_be_named(tmp_path):
    source = write(tmp_path / "in.jsonl", [{"q": "?", "text": box("1"), "target": 1, "solution": "2"}])
    options = ["--completion-column", "text", "--solution-column", "target", "--prompt-column", "q"]
    assert main(["score", str(source), *options, "--reward", "accuracy", "--reasons", "-o", str(source)]) == 0
    assert read(source)[0].items() >= {"solution": "2", "accuracy": 1.0, "accuracy/reason": "correct"}.items()


GOOD_LINE = b'{"solution": "1", "completion": "x"}\n'


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("in.jsonl", None, "in.jsonl: there is no such file"),
        ("in.jsonl", b"", "there are no rows"),
        ("in.jsonl", GOOD_LINE * 700 + b'{"solution": \n', "in.jsonl:701: broken JSON"),
        ("in.jsonl", GOOD_LINE + b"[1]\n", "in.jsonl:2: each line must be one JSON object"),
        ("in.jsonl", GOOD_LINE + b'{"solution": "1"}\n', "in.jsonl:2: 'completion' is missing"),
        ("in.jsonl", b'{"solution": "1", "completon": "x"}', "no column 'completion'. Did you mean 'completon'"),
        ("in.jsonl", b'{"gold": "1", "completion": "x"}', "'solution' or 'answer'"),
        ("in.jsonl.gz", gzip.compress(GOOD_LINE * 99, mtime=0)[:-9], "in.jsonl.gz: "),
        ("in.csv", b"solution,completion\n1,caf\xe9\n", "in.csv:2: this is not UTF-8"),
        ("in.csv", "solution,completion\n".encode("utf-16"), "in.csv:1: this is not UTF-8"),
        ("in.csv", b'solution,completion\n1,x\n1,"x\n', "in.csv:3: broken CSV"),
        ("in.csv", b"solution,completion\n1,2,x\n", "in.csv:2: 3 cells"),
        ("in.csv", b"solution,solution,completion\n1,2,x\n", "'solution' twice"),
        ("in.csv", b"solution;completion\n0,5;x\n", "in.csv:2: in a file with semicolons, the gold '0,5'"),
        ("in.parquet", b"not parquet", "cannot be read as Parquet"),
        ("in.xlsx", b"", "the name must end in"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_broken_input_exits_2_with_one_line_and_leaves_the_output(name, content, message, tmp_path, capsys):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    (tmp_path / "out.jsonl").write_text("precious")
    assert main(["score", str(tmp_path / name), "-o", str(tmp_path / "out.jsonl")]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert (tmp_path / "out.jsonl").read_text() == "precious"
    assert {path.name for path in tmp_path.iterdir()} <= {name, "out.jsonl"}


def test_an_interrupted_run_leaves_the_output(tmp_path):
    def interrupt(completions, **kwargs):
        if len(completions) < 100:  # the last batch
            raise KeyboardInterrupt
        return [0.0] * len(completions)

    (tmp_path / "out.csv").write_text("precious")
    with pytest.raises(KeyboardInterrupt):
        score([{"completion": "x"}] * 513, [interrupt], output=tmp_path / "out.csv")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["precious"]


def test_formulas_stay_text_in_csv_and_come_back_whole(tmp_path):
    texts = ["=1+1", " @SUM(A1)", "+cmd|x", "-2+3", "\t=1", "'=1", "-5", "plain"]
    score([{"solution": "1", "completion": text} for text in texts], output=tmp_path / "out.csv")
    assert [row["completion"] for row in read(tmp_path / "out.csv")] == ["'" + text for text in texts[:6]] + texts[6:]
    score(tmp_path / "out.csv", output=tmp_path / "back.jsonl")
    assert [row["completion"] for row in read(tmp_path / "back.jsonl")] == texts


@pytest.mark.parametrize("target", ["jsonl", "parquet", "csv"])
def test_a_lone_surrogate_can_be_written(target, tmp_path):
    rows = [{"solution": "1", "completion": [{"role": "assistant", "content": "\ud83d" + box("1")}], "note": "\ud83d"}]
    score(rows, output=tmp_path / f"out.{target}")
    assert score(tmp_path / f"out.{target}").weighted_mean == 1.0


@pytest.mark.parametrize("target", ["jsonl", "parquet", "csv"])
@pytest.mark.parametrize(("encoding", "differing"), [("chat", 2), ("tools", 2)])
def test_trls_logs_are_compared_with_and_kept(encoding, differing, target, tmp_path):
    (tmp_path / "completions").mkdir()
    log = shutil.copy(CASES / f"trl_completions_{encoding}.parquet", tmp_path / "completions")
    once, twice = tmp_path / f"once.{target}", tmp_path / "twice.parquet"
    summary = score(tmp_path, output=once).rewards["accuracy_reward"]
    assert (summary.compared, summary.differing) == (pq.read_metadata(log).num_rows, differing)
    assert float(read(once)[0]["accuracy_reward_logged"]) == pq.read_table(log)["accuracy_reward"][0].as_py()
    assert score(once, output=twice).rewards["accuracy_reward"].differing == 0
    assert "accuracy_reward_logged_logged" in read(twice)[0]


def test_trls_log_of_plain_completions():
    assert (
        score(CASES / "trl_completions_plain.parquet", ["think_format_reward"]).rewards["think_format_reward"].mean > 0
    )
