"""Split text into words, in scripts with and without spaces, and tell when they are too few to say anything."""

from collections.abc import Iterable
from itertools import islice

import regex

FEWEST_WORDS = 3
"""How many different words a text needs to count as saying something."""

HAN_AND_KANA = r"\p{Han}\p{Hiragana}\p{Katakana}ー"
SOUTHEAST_ASIAN = r"\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"

SPACED_LETTER = rf"[[\p{{L}}\p{{M}}\p{{N}}]--[{HAN_AND_KANA}{SOUTHEAST_ASIAN}]]"
"""A letter or digit of a script that puts spaces between words. The pattern needs the V1 flag of `regex`."""
UNSPACED_WORD = rf"[{HAN_AND_KANA}]{{1,2}}|[{SOUTHEAST_ASIAN}]{{1,4}}"
"""Without a dictionary, a word in a script without spaces is taken to be a run of the usual word length."""

_WORD = regex.compile(rf"(?V1){SPACED_LETTER}+|{UNSPACED_WORD}")
_ASCII_TO_WORDS = bytes(
    ord(char.lower() if char.isascii() and char.isalnum() else " ") for char in map(chr, range(256))
)


def words_of(text: str) -> list[str]:
    """Return the runs of letters and digits, in lower case. Any other character, even an apostrophe, ends a word.

    >>> words_of("Don't *stop*: 巴黎很美, 42")
    ['don', 't', 'stop', '巴黎', '很美', '42']
    """
    if text.isascii():  # a byte table gives the same words as the pattern, ten times as fast
        return text.encode().translate(_ASCII_TO_WORDS).decode().split()
    return _WORD.findall(text.lower())


def is_enough(different: set[str], fewest: int = FEWEST_WORDS) -> bool:
    """Return whether there are `fewest` different words, some spelt out. `It is 42` passes, and `1 2 3` fails."""
    return len(different) >= fewest and has_spelt(different, min(fewest - 1, 2))


def has_spelt(words: Iterable[str], count: int) -> bool:
    """Return whether `count` of the words are more than a number or a single ASCII letter."""
    spelt = (word for word in words if not word.isnumeric() and (len(word) > 1 or not word.isascii()))
    return len(list(islice(spelt, count))) == count


def most_words(different: set[str]) -> int:
    """Return how many words natural text with this vocabulary has at most. A longer text is repeating itself."""
    return len(different) ** 2
