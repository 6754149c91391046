"""A small database that the SQL tests share."""

import contextlib
import sqlite3

from rewards import Batch, get_sql_reward

SCRIPT = """
CREATE TABLE owners (id INTEGER PRIMARY KEY, name TEXT, city TEXT);
INSERT INTO owners VALUES (1, 'Ann', 'Oslo'), (2, 'Bob', 'Lima'), (3, 'Cy', 'Oslo'), (4, 'Di', NULL);
CREATE TABLE pets (name TEXT, age INT, weight REAL, owner INT);
INSERT INTO pets VALUES ('Rex', 9, 0.1, 1), ('Tom', 2, 0.2, 1), ('Kit', 5, 0.3, 2);
INSERT INTO pets VALUES ('Bo', 7, 4.0, 3), ('Flo', 2, 0.7, 3), ('Max', 4, 1.5, 4);
"""
COUNT = "SELECT count(*) FROM pets WHERE age > 5"
SAME_COUNT = "SELECT count(name) FROM pets WHERE age >= 6"
ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)"


def fenced(query):
    return f"```sql\n{query}\n```"


def graded(replies, gold=COUNT, *, script=SCRIPT, db_id=None, **options):
    """The verdicts for whole replies. With a `db_id`, the script is not used."""
    row = {"sql": gold, "sql_context": script, "db_id": db_id}
    return get_sql_reward(**options).score(
        Batch(replies, **{name: [cell] * len(replies) for name, cell in row.items()})
    )


def reasons(queries, gold=COUNT, **options):
    return [verdict.reason for verdict in graded(list(map(fenced, queries)), gold, **options)]


def write_database(folder, db_id="zoo", script=SCRIPT):
    path = folder / db_id / f"{db_id}.sqlite"
    path.parent.mkdir(parents=True, exist_ok=True)
    with contextlib.closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)
    return path
