"""From a whole configuration to its rewards, with the names they were asked for by and their weights."""

import contextlib
import os
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from .._core.errors import nearest
from .._core.loading import loading
from .._core.options import checked
from .._core.parts import RewardFunc, as_grader
from .._open_r1 import DEFAULT_REWARDS, FIELDS, RECIPE_REWARDS
from . import ConfigError
from .catalog import REGISTRY
from .entries import Entry, build, entries, read_entry
from .overrides import Overrides
from .providers import ROUTERS, check_place, mere_defaults

# A recipe holds the trainer's fields too, so only one that is plainly meant for a reward can be called misspelt.
_MEANT_FOR_A_REWARD = (
    r"co?sine_|repet\w*ion_(?!penalty$)|soft_p|rewards?_(?:f|w(?!eights$))|code_|parallel_code"
    r"|max_comp\w*_len$"
)


class Chosen(NamedTuple):
    label: str
    reward: RewardFunc
    weight: float = 1.0


def choose(config: Any, overrides: Mapping[str, Any] | None = None) -> list[Chosen]:
    """The rewards of a list, a mapping, a recipe, or a YAML file of any of these."""
    if isinstance(config, (str, os.PathLike)):
        if config in REGISTRY:
            raise ConfigError(f"A string is taken for the path of a YAML file. For that reward, pass [{config!r}].")
        with _reading(config) as content:
            return choose(content, overrides)
    unsaid = mere_defaults(config)
    if not isinstance(config, Mapping) and any(hasattr(config, field) for field in FIELDS):
        config = {field: getattr(config, field) for field in {*FIELDS, *ROUTERS} - unsaid if hasattr(config, field)}
    is_recipe = isinstance(config, Mapping) and (FIELDS & config.keys() or "model_name_or_path" in config)
    recipe = config if is_recipe else {}
    environment = recipe["env"] if isinstance(recipe.get("env"), Mapping) else {}
    settings, fallback = read_settings(environment.get("REWARDS_CONFIG"))
    listed, changes = [], Overrides(overrides or {})
    for entry in _recipe_entries(recipe, settings) if is_recipe else entries(config):
        listed.append(changes.on_entry(entry.over(settings)))
        settings[entry.key] = listed[-1]  # a later entry may be `from` this one
    rewards = [build(entry, settings) for entry in listed]
    check_place(recipe, rewards, is_assumed=bool(unsaid))
    judges = [judge for reward in rewards for judge in as_grader(reward).judges] or fallback
    chosen = []
    for entry, reward, weight in zip(
        listed, rewards, weights_for(len(listed), recipe.get("reward_weights")), strict=True
    ):
        linked = as_grader(reward).beside(judges)
        reward = reward if linked == as_grader(reward) or entry.is_given else linked
        chosen.append(Chosen(entry.key, changes.on_parts(reward), weight))
    changes.require_used([entry.key for entry in listed])
    return chosen


def build_one(item: Any) -> RewardFunc:
    return choose([item])[0].reward


def read_settings(path: object = None) -> tuple[dict[str, Entry], list[Any]]:
    """The entries of REWARDS_CONFIG by key, and its rewards for being right. A fault in any entry shows at once."""
    if not (path := path or os.environ.get("REWARDS_CONFIG")):
        return {}, []
    with _reading(str(path)) as content:
        is_wrapped = isinstance(content, Mapping) and content.keys() - {"reward_weights"} == {"reward_funcs"}
        listed = entries(content["reward_funcs"] if is_wrapped else content)
        if len(settings := {entry.key: entry for entry in listed}) < len(listed):
            raise ConfigError("A key is given twice. Give the second another key, and say `from:` the first's.")
        whole = [read_entry(key).over(settings) for key in settings]
        # A user's own module is left alone, since it may be the very one that is asking.
        ours = [entry for entry in whole if "." not in entry.source.removeprefix("rewards.")]
        return settings, [judge for entry in ours for judge in as_grader(build(entry, settings)).judges]


@contextlib.contextmanager
def _reading(path: str | os.PathLike[str]) -> Iterator[Any]:
    with loading:
        from .yaml_file import load

    content = load(os.fspath(path))
    try:
        yield content
    except ConfigError as error:
        raise ConfigError(f"{os.fspath(path)}: {error}") from error


def shared_names(chosen: list[Chosen]) -> Iterator[str]:
    """A trainer keys its logs by name, so two rewards with one name would be mixed up."""
    seen: dict[str, str] = {}
    for label, reward, _ in chosen:
        if (name := as_grader(reward).__name__) in seen:
            yield (
                f"Rewards {seen[name]!r} and {label!r} would both be logged as {name!r}. "
                f"Give one a key of its own, as in `second: {{from: {label}}}`."
            )
        seen[name] = label


def weights_for(count: int, weights: Any, name: str = "reward_weights") -> tuple[float, ...]:
    try:
        numbers: tuple[float, ...] = (1.0,) * count if weights is None else checked(name, weights, tuple[float, ...])
    except (TypeError, ValueError) as error:
        raise ConfigError(str(error)) from None
    if len(numbers) != count:
        raise ConfigError(f"`{name}` must be a list of {count} numbers, one for each reward.")
    return numbers


def _recipe_entries(recipe: Mapping[str, Any], settings: Mapping[str, Entry]) -> Iterator[Entry]:
    """open-r1's bare names stand for its variants, unless an entry has parameters of ours."""
    for field in recipe.keys() - FIELDS:
        if re.match(_MEANT_FOR_A_REWARD, str(field)):
            raise ConfigError(f"Unknown field {field!r}. {nearest(field, [*FIELDS, 'reward_weights'])}")
    names = recipe.get("reward_funcs", DEFAULT_REWARDS)
    if not names:
        raise ConfigError("`reward_funcs` is empty. Name at least one reward, such as `accuracy`.")
    for entry in entries(names.split() if isinstance(names, str) else names):
        variant, fields = RECIPE_REWARDS.get(entry.key, (None, {}))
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
    """Each option comes with the field that set it, which is what an error must name."""
    try:
        return as_grader(reward).with_options(**{name: options[name][1] for name in options}) if options else reward
    except (TypeError, ValueError) as error:
        raise ConfigError(re.sub(r"\w+", lambda word: options.get(word[0], (word[0],))[0], str(error))) from error
