"""In the checker: catch an object that says yes to every `in`, `startswith`, `endswith` or `issuperset`.

An object that the test made answers these questions itself, as a container must. If its class said yes and never no,
it is asked about decoys of the same type. That happens after the test, whose course it therefore cannot change.
"""

import random
import string
from collections.abc import Callable, Hashable
from typing import Any

from .handles import Handle

_DECOYS = 12
_MIN_TEXT_CHARS = 4


class Claims:
    def __init__(self) -> None:
        self._unproven: dict[Hashable, tuple[Callable[[Any], Any], Any]] = {}
        self._refused: set[Hashable] = set()

    def note(self, question: Hashable, ask: Callable[[Any], Any], subject: Any, answer: bool) -> None:
        if not answer:
            self._refused.add(question)
        elif not isinstance(subject, Handle):  # the program's own object is no expected value
            self._unproven[question] = ask, subject

    def agrees_with_everything(self) -> bool:
        claims = [claim for question, claim in self._unproven.items() if question not in self._refused]
        return any(_accepts_every_decoy(ask, subject) for ask, subject in claims)


def _accepts_every_decoy(ask: Callable[[Any], Any], subject: Any) -> bool:
    chance = random.Random(0)
    try:
        return all(ask(_decoy(subject, attempt, chance)) for attempt in range(_DECOYS))
    except Exception:  # it looked at the decoy
        return False


def _decoy(subject: Any, attempt: int, chance: random.Random) -> Any:
    """A value like `subject` that a real container is unlikely to hold."""
    if isinstance(subject, (int, float)):
        # Negative first, since a sequence such as the primes refuses that at once.
        number = (-1) ** (attempt + 1) * chance.randrange(100 ** (attempt + 1), 100 ** (attempt + 2))
        return number + 0.5 if isinstance(subject, float) else number
    for kind in (tuple, list, set, frozenset):
        if isinstance(subject, kind):
            return kind(_decoy(item, attempt, chance) for item in subject or [0])
    length = len(subject) if isinstance(subject, (str, bytes)) else 0
    text = "".join(chance.choices(string.ascii_letters + string.digits + " .,:-", k=max(length, _MIN_TEXT_CHARS)))
    return text.encode() if isinstance(subject, bytes) else text
