"""The figures that say what a mix teaches, against their definitions."""

import statistics

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rewards._engines.signal import NO_ANSWER, RIGHT, UNGRADED, WRONG, Scores, signal_of


def signal(rows, weight=1.0):
    """Each row is a group, a grade and the value of a shaping reward."""
    groups, grades, shaping = map(np.array, zip(*rows, strict=True))
    right = np.where(grades == UNGRADED, np.nan, grades == RIGHT)
    rewards = [
        Scores("accuracy", 1.0, right, grades, False),
        Scores("style", weight, shaping.astype(float), np.full(len(rows), UNGRADED), True),
    ]
    return signal_of(groups, rewards)


ROW = st.tuples(st.integers(0, 3), st.sampled_from([RIGHT, WRONG, NO_ANSWER, UNGRADED]), st.integers(-4, 4))


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(ROW, min_size=1, max_size=24))
def test_each_figure_follows_its_definition(rows):
    inverted, gives_up, shares = [], [], []
    for group in {row[0] for row in rows}:
        own = [(grade, value / 2, (grade == RIGHT) + value / 2) for at, grade, value in rows if at == group]
        right, wrong, silent = ([t for grade, _, t in own if grade == kind] for kind in (RIGHT, WRONG, NO_ANSWER))
        if right and wrong + silent:
            inverted.append(max(wrong + silent) > min(right))
        if wrong and silent:
            gives_up.append(max(silent) > max(wrong))
        _, style, totals = zip(*own, strict=True)
        if len(set(totals)) > 1:
            shares.append(statistics.covariance(style, totals) / statistics.variance(totals))
    found = signal(rows, 0.5)
    assert found.groups == {"inverted": len(inverted), "gives_up": len(gives_up), "advantage_share": len(shares)}
    figures = found.inverted, found.gives_up, found.advantage_share.get("style")
    assert figures == tuple(pytest.approx(np.mean(one)) if one else None for one in (inverted, gives_up, shares))
    assert sum(found.advantage_share.values()) == pytest.approx(1 if shares else 0)


def test_a_row_that_no_reward_scores_is_left_out():
    assert signal([(0, RIGHT, 0), (0, RIGHT, 0), (0, UNGRADED, np.nan)]).advantage_share == {}
    assert signal([(0, UNGRADED, np.nan)]).groups == {"inverted": 0, "gives_up": 0, "advantage_share": 0}


def test_rounding_does_not_break_a_tie():
    found = signal([(0, RIGHT, 0), (0, WRONG, 1 + 1e-9)])
    assert (found.inverted, found.advantage_share) == (0, {})


@pytest.mark.parametrize(
    ("rows", "starts"),
    [
        ([(0, RIGHT, 0), (0, WRONG, 0.2), (0, NO_ANSWER, 0.2)], []),
        ([(0, RIGHT, 0), (0, WRONG, 2)], ["A wrong reply outranks", "Shaping drives"]),
        ([(0, RIGHT, 0), (0, WRONG, -0.1), (0, NO_ANSWER, 0)], ["Giving up wins"]),
        ([(0, WRONG, 0), (0, WRONG, 0.01)], ["Shaping drives"]),
    ],
)
def test_a_warning_names_the_fault_and_its_cause(rows, starts):
    for warning, start in zip(signal(rows).warnings, starts, strict=True):
        assert warning.startswith(start)
        assert "style" in warning
