"""Build the rewards of a whole configuration, each with its label and its weight."""

import contextlib
import os
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from rewards._core.composite import correctness_graders, with_correctness_from
from rewards._core.functions import RewardFunc, as_grader
from rewards._core.options import checked
from rewards._runtime.loading import loading

from . import ConfigError
from .entries import Entry, build, entries, read_entry
from .overrides import Overrides
from .recipes import as_recipe, check_provider, recipe_entries
from .registry import registry


class Chosen(NamedTuple):
    """One reward of a mix. `label` is the key by which the configuration asked for it."""

    label: str
    reward: RewardFunc
    weight: float = 1.0


def choose(config: Any, overrides: Mapping[str, Any] | None = None) -> list[Chosen]:
    """Build the rewards of a list, a mapping, a recipe, or a YAML file that holds one of these.

    `overrides` sets parameters, as in `{"accuracy.rel_tol": 0.01}`. Length rewards use the correctness rewards of the
    same configuration, or those of the `REWARDS_CONFIG` file if it has none.
    """
    if isinstance(config, (str, os.PathLike)):
        if config in registry():
            raise ConfigError(f"A string is taken for the path of a YAML file. For that reward, pass [{config!r}].")
        with _reading(config) as content:
            return choose(content, overrides)
    recipe = as_recipe(config)
    environment = recipe["env"] if isinstance(recipe.get("env"), Mapping) else {}
    settings, fallback = read_settings(environment.get("REWARDS_CONFIG"))
    listed, changes = [], Overrides(overrides or {})
    for entry in recipe_entries(recipe, settings) if recipe else entries(config):
        listed.append(changes.on_entry(entry.over(settings)))
        settings[entry.key] = listed[-1]  # a later entry may name this one in its `from`
    rewards = [build(entry, settings) for entry in listed]
    check_provider(config, rewards)
    correctness = [grader for reward in rewards for grader in correctness_graders(as_grader(reward))] or fallback
    weights, chosen = weights_for(len(listed), recipe.get("reward_weights")), []
    for entry, reward, weight in zip(listed, rewards, weights, strict=True):
        linked = with_correctness_from(as_grader(reward), correctness)
        reward = reward if linked == as_grader(reward) or entry.is_prebuilt else linked
        chosen.append(Chosen(entry.key, changes.on_parts(reward), weight))
    changes.require_used([entry.key for entry in listed])
    return chosen


def build_one(item: Any) -> RewardFunc:
    """Build the reward for a single entry."""
    return choose([item])[0].reward


def read_settings(path: object = None) -> tuple[dict[str, Entry], list[Any]]:
    """Return the entries of a settings file by key, and the correctness rewards among them.

    `path` defaults to the environment variable `REWARDS_CONFIG`. Every entry for one of our rewards is built here, so
    that a mistake raises at once, even in an entry that is not in use.
    """
    if not (path := path or os.environ.get("REWARDS_CONFIG")):
        return {}, []
    with _reading(str(path)) as content:
        is_wrapped = isinstance(content, Mapping) and content.keys() - {"reward_weights"} == {"reward_funcs"}
        listed = entries(content["reward_funcs"] if is_wrapped else content)
        if len(settings := {entry.key: entry for entry in listed}) < len(listed):
            raise ConfigError("A key is given twice. Give the second another key, and say `from:` the first's.")
        whole = [read_entry(key).over(settings) for key in settings]
        # Entries from a user's module are not built yet: that module may be the caller, and still be half imported.
        built_in = [entry for entry in whole if "." not in entry.source.removeprefix("rewards.")]
        return settings, [one for entry in built_in for one in correctness_graders(as_grader(build(entry, settings)))]


@contextlib.contextmanager
def _reading(path: str | os.PathLike[str]) -> Iterator[Any]:
    """Yield a YAML file's content, and add the file's path to any `ConfigError` that the block raises."""
    with loading:
        from .yaml_file import load

    content = load(os.fspath(path))
    try:
        yield content
    except ConfigError as error:
        raise ConfigError(f"{os.fspath(path)}: {error}") from error


def shared_names(chosen: list[Chosen]) -> Iterator[str]:
    """Yield a message for each pair of rewards with the same name. A trainer logs by name, and would mix them up."""
    seen: dict[str, str] = {}
    for label, reward, _ in chosen:
        if (name := as_grader(reward).__name__) in seen:
            yield (
                f"Rewards {seen[name]!r} and {label!r} would both be logged as {name!r}. "
                f"Give one a key of its own, as in `second: {{from: {label}}}`."
            )
        seen[name] = label


def weights_for(count: int, weights: Any, name: str = "reward_weights") -> tuple[float, ...]:
    """Return `count` validated weights, which are all 1 by default. `name` is the setting's name in error messages."""
    try:
        numbers: tuple[float, ...] = (1.0,) * count if weights is None else checked(name, weights, tuple[float, ...])
    except (TypeError, ValueError) as error:
        raise ConfigError(str(error)) from None
    if len(numbers) != count:
        raise ConfigError(f"`{name}` must be a list of {count} numbers, one for each reward.")
    return numbers
