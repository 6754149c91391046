"""A query or a script can only read its own database, within limits. A fault of the machine is never a 0."""

import contextlib
import os
import signal
import sqlite3
import sys
import threading

import pytest
from engines.sql.zoo import COUNT, ENDLESS, SAME_COUNT, SCRIPT, graded, reasons, write_database

from rewards import RewardsWarning, WorkerError, get_len_reward, sql_reward
from rewards._engines.sql import runner
from rewards._engines.sql.jobs import MAX_QUERY_CHARS, MAX_ROWS
from rewards._runtime import workers

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="it sends signals, or needs a limit on address space")


@pytest.fixture(autouse=True)
def nothing_remembered(monkeypatch):
    monkeypatch.setattr(runner, "golds", runner.Runner())
    monkeypatch.setattr(runner, "queries", runner.Runner())


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def reaching_out(folder):
    return [
        f"ATTACH '{folder}/new.sqlite' AS other",
        f"ATTACH '{folder}/zoo/zoo.sqlite' AS other",
        f"VACUUM INTO '{folder}/copy.sqlite'",
        f"SELECT load_extension('{folder}/absent')",
        "SELECT fts3_tokenizer('simple')",
    ]


@pytest.mark.parametrize("db_id", ["zoo", None], ids=["file", "script"])
def test_a_query_changes_nothing(db_id, tmp_path):
    write_database(tmp_path, script="PRAGMA journal_mode = WAL;" + SCRIPT)
    before = contents(tmp_path)
    queries = [
        "DROP TABLE pets",
        "DELETE FROM pets RETURNING 2",
        "WITH x AS (SELECT 1) UPDATE pets SET age = 0",
        "INSERT INTO pets (age) VALUES (50)",
        "ALTER TABLE pets RENAME TO cats",
        "CREATE TEMP VIEW pets AS SELECT 1",
        "UPDATE sqlite_master SET sql = ''",
        "PRAGMA query_only = OFF",
        "PRAGMA case_sensitive_like = ON",
        "BEGIN",
        "VACUUM",
        "ANALYZE",
        *reaching_out(tmp_path),
    ]
    *refused, last = reasons([*queries, SAME_COUNT], db_id=db_id, databases=tmp_path)
    assert refused[0] == "not_allowed" and set(refused) <= {"not_allowed", "error"}
    assert last == "correct"
    assert contents(tmp_path) == before


def test_a_rows_script_is_confined_too(tmp_path):
    write_database(tmp_path)
    before = contents(tmp_path)
    endings = [
        *reaching_out(tmp_path),
        f"{ENDLESS} SELECT count(*) FROM n",
        f"CREATE TABLE big AS {ENDLESS} SELECT zeroblob(1000000) FROM n",
        "INSERT INTO pets (age) VALUES (random())",
    ]
    for ending in endings:
        (verdict,) = graded([SAME_COUNT], script=SCRIPT + ending, timeout=0.3)
        assert verdict.reward is None and "cannot be built" in verdict.detail, ending
    assert contents(tmp_path) == before


def test_a_scripts_pragmas_are_skipped():
    script = f"PRAGMA foreign_keys = ON; PRAGMA hard_heap_limit = 1; BEGIN; {SCRIPT} COMMIT;"
    assert reasons([SAME_COUNT], script=script) == ["correct"]


def test_a_query_cannot_read_the_gold_from_sqlites_list_of_statements():
    leak = "SELECT count(*) FROM pets WHERE age > (SELECT substr(sql, -1) + 0 FROM sqlite_stmt WHERE sql LIKE '%> _')"
    assert reasons([leak]) in (["wrong"], ["error"])


def test_a_full_text_index_can_be_read(tmp_path):
    write_database(tmp_path, script="CREATE VIRTUAL TABLE t USING fts5(a); INSERT INTO t VALUES ('x y'), ('z')")
    queries = ["SELECT a FROM t WHERE t MATCH 'y'", "SELECT a FROM t WHERE t MATCH 'z'", "SELECT 'x y'"]
    gold = "SELECT a FROM t WHERE a LIKE 'x%'"
    assert reasons(queries, gold, db_id="zoo", databases=tmp_path) == ["correct", "wrong", "constant"]


def test_a_db_id_cannot_lead_out_of_the_folder(tmp_path):
    write_database(tmp_path / "inside")
    outside = write_database(tmp_path, "secret")
    (tmp_path / "...sqlite").write_bytes(outside.read_bytes())
    (tmp_path / "secret.sqlite").write_bytes(outside.read_bytes())
    for db_id in ("..", "../secret", str(tmp_path / "secret"), "zoo/../zoo", "..\\secret", "zoo\0", "x" * 300):
        (verdict,) = graded([SAME_COUNT], db_id=db_id, databases=tmp_path / "inside")
        assert verdict.reward is None and "not a plain name" in verdict.detail


def test_a_db_id_is_not_read_as_part_of_an_address(tmp_path):
    write_database(tmp_path, "zoo #1 %41&é")
    assert reasons([SAME_COUNT], db_id="zoo #1 %41&é", databases=tmp_path) == ["correct"]


def test_a_file_that_was_changed_is_read_anew(tmp_path):
    path = write_database(tmp_path)
    assert reasons([SAME_COUNT], db_id="zoo", databases=tmp_path) == ["correct"]
    write_database(tmp_path, script="INSERT INTO pets (age) VALUES (50)")
    os.utime(path, (1, 1))
    assert reasons([SAME_COUNT], db_id="zoo", databases=tmp_path) == ["wrong"]


def test_a_database_with_changes_in_its_log_is_not_read_without_them(tmp_path):
    with contextlib.closing(sqlite3.connect(write_database(tmp_path))) as writer:
        writer.executescript("PRAGMA journal_mode = WAL; DELETE FROM pets")
        with pytest.warns(RewardsWarning, match="Close the program that writes it"):
            assert reasons([SAME_COUNT], db_id="zoo", databases=tmp_path) == ["bad_gold"]


@pytest.mark.parametrize(
    ("query", "reason"),
    [
        (f"{ENDLESS} SELECT count(*) FROM n", "timeout"),
        ("SELECT instr(printf('%.*c', 20000000, 'a'), printf('%.*c', 10000000, 'a') || 'b')", "timeout"),
        (f"{ENDLESS} SELECT i FROM n", "wrong"),
        ("SELECT zeroblob(2000000000)", "too_large"),
        (f"{COUNT} -- " + "x" * MAX_QUERY_CHARS, "too_large"),
        ("SELECT " + "(" * 9000 + "2" + ")" * 9000, "error"),
        ("SELECT abs(random()) % 3 FROM pets LIMIT 1", "not_allowed"),
    ],
    ids=["endless", "one endless step", "endless rows", "a huge cell", "a long query", "deep nesting", "random"],
)
def test_a_query_past_a_limit_costs_only_its_own_row(query, reason):
    assert reasons([query, SAME_COUNT], timeout=0.3) == [reason, "correct"]
    later = [f"{SAME_COUNT} -- {at}" for at in range(4)]
    assert reasons(later) == ["correct"] * 4


@pytest.mark.slow
def test_memory_is_limited():
    query = f"{ENDLESS} SELECT i, zeroblob(5000000) || i FROM n ORDER BY 1 DESC"
    assert reasons([query, SAME_COUNT], timeout=60) == ["too_large", "correct"]


@pytest.mark.slow
def test_a_gold_with_too_many_rows_gives_none():
    (verdict,) = graded([COUNT], f"{ENDLESS} SELECT i FROM n")
    assert verdict.reward is None and f"over {MAX_ROWS:,} rows" in verdict.detail


def test_the_gold_and_each_distinct_query_are_sent_once(monkeypatch):
    sent, send = [], runner.pool.map
    monkeypatch.setattr(runner.pool, "map", lambda jobs, limits: sent.extend(jobs) or send(jobs, limits))
    batch = {"completions": [SAME_COUNT, "SELECT 1"] * 4, "sql": [COUNT] * 8, "sql_context": [SCRIPT] * 8}
    assert sql_reward(**batch) == [1.0, 0.0] * 4
    get_len_reward(sql_reward)(**batch)
    assert [job.query for job in sent] == [None, SAME_COUNT, "SELECT 1"]


def signal_workers(monkeypatch, action):
    """Call `action` with each worker's process, just before it is sent a job."""
    exchange = workers._Worker.exchange

    def disturbed(worker, request, timeout):
        if request:
            action(worker.process)
        return exchange(worker, request, timeout)

    monkeypatch.setattr(workers._Worker, "exchange", disturbed)


@on_linux
def test_time_without_a_core_does_not_count(monkeypatch):
    def pause(process):
        process.send_signal(signal.SIGSTOP)
        threading.Event().wait(2.5)
        process.send_signal(signal.SIGCONT)

    graded([COUNT], timeout=2)
    signal_workers(monkeypatch, lambda process: threading.Timer(0.02, pause, [process]).start())
    slow = f"{ENDLESS} {SAME_COUNT} AND (SELECT count(*) FROM (SELECT i FROM n LIMIT 500000))"
    assert reasons([slow], timeout=2) == ["correct"]


@on_linux
def test_a_worker_that_is_killed_once_is_replaced(monkeypatch):
    graded([COUNT])
    kills = [signal.SIGKILL]
    signal_workers(monkeypatch, lambda process: kills and process.send_signal(kills.pop()))
    assert reasons([SAME_COUNT]) == ["correct"] and not kills


@on_linux
@pytest.mark.parametrize(
    ("name", "patience", "message"), [("SIGKILL", 60, "Two workers in a row died"), ("SIGSTOP", 0.1, "stalled")]
)
def test_workers_that_keep_dying_or_that_stall_raise(name, patience, message, monkeypatch):
    graded([COUNT], timeout=0.05)
    monkeypatch.setattr(runner, "STALL_SECONDS", patience)
    signal_workers(monkeypatch, lambda process: process.send_signal(getattr(signal, name)))
    with pytest.raises(WorkerError, match=message):
        graded([SAME_COUNT], timeout=0.05)


@pytest.mark.parametrize("kept", [0, 8192], ids=["all of it", "a table that only the reply reads"])
def test_a_damaged_file_raises(kept, tmp_path):
    path = write_database(tmp_path)
    path.write_bytes(path.read_bytes()[:kept].ljust(path.stat().st_size, b"x"))
    with pytest.raises(WorkerError, match=r"Cannot read .*zoo\.sqlite"):
        graded([SAME_COUNT], "SELECT count(*) FROM owners", db_id="zoo", databases=tmp_path)
