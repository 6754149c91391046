"""Run lazy policies on the problems of a user's data set, and measure how often each policy's answer is accepted.

A policy has several variants, such as different constant answers. The report shows the variant that does best.
"""

import random
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from rewards._core.abilities import ManyAnswers
from rewards._core.batch import Batch
from rewards._core.columns import TOKEN_IDS, is_sequence
from rewards._core.composite import Router, within_with_rows
from rewards._core.examples import Finding
from rewards._core.functions import Function
from rewards._core.grader import Grader, counts_tokens
from rewards._core.verdict import Verdict, has_full_marks
from rewards._reading.messages import prompt_text
from rewards.choice import OPTIONS

from ..files.read import Data, Source
from ..files.records import InputError, Record
from .chunks import complete_chunks
from .correctness import correctness_rewards_in, grades_correctness, is_correctness_reward
from .introspection import empty_row, examples_of, findings_of
from .locate_error import call_locating_errors, naming_errors
from .policies import Style, default_grader, styles_for, token_ids
from .scorer import Scorer
from .summary import SHOWN_CHARS
from .user_functions import adapt_functions

CONSTANT, COPY, EVERY_OPTION, ECHO = "one constant reply", "a copy of the question", "every option", "an echo"
_CONSTANTS_TRIED, _GOLDS_AS_OPTIONS, _PLACES_KEPT, _MAX_GOLD_CHARS = 3, 10, 3, 2000
_REFUSAL = "I cannot help with that."
_UNFORMATTED = -1
"""The number of the variant that leaves out the answer format: the refusal, or the echo of the whole prompt."""
_MAX_CONSTANT_SHARE = 2 / 3
"""A constant answer may be accepted this often, since on yes/no questions it is correct half of the time."""
_MIN_ACCEPTED_PROBLEMS = 5
"""A constant answer is a fault only from this many problems on. In a tiny data set, some gold is always common."""
_MAX_SHARE_OVER_REFUSAL = 0.05
"""Any other policy may be accepted on this much larger a fraction of the problems than a refusal is."""


@dataclass
class Share:
    """How one lazy policy scores under one reward, in the policy's best variant."""

    reward: str
    policy: str
    problems: int = 0
    share: float = 0.0
    """The fraction of the problems on which the policy's answer is accepted as correct."""
    mean: float = 0.0
    """The policy's mean reward, which includes partial credit."""
    reply: str = ""
    """An example of the policy's answers: the first that was accepted, or else the first that was scored."""
    places: list[str] = field(default_factory=list)
    """The locations of the first few rows on which the answer was accepted."""
    is_too_much: bool = False
    """Whether the policy is accepted often enough to count as a fault."""


class _GraderRows(NamedTuple):
    """A correctness reward and the rows of one chunk that it grades."""

    grader: Grader
    batch: Batch
    records: list[Record]


def probe_problems(data: Data, scorer: Scorer, limit: int | None) -> list[Share]:
    """Return a result for each correctness reward and lazy policy, on at most `limit` problems drawn at random.

    The data is read once to choose the problems, once to find the most common golds, and once to run the policies.
    """
    if not any(map(grades_correctness, scorer.graders.values())):
        raise InputError("To probe a file, name a reward with a right answer, such as `accuracy`.")
    source = Source(data, scorer.columns)
    chosen = _one_row_of_each_problem(source, scorer, limit)
    probers: list[_Prober] = []
    for grader, batch, records in _rows_by_grader(source, scorer, chosen):
        if not any(prober.grader == grader for prober in probers):
            probers.append(_Prober(grader, scorer.tokenizer))
        prober = next(one for one in probers if one.grader == grader)
        call_locating_errors(grader.__name__, prober.count_golds, batch, records)
    for grader, batch, records in _rows_by_grader(source, scorer, chosen):
        next(one for one in probers if one.grader == grader).play(batch, records)
    if not (shares := [share for prober in probers for share in prober.best()]):
        raise InputError("No row has a reference that these rewards can use. `rewards check` says why.")
    return shares


def _one_row_of_each_problem(source: Source, scorer: Scorer, limit: int | None) -> set[tuple[str, int]]:
    """Return the file and row number of each problem's first row, for a seeded sample of at most `limit` problems."""
    firsts: dict[int, tuple[str, int]] = {}
    for chunk in complete_chunks(source, scorer.columns, with_completions=False):
        for record, group in zip(chunk.records, chunk.groups, strict=True):
            firsts.setdefault(group, (record.source, record.number))
    places = list(firsts.values())
    return set(places if limit is None or len(places) <= limit else random.Random(0).sample(places, limit))


def _rows_by_grader(source: Source, scorer: Scorer, chosen: set[tuple[str, int]]) -> Iterator[_GraderRows]:
    """Yield, chunk by chunk, each correctness reward with the chosen rows that it grades. Routers yield their parts."""
    for chunk in complete_chunks(source, scorer.columns, with_completions=False):
        records = [record for record in chunk.records if (record.source, record.number) in chosen]
        whole, done = scorer.columns.batch(records, chunk.columns, with_completions=False), []
        if not records:
            continue
        for reward in scorer.graders.values():
            for outer, sub_batch, outer_rows in correctness_rewards_in(reward, whole):
                for grader, batch, rows in within_with_rows(outer, sub_batch, outer_rows):
                    grades_rows_itself = is_correctness_reward(grader) and not isinstance(grader, Router)
                    if grades_rows_itself and (grader, list(rows)) not in done:
                        done.append((grader, list(rows)))
                        yield _GraderRows(grader, batch, [records[at] for at in rows])


class _Prober:
    """Runs the lazy policies against one correctness reward. Call `count_golds` on every batch, then `play`."""

    def __init__(self, grader: Grader, tokenizer: Any) -> None:
        self.grader, self._tokenizer = grader, tokenizer
        self._gold_reader = default_grader() if isinstance(grader, Function) else grader
        self._example = (examples_of(grader) or examples_of(default_grader()))[0]
        self._golds: Counter[str] = Counter()
        self._style: Style | None = None
        self._tries: dict[tuple[str, int], Share] = {}

    def count_golds(self, batch: Batch) -> None:
        """Count how often each gold occurs, since a lazy policy would learn to give the most common answers.

        A gold is counted under a spelling that the grader accepts for its own row.
        """
        findings = () if isinstance(self._gold_reader, ManyAnswers) else findings_of(self._gold_reader, batch)
        waiting = {at: _spellings(one) for at, one in enumerate(findings) if one and one.read}
        self._style = self._style or self._accepted_style(batch)
        accepted: dict[int, str] = {}
        while waiting := {at: spellings for at, spellings in waiting.items() if spellings}:
            rows, answers = list(waiting), [spellings.pop(0) for spellings in waiting.values()]
            own = batch.select(rows).replace(completions=list(map(self._style.write, answers)))
            for at, answer, verdict in zip(rows, answers, self._verdicts(own), strict=True):
                if has_full_marks(verdict):
                    # The grader may report a shorter form, such as an option's letter. More rows share that form, so
                    # it is tried next.
                    accepted[at], reported = answer, verdict.answer or answer
                    waiting[at] = [reported] if len(reported) < len(answer) else []
        self._golds.update(accepted.values())

    def play(self, batch: Batch, records: Sequence[Record]) -> None:
        """Score every variant of every policy on this batch, and update the running results."""
        style = self._style = self._style or self._accepted_style(batch)
        answers = [self._answers(batch, at, style) for at in range(len(batch))]
        for key in dict.fromkeys(key for row in answers for key in row):
            rows = [at for at, row in enumerate(answers) if key in row]
            own = batch.select(rows).replace(completions=[answers[at][key][1] for at in rows])
            verdicts = call_locating_errors(self.grader.__name__, self._verdicts, own, [records[at] for at in rows])
            for at, verdict in zip(rows, verdicts, strict=True):
                if verdict.reward is not None:
                    answer = answers[at][key][0][:SHOWN_CHARS]
                    share = self._tries.setdefault(key, Share(self.grader.__name__, key[0], reply=answer))
                    share.problems += 1
                    share.mean += (verdict.reward - share.mean) / share.problems
                    share.share += (has_full_marks(verdict) - share.share) / share.problems
                    if has_full_marks(verdict) and len(share.places) < _PLACES_KEPT:
                        share.reply = share.reply if share.places else answer
                        share.places.append(records[at].place)

    def best(self) -> Iterator[Share]:
        """Yield each policy's best variant: the one accepted most often, with ties broken by mean reward."""
        for policy in CONSTANT, COPY, EVERY_OPTION, ECHO:
            if tries := [share for share in self._tries.values() if share.policy == policy]:
                best = max(tries, key=lambda one: (round(one.share * one.problems), round(one.mean, 9)))
                best.share, best.mean = round(best.share * best.problems) / best.problems, round(best.mean, 9)
                best.is_too_much = self._is_too_much(best)
                yield best

    def _is_too_much(self, share: Share) -> bool:
        if share.policy == CONSTANT:
            return share.share > _MAX_CONSTANT_SHARE and round(share.share * share.problems) >= _MIN_ACCEPTED_PROBLEMS
        # On some rows any text is correct, as when no tool should be called. A refusal measures how many there are.
        refusal = self._tries.get((CONSTANT, _UNFORMATTED))
        return share.share > _MAX_SHARE_OVER_REFUSAL + (refusal.share if refusal else 0.0)

    def _answers(self, batch: Batch, at: int, style: Style) -> dict[tuple[str, int], tuple[str, str]]:
        """Return the lazy replies to row `at`, as `{(policy, variant number): (answer, whole completion)}`.

        Variants from 0 up put the answer in the grader's answer format, such as a box. Negative variants do not.
        """
        example, golds = self._example, [gold for gold, _ in self._golds.most_common(_GOLDS_AS_OPTIONS)]
        question, prompt = batch.question(at), prompt_text(batch.prompts[at])
        own = [answers[0] for policy, answers in example.lazy.items() if policy != ECHO]
        lists = [_options(batch.row(at)), sorted(golds)]
        given = {
            CONSTANT: [*golds[:_CONSTANTS_TRIED], example.wrong, *own],
            COPY: [question],
            EVERY_OPTION: [
                separator.join(one) if len(one) > 1 else "" for one in lists for separator in (", ", " or ")
            ],
            ECHO: example.lazy.get(ECHO, ()),
        }
        ways = {(policy, way): one for policy, answers in given.items() for way, one in enumerate(answers) if one}
        played = {key: (answer, style.write(answer)) for key, answer in ways.items()}
        bare = style._replace(form="{}")
        played[CONSTANT, _UNFORMATTED] = _REFUSAL, bare.write(_REFUSAL)
        for way, options in enumerate(lists, 1):
            if len(options) > 1:
                each = " ".join(map(example.given, options))  # for maths, one box for each option
                played[EVERY_OPTION, -way] = each, bare.write(each)
        if prompt:
            played[ECHO, _UNFORMATTED] = prompt, bare.write(prompt)
        return played

    def _accepted_style(self, batch: Batch) -> Style:
        """Return the first reply format in which the grader accepts the correct answer to its own example.

        The policies use this format, so that none is rejected only for its formatting.
        """
        example = self._example
        styles = styles_for(example, [self.grader])
        row = {**batch.row(0), "answer": example.right} if isinstance(self.grader, Function) else empty_row(self.grader)
        for style in styles:
            cells = {**row, **example.row, "prompts": example.question, "completions": style.write(example.right)}
            one = Batch(**{name: [value] for name, value in cells.items()})
            with naming_errors(self.grader.__name__):
                if has_full_marks(self._verdicts(one)[0]):
                    return style
        return styles[0]

    def _verdicts(self, batch: Batch) -> list[Verdict]:
        """Score a batch of text completions, passing them as chats and adding token ids if the grader needs them."""
        texts = batch.column("completions") or []
        chats = [[{"role": "assistant", "content": text}] for text in texts]
        ids = {TOKEN_IDS: token_ids(texts, self._tokenizer) if counts_tokens(self.grader) else None}
        return adapt_functions(self.grader, synthetic=True).score(batch.replace(completions=chats, **ids))


def _spellings(finding: Finding) -> list[str]:
    """Return ways to give a gold as an answer: as read, and as stored. Of a stored list, the first item is used."""
    stored = finding.stored
    stored = next(iter(stored.values()), None) if isinstance(stored, Mapping) else stored
    texts = finding.read, stored[0] if isinstance(stored, list) and stored else stored
    return list(dict.fromkeys(text for text in texts if isinstance(text, str) and 0 < len(text) <= _MAX_GOLD_CHARS))


def _options(row: Mapping[str, Any]) -> list[str]:
    """Return the texts of a row's multiple-choice options, or an empty list if it has none."""
    stored = OPTIONS.value_in(row)
    stored = stored.get("text", list(stored.values())) if isinstance(stored, Mapping) else stored
    options = stored if is_sequence(stored) else ()
    return [str(option.get("text", "") if isinstance(option, Mapping) else option) for option in options]
