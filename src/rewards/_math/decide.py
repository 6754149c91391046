"""One answer against one gold, both as text."""

import re

from .compare import Comparison
from .limits import MAX_ANSWER_CHARS, TooLarge
from .prose import plain
from .reading import read
from .reduce import one_value, reduce
from .scalars import Algebra, NeedsAlgebra
from .scan import Answer
from .tokens import spelling, tokenize
from .values import Number, Several, Unparsed, Value, is_opaque

_IDLE_SPACE = re.compile(r"(?<![0-9\s])\s++|\s++(?![0-9])")
_AMBIGUOUS_COMMA = re.compile(r"(?<=[0-9]),(?=[1-9][0-9]{2})")
_MAX_REPEATS = 20


def decide(answer: Answer, golds: tuple[str, ...], rel_tol: float, algebra: Algebra | None = None) -> str:
    """Why the answer is paid or not. Raises `NeedsAlgebra` if that is beyond the direct step."""
    text = ", ".join(dict.fromkeys(answer))
    try:
        if len(text) > MAX_ANSWER_CHARS:
            raise TooLarge
        if any(_is_same_text(text, gold) for gold in golds):
            return "correct"
        exact, comparison = Comparison(0.0, algebra), Comparison(rel_tol, algebra)
        value = _value_of(exact, answer)
        for gold in golds:
            if _matches(exact, comparison, value, answer, plain(gold)):
                return "correct"
        return "unreadable_answer" if isinstance(value, Unparsed) else "wrong"
    except TooLarge:
        return "too_large"
    except NeedsAlgebra:
        if any(is_opaque(read(plain(gold))) for gold in golds):
            raise
        return "wrong"  # the work is the answer's own to do, so no policy can keep a worker busy


def _is_same_text(answer: str, gold: str) -> bool:
    """What is written like the gold needs no arithmetic."""
    if answer == gold or _IDLE_SPACE.sub("", answer) == _IDLE_SPACE.sub("", gold):
        return True
    answer, gold = plain(answer), plain(gold)
    left, right = read(answer), read(gold)
    if isinstance(left, Unparsed) != isinstance(right, Unparsed):
        return not isinstance(right, Number) and _spelt(answer) == _spelt(gold)
    return left == right


def _value_of(exact: Comparison, answer: Answer) -> Value:
    r"""Boxes side by side are a list, unless they give one value in several ways: `\boxed{\frac13} (or 0.33)`."""
    distinct = list(dict.fromkeys(answer))
    if len(distinct) > 1:
        first, *others = forms = [reduce(exact, read(plain(part))) for part in distinct]
        if value := one_value(exact, forms):
            return value
        if all(map(_is_decimal, others)) and (value := one_value(exact, [first], others)):
            return first
    return reduce(exact, read(plain(", ".join(distinct))))


def _matches(exact: Comparison, comparison: Comparison, value: Value, answer: Answer, gold_text: str) -> bool:
    gold = reduce(exact, read(gold_text))
    if isinstance(gold, Several) and 1 < len(answer) < _MAX_REPEATS and len(answer) == len(gold.items):
        value = reduce(exact, read(plain(", ".join(answer))))  # a double root, say
    elif isinstance(gold, Several) and not isinstance(value, Several):  # against a list, `120,240` is one too
        value = reduce(exact, read(_AMBIGUOUS_COMMA.sub(", ", plain(", ".join(dict.fromkeys(answer))))))
    elif isinstance(value, Several) and not isinstance(gold, Several):
        gold = reduce(exact, read(_AMBIGUOUS_COMMA.sub(", ", gold_text)))
    return comparison.match(value, gold)


def _is_decimal(value: Value) -> bool:
    return isinstance(value, Number) and value.last_place is not None


def _spelt(text: str) -> str:
    return spelling(tokenize(text))
