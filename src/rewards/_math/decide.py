"""One answer against one gold, both as text."""

import re

from .compare import Comparison
from .limits import MAX_ANSWER_CHARS, TooLarge
from .reading import read
from .scalars import Algebra
from .scan import Answer, plain
from .tokens import spelling, tokenize
from .values import Number, Several, Unparsed
from .verdict import Reason

_IDLE_SPACE = re.compile(r"(?<![0-9\s])\s++|\s++(?![0-9])")
_NUMBER_OR_LIST = re.compile(r"[1-9][0-9]{0,2}(?:,[1-9][0-9]{2})+")


def decide(answer: Answer, golds: tuple[str, ...], rel_tol: float, algebra: Algebra | None = None) -> Reason:
    """Why the answer is paid or not. Raises `NeedsAlgebra` if that is beyond the direct step."""
    comparison = Comparison(rel_tol, algebra)
    distinct = list(dict.fromkeys(answer))
    text = ", ".join(distinct)
    try:
        if len(text) > MAX_ANSWER_CHARS:
            raise TooLarge
        for gold in golds:
            if _matches(comparison, text, gold):
                return "correct"
            # Boxes side by side may also be one value spelt in several ways, or a list that has repeats.
            if len(distinct) > 1 and all(_matches(comparison, part, gold) for part in distinct):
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
            read(text.replace(",", ", ")) if _NUMBER_OR_LIST.fullmatch(text) else value
            for text, value in ((answer_text, answer), (gold_text, gold))
        )
    return comparison.match(answer, gold)


def _spelt(text: str) -> str:
    return spelling(tokenize(text))
