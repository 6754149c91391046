"""Units: which words are one, and when two spellings are the same. Units are compared, never converted."""

from collections import Counter
from collections.abc import Sequence

from .values import Unit
from .vocabulary import NOT_A_UNIT

MAX_UNIT_TOKENS = 24
_MAX_UNIT_WORDS = 5

_LONG_NAMES = {
    "m": "meter metre", "g": "gram", "s": "second sec", "min": "minute", "h": "hour hr", "L": "liter litre l",
    "in": "inch", "ft": "foot feet", "yd": "yard", "mi": "mile", "pound": "lb", "oz": "ounce", "gal": "gallon",
    "year": "yr", "day": "d", "dollar": "usd", "rad": "radian", "N": "newton", "J": "joule", "W": "watt",
    "V": "volt", "A": "amp ampere", "K": "kelvin", "Pa": "pascal", "Hz": "hertz", "mol": "mole", "angstrom": "å",
    "cal": "calorie", "person": "people", "mL": "ml",
}  # fmt: skip
_PREFIXES = {"kilo": "k", "centi": "c", "milli": "m", "deci": "d", "micro": "μ", "nano": "n", "pico": "p", "mega": "M"}
_METRIC = "m g s L N J W V A K Pa Hz mol eV F C T M cal".split()
_NAMES = {name: short for short, names in _LONG_NAMES.items() for name in names.split()}
_NAMES |= {
    prefix + name: letter + short
    for name, short in _NAMES.items()
    for prefix, letter in _PREFIXES.items()
    if short in _METRIC and len(name) > 2
}
_ABBREVIATIONS = {
    *_LONG_NAMES,
    *(name for name in _NAMES if len(name) <= 2),
    *(prefix + short for prefix in ("", "G", *_PREFIXES.values()) for short in _METRIC),
    *"°C °F a.m. p.m. AU pc ly cc ha qt pt sq cu dB Wb H mH GB MB KB kB TB hp Nm Bq".split(),
}
_SPELLED_OUT = {"day", "week", "month", "year", "pound", "dollar", *(name for name in _NAMES if len(name) > 3)}
_COMPOUNDS = {"mph": (("mi", 1), ("h", -1)), "kph": (("km", 1), ("h", -1)), "cc": (("cm", 3),)}
_POWER_BEFORE = {"square": 2, "sq": 2, "cubic": 3, "cu": 3}
_POWER_AFTER = {"squared": 2, "cubed": 3}
_FILLERS = {"of", "a", "an", "the", "to", "*", ".", "(", ")", "{", "}", "-", r"\frac"}
_BARE = {*"cm mm km dm nm kg ml mL ft yd lb lbs oz hr hrs mph kph sq Hz eV kJ kW day USD rad mol".split()}
"""Safe to take for units even outside `\\text`. Not so `mg` or `ms`, which are common products."""


def is_bare_unit(letters: str) -> bool:
    return letters in _BARE


def is_unit_name(letters: str) -> bool:
    """Whether this is a unit spelled out as a word, with or without a capital."""
    return (letters[0].lower() + letters[1:]).removesuffix("s") in _SPELLED_OUT


def unit_of(*names: str) -> Unit:
    return frozenset((name, 1) for name in names)


def read_unit(texts: Sequence[str]) -> Unit | None:
    """The unit that these tokens spell, or `None` if they are anything else.

    >>> read_unit(["meters", "per", "second", "squared"]) == read_unit("m / s ^ 2".split())
    True
    """
    factors: list[tuple[str, int]] = []
    sign = power = 1
    at = 0
    while at < len(texts):
        text = texts[at].removeprefix("\\") if texts[at] in (r"\min", r"\sec") else texts[at]
        word = text.lower()
        at += 1
        if word in ("/", "per") or (word == "{" and factors):
            sign = -1
        elif text in _FILLERS:
            continue
        elif word in _POWER_BEFORE and at < len(texts):
            power = _POWER_BEFORE[word]
        elif factors and (word == "^" or word in _POWER_AFTER):
            exponent, at = _exponent(texts, at) if word == "^" else (_POWER_AFTER[word], at)
            if not exponent:
                return None
            factors[-1] = (factors[-1][0], factors[-1][1] * exponent)
        elif word in _COMPOUNDS:
            factors += [(name, sign * exponent) for name, exponent in _COMPOUNDS[word]]
        elif name := _name(text):
            factors.append((name, sign * power))
            power = 1
        else:
            return None
    exponents: Counter[str] = Counter()
    for name, exponent in factors:
        exponents[name] += exponent
    return frozenset(exponents.items()) if 0 < len(factors) <= _MAX_UNIT_WORDS else None


def _exponent(texts: Sequence[str], at: int) -> tuple[int, int]:
    """A small integer after `^` (0 if there is none), and where it ends."""
    braced = texts[at : at + 1] == ["{"]
    end = at + braced + (2 if texts[at + braced : at + braced + 1] == ["-"] else 1)
    digits = "".join(texts[at + braced : end])
    readable = len(digits) <= 2 and digits.removeprefix("-").isdecimal()
    return (int(digits) if readable else 0), end + braced


def _name(text: str) -> str | None:
    """The one name of a unit. Any noun can be a unit, as in `5 apples`, but not any pair of letters."""
    if text in _ABBREVIATIONS:
        return _NAMES.get(text, text)
    word = text.lower()
    if word in NOT_A_UNIT or word in _POWER_AFTER or not word.isalpha() or (len(word) <= 2 and word.isascii()):
        return None
    singular = word[:-2] if word.endswith(("xes", "ches", "shes", "sses")) else word.removesuffix("s")
    return _NAMES.get(word) or _NAMES.get(singular, singular)
