"""One spelling for texts that say the same. It never looks at a gold, so no text can be two different answers."""

import functools
import re
import unicodedata
from typing import NamedTuple

import regex

from .numbers import CUES, plain_numbers, with_digits

_MARKUP = re.compile(r"\\(?:text\w*|math\w+|mbox)\b|\\[ ,;!]|\\(?=[&%$#])|[{}]")
_ACCENT = regex.compile(r"(?<=[\p{Latin}\p{Greek}]\p{Mn}*)\p{Mn}")
"""In other scripts a mark makes another letter."""
_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "æ": "ae", "œ": "oe", "ё": "е", "’": "'", "、": ",", "⁄": "/"}
    | dict.fromkeys("‐‑‒–—−", "-")
)
_ARTICLE = re.compile(r"(?<![^ '‘(])(?:the|an|a(?! (?:major|minor|flat|sharp|positive|negative)$)) (?=\S)")
_LEAD = re.compile(r"(?:in|on|at) (?=\S)|(?:sir|dame|dr\.?|prof\.?|professor|general|justice) (?=\S+ (?!of )\S)")
"""A word that only ties an answer to its question, as `before` and `near` do not; or a title before a full name."""
_TOKEN = regex.compile(
    r"""(?<![\w.)])-(?=\.?\d) | (?<![\w.])\.(?=\d) | (?<=\d)[./:](?=\d)  # -5, .5, 1.5, 1/2
      | (?<=^(?:[a-z]|ab))-$ | (?<=\w[+]*)[+#] | [%<>=≤≥≠♯♭$£€¥]        # AB-, C++, C#, 5%
      | \d++ | [\p{L}\p{M}]++""",
    regex.VERBOSE,
)
_SAME = {"percent": "%", "st": "saint", "mt": "mount", "jr": "junior", "bce": "bc"}
_JOINT = re.compile(r"[,;] *+(?:and )?| and ")
_WORD = re.compile(r"[a-z]+")
_DIGIT = re.compile(r"\d")


class Spelling(NamedTuple):
    whole: str
    items: tuple[str, ...]
    """Of a list, in sorted order. Anything else is one item."""


@functools.lru_cache(16_384)
def spelling(text: str) -> Spelling:
    """Without case, accents, articles, spaces, or punctuation that says nothing.

    >>> spelling("The Brontës, and Jane Austen.")
    Spelling(whole='brontesandjaneausten', items=('brontes', 'janeausten'))
    """
    folded = _folded(text)
    if _DIGIT.search(folded) or not CUES.isdisjoint(_WORD.findall(folded)):
        folded = with_digits(folded)
    if lead := _LEAD.match(folded):
        folded = folded[lead.end() :]
    folded = _ARTICLE.sub("", folded)
    whole = _joined(folded) or folded  # a band may be called `!!!`
    items = _JOINT.split(folded)
    return Spelling(whole, tuple(sorted(filter(None, map(_joined, items)))) or (whole,) if items[1:] else (whole,))


def words(text: str) -> list[str]:
    """The tokens for F1: words without case, accents, articles, or punctuation that says nothing.

    >>> words("The Spider-Man, at −8.50°")
    ['spiderman', 'at', '-8.5']
    """
    folded = _folded(text)
    joined = map(_joined, (plain_numbers(folded) if _DIGIT.search(folded) else folded).split())
    return [word for token in joined if (word := token.strip("$£€¥%")) not in ("", "a", "an", "the")]


def _folded(text: str) -> str:
    text = _MARKUP.sub(" ", text).casefold()
    if not text.isascii():
        text = unicodedata.normalize("NFKD", re.sub(r"(?<=\d)(?=[¼-¾⅐-⅞²³¹⁰-⁹])", " ", text))
        text = unicodedata.normalize("NFC", _ACCENT.sub("", text)).casefold().translate(_LETTERS)
        text = text.replace("“", " ").replace("”", " ")
    return " ".join(text.replace("&", " and ").replace('"', " ").split())


def _joined(text: str) -> str:
    """`Spider-Man` is `Spiderman`, but `3-2` is not `32`."""
    tokens = text.split() if text.replace(" ", "").isalpha() else _TOKEN.findall(text)
    joined = ""
    for token in tokens:
        joined += " " + token if token[0].isdigit() and joined[-1:].isdigit() else _SAME.get(token, token)
    return joined
