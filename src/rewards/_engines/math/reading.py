"""Turn text into a value. Choices and answers in words are recognised here, and the rest goes to the parser."""

import functools
import re

from rewards._reading.answers.words import HEDGES, NUMBER_WORDS

from . import vocabulary
from .expressions import exact, number, over
from .limits import CACHE_ENTRIES, CACHED_CHARS, MAX_ANSWER_CHARS, TooLarge, Unreadable
from .notation import MIRRORED
from .parse_answer import parse
from .tokens import Token, spelling, tokenize
from .values import EMPTY_SET, REALS, Choice, Named, Several, Unparsed, Value, Words

_PLAIN_NUMBER = re.compile(r"(-?[0-9]{1,100})(?:\.0)?")
_PLAIN_DECIMAL = re.compile(r"[0-9]{1,50}\.[0-9]{1,50}")
_PROSE_WORD = re.compile(r" [a-z]{2,}(?= )")
_MAX_WORDS = 14
_PLAIN_FRACTION = re.compile(r"(-?)\\d?frac\{([0-9]{1,50})\}\{([1-9][0-9]{0,50})\}")
_DATE_OR_CODE = re.compile(
    r"""(?=[0-9]++(?:[-–][0-9]++)++$)(?:
        (?:.*[-–])?0[0-9].*                                             # a leading zero
      | (?:1[0-9]|20)[0-9]{2}[-–](?:1[0-9]|20)[0-9]{2}                  # years
      | [0-9]{4}(?:[-–][0-9]{1,2}){2} | (?:[0-9]{1,2}[-–]){2}[0-9]{4}   # a date
    )""",
    re.VERBOSE,
)
"""Matches digits and hyphens that are not a subtraction: `555-0123`, `1914-1918`, `2024-3-15`."""
_CHOICE = re.compile(r"(?:(?:option|choice) )?(?:\( (\w) \)|(\w) \)|(\w) [:.]|(\w)$)(?: [:.])?(?= |$)")
"""Matches an option's label in tokens that are joined by spaces: `( D )`, `D )`, `option D :`, or `D` alone."""
_SECOND_CHOICE = re.compile(
    rf"""^(?:\\or|\\and|is\ (?:not|wrong|incorrect|false))\b
      | (?:^|[^\w\ ]\ |[0-9]\ )\(\ [A-Ja-e]\ \)|^\(\ [A-Ja-e]\ \)|\ \(\ [A-J]\ \)(?!\ =)
      | (?:^|[0-9;,]\ )[A-J]\ [:)]
      | (?:^|\\or\ |,\ |/\ |(?:{"|".join(sorted(HEDGES))})\ )[A-J](?:\ [.,]|$)""",
    re.VERBOSE,
)
r"""Matches, in the tokens after an option's label, a denial or another option: `is wrong`, `\or C`, `( C )`."""
_PROSE_MARKS = frozenset({"-", "'", ".", "!", "(", ")", r"\and", r"\or"})
_QUANTIFIER = re.compile(
    r"""(?:,\ )?(?:
        (?:for\ (?:all|any|every|some(?=.*(?:integer|Z|constant)))|\\forall)
        \ (?!.*\b(?:even|odd|prime)\b)[^0-9]*(?:(?:\\ge|>)\ [01])?
      | where\ \w\ is\ (?:an?|any)\ (?:arbitrary\ )?(?:real\ )?(?:constant|number|integer)
      | (?:for\ |where\ |(?<=,\ )|(?=\())(\(\ )?\w\ \\in\ (?:\\mathbb\ )?Z(?(1)\ \))
    )$""",
    re.VERBOSE,
)
r"""Matches closing tokens that only say that a letter is arbitrary: `for all x`, `where C is a constant`, `k \in Z`."""


def read(text: str) -> Value:
    r"""Return the value of an answer. It is `Unparsed` if no rule reads the whole text. Raises `TooLarge`.

    >>> read(r"\frac{6}{8}") == read("3/4")
    True
    """
    if len(text) > MAX_ANSWER_CHARS:
        raise TooLarge
    return _remembered(text) if len(text) <= CACHED_CHARS else _read(text)


def _read(text: str) -> Value:
    if plain := _PLAIN_NUMBER.fullmatch(text):
        return exact(int(plain[1]))
    if fraction := _PLAIN_FRACTION.fullmatch(text):
        return over(exact(int(fraction[1] + fraction[2])), exact(int(fraction[3])))
    if _PLAIN_DECIMAL.fullmatch(text):
        return number(text)
    if len(text) > 2 and text[0] == text[-1] == "'" and text[1:-1].replace(".", "", 1).removeprefix("-").isdigit():
        return _read(text[1:-1])
    if _DATE_OR_CODE.fullmatch(text):
        return Unparsed(spelling(tokenize(text)))
    return _value_of(tokenize(text))


_remembered = functools.lru_cache(CACHE_ENTRIES)(_read)


def is_value(text: str) -> bool:
    """Whether a text is a number, a formula or the like, and not words. Long prose is rejected without parsing."""
    if len(text) > 80 and len(_PROSE_WORD.findall(text)) > _MAX_WORDS:
        return False
    try:
        return _is_value(read(text))
    except TooLarge:
        return False


def _is_value(value: Value) -> bool:
    if isinstance(value, Several):
        return all(map(_is_value, value.items))
    if isinstance(value, Unparsed):
        return bool(_DATE_OR_CODE.fullmatch(value.text.replace(" - ", "-")))
    return _is_value(value.value) if isinstance(value, Named) else not isinstance(value, Words)


def _value_of(tokens: list[Token], *, may_be_choice: bool = True) -> Value:
    if len(tokens) > 2 and tokens[0].text == "{" and tokens[-1].text == "}":
        inside = tokens[1:-1]  # `\mathbf{D}` leaves its braces behind
        tokens = inside if len(inside) <= 3 and not any(token.text in "{}," for token in inside) else tokens
    if whole := (may_be_choice and _choice(tokens)) or _words(tokens):
        return whole
    try:
        return parse(_without_quantifier(tokens))
    except Unreadable:
        return Unparsed(spelling(tokens))


def _choice(tokens: list[Token]) -> Choice | None:
    r"""Read an option: `(D)`, `\text{D}`, `\textbf{(D)}\ 40` or `D: some text`. A bare `D` is left as a variable."""
    if not any(token.kind in ("letter", "word") for token in tokens[:2]):
        return None
    texts = [token.text.lower() if len(token.text) > 2 and token.kind == "word" else token.text for token in tokens]
    match = _CHOICE.match(" ".join(texts[:7]))
    if not match:
        return None
    length = len(match[0].split())
    letter, rest = match[match.lastindex or 0], tokens[length:]
    in_text = any(token.in_text for token in tokens[:length])
    if not ("A" <= letter <= "J" or ("a" <= letter <= "e" and (in_text or not rest))):
        return None
    if match[4] and length == 1 and (not in_text or letter == "e"):
        return None
    if rest and (rest[0].text in ("*", "/", "^", "=", ",", "_") or (rest[0].text == "+" and not in_text)):
        return None
    if _SECOND_CHOICE.search(spelling(rest)):
        return None
    return Choice(letter.upper(), _value_of(rest, may_be_choice=False) if rest else None)


def _words(tokens: list[Token]) -> Value | None:
    """Read an answer that has only words, such as `no solution` or `twelve`. Return `None` for any other."""
    words = []
    for token in tokens:
        if token.kind == "word" or (token.kind == "letter" and len(token.text) == 1):
            words.append(token.text.lower())
        elif token.text in (r"\and", r"\or"):
            words.append(token.text[1:])
        elif token.text not in _PROSE_MARKS and not (token.text == "," and token.in_text):
            return None
    if not any(token.kind == "word" and len(token.text) > 1 for token in tokens) or tokens[0].text == "-":
        return None
    text = " ".join(words).removeprefix("the ")
    text = vocabulary.SAME_WORDS.get(text, text)
    if text in NUMBER_WORDS:
        return exact(NUMBER_WORDS[text])
    if text in vocabulary.EMPTY_SET_WORDS:
        return EMPTY_SET
    return REALS if text in vocabulary.REALS_WORDS else Words(text)


def _without_quantifier(tokens: list[Token]) -> list[Token]:
    """Drop a closing `for all x` or `k ∈ ℤ`, since a formula with that letter already implies it."""
    tail = [token.text for token in tokens[1:][-20:]]
    if {"for", "where", r"\forall", r"\in"}.isdisjoint(tail):
        return tokens
    text = " ".join(tail).replace("{ Z }", "Z")
    match = _QUANTIFIER.search(text)
    if not match or r"\or" in match[0] or vocabulary.CHANGES_A_VALUE.intersection(match[0].split()):
        return tokens
    kept = tokens[: len(tokens) - len(tail) + len(text[: match.start()].split())]
    # `2 ≤ n ≤ 7, n ∈ ℤ` is not an interval.
    return tokens if any(token.text in MIRRORED for token in kept) and "Z" in match[0] else kept
