"""What the reader of answers needs to know of maths: its values, and the numbers and formulas in a sentence."""

import regex

from rewards._reading.answers.text import FORMULA, Candidate, Reader, plain
from rewards._reading.answers.words import FUNCTION_WORDS, NUMBER_WORDS, SCALE_WORDS, roles_in

from .reading import is_value
from .reduce import is_one_value
from .vocabulary import changes_a_value

_NUMBER = r"(?:\\?[$€£¥]|√)?\d++(?:[.,/:]\d++)*+(?:\\?%|°|[²³]|√\d++|π|!(?!\s|$))?"
_CANDIDATE = regex.compile(
    rf"""(?=[-−($\\€£¥√\dA-J]|[a-zA-Z]\ ?=)                                      # rules out most places at once
    (?: (?P<formula>(?!\$\d[\d,.]*+\ [a-z]{{2}})(?:{FORMULA}))
       | (?<![A-Za-z0-9_.,/^\\])(?:(?<![a-zA-Z])[a-zA-Z]\ ?=\ ?)?[-−(]*+{_NUMBER}(?:[a-zA-Z](?![a-zA-Z]))?
         (?:\)*\ ?(?:[-+−×÷·/^=<>≤≥≈]|\*\*?(?=\ ?[\d(])|x(?=\ \d))\ ?[-(]*+(?:{_NUMBER}|[a-z]\b))*+    # arithmetic
         (?!st\b|nd\b|rd\b|th\b|-[a-z]|[A-Za-z]{{3}})
       | (?<=(?i:option|choice)\ \(?|\*\*\(?|选项?)[A-J](?![A-Za-z])                          # an option
       | (?<=^|(?:\b(?:be|is|or)|'s)\ )[A-J](?=\.?$|,|\ or\b) | (?<=\n)[A-J](?=\)) )""",
    regex.VERBOSE,
)
_WORD_AFTER = regex.compile(r"(?:\*\*)? *((?:в )?([\p{L}\p{M}]++)(?:[²³]|/[a-z]+)?)")
_WORD_BEFORE = regex.compile(
    r"""(?rix)(?: (\b(?: (?:multiple|factor|divisor|power)\ of | divisible\ by | number\ (?:after|before)
                       | (?:half|third|quarter)\ of | (?<!(?:adds?|sums?|comes?)\ (?:\w+\ )?)up\ to
                       | nearly | almost | mod | modulo | step | part | case ))
                | ([\p{L}\p{M}]{1,20}) )[\ *$]*+"""
)
_HARMLESS = frozenset({*NUMBER_WORDS, "more", "fewer", "less", "but", "if", "not"})
_OPEN_ENDED = ("or more", "or less", "or so", "or fewer", "or thereabouts", "and a half")


def candidates(text: str) -> list[Candidate]:
    """Return each number or formula with its unit. One that a word changes, as in `over 5`, keeps that word."""
    found = []
    for match in _CANDIDATE.finditer(text):
        (start, end), value = match.span(), plain(match[0])
        if not value:
            continue
        value = value.lstrip("(") if value.count("(") > value.count(")") and not match["formula"] else value
        after = _WORD_AFTER.match(text, end)
        if after and after[2] not in FUNCTION_WORDS and not roles_in(after[2]):
            is_unit = len(after[1]) > 1 and not match["formula"] and is_value(f"{value} {after[1]}")
            if is_unit or after[2] in SCALE_WORDS or _changes(after[2]):
                value, end = f"{value} {after[1]}", after.end()
        before = _WORD_BEFORE.match(text, 0, start)
        if before and (before[1] or _changes(_last_word(before[2]))):
            value = f"{before[1] or before[2]} {value}"
        if text[end:].lstrip("*, ").startswith(_OPEN_ENDED):
            value += " or more"
        found.append(Candidate(value, start, end))
    return [one for one in found if not (one.text.isalpha() and one.text not in "ABCDEFGHIJ")] or found


def _changes(word: str) -> bool:
    return word not in _HARMLESS and changes_a_value(word.lower())


def _last_word(letters: str) -> str:
    """In a script without spaces, that is the last few letters. `多` and `余` change only a number before them."""
    return letters if letters[-1] < "\u0e00" else letters[-4:].rstrip("多余") or "-"


READER = Reader(is_value, candidates, is_one_value)
