"""Build the report of `score` from scored chunks."""

import math
from collections.abc import Sequence
from typing import IO, Any

import numpy as np

from rewards._core.batch import Batch
from rewards._core.columns import is_null
from rewards._core.composite import within_with_rows
from rewards._core.display import storable
from rewards._core.errors import nearest
from rewards._core.functions import Function
from rewards._core.grader import Grader
from rewards._core.groups import fingerprint
from rewards._core.verdict import Verdict
from rewards._engines.correctness import grades_correctness
from rewards._engines.signal import UNGRADED, grade_of, is_binary
from rewards._reading.reply import Reply

from ..files.records import InputError, Record
from .calling import naming_errors
from .chunks import Chunk
from .columns import cell, first_column
from .correctness import Outcome, outcomes_of
from .introspection import findings_of
from .logged_rewards import Logged, differ
from .score_table import SAMPLE, SCORE, RewardScores, ScoreTable
from .scorer import Scorer
from .summary import SHOWN_CHARS, Example, RewardSummary, ScoreReport, figures, shown
from .suspects import WrongAnswers

MAX_SLICES = 20_000
_EXAMPLES = 3
_DIFFERENCES_KEPT = 10


class ReportBuilder:
    """Collects the numbers of a `ScoreTable`, and a few samples as examples.

    `by` is the column to break the statistics down by. With a `threshold`, a sample is right if its correctness
    reward is at least that. `scratch` is a temporary file.
    """

    def __init__(self, scorer: Scorer, by: str | None, threshold: float | None, scratch: IO[bytes]) -> None:
        self._columns, self._by = scorer.columns, by
        self._samples = bytearray()
        self._slices: dict[str, int] = {}
        self._tallies = {
            label: _Tally(label, grader, scorer.weights[label], threshold, WrongAnswers(scratch))
            for label, grader in scorer.graders.items()
        }

    def add(self, chunk: Chunk, samples: Sequence[Record], batch: Batch, scored: dict[str, list[Verdict]]) -> None:
        """Add one chunk, with each reward's verdicts on its samples."""
        row_of = {record.number: at for at, record in enumerate(chunk.records)}
        added = np.zeros(len(samples), SAMPLE)
        added["group"] = [chunk.groups[row_of[sample.number]] for sample in samples]
        added["problem"] = problems = [chunk.problems[row_of[sample.number]] for sample in samples]
        added["starts_a_row"] = [sample.sample <= 1 for sample in samples]
        added["is_null"] = self._columns.nulls(samples, chunk.columns)
        if self._by:
            added["slice"] = self._slice_codes(self._by, chunk, samples)
        self._samples += added.tobytes()
        for label, verdicts in scored.items():
            self._tallies[label].add(samples, problems, batch, verdicts)

    def _slice_codes(self, by: str, chunk: Chunk, samples: Sequence[Record]) -> list[int]:
        if (column := first_column(tuple(chunk.columns), by)) is None and not self._slices:
            raise InputError(f"{samples[0].source}: there is no column {by!r} for --by. {nearest(by, chunk.columns)}")
        names = (_slice_name(cell(sample.row, column or by)) for sample in samples)
        codes = [self._slices.setdefault(name, len(self._slices)) for name in names]
        if len(self._slices) > MAX_SLICES:
            raise InputError(f"{samples[-1].place}: {by!r} has more than {MAX_SLICES:,} values, too many for --by.")
        return codes

    def table(self) -> ScoreTable:
        """Return the table. It shares the builder's memory, so nothing can be added afterwards."""
        rewards = {label: tally.scores() for label, tally in self._tallies.items()}
        return ScoreTable(np.frombuffer(self._samples, SAMPLE), rewards)

    def report(self, table: ScoreTable, limit: int | None) -> ScoreReport:
        """Return the report on the table, listing at most `limit` suspect golds for each reward."""
        report = figures(table)
        for label, summary in report.rewards.items():
            self._tallies[label].add_details(summary, table, limit)
        if self._by:
            codes, report.by_column = table.samples["slice"], self._by
            rows = np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes))[:-1])
            for name in sorted(self._slices, key=_numbers_first):
                report.by[name] = figures(table.select(rows[self._slices[name]]))
        return report


class _Tally:
    """Collects one reward's scores, examples of its reasons, and its differences from the logged scores."""

    def __init__(self, label: str, grader: Grader, weight: float, threshold: float | None, wrong: WrongAnswers) -> None:
        self._label, self._grader, self._threshold, self._wrong_answers = label, grader, threshold, wrong
        self._kept = RewardSummary(weight)
        self._scores = bytearray()
        self._reasons: dict[str, int] = {}

    def add(self, samples: Sequence[Record], problems: list[int], batch: Batch, verdicts: Sequence[Verdict]) -> None:
        outcomes: list[Outcome | None] = [None] * len(batch)
        if grades_correctness(self._grader):
            with naming_errors(f"{samples[0].place} to {samples[-1].number}: {self._label}"):
                outcomes = outcomes_of(self._grader, verdicts, batch, self._threshold)
            self._wrong_answers.add(samples, problems, batch, outcomes)
        self._scores += np.array(list(map(self._score, verdicts, outcomes, batch.replies)), SCORE).tobytes()
        for row, verdict in enumerate(verdicts):
            if verdict.reason and len(examples := self._kept.examples.setdefault(verdict.reason, [])) < _EXAMPLES:
                examples.append(_example(samples[row], batch, verdict, row))
                examples[-1].cause = shown(_cause(self._grader, verdict, batch, row))
        self._compare_logged(samples, batch, verdicts)

    def _score(self, verdict: Verdict, outcome: Outcome | None, reply: Reply) -> tuple[float, int, int, int, bool, int]:
        """Return the fields of one sample's `SCORE`."""
        value = math.nan if verdict.reward is None else verdict.reward
        reason = self._reasons.setdefault(verdict.reason, len(self._reasons))
        if outcome is None:
            return value, reason, grade_of(verdict, reply, verdict.correct), UNGRADED, False, 0
        grade, key = grade_of(outcome.verdict, reply, outcome.is_right), outcome.vote_key
        return value, reason, grade, outcome.is_right, key is not None, hash(key) if key else 0

    def _compare_logged(self, samples: Sequence[Record], batch: Batch, verdicts: Sequence[Verdict]) -> None:
        """If the input has a column of this reward's scores, count the samples that now score differently."""
        column = next((name for name in (self._label, self._grader.__name__) if name in samples[0].row), None)
        if not column or isinstance(self._grader, Logged):
            return
        for row, verdict in enumerate(verdicts):
            is_score, old = _as_score(samples[row].row.get(column))
            self._kept.compared += is_score
            if is_score and differ(old, verdict.reward):
                self._kept.differing += 1
                if len(self._kept.differences) < _DIFFERENCES_KEPT:
                    self._kept.differences.append(_example(samples[row], batch, verdict, row, old))

    def scores(self) -> RewardScores:
        scores, is_shaping = np.frombuffer(self._scores, SCORE), not grades_correctness(self._grader)
        # A user's function declares no range, so without a threshold it grades correctness only if it gave 0 or 1.
        if isinstance(self._grader, Function) and self._threshold is None and not is_binary(scores["value"]):
            scores["right"] = scores["grade"] = UNGRADED
            is_shaping = True
        return RewardScores(self._kept.weight, is_shaping, list(self._reasons), scores)

    def add_details(self, summary: RewardSummary, table: ScoreTable, limit: int | None) -> None:
        """Add the examples, the differences and at most `limit` suspect golds to the reward's statistics."""
        summary.examples, summary.differences = self._kept.examples, self._kept.differences
        summary.compared, summary.differing = self._kept.compared, self._kept.differing
        if summary.majority is not None:
            problems, scores = table.samples["problem"], table.rewards[self._label].scores
            summary.suspected, summary.suspects = self._wrong_answers.suspects(problems, scores, limit)


def _slice_name(value: object) -> str:
    """Return the name under which a value of the `by` column is reported.

    1 and 1.0 get the same name, and so do texts that differ only in white space. A long name is shortened, with a hash
    to keep it distinct.
    """
    if is_null(value):
        return "(none)"
    text = " ".join(storable(int(value) if isinstance(value, float) and value.is_integer() else value).split())
    return text if len(text) <= SHOWN_CHARS else f"{text[:SHOWN_CHARS]}… {fingerprint(text) % 2**32:08x}"


def _numbers_first(name: str) -> tuple[float, str]:
    """A key that sorts numbers by value, and then other names alphabetically."""
    try:
        return min(math.inf, float(name)), name
    except ValueError:
        return math.inf, name


def _example(sample: Record, batch: Batch, verdict: Verdict, row: int, logged: float | None = None) -> Example:
    answer, gold = shown(verdict.answer), shown(verdict.gold or batch.row(row).get("solution"))
    return Example(sample.place, answer, gold, batch.replies[row].text[-SHOWN_CHARS:], verdict.reward, logged)


def _cause(grader: Grader, verdict: Verdict, batch: Batch, row: int) -> str:
    """Return the verdict's own detail, or else why the row has no usable reference. It is empty if neither applies."""
    if detail := getattr(verdict, "detail", ""):
        return str(detail)
    if verdict.reward is not None or verdict.reason == "not_applicable":
        return ""
    parts = within_with_rows(grader, batch.select([row]))
    return next((one.fault for part, own, _ in parts for one in findings_of(part, own) if one and one.fault), "")


def _as_score(stored: Any) -> tuple[bool, float | None]:
    """Return whether a stored value is a score, and the score. A missing value is a score of `None`.

    A column may have a reward's name by coincidence, as when `length` holds token counts. So text, infinities and
    whole numbers above 2 are not taken for scores.
    """
    try:
        value = math.nan if stored in (None, "") else float(stored)
    except (TypeError, ValueError, OverflowError):
        return False, None
    is_a_count = abs(value) > 2 and str(stored).isdigit()
    return not (math.isinf(value) or is_a_count), None if math.isnan(value) else value
