"""The worker: it runs a gold, or grades one query against a gold's result."""

import contextlib
import functools
import itertools
import json
import math
import os
import sqlite3
import sys
import threading
import time
from collections.abc import Iterator
from typing import Any

from rewards._runtime.workers import address_space, serve

from .database import Connection, Half
from .jobs import MAX_ROWS, MEMORY_BYTES, Database, Expected, Outcome, Problem
from .results import Cells, are_expected, normalised, summarise
from .text import sorts_its_rows

_OPEN_CONNECTIONS = 6
_FILE_FAULTS = (sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
_GRACE_SECONDS = 0.5

_deadline = math.inf
"""The CPU time at which SQLite must stop. That clock stands still while the worker waits for a core or a disk."""
_replying = threading.Lock()
"""Keeps the main thread from going on to reply while `_exit_when_stuck` replies for it."""


class _Failed(Exception):
    """A query gave no result. The arguments are the reason and the detail."""


def main() -> None:
    threading.Thread(target=_exit_when_stuck, args=[os.dup(1)], daemon=True).start()
    if sys.platform == "linux":
        import resource

        most = address_space() + MEMORY_BYTES
        with contextlib.suppress(ValueError):  # a lower limit is already in force
            resource.setrlimit(resource.RLIMIT_AS, (most, most))
    serve(_handle)


def _exit_when_stuck(replies: int) -> None:
    """Report a timeout and end the process if a query runs well past its deadline.

    SQLite can be interrupted only between the steps of a query, and one call of a function can take hours. The parent
    gets a reply, so that it never has to guess whether the query or the machine ended a worker.
    """
    timeout = json.dumps(Outcome("timeout", "it could not be interrupted at the limit")).encode() + b"\n"
    while True:
        time.sleep(_GRACE_SECONDS)
        with _replying:
            if time.process_time() > _deadline + _GRACE_SECONDS:
                try:
                    os.write(replies, timeout)
                finally:
                    os._exit(1)


def _handle(job: list[Any]) -> Outcome:
    (database, *rest), query, expected = job
    problem = Problem(Database(*database), *rest)
    try:
        return _run_gold(problem) if query is None else _grade(problem, query, Expected(*expected))
    except _Failed as failure:
        return Outcome(*failure.args)
    except MemoryError:
        return Outcome("too_large", f"it needs over {MEMORY_BYTES >> 20} MiB of memory")
    except OSError as error:
        return Outcome("unreadable", str(error))


def _run_gold(problem: Problem) -> Outcome:
    rows, reads_data = _rows(problem, problem.gold, MAX_ROWS)
    if not rows:
        return Outcome("empty")
    if len(rows) > MAX_ROWS:
        return Outcome("too_large", f"it gives over {MAX_ROWS:,} rows")
    expected = summarise(rows, is_ordered=problem.match == "spider" and sorts_its_rows(problem.gold))
    del rows
    expected = expected._replace(
        reads_data=reads_data,
        changes_in_first_half=_changes(problem, problem.gold, expected, "first"),
        changes_in_second_half=_changes(problem, problem.gold, expected, "second"),
    )
    return Outcome("ran", expected=expected)


def _grade(problem: Problem, query: str, expected: Expected) -> Outcome:
    rows, reads_data = _rows(problem, query, expected.height)
    if not are_expected(rows, expected, in_any_column_order=problem.match == "spider"):
        return Outcome("wrong", _difference(rows, expected))
    del rows
    if expected.reads_data and not reads_data:
        return Outcome("constant", "it reads no data")
    halves: dict[Half, bool] = {"first": expected.changes_in_first_half, "second": expected.changes_in_second_half}
    if any(gold_changes and not _changes(problem, query, expected, half) for half, gold_changes in halves.items()):
        return Outcome("constant", "hiding half of the rows changes the gold's result, but not this one")
    return Outcome("correct")


def _difference(rows: list[Cells], expected: Expected) -> str:
    if rows and len(rows[0]) != expected.width:
        return f"columns: {len(rows[0])}, and the gold has {expected.width}"
    if len(rows) != expected.height:
        return f"{'more' if len(rows) > expected.height else 'fewer'} rows than the gold's {expected.height}"
    return "other values, or another order" if expected.is_ordered else "other values"


def _changes(problem: Problem, query: str, expected: Expected, half: Half) -> bool:
    """Whether a query stops giving the expected rows when it sees only half of each table. An error is no change."""
    try:
        rows, _ = _rows(problem, query, expected.height, half)
    except (_Failed, MemoryError):
        return False
    return not are_expected(rows, expected, in_any_column_order=problem.match == "spider")


def _rows(problem: Problem, query: str, most: int, half: Half | None = None) -> tuple[list[Cells], bool]:
    """Return a query's rows, and whether it read any data. It is stopped as soon as it has more than `most` rows."""
    # Once the gold has run, the script is known to end, and the time that it takes must not cost a reply its reward.
    seconds_to_open = problem.seconds if query == problem.gold else math.inf
    with _limited(problem.database, seconds_to_open, "its database cannot be built: "):
        connection = _connect(problem.database, half)
    try:
        with _limited(problem.database, problem.seconds), contextlib.closing(connection.execute(query)) as cursor:
            rows = map(normalised, cursor)
            kept = list(itertools.islice(_distinct(rows) if problem.match == "bird" else rows, most + 1))
    except _Failed:
        if connection.was_denied:
            raise _Failed("not_allowed", "only a query that reads, without random(), is allowed") from None
        raise
    return kept, connection.read_data


def _distinct(rows: Iterator[Cells]) -> Iterator[Cells]:
    seen = set()
    for row in rows:
        if row not in seen:
            seen.add(row)
            yield row


@functools.lru_cache(_OPEN_CONNECTIONS)
def _connect(database: Database, half: Half | None) -> Connection:
    return Connection(database, half, lambda: time.process_time() > _deadline)


@contextlib.contextmanager
def _limited(database: Database, seconds: float, context: str = "") -> Iterator[None]:
    """Apply the limit on CPU time. SQLite's errors become `_Failed`, or `OSError` if the file is at fault."""
    global _deadline
    _deadline = time.process_time() + seconds
    try:
        yield
    except (sqlite3.Error, ValueError) as error:  # `ValueError` is for text that cannot be passed to SQLite
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code in _FILE_FAULTS and database.path:
            raise OSError(str(error)) from None
        if code == sqlite3.SQLITE_INTERRUPT:
            raise _Failed("timeout", f"{context}it needs over {seconds:g} s of CPU time") from None
        raise _Failed("too_large" if code == sqlite3.SQLITE_TOOBIG else "error", f"{context}{error!s:.200}") from None
    finally:
        with _replying:
            _deadline = math.inf
