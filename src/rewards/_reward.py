"""What every reward has in common: a name, a range, the columns it needs, and a way to log its reasons."""

import functools
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, ParamSpec, TypeVar

from ._errors import check_text

RewardFunc = Callable[..., Sequence[float | None]]
LogExtra = Callable[[str, list[Any]], None]

_F = TypeVar("_F", bound=Callable[..., Any])
_P = ParamSpec("_P")
_R = TypeVar("_R")


class Facts(NamedTuple):
    """A reward's range, and what it needs beside `completions`. In `needs`, `a|b` means either column."""

    low: float
    high: float
    needs: tuple[str, ...] = ()


def facts(low: float, high: float, *needs: str) -> Callable[[_F], _F]:
    """Give a reward that is a plain function its `facts` attribute."""

    def attach(function: _F) -> _F:
        function.__dict__["facts"] = Facts(low, high, needs)
        return function

    return attach


@dataclass(frozen=True)
class Reward:
    """The base of what factories return. Unlike a closure, a dataclass pickles and shows its settings."""

    name: str

    def __post_init__(self) -> None:
        check_text("name", self.name)

    @property
    def __name__(self) -> str:
        return self.name


def factory(function: Callable[_P, _R]) -> Callable[_P, _R]:
    """Mark a function that builds a reward, and say so if it is given a batch."""

    @functools.wraps(function)
    def build(*args: _P.args, **kwargs: _P.kwargs) -> _R:
        if "completions" in kwargs or "completion_ids" in kwargs:
            name = function.__name__
            raise TypeError(
                f"{name} builds a reward and is not one itself. Pass `{name}(...)` with its parameters. "
                "In a YAML recipe, name `rewards.registry.<key>` and set the parameters through REWARDS_CONFIG."
            )
        return function(*args, **kwargs)

    return build


def log_verdicts(
    name: str,
    trainer: Mapping[str, Any],
    reasons: Sequence[str],
    every_reason: Iterable[str],
    columns: Callable[[], Mapping[str, Iterable[object]]],
    *,
    bare: bool = False,
) -> None:
    """Send a batch's reasons and `columns` to the loggers among the `trainer`'s keywords, if it passed any.

    Two rewards that log one column corrupt it, so columns carry the reward's name unless `bare`.
    """
    if log_extra := trainer.get("log_extra"):
        for column, values in {**columns(), "reason": reasons}.items():
            log_extra(column if bare else f"{name}/{column}", [storable(value) for value in values])
    if (log_metric := trainer.get("log_metric")) and reasons:
        counts = Counter(reasons)
        for reason in every_reason:  # zeros too, or the trainer's mean would skip the batches without that reason
            log_metric(f"{name}/reason/{reason}", counts[reason] / len(reasons))


def storable(value: object) -> str:
    """Text that Parquet can hold: one type for the column, and no lone surrogate."""
    return "" if value is None else str(value).encode(errors="backslashreplace").decode()
