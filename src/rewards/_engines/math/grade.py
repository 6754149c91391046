"""Grade a batch: find each answer, decide directly what is elementary, and ask the workers about the rest."""

import functools
from collections import OrderedDict
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from rewards._core.errors import excuse
from rewards._core.verdict import Verdict, all_or_nothing
from rewards._reading.answers.blocks import TAGS
from rewards._reading.answers.boxes import labelled_parts
from rewards._reading.answers.find import Search, find_answer, is_phrase
from rewards._reading.answers.text import MAX_STATEMENT_CHARS, Answer, plain
from rewards._reading.answers.working import Step
from rewards._reading.marks import Pairs
from rewards._reading.reply import Reply
from rewards._runtime.workers import STARTUP_SECONDS, Failure, Pool, cores_for_this_rank

from .candidates import READER
from .decide import at_a_glance, decide
from .finished import is_unevaluated
from .gold import Gold
from .in_context import option_text, question_can_matter, reconsider
from .limits import CACHE_ENTRIES, CACHED_CHARS, MAX_ANSWER_CHARS, TooLarge
from .rereading import MAY_DIFFER, reread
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
    accept_unevaluated: bool


class _Pair(NamedTuple):
    answer: Answer
    golds: tuple[str, ...]
    rel_tol: float
    accept_unevaluated: bool


class _Decided(NamedTuple):
    verdict: Verdict
    """Without the question."""
    pair: _Pair | None = None
    """Given if the question could change it."""
    may_reread: bool = False


pool = Pool("rewards._engines.math.algebra", min(_MAX_WORKERS, cores_for_this_rank()))
_verdicts: OrderedDict[tuple[object, ...], _Decided] = OrderedDict()
_last_batch: tuple[object, dict[int, str], list[_Decided]] = (None, {}, [])
_MISMATCHES = ("wrong", "unreadable_answer")
_TRANSIENT = frozenset({"timeout", "internal_error"})
"""The reasons that another attempt may not give, so they are never kept."""
_FAILED = Verdict(0.0, "internal_error")


def grade_batch(
    replies: Sequence[Reply], golds: Sequence[Gold | None], rules: Rules, question_at: Callable[[int], str]
) -> list[Verdict]:
    """One verdict for each reply. Where there is no gold, it only tells the answer."""
    _try_unusual_libraries()
    rows = enumerate(_decide_batch(replies, golds, rules, question_at))
    return [_in_context(row.pair, row.verdict, question_at(at)) if row.pair else row.verdict for at, row in rows]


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
        """Return the question of the row that is being read. Few replies need it."""
        return questions.setdefault(len(rows), question_at(len(rows)))

    reader = READER._replace(asked=asked)
    search = Search(reader, rules.require_box, rules.tags or TAGS, reads_reasoning=not rules.needs_reasoning)
    for reply, gold in zip(replies, golds, strict=True):
        try:
            rows.append(_decide_directly(reply, gold, rules, search))
        except Exception as error:
            excuse(error)
            rows.append(_Decided(_FAILED))
    decided = _with_the_workers_answers(rows, rules.timeout)
    if _TRANSIENT.isdisjoint([row.verdict.reason for row in decided]):
        _last_batch = (batch, questions, decided)
    return decided


def _decide_directly(reply: Reply, gold: Gold | None, rules: Rules, search: Search) -> _Decided | _Pair:
    """Decide a row in this process, or return the pair that needs a worker."""
    answer = "unfinished_reasoning" if rules.needs_reasoning and not reply.closed else find_answer(reply, search)
    if gold is None:
        return _Decided(Verdict(None, "bad_gold", None if isinstance(answer, str) else _shown(answer)))
    if isinstance(answer, str):
        may_be_bare = answer == "no_answer" and gold.is_words and not rules.require_box
        if not (may_be_bare and is_phrase(reply.final[:MAX_STATEMENT_CHARS])):
            return _Decided(all_or_nothing(answer, None, " | ".join(gold.forms)))
        answer = (plain(reply.final),)
    if type(answer[0]) is Step and gold.is_words:  # such a gold can only be matched as it is written
        answer = (answer[0].written,)
    try:
        if gold.has_parts and len(answer) == 1:
            answer = tuple(labelled_parts(reply.final)) or answer
        key = (answer, gold.forms, rules.rel_tol, rules.accept_unevaluated)
        decided = _verdicts.get(key) or _decide_pair(_Pair(*key))
        if isinstance(decided, _Decided) and decided.may_reread:
            return _decide_again(_Pair(*key), search.reader.asked) or decided
    except TooLarge:
        return _Decided(Verdict(0.0, "too_large", None, " | ".join(gold.forms)))
    return decided


def _decide_pair(pair: _Pair) -> _Decided | _Pair:
    answer, golds, rel_tol, _ = pair
    if reason := at_a_glance(answer, golds, rel_tol):
        is_integral = reason == "correct" and ("\\int" in golds[0] or "Integral" in golds[0])
        verdict = _verdict(pair, reason) if is_integral else all_or_nothing(reason, _shown(answer), golds[0])
        return _remember(pair, pair, _Decided(verdict))
    try:
        reason = decide(answer, golds, rel_tol)
    except NeedsAlgebra:
        return pair
    in_context = pair if question_can_matter(answer, golds, reason) else None
    may_reread = reason in _MISMATCHES and len(answer) == len(golds) == 1 and MAY_DIFFER.search(answer[0] + golds[0])
    return _remember(pair, pair, _Decided(_verdict(pair, reason), in_context, bool(may_reread)))


def _decide_again(pair: _Pair, asked: Callable[[], str]) -> _Decided | None:
    """Decide a pair in its second reading. Return `None` if it has none, or if that settles nothing."""
    first = plain(pair.answer[0]), plain(pair.golds[0])
    answer, gold = second = reread(*first, asked)
    if second == first:
        return None
    other = pair._replace(answer=(answer,), golds=(gold,))
    decided = _verdicts.get(other) or _decide_pair(other)
    if isinstance(decided, _Pair) or (decided.verdict.reason in _MISMATCHES and decided.pair is None):
        return None
    return decided._replace(verdict=replace(decided.verdict, answer=_shown(pair.answer), gold=pair.golds[0]))


def _in_context(pair: _Pair, verdict: Verdict, question: str) -> Verdict:
    """Return the verdict as the question changes it."""
    if not question:
        return verdict
    key = (*pair, verdict.answer, verdict.gold, hash(question))
    if decided := _verdicts.get(key):
        return decided.verdict
    reason = "correct" if verdict.reason == "unevaluated" else verdict.reason
    try:
        reason = _finished(pair, reconsider(pair.answer, pair.golds, pair.rel_tol, reason, question), question)
    except Exception as error:
        excuse(error)
        return _FAILED
    return _remember(key, pair, _Decided(all_or_nothing(reason, verdict.answer, verdict.gold))).verdict


def _with_the_workers_answers(rows: list[_Decided | _Pair], timeout: float) -> list[_Decided]:
    """Return the rows with each undecided pair replaced by what a worker makes of it."""
    pairs = list(dict.fromkeys([row for row in rows if type(row) is _Pair]))
    replies = pool.map([[*pair[:3], timeout] for pair in pairs], [timeout] * len(pairs)) if pairs else []
    failures: dict[object, str] = {Failure.TIMEOUT: "timeout", Failure.CRASH: "too_large"}
    answered = {}
    for pair, reply in zip(pairs, replies, strict=True):
        answered[pair] = _Decided(_verdict(pair, failures.get(reply, reply)), pair if reply == "correct" else None)
        if reply not in failures:
            _remember(pair, pair, answered[pair])
    return [row if isinstance(row, _Decided) else answered[row] for row in rows]


def _verdict(pair: _Pair, reason: str) -> Verdict:
    return all_or_nothing(_finished(pair, reason), _shown(pair.answer), " | ".join(pair.golds))


def _finished(pair: _Pair, reason: str, question: str = "") -> str:
    """Turn `correct` into `unevaluated` for an answer that leaves the arithmetic undone."""
    if reason != "correct" or pair.accept_unevaluated:
        return reason
    golds = [gold for gold in pair.golds if len(pair.golds) == 1 or _may_match(pair, gold)]
    golds = [option_text(gold, pair.answer, question) for gold in golds] if question else golds
    is_undone = golds and all(is_unevaluated(pair.answer, gold, pair.rel_tol) for gold in golds)
    return "unevaluated" if is_undone else reason


def _may_match(pair: _Pair, gold: str) -> bool:
    try:
        return decide(pair.answer, (gold,), pair.rel_tol) == "correct"
    except NeedsAlgebra:
        return True


def _remember(key: tuple[object, ...], pair: _Pair, decided: _Decided) -> _Decided:
    if sum(map(len, pair.answer + pair.golds)) <= CACHED_CHARS and len(pair.answer) < 20:
        _verdicts[key] = decided
        if len(_verdicts) > CACHE_ENTRIES:
            _verdicts.popitem(last=False)
    return decided


def _shown(answer: Answer) -> str:
    return (answer[0] if len(answer) == 1 else ", ".join(dict.fromkeys(answer)))[:MAX_ANSWER_CHARS]
