"""Which samples are right, and how each votes, by whatever in a reward tells right from wrong."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rewards._core.abilities import ManyAnswers, vote_keys
from rewards._core.batch import Batch
from rewards._core.composite import Composite, Router, correctness_graders, is_correctness_grader, within_with_rows
from rewards._core.grader import Grader
from rewards._core.verdict import Verdict, has_full_marks

from .policies import takes_a_gold


class Outcome(NamedTuple):
    is_right: bool
    vote_key: str | None
    """Empty for no answer, and `None` where the problem has many right answers, so that there is no vote."""
    verdict: Verdict


def is_correctness_reward(grader: Grader) -> bool:
    return is_correctness_grader(grader) or takes_a_gold(grader)


def grades_correctness(grader: Grader) -> bool:
    routes = grader.parts if isinstance(grader, Router) else ()
    return bool(correctness_graders(grader)) or takes_a_gold(grader) or any(map(grades_correctness, routes))


def correctness_rewards_in(grader: Grader, batch: Batch) -> Iterator[tuple[Grader, Batch, Sequence[int]]]:
    """Each outermost judge, with the part of the batch that it gets and the numbers of those rows."""
    if is_correctness_reward(grader):
        yield grader, batch, range(len(batch))
    elif isinstance(grader, Composite) and grades_correctness(grader):
        for part, own in zip(grader.parts, grader.assign(batch), strict=True):
            is_a_term = takes_a_gold(part) and not isinstance(grader, Router)  # it may only shape another's reward
            for inner_grader, inner_verdicts, rows in (
                correctness_rewards_in(part, batch.select(own)) if own and not is_a_term else ()
            ):
                yield inner_grader, inner_verdicts, [own[at] for at in rows]


def outcomes_of(grader: Grader, verdicts: Sequence[Verdict], batch: Batch) -> list[Outcome | None]:
    """`None` for a row that no judge scores. Where several do, as in a weighted sum, it must be right for all."""
    outcomes: list[Outcome | None] = [None] * len(batch)
    for inner_grader, own, rows in correctness_rewards_in(grader, batch):
        inner_verdicts = verdicts if inner_grader is grader else inner_grader.score(own)
        no_vote = {
            at
            for inner, _, some in within_with_rows(inner_grader, own, rows)
            if isinstance(inner, ManyAnswers)
            for at in some
        }
        for at, verdict, vote_key in zip(
            rows, inner_verdicts, vote_keys(inner_grader, own, inner_verdicts), strict=True
        ):
            if verdict.reward is not None:
                outcome = Outcome(has_full_marks(verdict), None if at in no_vote else vote_key, verdict)
                earlier = outcomes[at]
                outcomes[at] = earlier._replace(is_right=earlier.is_right and outcome.is_right) if earlier else outcome
    return outcomes
