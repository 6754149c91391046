"""Build the rewards of a whole configuration, each with its label and its weight."""

import contextlib
import os
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from rewards._core.composite import correctness_graders, with_correctness_from
from rewards._core.errors import nearest
from rewards._core.functions import RewardFunc, as_grader
from rewards._core.options import checked
from rewards._runtime.loading import loading

from . import ConfigError, catalog
from .entries import Entry, build, entries, read_entry
from .open_r1 import DEFAULT_REWARDS, FIELDS, RECIPE_REWARDS
from .overrides import Overrides
from .providers import ROUTERS, check_provider, fields_set_by_default
from .registry import registry

# A recipe also holds the trainer's fields, which we do not know. So an unknown field is reported as misspelt only if
# it looks like a reward's field, as `cosine_max_length` and `reward_func` do.
_REWARD_FIELD_PREFIX = re.compile(
    r"""
    co?sine_
    | repet\w*ion_(?!penalty$)        # `repetition_penalty` is a sampling parameter
    | soft_p
    | rewards?_(?:f|w(?!eights$))     # near misses of `reward_funcs` and `reward_weights`
    | code_ | parallel_code
    | max_comp\w*_len$                # the trainer's own field ends in `_length`
    """,
    re.VERBOSE,
)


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
    unstated = fields_set_by_default(config)
    if not isinstance(config, Mapping) and any(hasattr(config, field) for field in FIELDS):
        config = {field: getattr(config, field) for field in {*FIELDS, *ROUTERS} - unstated if hasattr(config, field)}
    is_recipe = isinstance(config, Mapping) and (FIELDS & config.keys() or "model_name_or_path" in config)
    recipe = config if is_recipe else {}
    environment = recipe["env"] if isinstance(recipe.get("env"), Mapping) else {}
    settings, fallback = read_settings(environment.get("REWARDS_CONFIG"))
    listed, changes = [], Overrides(overrides or {})
    for entry in _recipe_entries(recipe, settings) if is_recipe else entries(config):
        listed.append(changes.on_entry(entry.over(settings)))
        settings[entry.key] = listed[-1]  # a later entry may name this one in its `from`
    rewards = [build(entry, settings) for entry in listed]
    check_provider(recipe, rewards, is_assumed=bool(unstated))
    correctness = [grader for reward in rewards for grader in correctness_graders(as_grader(reward))] or fallback
    chosen = []
    for entry, reward, weight in zip(
        listed, rewards, weights_for(len(listed), recipe.get("reward_weights")), strict=True
    ):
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


def _recipe_entries(recipe: Mapping[str, Any], settings: Mapping[str, Entry]) -> Iterator[Entry]:
    """Yield the entries of a recipe's `reward_funcs`.

    A name such as `cosine` means open-r1's variant of that reward, configured by the recipe's flat fields. If the entry
    has parameters, or is defined in `settings`, it means our own reward instead.
    """
    for field in recipe.keys() - FIELDS:
        if _REWARD_FIELD_PREFIX.match(str(field)):
            raise ConfigError(f"Unknown field {field!r}. {nearest(field, [*FIELDS, 'reward_weights'])}")
    names = recipe.get("reward_funcs", DEFAULT_REWARDS)
    if not names:
        raise ConfigError("`reward_funcs` is empty. Name at least one reward, such as `accuracy`.")
    for entry in entries(names.split() if isinstance(names, str) else names):
        listed = RECIPE_REWARDS.get(entry.key)
        variant, fields = (catalog.load(listed.module, listed.name), listed.fields) if listed else (None, {})
        defaults = variant and as_grader(variant)
        changed = [f for f, option in fields.items() if f in recipe and recipe[f] != getattr(defaults, option)]
        if variant and not entry.parameters and entry.key not in settings:
            entry = Entry(entry.key, _with_fields(variant, {fields[f]: (f, recipe[f]) for f in changed}), {})
        elif changed:
            raise ConfigError(
                f"Reward {entry.key!r} is set both by its parameters and by `{changed[0]}`. Keep one of them."
            )
        yield entry


def _with_fields(reward: RewardFunc, options: Mapping[str, tuple[str, Any]]) -> RewardFunc:
    """Set options on a reward, given as `{option: (recipe field, value)}`. An error names the field, not the option."""
    try:
        return as_grader(reward).with_options(**{name: options[name][1] for name in options}) if options else reward
    except (TypeError, ValueError) as error:
        raise ConfigError(re.sub(r"\w+", lambda word: options.get(word[0], (word[0],))[0], str(error))) from error
