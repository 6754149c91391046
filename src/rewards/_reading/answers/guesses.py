"""Tell several guesses, which are one list, from an answer and its correction."""

import regex

from .languages import joined, words_of
from .sentences import sentence_at
from .text import Answer, Reader, plain
from .vocabulary import CORRECTIONS, HEDGES

_NAME = regex.compile(r"(?r)(?<![-+*/^\\\w]|[-+*/^]\s)(?:\\[a-z]+|[A-Za-z]{1,3})(?:_\{?\w+\}?)?(?:\(\w\))?\s*=\s*")
_DECORATION = (
    r"[\s$*~{}]|\\[][(),:;!\s\\$%]|\\(?:q?quad|text\w*|mathrm|mbox|displaystyle|circ)\b"
    r"|\\hspace\{[^{}]*\}|\^\{?[23]?|[%°]"
)
_SILENT = regex.compile(rf"\n[ \t]*[-•] |\((?:[1-9a-d]|[iI]{{1,3}})\)|\\boxed|{_DECORATION}")
_PIECES = regex.compile(r"\\?[^\W\d_]+|\.\.\.|\S")
_ALTERNATIVES = HEDGES | {"or", r"\lor", "otherwise", "vs", *words_of("ors")}
_OR = regex.compile(rf"\bor\b|{joined('ors')}")
_SEPARATORS = frozenset({",", ";", "/", "|", "&", "and", "，", "、", "和"})
_IDLE = _SEPARATORS | {"(", ")", "...", "as", "well", "also"}
_MAX_PIECES = 12

_UNIT = rf"(?:(?:{_DECORATION})*+(?!{_OR.pattern}|and\b)[a-z]++){{0,2}}?"
_OFFER = regex.compile(
    rf"""(?P<unit>{_UNIT})(?:{_DECORATION}|[-,;(.—]|and/)*+(?i:{_OR.pattern}|(?:maybe|perhaps|possibly|alternatively)\b)
        (?:[\s,{{}}]|\\[,;\ ]|\\q?quad|(?:{"|".join(sorted(HEDGES))}|also|even|it|is|be|about|the\ answer)\b)*+
      | (?:{_DECORATION})*+(?:,\ |,?\ ?and\ (?:also\ )?)(?=\$?-?[0-9][0-9./]*\$?(?:[.,]\s|\.?$|\ or\b))
      | \ *\n(?=-?[0-9]+\ *(?:\n|$))""",
    regex.VERBOSE,
)
_OFFER_BEFORE = regex.compile(
    rf"""(?r)(?:(?P<guess>\$[^$\n]+\$|\\\((?:[^\\]|\\[^()])+\\\)
                |(?<![\w.,/^{{}}\\]|[-+*/×]\ ?)(?:-?\d+(?:[.,/]\d+)*%?|[A-J]))
             |<answer>(?P<guess>[^<>]+)</answer>)
        (?:\ (?P<unit>[a-z]{{2,}}))?(?:{_DECORATION}|[,(，])*(?:{_OR.pattern})(?:\ (?:{"|".join(sorted(HEDGES))}))?
        (?:[a-z]\ ?=|{_DECORATION})*""",
    regex.VERBOSE,
)
_UNIT_AFTER = regex.compile(r"(?:[\s$]|\\[),;]|\\text\{|\\(?=%))*+(%|[a-z]{2,})")
_WORD = regex.compile(r"(?<![\\a-z])[a-z]{2,}")
_OPTION = regex.compile(r"\(?[A-J](?:[).:]|$)")
_NEXT_OPTION = regex.compile(r"\.?[ \r]*\n[ *-]*\(?([A-J])(?:[).:](?![^\n]*\b(?:is|are|wrong|incorrect)\b)|\s*$|\n)")
_FIRST_VALUE = regex.compile(r"(?:-?\.?[0-9]|-?\\(?:d?frac|sqrt|pi))(?:[^\s$,.)\\]|[.,][0-9]|\\[a-z%])*+")


def name_before(text: str, start: int, end: int) -> str:
    """The `x = ` that leads up to a box."""
    name = _NAME.match(text, max(start, end - 24), end)
    return name[0] if name else ""


def joins(gap: str) -> bool:
    """Whether the text between two boxes, less any name of the second, makes them one list."""
    pieces = _PIECES.findall(_SILENT.sub(" ", gap).lower())
    if len(pieces) > _MAX_PIECES or CORRECTIONS.intersection(pieces):
        return False
    ends = [at for at, piece in enumerate(pieces) if piece in ".!?:。"]
    if ends and pieces != ["."]:  # a new sentence is a correction, unless it only goes on guessing
        return pieces[ends[0] + 1 : ends[0] + 2] in (["or"], ["alternatively"]) and len(ends) == 1
    if ends or _ALTERNATIVES.intersection(pieces):
        return True
    # Nothing may be said but the first box's unit, as in `\boxed{4} cm and \boxed{5} cm`.
    unit = next((at for at, piece in enumerate(pieces[:3]) if piece in _SEPARATORS), 0)
    return all(map(str.isalpha, pieces[:unit])) and _IDLE.issuperset(pieces[unit:])


def guess_before(text: str, start: int, end: int) -> Answer:
    r"""The `4` of `4 or \boxed{5}`, unless the box then says it again in another unit."""
    near = max(0, start - 80)
    if not _OR.search(text, max(0, start - 30), start):
        return ()
    offer = _OFFER_BEFORE.match(text, near, start)
    if not offer:
        return ()
    unit = _UNIT_AFTER.match(text, end)
    if (unit[1] if unit else None) != offer["unit"] and (offer["unit"] or (unit and unit[1] == "%")):
        return ()
    return (plain(offer["guess"]),)


def guess_after(text: str, end: int, answer: str, reader: Reader) -> Answer:
    r"""The `6` of `\boxed{4} or 6`, or the next line of a list of options."""
    if (label := _NEXT_OPTION.match(text, end)) and _OPTION.match(answer) and label[1] != answer.lstrip("(")[0]:
        return (label[1],)
    offer = _OFFER.match(text, end, end + 200) if len(text) - end > 1 else None
    if not offer:
        return ()
    guess = sentence_at(text, offer.end())[0]
    guess = guess.removesuffix(")").strip("$") if guess.count(")") > guess.count("(") else guess.strip("$")
    own_unit, its_words = (_WORD.findall(part) for part in (offer["unit"] or "", guess))
    if own_unit and its_words and own_unit[-1] not in its_words:
        return ()  # `5 hours, or 300 minutes` says it again in another unit
    if guess.isalpha() or reader.is_value(guess):
        return (guess,)
    first = _FIRST_VALUE.match(guess)
    return (first[0],) if first else ()
