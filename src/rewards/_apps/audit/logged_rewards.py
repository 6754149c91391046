"""Find a run's rewards and their weights in the table of completions that TRL logged."""

import itertools
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from rewards._config.catalog import DEFAULT
from rewards._config.registry import registry
from rewards._core.abilities import NeedsWholeGroup, Shaping
from rewards._core.batch import Batch
from rewards._core.columns import is_null
from rewards._core.composite import is_correctness_grader
from rewards._core.functions import as_grader
from rewards._core.grader import Grader
from rewards._core.verdict import Verdict
from rewards._engines.signal import Array

from ..files.read import Data, Source
from .chunks import Chunk, chunks
from .scorer import Scorer

_LOGGED_PRECISION = 1e-5  # the relative error that the log's 32-bit floats can cause
_CLEAR_MISFIT = 1e-3  # weights count as found only if any others leave at least this relative error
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
    named = {option: value for option, value in options.items() if option.endswith("_column")}
    roles = Scorer(**named).columns
    stream = chunks(Source(data, roles), roles)
    first = next(stream)
    if not (names := _reward_columns(first)):
        return None
    first_chunks = itertools.chain([first], itertools.islice(stream, _CHUNKS_FOR_WEIGHTS))
    rewards = [name if _can_score_again(name, first, named) else _as_logged(name) for name in names]
    note = f"The log holds these rewards: {', '.join(names)}."
    if as_logged := [reward.__name__ for reward in rewards if isinstance(reward, Logged)]:
        note += f" These keep their logged values, since the log is not enough to compute them: {', '.join(as_logged)}."
    found = _weights_in(first_chunks, names) if len(names) > 1 else {}
    weights = [found.get(name, 1.0) for name in names]
    if found:
        note += " Their weights are worked out from the logged advantages."
    if len(names) > 1 and (unknown := [name for name in names if name not in found]):
        note += f" Where the log does not show a weight, it is 1: {', '.join(unknown)}. --config can set it."
    if roles.gold(first.columns) and not any(map(_is_our_correctness_reward, names)):
        note += f" {DEFAULT} is added with weight 0, to tell which replies are right."
        return Run([*rewards, DEFAULT], [*weights, 0.0], note)
    return Run(rewards, weights, note)


def _reward_columns(chunk: Chunk) -> list[str]:
    """TRL's columns are `step`, `prompt`, `completion`, the rewards, what the rewards logged, and `advantage`."""
    if chunk.columns[:3] != ["step", "prompt", "completion"] or "advantage" not in chunk.columns:
        return []

    def is_reward(name: str) -> bool:
        return "/" not in name and all(isinstance(record.row.get(name), float | None) for record in chunk.records)

    names = itertools.takewhile(is_reward, chunk.columns[3 : chunk.columns.index("advantage")])
    # In a log that `score` has written out again, the old columns have been renamed.
    return [first if (first := name.partition("_logged")[0]) in chunk.columns else name for name in names]


def _is_our_correctness_reward(name: str) -> bool:
    return name in registry() and is_correctness_grader(as_grader(registry()[name]))


def _as_logged(name: str) -> Logged:
    return Logged(name=name) if _is_our_correctness_reward(name) else LoggedShaping(name=name)


def _can_score_again(name: str, chunk: Chunk, named: Mapping[str, Any]) -> bool:
    """Whether our reward of this name can stand in for the logged one. `named` holds the user's names for columns.

    A correctness reward can if its gold is logged as stored. Any other must reproduce the first logged values, since a
    name such as `format_reward` may be anyone's, and a gold that is logged only as parsed may not read back.
    """
    if name not in registry() or isinstance(as_grader(registry()[name]), NeedsWholeGroup):  # tokens are not logged
        return False
    scorer = Scorer([name], **named)
    if scorer.columns.missing(chunk.columns):
        return False
    has_only_parsed_gold = f"{name}/gold_parsed" in chunk.columns and f"{name}/solution" not in chunk.columns
    if _is_our_correctness_reward(name) and not has_only_parsed_gold:
        return True
    columns = {column: [record.row.get(column) for record in chunk.records] for column in chunk.columns}
    return not any(map(differ, (None if is_null(old) else old for old in columns[name]), scorer(columns)[name]))


def differ(old: float | None, new: float | None) -> bool:
    """Whether a logged score differs from a new one by more than rounding."""
    if old is None or new is None:
        return old is not new
    return not math.isclose(old, new, rel_tol=_LOGGED_PRECISION, abs_tol=_LOGGED_PRECISION)


def _weights_in(log: Iterable[Chunk], names: Sequence[str]) -> dict[str, float]:
    """Return the weights of those rewards for which the log determines one, scaled so that the first is 1 or -1.

    TRL logs the advantages but not the weights. In each group, the advantages are proportional to the centred weighted
    sum of the rewards. Remove from each centred reward its part along the advantages. The weights are then the one
    direction in which nothing is left.
    """
    groups = list(_centred_groups(log, names))
    if not groups:
        return {}
    values, advantages = map(np.concatenate, zip(*groups, strict=True))
    sizes = np.linalg.norm(values, axis=0)
    varies = sizes > _LOGGED_PRECISION
    if not varies.any() or not advantages.any():
        return {}
    left = np.concatenate([own - np.outer(along, along @ own / (along @ along or 1)) for own, along in groups])
    left = left[:, varies] / sizes[varies]
    squared_errors, directions = np.linalg.eigh(left.T @ left)
    if squared_errors[0] > _LOGGED_PRECISION**2 or (squared_errors[1:] < _CLEAR_MISFIT**2).any():
        return {}
    weights = directions[:, 0] / sizes[varies]
    agreement = values[:, varies] @ weights @ advantages
    if abs(agreement) < _CLEAR_MISFIT * np.linalg.norm(advantages):  # these rewards merely cancel each other
        return {}
    weights *= np.sign(agreement) / abs(weights[np.abs(directions[:, 0]) > _LOGGED_PRECISION][0])
    varying = (name for name, does_vary in zip(names, varies, strict=True) if does_vary)
    return {name: round(float(weight), 4) or 0.0 for name, weight in zip(varying, weights, strict=True)}


def _centred_groups(log: Iterable[Chunk], names: Sequence[str]) -> Iterator[tuple[Array, Array]]:
    """Yield each group's rewards less their means, and its advantages. Rows that no reward scored are left out.

    A prompt that was drawn twice in one step looks like one large group, so only the smallest groups are used.
    """
    for chunk in log:
        cells = ([record.row.get(name) for name in (*names, "advantage")] for record in chunk.records)
        table = np.array([[cell if isinstance(cell, float) else np.nan for cell in row] for row in cells])
        is_scored, groups = np.isfinite(table[:, :-1]).any(axis=1), np.array(chunk.groups)
        ids, sizes = np.unique(groups, return_counts=True)
        for group in np.intersect1d(ids[sizes == sizes.min()], groups[is_scored]):
            rows = np.nan_to_num(table[is_scored & (groups == group)], posinf=0, neginf=0)
            yield rows[:, :-1] - rows[:, :-1].mean(axis=0), rows[:, -1]
