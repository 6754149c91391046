"""Read what a question says about its answer: its formulas and quantities, a rounding, or an indefinite integral."""

import functools
import re
from collections.abc import Iterator, Sequence
from fractions import Fraction

import regex

from rewards._reading.answers.options import options_in
from rewards._reading.answers.text import FORMULA, plain
from rewards._reading.answers.words import NUMBER_WORDS

from .limits import TooLarge
from .notation import SPELT_OUT
from .reading import read
from .scalars import Rounding
from .units import is_known_unit, read_unit
from .values import Named, Quantity, Relation, Several, Symbol, Unparsed, Value, Words

MAX_QUESTION_CHARS = 8_000
"""Only the end of a longer question is read."""
_MAX_FORMULAS = 80

_DISPLAY = (
    r"\\begin\{(?:align|equation|gather|eqnarray)\w*\*?\}(?s:.*?)\\end\{(?:align|equation|gather|eqnarray)\w*\*?\}"
)
r"""Matches a displayed environment, such as `\begin{align*}...\end{align*}`."""
_FORMULAS = regex.compile(rf"{_DISPLAY}|(?<!\\)(?:{FORMULA}|\$[^$]{{1,400}}\$)")
_WORDS_IN_A_FORMULA = regex.compile(
    r"\\(?:text|mbox)\w*\s*\{[^{}]*\p{L}{3}[^{}]*\}|\\q?quad|\\(?:begin|end)\{(?:align|eq|gather)[^{}]*\}"
)
r"""Matches what separates formulas within one pair of delimiters: `\text{ and }`, `\quad`, `\begin{align}`."""
_NOTATION_WORDS = "|".join(word for word in SPELT_OUT if len(word) > 1 and word.lower() not in ("and", "or"))
_IN_PROSE = re.compile(
    rf"(?:[-+*/^()!%,=<>|{{}}_ ×÷√π²³−·–\[\]⁰⁴-⁹¹¼-¾⅐-⅞]|\d|\.(?=\d)|\\[a-zA-Z]+"
    rf"|(?<=\d)[a-z]{{3,4}}(?![a-zA-Z])|(?<![a-zA-Z'])(?:{_NOTATION_WORDS}|[a-zA-Z]{{1,2}})(?![a-zA-Z']))+"
)
"""Matches a formula that has no delimiters, such as the `3x + 2` of `Simplify 3x + 2`."""
_SHORT_WORD = re.compile(r"\b(?:is|of|to|in|as|by|if|at|be|or|on|it|an|so|we|do|If|In|a(?= *$))\b")
"""Matches a short English word that `_IN_PROSE` takes for variables."""
_LEFT_OVER = re.compile(r"^(?:[A-Za-z]{1,2}\d?\)? +)+(?=[\d(])|(?<=[\d)]) +\(?(?:[A-Za-z]{1,2}\b *)*$")
"""Matches short words of any language, and a remark's opening bracket, at either end of a match of `_IN_PROSE`."""
_TIMES = re.compile(r"(?<=\d) x (?=\d)")
_NARROW = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F) if chr(code) not in "，：？；！"} | {ord("–"): "-"}
"""Translates full-width characters to ASCII, except for the punctuation of sentences."""
_DIGIT_OR_SIGN = re.compile(r"[\d^(\\¼-¾⅐-⅞]")
_COMMAND = re.compile(r"\\[a-zA-Z]+")
_BLANK = re.compile(r"=?(?:\s|\\[,; ])*\\(?:underline|square|Box|ldots|dots)\b\{?[^{}]*\}?$")
r"""Matches a blank to fill in at the end of a formula: `= \underline{\quad}`, `= \square`."""
_QUANTITY = regex.compile(
    rf"(?i)(?<![\w.,])(?:(\d[\d,]{{0,20}}(?:\.\d+)?(?:/\d+)?|\\d?frac\{{\d+\}}\{{\d+\}})|({'|'.join(NUMBER_WORDS)})\b|an?\b)"
    r"(?:[\s$~-]|\\[,;) ]|\\(?:text|mathrm)\{)*+((?:square |cubic )?[a-zμ]+(?:(?:/| per )[a-z]+)?(?:\^\d)?)"
)
"""Matches an amount and a word that may be its unit: `3.5 km/h`, `two hours`, `a mile`."""

_MENTIONS_ROUNDING = ("nearest", "decimal", "sig", "d.p", "dp", "s.f", "after the", "小数", "有效", "精确", "整数")
_COUNT = rf"(\d{{1,2}}|{'|'.join(list(NUMBER_WORDS)[:11])}|[一两二三四五六])"
_DECIMALS = re.compile(
    rf"(?i)\b{_COUNT}\$?[ -]?(?:decimal|d\.?p\b|(?:digits?|places?) after the)|保留\s*{_COUNT}\s*位小数"
)
"""Matches a number of decimal places: `2 decimal places`, `3 d.p.`, `保留两位小数`."""
_SIGNIFICANT = re.compile(rf"(?i)\b{_COUNT}\$?[ -](?:significant|sig\.? ?fig|s\.f\b)|{_COUNT}\s*[位个]有效数字")
"""Matches a number of significant figures: `three significant figures`, `2 s.f.`"""
_NEAREST = re.compile(
    r"(?i)\bto (?:the )?nearest \$?(?:square |cubic )?([a-z-]+(?: thousandth)?|0\.0{0,12}1)"
    r"|精确到\s*\$?(0\.0{0,12}1)|保留(整数)"
)
"""Matches what to round to: `to the nearest tenth`, `精确到0.01`."""
_PLACES = {
    **dict.fromkeys("whole integer unit percent dollar degree 整数".split(), 0),
    "tenth": 1,
    "hundredth": 2,
    "cent": 2,
    "penny": 2,
    "thousandth": 3,
    "ten-thousandth": 4,
    "ten thousandth": 4,
    "ten": -1,
    "hundred": -2,
    "thousand": -3,
}
"""The number of decimal places that each word after `nearest` asks for."""
_ONLY_TOLD = re.compile(r"(?i)\b(?:when|if|is|are|was|were|been|gets?) (?:\w+ )?rounded\b|\brounds\b|(?:not|n't) round")
"""Matches rounding that is described or forbidden, and not asked for: `when rounded`, `do not round`."""
_CHINESE_COUNTS = dict(zip("一两二三四五六", (1, 2, 2, 3, 4, 5, 6), strict=True))

_INDEFINITE = re.compile(
    r"(?i)(?:\\int(?![a-z])|∫)(?!\s*(?:\\(?:no)?limits\s*)?[_^₀-₉])|anti-?derivative|indefinite integra|不定积分"
    r"|\bintegrate\b(?!.*\b(?:from|over|between)\b)"
)
r"""Matches a sign of an indefinite integral: `\int` with no limits, `antiderivative`, `integrate` with no range."""
_IS_ANOTHER_TASK = re.compile(
    r"(?i)\w\(-?[\d\\][^()]*\)\s*=|passes through|initial|\bwhose\b|\b(?:if|given|suppose)\W+(?:that\W+)?(?:int\b|∫)"
    r"|differentiate|(?<!anti)(?<!anti-)derivative of\W+(?:int\b|∫)|\{d\}\{d ?\w\}\W*int|\bis (?:an|the) anti|原函数"
)
"""Matches a question that fixes the constant (`f(0) = 1`), or only starts from an integral (`differentiate`)."""
_DIFFERENTIAL = re.compile(r"(?<![a-z])(?:d|\\mathrm\{~?d\})\s?([a-z]|\\theta)(?![a-z])")
r"""Matches `dx` or `\mathrm{d}\theta`, with the variable as a group."""
_ASKS_FOR_A_NOTATION = re.compile(
    r"decimal|fra[cç][tc]i|percent|mixed n|notation|convert|(?:standard|the) form\b|ordinary n|round"
    r"|小数|分数|科学记数|дроб|(?:evaluate|compute|calculate|simplify|what is)\W+(?:\d|d?frac)"
)
"""Matches a question in which the answer's notation may be the point: `as a decimal`, `convert`, `simplify 6/8`."""
_ENGLISH = re.compile(r"(?i)\b(?:the|is|are|of|and|what|which|find|solve|how|all|for|if)\b")
_SORTS = re.compile(r"(?i)\b(?:sort|order|arrange|rank|(?:least|small|great|large)\w* to )|排序|排列")
"""Matches a request for an order: `arrange`, `least to greatest`."""
_ABOUT_SHARES = re.compile(
    r"(?i)%|per ?cent|\b(?:rate|ratio|fraction|part|share|portion|proporti|probab|chance|likel|odds|efficien|yield"
    r"|error|interest|return|margin|discount|markup|concentrat|purity|abundan|composit|humid|accura|grade|growth"
    r"|inflation)"
)
"""Matches a word that suggests an answer in percent: `rate`, `probability`, `discount`."""
_CONVERTS = re.compile(r"(?i)convert|\bexpress\b|how many \w+ (?:are|is) (?:there )?in\b|换算|化[成为]")
"""Matches a request to convert units: `express`, `how many feet are in`."""


class Question:
    """The facts about one question. Each is worked out on first use, and shared by all the samples for it."""

    def __init__(self, text: str) -> None:
        self.text = text[-MAX_QUESTION_CHARS:]

    @functools.cached_property
    def options(self) -> dict[str, str]:
        return options_in(self.text)

    def formulas_with(self, names: set[str]) -> Iterator[Value]:
        """Yield the question's formulas and the sides of its equations.

        To save time, a formula whose text lacks a one-letter name in `names` is not parsed.
        """
        letters = {name for name in names if len(name) == 1}
        for text in self._formula_texts:
            if letters <= set(_COMMAND.sub("", text)) and (value := _read(text)):
                yield from (part for part in _with_sides(value) if not isinstance(part, Symbol))

    @functools.cached_property
    def _formula_texts(self) -> list[str]:
        texts = (text.rstrip(" ,.:;?=&_\n") for text in _formula_texts(self.text))
        return [_BLANK.sub("", text) for text in dict.fromkeys(texts) if text and not text.isalpha()][-_MAX_FORMULAS:]

    @functools.cached_property
    def quantities(self) -> list[Quantity]:
        """The amounts with units that the question gives, such as `5 km`."""
        found = _QUANTITY.findall(self.text)[-_MAX_FORMULAS:]
        values = (
            _read(rf"{digits or NUMBER_WORDS.get(word.lower(), 1)} \text{{{unit}}}") for digits, word, unit in found
        )
        return [value for value in values if isinstance(value, Quantity)]

    @functools.cached_property
    def rounding(self) -> Rounding | None:
        """The rounding that the question asks for, or `None` unless it asks for exactly one."""
        if not any(map(self.text.lower().__contains__, _MENTIONS_ROUNDING)):
            return None
        sentences = [sentence for sentence in re.split(r"(?<=[.?!])\s", self.text) if not _ONLY_TOLD.search(sentence)]
        asked = {rounding for sentence in sentences for rounding in _roundings(sentence)}
        return asked.pop() if len(asked) == 1 else None

    @functools.cached_property
    def integrates_by(self) -> str | None:
        """The variable of the indefinite integral that is asked for.

        It is `""` if the variable is not named, and `None` if no such integral is asked for.
        """
        has_cue = "\\int" in self.text or "ntegra" in self.text or "derivative" in self.text or not self.text.isascii()
        if not has_cue or not _INDEFINITE.search(self.text) or _IS_ANOTHER_TASK.search(self.text):
            return None
        names = _DIFFERENTIAL.findall(self.text)
        return names[-1] if names else ""

    def asks_to_sort(self, items: Sequence[Value]) -> bool:
        """Return whether the question gives these values and asks for them in order."""
        return bool(_SORTS.search(self.text)) and set(items) <= set(self.formulas_with(set()))

    def has_word(self, letters: str) -> bool:
        """Return whether the question uses these letters as a word of its prose, and not as variables."""
        words = re.findall(r"[A-Za-z]+", self.text)
        return letters in re.findall(r"[a-z]+", _FORMULAS.sub(" ", self.text)) and not set(letters) <= set(words)

    @functools.cached_property
    def may_ask_for_a_percentage(self) -> bool:
        """Whether the answer may be a percentage. That can be ruled out only for a question in English."""
        return bool(_ABOUT_SHARES.search(self.text)) or not self.is_english

    @functools.cached_property
    def is_english(self) -> bool:
        return bool(_ENGLISH.search(self.text))

    @functools.cached_property
    def asks_for_a_unit(self) -> bool:
        return bool(_CONVERTS.search(self.text))

    @functools.cached_property
    def asks_for_a_notation(self) -> bool:
        return bool(_ASKS_FOR_A_NOTATION.search(self.text.lower()))


question_of = functools.lru_cache(64)(Question)


def _formula_texts(text: str) -> Iterator[str]:
    """Yield each piece of a question that may be a formula, with or without delimiters."""
    for formula in _FORMULAS.findall(text):
        formula = plain(formula)
        yield formula
        pieces = _WORDS_IN_A_FORMULA.split(formula)
        if formula.startswith(("\\begin{align", "\\begin{eq", "\\begin{gather")):
            pieces = [" ".join(pieces), *(row for piece in pieces for row in piece.split("\\\\"))]
        if len(pieces) > 1:
            yield from (piece.replace("&", " ").strip() for piece in pieces)
    for line in _FORMULAS.sub("\n", text).translate(_NARROW).split("\n"):
        if not _DIGIT_OR_SIGN.search(line):
            continue
        for run in _IN_PROSE.findall(line):
            for piece in filter(_DIGIT_OR_SIGN.search, _SHORT_WORD.split(run)):
                piece = piece.strip(" ,")
                yield piece
                yield _TIMES.sub("×", _LEFT_OVER.sub("", piece))


def _read(text: str) -> Value | None:
    try:
        value = read(text)
    except TooLarge:
        return None
    return None if isinstance(value, (Unparsed, Words)) else value


def _with_sides(value: Value) -> Iterator[Value]:
    """Yield a value and its parts: the sides of a relation, the items of a list, a name and its value."""
    yield value
    if isinstance(value, Named):
        yield from _with_sides(value.value)
        yield value.name
    elif isinstance(value, (Relation, Several)):
        for part in value.operands if isinstance(value, Relation) else value.items:
            yield from _with_sides(part)


def _roundings(sentence: str) -> Iterator[Rounding]:
    """Yield each rounding that a sentence mentions."""
    in_percent = "percent" in sentence
    for words in _DECIMALS.findall(sentence):
        yield Rounding(Fraction(1, 10 ** _count("".join(words))), in_percent=in_percent)
    for words in _SIGNIFICANT.findall(sentence):
        yield Rounding(None, _count("".join(words)))
    for words in _NEAREST.findall(sentence):
        word = "".join(words).lower()
        if word[0] == "0" or word in _PLACES:
            yield Rounding(Fraction(word) if word[0] == "0" else Fraction(10) ** -_PLACES[word], in_percent=in_percent)
        elif is_known_unit(word):
            yield Rounding(Fraction(1), unit=read_unit([word]))


def _count(word: str) -> int:
    return int(word) if word.isdecimal() else _CHINESE_COUNTS.get(word) or NUMBER_WORDS.get(word.lower(), 0)
