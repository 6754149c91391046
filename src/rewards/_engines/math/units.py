"""Recognise units, normalise their spellings, and convert between the common ones."""

from collections import Counter
from collections.abc import Sequence
from fractions import Fraction

from .values import Unit
from .vocabulary import NOT_A_UNIT, changes_a_value

MAX_UNIT_TOKENS = 24
_MAX_UNIT_WORDS = 5

_LONG_NAMES = {
    "m": "meter metre 米", "g": "gram 克", "s": "second sec 秒", "min": "minute 分钟", "h": "hour hr 小时",
    "L": "liter litre l 升",
    "in": "inch", "ft": "foot feet", "yd": "yard", "mi": "mile", "pound": "lb", "oz": "ounce", "gal": "gallon",
    "year": "yr", "day": "d", "dollar": "usd", "rad": "radian", "N": "newton", "J": "joule", "W": "watt",
    "V": "volt", "A": "amp ampere", "K": "kelvin", "Pa": "pascal", "Hz": "hertz", "mol": "mole", "angstrom": "å",
    "cal": "calorie", "person": "people", "mL": "ml", "ha": "hectare", "qt": "quart", "pt": "pint",
    "Ω": "ohm", "C": "coulomb", "F": "farad", "H": "henry", "T": "tesla", "Wb": "weber", "G": "gauss",
    "eV": "electronvolt", "erg": "erg", "dyn": "dyne", "atm": "atmosphere", "Torr": "torr", "pc": "parsec",
    "km": "千米 公里", "cm": "厘米", "mm": "毫米", "kg": "千克 公斤",
}  # fmt: skip
_PREFIXES = {"kilo": "k", "centi": "c", "milli": "m", "deci": "d", "micro": "μ", "nano": "n", "pico": "p", "mega": "M"}
_METRIC = "m g s L N J W V A K Pa Hz mol eV F C T M cal H Ω Wb S bar pc rad Bq Gy".split()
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
    *(prefix + short for prefix in ("", "G", "T", "f", *_PREFIXES.values()) for short in _METRIC),
    *"°C °F a.m. p.m. AU ly cc ha qt pt sq cu dB GB MB KB kB TB hp Nm mmHg kWh Wh".split(),
}
_SPELLED_OUT = {"day", "week", "month", "year", "pound", "dollar", *(name for name in _NAMES if len(name) > 3)}
_COMPOUNDS = {"mph": (("mi", 1), ("h", -1)), "kph": (("km", 1), ("h", -1)), "cc": (("cm", 3),)}
_POWER_BEFORE = {"square": 2, "sq": 2, "cubic": 3, "cu": 3}
_POWER_AFTER = {"squared": 2, "cubed": 3}
_FILLERS = {"of", "a", "an", "the", "to", "*", ".", "(", ")", "{", "}", "-", r"\frac"}
BARE_UNITS = {*"cm mm km dm nm kg ml mL ft yd lb lbs oz hr hrs mph kph sq Hz eV kJ kW day USD rad mol".split()}
r"""Letters that are read as a unit even outside `\text`. `mg` and `ms` are left out, as they are common products."""
_DESCRIBING = {"more", "fewer", "less"}
"""Words that are skipped before a noun, as in `5 more apples`."""

_POWERS_OF_TEN = {"T": 12, "G": 9, "M": 6, "k": 3, "d": -1, "c": -2, "m": -3, "μ": -6, "n": -9, "p": -12, "f": -15}
_DEFINITIONS = """
    in 0.0254 m, ft 12 in, yd 3 ft, mi 5280 ft, angstrom 1e-10 m, ha 10000 m^2, L 0.001 m^3,
    min 60 s, h 60 min, day 24 h, week 7 day, year 12 month,
    Hz 1 s^-1, pound 453.59237 g, oz 1/16 pound, tonne 1000 kg,
    gal 231 in^3, qt 1/4 gal, pt 1/2 qt, cent 1/100 dollar, cal 4.184 J, eV 1.602176634e-19 J,
    N 1 kg m s^-2, J 1 N m, W 1 J s^-1, Pa 1 N m^-2, C 1 A s, V 1 J C^-1, Ω 1 V A^-1, S 1 Ω^-1, F 1 C V^-1,
    Wb 1 V s, T 1 Wb m^-2, H 1 Wb A^-1, G 1e-4 T, M 1 mol L^-1, erg 1e-7 J, dyn 1e-5 N, Wh 3600 J, kWh 1000 Wh,
    bar 100000 Pa, atm 101325 Pa, Torr 1/760 atm, mmHg 1 Torr, AU 149597870700 m, ly 9460730472580800 m
"""
"""Each entry is a unit, a factor and other units. `ft 12 in` says that a foot is 12 inches."""
_SIZES = {
    prefix + short: (Fraction(10) ** power, [short]) for prefix, power in _POWERS_OF_TEN.items() for short in _METRIC
} | {name: (Fraction(size), parts) for name, size, *parts in map(str.split, _DEFINITIONS.split(","))}


def conversion(source: Unit, target: Unit) -> Fraction | None:
    """Return how many of `target` make one `source`, or `None` if they measure different things.

    >>> conversion(read_unit(["km", "/", "h"]), read_unit(["m", "/", "s"]))
    Fraction(5, 18)
    """
    ratio, left = Fraction(1), Counter[str]()
    waiting = [*source, *((name, -exponent) for name, exponent in target)]
    for name, exponent in waiting:
        if name in _SIZES:
            size, parts = _SIZES[name]
            ratio *= size**exponent
            waiting += [(base, exponent * int(power or 1)) for base, _, power in (p.partition("^") for p in parts)]
        else:
            left[name] += exponent
    return None if any(left.values()) else ratio


def is_known_unit(text: str) -> bool:
    return text in _ABBREVIATIONS or text in _NAMES or text.removesuffix("s") in _NAMES


def is_unit_name(letters: str) -> bool:
    """Whether these letters are a unit's full name, such as `meters`, with or without a capital."""
    return (letters[0].lower() + letters[1:]).removesuffix("s") in _SPELLED_OUT


def unit_of(name: str) -> Unit:
    return frozenset({(name, 1)})


def read_unit(texts: Sequence[str]) -> Unit | None:
    """Return the unit that these tokens spell, or `None` if they are not a unit.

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
        elif text in _FILLERS or (word in _DESCRIBING and at == 1 and len(texts) > 1):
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
    """Return the small integer after `^` (0 if there is none), and the position after it."""
    brace = 1 if texts[at : at + 1] == ["{"] else 0
    start = at + brace
    end = start + (2 if texts[start : start + 1] == ["-"] else 1)
    digits = "".join(texts[start:end])
    readable = len(digits) <= 2 and digits.removeprefix("-").isdecimal()
    return (int(digits) if readable else 0), end + brace


def _name(text: str) -> str | None:
    """Return a unit's standard name, or `None` if the word cannot be a unit.

    Any noun can be a unit, as in `5 apples`. One or two ASCII letters must be a known abbreviation.
    """
    if text in _ABBREVIATIONS:
        return _NAMES.get(text, text)
    word = text.lower()
    if word in NOT_A_UNIT or changes_a_value(word) or not word[:1].isalpha() or (len(word) <= 2 and word.isascii()):
        return None
    singular = word[:-2] if word.endswith(("xes", "ches", "shes", "sses")) else word.removesuffix("s")
    return _NAMES.get(word) or _NAMES.get(singular, singular)
