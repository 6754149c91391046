"""Score files of completions."""

import os
from collections import deque
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from .. import _open_r1, length
from .._build import name_of
from .._completions import text_of
from .._mix import Chosen
from .batches import Batch, batches
from .read import Data, InputError, Row, Source
from .scorer import Scorer, Scores, unwrapped
from .summary import ScoreReport, Tally
from .write import write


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
    tally = Tally({chosen.label: chosen.weight for chosen in scorer.mix})
    golds: set[str] = set()

    def scored_rows() -> Iterator[list[Row]]:
        spans = _Spans(scorer, source)
        is_empty = True
        for batch, keywords in _checked(scorer, source, progress):
            is_empty = False
            golds.add(scorer.gold_column(batch.columns) or "")
            scores = {chosen.label: spans.call(chosen, batch, keywords) for chosen in scorer.mix}
            tally.add(batch, keywords["completions"], scores, _logged(scorer.mix, batch))
            yield _with_scores(batch, scores, with_reasons) if output is not None else []
        if is_empty:
            raise InputError(f"{', '.join(map(str, source.paths)) or 'The data'}: there are no rows.")

    if output is None:
        deque(scored_rows(), maxlen=0)
    else:
        labels = [chosen.label for chosen in scorer.mix]
        write(Path(output), scored_rows(), scores=labels, golds=golds, arrow_types=source.arrow_types)
    return tally.report()


def _checked(
    scorer: Scorer, source: Source, progress: Callable[[float], None] | None = None
) -> Iterator[tuple[Batch, dict[str, Any]]]:
    """Each batch with its keywords, once its file is known to have the columns."""
    checked = None
    for batch in batches(source.records(progress), scorer):
        if batch.records[0].source != checked:
            checked = batch.records[0].source
            if faults := scorer.missing_columns({name for record in batch.records for name in record.row}):
                raise InputError(f"{checked}: {faults[0]}")
        yield batch, scorer.keywords(batch.records, batch.columns)


def _logged(mix: list[Chosen], batch: Batch) -> dict[str, list[Any]]:
    """For each reward, the scores that the input already holds."""
    rows = [record.row for record in batch.records]
    found = {}
    for label, reward, _ in mix:
        if column := next((name for name in (label, name_of(reward)) if name in rows[0]), None):
            found[label] = [row.get(column) for row in rows]
    return found


def _with_scores(batch: Batch, scores: dict[str, Scores], with_reasons: bool) -> list[Row]:
    added: dict[str, list[Any]] = {label: result.values for label, result in scores.items()}
    if with_reasons:
        added |= {f"{label}/reason": got.logged["reason"] for label, got in scores.items() if "reason" in got.logged}
    kept_as: dict[str, str] = {}
    for name in added.keys() & batch.columns:
        while name in added or name in kept_as.values():  # a file that was scored before has `_logged` already
            kept_as[name] = name + "_logged"
            if kept_as[name] not in batch.columns:
                break
            name = kept_as[name]
    return [
        {kept_as.get(name, name): value for name, value in record.row.items()}
        | {name: added[name][at] for name in added}
        for at, record in enumerate(batch.records)
    ]


class _Spans:
    """`len_reward` compares a row with its whole group, which may lie anywhere in the files.

    So a first pass finds each group's shortest and longest length, and each batch gets two stand-ins of those lengths.
    """

    def __init__(self, scorer: Scorer, source: Source) -> None:
        self._scorer = scorer
        relative = [
            chosen for chosen in scorer.mix if unwrapped(chosen.reward) in (length.len_reward, _open_r1.len_reward)
        ]
        self._spans: dict[str, dict[int | None, tuple[int, int]]] = {chosen.label: {} for chosen in relative}
        for batch, keywords in _checked(scorer, source) if relative else ():
            for chosen in relative:
                spans = self._spans[chosen.label]
                by_tokens = unwrapped(chosen.reward) is length.len_reward and "completion_ids" in keywords
                items = keywords["completion_ids"] if by_tokens else map(text_of, keywords["completions"])
                for group, size in zip(batch.groups, map(len, items), strict=True):
                    shortest, longest = spans.get(group, (size, size))
                    spans[group] = (min(shortest, size), max(longest, size))

    def call(self, chosen: Chosen, batch: Batch, keywords: dict[str, Any]) -> Scores:
        if chosen.label not in self._spans:
            return self._scorer.call(chosen, keywords)
        stand_ins = [
            (row, size)
            for group, row in {group: row for row, group in enumerate(batch.groups)}.items()
            for size in self._spans[chosen.label][group]
        ]
        padded = {name: values + [values[row] for row, _ in stand_ins] for name, values in keywords.items()}
        padded["completions"] = keywords["completions"] + [" " * size for _, size in stand_ins]
        if "completion_ids" in keywords:
            padded["completion_ids"] = keywords["completion_ids"] + [range(size) for _, size in stand_ins]
        if None not in batch.groups:
            padded["prompts"] = [str(group) for group in (*batch.groups, *(batch.groups[row] for row, _ in stand_ins))]
        values, logged = self._scorer.call(chosen, padded)
        size = len(batch.records)
        return Scores(values[:size], {name: cells[:size] for name, cells in logged.items()})
