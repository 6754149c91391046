"""Count a text's words by their language."""

import functools
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

import regex

from rewards._core.verdict import Verdict

from .detect import shares_in
from .prose import prose_of
from .words import FEWEST_WORDS, most_words, words_of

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


@dataclass
class Words:
    """The words of a text that are in one language."""

    count: float = 0.0
    """A sentence that mixes languages gives each a share of its words."""
    different: set[str] = field(default_factory=set)


def words_by_language(text: str) -> dict[str, Words]:
    """Return the words in each language, leaving out code and formulas.

    The words of each sentence are grouped by script, and the detector reads each group. Groups too short for it
    are pooled and read together, so a reply cannot hide a language by using very short sentences.

    >>> found = words_by_language("We have three apples left. 我们还剩三个苹果。$3 + 4$")
    >>> found["en"].count, found["zh"].count
    (5.0, 4.0)
    """
    found: dict[str, Words] = defaultdict(Words)
    scraps: dict[str, list[str]] = defaultdict(list)

    def add(words: list[str], shares: dict[str, float]) -> None:
        for language, share in shares.items():
            found[language].count += share * len(words)
            found[language].different.update(words)

    for sentence in _SENTENCE_END.split(prose_of(text)):
        for script, words in _parts(sentence):
            is_scrap = script == _HAN and len(words) <= _HEADING_WORDS
            if not is_scrap and (shares := shares_in(" ".join(words), guess=False)):
                add(words, shares)
            else:
                scraps[script] += words
    for script, words in scraps.items():
        are_japanese = script == _HAN and "ja" in found and "zh" not in found
        add(words, {"ja": 1.0} if are_japanese else shares_in(" ".join(words), guess=True) or {UNKNOWN: 1.0})
    return dict(found)


def share_in(language: str, text: str) -> Verdict:
    """Score the share of a text's words that are in a language.

    One word, or one phrase in a loop, does not show that a policy can keep to a language, so neither scores in full.
    """
    if not (found := words_by_language(text)):
        return Verdict(0.0, "no_words", gold=language)
    own, total = found.get(language, Words()), sum(words.count for words in found.values())
    counted = min(own.count, most_words(own.different))
    if not counted:
        reason = "other_language"
    elif counted < own.count:
        reason = "loop"
    elif own.count < total:
        reason = "mixed"
    else:
        reason = "too_short" if total < FEWEST_WORDS else "consistent"
    most_first = sorted(found.items(), key=lambda pair: -pair[1].count)
    shown = ", ".join(f"{code} {words.count / total:.0%}" for code, words in most_first)
    return Verdict(counted / max(total, FEWEST_WORDS), reason, shown, language)


@functools.lru_cache(maxsize=64)  # the rows of a group share their prompt
def language_of_prompt(prompt: str) -> str | None:
    """Return the language of most of a prompt's words, or `None` if they are too few to tell."""
    counts = {code: words.count for code, words in words_by_language(prompt).items()}
    code = max(counts.keys() - {UNKNOWN}, key=lambda code: (counts[code], code), default=None)
    # A plain word or two, such as "Hi", is some word in many languages. No reward is better than one for the wrong one.
    return None if prompt.isascii() and sum(counts.values()) < FEWEST_WORDS and code != "en" else code


def main_language(text: str) -> str | None:
    """Return the language of most of the text, or `None` if none is detected.

    One call to the detector usually decides. Words are counted only if the text mixes languages and is not all ASCII.
    """
    shares = shares_in(text, guess=True)
    if max(shares.values(), default=1) < _MOST_BYTES and not text.isascii():
        shares = {code: words.count for code, words in words_by_language(text[:_MOST_CHARS_BY_WORDS]).items()} or shares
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
