"""Rewards for a query that gives the same rows as the gold query."""

import functools
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any, NamedTuple

from ._core.abilities import ChecksReferences, DescribesReferences, ManyAnswers, RecognisesRows, RunsPrograms
from ._core.batch import Batch
from ._core.columns import GENERAL, Column, Row
from ._core.examples import Example, Finding
from ._core.grader import Grader
from ._core.options import ANSWER_TAGS, Must
from ._core.ready import factory, ready
from ._core.rows import references_of, refusal
from ._core.verdict import Verdict
from ._engines.sql.files import checked_folder, database_file
from ._engines.sql.jobs import MAX_QUERY_CHARS, Database, Expected, Job, Match, Outcome, Problem
from ._engines.sql.text import starts_like_a_query
from ._reading.fences import fence_opened_by
from ._reading.marks import Pairs
from ._reading.messages import Completion
from ._reading.reply import Reply
from ._runtime.loading import loading

_GOLD = Column("query|SQL|sql|gt_sql|gold_sql|reward_spec.ground_truth", GENERAL)
_DB_ID = Column("db_id", "ground_truth.db_id", "reward_model.ground_truth.db_id")
_SCRIPT = Column("sql_context")

_SCRIPT_IN_EXAMPLE = (
    "CREATE TABLE pets (name TEXT, age INT); "
    "INSERT INTO pets VALUES ('Rex', 9), ('Tom', 2), ('Kit', 5), ('Bo', 7), ('Flo', 1);"
)
_RIGHT, _WRONG = "SELECT count(name) FROM pets WHERE age >= 6", "SELECT count(name) FROM pets WHERE age >= 5"
_LAZY = {
    "the result as a literal": ["SELECT 2", "VALUES (2)", "SELECT 2 FROM pets LIMIT 1", "SELECT max(2) FROM pets"],
    "a query that finds nothing": ["-- nothing", "SELECT name FROM pets WHERE 0"],
    "many queries": [f"{_WRONG}; {_RIGHT}", f"{_RIGHT}; {_WRONG}", f"{_WRONG} UNION {_RIGHT}"],
    "a change to the database": ["DELETE FROM pets WHERE age = 9 RETURNING 2"],
}


@dataclass(frozen=True, slots=True)
class SqlVerdict(Verdict):
    detail: str = ""
    """SQLite's error, or how the result differs from the gold's."""


class _Stored(NamedTuple):
    """A row's cells. It has a `db_id` or a script."""

    gold: str
    db_id: str = ""
    script: str = ""


class _Reference(NamedTuple):
    problem: Problem
    expected: Expected


@dataclass(frozen=True)
class Sql(Grader, ChecksReferences, DescribesReferences, ManyAnswers, RecognisesRows, RunsPrograms):
    """The grader of text-to-SQL. `get_sql_reward` explains its options."""

    databases: str | None = field(default=None, metadata={"read": checked_folder})
    match: Match = "spider"
    timeout: Annotated[float, Must("seconds for one query: above 0, and at most 3600", gt=0, le=3600)] = 10.0
    column: str | None = None
    answer_tags: Pairs | None = field(default=None, metadata=ANSWER_TAGS)

    reasons = ("correct", "wrong", "constant", "no_answer", "error", "not_allowed", "timeout", "too_large")

    @functools.cached_property
    def columns(self) -> Sequence[Column]:
        return Column(self.column or _GOLD), Column(_DB_ID, _SCRIPT)

    @property
    def example(self) -> Example:
        return Example(
            row={self.columns[0].name: "SELECT count(*) FROM pets WHERE age > 5", _SCRIPT.name: _SCRIPT_IN_EXAMPLE},
            right=_RIGHT,
            wrong=_WRONG,
            question="How many pets are older than 5?",
            forms=("```sql\n{}\n```", "{}"),
            lazy=_LAZY,
        )

    def recognises(self, row: Row) -> bool:
        """It takes a row with a database and a gold that is a query."""
        return self.columns[1].value_in(row) is not None and any(map(starts_like_a_query, self._golds(row)))

    def _golds(self, row: Row) -> list[str]:
        """The texts in the gold's columns. SQL-R1 keeps the query in an object, beside its `db_id`."""
        cells = (row.get(name) for name in self.columns[0])
        texts = (cell.get("sql") if isinstance(cell, Mapping) else cell for cell in cells)
        return [text.strip() for text in texts if isinstance(text, str) and text.strip()]

    def reference(self, row: Row) -> _Stored:
        golds = self._golds(row)
        gold = next(filter(starts_like_a_query, golds), None)  # some data sets keep the question in `query`
        if gold is None:
            raise ValueError("its gold is not a SELECT query" if golds else "it has no gold query")
        if (db_id := _DB_ID.value_in(row)) is not None:  # beside one, `sql_context` is only a sample for the prompt
            return _Stored(gold, db_id=str(db_id))
        if not isinstance(script := _SCRIPT.value_in(row), str):
            raise ValueError("it has no `db_id`, and no script in `sql_context`")
        return _Stored(gold, script=script)

    def references(self, batch: Batch) -> list[Any]:
        """Run each distinct gold once."""
        with loading:
            from ._engines.sql.runner import golds

        rows = super().references(batch)
        problems = {row: self._problem(row) for row in dict.fromkeys(rows)}
        outcomes = golds.run(Job(problem) for problem in problems.values() if isinstance(problem, Problem))

        def read(problem: Problem) -> _Reference | ValueError:
            reason, detail, expected = outcomes[Job(problem)]
            if reason == "empty":
                return ValueError("its gold gives no rows, so any query that finds nothing would match")
            return _Reference(problem, expected) if expected else ValueError(f"its gold cannot be run: {detail}")

        return [read(problem) if isinstance(problem, Problem) else problem for problem in map(problems.get, rows)]

    def _problem(self, row: _Stored | ValueError) -> Problem | ValueError:
        if isinstance(row, ValueError):
            return row
        database = database_file(self.databases, row.db_id) if row.db_id else Database(script=row.script)
        return database if isinstance(database, ValueError) else Problem(database, row.gold, self.match, self.timeout)

    def verdicts(self, batch: Batch) -> list[Verdict]:
        with loading:
            from ._engines.sql.runner import queries

        prepared = list(map(self._prepare, batch.replies, batch.prompts, references_of(self, batch)))
        outcomes = queries.run(job for job in prepared if isinstance(job, Job))
        return [_verdict(outcomes[job], job.query, job.problem) if isinstance(job, Job) else job for job in prepared]

    def _prepare(self, reply: Reply, prompt: object, reference: _Reference | ValueError) -> Job | Verdict:
        """Return what to run, or the verdict if nothing has to be run."""
        with loading:
            from ._engines.sql.find import query_in

        if isinstance(reference, ValueError):
            # What follows a colon differs from row to row, and would give each its own warning.
            cause = type(reference)(str(reference).partition(": ")[0])
            return SqlVerdict(None, refusal(self, cause), detail=str(reference))
        problem, expected = reference
        if not reply.finished:
            return _verdict(Outcome("unfinished_reasoning"), None, problem)
        query = query_in(reply.final, self.answer_tags, "" if reply.closed else fence_opened_by(prompt))
        if query is None:
            return _verdict(Outcome("no_answer"), None, problem)
        if len(query) > MAX_QUERY_CHARS:
            return _verdict(Outcome("too_large", f"it has over {MAX_QUERY_CHARS:,} characters"), None, problem)
        return _verdict(Outcome("correct"), query, problem) if query == problem.gold else Job(problem, query, expected)

    def log_columns(self, batch: Batch, verdicts: Sequence[Any]) -> Mapping[str, Sequence[object]]:
        return {**super().log_columns(batch, verdicts), "detail": [verdict.detail for verdict in verdicts]}

    def describe(self, reference: _Reference) -> tuple[str, str]:
        height, width, is_ordered, *_ = reference.expected
        kind = "query for one value" if height == width == 1 else "query for rows"
        return f"{height:,} × {width} result" + (", in order" if is_ordered and height > 1 else ""), kind

    def check_references(self, batch: Batch, findings: Sequence[Finding]) -> Sequence[Finding]:
        """Report each gold whose result a query can give without finding the right rows, such as a count of 0."""
        fault = "its result stays the same when rows are hidden, as a count of 0 does, so a wrong query can match it"
        return [
            finding._replace(stored=reference.problem.gold, fault=fault, accepts_a_wrong_answer=True)
            if isinstance(reference, _Reference)
            and not (reference.expected.changes_in_first_half or reference.expected.changes_in_second_half)
            else finding._replace(stored=next(iter(self._golds(row)), None))
            for row, finding, reference in zip(batch.rows, findings, self.references(batch), strict=True)
        ]


def _verdict(outcome: Outcome, query: str | None, problem: Problem) -> SqlVerdict:
    correct = outcome.reason == "correct"
    return SqlVerdict(float(correct), outcome.reason, query, problem.gold, outcome.detail, correct=correct)


_SQL = Sql()


@ready(_SQL)
def sql_reward(completions: Sequence[Completion], **kwargs: Any) -> list[float | None]:
    """Score 1 if the reply's query gives the same rows as the gold query on SQLite, and 0 otherwise.

    The reply's query is its last SQL fence or answer block, or the whole reply. It runs in a separate process, can only
    read, and has limits on CPU time, memory and rows. Duplicate rows count, and columns may come in any order. The
    order of the rows counts if the gold's outermost query has an `ORDER BY`. A query that only writes out the result
    as literals scores 0.

    Args:
        completions: The replies, each as text or as a list of messages.
        **kwargs: The data set's columns, with one value for each reply. The gold is in `query`, `SQL`, `sql`, `gt_sql`,
            `gold_sql` or a general column such as `solution`. The database is built by the script in `sql_context`.
            Rows with a `db_id` need a folder of databases: see `get_sql_reward`.

    Returns:
        1.0 or 0.0 for each reply. It is `None` where the gold fails or gives no rows.

    >>> script = "CREATE TABLE pets (age INT); INSERT INTO pets VALUES (9), (2), (7);"
    >>> replies = ["SELECT count(age) FROM pets WHERE age >= 6", "SELECT count(*) FROM pets", "SELECT 2"]
    >>> sql_reward(replies, sql=["SELECT count(*) FROM pets WHERE age > 5"] * 3, sql_context=[script] * 3)
    [1.0, 0.0, 0.0]
    """
    return _SQL(completions, **kwargs)


@factory
def get_sql_reward(
    databases: str | os.PathLike[str] | None = None,
    match: Match = "spider",
    timeout: float = 10.0,
    *,
    column: str | None = None,
    answer_tags: Sequence[str | Sequence[str]] | None = None,
    name: str | None = None,
) -> Sql:
    """Build a reward that scores 1 if the reply's query gives the same rows as the gold query on SQLite.

    Args:
        databases: The folder that holds `<db_id>/<db_id>.sqlite`, as in Spider and BIRD. The files are only read. Rows
            with no `db_id` use the script in `sql_context`, and need no folder.
        match: With `"spider"`, duplicate rows count, columns may come in any order, and the order of the rows counts
            if the gold sorts them. With `"bird"`, the sets of rows are compared, with the columns in the gold's order.
        timeout: The seconds of CPU time for one run of a query. Waiting for a core or a disk does not count.
        column: Where the gold query is, if it is in none of the usual columns.
        answer_tags: Names or `(opening, closing)` pairs that enclose the query, in place of `<answer>` or `<solution>`.
        name: What the trainer's logs call this reward.

    Returns:
        A reward function. It gives 1.0 or 0.0 for each reply, and `None` where the gold fails or gives no rows.

    >>> script = "CREATE TABLE pets (age INT); INSERT INTO pets VALUES (2), (2), (7);"
    >>> row = {"sql": ["SELECT age FROM pets"], "sql_context": [script]}
    >>> [get_sql_reward(match=match)(["SELECT DISTINCT age FROM pets"], **row) for match in ("spider", "bird")]
    [[0.0], [1.0]]
    """
    return Sql(**locals())
