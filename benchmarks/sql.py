"""Text-to-SQL: agreement with Spider and BIRD, results written out as literals, speed, and a database of 1 GB."""

import contextlib
import itertools
import re
import sqlite3
import tempfile
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from common import BATCH_SIZE, Row, arguments, print_header, print_row, rows_of, seconds

from rewards import Batch, Grader, Verdict, get_sql_reward
from rewards._engines.sql import runner

GROUP = 8
LARGE = """
PRAGMA journal_mode = OFF;
CREATE TABLE sales (id INTEGER PRIMARY KEY, shop INT, amount INT, note TEXT);
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 4000000)
INSERT INTO sales SELECT i, i * 7919 % 1000, i * 104729 % 9973, printf('%0230d', i) FROM n;
"""


def graded(reward: Grader, rows: Sequence[Row]) -> list[Verdict]:
    """Grade in a trainer's batches, with nothing remembered from an earlier run."""
    runner.golds, runner.queries = runner.Runner(), runner.Runner()
    names = [name for name in ("query", "sql", "db_id", "sql_context") if name in rows[0]]
    parts = [rows[start : start + BATCH_SIZE] for start in range(0, len(rows), BATCH_SIZE)]
    batches = [Batch([r["completion"] for r in part], **{n: [r[n] for r in part] for n in names}) for part in parts]
    return [verdict for batch in batches for verdict in reward.score(batch)]


def fetched(folder: Path, db_id: str, query: str) -> list[tuple[object, ...]]:
    uri = f"{(folder / db_id / db_id).absolute().as_uri()}.sqlite?mode=ro"
    with contextlib.closing(sqlite3.connect(uri, uri=True)) as connection:
        connection.text_factory = lambda text: text.decode(errors="ignore")
        return connection.execute(query).fetchall()


def plain_loop(folder: Path, rows: Sequence[Row]) -> None:
    """BIRD's way: open the file and run both queries for each reply. It is in this process, and has no limits."""
    for row in rows:
        uri = f"{(folder / row['db_id'] / row['db_id']).absolute().as_uri()}.sqlite?mode=ro"
        with contextlib.closing(sqlite3.connect(uri, uri=True)) as connection, contextlib.suppress(sqlite3.Error):
            _ = set(connection.execute(row["completion"])) == set(connection.execute(row["query"]))


def agreement(data: Path) -> None:
    print_header("Set", "Rule", "Rows whose gold gives rows", "Agree", "Only ours accepts", "Only theirs accepts")
    for name, (match, label) in itertools.product(
        ("sql_spider", "sql_spider_replies"), (("spider", "spider_keep_distinct"), ("bird", "bird"))
    ):
        rows = [row for row in rows_of(data / f"{name}.jsonl.gz") if row["gold_rows"]]
        verdicts = graded(get_sql_reward(data / "databases", match), rows)
        pairs = Counter((verdict.reward, row[label]) for verdict, row in zip(verdicts, rows, strict=True))
        agreed = pairs[1, True] + pairs[0, False]
        print_row(name, label, len(rows), f"{agreed} ({agreed / len(rows):.1%})", pairs[1, False], pairs[0, True])

    # With a comment added, the gold is run and compared like any other reply.
    rows = [row | {"completion": f"/* copy */ {row['sql']}"} for row in rows_of(data / "sql_gretel.jsonl.gz")]
    counts = Counter((row["sqlite"], v.reason) for row, v in zip(rows, graded(get_sql_reward(), rows), strict=True))
    print_header("What Gretel's gold does on SQLite", "Reason for a copy of the gold", "Rows")
    for (kind, reason), count in sorted(counts.items()):
        print_row(kind, reason, count)


def written_out(folder: Path, row: Row) -> Iterator[tuple[str, str]]:
    """Yield each way to write a gold's result as literals, with its query."""

    def literal(cell: object) -> str:
        return "NULL" if cell is None else "'" + cell.replace("'", "''") + "'" if isinstance(cell, str) else repr(cell)

    values = "VALUES " + ", ".join(
        f"({', '.join(map(literal, cells))})" for cells in fetched(folder, row["db_id"], row["query"])
    )
    table = re.findall(r"(?i)\bfrom\s+(\w+)", row["query"])[0]
    column = fetched(folder, row["db_id"], f"PRAGMA table_info({table})")[0][1]
    yield "`VALUES …`", values
    yield "… if the gold's table has a row", f"SELECT * FROM ({values}) WHERE EXISTS (SELECT 1 FROM {table})"
    yield "… if it has a value", f"SELECT * FROM ({values}) WHERE (SELECT count({column}) FROM {table})"
    (first,), (size,) = fetched(
        folder, row["db_id"], f"SELECT min({column}) FROM {table} UNION ALL SELECT count(*) FROM {table}"
    )
    yield (
        "… if it has one known value",
        f"SELECT * FROM ({values}) WHERE {literal(first)} IN (SELECT {column} FROM {table})",
    )
    yield "… if it has its known size", f"SELECT * FROM ({values}) WHERE (SELECT count(*) FROM {table}) = {size}"


def literals(data: Path) -> None:
    folder = data / "databases"
    problems = {(row["db_id"], row["query"]): row for row in rows_of(data / "sql_spider.jsonl.gz") if row["gold_rows"]}
    rows = [
        row | {"way": way, "completion": query} for row in problems.values() for way, query in written_out(folder, row)
    ]
    verdicts = graded(get_sql_reward(folder), rows)
    counts = Counter((row["way"], verdict.reason) for row, verdict in zip(rows, verdicts, strict=True))
    print_header("The gold's result, written out", "Golds", "Refused as `constant`", "Scores 1")
    for way in dict.fromkeys(row["way"] for row in rows):
        print_row(way, len(problems), counts[way, "constant"], counts[way, "correct"])


def of_workers(file: str, pattern: str) -> list[int]:
    """One figure from `/proc` for each worker."""
    texts = [Path(f"/proc/{worker.process.pid}/{file}").read_text() for worker in runner.pool._workers]
    return [int(re.findall(pattern, text)[0]) for text in texts]


def cpu_time() -> float:
    """Of this process and its workers together."""
    return time.process_time() + sum(of_workers("schedstat", r"\d+")) / 1e9


def race(label: str, folder: Path, rows: Sequence[Row]) -> None:
    reward, groups, cells = get_sql_reward(folder, timeout=60), len(rows) // GROUP, []
    for action in (lambda: plain_loop(folder, rows), lambda: graded(reward, rows)):
        before = cpu_time()
        elapsed = seconds(action)
        cells += [f"{1000 * spent / groups:,.1f}" for spent in (elapsed, cpu_time() - before)]
    print_row(label, groups, *cells)


def speed(data: Path) -> None:
    print_header("Groups of 8", "Groups", "Plain loop: ms a group", "CPU ms", "`sql_reward`: ms a group", "CPU ms")
    by_gold: dict[tuple[str, str], list[Row]] = {}
    for row in rows_of(data / "sql_spider.jsonl.gz"):
        by_gold.setdefault((row["db_id"], row["query"]), []).append(row)
    groups = [list(itertools.islice(itertools.cycle(rows), GROUP)) for rows in by_gold.values()]
    race("Spider, five systems' queries with repeats", data / "databases", list(itertools.chain(*groups)))

    with tempfile.TemporaryDirectory() as temporary:
        path = Path(temporary, "shop", "shop.sqlite")
        path.parent.mkdir()
        with contextlib.closing(sqlite3.connect(path)) as connection:
            connection.executescript(LARGE)
        for right in (0, 4, 8):
            rows = [
                {
                    "db_id": "shop",
                    "query": "SELECT sum(amount) FROM sales WHERE shop = 7",
                    "completion": f"SELECT sum(amount) AS total_{at} FROM sales WHERE shop = {7 if at < right else 8}",
                }
                for at in range(GROUP)
            ]
            race(f"{path.stat().st_size / 1e9:.2f} GB, 8 different full scans, {right} right", Path(temporary), rows)
        peaks, written = of_workers("status", r"VmHWM:\s*(\d+)"), of_workers("io", r"\bwrite_bytes: (\d+)")
        print(f"\n{len(peaks)} workers: at most {max(peaks) / 1024:.0f} MiB each, and {sum(written):,} bytes written.")
        runner.pool.close()


if __name__ == "__main__":
    folder = arguments(__doc__).parse_args().data
    agreement(folder)
    literals(folder)
    speed(folder)
