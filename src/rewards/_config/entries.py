"""Parse one entry of a configuration, such as `{"cosine": {"max_len": 512}}`, and build its reward."""

import contextvars
import dataclasses
import importlib
import inspect
import os
import re
import sys
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from rewards._core.columns import is_sequence
from rewards._core.errors import nearest
from rewards._core.functions import Function, RewardFunc, as_grader
from rewards._core.references import keywords_of
from rewards._runtime.loading import loading

from . import ConfigError
from .catalog import load
from .registry import FACTORIES, registry

_REGISTRY_PATH = "rewards.registry."
_BATCH_ARGUMENTS = {"completions", "completion_ids", "prompts"}
_HOW_TO_WEIGHT = " To weight a mix, list its rewards under `reward_funcs:` and add `reward_weights: [1.0, 0.2]`."

building: contextvars.ContextVar[Callable[[Any], RewardFunc]] = contextvars.ContextVar("building")
"""The function that builds a nested entry. It is set while an entry is built, so that parts can use the other keys."""


class Entry(NamedTuple):
    """One reward that a configuration asks for: its key, what to build it from, and its parameters."""

    key: str
    source: Any
    """A registry key, another entry's key, a factory's name, a dotted import path, or a callable reward."""
    parameters: dict[str, Any]
    is_prebuilt: bool = False
    """Whether the caller passed a callable. Such a reward is not linked to the mix's correctness rewards."""

    def over(self, settings: Mapping[str, "Entry"]) -> "Entry":
        """Resolve the source through `settings`, inheriting that entry's parameters. This entry's own take priority."""
        if not isinstance(self.source, str) or (base := settings.get(self.source)) is None:
            return self
        rest = {key: entry for key, entry in settings.items() if key != self.source}
        return Entry(self.key, base.source, base.parameters | self.parameters).over(rest)


def entries(config: Any) -> list[Entry]:
    """Parse a list of entries, or a mapping from keys to parameters."""
    if not isinstance(config, Mapping) and not is_sequence(config):
        raise ConfigError(f"Rewards are given as a list, such as [{config!r}].")
    return list(map(read_entry, config.items() if isinstance(config, Mapping) else config))


def read_entry(item: Any) -> Entry:
    """Parse one entry: a callable, a name, `{name: parameters}`, `(name, parameters)` or `{"name": name, ...}`.

    The parameter `from` names the source, as in `{"strict": {"from": "accuracy"}}`. The key then becomes the reward's
    name.
    """
    if callable(item):
        return Entry(as_grader(item).__name__, item, {}, is_prebuilt=True)
    key = parameters = None
    if isinstance(item, str):
        key = item.strip()
    elif isinstance(item, Mapping) and isinstance(key := item.get("name", item.get("from")), str):
        parameters = {field: value for field, value in item.items() if field != "name"}
    elif isinstance(item, (Mapping, tuple, list)) and len(item) == (1 if isinstance(item, Mapping) else 2):
        key, parameters = next(iter(item.items())) if isinstance(item, Mapping) else item
    if not isinstance(key, str) or not isinstance(parameters, Mapping | None):
        hint = _HOW_TO_WEIGHT if isinstance(parameters, int | float | list) or "weight" in repr(item) else ""
        raise ConfigError(
            f"Cannot read the entry {item!r:.200}. Write a name, or a name with its parameters indented below it or "
            f"in braces, as in `cosine: {{max_len: 512}}`.{hint}"
        )
    parameters = dict(parameters or {})
    source = str(parameters.pop("from", key))
    return Entry(key, source.removeprefix(_REGISTRY_PATH), parameters if source == key else {"name": key, **parameters})


def build(entry: Entry, settings: Mapping[str, Entry]) -> RewardFunc:
    """Build the reward for an entry. An entry that is nested in it may name any other key of `settings`."""
    key, source, parameters, _ = entry
    others = {name: other for name, other in settings.items() if name != key}
    token = building.set(lambda nested: build(read_entry(nested).over(others), others))
    try:
        return _configured(source if callable(source) else _find(source, bool(parameters)), dict(parameters))
    except (TypeError, ValueError) as error:
        hint = _HOW_TO_WEIGHT if re.match(r"unknown parameter '\w*weight", str(error)) else ""
        raise ConfigError(f"Reward {key!r}: {error}{hint}") from error
    finally:
        building.reset(token)


def _configured(target: Callable[..., Any], parameters: dict[str, Any]) -> RewardFunc:
    """Apply parameters to one of our rewards, to a user's function, or to a user's class or factory."""
    grader = as_grader(target)
    if not isinstance(grader, Function):
        return grader.with_options(**parameters) if parameters else target
    named, takes_any = keywords_of(target)
    takes_only_options = bool(named) and not any(named.values())
    # A reward takes a batch, by name or through `**kwargs`. Anything else is a factory, to be called with the options.
    is_reward = not inspect.isclass(target) and (
        named.keys() & _BATCH_ARGUMENTS or (takes_any and not takes_only_options)
    )
    name = parameters.pop("name", None) if is_reward or "name" not in named else None
    known = named.keys() - _BATCH_ARGUMENTS
    if (is_reward or not takes_any) and (unknown := sorted(parameters.keys() - known)):
        raise ValueError(f"unknown parameter {unknown[0]!r}. {nearest(unknown[0], known)}")
    if is_reward:
        return dataclasses.replace(grader, fixed=parameters, name=name) if parameters or name else target
    if not callable(reward := target(**parameters)):
        raise TypeError(f"{grader.__name__} has no `completions` parameter, and does not return a reward either.")
    built: RewardFunc = as_grader(reward).with_options(name=name) if name else reward
    return built


def _find(source: str, has_parameters: bool) -> Any:
    """Return the reward or factory for a key, a factory's name or a dotted path."""
    if source in registry():
        return registry()[source]
    if source in FACTORIES:
        return load(FACTORIES[source], source)
    if "." not in source.strip("."):
        hint = " To define a new one, say with `from:` what to build it from." if has_parameters else ""
        raise ValueError(f"there is no reward named {source!r}. {nearest(source, [*registry(), *FACTORIES])}{hint}")
    module_name, _, attribute = source.rpartition(".")
    if os.getcwd() not in sys.path:  # as in TRL's script, a module in the working directory can be named
        sys.path.append(os.getcwd())
    try:
        with loading:
            module = importlib.import_module(module_name)
    except Exception as error:
        fix = " Install it, or run from its folder." if isinstance(error, ImportError) else ""
        raise ValueError(f"cannot import {module_name} ({type(error).__name__}: {error}).{fix}") from error
    if not callable(getattr(module, attribute, None)):
        public = [name for name in dir(module) if not name.startswith("_")]
        raise ValueError(f"{module_name} has no function {attribute!r}. {nearest(attribute, public)}")
    return getattr(module, attribute)
