"""Which samples are right, and how each votes, by whatever in a reward tells right from wrong."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rewards._core.abilities import ManyAnswers, vote_keys
from rewards._core.batch import Batch
from rewards._core.composite import Composite, Router, correctness_graders, is_correctness_grader, within_with_rows
from rewards._core.grader import Grader
from rewards._core.verdict import Verdict, has_full_marks

from .policies import takes_a_gold


class Mark(NamedTuple):
    is_right: bool
    ballot: str | None
    """Empty for no answer, and `None` where the problem has many right answers, so that there is no vote."""
    verdict: Verdict


def is_correctness_reward(grader: Grader) -> bool:
    return is_correctness_grader(grader) or takes_a_gold(grader)


def tells_correctness(grader: Grader) -> bool:
    routes = grader.parts if isinstance(grader, Router) else ()
    return bool(correctness_graders(grader)) or takes_a_gold(grader) or any(map(tells_correctness, routes))


def correctness_rewards_in(grader: Grader, batch: Batch) -> Iterator[tuple[Grader, Batch, Sequence[int]]]:
    """Each outermost judge, with the part of the batch that it gets and the numbers of those rows."""
    if is_correctness_reward(grader):
        yield grader, batch, range(len(batch))
    elif isinstance(grader, Composite) and tells_correctness(grader):
        for part, own in zip(grader.parts, grader.assign(batch), strict=True):
            is_a_term = takes_a_gold(part) and not isinstance(grader, Router)  # it may only shape another's reward
            for judge, theirs, rows in correctness_rewards_in(part, batch.select(own)) if own and not is_a_term else ():
                yield judge, theirs, [own[at] for at in rows]


def marks_of(grader: Grader, verdicts: Sequence[Verdict], batch: Batch) -> list[Mark | None]:
    """`None` for a row that no judge scores. Where several do, as in a weighted sum, it must be right for all."""
    marks: list[Mark | None] = [None] * len(batch)
    for judge, own, rows in correctness_rewards_in(grader, batch):
        theirs = verdicts if judge is grader else judge.score(own)
        no_vote = {
            at for inner, _, some in within_with_rows(judge, own, rows) if isinstance(inner, ManyAnswers) for at in some
        }
        for at, verdict, ballot in zip(rows, theirs, vote_keys(judge, own, theirs), strict=True):
            if verdict.reward is not None:
                mark = Mark(has_full_marks(verdict), None if at in no_vote else ballot, verdict)
                earlier = marks[at]
                marks[at] = earlier._replace(is_right=earlier.is_right and mark.is_right) if earlier else mark
    return marks
