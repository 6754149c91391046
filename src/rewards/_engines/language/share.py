"""Count a text's words by their language."""

import functools
import unicodedata
from collections import defaultdict
from collections.abc import Iterator

import regex

from .detect import shares_in
from .prose import prose_of
from .words import words_of

UNKNOWN = "unknown"

_SENTENCE_END = regex.compile(r"[\p{Sentence_Terminal}\n:;：；]+")
_HAN = "CJK"
_WITH_HAN = ("HIRAGANA", "KATAKANA", "KATAKANA-HIRAGANA", "IDEOGRAPHIC", "HALFWIDTH")
_MATHS = frozenset(
    "sin cos tan cot sec csc arcsin arccos arctan log ln lg exp lim max min gcd lcm mod sqrt dx dy".split()
)
_OF_VARIABLES = ("LATIN", "GREEK", "MATHEMATICAL")
_NAME = regex.compile(r"(?<![\p{Latin}\p{M}])(?:[A-Z][a-z]?){2,4}(?![\p{Latin}\p{M}])")
"""Matches names such as `ABC` and `NaCl`, which belong to no language."""
_MOST_BYTES = 0.8
"""A language with this share of the bytes has most of the words, even if each of its letters takes three bytes."""
_MOST_CHARS_BY_WORDS = 20_000
_HEADING_WORDS = 4
"""Up to this many words of Han characters could be Chinese or Japanese, so the rest of the text decides."""


def words_by_language(text: str) -> dict[str, float]:
    """Return the number of words in each language, leaving out code and formulas.

    The words of each sentence are grouped by script, and the detector reads each group. Groups too short for it
    are pooled and read together, so a reply cannot hide a language by using very short sentences.

    >>> words_by_language("We have three apples left. 我们还剩三个苹果。$3 + 4$")
    {'en': 5.0, 'zh': 4.0}
    """
    counts: dict[str, float] = defaultdict(float)
    scraps: dict[str, list[str]] = defaultdict(list)

    def add(words: list[str], shares: dict[str, float]) -> None:
        for language, share in shares.items():
            counts[language] += share * len(words)

    for sentence in _SENTENCE_END.split(prose_of(text)):
        for script, words in _parts(sentence):
            is_scrap = script == _HAN and len(words) <= _HEADING_WORDS
            if not is_scrap and (shares := shares_in(" ".join(words), guess=False)):
                add(words, shares)
            else:
                scraps[script] += words
    for script, words in scraps.items():
        are_japanese = script == _HAN and "ja" in counts and "zh" not in counts
        add(words, {"ja": 1.0} if are_japanese else shares_in(" ".join(words), guess=True) or {UNKNOWN: 1.0})
    return dict(counts)


def main_language(text: str) -> str | None:
    """Return the language of most of the text, or `None` if none is detected.

    One call to the detector usually decides. Words are counted only if the text mixes languages and is not all ASCII.
    """
    shares = shares_in(text, guess=True)
    if max(shares.values(), default=1) < _MOST_BYTES and not text.isascii():
        shares = words_by_language(text[:_MOST_CHARS_BY_WORDS]) or shares
    return max(shares, key=shares.__getitem__, default=None)


def _parts(sentence: str) -> Iterator[tuple[str, list[str]]]:
    """Yield each script in a sentence with its words. Numbers, variables and names such as `sin` are left out."""
    if not (sentence.isascii() and sentence.isupper()):
        sentence = _NAME.sub(" ", sentence)
    by_script: dict[str, list[str]] = defaultdict(list)
    for word in words_of(sentence):
        if word[0].isalpha() and word not in _MATHS:
            by_script[_script(word[0])].append(word)
    for script, words in by_script.items():
        if script not in _OF_VARIABLES or any(len(word) > 1 for word in words):
            yield script, words


@functools.lru_cache(maxsize=8192)
def _script(letter: str) -> str:
    """Return a letter's script, which is the first word of its Unicode name. Han and kana count as one script."""
    first = unicodedata.name(letter, "").partition(" ")[0]
    return _HAN if first in _WITH_HAN else first
