"""Find a run's rewards in the table of completions that TRL logged."""

import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from rewards._config.catalog import DEFAULT
from rewards._config.registry import registry
from rewards._core.abilities import NeedsWholeGroup, Shaping
from rewards._core.batch import Batch
from rewards._core.columns import is_null
from rewards._core.composite import is_correctness_grader
from rewards._core.functions import as_grader
from rewards._core.grader import Grader
from rewards._core.verdict import Verdict

from ..files.read import Data, Source
from .chunks import Chunk, chunks
from .columns import Columns
from .logged_weights import weights_in
from .scorer import Scorer

_LOGGED_PRECISION = 1e-5  # trainers log 32-bit floats
_CHUNKS_FOR_WEIGHTS = 200


@dataclass(frozen=True)
class Logged(Grader):
    """A correctness reward that cannot be computed again. Its values are read from the column that has its name."""

    @property
    def columns(self) -> Sequence[str]:
        return (self.__name__,)

    def _references_read(self) -> list[Any]:
        return []

    def verdicts(self, batch: Batch) -> list[Verdict]:
        name = self.__name__
        return [
            Verdict(None if is_null(row[name]) else float(row[name]), str(row.get(f"{name}/reason") or ""))
            for row in batch.rows
        ]


class LoggedShaping(Logged, Shaping):
    """Like `Logged`, for a reward whose top value does not mean that a reply is correct."""

    range = (-math.inf, math.inf)


class Run(NamedTuple):
    """The rewards of a run in the form that `Scorer` takes, and a note that tells the user how they were chosen."""

    rewards: list[Any]
    weights: list[float]
    note: str


def run_in(data: Data, options: Mapping[str, Any]) -> Run | None:
    """Return the rewards of the run that logged this data, or `None` if it is not TRL's log.

    `options` are those of `Scorer`. Only the first rows are read.
    """
    named = options.get("completion_column", "completion"), options.get("solution_column"), options.get("prompt_column")
    roles = Columns({}, None, *named)
    stream = chunks(Source(data, roles), roles)
    first = next(stream)
    if not (names := _reward_columns(first)):
        return None
    first_chunks = itertools.chain([first], itertools.islice(stream, _CHUNKS_FOR_WEIGHTS))
    rewards: list[Any] = []
    for name in names:
        known = as_grader(registry()[name]) if name in registry() else None
        is_correctness = known is not None and is_correctness_grader(known)
        if known and not Columns({name: known}, None, *named).missing(first.columns) and _is_same(known, name, first):
            rewards.append(name)
        else:
            rewards.append((Logged if is_correctness else LoggedShaping)(name=name))
    note = f"The log holds these rewards: {', '.join(names)}."
    if as_logged := [reward.__name__ for reward in rewards if isinstance(reward, Logged)]:
        note += f" These keep their logged values, since the log is not enough to compute them: {', '.join(as_logged)}."
    found = weights_in(first_chunks, names) if len(names) > 1 else {}
    weights = [found.get(name, 1.0) for name in names]
    if found:
        note += " Their weights are worked out from the logged advantages."
    if len(names) > 1 and (unknown := [name for name in names if name not in found]):
        note += f" It does not show the weight of {', '.join(unknown)}, so each is 1. Pass the run's with --config."
    has_correctness = any(is_correctness_grader(as_grader(registry()[name])) for name in names if name in registry())
    if roles.gold(first.columns) and not has_correctness:
        note += f" {DEFAULT} is added with weight 0, to tell which replies are right."
        return Run([*rewards, DEFAULT], [*weights, 0.0], note)
    return Run(rewards, weights, note)


def _reward_columns(chunk: Chunk) -> list[str]:
    """TRL's columns are `step`, `prompt`, `completion`, the rewards, what the rewards logged, and `advantage`."""
    if chunk.columns[:3] != ["step", "prompt", "completion"] or "advantage" not in chunk.columns:
        return []

    def is_reward(name: str) -> bool:
        return "/" not in name and all(isinstance(record.row.get(name), float | None) for record in chunk.records)

    return list(itertools.takewhile(is_reward, chunk.columns[3 : chunk.columns.index("advantage")]))


def _is_same(known: Grader, name: str, chunk: Chunk) -> bool:
    """Whether our reward can stand in for the logged one of the same name.

    A correctness reward can, since a second opinion on the run is what the user wants. A name such as `format_reward`
    may be anyone's, so a shaping reward must reproduce the first logged values.
    """
    if is_correctness_grader(known):
        return True
    if isinstance(known, NeedsWholeGroup):  # it counted tokens, which are not logged
        return False
    columns = {column: [record.row.get(column) for record in chunk.records] for column in chunk.columns}
    return not any(map(differ, (None if is_null(old) else old for old in columns[name]), Scorer([name])(columns)[name]))


def differ(old: float | None, new: float | None) -> bool:
    """Whether a logged score differs from a new one by more than rounding."""
    if old is None or new is None:
        return old is not new
    return not math.isclose(old, new, rel_tol=_LOGGED_PRECISION, abs_tol=_LOGGED_PRECISION)
