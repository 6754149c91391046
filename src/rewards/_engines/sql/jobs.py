"""What the parent and a worker send each other. Each record travels as a JSON list."""

from typing import Literal, NamedTuple

MAX_QUERY_CHARS = 100_000
MAX_ROWS = 1_000_000
MEMORY_BYTES = 1 << 30
"""For one worker."""
MAX_SCRIPT_DATABASE_BYTES = 32 << 20
"""A worker keeps several databases open. This stops those that scripts built from using up a query's memory."""

Match = Literal["spider", "bird"]


class Database(NamedTuple):
    """A file, or a script that builds a database in memory."""

    path: str = ""
    modified: int = 0
    """When the file was last changed. A new value keeps anything cached for the old file from being used."""
    script: str = ""


class Problem(NamedTuple):
    database: Database
    gold: str
    match: Match
    seconds: float
    """The CPU time for each run of a query."""


class Expected(NamedTuple):
    """A gold's result, as digests. It is small whatever the size of the result, so every job can carry it."""

    height: int
    width: int
    is_ordered: bool
    digest: str
    column_digests: str
    """One for each column, with spaces between them."""
    reads_data: bool = False
    changes_in_first_half: bool = False
    """Whether the result is different when only the first half of each table's rows can be seen."""
    changes_in_second_half: bool = False


class Outcome(NamedTuple):
    reason: str
    detail: str = ""
    expected: Expected | None = None
    """Given for a gold that ran and gave rows."""


class Job(NamedTuple):
    """Grade a query against the gold's result. With neither of them, run the gold."""

    problem: Problem
    query: str | None = None
    expected: Expected | None = None
