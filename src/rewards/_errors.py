"""The error rule.

- What the *policy* wrote never raises and never gives `None`: it scores as wrong. `guarded` is the last resort.
- A fault of the *data* gives `None` for its row, and one warning for each cause (`warn_once`).
- A fault of the *caller* raises at once and names the fix (the checks here).
- A fault of the *installation* raises (`WorkerError`, `ImportError`).
"""

import math
import numbers
import os
import warnings
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

_T = TypeVar("_T")
_F = TypeVar("_F")
_warned: dict[str, object] = {}


class RewardsWarning(UserWarning):
    """The data or the set-up keeps a reward from doing its job."""


class WorkerError(RuntimeError):
    """A helper process cannot start. This is a fault of the installation, not of a completion."""


def warn_once(cause: str, message: str) -> None:
    """Warn the first time that this process meets `cause`."""
    mine = object()
    if _warned.setdefault(cause, mine) is mine:  # one step, so that two threads cannot both be first
        warnings.warn(message, RewardsWarning, stacklevel=3)


def guarded(grade: Callable[[], _T], failed: _F) -> _T | _F:
    """One row's result, or `failed` if grading it meets a bug of ours. A batch is too dear to lose to one row."""
    try:
        return grade()
    except (WorkerError, ImportError, OSError, Warning):
        raise
    except Exception as error:
        if os.environ.get("REWARDS_NO_GUARD"):
            raise
        warn_once(
            "internal_error",
            f"Grading a row raised {type(error).__name__}, so it scores 0 with the reason internal_error. "
            "This is a bug; set REWARDS_NO_GUARD=1 to see where.",
        )
        return failed


def as_rows(name: str, values: Any, size: int | None = None) -> list[Any]:
    """A column as a list, checked to hold `size` rows."""
    if not isinstance(values, list):
        if isinstance(values, (str, bytes, Mapping)) or not isinstance(values, Iterable):
            raise TypeError(
                f"`{name}` must be a list with one value for each completion, not {type(values).__name__}. "
                f"For a single row, pass `{name}=[...]`."
            )
        values = values.tolist() if hasattr(values, "tolist") else list(values)
    if size is not None and len(values) != size:
        raise ValueError(f"There are {size} completions but `{name}` has {len(values)} rows. Pass one for each.")
    rows: list[Any] = values
    return rows


def token_ids(reward: str, completion_ids: Any, completions: Any = None) -> list[Any]:
    """The `completion_ids` column, which a reward that counts tokens cannot do without."""
    if completion_ids is None:
        raise TypeError(
            f"{reward} counts tokens, so it needs `completion_ids`. TRL's trainers pass them; by hand, pass "
            "`completion_ids=tokenizer(texts, add_special_tokens=False).input_ids`."
        )
    size = None if completions is None else len(as_rows("completions", completions))
    rows = as_rows("completion_ids", completion_ids, size)
    # One row tells whether these are completions, passed in the wrong place.
    ids: Any = rows[0] if rows else []
    if isinstance(ids, (str, dict)) or not hasattr(ids, "__len__") or (len(ids) and isinstance(ids[0], dict)):
        raise TypeError(f"{reward} needs `completion_ids`, a list of token ids for each row, not {ids!r:.60}.")
    return rows


def check_whole(name: str, value: Any, minimum: int) -> int:
    """Require a whole number of at least `minimum`, and return it as an `int`."""
    is_number = isinstance(value, numbers.Real) and not isinstance(value, bool)
    if not is_number or value % 1 != 0:
        raise TypeError(f"`{name}` must be a whole number, not {value!r}.")
    if value < minimum:
        raise ValueError(f"`{name}` must be at least {minimum}, not {value}.")
    return int(value)


def check_number(name: str, value: object, *, minimum: float = -math.inf, positive: bool = False) -> None:
    """Require a finite number of at least `minimum`, and above zero if `positive`."""
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise TypeError(f"`{name}` must be a number, not {value!r}.")
    if not math.isfinite(value):
        raise ValueError(f"`{name}` must be finite, not {value}.")
    if float(value) < minimum or (positive and float(value) <= 0):
        raise ValueError(f"`{name}` must be {'above 0' if positive else f'at least {minimum:g}'}, not {value}.")


def check_text(name: str, value: object) -> None:
    """Require a string that is not empty."""
    if not isinstance(value, str):
        raise TypeError(f"`{name}` must be a string, not {value!r}.")
    if not value:
        raise ValueError(f"`{name}` must not be empty.")


def check_texts(name: str, values: Any) -> tuple[str, ...]:
    """Require a list of one or more strings, and return it as a tuple."""
    if isinstance(values, (str, Mapping)) or not isinstance(values, Iterable):
        raise TypeError(f"`{name}` must be a list of strings, such as [{values!r}].")
    texts = tuple(values)
    if not texts:
        raise ValueError(f"`{name}` must hold at least one string.")
    for text in texts:
        check_text(f"{name}[...]", text)
    return texts


def check_flag(name: str, value: object) -> None:
    """Require True or False."""
    if not isinstance(value, bool):
        raise TypeError(f"`{name}` must be true or false, not {value!r}.")


def check_choice(name: str, value: object, choices: tuple[object, ...]) -> None:
    """Require one of `choices`."""
    if value not in choices:
        raise ValueError(f"`{name}` must be one of {', '.join(map(repr, choices))}, not {value!r}.")
