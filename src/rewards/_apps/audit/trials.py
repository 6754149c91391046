"""Score made-up replies to a data set's problems, remember the results and count them against a budget."""

import statistics
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from rewards._core.batch import Batch
from rewards._core.grader import Grader, counts_tokens
from rewards._core.verdict import Verdict

from ..files.records import Record
from .calling import adapt_functions, as_chats, call_locating_errors
from .columns import token_ids
from .pieces import Template, fillings_of

_BATCH_SIZE = 256
_NARROWING = 4
"""Each stage of a race keeps this many times fewer templates, and scores them on this many times more problems."""


class OverBudget(Exception):
    """Scoring the replies would pass the limit."""


class Trials:
    """Some problems and a weighted sum of rewards, which is treated as a black box. A problem is known by its row."""

    def __init__(
        self,
        rewards: Sequence[tuple[Grader, float]],
        batch: Batch,
        records: Sequence[Record],
        tokenizer: Any,
        budget: int,
        on_scored: Callable[[int], None],
    ) -> None:
        self._rewards = [(adapt_functions(grader, synthetic=True), weight) for grader, weight in rewards]
        self._tokenizer, self._on_scored = tokenizer, on_scored
        self._known: dict[tuple[int, int], Verdict] = {}
        self.batch, self.records, self.budget = batch, records, budget
        self.fillings = [fillings_of(batch, at) for at in range(len(batch))]
        self.spent = 0
        """How many replies have been scored."""
        self.limit: int | None = None
        """If it is set, `OverBudget` is raised before `spent` would pass it."""

    @property
    def span(self) -> float:
        """The width of the reward's range. A plain function declares none, so the values seen so far stand in."""
        declared = sum(abs(weight) * (grader.range[1] - grader.range[0]) for grader, weight in self._rewards if weight)
        if declared < float("inf"):
            return declared
        seen = [0.0, *(verdict.reward or 0.0 for verdict in self._known.values())]
        return max(seen) - min(seen)

    def together(self, rows: Sequence[int], replies: Sequence[str]) -> list[Verdict]:
        """Score the replies in one batch, in which those to the same row form a group."""
        if self.limit is not None and self.spent + len(rows) > self.limit:
            raise OverBudget
        needs_ids = any(counts_tokens(grader) for grader, _ in self._rewards)
        ids = token_ids(replies, self._tokenizer) if needs_ids else None
        batch = self.batch.select(rows).replace(completions=as_chats(replies), completion_ids=ids)
        records, weights = [self.records[at] for at in rows], [weight for _, weight in self._rewards]
        columns = [call_locating_errors(grader.__name__, grader.score, batch, records) for grader, _ in self._rewards]
        self.spent += len(rows)
        self._on_scored(self.spent)
        return columns[0] if weights == [1] else [_total(row, weights) for row in zip(*columns, strict=True)]

    def verdicts(self, replies: Mapping[int, str]) -> dict[int, Verdict]:
        """Score one reply for each of some rows, and leave out the rows that score `None`. Nothing is scored twice."""
        new = [at for at, reply in replies.items() if (at, hash(reply)) not in self._known]
        for start in range(0, len(new), _BATCH_SIZE):
            rows = new[start : start + _BATCH_SIZE]
            for at, verdict in zip(rows, self.together(rows, [replies[at] for at in rows]), strict=True):
                self._known[at, hash(replies[at])] = verdict
        verdicts = {at: self._known[at, hash(reply)] for at, reply in replies.items()}
        return {at: verdict for at, verdict in verdicts.items() if verdict.reward is not None}

    def play(self, template: Template, rows: Iterable[int]) -> dict[int, Verdict]:
        return self.verdicts({at: template.write(self.fillings[at]) for at in rows})

    def mean(self, template: Template, rows: Iterable[int]) -> float:
        return mean_reward(self.play(template, rows).values())

    def race(self, templates: Iterable[Template], rows: Sequence[int], finalists: int) -> list[Template]:
        """Return the most promising templates, best first. Weak ones are dropped after a few rows.

        The finalists may not have been scored on every row. Of templates that tie, the earlier wins.
        """
        field, size = list(dict.fromkeys(templates)), min(max(self.budget // 750, 4), 32)
        while len(field) > finalists:
            means = {template: self.mean(template, rows[:size]) for template in field}
            field = sorted(field, key=lambda template: -means[template])[: max(len(field) // _NARROWING, finalists)]
            size *= _NARROWING
        return field


def mean_reward(verdicts: Iterable[Verdict]) -> float:
    """Return the mean, rounded so that equal sums tie. With no verdicts it is 0."""
    return round(statistics.fmean([verdict.reward or 0.0 for verdict in verdicts] or [0.0]), 9)


def _total(verdicts: Sequence[Verdict], weights: Sequence[float]) -> Verdict:
    terms = [weight * one.reward for one, weight in zip(verdicts, weights, strict=True) if one.reward is not None]
    return Verdict(sum(terms) if terms else None, "")
