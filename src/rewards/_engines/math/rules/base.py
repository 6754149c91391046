"""The interface of a comparison rule, and helpers for matching two sequences of values."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Protocol

from ..scalars import Scalars
from ..values import Value


class Judge(Protocol):
    """The comparison in progress. A rule calls it to compare the parts of its values."""

    scalars: Scalars

    def match(self, answer: Value, gold: Value) -> bool: ...


Rule = Callable[[Judge, Value, Value], bool]


def in_order(judge: Judge, answers: Sequence[Value], golds: Sequence[Value]) -> bool:
    return len(answers) == len(golds) and all(map(judge.match, answers, golds))


def in_any_order(judge: Judge, answers: Sequence[Value], golds: Sequence[Value]) -> bool:
    """Return whether the answers can be paired one to one with matching golds."""
    given, wanted = Counter(answers), Counter(golds)
    unmatched = list((wanted - given).elements())
    for answer in (given - wanted).elements():
        at = next((k for k, gold in enumerate(unmatched) if judge.match(answer, gold)), None)
        if at is None:
            return False
        del unmatched[at]
    return not unmatched
