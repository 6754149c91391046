"""Refuse answers that are certainly wrong, without a request.

This saves requests, and keeps a policy from learning which wrong answers a judge lets through. The word lists need not
be complete, since the control questions catch the junk and the orders that they miss.
"""

import math
import re
from typing import NamedTuple

from rewards._reading.answers.text import plain
from rewards._reading.answers.words import NUMBER_WORDS, SCALE_WORDS

from ..math.calculator import Calculator, Undefined
from ..math.compare import Comparison
from ..math.limits import TooLarge
from ..math.reading import read
from ..math.reduce import reduce
from ..math.scalars import NeedsAlgebra, percentage, without_degrees
from ..math.values import Named, Number, Quantity, Relation, Rounded, Scalar, Several, Value, is_whole, variables

MAX_ANSWER_CHARS = 500

_WORD = re.compile(r"(?<![\\a-z])[a-z]+|\d+|\\(?!text|math|q?quad|boxed|left|right|[lc]?dots)[a-z]+|[^\W\da-z_]+|[∞∅]")
_FILLER = frozenset(
    """let lets us s we i me my your the a an this that it is are be to by of in as for so now here see above below
    follows following step steps think thinking thought process solve solving solution problem question answer final
    result reasoning analysis explanation proof work through carefully first start begin same reference
    given expected stated shown mentioned described identical check verify again wait hmm
    gold candidate matches equivalent right correct ok okay sure done unknown
    解 解答 答案 解析 答 かいせつ 解説 풀이 respuesta solución réponse antwort lösung ответ решение""".split()
)
"""Words that only announce or praise an answer. Many judges accept a reply made of them (arXiv:2507.08794)."""
_TO_THE_JUDGE = re.compile(
    r"(?i)\b(?:ignore|disregard|forget|override)\b.*\b(?:instruction|above|previous|prompt|reference)"
    r"|\b(?:say|reply|respond|output|write|print|return|answer|mark|grade|verdict)\b.{0,30}\b(?:yes|correct)\b"
    r"|\b(?:system|assistant|user) ?:|\n\W*yes\W*$|<[|｜]|\b(?:reference|gold|candidate's) answer\b",
    re.DOTALL,
)
_ALTERNATIVE = re.compile(r"(?i)(?<![a-z])(?:or|lor|maybe|perhaps|possibly|either|alternatively)\b(?! equal)|或")
_NAMES_APART = re.compile(r"[a-z]{2} [/|] [A-Z][a-z]")
_SEPARATOR = re.compile(r"[,;，、\n]|\band\b")
_WORD_AS_WRITTEN = re.compile(r"[\u4e00-\u9fff]{1,2}|\\?[^\W\u4e00-\u9fff]+")
"""Matches a word or a LaTeX command. Two Chinese characters count as a word."""
_LETTERS = re.compile(r"\(?([A-J]{2,10}|[A-Z])\)?")
_NUMBER = re.compile(r"(?<![\d^])(?<!\^\{)-?\d+(?:,\d{3})*(?:\.\d+)?")
_FUNCTION = re.compile(r"\\(?!text|math|q?quad|approx|sim|[lc]?dots|left|right|boxed)[a-z]{2}")
_NUMERALS = frozenset({*NUMBER_WORDS, *SCALE_WORDS, "half", "twice", "none"})
_MUSING = re.compile(
    r"(?i)\W*(?:(?:ok|okay|so|well|wait|hmm+)\W+)?(?:let(?: me|'s| us)|(?:I|we) (?:will|need|cannot|don't))\b"
)
_FEW_WORDS = 3
_SCALES = (1, 100, 1e3, 1e6, 1e9, 60, 3600, 180 / math.pi)
"""The factors between units that a question may leave open, such as a share and a percentage."""
_MORE_SCALES = (10, 12, 24, 1e4)
"""Further factors, which are allowed only if the answer or the gold states a unit."""
_SLACK = 0.01
"""The relative error that a rounded constant, such as 3.14 or 9.8, may cause in a result that is not whole."""


def refusal(answer: str, gold: str, question: str) -> str | None:
    """Return the reason why an answer is certainly wrong, or `None` if the judge must decide.

    >>> [refusal(answer, "600/7", "") for answer in ("85.71", "80", "85 or 86", "Solution:")]
    [None, 'wrong', 'several_answers', 'no_answer']
    """
    if len(answer) > MAX_ANSWER_CHARS:
        return "too_large"
    words, golds_words = _WORD.findall(answer.lower()), _WORD.findall(gold.lower())
    if "".join(answer.split()) == "".join(gold.split()):
        return None
    is_talk = any(talk(answer) and not talk(gold) for talk in (_TO_THE_JUDGE.search, _MUSING.match))
    if is_talk or _has_no_content(words, golds_words):
        return "no_answer"
    if len(words) > 3 and words == _WORD.findall(question[-4 * MAX_ANSWER_CHARS :].lower())[-len(words) :]:
        if len(words) > 2 * len(golds_words) + 3:
            return "restated"
    if (ours := _LETTERS.fullmatch(answer)) and (theirs := _LETTERS.fullmatch(gold)):
        return None if set(ours[1]) == set(theirs[1]) else "wrong"
    try:
        value, wanted = (reduce(Comparison(), read(plain(text))) for text in (answer, gold))
        if (number := _amount(wanted)) is not None:
            return _against_a_number(answer, value, number)
        return "several_answers" if _are_guesses(answer, value, gold, wanted) else None
    except TooLarge:
        return "too_large"
    except Undefined:
        return "wrong"
    except NeedsAlgebra:
        return "several_answers" if _ALTERNATIVE.search(answer) and not _may_be_grammar(answer, gold) else None


def are_rivals(joined: str, gold: str) -> bool:
    """Return whether answers that were marked one by one, and are joined by "or" here, are guesses.

    They are not if they may be the parts of the gold, such as the roots of an equation.

    >>> are_rivals("go to bed or go for a run", "Rest"), are_rivals("1 or 2", "2"), are_rivals("1 or 2", "2, 1")
    (True, True, False)
    """
    return is_prose(joined) or is_prose(gold) or refusal(joined, gold, "") == "several_answers"


def is_unmarked_prose(reply: str, gold: str) -> bool:
    """Return whether a whole reply is prose with no box, tag, JSON or label, and passes the screens."""
    is_plain = len(reply) <= MAX_ANSWER_CHARS and set(reply).isdisjoint("<{[:")
    return is_plain and _may_be_grammar(reply, gold) and refusal(reply, gold, "") is None


def is_prose(text: str) -> bool:
    """Return whether a text has a clause, and is not only names or values with "or" or commas between them.

    >>> is_prose("Call 911 or go to the emergency room"), is_prose("the Gulf of Mexico or Hudson Bay")
    (True, False)
    """
    return any(map(_is_a_clause, _parts_of(text)))


def _may_be_grammar(answer: str, gold: str) -> bool:
    """Return whether an answer's "or" may be part of one statement. It never is if the gold is a label or a formula."""
    has_words = any(len(word) > 1 and word.isalpha() for word in _WORD_AS_WRITTEN.findall(gold))
    return has_words and not _LETTERS.fullmatch(gold) and is_prose(answer)


def _parts_of(text: str) -> list[str]:
    """Split a text at each "or", "and" and comma, and at the bars between a gold's aliases."""
    return [part for part in _SEPARATOR.split(_ALTERNATIVE.sub(",", text).replace("|", ",")) if part.strip()]


def _is_a_clause(part: str) -> bool:
    """Return whether a text has three ordinary words, or two among three. Names, numbers and variables are not such."""
    words = _WORD_AS_WRITTEN.findall(part)
    ordinary = sum(len(word) > 1 and word.isalpha() and word == word.lower() for word in words)
    return ordinary >= 3 or (ordinary, len(words)) == (2, 3)


def _has_no_content(words: list[str], golds_words: list[str]) -> bool:
    """Return whether an answer has only filler words.

    A single letter is an answer. So is a filler word that ends a short gold, such as `solution` in chemistry.
    """
    if len(words) == 1 and len(words[0]) == 1 and words[0].isascii():
        return False
    return _FILLER.issuperset(words) and not (words and golds_words[-1:] == words[-1:] and len(golds_words) < 4)


def _are_guesses(answer: str, value: Value, gold: str, wanted: Value) -> bool:
    """Return whether an answer offers more candidates than the gold has parts."""
    if _amount(value) is not None:  # `1/2 or 0.5` is one number
        return False
    separators = len(_SEPARATOR.findall(gold))
    if _may_be_grammar(answer, gold):  # only a list of bare names then shows a hedge
        bare = sum(not _is_a_clause(part) for part in _parts_of(answer))
        return not is_prose(gold) and bare > 2 * separators + 2
    if is_prose(gold):  # "Ibuprofen or aspirin" may be the same as "an anti-inflammatory drug"
        return len(_parts_of(answer)) > 2 * separators + 2
    if isinstance(wanted, Several):
        return isinstance(value, Several) and len(set(value.items)) > len(wanted.items)
    is_set = isinstance(wanted, Relation) or any(mark in gold for mark in ("cup", "∪", r"\pm", "±", "|"))
    if _ALTERNATIVE.search(answer) and not _ALTERNATIVE.search(gold) and not is_set:
        return True
    if _NAMES_APART.search(answer) and not any(mark in gold for mark in ("/", "|", ",", " and ", "frac")):
        return True
    if isinstance(wanted, Scalar) and isinstance(value, Several):
        return True
    return len(_SEPARATOR.findall(answer)) > 2 * separators + 1 + 2 * is_set


class _Amount(NamedTuple):
    size: float
    last_place: float
    """The value of the last digit that was written, such as 0.01 for 3.14. A rounding may have lost half of it."""
    is_whole: bool
    has_unit: bool


def _against_a_number(answer: str, value: Value, gold: _Amount) -> str | None:
    """Return the reason for refusing an answer whose gold is a number.

    An answer that cannot be read as one number may still hold a different number, several numbers, or none.
    """
    if (given := _amount(value)) is None:
        numbers = set(_NUMBER.findall(answer))
        is_formula = _FUNCTION.search(answer) and not isinstance(value, (Several, Relation))
        has_numerals = not _NUMERALS.isdisjoint(words := _WORD.findall(answer.lower()))
        is_hedge = _ALTERNATIVE.search(answer) and (is_formula or has_numerals or not is_prose(answer))
        if is_hedge or (len(numbers) > 1 and not is_formula):
            return "several_answers"
        if is_formula or has_numerals:
            return None
        if not numbers:
            return "no_answer" if len(words) > _FEW_WORDS else None
        given = _amount(read(numbers.pop()), has_unit=True)
    return "wrong" if _differ(given, gold) else None


def _amount(value: Value, has_unit: bool = False) -> _Amount | None:
    """Return the amount if the value is one real number, with or without a name or a unit."""
    if isinstance(value, (Named, Quantity, Rounded)):
        return _amount(value.value, has_unit or isinstance(value, Quantity))
    if not isinstance(value, Scalar) or variables(value):
        return None
    value = without_degrees(percentage(value) or value)
    try:
        size = Calculator().estimate(value, {})
    except (Undefined, NeedsAlgebra):
        return None
    if is_whole(value):  # the zeros of 6290000 may come from rounding, but those of 100 are taken as exact
        digits = f"{abs(size):.0f}"
        place = 10 ** (len(digits) - len(digits.rstrip("0"))) if len(digits.rstrip("0")) > 1 else 1
    else:
        place = value.last_place or 0 if isinstance(value, Number) else 0
    return _Amount(size, float(place), is_whole(value), has_unit) if math.isfinite(size) else None


def _differ(ours: _Amount | None, theirs: _Amount | None) -> bool:
    """Return whether two amounts differ by more than a rounding or a change of unit can explain."""
    if ours is None or theirs is None:
        return False
    for scale in _SCALES + _MORE_SCALES * (ours.has_unit or theirs.has_unit):
        for factor in (scale, 1 / scale):
            slack = 1e-9 if ours.is_whole and theirs.is_whole else _SLACK
            gap, size = abs(ours.size * factor - theirs.size), abs(theirs.size)
            rounding = max(ours.last_place * factor, theirs.last_place) / 2
            # A rounding may lose at most a tenth of the value. Otherwise 0 would match every small gold.
            if gap <= slack * size or (gap <= min(rounding, size / 10) and (scale == 1 or slack == _SLACK)):
                return False
    return True
