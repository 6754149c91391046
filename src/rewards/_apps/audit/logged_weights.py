"""Work out a run's reward weights, which TRL does not log, from the advantages, which it does.

In each group, the advantages are proportional to the centred weighted sum of the rewards. Remove from each centred
reward its part along the advantages. The weights are then the one direction in which nothing is left.
"""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from rewards._engines.signal import Array

from .chunks import Chunk

_ROUNDING = 1e-5  # the relative error that the log's 32-bit floats can cause
_CLEAR_MISFIT = 1e-3  # any other weights must leave at least this relative error


def weights_in(log: Iterable[Chunk], names: Sequence[str]) -> dict[str, float]:
    """Return the weights of those rewards for which the log determines one, scaled so that the first is 1 or -1."""
    groups = list(_centred_groups(log, names))
    if not groups:
        return {}
    values, advantages = map(np.concatenate, zip(*groups, strict=True))
    sizes = np.linalg.norm(values, axis=0)
    varies = sizes > _ROUNDING
    if not varies.any() or not advantages.any():
        return {}
    left = np.concatenate([own - np.outer(along, along @ own / (along @ along or 1)) for own, along in groups])
    left = left[:, varies] / sizes[varies]
    squared_errors, directions = np.linalg.eigh(left.T @ left)
    if squared_errors[0] > _ROUNDING**2 or (squared_errors[1:] < _CLEAR_MISFIT**2).any():
        return {}
    weights = directions[:, 0] / sizes[varies]
    agreement = values[:, varies] @ weights @ advantages
    if abs(agreement) < _CLEAR_MISFIT * np.linalg.norm(advantages):  # these rewards merely cancel each other
        return {}
    weights *= np.sign(agreement) / abs(weights[np.abs(directions[:, 0]) > _ROUNDING][0])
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
