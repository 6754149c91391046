"""A connection on which a query can do nothing but read."""

import contextlib
import re
import sqlite3
from collections.abc import Callable
from pathlib import Path
from typing import Literal

from .jobs import MAX_SCRIPT_DATABASE_BYTES, MEMORY_BYTES, Database
from .text import on_temporary_tables

Half = Literal["first", "second"]

_READING = (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE)
_DENIED_FUNCTIONS = ("load_extension", "fts3_tokenizer", "random", "randomblob")
"""The first two load code. With the others, the same reply could get different rewards."""
_STEPS_BETWEEN_CHECKS = 20_000
_PAGE_BYTES = 4096


class Connection:
    """An open database. With `half`, temporary views show only that half of each table's rows, so nothing is copied.

    SQLite interrupts a statement once `is_out_of_time` returns true.
    """

    def __init__(self, database: Database, half: Half | None, is_out_of_time: Callable[[], bool]) -> None:
        # `immutable` takes no locks and creates no journal beside the file.
        uri = f"{Path(database.path).as_uri()}?mode=ro&immutable=1" if database.path else ":memory:"
        # The authorizer runs only when a statement is compiled, so no compiled statement may be reused.
        self._sqlite = sqlite3.connect(uri, uri=True, isolation_level=None, cached_statements=0)
        self._sqlite.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)  # `VACUUM INTO` attaches its target too
        self._sqlite.set_progress_handler(is_out_of_time, _STEPS_BETWEEN_CHECKS)
        self._sqlite.executescript(f"PRAGMA temp_store = MEMORY; PRAGMA hard_heap_limit = {MEMORY_BYTES}")
        if database.script:
            self._build(database.script)
        tables = self._sqlite.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        self._tables = {name.lower() for (name,) in tables}
        self._half = half
        if half:
            self._show_only(half)
        self._sqlite.execute("PRAGMA query_only = ON")
        self._sqlite.text_factory = bytes  # real databases hold text that is not UTF-8
        self._sqlite.set_authorizer(self._authorize_query)
        self._columns_read: set[str] = set()
        self._calls_a_function = False
        self.was_denied = False
        """Whether the last query tried something that is not allowed."""

    def execute(self, query: str) -> sqlite3.Cursor:
        self._columns_read, self._calls_a_function, self.was_denied = set(), False, False
        return self._sqlite.execute(on_temporary_tables(query) if self._half else query)

    @property
    def read_data(self) -> bool:
        """Whether the last query read a table's column, or read a table and called a function such as `count(*)`."""
        return any(self._columns_read) or (bool(self._columns_read) and self._calls_a_function)

    def _authorize_query(
        self, action: int, first: str | None, second: str | None, schema: str | None, _: object
    ) -> int:
        # The list of the views, and a view's lack of a rowid, would tell a query that rows are hidden.
        if self._half and action == sqlite3.SQLITE_READ:
            if (first or "").lower().startswith("sqlite_temp_") or (schema, second) == ("temp", "ROWID"):
                return sqlite3.SQLITE_DENY
        if action == sqlite3.SQLITE_READ and (first or "").lower() in self._tables:
            self._columns_read.add(second or "")  # it is empty where a table is named but no column is used
        self._calls_a_function |= action == sqlite3.SQLITE_FUNCTION
        # SQLite asks about these when it opens a virtual table, such as `json_each` or a full-text index.
        is_internal = (action, first) in (
            (sqlite3.SQLITE_UPDATE, "sqlite_master"),
            (sqlite3.SQLITE_PRAGMA, "data_version"),
        )
        if is_internal or (action in _READING and not _calls_denied_function(action, second)):
            return sqlite3.SQLITE_OK
        self.was_denied = True
        return sqlite3.SQLITE_DENY

    def _build(self, script: str) -> None:
        for schema in ("main", "temp"):
            self._sqlite.execute(f"PRAGMA {schema}.max_page_count = {MAX_SCRIPT_DATABASE_BYTES // _PAGE_BYTES}")
        self._sqlite.set_authorizer(_authorize_script)
        self._sqlite.executescript(script)
        self._sqlite.set_authorizer(None)

    def _show_only(self, half: Half) -> None:
        """SQLite looks a name up among the temporary views first. The database's own views are redefined on them."""
        entries = self._sqlite.execute(
            "SELECT type, name, sql FROM sqlite_master WHERE type = 'view' OR (type = 'table' AND rootpage > 0)"
        )
        for kind, name, definition in entries.fetchall():
            with contextlib.suppress(sqlite3.OperationalError):  # one of SQLite's own tables, which stays whole
                if kind == "view":
                    self._sqlite.execute(re.sub(r"(?i)\ACREATE\b", "CREATE TEMP", definition))
                    continue
                key, middle = self._middle_of(name)
                rows = f"SELECT * FROM main.{_quoted(name)} WHERE {key} {'<=' if half == 'first' else '>'} {middle}"
                self._sqlite.execute(f"CREATE TEMP VIEW {_quoted(name)} AS {rows}")

    def _middle_of(self, name: str) -> tuple[str, str]:
        """Return the column by which a table is stored, and an SQL literal that divides its values in two."""
        table = f"main.{_quoted(name)}"
        # This pragma lists an index under the table's own name only if it is a `WITHOUT ROWID` table.
        if primary := self._sqlite.execute("SELECT name FROM pragma_index_info(?)", [name]).fetchone():
            key = _quoted(primary[0])
            middle = f"SELECT {key} FROM {table} ORDER BY 1 LIMIT 1 OFFSET (SELECT (count(*) - 1) / 2 FROM {table})"
        else:
            key = "_rowid_"
            middle = f"((SELECT min({key}) FROM {table}) + (SELECT max({key}) FROM {table})) / 2"
        return key, self._sqlite.execute(f"SELECT quote(({middle}))").fetchone()[0]


def _authorize_script(action: int, first: str | None, second: str | None, *_: object) -> int:
    """A script may fill its own database. Pragmas are skipped: dumps have them, and some affect the whole process."""
    if action in (sqlite3.SQLITE_ATTACH, sqlite3.SQLITE_CREATE_VTABLE) or _calls_denied_function(action, second):
        return sqlite3.SQLITE_DENY
    return sqlite3.SQLITE_IGNORE if action == sqlite3.SQLITE_PRAGMA else sqlite3.SQLITE_OK


def _calls_denied_function(action: int, name: str | None) -> bool:
    return action == sqlite3.SQLITE_FUNCTION and name in _DENIED_FUNCTIONS


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
