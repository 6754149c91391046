"""Normalise short answers. The gold is never used, so one text cannot match two different answers."""

import functools
import re
import unicodedata
from typing import NamedTuple

import regex

from .numbers import CUES, plain_numbers, with_digits

_MARKUP = re.compile(r"\\(?:text\w*|math\w+|mbox)\b|\\[ ,;!]|\\(?=[&%$#])|[{}]")
r"""Matches LaTeX markup around words: `\text`, `\,`, braces, and the backslash of `\%`."""
_ACCENT = regex.compile(r"(?<=[\p{Latin}\p{Greek}]\p{Mn}*)\p{Mn}")
"""Matches an accent on a Latin or Greek letter. In other scripts a mark makes a different letter, so it is kept."""
_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "æ": "ae", "œ": "oe", "ё": "е", "’": "'", "、": ",", "⁄": "/"}
    | dict.fromkeys("‐‑‒–—−", "-")
)
_ARTICLE = re.compile(r"(?<![^ '‘(])(?:the|an|a(?! (?:major|minor|flat|sharp|positive|negative)$)) (?=\S)")
"""Matches an article, but not the `a` of a key or a blood group, as in `a minor`."""
_LEAD = re.compile(r"(?:in|on|at) (?=\S)|(?:sir|dame|dr\.?|prof\.?|professor|general|justice) (?=\S+ (?!of )\S)")
"""Matches a leading word that can be dropped: the `in` of `in 1776`, or the title of `sir isaac newton`.

Words such as `before` and `near` change the answer, so they are kept.
"""
_TOKEN = regex.compile(
    r"""(?<![\w.)])-(?=\.?\d) | (?<![\w.])\.(?=\d) | (?<=\d)[./:](?=\d)  # -5, .5, 1.5, 1/2
      | (?<=^(?:[a-z]|ab))-$ | (?<=\w[+]*)[+#] | [%<>=≤≥≠♯♭$£€¥]        # AB-, C++, C#, 5%
      | \d++ | [\p{L}\p{M}]++""",
    regex.VERBOSE,
)
"""Matches a word, a run of digits, or punctuation that carries meaning."""
_SAME = {"percent": "%", "st": "saint", "mt": "mount", "jr": "junior", "bce": "bc"}
_JOINT = re.compile(r"[,;] *+(?:and )?| and ")
_WORD = re.compile(r"[a-z]+")
_DIGIT = re.compile(r"\d")


class Spelling(NamedTuple):
    """A normalised text."""

    whole: str
    items: tuple[str, ...]
    """The items of a list, sorted. A text that is not a list is one item."""


@functools.lru_cache(16_384)
def spelling(text: str) -> Spelling:
    """Normalise a text by removing case, accents, articles, spaces, and punctuation that carries no meaning.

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
    if len(items) == 1:
        return Spelling(whole, (whole,))
    return Spelling(whole, tuple(sorted(filter(None, map(_joined, items)))) or (whole,))


def words(text: str) -> list[str]:
    """Return the tokens for F1: words without case, accents, articles, or punctuation that carries no meaning.

    >>> words("The Spider-Man, at −8.50°")
    ['spiderman', 'at', '-8.5']
    """
    folded = _folded(text)
    joined = map(_joined, (plain_numbers(folded) if _DIGIT.search(folded) else folded).split())
    return [word for token in joined if (word := token.strip("$£€¥%")) not in ("", "a", "an", "the")]


def _folded(text: str) -> str:
    """Return a text in lower case, without markup, accents or double quotes."""
    text = _MARKUP.sub(" ", text).casefold()
    if not text.isascii():
        text = unicodedata.normalize("NFKD", re.sub(r"(?<=\d)(?=[¼-¾⅐-⅞²³¹⁰-⁹])", " ", text))
        text = unicodedata.normalize("NFC", _ACCENT.sub("", text)).casefold().translate(_LETTERS)
        text = text.replace("“", " ").replace("”", " ")
    return " ".join(text.replace("&", " and ").replace('"', " ").split())


def _joined(text: str) -> str:
    """Join a text's tokens, with a space only between numbers.

    So `Spider-Man` is `Spiderman`, but `3-2` is not `32`.
    """
    tokens = text.split() if text.replace(" ", "").isalpha() else _TOKEN.findall(text)
    joined = ""
    for token in tokens:
        joined += " " + token if token[0].isdigit() and joined[-1:].isdigit() else _SAME.get(token, token)
    return joined
