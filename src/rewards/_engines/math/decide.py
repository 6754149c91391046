"""Decide whether an answer's text matches a gold's text, and give the reason. The question is not used here."""

import re

from rewards._reading.answers.text import Answer, plain

from .compare import Comparison
from .limits import MAX_ANSWER_CHARS, TooLarge
from .reading import read
from .reduce import one_value, reduce
from .scalars import Algebra, NeedsAlgebra
from .statements import unnamed
from .tokens import spelling, tokenize
from .values import Number, Several, Unparsed, Value, Words, is_opaque, variables

_IDLE_SPACE = re.compile(r"(?<![0-9\s])\s++|\s++(?![0-9])")
_SIZES = re.compile(r"\\(?:left|right)(?=[][()|])")
_INTEGER = re.compile(r"(-?[1-9][0-9]{0,50}|0)(?:\.0)?")
_AMBIGUOUS_COMMA = re.compile(r"(?<=[0-9]),(?=[1-9][0-9]{2})")
_PHRASE = re.compile(r"(?=.*[a-z]{3})[A-Za-z]+(?: [A-Za-z]+)+")
_TEXT_MARKS = re.compile(r"\\text\w*|[{}\\'\"]")
_APPROXIMATE = re.compile(
    r"(?:[^=≈~]{0,20}(?<![\d}]\s)(?<!\d)(?:≈|\\approx|\\simeq|\\sim)|~|(?i:about|approx\w*\.?) )\s*(?=-?[\d.])"
)
_MAX_REPEATS = 20
_DIGIT_STRING = re.compile(r"[0-9]+(?:(?:[-–][0-9]+)+|(?:/[0-9]+){2})")
_VERDICT = re.compile(
    r"(?i)[\s*]*(?:\\text\w*\{)?(yes|no|true|false)[*}]*(?:[,.;:!]| [-–—]| because| since)\s(.+)", re.DOTALL
)
_SECOND_THOUGHT = re.compile(
    r"(?i)^\W*(?:or|but|wait|actually|maybe|perhaps)\b|\b(?:yes|no|true|false)\W*$|\b(?:yes|no),"
    r"|\bor (?:maybe|not|no|yes)\b|\bsorry\b|\bI (?:can ?not|can't|do not|don't|won't|have no)\b"
)
_DECLARED = re.compile(r"(?:\\in|∈)\s*(?:\\math\w+\s*)?\{?[Zℤ]|\bintegers?\b")
_PERIOD = re.compile(r"\\pi|π|\\circ|°")


def at_a_glance(answer: Answer, golds: tuple[str, ...], rel_tol: float) -> str | None:
    """Return the verdict's reason if the texts alone settle it, whatever the question is. Otherwise return `None`."""
    if len(answer) != 1 or len(golds) != 1:
        return None
    given, wanted = _INTEGER.fullmatch(answer[0]), _INTEGER.fullmatch(golds[0])
    if given and wanted and not rel_tol:
        return "correct" if given[1] == wanted[1] else "wrong"
    return "correct" if len(answer[0]) <= MAX_ANSWER_CHARS and looks_alike(answer[0], golds[0]) else None


def decide(answer: Answer, golds: tuple[str, ...], rel_tol: float, algebra: Algebra | None = None) -> str:
    """Return the verdict's reason: "correct", "wrong", "unreadable_answer" or "too_large".

    Raises `NeedsAlgebra` if a gold needs computer algebra and `algebra` was not given.
    """
    try:
        comparison = Comparison(rel_tol, algebra)
        if any(accepts(comparison, answer, gold) for gold in golds):
            return "correct"
        return "unreadable_answer" if isinstance(read(as_text(answer)), Unparsed) else "wrong"
    except TooLarge:
        return "too_large"
    except NeedsAlgebra:
        if any(is_opaque(read(plain(gold))) for gold in golds):
            raise
        # Only the answer is unevaluated. Evaluating it was the policy's task, and a policy must not tie up a worker.
        return "wrong"


def as_text(answer: Answer) -> str:
    """Return the answer as one text, with its distinct parts joined by commas."""
    return plain(answer[0] if len(answer) == 1 else ", ".join(dict.fromkeys(answer)))


def accepts(comparison: Comparison, answer: Answer, gold_text: str) -> bool:
    """Return whether the answer is accepted for this gold."""
    if sum(map(len, set(answer))) > MAX_ANSWER_CHARS:
        raise TooLarge
    text, gold_text = as_text(answer), plain(gold_text)
    if _is_same_text(text, gold_text):
        return True
    if _DIGIT_STRING.fullmatch(gold_text):  # a gold such as `3-5` is a range, a date or a score, not arithmetic
        return False
    exact = comparison.exact()
    value, gold = value_of(exact, answer), reduce(exact, read(gold_text))
    if isinstance(gold, Words) and gold.text in ("true", "false") and (verdict := _VERDICT.fullmatch(text)):
        return read(rf"\text{{{verdict[1]}}}") == gold and not _SECOND_THOUGHT.search(verdict[2])
    if isinstance(gold, Several) and 1 < len(answer) < _MAX_REPEATS and len(answer) == len(gold.items):
        value = reduce(exact, read(plain(", ".join(answer))))  # keep repeats, as for a double root
    elif isinstance(gold, Several) and not isinstance(value, Several):  # then read `120,240` as a list too
        value = reduce(exact, read(_AMBIGUOUS_COMMA.sub(", ", text)))
    elif isinstance(value, Several) and not isinstance(gold, Several):
        gold = reduce(exact, read(_AMBIGUOUS_COMMA.sub(", ", gold_text)))
    if not isinstance(gold, Number) and (renamed := _with_golds_parameter(text, value, gold_text, gold)):
        value = reduce(exact, read(renamed))
    if comparison.match(value, gold):
        return True
    mark = _APPROXIMATE.match(gold_text)  # a gold such as `~0.83` stands for whatever rounds to it
    return bool(mark and comparison.approximate().match(unnamed(value), reduce(exact, read(gold_text[mark.end() :]))))


def value_of(exact: Comparison, answer: Answer) -> Value:
    r"""Parse and reduce an answer.

    Several boxes form a list, unless they give one value in several ways, as in `\boxed{\frac13}` or `\boxed{0.33}`.
    """
    distinct = list(dict.fromkeys(answer))
    if len(distinct) > 1:
        first, *others = forms = [reduce(exact, read(plain(part))) for part in distinct]
        if value := one_value(exact, forms):
            return value
        if all(isinstance(other, Number) and other.last_place for other in others) and one_value(
            exact, [first], others
        ):
            return first
    return reduce(exact, read(as_text(answer)))


def looks_alike(answer: str, gold: str) -> bool:
    """Return whether two texts differ only in spacing and in the sizes of brackets and fractions."""
    return answer == gold or _without_looks(answer) == _without_looks(gold)


def _without_looks(text: str) -> str:
    text = _SIZES.sub("", text.replace("\\dfrac", "\\frac")) if "\\" in text else text
    return _IDLE_SPACE.sub("", text) if " " in text else text


def _is_same_text(answer: str, gold: str) -> bool:
    """Return whether the answer is written like the gold, so that no arithmetic is needed."""
    if looks_alike(answer, gold):
        return True
    if _PHRASE.fullmatch(gold) and _TEXT_MARKS.sub("", answer).casefold().split() == gold.casefold().split():
        return True
    left, right = read(answer), read(gold)
    if isinstance(left, Unparsed) != isinstance(right, Unparsed):
        return not isinstance(right, Number) and _spelt(answer) == _spelt(gold)
    return left == right


def _with_golds_parameter(text: str, value: Value, gold_text: str, gold: Value) -> str | None:
    r"""Rename the answer's integer parameter to the gold's: `n\pi` becomes `k\pi`.

    Returns `None` unless the gold's parameter clearly ranges over all integers.
    """
    is_declared = _DECLARED.search(gold_text)
    if not is_declared and not _PERIOD.search(gold_text):
        return None
    ours, theirs = variables(value), variables(gold)
    if len(ours) != 1 or len(theirs) != 1 or ours == theirs:
        return None
    (old,), (new,) = ours, theirs
    if old not in "kmnlt" or new not in "kmnlt":
        return None
    is_multiple = re.search(rf"(?<!\w){new} (?:\\pi|\* \d+ °)|(?:\\pi|°)(?: \*)? {new}(?! \^|\w)", _spelt(gold_text))
    if not is_declared and (not is_multiple or "t" in (old, new)):
        return None
    return re.sub(rf"(\\[a-zA-Z]+|[a-zA-Z]{{3,}})|{old}", lambda found: found[1] or new, text)


def _spelt(text: str) -> str:
    return spelling(tokenize(text))
