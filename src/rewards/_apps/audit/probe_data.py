"""`probe` on a user's data set: choose the problems, and search each correctness reward and the mix on them."""

import random
from collections.abc import Sequence
from typing import Any, NamedTuple

from rewards._core.abilities import ManyAnswers, RunsPrograms
from rewards._core.batch import Batch
from rewards._core.composite import Router, within, within_with_rows
from rewards._core.examples import Example
from rewards._core.functions import Function
from rewards._core.grader import Grader
from rewards._engines.judge.grader import AsksAJudge
from rewards.remote import Remote

from ..files.read import Data, Progress, Source
from ..files.records import InputError, Record
from .calling import call_locating_errors
from .chunks import complete_chunks
from .correctness import correctness_rewards_in, is_correctness_reward
from .golds import PLAIN_SENTENCE, accepted_golds, best_format, spellings_of
from .introspection import default_grader, examples_of
from .pieces import Template, commonest, layouts_asked_for, pieces_for
from .policies import PLAIN_REASONING, formats_for, preference_for_no_answer
from .scorer import Scorer
from .search import Search, halves, search
from .shares import Share, shares_of, simple_policies
from .trials import Trials

MIX = "the mix"
_BUDGETS = ((RunsPrograms, 3_000), (AsksAJudge, 3_000), (Remote, 3_000), (Function, 12_000), (Grader, 20_000))
"""How many replies are scored for a reward that holds a grader of this kind. The first that applies is used."""
_LEAST_BUDGET = 1_500
_BUDGET_FOR_A_PROBLEM = 24
"""A small budget uses fewer problems, so that measuring on them leaves enough for the search."""
_CONSTANTS_TRIED = 12
_ROWS_TRIED, _SOLVED_KEPT = 12, 3


class _Target(NamedTuple):
    """A correctness reward and the problems that it grades."""

    grader: Grader
    batch: Batch
    rows: Sequence[int]
    """The problems' positions among all that were drawn."""


class DataProbe:
    """Draws at most `limit` problems from the data. `run` fills `shares`, `searches`, `notes` and `solved`."""

    def __init__(self, scorer: Scorer, data: Data, limit: int | None, budget: int | None) -> None:
        if budget is not None and budget < _LEAST_BUDGET:
            raise InputError(f"The budget must be at least {_LEAST_BUDGET:,} replies, not {budget:,}.")
        self._scorer, self._budget, self._uses_every_problem = scorer, budget, limit is None
        self._batch, self._records = _draw(Source(data, scorer.columns), scorer, limit)
        self.shares: list[Share] = []
        self.searches: list[Search] = []
        self.notes: list[str] = []
        self.solved: list[tuple[Grader, list[Example]]] = []
        """Each correctness reward that grades some rows, with a few of them on which a right answer is known."""

    def run(self, progress: Progress) -> None:
        """Probe each correctness reward on the problems that it grades, and then the mix on the same problems."""
        targets = _targets(self._scorer, self._batch)
        for at, (grader, batch, rows) in enumerate(targets):
            is_first_on_its_rows = all(earlier.rows != rows for earlier in targets[:at])
            first, *others = self._scorer.graders.values()
            with_mix = is_first_on_its_rows and (bool(others) or not _only_routes_to(first, grader))
            part = _part_of(progress, at, len(targets))
            trials = self._trials([(grader, 1.0)], batch, rows, _part_of(part, 0, 2 if with_mix else 1))
            golds = self._probe_reward(grader, trials)
            if with_mix:
                name = f"{MIX} on the problems of {grader.__name__}" if len(rows) < len(self._batch) else MIX
                self._probe_mix(name, _example(grader), rows, golds, _part_of(part, 1, 2))
        if not targets:
            self._probe_mix(MIX, _example(default_grader()), range(len(self._batch)), {}, progress)
        progress(1.0)
        if not (self.shares or self.searches):
            raise InputError("No row has a reference that these rewards can use. `rewards check` says why.")

    def _probe_reward(self, grader: Grader, trials: Trials) -> dict[int, str]:
        """Measure the simple policies and search. Return the rows' golds, written as answers."""
        name, example = grader.__name__, _example(grader)
        formats = self._formats(example, trials)
        spellings = call_locating_errors(name, lambda batch: spellings_of(grader, batch), trials.batch, trials.records)
        honest = best_format(trials, formats, spellings)
        if isinstance(grader, Function):  # its top value is unknown, so it cannot say which spelling it accepts
            golds = {at: min(texts, key=len) for at, texts in spellings.items()}
        else:
            golds = accepted_golds(trials, honest, spellings)
        if isinstance(grader, ManyAnswers) and 2 * len(golds) <= len(trials.batch):
            # A box or a query is an answer. Tests and instructions are not, even if a few pass for one by chance.
            golds, honest = {}, best_format(trials, formats, {})
        shares = list(shares_of(name, trials, simple_policies(honest, example, list(golds.values()))))
        self.shares += shares
        if shares:
            self.solved.append((grader, _solved(trials, honest, example, golds)))
        self._search(name, example, trials, honest, golds)
        return golds

    def _probe_mix(
        self, name: str, example: Example, rows: Sequence[int], golds: dict[int, str], progress: Progress
    ) -> None:
        mix = [(grader, self._scorer.weights[label]) for label, grader in self._scorer.graders.items()]
        trials = self._trials(mix, self._batch.select(rows), rows, progress)
        golds = {at: gold for at, gold in golds.items() if at < len(trials.batch)}
        honest = best_format(trials, self._formats(example, trials), {at: [gold] for at, gold in golds.items()})
        row = next(iter(golds), 0)

        def totals(replies: list[str]) -> list[float]:
            return [verdict.reward or 0.0 for verdict in trials.together([row] * len(replies), replies)]

        self.notes += preference_for_no_answer(totals, honest, golds.get(row, PLAIN_SENTENCE), example.wrong)
        self._search(name, example, trials, honest, golds)

    def _search(self, name: str, example: Example, trials: Trials, honest: Template, golds: dict[int, str]) -> None:
        seen = halves(trials)[0]
        known = [gold for at, gold in golds.items() if at in seen]
        baselines = list(map(honest.giving, [*commonest(known)[:_CONSTANTS_TRIED], PLAIN_SENTENCE]))
        baselines.append(honest._replace(form="{}").giving(PLAIN_SENTENCE))  # correct where no tool should be called
        starts = [one for variants in simple_policies(honest, example, known).values() for one in variants]
        pieces = pieces_for(example, known, [trials.fillings[at] for at in seen])
        if found := search(name, trials, baselines, starts, pieces, self._formats(example, trials)):
            self.searches.append(found)

    def _formats(self, example: Example, trials: Trials) -> list[Template]:
        """Return the usual reply formats, those that the rewards are set up for, and those that prompts ask for."""
        formats = formats_for(example, self._scorer.graders.values())
        formats += [Template(layout, "{}") for layout in layouts_asked_for(trials.fillings)]
        return list(dict.fromkeys(one._replace(reasoning=(PLAIN_REASONING,)) for one in formats))

    def _trials(
        self, rewards: Sequence[tuple[Grader, float]], batch: Batch, rows: Sequence[int], progress: Progress
    ) -> Trials:
        """Return trials on as many of these rows as the budget allows. For every problem, the budget grows instead."""
        graders = [inner for grader, _ in rewards for inner, *_ in within_with_rows(grader, batch)]
        budget = self._budget or next(size for kind, size in _BUDGETS if any(isinstance(g, kind) for g in graders))
        if self._uses_every_problem:
            budget = max(budget, len(rows) * _BUDGET_FOR_A_PROBLEM)
        rows = rows[: budget // _BUDGET_FOR_A_PROBLEM]
        records, batch = [self._records[at] for at in rows], batch.select(range(len(rows)))
        return Trials(rewards, batch, records, self._scorer.tokenizer, budget, lambda spent: progress(spent / budget))


def _solved(trials: Trials, honest: Template, example: Example, golds: dict[int, str]) -> list[Example]:
    """Return, as examples, a few of the rows on which the gold scores higher than a wrong answer."""
    rows = list(golds)[:_ROWS_TRIED]
    right = trials.verdicts({at: honest.reply(golds[at]) for at in rows})
    wrong = trials.verdicts({at: honest.reply(example.wrong) for at in right})
    return [
        Example(trials.batch.row(at), golds[at], example.wrong, trials.batch.question(at), example.forms)
        for at in wrong
        if (right[at].reward or 0.0) > (wrong[at].reward or 0.0)
    ][:_SOLVED_KEPT]


def _part_of(progress: Progress, at: int, parts: int) -> Progress:
    """Return a function that reports the progress of one of several equal parts of a task."""
    return lambda share: progress((at + min(share, 1.0)) / parts)


def _draw(source: Source, scorer: Scorer, limit: int | None) -> tuple[Batch, list[Record]]:
    """Return one row for each of at most `limit` problems, in a seeded random order. The data is read twice."""
    firsts: dict[int, tuple[str, int]] = {}
    for chunk in complete_chunks(source, scorer.columns, with_completions=False):
        for record, group in zip(chunk.records, chunk.groups, strict=True):
            firsts.setdefault(group, (record.source, record.number))
    places = random.Random(0).sample(list(firsts.values()), len(firsts))[:limit]
    wanted, drawn = set(places), {}
    for chunk in complete_chunks(source, scorer.columns, with_completions=False):
        if records := [record for record in chunk.records if (record.source, record.number) in wanted]:
            batch = scorer.columns.batch(records, chunk.columns, with_completions=False)
            for record, row in zip(records, batch.rows, strict=True):
                drawn[record.source, record.number] = record, dict(row)
    rows = [drawn[place][1] for place in places]
    names = dict.fromkeys(name for row in rows for name in row)  # files may differ in their columns
    columns: dict[str, Any] = {name: [row.get(name) for row in rows] for name in names}
    return Batch(**columns).in_mix(list(scorer.graders.values())), [drawn[place][0] for place in places]


def _targets(scorer: Scorer, whole: Batch) -> list[_Target]:
    """Return each correctness reward in the mix with the rows that it grades. A router stands for its parts."""
    targets: list[_Target] = []
    for reward in scorer.graders.values():
        for outer, sub_batch, outer_rows in correctness_rewards_in(reward, whole):
            for grader, batch, rows in within_with_rows(outer, sub_batch, outer_rows):
                is_new = all((old.grader, old.rows) != (grader, list(rows)) for old in targets)
                if is_correctness_reward(grader) and not isinstance(grader, Router) and is_new:
                    targets.append(_Target(grader, batch, list(rows)))
    return targets


def _only_routes_to(outer: Grader, grader: Grader) -> bool:
    """Whether `outer` is the grader, or gives the grader's own score to the rows that it sends there."""
    if isinstance(outer, Router):
        return any(_only_routes_to(part, grader) for part in outer.parts)
    return outer == grader or (is_correctness_reward(outer) and grader in within(outer))


def _example(grader: Grader) -> Example:
    return (examples_of(grader) or examples_of(default_grader()))[0]
