"""Grade a batch: find each answer, decide directly what is elementary, and ask the workers about the rest."""

from collections import OrderedDict
from collections.abc import Sequence
from typing import NamedTuple

from .._core.errors import excuse
from .._core.reply import Reply
from .._core.verdict import Verdict
from .._core.workers import Failure, Pool, cores_for_this_rank
from .boxes import labelled_parts
from .decide import decide
from .gold import Gold
from .limits import CACHE_ENTRIES, CACHED_CHARS, MAX_ANSWER_CHARS, TooLarge
from .scalars import NeedsAlgebra
from .scan import Answer, find_answer, find_box

_MAX_WORKERS = 8  # each holds sympy, and few rows ever need one


class Rules(NamedTuple):
    rel_tol: float
    require_box: bool
    delimiters: tuple[str, ...] | None
    """If given, only what follows the last of them counts."""
    needs_reasoning: bool
    timeout: float


class _Question(NamedTuple):
    answer: Answer
    golds: tuple[str, ...]
    rel_tol: float


pool = Pool("rewards._math.algebra", min(_MAX_WORKERS, cores_for_this_rank()))
_verdicts: OrderedDict[tuple[object, ...], Verdict] = OrderedDict()
_last_batch: tuple[object, list[Verdict]] = (None, [])


def grade_batch(replies: Sequence[Reply], golds: Sequence[Gold | None], rules: Rules) -> list[Verdict]:
    """One verdict for each reply. Where there is no gold, it only tells the answer."""
    global _last_batch
    batch = (rules, [reply.text for reply in replies], [reply.opened for reply in replies], golds)
    asked, verdicts = _last_batch
    if asked == batch:  # accuracy, cosine and length rewards ask the same thing in turn
        return verdicts

    rows: list[Verdict | _Question] = []
    for reply, gold in zip(replies, golds, strict=True):
        try:
            rows.append(_grade_directly(reply, gold, rules))
        except Exception as error:
            excuse(error)
            rows.append(Verdict(0.0, "internal_error"))
    answered = _ask_workers([row for row in rows if isinstance(row, _Question)], rules.timeout)
    verdicts = [answered[row] if isinstance(row, _Question) else row for row in rows]
    if not any(verdict.reason in ("timeout", "internal_error") for verdict in verdicts):
        _last_batch = (batch, verdicts)
    return verdicts


def _grade_directly(reply: Reply, gold: Gold | None, rules: Rules) -> Verdict | _Question:
    answer = _find(reply, gold is not None and gold.has_parts, rules)
    if gold is None:
        return Verdict(None, "bad_gold", None if isinstance(answer, str) else _shown(answer))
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


def _find(reply: Reply, has_parts: bool, rules: Rules) -> Answer | str:
    """The answer, or the reason why there is none."""
    if rules.needs_reasoning and not reply.closed:
        return "unfinished_reasoning"
    try:
        answer = find_answer(reply.final, 0, require_box=rules.require_box)
        if has_parts and len(answer) == 1:
            answer = tuple(labelled_parts(reply.final)) or answer
        if not answer and not (rules.delimiters or rules.needs_reasoning) and reply.closed:
            answer = find_box(reply.text)
    except TooLarge:
        return "too_large"
    return answer or ("no_answer" if reply.finished else "unfinished_reasoning")


def _ask_workers(questions: list[_Question], timeout: float) -> dict[_Question, Verdict]:
    distinct = list(dict.fromkeys(questions))
    replies = pool.map([[*question, timeout] for question in distinct], [timeout] * len(distinct)) if distinct else []
    failures: dict[object, str] = {Failure.TIMEOUT: "timeout", Failure.CRASH: "too_large"}
    return {
        question: _conclude(question, failures.get(reply, reply), remember=reply not in failures)
        for question, reply in zip(distinct, replies, strict=True)
    }


def _conclude(question: _Question, reason: str, *, remember: bool = True) -> Verdict:
    answer, gold = _shown(question.answer), " | ".join(question.golds)
    verdict = Verdict(float(reason == "correct"), reason, answer, gold)
    if remember and len(answer) + len(gold) <= CACHED_CHARS and len(question.answer) < 20:
        _verdicts[question] = verdict
        if len(_verdicts) > CACHE_ENTRIES:
            _verdicts.popitem(last=False)
    return verdict


def _shown(answer: Answer) -> str:
    return (answer[0] if len(answer) == 1 else ", ".join(dict.fromkeys(answer)))[:MAX_ANSWER_CHARS]
