"""Treat any callable reward as a grader, whether it comes from this library or is a user's plain function."""

import functools
import inspect
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from rewards._runtime.coroutines import run_together

from .abilities import Shaping
from .batch import Batch
from .columns import FROM_THE_TRAINER, as_rows
from .grader import Grader
from .ready import grader_behind
from .references import Needs, keywords_of, references_read_by
from .rows import is_top
from .verdict import Verdict

RewardFunc = Callable[..., Sequence[float | None]]


def as_grader(reward: Callable[..., Any]) -> Grader:
    """Return the grader behind one of this library's rewards, or wrap any other function as a grader."""
    if isinstance(grader := grader_behind(reward), Grader):
        return grader
    if isinstance(reward, functools.partial) and not reward.args:
        inner = as_grader(reward.func)
        if reward.keywords.keys() <= inner._option_names and not isinstance(inner, Function):
            return inner.with_options(**reward.keywords)
    is_async = inspect.iscoroutinefunction(reward) or inspect.iscoroutinefunction(type(reward).__call__)
    return (AsyncFunction if is_async else Function)(reward)


@dataclass(frozen=True)
class Function(Grader, Shaping):
    """A user's function of a batch, perhaps under another name or with some of its keywords fixed."""

    function: Callable[..., Any] = field(metadata={"read": lambda function: function})
    fixed: Mapping[str, Any] = field(default_factory=dict, metadata={"read": dict})

    range = (-math.inf, math.inf)
    _option_names = frozenset({"name"})

    @property
    def _default_name(self) -> str:
        function = getattr(self.function, "func", self.function)
        return str(getattr(function, "__name__", type(function).__name__))

    @property
    def columns(self) -> Sequence[str]:
        given = FROM_THE_TRAINER | self.fixed.keys()
        return [name for name, required in keywords_of(self.function)[0].items() if required and name not in given]

    def _references_read(self) -> list[Needs]:
        return references_read_by(functools.partial(self.function, **self.fixed))

    def __call__(self, /, *args: Any, **keywords: Any) -> Any:
        if self.name and keywords.get("log_extra"):  # two entries of a configuration may use one function
            keywords = Batch(*args[:1], **keywords).relabel(self._default_name, self.name).keywords
            args = ()
        return self.function(*args, **{**keywords, **self.fixed})

    def score(self, batch: Batch) -> list[Verdict]:
        try:
            return self.verdicts(batch)
        except Exception:
            if len(batch):
                raise
            return []  # it was called only in case it logs or gathers across ranks, and may not expect an empty batch

    def verdicts(self, batch: Batch) -> list[Verdict]:
        """Call the function. If it logs reasons, answers or golds, the verdicts hold them."""
        logged: dict[str, list[Any]] = {}

        def log_extra(column: str, values: list[Any]) -> None:
            logged[column.rpartition("/")[2]] = list(values)
            if batch.log_extra:
                batch.log_extra(column, values)

        keywords = {**batch.keywords, "log_extra": log_extra, "log_metric": batch.log_metric or (lambda *metric: None)}
        values = [_number(value) for value in as_rows("result", self.result(keywords), len(batch))]
        blank = [None] * len(batch)
        cells = (logged.get(name, ()) for name in ("reason", "answer_parsed", "gold_parsed"))
        rows = zip(values, *(column if len(column) == len(batch) else blank for column in cells), strict=True)
        return [
            Verdict(value, str(reason or ""), answer, gold, full_marks=value is not None and is_top(value, self.range))
            for value, reason, answer, gold in rows
        ]

    def result(self, keywords: Mapping[str, Any]) -> Any:
        """Call the function with those of the keywords that it takes, and wait for it if it is `async`."""
        named, takes_any = keywords_of(self.function)
        result = self.function(**{k: v for k, v in {**keywords, **self.fixed}.items() if takes_any or k in named})
        if inspect.iscoroutine(result) and isinstance(result := run_together([result])[0], BaseException):
            raise result
        return result


class AsyncFunction(Function):
    """A user's `async` function. It needs its own class, as TRL awaits a reward only if `__call__` is `async`."""

    async def __call__(self, /, *args: Any, **keywords: Any) -> Any:  # type: ignore[override]
        return await super().__call__(*args, **keywords)


def _number(value: Any) -> float | None:
    """Return a function's score as a float, or `None` for `None` and NaN. Raises `ValueError` if it is infinite."""
    if value is not None and math.isinf(value):
        raise ValueError("a score is infinite")
    return None if value is None or math.isnan(value) else float(value)
