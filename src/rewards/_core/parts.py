"""Any reward as a grader: one of ours, a plain function of a batch, or an entry of a configuration."""

import contextvars
import functools
import importlib
import inspect
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ParamSpec, TypeVar

from .batch import Batch
from .columns import as_rows
from .examples import Finding
from .grader import Grader
from .loading import loading
from .verdict import Verdict

RewardFunc = Callable[..., Sequence[float | None]]
RewardSpec = RewardFunc | str | Mapping[str, Any]
"""A reward, a registry key, or an entry with parameters."""

_F = TypeVar("_F", bound=Callable[..., Any])
_P = ParamSpec("_P")
_R = TypeVar("_R")
FROM_THE_TRAINER = {"prompts", "completions", "trainer_state", "log_extra", "log_metric"}

_behind: dict[Callable[..., Any], Grader] = {}
building: contextvars.ContextVar[Callable[[Any], RewardFunc]] = contextvars.ContextVar("building")
"""While a configuration is read: how to build an entry nested in it, which may name that configuration's keys."""


def ready(grader: Grader) -> Callable[[_F], _F]:
    """Mark a plain function as a line or two over this grader."""

    def mark(function: _F) -> _F:
        _behind[function] = grader
        return function

    return mark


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


def as_grader(reward: RewardSpec) -> Grader:
    if not callable(reward):
        with loading:  # the one call upwards: only the configuration knows what a key stands for
            reward = (building.get(None) or importlib.import_module("rewards._config.mix").build_one)(reward)
    if isinstance(reward, Grader):
        return reward
    if isinstance(reward, functools.partial) and not reward.args:
        inner = as_grader(reward.func)
        if reward.keywords.keys() <= inner.option_names and not isinstance(inner, Function):
            return inner.with_options(**reward.keywords)
    if inspect.isfunction(reward) and reward in _behind:
        return _behind[reward]
    is_async = inspect.iscoroutinefunction(reward) or inspect.iscoroutinefunction(type(reward).__call__)
    return (AsyncFunction if is_async else Function)(reward)


PART = {"read": as_grader}
"""The metadata of a grader's field that holds another reward."""


def keywords_of(function: Callable[..., Any]) -> tuple[dict[str, bool], bool]:
    """Whether each of its named parameters is required, and whether it takes any other keyword."""
    parameters = inspect.signature(function).parameters.values()
    named = {p.name: p.default is p.empty for p in parameters if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)}
    return named, any(p.kind is p.VAR_KEYWORD for p in parameters)


@dataclass(frozen=True)
class Function(Grader):
    """Someone else's function of a batch, perhaps under another name or with some of its keywords fixed."""

    function: Callable[..., Any] = field(metadata={"read": lambda function: function})
    fixed: Mapping[str, Any] = field(default_factory=dict, metadata={"read": dict})

    range = (-math.inf, math.inf)
    judges = ()
    option_names = frozenset({"name"})

    @property
    def default_name(self) -> str:
        function = getattr(self.function, "func", self.function)
        return str(getattr(function, "__name__", type(function).__name__))

    @property
    def columns(self) -> Sequence[str]:
        given = FROM_THE_TRAINER | self.fixed.keys()
        return [name for name, required in keywords_of(self.function)[0].items() if required and name not in given]

    def __call__(self, /, *args: Any, **keywords: Any) -> Any:
        if self.name and keywords.get("log_extra"):  # two entries may be one function
            keywords = Batch(*args[:1], **keywords).relabel(self.default_name, self.name).keywords
            args = ()
        return self.function(*args, **{**keywords, **self.fixed})

    def score(self, batch: Batch) -> list[Verdict]:
        try:
            return self.verdicts(batch)
        except Exception:
            if len(batch):
                raise
            return []  # it was called only in case it logs or gathers across ranks, and need not expect no rows

    def verdicts(self, batch: Batch) -> list[Verdict]:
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
        return [Verdict(value, str(reason or ""), answer, gold) for value, reason, answer, gold in rows]

    def result(self, keywords: Mapping[str, Any]) -> Any:
        named, takes_any = keywords_of(self.function)
        result = self.function(**{k: v for k, v in {**keywords, **self.fixed}.items() if takes_any or k in named})
        if not inspect.iscoroutine(result):
            return result
        with loading:
            import asyncio
            from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(1) as thread:  # a notebook's own loop is already running
            return thread.submit(asyncio.run, result).result()

    def findings(self, batch: Batch) -> list[Finding]:
        return []


class AsyncFunction(Function):
    async def __call__(self, /, *args: Any, **keywords: Any) -> Any:  # type: ignore[override]
        return await super().__call__(*args, **keywords)


def _number(value: Any) -> float | None:
    if value is not None and math.isinf(value):
        raise ValueError("a score is infinite")
    return None if value is None or math.isnan(value) else float(value)
