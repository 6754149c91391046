"""The token F1 of SQuAD 1.1 (Rajpurkar et al., 2016)."""

import re
import string
from collections import Counter

_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)
_ARTICLE = re.compile(r"\b(?:an?|the)\b")


def tokens(text: str) -> list[str]:
    return _ARTICLE.sub(" ", text.lower().translate(_NO_PUNCTUATION)).split()


def f1(given: list[str], wanted: list[str]) -> float:
    """The harmonic mean of precision and recall over bags of tokens.

    >>> f1(tokens("the Eiffel Tower, Paris"), tokens("Eiffel tower"))
    0.8
    """
    if set(given).isdisjoint(wanted):
        return 0.0
    return 2 * (Counter(given) & Counter(wanted)).total() / (len(given) + len(wanted))
