"""Turn one entry of a configuration into a reward."""

import importlib
import inspect
import os
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from ._catalog import FACTORIES, NOT_BUILT, REGISTRY, TUNERS
from ._config import ConfigError, Entry, nearest
from ._reward import Reward, RewardFunc

REGISTRY_PATH = "rewards.registry."
_BATCH_PARAMETERS = {"completions", "completion_ids", "prompts"}


@dataclass(frozen=True, eq=False)
class Bound(Reward):
    """A reward under another name, or with some of its keywords fixed."""

    function: Callable[..., Any]
    parameters: Mapping[str, Any] = field(default_factory=dict)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.function(*args, **{**kwargs, **self.parameters})


class AsyncBound(Bound):
    async def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return await super().__call__(*args, **kwargs)


def build(entry: Entry) -> RewardFunc:
    """The reward for an entry. Whatever is wrong with it raises a `ConfigError` that names it."""
    parameters = {name: value for name, value in entry.parameters.items() if name != "from"}
    name = parameters.pop("name", entry.key if entry.source != entry.key else None)
    try:
        target = _find(entry.source.removeprefix(REGISTRY_PATH), is_new=entry.source == entry.key and bool(parameters))
        if parameters or name is not None:
            target = next((tuner for reward, tuner in TUNERS.items() if reward is target), target)
        if _is_reward(target):
            _check_names(parameters, [] if hasattr(target, "facts") else _keywords(target) - _BATCH_PARAMETERS)
            return _bound(target, name, parameters)
        _check_names(parameters, _keywords(target), takes_any=_takes_any(target))
        if name is not None and "name" in _keywords(target):
            parameters["name"], name = name, None
        reward = target(**parameters)
        if not callable(reward):
            raise TypeError(f"{entry.source} has no `completions` parameter, and does not return a reward either.")
        return _bound(reward, name, {})
    except (TypeError, ValueError) as error:
        raise ConfigError(f"Reward {entry.key!r}: {error}") from error


def is_users_own(entry: Entry) -> bool:
    return "." in entry.source and not entry.source.startswith("rewards.")


def _find(source: str, *, is_new: bool) -> Callable[..., Any]:
    if found := REGISTRY.get(source) or FACTORIES.get(source):
        return found
    if source in NOT_BUILT:
        raise ValueError(f"open-r1's {NOT_BUILT[source]} reward is not built yet. `code` runs Python programs.")
    if "." not in source.strip("."):
        hint = " To define a new one, say with `from:` what to build it from." * is_new
        raise ValueError(f"there is no reward named {source!r}. {nearest(source, [*REGISTRY, *FACTORIES])}{hint}")
    module_name, _, attribute = source.rpartition(".")
    if os.getcwd() not in sys.path:  # as in TRL's script, a module in the working directory can be named
        sys.path.append(os.getcwd())
    try:
        module = importlib.import_module(module_name)
    except Exception as error:
        fix = " Install it, or run from its folder." * isinstance(error, ImportError)
        raise ValueError(f"cannot import {module_name} ({type(error).__name__}: {error}).{fix}") from error
    if not callable(getattr(module, attribute, None)):
        public = [name for name in dir(module) if not name.startswith("_")]
        raise ValueError(f"{module_name} has no function {attribute!r}. {nearest(attribute, public)}")
    function: Callable[..., Any] = getattr(module, attribute)
    return function


def _is_reward(target: Callable[..., Any]) -> bool:
    """Whether it takes a batch, as against building something that does."""
    if inspect.isclass(target):
        return False
    parameters = inspect.signature(target).parameters.values()
    only_options = any(p.default is not p.empty for p in parameters) and all(
        p.default is not p.empty or p.kind is p.VAR_KEYWORD for p in parameters
    )
    return bool(_keywords(target) & _BATCH_PARAMETERS) or (_takes_any(target) and not only_options)


def _keywords(function: Callable[..., Any]) -> set[str]:
    parameters = inspect.signature(function).parameters.values()
    return {p.name for p in parameters if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)}


def _takes_any(function: Callable[..., Any]) -> bool:
    return any(p.kind is p.VAR_KEYWORD for p in inspect.signature(function).parameters.values())


def _check_names(parameters: Mapping[str, Any], known: Any, *, takes_any: bool = False) -> None:
    for name in parameters:
        if name not in known and not takes_any:
            raise ValueError(f"unknown parameter {name!r}. {nearest(name, known)}")


def _bound(function: Callable[..., Any], name: str | None, parameters: Mapping[str, Any]) -> RewardFunc:
    if name is None and not parameters:
        return function
    kind = AsyncBound if is_async(function) else Bound
    return kind(name_of(function) if name is None else name, function, parameters)


def is_async(function: Callable[..., Any]) -> bool:
    return inspect.iscoroutinefunction(function) or inspect.iscoroutinefunction(type(function).__call__)


def name_of(function: Callable[..., Any]) -> str:
    """What TRL calls a reward in its logs."""
    function = getattr(function, "func", function)
    return str(getattr(function, "__name__", type(function).__name__))
