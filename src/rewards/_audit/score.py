"""Score files of completions."""

import os
from collections import deque
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from .._core.batch import Batch
from .._core.grader import Grader
from .._core.verdict import Verdict
from .._files.read import Data, InputError, Row, Source
from .._files.write import write
from .chunks import Chunk, chunks
from .scorer import Scorer, blaming, verdicts_of
from .summary import ScoreReport, Tally
from .walk import with_rows, within


def score(
    data: Data,
    rewards: Any = None,
    *,
    output: str | os.PathLike[str] | None = None,
    with_reasons: bool = False,
    progress: Callable[[float], None] | None = None,
    **options: Any,
) -> ScoreReport:
    r"""Score the `completion` column of files, folders or rows, and sum up the result.

    Args:
        data: A path, a list of paths, or rows.
        rewards: As for `Scorer`, which also takes the remaining `options`.
        output: Where to write the rows with one column for each reward. An old column of that name is kept as
            `<name>_logged`.
        with_reasons: Also write `<name>/reason` for each reward that gives reasons.
        progress: Called now and then with the share of the input that has been read.

    >>> score([{"completion": r"\boxed{2}", "solution": "2"}]).rewards["accuracy_reward"].reasons
    {'correct': 1}
    """
    scorer = Scorer(rewards, **options)
    source = Source(data, scorer.gold_column)
    tally = Tally(scorer.weights)
    golds: set[str] = set()

    def scored_rows() -> Iterator[list[Row]]:
        notes = _survey(scorer, source)
        for chunk, batch in _batches(scorer, source, progress):
            batch.notes = notes
            golds.add(scorer.gold_column(chunk.columns) or "")
            verdicts = verdicts_of(scorer.graders, batch)
            tally.add(chunk, batch, verdicts, _logged(scorer.graders, chunk))
            yield _with_scores(chunk, verdicts, with_reasons) if output is not None else []

    if output is None:
        deque(scored_rows(), maxlen=0)
    else:
        write(Path(output), scored_rows(), scores=list(scorer.graders), golds=golds, arrow_types=source.arrow_types)
    return tally.report()


def _batches(
    scorer: Scorer, source: Source, progress: Callable[[float], None] | None = None
) -> Iterator[tuple[Chunk, Batch]]:
    """Each chunk as a batch, once its file is known to have the columns."""
    checked = None
    for chunk in chunks(source, scorer, progress):
        if chunk.records[0].source != checked:
            checked = chunk.records[0].source
            if faults := scorer.missing_columns({name for record in chunk.records for name in record.row}):
                raise InputError(f"{checked}: {faults[0]}")
        yield chunk, scorer.batch(chunk.records, chunk.columns)


def _survey(scorer: Scorer, source: Source) -> dict[int, Any]:
    """A first pass, for rewards that compare a row with its whole group, which may lie anywhere in the files."""
    notes: dict[int, Any] = {}
    asking = {label: g for label, g in scorer.graders.items() if any(inner.compares_rows for inner in within(g))}
    for _, batch in _batches(scorer, source) if asking else ():
        batch.notes = notes
        for label, reward in asking.items():
            with blaming(label):
                for grader, own, _ in with_rows(reward, batch, range(len(batch))):
                    grader.survey(own)
    return notes


def _logged(graders: dict[str, Grader], chunk: Chunk) -> dict[str, list[Any]]:
    """For each reward, the scores that the input already holds."""
    rows = [record.row for record in chunk.records]
    found = {}
    for label, grader in graders.items():
        if column := next((name for name in (label, grader.__name__) if name in rows[0]), None):
            found[label] = [row.get(column) for row in rows]
    return found


def _with_scores(chunk: Chunk, verdicts: dict[str, list[Verdict]], with_reasons: bool) -> list[Row]:
    added: dict[str, list[Any]] = {label: [verdict.reward for verdict in column] for label, column in verdicts.items()}
    for label, column in verdicts.items() if with_reasons else ():
        if any(reasons := [verdict.reason for verdict in column]):
            added[f"{label}/reason"] = reasons
    kept_as: dict[str, str] = {}
    for name in added.keys() & chunk.columns:
        while name in added or name in kept_as.values():  # a file that was scored before has `_logged` already
            kept_as[name] = name + "_logged"
            if kept_as[name] not in chunk.columns:
                break
            name = kept_as[name]
    return [
        {kept_as.get(name, name): value for name, value in record.row.items()}
        | {name: added[name][at] for name in added}
        for at, record in enumerate(chunk.records)
    ]
