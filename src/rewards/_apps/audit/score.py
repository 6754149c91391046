"""Score files of completions."""

import math
import os
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, cast

import numpy as np

from rewards._core.composite import Router, within
from rewards._core.verdict import Verdict
from rewards._engines.correctness import grades_correctness
from rewards._engines.signal import Array

from ..files.read import Data, Progress, Source
from ..files.records import InputError, Record, Row
from ..files.write import protect_inputs, write
from .bugs import reporting_bugs
from .chunks import Chunk, complete_chunks
from .file_warnings import FileWarnings
from .logged_rewards import run_in
from .plot import Plot
from .report_builder import ReportBuilder
from .score_table import ScoreTable
from .scorer import Scorer, by_row
from .summary import ScoreReport

_NEEDS_CORRECTNESS = "--keep goes by the pass rate, so it needs a reward with a right answer, such as `accuracy`."


def score(
    data: Data,
    rewards: Any = None,
    *,
    by: str | None = None,
    plot: str | os.PathLike[str] | None = None,
    keep: tuple[float, float] | None = None,
    threshold: float | None = None,
    output: str | os.PathLike[str] | None = None,
    with_reasons: bool = False,
    limit: int | None = 20,
    progress: Progress | None = None,
    **options: Any,
) -> ScoreReport:
    r"""Score the `completion` column of files, folders or rows, and return summary statistics.

    Args:
        data: A path, a list of paths, or rows.
        rewards: The rewards, in any form that `Scorer` takes. The default is the rewards that were logged if the data
            is TRL's log of a run, and otherwise `accuracy_reward`.
        by: A column to break the statistics down by, such as `data_source`.
        plot: A `.png`, `.svg` or `.pdf` file to plot the result in.
        keep: A range of pass rates, `(low, high)`, with both ends included. Only problems in it go to `output`.
        threshold: The value from which a correctness reward counts a sample as right, such as 0.75 for IoU. It applies
            to pass@k, votes, `keep` and the signal. By default the reward itself decides.
        output: A file to write the rows to, with one new column for each reward. An existing column of the same name
            is kept as `<name>_logged`.
        with_reasons: Also write `<name>/reason` for each reward that gives reasons.
        limit: How many suspect golds to list, or `None` for all. All are counted either way.
        progress: Called periodically with the fraction of the input that has been read.
        **options: Passed to `Scorer`.

    Returns:
        A `ScoreReport`. Its `rewards` holds each reward's statistics, and its `signal` what their weighted sum teaches.

    >>> summary = score([{"completion": ["0.5", r"\frac12", "2", "3"], "solution": "1/2"}]).rewards["accuracy_reward"]
    >>> summary.mean, summary.pass_at["3"], summary.majority
    (0.5, 1.0, 1.0)
    """
    if threshold is not None and not math.isfinite(threshold):
        raise InputError(f"--threshold takes a reward's value, such as 0.5, not {threshold}.")
    if keep is not None and not 0 <= keep[0] <= keep[1] <= 1:
        raise InputError(f"--keep takes pass rates from 0 to 1, the lower first, not {keep[0]:g}:{keep[1]:g}.")
    if keep is not None and output is None:
        raise InputError("--keep chooses the problems that go to --output, so name that file too.")
    figure = None if plot is None else Plot(Path(plot))
    data = data if isinstance(data, (str, os.PathLike)) else cast(Data, list(data))  # it is read more than once
    run = run_in(data, options) if rewards is None and options.get("weights") is None else None
    if run:
        rewards, options["weights"] = run.rewards, run.weights
    scorer = Scorer(rewards, **options)
    if keep is not None and not any(map(grades_correctness, scorer.graders.values())):
        raise InputError(_NEEDS_CORRECTNESS)
    roles, source = scorer.columns, Source(data, scorer.columns)
    protect_inputs(source.paths, output, keeps_every_row=keep is None)
    protect_inputs(source.paths, plot, keeps_every_row=False)
    golds: set[str] = set()
    file_warnings = FileWarnings()

    def scored_rows(builder: ReportBuilder) -> Iterator[list[Row]]:
        """Score the data chunk by chunk, and yield the rows to write."""
        scorer.survey(source)
        for chunk in complete_chunks(source, roles, progress):
            golds.add(roles.gold(chunk.columns) or "")
            file_warnings.add(chunk, roles)
            samples = roles.samples(chunk.records, chunk.columns)
            batch = roles.batch(samples, chunk.columns)
            verdicts = scorer.verdicts(batch, samples)
            builder.add(chunk, samples, batch, verdicts)
            if figure:
                figure.add(batch)
            yield _with_scores(chunk, samples, verdicts, with_reasons) if output is not None else []

    with tempfile.TemporaryFile() as scratch, reporting_bugs() as bugs:
        builder = ReportBuilder(scorer, by, threshold, scratch)
        if output is None:
            for _ in scored_rows(builder):
                pass
        else:
            write(
                Path(output),
                scored_rows(builder),
                scores=list(scorer.graders),
                golds=golds,
                arrow_types=source.arrow_types,
                keep=None if keep is None else lambda: _kept(builder.table(), keep)[1],
            )
        table = builder.table()
        report = builder.report(table, limit)
    if keep is not None:
        report.kept_problems, report.kept_rows = (int(mask.sum()) for mask in _kept(table, keep))
    report.notes = ([run.note] if run else []) + source.notes + file_warnings.notes
    report.notes += _other_tasks(report, scorer) + bugs
    if figure:
        figure.draw(table, report)
    return report


def _other_tasks(report: ScoreReport, scorer: Scorer) -> list[str]:
    """Return a note if the mix grades one kind of task, and some rows have the reference of another."""
    labels = [label for label, grader in scorer.graders.items() if grades_correctness(grader)]
    if len(labels) != 1 or any(isinstance(inner, Router) for inner in within(scorer.graders[labels[0]])):
        return []
    if not (rows := report.rewards[labels[0]].reasons.get("not_applicable")):
        return []
    return [
        f"{rows:,} of {report.rows:,} rows are not for {labels[0]}. For mixed tasks, pass `--reward verifiable`, "
        "which grades each row by the kind of its gold."
    ]


def _kept(table: ScoreTable, keep: tuple[float, float]) -> tuple[Array, Array]:
    """Return a mask of the problems whose pass rate is in the range, and a mask of their input rows."""
    rates, problem = table.pass_rates()
    if np.isnan(rates).all():
        raise InputError(f"No row was graded right or wrong. {_NEEDS_CORRECTNESS}")
    is_kept = (keep[0] - 1e-9 <= rates) & (rates <= keep[1] + 1e-9)
    return is_kept, is_kept[problem[table.samples["starts_a_row"]]]


def _with_scores(
    chunk: Chunk, samples: Sequence[Record], verdicts: dict[str, list[Verdict]], with_reasons: bool
) -> list[Row]:
    """Return the chunk's rows with a column for each reward. A column that has the same name gets `_logged` added."""
    added = {label: by_row(samples, [verdict.reward for verdict in column]) for label, column in verdicts.items()}
    if with_reasons:
        for label, column in verdicts.items():
            if any(reasons := [verdict.reason for verdict in column]):
                added[f"{label}/reason"] = by_row(samples, reasons)
    kept_as = {}
    for name in added:
        # A file that was scored before already has `<name>_logged`, which in turn becomes `<name>_logged_logged`.
        while name in chunk.columns:
            kept_as[name] = name + "_logged"
            name = kept_as[name]
    return [
        {kept_as.get(name, name): value for name, value in record.row.items()}
        | {name: added[name][at] for name in added}
        for at, record in enumerate(chunk.records)
    ]
