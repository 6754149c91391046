"""Normalise numbers, ordinals, dates and ranges of years in lower-case text."""

import re

from rewards._reading.answers.words import NUMBER_WORDS

_CARDINALS = {word: value for word, value in NUMBER_WORDS.items() if " " not in word}
_IRREGULAR = {"one": "first", "two": "second", "three": "third", "five": "fifth", "eight": "eighth", "nine": "ninth",
              "twelve": "twelfth"}  # fmt: skip
_ORDINALS = {_IRREGULAR.get(word, re.sub("y$", "ie", word) + "th"): value for word, value in _CARDINALS.items()}
_SCALES = {"hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
_MONTHS = "january february march april may june july august september october november december".split()
_MONTH_OF = {name: at for at, month in enumerate(_MONTHS, 1) for name in (month, month[:3])} | {"sept": 9}
CUES = frozenset({*_CARDINALS, *_ORDINALS, *_SCALES})
"""A text with no digit and none of these words has no number to normalise."""

_THOUSANDS = re.compile(r"(?<![\d.,])[1-9]\d{0,2}(?:,\d{3})++(?!,?\d)")
"""Matches a number with thousands separators: `1,250`."""
_WORD = "|".join(sorted(CUES, key=len, reverse=True))
_SPELT = re.compile(rf"\b(?:{_WORD})\b(?:(?:[ -]|(?:(?<=hundred)|(?<=thousand)) and )(?:{_WORD})\b)*+")
"""Matches a run of number words: `two hundred and five`, `twenty-first`."""
_SCALED = re.compile(rf"(?<![\d.])(\d{{1,9}})(?:\.(\d{{1,2}}))? ({'|'.join(_SCALES)})\b")
"""Matches digits with a scale word: `1.5 million`."""
_SUFFIX = re.compile(r"(?<=\d)(?:st|nd|rd)\b")
_ZEROS = re.compile(r"(?<![\d.])(\d++)\.(\d*?)0++(?![\d.])")
"""Matches a decimal with trailing zeros: `2.50`."""
_MONTH = rf"(?P<month>{'|'.join(_MONTH_OF)})\b\.?"
_DAY = r"(?P<day>[0-3]?\d)(?:th)?\b"
_YEAR = r"(?: ?,? ?(?P<year>\d{3,4})\b)?"
_DATES = (
    re.compile(r"\b(?P<year>\d{4})-(?P<month>0[1-9]|1[0-2])-(?P<day>[0-3]\d)\b(?: 00:00:00)?"),
    re.compile(rf"\b{_DAY} (?:of )?{_MONTH}{_YEAR}"),
    re.compile(rf"\b{_MONTH} (?:the )?{_DAY}{_YEAR}"),
    re.compile(rf"\b{_MONTH},? (?:of )?(?P<year>\d{{4}})\b"),
)
"""These match `1776-07-04`, `4th of july, 1776`, `july 4, 1776` and `july 1776`, in that order."""
_YEARS = re.compile(r"\b(?:from )?(\d\d)(\d\d) ?(?:-|to|until|through) ?(\d\d)?(\d\d)\b(?!-)")
"""Matches a range of years: `1914-18`, `from 1914 to 1918`."""


def plain_numbers(text: str) -> str:
    """Remove thousands separators and trailing decimal zeros: `1,250.50` becomes `1250.5`."""
    text = _THOUSANDS.sub(lambda number: number[0].replace(",", ""), text)
    return _ZEROS.sub(lambda number: f"{number[1]}.{number[2]}".removesuffix("."), text)


def with_digits(text: str) -> str:
    """Write number words as digits, dates in the form `4d7m1776y`, and ranges of years in full.

    >>> [with_digits(text) for text in ("two hundred and five", "the fourth of july, 1776", "1914-18", "1.5 million")]
    ['205', 'the 4d7m1776y', '1914-1918', '1500000']
    """
    text = _SCALED.sub(
        lambda n: str(int(n[1] + (n[2] or "")) * _SCALES[n[3]] // 10 ** len(n[2] or "")), plain_numbers(text)
    )
    text = _SUFFIX.sub("th", _SPELT.sub(_number, text))
    if text.isdecimal():
        return text
    for pattern in _DATES:
        text = pattern.sub(_date, text)
    return _YEARS.sub(_years, text)


def _number(spelt: re.Match[str]) -> str:
    """Return a run of number words as digits. Words that do not form one number, such as `one two`, are unchanged."""
    words = re.findall("[a-z]+", spelt[0].replace(" and ", " "))
    total = group = 0
    room, last_scale = 100, 10**15  # the next number word and the next scale word must be below these
    for word in words:
        value = _CARDINALS.get(word, _ORDINALS.get(word))
        if value is None:
            scale = _SCALES[word]
            if scale >= last_scale or (scale == 100 and group >= 100) or (total and not group):
                return spelt[0]
            group, room = (group or 1) * scale, 100
            if scale > 100:
                total, group, last_scale = total + group, 0, scale
        elif value >= room or (not value and len(words) > 1):
            return spelt[0]
        else:
            group, room = group + value, 10 if value >= 20 else 0
    suffix = "th" if words[-1] in _ORDINALS else ""
    return spelt[0] if _ORDINALS.keys() & words[:-1] else f"{total + group}{suffix}"


def _date(date: re.Match[str]) -> str:
    day, month, year = map(date.groupdict().get, ("day", "month", "year"))
    parts = (day, "d"), (_MONTH_OF.get(month or "", month), "m"), (year, "y")
    return "".join(f"{int(number)}{mark}" for number, mark in parts if number)


def _years(years: re.Match[str]) -> str:
    """Write a range of years in full. `1998-02` ends in the next century, and becomes `1998-2002`."""
    century, first, next_century, last = years.groups()
    return f"{century}{first}-{next_century or int(century) + (last < first)}{last}"
