"""The token F1 of SQuAD 1.1 (Rajpurkar et al., 2016)."""

from collections import Counter


def f1(given: list[str], wanted: list[str]) -> float:
    """The harmonic mean of precision and recall over bags of tokens.

    >>> f1(["eiffel", "tower", "paris"], ["eiffel", "tower"])
    0.8
    """
    if set(given).isdisjoint(wanted):
        return 0.0
    return 2 * (Counter(given) & Counter(wanted)).total() / (len(given) + len(wanted))
