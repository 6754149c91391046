"""`sql_reward`: which query a reply gives, when its rows match, and how data sets store their golds."""

import itertools

import pytest
from engines.sql.zoo import COUNT, SAME_COUNT, SCRIPT, fenced, graded, reasons, write_database
from hypothesis import given, settings
from hypothesis import strategies as st

from rewards import (
    ConfigError,
    RewardsWarning,
    accuracy_reward,
    get_reward_funcs,
    get_sql_reward,
    sql_reward,
    verifiable_reward,
    verl,
)
from rewards.audit import check, probe

OTHER = "SELECT count(*) FROM pets"


@pytest.mark.parametrize(
    "form",
    [
        "{}",
        "{};",
        "-- the old pets\n{}; -- done",
        "/* old */ {}",
        "`{}`",
        "Here it is:\n```sql\n{}\n```\nIt counts them.",
        "```SQL\r\n{}\r\n```",
        "```sqlite\n{};```",
        "```sql {}```",
        "So:\n```\n{}\n```",
        "```sql\n{}\n```\nIt gives:\n```\n2\n```",
        "<answer>{}</answer>",
        "<answer>\n```sql\n-- a comment\n{}\n```\n</answer>",
        f"<sql>{OTHER}</sql><solution>{{}}</solution>",
        f"<think>{fenced(OTHER)}</think>{{}}",
        f"{fenced(OTHER)}\nNo, rather:\n```sql\n{{}}\n```",
        f"{fenced(OTHER)}\n<answer>{{}}</answer>",
        f"<answer>{OTHER}</answer>\nNo, rather:\n```sql\n{{}}\n```",
    ],
)
def test_the_last_query_is_graded(form):
    right, wrong = graded([form.format(SAME_COUNT), form.replace(OTHER, SAME_COUNT).format(OTHER)])
    assert (right.reason, wrong.reason) == ("correct", "wrong")


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ("", "no_answer"),
        ("There are 2.", "no_answer"),
        ("-- SELECT", "no_answer"),
        (f"<think>{fenced(COUNT)}</think>I do not know.", "no_answer"),
        (f"<think>{fenced(COUNT)}", "unfinished_reasoning"),
        (fenced("-- nothing"), "wrong"),
        (f"{COUNT}; {COUNT}", "error"),
        ("SELECT legs FROM pets", "error"),
        ("SELECT ?", "error"),
        (f"{COUNT} -- \0", "error"),
        (f"{COUNT} -- \ud83d", "error"),
    ],
    ids=ascii,
)
def test_replies_without_one_working_query(reply, reason):
    (verdict,) = graded([reply])
    assert (verdict.reward, verdict.reason) == (0.0, reason)


def test_a_reply_may_continue_a_fence_that_the_prompt_opened():
    row = {"sql": [COUNT] * 2, "sql_context": [SCRIPT] * 2, "prompts": ["How many?\n```sql\n"] * 2}
    assert sql_reward([f"{SAME_COUNT}\n```\nThat counts them.", SAME_COUNT], **row) == [1.0, 1.0]


def test_other_answer_tags():
    verdicts = graded([f"So <sql>{SAME_COUNT}</sql>", f"So <answer>{SAME_COUNT}</answer>"], answer_tags=["sql"])
    assert [verdict.reason for verdict in verdicts] == ["correct", "no_answer"]


@pytest.mark.parametrize(
    ("gold", "query", "spider", "bird"),
    [
        ("SELECT name, age FROM pets", "SELECT name AS n, age FROM pets ORDER BY age", 1, 1),
        ("SELECT name, age FROM pets", "SELECT age, name FROM pets", 1, 0),
        ("SELECT name FROM pets", "SELECT name, age FROM pets", 0, 0),
        ("SELECT name, age FROM pets", "SELECT name FROM pets", 0, 0),
        ("SELECT age FROM pets", "SELECT DISTINCT age FROM pets", 0, 1),
        ("SELECT DISTINCT age FROM pets", "SELECT age FROM pets", 0, 1),
        ("SELECT age FROM pets", "SELECT age FROM pets WHERE age < 9", 0, 0),
        ("SELECT name FROM pets ORDER BY weight", "SELECT name FROM pets ORDER BY -weight DESC", 1, 1),
        ("SELECT name FROM pets ORDER BY weight", "SELECT name FROM pets ORDER BY name", 0, 1),
        ("SELECT name FROM pets order /**/\nby weight", "SELECT name FROM pets", 0, 1),
        ("SELECT name, age FROM pets ORDER BY 1", "SELECT age, name FROM pets ORDER BY 2", 1, 0),
        ("SELECT * FROM (SELECT name FROM pets ORDER BY age)", "SELECT name FROM pets", 1, 1),
        ("SELECT name FROM pets WHERE name != 'order by' -- order by", "SELECT name FROM pets ORDER BY 1", 1, 1),
        ("SELECT name FROM pets WHERE name != '(' ORDER BY 1", "SELECT name FROM pets", 0, 1),
        ("SELECT age FROM pets", "SELECT age * 1.0 FROM pets", 1, 1),
        ("SELECT age FROM pets", "SELECT CAST(age AS TEXT) FROM pets", 0, 0),
        ("SELECT weight FROM pets", "SELECT weight + 0.2 - 0.2 FROM pets", 1, 1),
        ("SELECT weight FROM pets", "SELECT weight + 1e-9 FROM pets", 0, 0),
        ("SELECT age + 10000000000000000 FROM pets", "SELECT age + 10000000000000001 FROM pets", 0, 0),
        ("SELECT age * 1e999 FROM pets", "SELECT age * 2e999 FROM pets", 1, 1),
        ("SELECT city FROM owners", "SELECT coalesce(city, 'None') FROM owners", 0, 0),
        ("SELECT name FROM pets WHERE name = \"Rex\"", "SELECT name FROM pets WHERE age = 9", 1, 1),
        ("SELECT name || x'ff' FROM pets", "SELECT name || x'FF' FROM pets", 1, 1),
        ("SELECT name || x'ff' FROM pets", "SELECT name || x'fe' FROM pets", 0, 0),
        # Each column has the gold's values. In the second pair they are in other rows.
        ("SELECT id, id % 4 + 1 FROM owners", "SELECT id % 4 + 1, id FROM owners", 1, 0),
        ("SELECT id, id % 4 + 1 FROM owners", "SELECT id, 5 - id FROM owners", 0, 0),
        ("SELECT age FROM pets", "SELECT value FROM pets, json_each(json_array(age))", 1, 1),
    ],
)  # fmt: skip
def test_when_rows_match(gold, query, spider, bird):
    assert [graded([query], gold, match=match)[0].reward for match in ("spider", "bird")] == [spider, bird]


def test_many_equal_columns_in_another_order():
    ages = ", ".join(["age"] * 30)
    queries = [f"SELECT {ages}, name FROM pets", f"SELECT {ages}, owner FROM pets"]
    assert reasons(queries, f"SELECT name, {ages} FROM pets") == ["correct", "wrong"]


@pytest.mark.parametrize(
    "query",
    [
        "SELECT 2",
        "VALUES (2)",
        "WITH pets(n) AS (SELECT 2) SELECT max(n) FROM pets",
        "SELECT 2 FROM pets LIMIT 1",
        "SELECT max(2) FROM pets",
        "SELECT 2 + 0 * sum(age) FROM pets",
        "SELECT 2 FROM pets WHERE name = 'Rex'",
        "SELECT 2 FROM pets WHERE name = 'Max'",
        "SELECT 2 FROM pets WHERE rowid = 1",
        "SELECT max(2) FROM main.pets",
        "SELECT 2 WHERE (SELECT count(age) FROM pets) = (SELECT count(age) FROM main.pets)",
        "SELECT max(2) FROM pets WHERE NOT EXISTS (SELECT 1 FROM sqlite_temp_schema)",
        "SELECT max(2) FROM pets WHERE NOT EXISTS (SELECT name FROM temp.sqlite_master)",
        "SELECT count(*) FROM sqlite_master",
    ],
)
def test_a_result_that_is_written_out_scores_0(query):
    assert reasons([query]) == ["constant"]


@pytest.mark.parametrize(
    "script",
    [
        "CREATE TABLE t (k INTEGER PRIMARY KEY, v); INSERT INTO t VALUES (10, 1), (20, 2), (40, 3)",
        "CREATE TABLE t (v, k TEXT PRIMARY KEY) WITHOUT ROWID; INSERT INTO t VALUES (1, 'a'''), (2, 'b'), (3, 'c')",
        'CREATE TABLE "a ""b" (v); INSERT INTO "a ""b" VALUES (1), (2), (3); create view t as select v from "a ""b"',
        "CREATE TABLE t (k INTEGER PRIMARY KEY AUTOINCREMENT, v); INSERT INTO t (v) VALUES (2), (4)",
    ],
    ids=["even ids", "without rowid", "a view", "beside an internal table"],
)
def test_rows_are_hidden_in_every_kind_of_table(script):
    queries = ["SELECT total(v) FROM t", "SELECT 6 + 0 * sum(v) FROM t"]
    assert reasons(queries, "SELECT sum(v) FROM t", script=script) == ["correct", "constant"]


@pytest.mark.parametrize(
    "query",
    [
        "SELECT count(*) FROM main.pets WHERE main.pets.age > 5",
        """SELECT count(*) FROM "MAIN" . pets WHERE age > 5 AND name != 'main' -- the main one""",
        "SELECT count(*) FROM pets AS main WHERE main.age > 5",
    ],
)
def test_a_right_query_may_name_the_schema(query):
    assert reasons([query, query.replace("5", "4")]) == ["correct", "wrong"]


def test_literals_score_0_even_where_hiding_rows_changes_nothing():
    queries = ["SELECT count(*) FROM pets WHERE age >= 100", "SELECT 0", "SELECT 0 FROM pets LIMIT 1"]
    assert reasons(queries, "SELECT count(*) FROM pets WHERE age > 99") == ["correct", "constant", "constant"]


def test_a_gold_that_reads_no_table_needs_none():
    assert reasons(["SELECT 2", "SELECT 3"], "SELECT 1 + 1") == ["correct", "wrong"]


GOLDS = [f"SELECT count(*) FROM pets WHERE age > {age}" for age in (1, 2, 4, 5, 7)]
GOLDS += ["SELECT name FROM pets WHERE age = 9", "SELECT name FROM pets WHERE age > 5"]
FORMS = ["{}", "{};", "```sql\n{}\n```", "```\n{}\n```", "<answer>{}</answer>", "<solution>{}</solution>"]
JOINTS = ["\n", " ", "; ", "\nor\n", " UNION ", " UNION ALL ", " -- ", " /* ", "</think>"]


@settings(max_examples=150)
@given(
    st.lists(st.tuples(*map(st.sampled_from, (JOINTS, FORMS, GOLDS))), min_size=1, max_size=4),
    st.sampled_from(["spider", "bird"]),
)
def test_one_reply_is_accepted_for_at_most_one_of_several_different_golds(parts, match):
    reply = "".join(itertools.chain.from_iterable((form.format(query), joint) for joint, form, query in parts))
    reply = reply.removesuffix(parts[-1][0])
    scores = sql_reward([reply] * len(GOLDS), sql=GOLDS, sql_context=[SCRIPT] * len(GOLDS), match=match)
    assert sum(scores) == 1 if len(parts) == 1 else sum(scores) <= 1


@pytest.mark.parametrize(
    ("gold", "script", "cause"),
    [
        ("SELECT name FROM pets WHERE age > 99", SCRIPT, "gives no rows"),
        ("SELECT legs FROM pets", SCRIPT, "no such column: legs"),
        ("DELETE FROM pets", SCRIPT, "not a SELECT query"),
        ("SELECT name FROM pets ORDER BY random()", SCRIPT, "without random"),
        (COUNT, "CREATE SCHEMA zoo", "database cannot be built"),
        (COUNT, ["CREATE TABLE t (a)"], "no script"),
    ],
)
def test_an_unusable_gold_gives_none_even_for_itself(gold, script, cause):
    with pytest.warns(RewardsWarning):
        verdicts = graded([gold, "-- x"], gold, script=script)
    assert cause in verdicts[0].detail
    assert [(verdict.reward, verdict.reason) for verdict in verdicts] == [(None, "bad_gold")] * 2


LAYOUTS = {
    "Spider": {"db_id": "zoo", "query": COUNT, "sql": {"select": [False, []]}},
    "BIRD": {"db_id": "zoo", "SQL": COUNT},
    "SynSQL": {"db_id": "zoo", "sql": COUNT},
    "SQL-R1": {"reward_model": {"ground_truth": {"db_id": "zoo", "sql": COUNT}}},
    "SkyRL": {"db_id": "zoo", "reward_spec": {"ground_truth": COUNT}},
    "Gretel": {"sql": COUNT, "sql_context": SCRIPT},
    "Gym's BIRD, whose script is a sample": {"db_id": "zoo", "gt_sql": COUNT, "sql_context": "CREATE TABLE pets (age)"},
    "Gym's Spider 2": {"db_id": "zoo", "gold_sql": COUNT},
    "a question in query": {"db_id": "zoo", "query": "How many pets are old?", "answer": COUNT},
}


@pytest.mark.parametrize("row", LAYOUTS.values(), ids=LAYOUTS)
def test_data_sets_are_read_as_they_are(row, tmp_path):
    write_database(tmp_path)
    columns = {name: [cell] * 2 for name, cell in row.items()}
    assert get_sql_reward(tmp_path)([SAME_COUNT, OTHER], **columns) == [1.0, 0.0]
    assert verifiable_reward([SAME_COUNT, OTHER], databases=tmp_path, **columns) == [1.0, 0.0]
    assert check([row], [get_sql_reward(tmp_path)]).ok


def test_verifiable_reward_sends_only_rows_with_a_query_and_a_database_to_sql():
    rows = {"solution": [COUNT, "2", "select"], "sql_context": [SCRIPT, SCRIPT, None]}
    table = {}
    assert verifiable_reward([SAME_COUNT, "2", "?"], log_extra=table.__setitem__, **rows)[:2] == [1.0, 1.0]
    assert table["verifiable_reward/family"] == ["sql", "accuracy", "accuracy"]
    with pytest.raises(TypeError, match="needs a `solution`"):
        verifiable_reward(["4"], query=["What is 2 + 2?"])


def test_sql_r1s_rows_in_verl(tmp_path, monkeypatch):
    write_database(tmp_path)
    (tmp_path / "rewards.yaml").write_text(f"- sql: {{databases: '{tmp_path}'}}")
    monkeypatch.setenv("REWARDS_CONFIG", str(tmp_path / "rewards.yaml"))
    scores = [verl.compute_score("synsql", query, {"db_id": "zoo", "sql": COUNT}) for query in (SAME_COUNT, OTHER)]
    assert [score["score"] for score in scores] == [1.0, 0.0]


def test_another_column_for_the_gold():
    assert get_sql_reward(column="target")([SAME_COUNT], target=[COUNT], sql=[OTHER], sql_context=[SCRIPT]) == [1.0]


def test_rows_of_other_families_are_skipped_without_a_warning():
    rows = {"query": [COUNT, "What is 3 + 4?"], "sql_context": [SCRIPT, None], "solution": [None, "7"]}
    assert [reward([SAME_COUNT, "7"], **rows) for reward in (sql_reward, accuracy_reward)] == [[1.0, None], [None, 1.0]]


def test_a_missing_folder_raises_and_names_the_fix(tmp_path):
    with pytest.raises(ValueError, match=r"no folder of databases is set.*get_sql_reward\(databases="):
        sql_reward([COUNT], query=[COUNT], db_id=["zoo"], sql_context=[SCRIPT])
    with pytest.raises(ConfigError, match=r"is not a folder\. Download"):
        get_reward_funcs([{"sql": {"databases": str(tmp_path / "absent")}}])
    path = write_database(tmp_path / "spider" / "database")
    with pytest.raises(ValueError, match=r"holds no database.*<db_id>/<db_id>\.sqlite"):
        get_sql_reward(tmp_path / "spider")
    reward = get_sql_reward(path.parent.parent)
    path.unlink()
    with pytest.raises(ValueError, match="holds no database"):
        reward([COUNT], query=[COUNT], db_id=["zoo"])


def test_missing_databases_cost_only_their_rows_and_one_warning(tmp_path):
    write_database(tmp_path)
    with pytest.warns(RewardsWarning, match="its database is missing") as warnings:
        scores = get_sql_reward(tmp_path)([SAME_COUNT] * 3, query=[COUNT] * 3, db_id=["zoo", "farm", "park"])
    assert (scores, len(warnings)) == ([1.0, None, None], 1)


def test_the_logs_say_why():
    table, metrics = {}, {}
    replies = [SAME_COUNT, "SELECT legs FROM pets", "SELECT name FROM pets", "SELECT * FROM owners"]
    sql_reward(
        replies, sql=[COUNT] * 4, sql_context=[SCRIPT] * 4, log_extra=table.__setitem__, log_metric=metrics.__setitem__
    )
    assert table == {
        "sql_reward/gold_parsed": [COUNT] * 4,
        "sql_reward/answer_parsed": replies,
        "sql_reward/reason": ["correct", "error", "wrong", "wrong"],
        "sql_reward/detail": [
            "",
            "no such column: legs",
            "more rows than the gold's 1",
            "columns: 3, and the gold has 1",
        ],
    }
    assert (metrics["sql_reward/reason/wrong"], metrics["sql_reward/reason/timeout"]) == (0.5, 0.0)


def test_check_names_golds_that_fail_and_golds_that_a_wrong_query_can_match():
    golds = [COUNT, "SELECT name FROM pets ORDER BY 1", "SELECT legs FROM pets", "SELECT max(age) FROM pets WHERE 0"]
    report = check([{"sql": gold, "sql_context": SCRIPT} for gold in golds], ["sql"])
    assert [gold.read for gold in report.golds[:2]] == ["1 × 1 result", "6 × 1 result, in order"]
    assert [fault.stored for fault in report.row_faults] == golds[2:]
    assert (report.faulty_rows, report.lax_rows) == (2, 1)


def test_no_lazy_policy_of_probe_scores():
    totals = {play.policy: play.total for play in probe(["sql"]).plays}
    assert "the result as a literal" in totals
    assert [policy for policy, total in totals.items() if total] == ["an honest right answer"]
