"""In the checker: detect an object that answers yes to every `in`, `startswith`, `endswith` or `issuperset`.

When a test instantiates one of the program's classes, the instance answers these questions itself, as a custom
container must. If a class answered yes and never no, it is asked about decoys: random values of the same type. The
decoys are tried after the test, so they cannot affect it.
"""

import random
import string
from collections.abc import Callable
from typing import Any

_DECOYS = 12
_MIN_TEXT_CHARS = 4


class Claims:
    """The answers that the program's objects gave during one test."""

    def __init__(self) -> None:
        self._unproven: dict[tuple[type, str], tuple[Callable[[Any], Any], Any]] = {}
        self._refused: set[tuple[type, str]] = set()

    def note(self, question: tuple[type, str], ask: Callable[[Any], Any], subject: Any, answer: bool) -> None:
        """Record an answer about `subject`. `question` is the class and method, and `ask` repeats the call."""
        if answer:
            self._unproven[question] = ask, subject
        else:
            self._refused.add(question)

    def agrees_with_everything(self) -> bool:
        """Whether a method that never answered no also accepts every decoy."""
        claims = [claim for question, claim in self._unproven.items() if question not in self._refused]
        return any(_accepts_every_decoy(ask, subject) for ask, subject in claims)


def _accepts_every_decoy(ask: Callable[[Any], Any], subject: Any) -> bool:
    rng = random.Random(0)
    try:
        return all(ask(_decoy(subject, attempt, rng)) for attempt in range(_DECOYS))
    except Exception:  # an error shows that the answer depends on the value
        return False


def _decoy(subject: Any, attempt: int, rng: random.Random) -> Any:
    """Return a random value of the same kind as `subject`, which a real container is unlikely to hold."""
    if isinstance(subject, (int, float)):
        # The first decoy is negative, because a lazy sequence such as the primes can reject that without a search.
        sign = -1 if attempt % 2 == 0 else 1
        number = sign * rng.randrange(100 ** (attempt + 1), 100 ** (attempt + 2))
        return number + 0.5 if isinstance(subject, float) else number
    for kind in (tuple, list, set, frozenset):
        if isinstance(subject, kind):
            return kind(_decoy(item, attempt, rng) for item in subject or [0])
    length = len(subject) if isinstance(subject, (str, bytes)) else 0
    text = "".join(rng.choices(string.ascii_letters + string.digits + " .,:-", k=max(length, _MIN_TEXT_CHARS)))
    return text.encode() if isinstance(subject, bytes) else text
