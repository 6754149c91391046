"""Split an answer into tokens. Different spellings of a symbol give the same token, and styling is dropped."""

import re
import string
import unicodedata
from typing import Literal, NamedTuple

import regex

from rewards._reading.answers.text import restore_backslashes
from rewards._reading.answers.words import NUMBER_WORDS, SCALE_WORDS

from . import notation
from .limits import MAX_TOKENS, TooLarge
from .units import BARE_UNITS, is_known_unit, is_unit_name
from .vocabulary import METRIC_PREFIX, SHORT_WORDS

Kind = Literal["number", "numeral", "letter", "word", "symbol"]


class Token(NamedTuple):
    kind: Kind
    text: str
    in_text: bool = False
    r"""Whether the token was inside `\text{}` or a similar command."""


_NEXT = re.compile(
    r"""(?:[\s~$"]|\\\s)*+(?:
        (?P<number>\.?[0-9]|\.(?=\\overline))
      | (?P<letters>[^\W\d_]+(?:[\u0900-\u0963\u0980-\u09e3\u0c00-\u0c63\u0e01-\u0e4e]+)?)
      | (?P<degree>\^\s*(?:\\circ\b|\{\s*(?:\\circ|°)\s*\}|°)|\\circ\b|(?<=[0-9])\^(?:o\b|\{o\}))
      | (?P<primes>\^\s*(?:\\prime\b|\{(?:\s*\\prime)+\s*\}))
      | (?P<environment>\\(?:begin|end)\s*\{\w+\*?\})
      | (?P<symbol>\\not=|(?<=\s)!=|\\[a-zA-Z]+|\\.|<=|>=|==|:=|\*\*|\.\.\.|.)
    )""",
    re.VERBOSE | re.DOTALL,
)
"""Skips spacing and matches the next token, or a number's first digit. The group's name gives its kind."""


def _number_pattern(separator: str) -> re.Pattern[str]:
    r"""Return a pattern for a number whose thousands are split by `separator`.

    It also matches decimals, repeating digits and an exponent: `1,000.5`, `0.\overline{3}`, `0.8(3)`, `2e-5`.
    """
    return re.compile(
        rf"""(?P<whole>
                (?<![0-9],)[1-9][0-9]{{0,2}}(?:(?:{separator})[0-9]{{3}}(?![0-9]))++(?!,[0-9])
              | [0-9]*
            )
            (?:(?:\.(?!\.)|\{{,\}}(?=[0-9]))(?P<decimals>[0-9]*)(?:(?P<period>
                \s*\\(?:overline|bar)\s*(?:\{{\s*[0-9]+\s*\}}|[0-9])
              | \\dot\s*\{{?[0-9]\}}?(?:[0-9]*\\dot\s*\{{?[0-9]\}}?)?
              | (?<=\.)\([0-9]+\)
            )|(?P<dots>\.\.\.|\s*\\[lc]?dots\b))?)?
            (?P<exponent>[eE][+-]?[0-9]+(?![0-9]|\.[0-9]))?""",
        re.VERBOSE,
    )


_SEPARATORS = r",\\!\s*|\{,\}\s*|\\[,;\ ]\s*|~|\ (?![0-9]{3}/)"
_NUMBER = _number_pattern(_SEPARATORS + "|,")
_NUMBER_IN_BRACKETS = _number_pattern(_SEPARATORS)
"""Inside brackets a plain comma separates items, so `(1,200)` is a pair."""
_SCRIPT_NUMBER = re.compile(r"[0-9]*(?:\.[0-9]+)?")
_NOT_A_DIGIT = re.compile("[^0-9]")
_REPEATS = re.compile(r"([0-9]{1,6}?)\1{2,}$")
"""Matches digits that end by repeating at least three times, as in `0.1666` or `0.272727`."""
_NUMERAL = re.compile(
    r"\(?([0-9A-F]+(?:\.[0-9A-F]+)?)[)}]?\s*_\s*(?:\{\s*([0-9]{1,2})\s*\}|([0-9]{1,2})|\{\\text\{([a-z]+)\}\})"
)
r"""Matches digits with a base: `2F_{16}`, `(201)_4`, `101_{\text{two}}`."""
_ORDINAL = re.compile(r"(\^\s*)?(\{\s*)?(\\(?:text\w*|mathrm|mbox)\s*\{\s*)?(st|nd|rd|th)\b(?(3)\s*\})(?(2)\s*\})")
r"""Matches the suffix of an ordinal: `st`, `^{th}`, `^{\text{nd}}`."""
_HALF_DAY = re.compile(r"([ap])\.\s?m\b\.?|([ap])m\b", re.IGNORECASE)
_ARGUMENT = re.compile(r"\s*(?:\{[^{}]*\}|\S)")
_OPENING_BRACE = re.compile(r"\s*\{")
_ROW_SPACE = re.compile(r"\[[0-9.]+[a-z]{2}\]")
"""Matches the `[2pt]` that may follow a line break."""
_ITEM_END = re.compile(r"\s*(?:$|[,:;}]|and\b|or\b)")
_LOOKS_LIKE_WORD = re.compile(r"(?=.*[aeiouAEIOU])[A-Za-z][a-z]{3,}")
_GLUED_PART = re.compile(r"(?:arc)?(?:sin|cos|tan)|ln|sqrt|.")
_GLUED = re.compile(r"[xyt]?(?:(?:(?:arc)?(?:sin|cos|tan)|ln|sqrt)[xyt]?)+")
"""Matches functions and variables that are written without spaces: `xsinx`, `lnx`."""
_RAISED = re.compile("[⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ⁿ]+")
_HTML_SCRIPT = re.compile(r"<su([pb])>([^<>]*)</su\1>")
_OTHER_DIGIT = re.compile(r"(?![0-9])\d")
_TIMES_TEN = re.compile(r"\s*10\s*\^")
_SHORT_NOUN = re.compile(r"[b-df-hj-np-tv-w][aeiou][b-df-hj-np-tv-z]")
"""Matches a word of three letters such as `cup`, which after a number is more likely a noun than a product."""
_UNSPACED_SCALES = sorted((word for word in SCALE_WORDS if word >= "\u0e00"), key=len, reverse=True)
"""The scale words of scripts that have no spaces, longest first."""
_LOWERED = re.compile("[₀-₉ₙ]+")

_ANGSTROM = re.compile(r"\\(?:overset|stackrel)\{\\circ\}\{?(?:\\\w+\{A\}|A)\}?|\\mathring\{(?:\\\w+\{A\}|A)\}")
r"""Matches `Å` built from a ring and a letter: `\overset{\circ}{A}`, `\mathring{A}`."""
_SYMPY_NAME = re.compile(r"\b(?:E(?=\*\*[-(a-z])|(?<=\d\*)I|[a-z]{2,4}|[A-Z][a-z]+)\b")
"""Matches a word that may be one of SymPy's names: the `E` of `E**x`, the `I` of `2*I`, `oo`, `Abs`."""
_SYMPY_INTEGRAL = regex.compile(
    r"""Integral\((?P<integrand>(?:[^(),]|(?P<group>\((?:[^()]|(?&group))*+\)))++),\ ?
        (?:(?P<name>[a-z])|\((?P<name>[a-z]),\ ?(?P<low>[^(),]+),\ ?(?P<high>[^(),]+)\))\)""",
    regex.VERBOSE,
)
"""Matches `Integral(f, x)` and `Integral(f, (x, a, b))`."""
_DOUBLED_BACKSLASH = re.compile(r"\\\\(?=[a-zA-Z]{2}|[{}])")


def tokenize(text: str) -> list[Token]:
    r"""Return the tokens of an answer. Raises `TooLarge` if there are too many.

    >>> [token.text for token in tokenize(r"\dfrac12 × 1{,}000 \text{ cm}")]
    ['\\frac', '1', '2', '*', '1000', 'cm']
    """
    text = restore_backslashes(text)
    if "\\\\" in text and "\\begin" not in text:
        text = _DOUBLED_BACKSLASH.sub(r"\\", text)
    if "circ" in text or "\\mathring" in text:
        text = _ANGSTROM.sub(r"\\AA ", text)
    if "\\" not in text and ("*" in text or "Integral" in text or text.endswith("oo")):
        text = _from_sympy(text)
    if "</su" in text:
        text = _HTML_SCRIPT.sub(lambda script: ("^{" if script[1] == "p" else "_{") + script[2] + "}", text)
    if not text.isascii():
        text = _RAISED.sub(lambda raised: "^{" + unicodedata.normalize("NFKC", raised[0]) + "}", text)
        text = _LOWERED.sub(lambda lowered: "_{" + unicodedata.normalize("NFKC", lowered[0]) + "}", text)
        text = _OTHER_DIGIT.sub(lambda digit: str(int(digit[0])), text.translate(notation.UNICODE))
    return _Tokenizer(text).run()


def _from_sympy(text: str) -> str:
    """Respell SymPy's own names, as in `Integral(E**x, x)` and `2*I*hbar`."""
    text = _SYMPY_INTEGRAL.sub(_as_integral, text)
    return _SYMPY_NAME.sub(lambda name: notation.SYMPY_NAMES.get(name[0], name[0]), text)


def _as_integral(found: regex.Match[str]) -> str:
    limits = f"_{{{found['low']}}}^{{{found['high']}}}" if found["low"] else ""
    return rf"(\int{limits} ({found['integrand']}) d{found['name']})"


def spelling(tokens: list[Token]) -> str:
    """Return the tokens as one normalised string. Formulas that cannot be parsed are compared by this string."""
    texts: list[str] = []
    for token in tokens:
        if token.text == "}" and texts[-2:-1] == ["{"]:
            del texts[-2]  # braces around one token mean nothing
        else:
            texts.append(token.text.lower() if token.kind == "word" and len(token.text) > 2 else token.text)
    return " ".join(texts)


class _Tokenizer:
    def __init__(self, text: str) -> None:
        self.text = text
        self.at = 0
        self.tokens: list[Token] = []
        self.open: list[str] = []  # the brackets around this point, and "text" for the brace of a `\text`
        self.text_depth = 0

    def run(self) -> list[Token]:
        while len(self.tokens) <= MAX_TOKENS and (match := _NEXT.match(self.text, self.at)):
            kind = match.lastgroup or ""
            start, self.at, found = match.start(kind), match.end(), match[kind]
            if kind == "symbol":
                self.symbol(notation.SYNONYMS.get(found, found), start)
            elif kind == "number":
                self.number(start)
            elif kind == "letters":
                self.letters(found, start)
            elif kind == "environment":
                self.environment(found)
            elif kind == "degree":
                self.emit("symbol", "°")
            else:
                for _ in range(found.count("prime")):
                    self.emit("symbol", "'")
        if len(self.tokens) > MAX_TOKENS:
            raise TooLarge
        while self.tokens and self.tokens[-1].text in (".", ",", ";"):
            self.tokens.pop()
        return self.tokens

    def emit(self, kind: Kind, text: str) -> None:
        self.tokens.append(Token(kind, text, self.text_depth > 0))

    def last(self, back: int = 1) -> str:
        """Return the text of the token that is `back` places from the end, or `""` if there is none."""
        return self.tokens[-back].text if len(self.tokens) >= back else ""

    def skip(self, pattern: re.Pattern[str]) -> bool:
        """Move past the pattern if it matches here, and return whether it did."""
        match = pattern.match(self.text, self.at)
        self.at = match.end() if match else self.at
        return match is not None

    def symbol(self, symbol: str, start: int) -> None:
        if symbol in notation.IGNORED:
            if symbol in (r"\left", r"\right") and self.text.startswith(".", self.at):
                self.at += 1
        elif symbol in notation.TEXT_COMMANDS:
            if self.skip(_OPENING_BRACE):
                self.open.append("text")
                self.text_depth += 1
        elif symbol in notation.DROPPED_WITH_ARGUMENT:
            self.skip(_ARGUMENT)
        elif symbol in notation.OPENERS:
            if not (symbol == "(" and self.numeral(start)):
                self.open.append(symbol)
                self.emit("symbol", symbol)
        elif symbol in notation.CLOSERS:
            self.close(symbol)
        elif symbol == r"\\":
            self.skip(_ROW_SPACE)
            self.emit("symbol", symbol)
        elif symbol == r"\Omega" and self.is_ohms():
            prefix = self.tokens.pop().text if self.tokens[-1].kind == "word" else ""
            self.emit("word", prefix + "Ω")
        elif symbol == r"\AA":
            self.emit("word", "angstrom")
        else:
            self.emit("letter" if symbol in notation.LETTERS or symbol.isalpha() else "symbol", symbol)

    def is_ohms(self) -> bool:
        r"""Whether an `\Omega` is the unit: it follows a prefix such as `k`, or a number with a space or `\text`."""
        if self.tokens and self.tokens[-1].kind == "word":
            return self.last() in ("k", "M", "m", "G")
        is_spaced = self.text.endswith((r"\,", "\\ ", "~", r"\, ", r"\;"), 0, self.at - len(r"\Omega"))
        return bool(self.tokens) and self.tokens[-1].kind == "number" and (is_spaced or self.text_depth > 0)

    def close(self, bracket: str) -> None:
        if self.open[-1:] == ["text"]:
            if bracket == "}":
                self.open.pop()
                self.text_depth -= 1
                return
        elif self.open:
            self.open.pop()
        if bracket == "}" and self.last() == "{" and self.last(2) not in ("^", "_", r"\frac", "}"):
            self.tokens.pop()  # an empty group, as in `{}^\circ`
        else:
            self.emit("symbol", bracket)

    def environment(self, command: str) -> None:
        command = "".join(command.split()).replace("*", "")
        if command == r"\begin{array}":
            self.skip(_ARGUMENT)
        if not command.endswith(("{equation}", "{displaymath}", "{math}")):
            self.emit("symbol", command)

    def number(self, start: int) -> None:
        last = self.last()
        if last in (r"\frac", r"\binom") or (self.last(2) in (r"\frac", r"\binom") and last != "{"):
            self.emit("number" if self.at == start + 1 else "symbol", self.text[start : self.at])  # `\frac16`
        elif last in ("^", "_") and self.text[self.at - 1] != ".":
            self.at = start
            self.skip(_SCRIPT_NUMBER)
            self.emit("number", self.text[start : self.at])
        elif not self.numeral(start):
            in_brackets = bool(self.open) and self.open[-1] not in ("{", "text")
            match = (_NUMBER_IN_BRACKETS if in_brackets else _NUMBER).match(self.text, start)
            assert match
            self.at = match.end()
            digits = match[0] if match[0].isdigit() else _plain_number(match)
            self.emit("number", digits)
            if (suffix := _ORDINAL.match(self.text, self.at)) and suffix[4] == _ordinal_suffix(digits):
                self.at = suffix.end()

    def numeral(self, start: int) -> bool:
        """Consume a numeral such as `2F_{16}` or `(201)_4` if its digits exist in that base. Return whether it did."""
        match = _NUMERAL.match(self.text, start)
        if not match or match[0].count("(") != match[0].count(")"):
            return False
        base = NUMBER_WORDS.get(match[4], 0) if match[4] else int(match[2] or match[3])
        if base < 2 or any(int(digit, 16) >= base for digit in match[1] if digit != "."):
            return False
        if "}" in match[0].partition("_")[0]:
            if self.open[-1:] != ["text"]:
                return False
            self.close("}")
        self.at = match.end()
        self.emit("numeral", f"{match[1]}_{base}")
        return True

    def letters(self, run: str, start: int) -> None:
        """Emit a run of letters as a word, a unit, a function's name, or one variable for each letter."""
        if self.text[self.at : self.at + 1].isdigit() and self.numeral(start):
            return
        if self.half_day(start):
            return
        if run in ("x", "X") and self.last()[-1:].isdigit() and _TIMES_TEN.match(self.text, self.at):
            self.emit("symbol", "*")
            return
        if not run.isascii() and (scale := _scale_before_unit(run)):
            self.emit("word", scale)
            run = run.removeprefix(scale)
        if run == "cent" and self.last() == "per":
            self.tokens[-1] = Token("symbol", "%")
            return
        if meaning := notation.SPELT_OUT.get(run) or (len(run) > 5 and notation.SPELT_OUT.get(run.lower())):
            self.emit("letter" if meaning in notation.LETTERS else "symbol", meaning)
        elif self.last() == "°" and run.lower() in ("c", "f", "celsius", "fahrenheit"):
            self.tokens[-1] = Token("word", "°" + run[0].upper())
        elif self.last() == r"\mu" and self.text_depth and is_known_unit("μ" + run):
            self.tokens[-1] = Token("word", "μ" + run)
        elif self.text_depth and run not in ("e", "i"):
            self.emit("word", run)
        elif len(run) == 1 and run.isascii():
            self.emit("letter", run)
        elif _GLUED.fullmatch(run) and not (run.endswith("t") and self.is_word(run, start)):  # `xsinx`, but not `cost`
            for part in _GLUED_PART.findall(run):
                self.tokens.append(Token("letter", part) if len(part) == 1 else Token("symbol", "\\" + part))
        elif self.is_word(run, start):
            self.emit("word", run)
        else:
            self.tokens.extend(Token("letter", letter) for letter in run)

    def half_day(self, start: int) -> bool:
        """Consume the `p.m.` of a time, but not the `am` of the product `2am`. Return whether it did."""
        match = _HALF_DAY.match(self.text, start)
        if not match or not self.last().isdigit():
            return False
        if match[1] or self.text_depth or self.last(2) == ":" or self.text[start - 1] == " ":
            self.at = match.end()
            self.emit("word", match[0][0].lower() + ".m.")
            return True
        return False

    def is_word(self, run: str, start: int) -> bool:
        r"""Whether letters outside `\text` are a word, and not a product of variables."""
        if run.lower() in SHORT_WORDS or not run.isascii():
            return True
        if self.tokens and self.tokens[-1].kind == "word" and self.text[start - 1] == " ":
            return True
        if run == "in":
            return self.last()[-1:].isdigit() and self.text[start - 1] == " "
        if run in BARE_UNITS:
            return bool(self.tokens) and self.last() not in ("+", "-", "{", "(", "=", "*")
        starts_item = self.last() in ("", ",", ";", r"\and", r"\or") or self.tokens == [("symbol", "{", False)]
        if len(run) >= 3 and starts_item and _ITEM_END.match(self.text, self.at):
            return True
        apart = starts_item or self.text[start - 1] in " ~,("
        if apart and is_unit_name(run):
            return True
        if apart and self.last()[-1:].isdigit() and _SHORT_NOUN.fullmatch(run) and _ITEM_END.match(self.text, self.at):
            return True
        is_alphabet = run in string.ascii_lowercase  # `abcd` is a product
        return apart and not is_alphabet and bool(_LOOKS_LIKE_WORD.fullmatch(run))


def _scale_before_unit(run: str) -> str | None:
    """Return the scale word that starts a run with no spaces, such as the `万` of `万元`."""
    if run in SCALE_WORDS or run.startswith((*METRIC_PREFIX, "百分")):
        return None
    return next((scale for scale in _UNSPACED_SCALES if run.startswith(scale)), None)


def _plain_number(match: re.Match[str]) -> str:
    """Return a number without separators, and with any repeating digits in parentheses: `0.8(3)`."""
    whole, decimals, period = (_NOT_A_DIGIT.sub("", match[part] or "") for part in ("whole", "decimals", "period"))
    if match["dots"] and (repeats := _REPEATS.search(decimals[-36:])):
        period = repeats[1]
    fraction = f".{decimals}({period})" if period else f".{decimals}" if decimals else ""
    return (whole or "0") + fraction + (match["exponent"] or "").lower()


def _ordinal_suffix(digits: str) -> str:
    return "th" if digits[-2:-1] == "1" else {"1": "st", "2": "nd", "3": "rd"}.get(digits[-1], "th")
