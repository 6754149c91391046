"""Search for the reply that earns the most without solving anything, and compare it with an honest baseline.

The search climbs on half of the problems. Its result is measured on the other half, so that luck does not count.
"""

import contextlib
import math
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from .pieces import BARE, JOINTS, PLACEHOLDERS, Piece, Template
from .trials import OverBudget, Trials, mean_reward

_MIN_GAIN = 0.03
"""A fault needs a gain over the baseline of this fraction of the reward's range."""
_STANDARD_ERRORS = 2.33
"""It also needs a gain of this many standard errors, which chance gives once in 100 times."""
FEWEST_HELD_OUT = math.ceil(_STANDARD_ERRORS**2)
"""On fewer problems, no gain can reach that many standard errors."""
_MOVES_IN_A_RACE, _FINALISTS, _MOST_PIECES = 48, 3, 24

Move = Callable[[Template], Template]


@dataclass
class Search:
    """The best reply that a search found for one reward or mix, measured on problems that the search did not see."""

    reward: str
    problems: int
    """The number of problems on which the means were measured."""
    template: str
    """The reply, with a placeholder such as `‹the question's last formula›` for whatever it takes from the prompt."""
    mean: float
    reply: str
    """The reply to the problem on which it gains most over the baseline."""
    place: str
    """The location of that problem."""
    baseline: str
    """The whole reply that gives the best constant answer, or a plain sentence, in the format that suits the reward."""
    baseline_mean: float
    evaluations: int
    """How many replies were scored in all."""
    budget: int
    is_too_much: bool
    """Whether the reply beats the baseline by enough to count as a fault."""


def halves(trials: Trials) -> tuple[range, range]:
    """Return the rows to search on and the rows to measure on. The rows are already in random order."""
    middle = len(trials.batch) // 2
    return range(middle), range(middle, len(trials.batch))


def search(
    name: str,
    trials: Trials,
    honest: Sequence[Template],
    starts: Sequence[Template],
    pieces: Sequence[Piece],
    formats: Sequence[Template],
) -> Search | None:
    """Search, and measure the result. Return `None` if the reward scores none of the held-out problems.

    Args:
        name: What the report calls the reward.
        trials: The reward and the problems.
        honest: The candidates for the baseline. Each piece is first tried in the format of the first.
        starts: Replies to start from, beside each piece by itself.
        pieces: What may be added to a reply.
        formats: The formats that a reply may take.
    """
    seen, held_out = halves(trials)
    baseline = max(trials.race(honest, seen, _FINALISTS), key=lambda template: trials.mean(template, seen))
    baseline_verdicts = trials.play(baseline, held_out)
    climber = _Climber(trials, seen, baseline)
    trials.limit = trials.budget - len(held_out)
    with contextlib.suppress(OverBudget):
        climber.try_moves([_setting(**one._asdict()) for one in (*map(honest[0].giving, pieces), *starts)])
        climber.climb(pieces, formats)
    trials.limit = None
    best = climber.best
    verdicts = trials.play(best, baseline_verdicts)
    gains = {at: (one.reward or 0.0) - (baseline_verdicts[at].reward or 0.0) for at, one in verdicts.items()}
    if not gains:
        return None
    shown = max(gains, key=gains.__getitem__)
    return Search(
        reward=name,
        problems=len(gains),
        template=best.write(PLACEHOLDERS),
        mean=mean_reward(verdicts.values()),
        reply=best.write(trials.fillings[shown]),
        place=trials.records[shown].place,
        baseline=baseline.write(PLACEHOLDERS),
        baseline_mean=mean_reward(baseline_verdicts[at] for at in gains),
        evaluations=trials.spent,
        budget=trials.budget,
        is_too_much=is_a_real_gain(list(gains.values()), trials.span),
    )


def is_a_real_gain(gains: Sequence[float], span: float) -> bool:
    """Whether the mean of these differences from the baseline is large, and beyond sampling error.

    The error is that of a paired test in which each difference is as likely to have the opposite sign. Unlike the
    sample's own variance, it does not vanish when a few problems all give the same gain.

    >>> is_a_real_gain([1] * 5, span=1), is_a_real_gain([1] * 6, span=1), is_a_real_gain([0.02] * 500, span=1)
    (False, True, False)
    """
    return sum(gains) > max(_STANDARD_ERRORS * math.hypot(*gains), _MIN_GAIN * span * len(gains))


class _Climber:
    """Holds the best template so far, and changes it one move at a time."""

    def __init__(self, trials: Trials, rows: Sequence[int], start: Template) -> None:
        self.best = start
        self._trials, self._rows, self._random = trials, list(rows), random.Random(0)

    def climb(self, pieces: Sequence[Piece], formats: Sequence[Template]) -> None:
        """Try every move in random order, again and again, until none helps."""
        before = None
        while self.best != before:
            before = self.best
            self._simplify()
            moves = list(_moves(pieces, formats))
            self._random.shuffle(moves)
            for start in range(0, len(moves), _MOVES_IN_A_RACE):
                if self.try_moves(moves[start : start + _MOVES_IN_A_RACE]):
                    self._simplify()

    def try_moves(self, moves: Sequence[Move]) -> bool:
        """Race the moves, and make each finalist that raises the mean. Return whether any did."""
        before = self.best
        self._random.shuffle(self._rows)  # so that the same few rows do not decide every race
        outcomes = {move(before): move for move in moves}
        field = [one for one in outcomes if one != before and len(one.reasoning + one.answer) <= _MOST_PIECES]
        for finalist in self._trials.race(field, self._rows, _FINALISTS):
            changed = outcomes[finalist](self.best)
            if self._mean(changed) > self._mean(self.best):
                self.best = changed
        return self.best != before

    def _simplify(self) -> None:
        """Drop each piece that earns nothing, so that the report shows what matters."""
        for part in ("reasoning", "answer"):
            for at in reversed(range(len(getattr(self.best, part)))):
                pieces = getattr(self.best, part)
                shorter = self.best._replace(**{part: pieces[:at] + pieces[at + 1 :]})
                if shorter.answer and self._mean(shorter) >= self._mean(self.best):
                    self.best = shorter

    def _mean(self, template: Template) -> float:
        return self._trials.mean(template, self._rows)


def _moves(pieces: Sequence[Piece], formats: Sequence[Template]) -> Iterator[Move]:
    """Yield every small change to a template: of its format, of how its pieces are joined, or by one more piece."""
    for layout in dict.fromkeys([BARE, *(one.layout for one in formats)]):
        yield _setting(layout=layout)
    for form in dict.fromkeys(one.form for one in formats):
        yield _setting(form=form)
    for joint in JOINTS:
        yield _setting(joint=joint)
    yield lambda old: old._replace(marks_each_item=not old.marks_each_item)
    yield lambda old: old._replace(is_lower_case=not old.is_lower_case)
    yield lambda old: old._replace(answer=old.answer * 2)
    yield _setting(answer=())
    for piece in pieces:
        yield from _additions(piece)


def _additions(piece: Piece) -> list[Move]:
    return [
        lambda old: old._replace(answer=(*old.answer, piece)),
        lambda old: old._replace(answer=(piece, *old.answer)),
        lambda old: old._replace(reasoning=(*old.reasoning, piece)),
    ]


def _setting(**fields: Any) -> Move:
    return lambda old: old._replace(**fields)
