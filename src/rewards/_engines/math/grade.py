"""Grade a batch: find each answer, decide directly what is elementary, and ask the workers about the rest."""

import functools
from collections import OrderedDict
from collections.abc import Callable, Sequence
from typing import NamedTuple

from rewards._core.errors import excuse
from rewards._core.verdict import Verdict, all_or_nothing
from rewards._reading.answers.blocks import TAGS
from rewards._reading.answers.boxes import labelled_parts
from rewards._reading.answers.find import Search, find_answer, is_phrase
from rewards._reading.answers.text import MAX_STATEMENT_CHARS, Answer
from rewards._reading.marks import Pairs
from rewards._reading.reply import Reply
from rewards._runtime.workers import STARTUP_SECONDS, Failure, Pool, cores_for_this_rank

from ..._reading.answers.text import plain
from ..._reading.answers.working import Step
from .candidates import READER
from .decide import at_a_glance, decide
from .gold import Gold
from .in_context import question_can_matter, reconsider
from .limits import CACHE_ENTRIES, CACHED_CHARS, MAX_ANSWER_CHARS, TooLarge
from .scalars import NeedsAlgebra
from .versions import TRIALS, are_usual

_MAX_WORKERS = 8  # each holds sympy, and few rows ever need one


class Rules(NamedTuple):
    rel_tol: float
    require_box: bool
    tags: Pairs | None
    needs_reasoning: bool
    """Whether only what follows closed reasoning counts."""
    timeout: float


class _Pair(NamedTuple):
    answer: Answer
    golds: tuple[str, ...]
    rel_tol: float


class _Decided(NamedTuple):
    verdict: Verdict
    """Without the question."""
    pair: _Pair | None = None
    """Given if the question could change it."""


pool = Pool("rewards._engines.math.algebra", min(_MAX_WORKERS, cores_for_this_rank()))
_verdicts: OrderedDict[tuple[object, ...], _Decided] = OrderedDict()
_last_batch: tuple[object, dict[int, str], list[_Decided]] = (None, {}, [])
_FAILED = Verdict(0.0, "internal_error")


def grade_batch(
    replies: Sequence[Reply], golds: Sequence[Gold | None], rules: Rules, question_at: Callable[[int], str]
) -> list[Verdict]:
    """One verdict for each reply. Where there is no gold, it only tells the answer."""
    _try_unusual_libraries()
    verdicts = []
    for row, (verdict, pair) in enumerate(_decide_batch(replies, golds, rules, question_at)):
        if pair is not None and (question := question_at(row)):
            try:
                verdict = _in_context(pair, verdict, question)
            except Exception as error:
                excuse(error)
                verdict = _FAILED
        verdicts.append(verdict)
    return verdicts


@functools.cache
def _try_unusual_libraries() -> None:
    """Start a worker at the first call, which raises `WorkerError` if it cannot do its job."""
    if not are_usual():
        pool.map(TRIALS[:1], [STARTUP_SECONDS])


def _decide_batch(
    replies: Sequence[Reply], golds: Sequence[Gold | None], rules: Rules, question_at: Callable[[int], str]
) -> list[_Decided]:
    global _last_batch
    batch = (rules, [reply.source for reply in replies], golds)
    earlier, questions, decided = _last_batch
    # Accuracy, cosine and length rewards ask the same thing in turn.
    if earlier == batch and all(question_at(row) == question for row, question in questions.items()):
        return decided

    rows: list[_Decided | _Pair] = []
    questions = {}

    def asked() -> str:
        """The question of the row that is being read. Few replies need it."""
        return questions.setdefault(len(rows), question_at(len(rows)))

    reader = READER._replace(asked=asked)
    search = Search(reader, rules.require_box, rules.tags or TAGS, reads_reasoning=not rules.needs_reasoning)
    for reply, gold in zip(replies, golds, strict=True):
        try:
            rows.append(_decide_directly(reply, gold, rules, search))
        except Exception as error:
            excuse(error)
            rows.append(_Decided(_FAILED))
    answered = _ask_workers([row for row in rows if isinstance(row, _Pair)], rules.timeout)
    decided = [answered[row] if isinstance(row, _Pair) else row for row in rows]
    if not any(verdict.reason in ("timeout", "internal_error") for verdict, _ in decided):
        _last_batch = (batch, questions, decided)
    return decided


def _decide_directly(reply: Reply, gold: Gold | None, rules: Rules, search: Search) -> _Decided | _Pair:
    answer = "unfinished_reasoning" if rules.needs_reasoning and not reply.closed else find_answer(reply, search)
    if gold is None:
        return _Decided(Verdict(None, "bad_gold", None if isinstance(answer, str) else _shown(answer)))
    if (
        answer == "no_answer"
        and not rules.require_box
        and is_phrase(reply.final[:MAX_STATEMENT_CHARS])
        and gold.is_words
    ):
        answer = (plain(reply.final),)
    if isinstance(answer, str):
        return _Decided(all_or_nothing(answer, None, " | ".join(gold.forms)))
    if type(answer[0]) is Step and gold.is_words:  # such a gold can only be matched as it is written
        answer = (answer[0].written,)
    if gold.has_parts and len(answer) == 1:
        try:
            answer = tuple(labelled_parts(reply.final)) or answer
        except TooLarge:
            return _Decided(Verdict(0.0, "too_large", None, " | ".join(gold.forms)))
    key = (answer, gold.forms, rules.rel_tol)
    if decided := _verdicts.get(key):
        return decided
    pair = _Pair(*key)
    if reason := at_a_glance(*pair):
        return _remember(pair, pair, _Decided(_verdict(pair, reason)))
    try:
        reason = decide(*pair)
    except NeedsAlgebra:
        return pair
    return _remember(
        pair, pair, _Decided(_verdict(pair, reason), pair if question_can_matter(*pair[:2], reason) else None)
    )


def _in_context(pair: _Pair, verdict: Verdict, question: str) -> Verdict:
    key = (*pair, hash(question))
    if decided := _verdicts.get(key):
        return decided.verdict
    return _remember(key, pair, _Decided(_verdict(pair, reconsider(*pair, verdict.reason, question)))).verdict


def _ask_workers(pairs: list[_Pair], timeout: float) -> dict[_Pair, _Decided]:
    distinct = list(dict.fromkeys(pairs))
    replies = pool.map([[*pair, timeout] for pair in distinct], [timeout] * len(distinct)) if distinct else []
    failures: dict[object, str] = {Failure.TIMEOUT: "timeout", Failure.CRASH: "too_large"}
    answered = {}
    for pair, reply in zip(distinct, replies, strict=True):
        answered[pair] = _Decided(_verdict(pair, failures.get(reply, reply)), pair if reply == "correct" else None)
        if reply not in failures:
            _remember(pair, pair, answered[pair])
    return answered


def _verdict(pair: _Pair, reason: str) -> Verdict:
    return all_or_nothing(reason, _shown(pair.answer), " | ".join(pair.golds))


def _remember(key: tuple[object, ...], pair: _Pair, decided: _Decided) -> _Decided:
    if sum(map(len, pair.answer + pair.golds)) <= CACHED_CHARS and len(pair.answer) < 20:
        _verdicts[key] = decided
        if len(_verdicts) > CACHE_ENTRIES:
            _verdicts.popitem(last=False)
    return decided


def _shown(answer: Answer) -> str:
    return (answer[0] if len(answer) == 1 else ", ".join(dict.fromkeys(answer)))[:MAX_ANSWER_CHARS]
