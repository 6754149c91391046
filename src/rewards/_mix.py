"""From a whole configuration to its rewards, with the names they were asked for by and their weights."""

import os
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from . import _open_r1
from ._build import REGISTRY_PATH, build, is_users_own, name_of
from ._catalog import REGISTRY
from ._config import ConfigError, Entry, entries, nearest, read_file
from ._errors import check_number
from ._reward import RewardFunc

ENVIRONMENT_VARIABLE = "REWARDS_CONFIG"
# A recipe holds the trainer's fields too, so only one that is plainly meant for a reward can be called misspelt.
_MEANT_FOR_A_REWARD = re.compile(
    r"co?sine_|repet\w*ion_(?!penalty$)|soft_p|rewards?_(?:f|w(?!eights$))|code_(?!eval_)|parallel_code|max_comp\w*_len$"
)


class Chosen(NamedTuple):
    label: str
    reward: RewardFunc
    weight: float = 1.0


def choose(config: Any) -> list[Chosen]:
    """The rewards of a list, a mapping, a recipe, or a YAML file of any of these."""
    if isinstance(config, (str, os.PathLike)):
        if config in REGISTRY:
            raise ConfigError(f"A string is taken for the path of a YAML file. For that reward, pass [{config!r}].")
        content = read_file(config)
        try:
            return choose(content)
        except ConfigError as error:
            raise ConfigError(f"{os.fspath(config)}: {error}") from error
    if not isinstance(config, Mapping) and any(hasattr(config, field) for field in _open_r1.FIELDS):
        config = {field: getattr(config, field) for field in _open_r1.FIELDS if hasattr(config, field)}
    if isinstance(config, Mapping) and (_open_r1.FIELDS & config.keys() or "model_name_or_path" in config):
        return _from_recipe(config)
    settings = read_settings(os.environ.get(ENVIRONMENT_VARIABLE))
    chosen = []
    for entry in entries(config):
        chosen.append(Chosen(entry.key, resolve(entry, settings)))
        settings[entry.key] = _inherited(entry, settings)  # a later entry may be `from` this one
    return chosen


def read_settings(path: str | None) -> dict[str, Entry]:
    """The entries of a REWARDS_CONFIG file by key. A fault in any of them shows at once, even if it goes unused."""
    if not path:
        return {}
    content = read_file(path)
    try:
        is_wrapped = isinstance(content, Mapping) and content.keys() == {"reward_funcs"}
        listed = entries(content["reward_funcs"] if is_wrapped else content)
        settings = {entry.key: entry for entry in listed}
        if len(settings) < len(listed):
            raise ConfigError("A key is given twice. Give the second another key, and say `from:` the first's.")
        for entry in listed:
            if not is_users_own(_inherited(entry, settings)):  # their module may be the very one that is asking
                resolve(entry, settings)
    except ConfigError as error:
        raise ConfigError(f"{path}: {error}") from error
    return settings


def resolve(entry: Entry, settings: Mapping[str, Entry]) -> RewardFunc:
    return build(_inherited(entry, settings))


def _inherited(entry: Entry, settings: Mapping[str, Entry]) -> Entry:
    """An entry with its parameters laid over those that are set for its key, or for the key that it is `from`."""
    remaining = dict(settings)
    while (base := remaining.pop(source := entry.source.removeprefix(REGISTRY_PATH), None)) is not None:
        key = entry.key.removeprefix(REGISTRY_PATH)
        inherited = {name: value for name, value in base.parameters.items() if name != "name" or source == key}
        entry = Entry(key, {**inherited, **entry.parameters, "from": base.source})
    return entry


def check_distinct(chosen: list[Chosen]) -> None:
    """A trainer keys its logs by name, so two rewards with one name would be mixed up."""
    seen: dict[str, str] = {}
    for label, reward, _ in chosen:
        if (name := name_of(reward)) in seen:
            raise ConfigError(
                f"Rewards {seen[name]!r} and {label!r} would both be logged as {name!r}. "
                f"Give one a key of its own, as in `second: {{from: {label}}}`."
            )
        seen[name] = label


def _from_recipe(recipe: Mapping[str, Any]) -> list[Chosen]:
    for field in recipe:
        if field not in _open_r1.FIELDS and _MEANT_FOR_A_REWARD.match(str(field)):
            raise ConfigError(f"Unknown field {field!r}. {nearest(field, [*_open_r1.FIELDS, 'reward_weights'])}")
    environment = recipe["env"] if isinstance(recipe.get("env"), Mapping) else {}
    settings = read_settings(str(environment.get(ENVIRONMENT_VARIABLE) or os.environ.get(ENVIRONMENT_VARIABLE, "")))
    names = recipe.get("reward_funcs", _open_r1.DEFAULT_REWARDS)
    listed = entries(names.split() if isinstance(names, str) else names or [])
    if not listed:
        raise ConfigError("`reward_funcs` is empty. Name at least one reward, such as `accuracy`.")
    return [
        Chosen(entry.key, _in_recipe(entry, recipe, settings), weight)
        for entry, weight in zip(listed, _weights(recipe, len(listed)), strict=True)
    ]


def _in_recipe(entry: Entry, recipe: Mapping[str, Any], settings: Mapping[str, Entry]) -> RewardFunc:
    """open-r1's variant, unless the entry has parameters of ours."""
    variant = _open_r1.RECIPE_REWARDS.get(entry.key)
    if variant is None:
        return resolve(entry, settings)
    if not entry.parameters and entry.key not in settings:
        return _from_fields(entry.key, recipe)
    if clashing := [field for field, default in variant.fields.values() if recipe.get(field, default) != default]:
        raise ConfigError(
            f"Reward {entry.key!r} is set both by its parameters and by `{clashing[0]}`. Keep one of them."
        )
    return resolve(entry, settings)


def _from_fields(key: str, recipe: Mapping[str, Any]) -> RewardFunc:
    make, fields = _open_r1.RECIPE_REWARDS[key]
    values = {name: recipe.get(field, default) for name, (field, default) in fields.items()}
    try:
        return make(**values)
    except (TypeError, ValueError) as error:
        message = re.sub(r"\w+", lambda word: fields.get(word[0], (word[0],))[0], str(error))
        raise ConfigError(f"Reward {key!r}: {message}") from error


def _weights(recipe: Mapping[str, Any], count: int) -> list[float]:
    weights = recipe.get("reward_weights")
    if weights is None:
        return [1.0] * count
    try:
        if not isinstance(weights, (list, tuple)) or len(weights) != count:
            raise ValueError(f"`reward_weights` must be a list of {count} numbers, one for each of `reward_funcs`.")
        for weight in weights:
            check_number("reward_weights[...]", weight)
    except (TypeError, ValueError) as error:
        raise ConfigError(str(error)) from None
    return [float(weight) for weight in weights]
