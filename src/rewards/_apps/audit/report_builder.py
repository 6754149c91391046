"""Build the report of `score` from scored chunks."""

import math
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from typing import Any

import numpy as np

from rewards._core.batch import Batch
from rewards._core.columns import TOKEN_IDS, is_null
from rewards._core.display import storable
from rewards._core.errors import nearest
from rewards._core.functions import Function
from rewards._core.groups import fingerprint
from rewards._core.verdict import Verdict
from rewards._engines.signal import grade_of

from ..files.records import InputError, Record
from .chunks import Chunk
from .columns import cell, find
from .correctness import Outcome, grades_correctness, outcomes_of
from .locate_error import naming_errors
from .logged_rewards import Logged, differ
from .score_table import ScoreTable
from .scorer import Scorer
from .summary import SHOWN_CHARS, Example, RewardSummary, ScoreReport, figures, figures_by_slice
from .suspects import WrongAnswers

MAX_SLICES = 20_000
_EXAMPLES = 3
_DIFFERENCES_KEPT = 10


class ReportBuilder:
    """Adds each sample's numbers to a `ScoreTable`, and keeps a few samples as examples.

    `by` is the column to break the statistics down by. With a `threshold`, a sample is right if its correctness
    reward is at least that. Temporary files are closed when `files` is.
    """

    def __init__(self, scorer: Scorer, by: str | None, threshold: float | None, files: ExitStack) -> None:
        self._scorer, self._by, self._threshold = scorer, by, threshold
        self._partial = {label: RewardSummary(weight) for label, weight in scorer.weights.items()}
        self._wrong_answers = {
            label: WrongAnswers(files.enter_context(tempfile.TemporaryFile()))  # noqa: SIM115
            for label, grader in scorer.graders.items()
            if grades_correctness(grader)
        }
        self.table = ScoreTable(scorer.weights, self._wrong_answers)

    def add(self, chunk: Chunk, samples: Sequence[Record], batch: Batch, scored: dict[str, list[Verdict]]) -> None:
        """Add one chunk, with each reward's verdicts on its samples."""
        row_of = {record.number: at for at, record in enumerate(chunk.records)}
        problems, table = [chunk.problems[row_of[sample.number]] for sample in samples], self.table
        table.groups.extend([chunk.groups[row_of[sample.number]] for sample in samples])
        table.problems.extend(problems)
        table.starts_a_row.extend([sample.sample <= 1 for sample in samples])
        table.is_null.extend(self._scorer.columns.nulls(samples, chunk.columns))
        if self._by:
            self._add_slices(self._by, chunk, samples)
        for label, verdicts in scored.items():
            outcomes: list[Outcome | None] = [None] * len(batch)
            if label in self._wrong_answers:
                with naming_errors(f"{samples[0].place} to {samples[-1].number}: {label}"):
                    outcomes = outcomes_of(self._scorer.graders[label], verdicts, batch, self._threshold)
                self._wrong_answers[label].add(samples, problems, batch, outcomes)
            grades = [
                grade_of(outcome.verdict, reply, outcome.is_right) if outcome else grade_of(v, reply, v.correct)
                for outcome, v, reply in zip(outcomes, verdicts, batch.replies, strict=True)
            ]
            table.scores[label].extend(verdicts, outcomes, grades)
            self._add_examples(label, samples, batch, verdicts)
            self._compare_logged(label, samples, batch, verdicts)

    def add_plot_data(self, batch: Batch) -> None:
        """Add each sample's step and length. Lengths are in tokens if the first batch has token ids."""
        table = self.table
        if not table.lengths and batch.column(TOKEN_IDS) is not None:
            table.length_unit = "tokens"
        try:
            counted = batch.token_ids if table.length_unit == "tokens" else [reply.text for reply in batch.replies]
        except TypeError:
            raise InputError(f"To plot lengths, `{TOKEN_IDS}` must be a list in every row, or in none.") from None
        table.lengths.extend(map(len, counted))
        table.add_steps(batch.column("step") or [None] * len(batch))

    def _add_slices(self, by: str, chunk: Chunk, samples: Sequence[Record]) -> None:
        if (column := find(chunk.columns, by)) is None and not self.table.slices.names:
            raise InputError(f"{samples[0].source}: there is no column {by!r} for --by. {nearest(by, chunk.columns)}")
        values = (cell(sample.row, column or by) for sample in samples)
        self.table.slices.extend("(none)" if is_null(value) else _slice_name(value) for value in values)
        if len(self.table.slices.names) > MAX_SLICES:
            raise InputError(f"{samples[-1].place}: {by!r} has more than {MAX_SLICES:,} values, too many for --by.")

    def _add_examples(self, label: str, samples: Sequence[Record], batch: Batch, verdicts: Sequence[Verdict]) -> None:
        """Keep the first few samples with each reason."""
        kept = self._partial[label]
        for row, verdict in enumerate(verdicts):
            if verdict.reason and len(examples := kept.examples.setdefault(verdict.reason, [])) < _EXAMPLES:
                examples.append(_example(samples[row], batch, verdict, row))

    def _compare_logged(self, label: str, samples: Sequence[Record], batch: Batch, verdicts: Sequence[Verdict]) -> None:
        """If the input has a column of this reward's scores, count the samples that now score differently."""
        names = label, self._scorer.graders[label].__name__
        column = next((name for name in names if name in samples[0].row), None)
        if not column or isinstance(self._scorer.graders[label], Logged):
            return
        kept = self._partial[label]
        for row, verdict in enumerate(verdicts):
            is_score, old = _as_score(samples[row].row.get(column))
            kept.compared += is_score
            if is_score and differ(old, verdict.reward):
                kept.differing += 1
                if len(kept.differences) < _DIFFERENCES_KEPT:
                    kept.differences.append(_example(samples[row], batch, verdict, row, old))

    def report(self, limit: int | None) -> ScoreReport:
        """Return the report on everything that was added, listing at most `limit` suspect golds for each reward."""
        table = self.table
        for label, scores in table.scores.items():
            # A user's function declares no range, so without a threshold it grades correctness only if it gave 0 or 1.
            is_plain = isinstance(self._scorer.graders[label], Function)
            if is_plain and self._threshold is None and not np.isin(np.nan_to_num(scores.values), (0, 1)).all():
                scores.forget_correctness()
        report = figures(table, np.arange(len(table)))
        for label, summary in report.rewards.items():
            kept = self._partial[label]
            summary.examples, summary.differences = kept.examples, kept.differences
            summary.compared, summary.differing = kept.compared, kept.differing
            if summary.majority is not None:
                summary.suspected, summary.suspects = self._wrong_answers[label].suspects(
                    table, table.scores[label], limit
                )
        if self._by:
            report.by_column, report.by = self._by, figures_by_slice(table)
        return report


def _slice_name(value: object) -> str:
    """Return the name under which a value of the `by` column is reported.

    1 and 1.0 get the same name, and so do texts that differ only in white space. A long name is shortened, with a hash
    to keep it distinct.
    """
    text = " ".join(storable(int(value) if isinstance(value, float) and value.is_integer() else value).split())
    return text if len(text) <= SHOWN_CHARS else f"{text[:SHOWN_CHARS]}… {fingerprint(text) % 2**32:08x}"


def _example(sample: Record, batch: Batch, verdict: Verdict, row: int, logged: float | None = None) -> Example:
    answer, gold = (
        storable(text)[:SHOWN_CHARS] for text in (verdict.answer, verdict.gold or batch.row(row).get("solution"))
    )
    return Example(sample.place, answer, gold, batch.replies[row].text[-SHOWN_CHARS:], verdict.reward, logged)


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
