"""Grade a batch: find each answer, decide directly what is elementary, and ask the workers about the rest."""

from collections import OrderedDict
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from .._errors import guarded
from .._workers import Failure, Pool, cores_for_this_rank
from .boxes import labelled_parts
from .decide import decide
from .gold import Gold
from .limits import CACHE_ENTRIES, CACHED_CHARS, MAX_ANSWER_CHARS, TooLarge
from .scalars import NeedsAlgebra
from .scan import Answer, find_answer, find_box
from .verdict import Reason, Verdict

_MAX_WORKERS = 8  # each holds sympy, and few rows ever need one
_FAILED, _UNREADABLE = Verdict(0.0, "internal_error", None, None), Verdict(None, "bad_gold", None, None)


class Rules(NamedTuple):
    rel_tol: float
    require_box: bool
    delimiters: tuple[str, ...] | None
    """If given, only what follows the last of them counts."""
    timeout: float


class _Question(NamedTuple):
    answer: Answer
    golds: tuple[str, ...]
    rel_tol: float


pool = Pool("rewards._math.algebra", min(_MAX_WORKERS, cores_for_this_rank()))
_verdicts: OrderedDict[tuple[object, ...], Verdict] = OrderedDict()
_last_batch: tuple[object, list[Verdict]] = (None, [])


def grade_batch(texts: Sequence[str], golds: Sequence[Gold], rules: Rules) -> list[Verdict]:
    """One verdict for each text."""
    global _last_batch
    batch = (rules, texts, golds)
    asked, verdicts = _last_batch
    if asked == batch:  # accuracy, cosine and length rewards ask the same thing in turn
        return list(verdicts)

    rows = [
        guarded(partial(_grade_directly, text, gold, rules), _UNREADABLE if gold.fault else _FAILED)
        for text, gold in zip(texts, golds, strict=True)
    ]
    answered = _ask_workers([row for row in rows if isinstance(row, _Question)], rules.timeout)
    verdicts = [answered[row] if isinstance(row, _Question) else row for row in rows]
    if not any(verdict.reason == "timeout" for verdict in answered.values()):
        _last_batch = (batch, verdicts)
    return list(verdicts)


def _grade_directly(text: str, gold: Gold, rules: Rules) -> Verdict | _Question:
    answer = _find(text, gold, rules)
    if gold.fault:
        return Verdict(None, "bad_gold", None if isinstance(answer, str) else _shown(answer), None)
    if isinstance(answer, str):
        return Verdict(0.0, answer, None, " | ".join(gold.forms))
    key = (answer, gold.forms, rules.rel_tol)
    if verdict := _verdicts.get(key):
        return verdict
    question = _Question(*key)
    try:
        return _conclude(question, "correct" if answer == gold.forms[:1] else decide(*question))
    except NeedsAlgebra:
        return question


def _find(text: str, gold: Gold, rules: Rules) -> Answer | Reason:
    """The answer, or the reason why there is none."""
    start, unfinished = 0, -1
    if rules.delimiters:
        start = max(at + len(end) if (at := text.rfind(end)) >= 0 else 0 for end in rules.delimiters)
        if not start:
            return "unfinished_reasoning"
    elif (last_tag := text.rfind("think>")) >= 0:  # one pass is enough for a text with neither tag
        closed = text.rfind("</think>", 0, last_tag + len("think>"))
        start = closed + len("</think>") if closed >= 0 else 0
        # Reasoning that is opened and never closed is not a place for final answers either.
        unfinished = text.find("<think>", start)
    final = text if unfinished < 0 else text[:unfinished]
    try:
        answer = find_answer(final, start, require_box=rules.require_box)
        if gold.has_parts and len(answer) == 1:
            answer = tuple(labelled_parts(final, start)) or answer
        if not answer and not rules.delimiters and (start or unfinished >= 0):
            answer = find_box(text)
    except TooLarge:
        return "too_large"
    return answer or ("unfinished_reasoning" if unfinished >= 0 else "no_answer")


def _ask_workers(questions: list[_Question], timeout: float) -> dict[_Question, Verdict]:
    distinct = list(dict.fromkeys(questions))
    replies = pool.map([[*question, timeout] for question in distinct], [timeout] * len(distinct)) if distinct else []
    failures: dict[object, Reason] = {Failure.TIMEOUT: "timeout", Failure.CRASH: "too_large"}
    return {
        question: _conclude(question, failures.get(reply, reply), remember=reply not in failures)
        for question, reply in zip(distinct, replies, strict=True)
    }


def _conclude(question: _Question, reason: Reason, *, remember: bool = True) -> Verdict:
    answer, gold = _shown(question.answer), " | ".join(question.golds)
    verdict = Verdict(float(reason == "correct"), reason, answer, gold)
    if remember and len(answer) + len(gold) <= CACHED_CHARS and len(question.answer) < 20:
        _verdicts[question] = verdict
        if len(_verdicts) > CACHE_ENTRIES:
            _verdicts.popitem(last=False)
    return verdict


def _shown(answer: Answer) -> str:
    return (answer[0] if len(answer) == 1 else ", ".join(dict.fromkeys(answer)))[:MAX_ANSWER_CHARS]
