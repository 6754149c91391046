"""One answer against one gold, both as text."""

import re

from .compare import Comparison
from .limits import MAX_ANSWER_CHARS, TooLarge
from .prose import plain
from .reading import read
from .scalars import Algebra, NeedsAlgebra
from .scan import Answer
from .tokens import spelling, tokenize
from .values import Number, Scalar, Several, Unparsed, is_opaque
from .verdict import Reason

_IDLE_SPACE = re.compile(r"(?<![0-9\s])\s++|\s++(?![0-9])")
_AMBIGUOUS_COMMA = re.compile(r"(?<=[0-9]),(?=[1-9][0-9]{2})")


def decide(answer: Answer, golds: tuple[str, ...], rel_tol: float, algebra: Algebra | None = None) -> Reason:
    """Why the answer is paid or not. Raises `NeedsAlgebra` if that is beyond the direct step."""
    try:
        return _decide(Comparison(rel_tol, algebra), answer, golds)
    except NeedsAlgebra:
        if any(is_opaque(read(plain(gold))) for gold in golds):
            raise
        return "wrong"  # the work is the answer's own to do, so no policy can keep a worker busy


def _decide(comparison: Comparison, answer: Answer, golds: tuple[str, ...]) -> Reason:
    distinct = list(dict.fromkeys(answer))
    text = ", ".join(distinct)
    try:
        if len(text) > MAX_ANSWER_CHARS:
            raise TooLarge
        for gold in golds:
            if _matches(comparison, text, gold):
                return "correct"
            # Boxes side by side may also be one value spelt in several ways, or a list that has repeats.
            if len(distinct) > 1 and _matches(comparison, distinct[0], gold):
                if all(_matches(comparison, part, gold) or _rounds(comparison, part, gold) for part in distinct[1:]):
                    return "correct"
            if len(distinct) < len(answer) < 20 and _matches(comparison, ", ".join(answer), gold):
                return "correct"
        return "unreadable_answer" if isinstance(read(plain(text)), Unparsed) else "wrong"
    except TooLarge:
        return "too_large"


def _matches(comparison: Comparison, answer_text: str, gold_text: str) -> bool:
    if answer_text == gold_text or _IDLE_SPACE.sub("", answer_text) == _IDLE_SPACE.sub("", gold_text):
        return True
    answer_text, gold_text = plain(answer_text), plain(gold_text)
    answer, gold = read(answer_text), read(gold_text)
    if isinstance(answer, Unparsed) or isinstance(gold, Unparsed):
        return answer == gold or (not isinstance(gold, Number) and _spelt(answer_text) == _spelt(gold_text))
    if isinstance(answer, Several) != isinstance(gold, Several):  # against a list, `120,240` is one too
        answer, gold = (
            value if isinstance(value, Several) else read(_AMBIGUOUS_COMMA.sub(", ", text))
            for text, value in ((answer_text, answer), (gold_text, gold))
        )
    return comparison.match(answer, gold)


def _rounds(comparison: Comparison, text: str, gold_text: str) -> bool:
    r"""Whether this is the `0.33` of `\boxed{\frac13} (or 0.33)`."""
    rounded, gold = read(text), read(gold_text)
    if not isinstance(rounded, Number) or rounded.last_place is None:
        return False
    return isinstance(gold, Scalar) and comparison.scalars.approximates(rounded, gold)


def _spelt(text: str) -> str:
    return spelling(tokenize(text))
