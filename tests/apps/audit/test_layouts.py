"""A file as users save it gives the result of a clean one, or a message that names the cause."""

import csv
import json

import pytest
from support import box

from rewards import get_accuracy_reward, qa_reward
from rewards._apps.files import csv_rows, json_rows
from rewards._reading.literals import read_literal
from rewards.audit import InputError, check, score

ROWS = [{"solution": "5", "completion": "Answer: 5"}, {"solution": "1.10", "completion": 'So "é\\" 😀 Answer: 6'}]
CLEAN = {"correct": 1, "wrong": 1}
TABLE = "solution,completion\n5,Answer: 5\n5,Answer: 6\n"


def reasons(data, reward="accuracy", **options):
    return score(data, [reward], **options).rewards[reward].reasons


def saved(path, content):
    path.write_text(content, encoding="utf-8")
    return path


def as_csv(path, rows, **options):
    """Each cell as `str` gives it, which is what pandas writes."""
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, **options).writerows([rows[0], *(row.values() for row in rows)])
    return path


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", json.dumps(ROWS)),
        ("a.JSON", "\ufeff\n" + json.dumps(ROWS, indent=2, ensure_ascii=False)),
        ("a.json", "\n".join(map(json.dumps, ROWS))),
        ("a.jsonl", json.dumps(ROWS, indent=1)),
        ("a.ndjson", "\xa0\n".join(map(json.dumps, ROWS))),
        ("a.csv", "Run 3, by us; March\n\n" + TABLE),
        ("a.csv", "Answer,\n,\n" + TABLE),
        ("a.csv", '"A title\nof two lines"\n' + TABLE),
        ("a.csv", "sep=,\n" + TABLE),
        ("a.CSV", "sep=|\n" + TABLE.replace(",", "|")),
        ("a.tsv", "Results, final\n" + TABLE.replace(",", "\t")),
        ("a.csv", TABLE.replace(",", "\xa0,").replace(" ", "\xa0")),
    ],
)
def test_a_file_alone_or_in_a_folder(name, content, tmp_path):
    assert reasons(saved(tmp_path / name, content)) == reasons(tmp_path) == CLEAN


def test_an_array_may_be_cut_anywhere_by_the_reader(tmp_path, monkeypatch):
    rows = [row | {"more": [None, -1.5e-7, True]} for row in ROWS]
    source = saved(tmp_path / "in.json", json.dumps(rows))
    for size in range(1, 90, 4):
        monkeypatch.setattr(json_rows, "_READ_CHARS", size)
        score(source, ["format"], output=tmp_path / "out.json")
        assert json.loads((tmp_path / "out.json").read_text()) == [row | {"format": 0.0} for row in rows]


def test_a_folder_says_what_it_passes_over(tmp_path):
    for name, content in {"a.csv": TABLE, "b.json": json.dumps(ROWS[0]), "config.json": "{}", "c.xlsx": ""}.items():
        saved(tmp_path / name, content)
    report = score(tmp_path)
    assert (report.rows, report.notes[0].endswith("c.xlsx, config.json.")) == (3, True)


@pytest.mark.parametrize("kind", ["jsonl", "parquet", "csv", "pandas"])
def test_verls_layout(kind, tmp_path):
    rows = [
        {
            "data_source": "gsm8k",
            "prompt": [{"role": "user", "content": "It's?"}],
            "reward_model": {"style": "rule", "ground_truth": gold},
            "responses": [box(r"\frac12"), box("3")],
        }
        for gold in (r"\frac{1}{2}", "3")
    ]
    path = as_csv(tmp_path / "in.csv", rows) if kind == "pandas" else tmp_path / f"in.{kind}"
    if kind != "pandas":
        score(rows, ["format"], output=path)
    report = score(path, by="data_source")
    assert (report.groups, report.by["gsm8k"].rewards["accuracy_reward"].pass_at) == (2, {"1": 0.5, "2": 1.0})
    assert check(path, ["accuracy"]).kinds == {"number": 2}


def test_python_literals_in_a_csv_file(tmp_path):
    chats = [[{"role": "assistant", "content": f"It's\n{box(answer)}"}] for answer in (r"\frac12", "2")]
    for cells in (chats, [chat[0] for chat in chats]):
        assert reasons(as_csv(tmp_path / "a.csv", [{"solution": "0.5", "completion": one} for one in cells])) == CLEAN
    for tests in (["assert f(1)", "assert f('a')"], "['assert f(1)'\n 'assert f(2)']"):
        assert check(as_csv(tmp_path / "a.csv", [{"test_list": tests}])).golds[0].read == "2 tests"


def test_what_only_looks_like_a_literal_stays_text(tmp_path):
    rows = [{"solution": "[1, 2]", "completion": text, "note": "{'a', 'b'}"} for text in ("['a', 'b']", '["x"]')]
    report = score(as_csv(tmp_path / "in.csv", rows), ["format"], output=tmp_path / "out.json")
    assert json.loads((tmp_path / "out.json").read_text()) == [row | {"format": 0.0} for row in rows]
    assert "name the column `completions`" in report.notes[0]


@pytest.mark.parametrize("value", [["it's", "\"'\\\n\x00é"], {"a": [{}, None], 2: {"b": -1.5e-09}}, [[True], []]])
def test_a_literal_comes_back_whole(value):
    assert read_literal(repr(value))[0] == value


@pytest.mark.parametrize("text", ["['a'] + ['b']", "[f('a')]", "['a'", "['a')", "{['a']: 1}", "[" * 9999])
def test_anything_else_is_no_literal(text):
    with pytest.raises(ValueError):
        read_literal(text)


@pytest.mark.parametrize("kind", ["jsonl", "parquet", "csv"])
def test_a_null_completion_scores_as_no_answer_and_is_counted(kind, tmp_path):
    score([ROWS[0], {"solution": "5", "completion": None}], ["format"], output=tmp_path / f"in.{kind}")
    report = score(tmp_path / f"in.{kind}")
    assert (report.null_completions, report.weighted_mean) == (1, 0.5)
    assert reasons([{"solution": "5", "completion": float("nan")}]) == {"no_answer": 1}


@pytest.mark.parametrize(
    ("gold", "near_miss", "cause"),
    [
        ("0,5", "0, 5", "decimal comma"),
        ("3.25-", "-3.25", "negative"),
        ("02-Jan", "2-a", "date"),
        ("Mar-04", "3/4", "date"),
        ("2024-01-02 00:00:00", "2024", "date"),
        ("x \neq 3", r"x \neq 3", "line break"),
        ("2\nu", "x=1,\nu=2", "line break"),
    ],
)
def test_a_damaged_gold_is_named(gold, near_miss, cause, tmp_path):
    rows = [{"solution": one, "completion": "1"} for one in (gold, near_miss)]
    path = as_csv(tmp_path / "in.tsv", rows, delimiter="\t")
    (fault,), (note,) = check(path, ["accuracy"]).row_faults, score(path).notes
    assert (fault.place, cause in fault.fault) == (f"{path}:2", True)
    assert note == f"{path}:2: {fault.fault}."


def test_a_comma_elsewhere_is_a_list_and_a_whole_date_only_gets_a_note(tmp_path):
    report = check(as_csv(tmp_path / "in.csv", [{"solution": "0,5"}, {"solution": "1/2/2024"}]), ["accuracy"])
    assert (report.ok, ["in.csv:3" in note for note in report.notes]) == (True, [True])


def test_a_row_of_totals_is_named(tmp_path):
    (note,) = score(saved(tmp_path / "in.csv", "id,prompt,solution,completion\n1,p,5,\nTotal,,5,\n")).notes
    assert "in.csv:3: there is no prompt and no completion" in note


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("in.json", json.dumps(ROWS)[:-1], "in.json:3: broken JSON .the array is never closed"),
        ("in.json", json.dumps(ROWS)[:-9], "in.json:2: broken JSON"),
        ("in.json", json.dumps(ROWS) * 2, "more after the end"),
        ("in.json", json.dumps([ROWS[0], 1]), "in.json:2: each row must be one JSON object"),
        ("in.csv", "Title\n" + TABLE + '5,"x\n' + "5,x\n" * 99, "in.csv:5: this row is longer than 200"),
        ("in.csv", "completion,test_list\nx,['a' ... 'b']\n", "in.csv:2: numpy cut 'test_list' short"),
    ],
)
def test_an_error_names_the_file_and_the_row(name, content, message, tmp_path, monkeypatch):
    monkeypatch.setattr(csv_rows, "MAX_CSV_ROW_CHARS", 200)
    with pytest.raises(InputError, match=message):
        score(saved(tmp_path / name, content))


def test_a_rewards_error_names_the_first_row_that_causes_it(tmp_path):
    rows = [ROWS[0] | {"data_source": "chess" if at in (37, 80) else "math"} for at in range(1, 99)]
    with pytest.raises(InputError, match=r"in\.json:37: get_routed_reward raised .* 'chess'"):
        score(saved(tmp_path / "in.json", json.dumps(rows)), [{"get_routed_reward": {"routes": {"math": "accuracy"}}}])


@pytest.mark.parametrize("stored", ["['2' '3']", "['2', '3']", '["2", "3"]'])
def test_every_family_reads_a_stored_list_alike(stored):
    assert read_literal(stored)[0] == ["2", "3"]
    assert get_accuracy_reward(gold_lists="any")(["3", "23"], [stored] * 2) == [1.0, 0.0]
    assert qa_reward(["3", "23"], [stored] * 2) == [1.0, 0.0]


def test_a_backslash_that_python_would_not_print_stays():
    assert read_literal(r"['\sqrt2', '\\pi', 'a\nb']")[0] == [r"\sqrt2", r"\pi", "a\nb"]
