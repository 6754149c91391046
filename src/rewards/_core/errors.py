"""How faults are handled, according to their source.

- What the *policy* wrote never raises and never gives `None`: it scores as wrong. `excuse` handles bugs in a grader.
- A fault of the *data* gives `None` for its row, and one warning for each cause (`warn_once`).
- A fault of the *caller* raises at once and names the fix.
- A fault of the *installation* raises (`WorkerError`, `ImportError`).
"""

import os
import warnings
from collections.abc import Callable, Iterable
from contextvars import ContextVar

from rewards._runtime import WorkerError as WorkerError
from rewards._runtime.loading import loading

_warned: dict[str, object] = {}
_MAX_CAUSES = 100
on_excuse: ContextVar[Callable[[Exception], None] | None] = ContextVar("on_excuse", default=None)
"""A function that `excuse` tells of each bug, in place of the warning. The `rewards` command reports them this way."""


class RewardsWarning(UserWarning):
    """The data or the set-up keeps a reward from doing its job."""


class NotApplicable(ValueError):
    """A row has no reference for this reward, but has one for another."""


class ForeignReference(ValueError):
    """The cell in a reward's own column is the reference of another family."""


_NEVER_EXCUSED = (WorkerError, ImportError, OSError, NotImplementedError, Warning)


def warn_once(cause: str, message: str) -> None:
    """Warn the first time that this process meets `cause`."""
    mine = object()
    if len(_warned) < _MAX_CAUSES and _warned.setdefault(cause, mine) is mine:  # atomic, so only one thread warns
        warnings.warn(message, RewardsWarning, stacklevel=3)


def excuse(error: Exception) -> None:
    """Warn of a bug that one row ran into, so that the caller can score it 0 and keep the rest of the batch.

    A fault of the machine or the installation is raised again.
    """
    if isinstance(error, _NEVER_EXCUSED) or os.environ.get("REWARDS_NO_GUARD"):
        raise error
    if report := on_excuse.get():
        report(error)
        return
    warn_once(
        "internal_error",
        f"Grading a row raised {type(error).__name__}, so it scores 0 with the reason internal_error. "
        "This is a bug in the reward; set REWARDS_NO_GUARD=1 to see where.",
    )


def nearest(word: object, known: Iterable[str]) -> str:
    """Return the end of an error message that suggests the nearest known word, or else lists them all."""
    with loading:
        import difflib

    names = sorted(known)
    if close := difflib.get_close_matches(str(word), names, n=1, cutoff=0.7):
        return f"Did you mean {close[0]!r}?"
    return f"Choose from: {', '.join(names)}." if names else "It takes none."
