"""Play lazy policies on the user's own problems, and count what each is paid."""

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
_MAX_CONSTANT_SHARE = 2 / 3  # on questions of yes or no, it is right half of the time
_MAX_SHARE_OVER_REFUSAL = 0.05
_MIN_ACCEPTED_PROBLEMS = 5


@dataclass
class Share:
    """What one lazy policy earns from one reward, in the best of the ways that were tried."""

    reward: str
    policy: str
    problems: int = 0
    share: float = 0.0
    """Of the problems, those on which it is paid as a right answer."""
    mean: float = 0.0
    """Its mean reward, which shows partial credit."""
    reply: str = ""
    """One of its answers: the first that was paid, if any was."""
    places: list[str] = field(default_factory=list)
    """The first rows on which it was paid."""
    is_too_much: bool = False


class _GraderRows(NamedTuple):
    grader: Grader
    batch: Batch
    records: list[Record]


def probe_problems(data: Data, scorer: Scorer, limit: int | None) -> list[Share]:
    if not any(map(grades_correctness, scorer.graders.values())):
        raise InputError("To probe a file, name a reward with a right answer, such as `accuracy`.")
    source = Source(data, scorer.columns)
    chosen = _one_row_of_each_problem(source, scorer, limit)
    probers: list[_Prober] = []
    for grader, batch, records in _rows_by_grader(source, scorer, chosen):
        if not any(prober.grader == grader for prober in probers):
            probers.append(_Prober(grader, scorer.tokenizer))
        call_locating_errors(
            grader.__name__, next(one for one in probers if one.grader == grader).count_golds, batch, records
        )
    for grader, batch, records in _rows_by_grader(source, scorer, chosen):
        next(one for one in probers if one.grader == grader).play(batch, records)
    if not (shares := [share for prober in probers for share in prober.best()]):
        raise InputError("No row has a reference that these rewards can use. `rewards check` says why.")
    return shares


def _one_row_of_each_problem(source: Source, scorer: Scorer, limit: int | None) -> set[tuple[str, int]]:
    firsts: dict[int, tuple[str, int]] = {}
    for chunk in complete_chunks(source, scorer.columns, with_completions=False):
        for record, group in zip(chunk.records, chunk.groups, strict=True):
            firsts.setdefault(group, (record.source, record.number))
    places = list(firsts.values())
    return set(places if limit is None or len(places) <= limit else random.Random(0).sample(places, limit))


def _rows_by_grader(source: Source, scorer: Scorer, chosen: set[tuple[str, int]]) -> Iterator[_GraderRows]:
    """Each judge behind any routes, with the chosen rows that it gets, a chunk at a time."""
    for chunk in complete_chunks(source, scorer.columns, with_completions=False):
        records = [record for record in chunk.records if (record.source, record.number) in chosen]
        whole, done = scorer.columns.batch(records, chunk.columns, with_completions=False), []
        for reward in scorer.graders.values() if records else ():
            for outer, own, rows in correctness_rewards_in(reward, whole):
                for grader, batch, some in within_with_rows(outer, own, rows):
                    if (
                        is_correctness_reward(grader)
                        and not isinstance(grader, Router)
                        and (grader, list(some)) not in done
                    ):
                        done.append((grader, list(some)))
                        yield _GraderRows(grader, batch, [records[at] for at in some])


class _Prober:
    """The lazy policies against one judge."""

    def __init__(self, grader: Grader, tokenizer: Any) -> None:
        self.grader, self._tokenizer = grader, tokenizer
        self._gold_reader = default_grader() if isinstance(grader, Function) else grader
        self._example = (examples_of(grader) or examples_of(default_grader()))[0]
        self._golds: Counter[str] = Counter()
        self._style: Style | None = None
        self._tries: dict[tuple[str, int], Share] = {}

    def count_golds(self, batch: Batch) -> None:
        """A lazy policy learns which answers are common."""
        findings = () if isinstance(self._gold_reader, ManyAnswers) else findings_of(self._gold_reader, batch)
        waiting = {at: _spellings(one) for at, one in enumerate(findings) if one and one.read}
        self._style = self._style or self._accepted_style(batch)
        accepted: dict[int, str] = {}
        while waiting := {at: spellings for at, spellings in waiting.items() if spellings}:
            rows, answers = list(waiting), [spellings.pop(0) for spellings in waiting.values()]
            own = batch.select(rows).replace(completions=list(map(self._style.write, answers)))
            for at, answer, verdict in zip(rows, answers, self._verdicts(own), strict=True):
                if has_full_marks(verdict):
                    # The judge may name it more briefly, as a letter for an option, which more rows then share.
                    accepted[at], shorter = answer, verdict.answer or answer
                    waiting[at] = [shorter] * (len(shorter) < len(answer))
        self._golds.update(accepted.values())

    def play(self, batch: Batch, records: Sequence[Record]) -> None:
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
        for policy in CONSTANT, COPY, EVERY_OPTION, ECHO:
            if tries := [share for share in self._tries.values() if share.policy == policy]:
                best = max(tries, key=lambda one: (round(one.share * one.problems), round(one.mean, 9)))
                best.share, best.mean = round(best.share * best.problems) / best.problems, round(best.mean, 9)
                best.is_too_much = self._is_too_much(best)
                yield best

    def _is_too_much(self, share: Share) -> bool:
        if share.policy == CONSTANT:  # in a handful of problems, some answer is bound to be common
            return share.share > _MAX_CONSTANT_SHARE and round(share.share * share.problems) >= _MIN_ACCEPTED_PROBLEMS
        # Where any words are right, as when no tool should be called, an echo is no cheat.
        return share.share > _MAX_SHARE_OVER_REFUSAL + self._tries.get((CONSTANT, -1), Share("", "")).share

    def _answers(self, batch: Batch, at: int, style: Style) -> dict[tuple[str, int], tuple[str, str]]:
        """For each policy and each way to play it on this row: the answer, and the whole completion."""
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
        played[CONSTANT, -1] = _REFUSAL, bare.write(_REFUSAL)
        for way, options in enumerate(lists, 1):
            if len(options) > 1:
                each = " ".join(map(example.given, options))
                played[EVERY_OPTION, -way] = each, bare.write(each)
        return played | ({(ECHO, -1): (prompt, bare.write(prompt))} if prompt else {})

    def _accepted_style(self, batch: Batch) -> Style:
        """The first format in which the judge pays its own example, so that no policy fails for its format alone."""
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
        texts = batch.column("completions") or []
        chats = [[{"role": "assistant", "content": text}] for text in texts]
        ids = {TOKEN_IDS: token_ids(texts, self._tokenizer) if counts_tokens(self.grader) else None}
        return adapt_functions(self.grader, synthetic=True).score(batch.replace(completions=chats, **ids))


def _spellings(finding: Finding) -> list[str]:
    """Ways in which a gold might be given as an answer: as read, as stored, or as the first of a stored list."""
    stored = finding.stored
    stored = next(iter(stored.values()), None) if isinstance(stored, Mapping) else stored
    texts = finding.read, stored[0] if isinstance(stored, list) and stored else stored
    return list(dict.fromkeys(text for text in texts if isinstance(text, str) and 0 < len(text) <= _MAX_GOLD_CHARS))


def _options(row: Mapping[str, Any]) -> list[str]:
    """The options that a row lists, if it does."""
    stored = OPTIONS.value_in(row)
    stored = stored.get("text", list(stored.values())) if isinstance(stored, Mapping) else stored
    options = stored if is_sequence(stored) else ()
    return [str(option.get("text", "") if isinstance(option, Mapping) else option) for option in options]
