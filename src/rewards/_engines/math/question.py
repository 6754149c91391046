"""What a question says about its answer: its formulas and quantities, a rounding, an integral."""

import functools
import re
from collections.abc import Iterator, Sequence
from fractions import Fraction

import regex

from rewards._reading.answers.options import options_in
from rewards._reading.answers.text import FORMULA, TooLarge, plain
from rewards._reading.answers.words import NUMBER_WORDS

from .notation import SPELT_OUT
from .reading import read
from .scalars import Rounding
from .units import is_known_unit, read_unit
from .values import Named, Quantity, Relation, Several, Symbol, Unparsed, Value, Words

MAX_QUESTION_CHARS = 8_000
"""Of a longer one, only the end is read."""
_MAX_FORMULAS = 80

_DISPLAY = (
    r"\\begin\{(?:align|equation|gather|eqnarray)\w*\*?\}(?s:.*?)\\end\{(?:align|equation|gather|eqnarray)\w*\*?\}"
)
_FORMULAS = regex.compile(rf"{_DISPLAY}|(?<!\\)(?:{FORMULA}|\$[^$]{{1,400}}\$)")
_WORDS_IN_A_FORMULA = regex.compile(
    r"\\(?:text|mbox)\w*\s*\{[^{}]*\p{L}{3}[^{}]*\}|\\q?quad|\\(?:begin|end)\{(?:align|eq|gather)[^{}]*\}"
)
_NOTATION_WORDS = "|".join(word for word in SPELT_OUT if len(word) > 1 and word.lower() not in ("and", "or"))
_IN_PROSE = re.compile(
    rf"(?:[-+*/^()!%,=<>|{{}}_ ×÷√π²³−·–\[\]⁰⁴-⁹¹¼-¾⅐-⅞]|\d|\.(?=\d)|\\[a-zA-Z]+"
    rf"|(?<=\d)[a-z]{{3,4}}(?![a-zA-Z])|(?<![a-zA-Z'])(?:{_NOTATION_WORDS}|[a-zA-Z]{{1,2}})(?![a-zA-Z']))+"
)
"""A formula that has no delimiters."""
_SHORT_WORD = re.compile(r"\b(?:is|of|to|in|as|by|if|at|be|or|on|it|an|so|we|do|If|In|a(?= *$))\b")
_LEFT_OVER = re.compile(r"^(?:[A-Za-z]{1,2}\d?\)? +)+(?=[\d(])|(?<=[\d)]) +\(?(?:[A-Za-z]{1,2}\b *)*$")
"""Short words of any language, and the bracket of a remark, at either end of such a formula."""
_TIMES = re.compile(r"(?<=\d) x (?=\d)")
_NARROW = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F) if chr(code) not in "，：？；！"} | {ord("–"): "-"}
_DIGIT_OR_SIGN = re.compile(r"[\d^(\\¼-¾⅐-⅞]")
_COMMAND = re.compile(r"\\[a-zA-Z]+")
_BLANK = re.compile(r"=?(?:\s|\\[,; ])*\\(?:underline|square|Box|ldots|dots)\b\{?[^{}]*\}?$")
_QUANTITY = regex.compile(
    rf"(?i)(?<![\w.,])(?:(\d[\d,]{{0,20}}(?:\.\d+)?(?:/\d+)?|\\d?frac\{{\d+\}}\{{\d+\}})|({'|'.join(NUMBER_WORDS)})\b|an?\b)"
    r"(?:[\s$~-]|\\[,;) ]|\\(?:text|mathrm)\{)*+((?:square |cubic )?[a-zμ]+(?:(?:/| per )[a-z]+)?(?:\^\d)?)"
)

_MENTIONS_ROUNDING = ("nearest", "decimal", "sig", "d.p", "dp", "s.f", "after the", "小数", "有效", "精确", "整数")
_COUNT = rf"(\d{{1,2}}|{'|'.join(list(NUMBER_WORDS)[:11])}|[一两二三四五六])"
_DECIMALS = re.compile(
    rf"(?i)\b{_COUNT}\$?[ -]?(?:decimal|d\.?p\b|(?:digits?|places?) after the)|保留\s*{_COUNT}\s*位小数"
)
_SIGNIFICANT = re.compile(rf"(?i)\b{_COUNT}\$?[ -](?:significant|sig\.? ?fig|s\.f\b)|{_COUNT}\s*[位个]有效数字")
_NEAREST = re.compile(
    r"(?i)\bto (?:the )?nearest \$?(?:square |cubic )?([a-z-]+(?: thousandth)?|0\.0{0,12}1)"
    r"|精确到\s*\$?(0\.0{0,12}1)|保留(整数)"
)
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
_ONLY_TOLD = re.compile(r"(?i)\b(?:when|if|is|are|was|were|been|gets?) (?:\w+ )?rounded\b|\brounds\b|(?:not|n't) round")
_CHINESE_COUNTS = dict(zip("一两二三四五六", (1, 2, 2, 3, 4, 5, 6), strict=True))

_INDEFINITE = re.compile(
    r"(?i)(?:\\int(?![a-z])|∫)(?!\s*(?:\\(?:no)?limits\s*)?[_^₀-₉])|anti-?derivative|indefinite integra|不定积分"
    r"|\bintegrate\b(?!.*\b(?:from|over|between)\b)"
)
_IS_ANOTHER_TASK = re.compile(
    r"(?i)\w\(-?[\d\\][^()]*\)\s*=|passes through|initial|\bwhose\b|\b(?:if|given|suppose)\W+(?:that\W+)?(?:int\b|∫)"
    r"|differentiate|(?<!anti)(?<!anti-)derivative of\W+(?:int\b|∫)|\{d\}\{d ?\w\}\W*int|\bis (?:an|the) anti|原函数"
)
"""One that fixes the constant, or that only starts from an integral."""
_DIFFERENTIAL = re.compile(r"(?<![a-z])(?:d|\\mathrm\{~?d\})\s?([a-z]|\\theta)(?![a-z])")
_ASKS_FOR_A_NOTATION = re.compile(
    r"decimal|fra[cç][tc]i|percent|mixed n|notation|convert|(?:standard|the) form\b|ordinary n|round"
    r"|小数|分数|科学记数|дроб|(?:evaluate|compute|calculate|simplify|what is)\W+(?:\d|d?frac)"
)
_ENGLISH = re.compile(r"(?i)\b(?:the|is|are|of|and|what|which|find|solve|how|all|for|if)\b")
_SORTS = re.compile(r"(?i)\b(?:sort|order|arrange|rank|(?:least|small|great|large)\w* to )|排序|排列")
_ABOUT_SHARES = re.compile(
    r"(?i)%|per ?cent|\b(?:rate|ratio|fraction|part|share|portion|proporti|probab|chance|likel|odds|efficien|yield"
    r"|error|interest|return|margin|discount|markup|concentrat|purity|abundan|composit|humid|accura|grade|growth"
    r"|inflation)"
)
_CONVERTS = re.compile(r"(?i)convert|\bexpress\b|how many \w+ (?:are|is) (?:there )?in\b|换算|化[成为]")


class Question:
    """Each part is read when it is first asked for, and once for a whole group."""

    def __init__(self, text: str) -> None:
        self.text = text[-MAX_QUESTION_CHARS:]

    @functools.cached_property
    def options(self) -> dict[str, str]:
        return options_in(self.text)

    def formulas_with(self, names: set[str]) -> Iterator[Value]:
        """Its formulas, and the sides of its equations. Those that plainly lack one of these names are not parsed."""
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
        found = _QUANTITY.findall(self.text)[-_MAX_FORMULAS:]
        values = (
            _read(rf"{digits or NUMBER_WORDS.get(word.lower(), 1)} \text{{{unit}}}") for digits, word, unit in found
        )
        return [value for value in values if isinstance(value, Quantity)]

    @functools.cached_property
    def rounding(self) -> Rounding | None:
        """The one rounding that it asks for."""
        if not any(map(self.text.lower().__contains__, _MENTIONS_ROUNDING)):
            return None
        sentences = [sentence for sentence in re.split(r"(?<=[.?!])\s", self.text) if not _ONLY_TOLD.search(sentence)]
        asked = {rounding for sentence in sentences for rounding in _roundings(sentence)}
        return asked.pop() if len(asked) == 1 else None

    @functools.cached_property
    def integrates_by(self) -> str | None:
        """The variable of the indefinite integral that it asks for; empty if that is not named."""
        may = "\\int" in self.text or "ntegra" in self.text or "derivative" in self.text or not self.text.isascii()
        if not may or not _INDEFINITE.search(self.text) or _IS_ANOTHER_TASK.search(self.text):
            return None
        return next(iter(_DIFFERENTIAL.findall(self.text)[-1:]), "")

    def asks_to_sort(self, items: Sequence[Value]) -> bool:
        """Return whether it gives these values and asks for them in order."""
        return bool(_SORTS.search(self.text)) and set(items) <= set(self.formulas_with(set()))

    def has_word(self, letters: str) -> bool:
        """Return whether it uses these letters as a word of its prose, and not as variables."""
        words = re.findall(r"[A-Za-z]+", self.text)
        return letters in re.findall(r"[a-z]+", _FORMULAS.sub(" ", self.text)) and not set(letters) <= set(words)

    @functools.cached_property
    def may_ask_for_a_percentage(self) -> bool:
        """Only a question in English is known not to."""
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
    for formula in _FORMULAS.findall(text):
        formula = plain(formula)
        yield formula
        pieces = _WORDS_IN_A_FORMULA.split(formula)
        if formula.startswith(("\\begin{align", "\\begin{eq", "\\begin{gather")):
            pieces = [" ".join(pieces), *(row for piece in pieces for row in piece.split("\\\\"))]
        yield from (piece.replace("&", " ").strip() for piece in pieces if len(pieces) > 1)
    for line in _FORMULAS.sub("\n", text).translate(_NARROW).split("\n"):
        for run in _IN_PROSE.findall(line) if _DIGIT_OR_SIGN.search(line) else ():
            for piece in filter(_DIGIT_OR_SIGN.search, _SHORT_WORD.split(run)):
                yield (piece := piece.strip(" ,"))
                yield _TIMES.sub("×", _LEFT_OVER.sub("", piece))


def _read(text: str) -> Value | None:
    try:
        value = read(text)
    except TooLarge:
        return None
    return None if isinstance(value, (Unparsed, Words)) else value


def _with_sides(value: Value) -> Iterator[Value]:
    yield value
    if isinstance(value, Named):
        yield from _with_sides(value.value)
        yield value.name
    elif isinstance(value, (Relation, Several)):
        for part in value.operands if isinstance(value, Relation) else value.items:
            yield from _with_sides(part)


def _roundings(sentence: str) -> Iterator[Rounding]:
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
