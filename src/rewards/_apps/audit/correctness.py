"""Find the correctness rewards inside a reward, and use them to tell which samples are correct."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rewards._core.abilities import ManyAnswers, vote_keys
from rewards._core.batch import Batch
from rewards._core.composite import Composite, Router, is_correctness_grader, within_with_rows
from rewards._core.grader import Grader
from rewards._core.verdict import Verdict, has_full_marks
from rewards._engines.correctness import grades_correctness, takes_a_gold

_ROUNDING = 1e-9


class Outcome(NamedTuple):
    """Whether one sample is correct, and the answer that it contributes to a majority vote."""

    is_right: bool
    vote_key: str | None
    """The answer, in a spelling that equal answers share. It is empty if the sample gives no answer.

    It is `None` if the problem has many correct answers, as with code, so that a vote would mean nothing.
    """
    verdict: Verdict


def is_correctness_reward(grader: Grader) -> bool:
    """Whether the grader's top score means a correct answer. This is assumed of a user's function that takes a gold."""
    return is_correctness_grader(grader) or takes_a_gold(grader)


def correctness_rewards_in(grader: Grader, batch: Batch) -> Iterator[tuple[Grader, Batch, Sequence[int]]]:
    """Yield each outermost correctness reward, with the sub-batch that it gets and those rows' indices in `batch`."""
    if is_correctness_reward(grader):
        yield grader, batch, range(len(batch))
    elif isinstance(grader, Composite) and grades_correctness(grader):
        for part, own in zip(grader.parts, grader.assign(batch), strict=True):
            # Inside a sum or a gate, a user's function may be only a shaping term, even though it takes the gold.
            may_be_shaping = takes_a_gold(part) and not isinstance(grader, Router)
            if not own or may_be_shaping:
                continue
            for reward, sub_batch, rows in correctness_rewards_in(part, batch.select(own)):
                yield reward, sub_batch, [own[at] for at in rows]


def outcomes_of(
    grader: Grader, verdicts: Sequence[Verdict], batch: Batch, threshold: float | None = None
) -> list[Outcome | None]:
    """Return each row's outcome, given the grader's verdicts. It is `None` if no correctness reward scores the row.

    If several correctness rewards score a row, as in a weighted sum, it is correct only if all of them accept it.
    A reward accepts a row by giving it full marks or, with a `threshold`, at least that value.
    """
    outcomes: list[Outcome | None] = [None] * len(batch)
    for reward, sub_batch, rows in correctness_rewards_in(grader, batch):
        scored = verdicts if reward is grader else reward.score(sub_batch)
        no_vote: set[int] = set()
        for inner, _, inner_rows in within_with_rows(reward, sub_batch, rows):
            if isinstance(inner, ManyAnswers):
                no_vote.update(inner_rows)
        for at, verdict, vote_key in zip(rows, scored, vote_keys(reward, sub_batch, scored), strict=True):
            if verdict.reward is not None:
                is_right = has_full_marks(verdict) if threshold is None else verdict.reward >= threshold - _ROUNDING
                outcome = Outcome(is_right, None if at in no_vote else vote_key, verdict)
                earlier = outcomes[at]
                outcomes[at] = earlier._replace(is_right=earlier.is_right and outcome.is_right) if earlier else outcome
    return outcomes
