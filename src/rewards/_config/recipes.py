"""Read an open-r1 recipe: its flat fields, the rewards that its names refer to, and its code execution provider."""

import argparse
import dataclasses
import difflib
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from rewards._core.abilities import RunsPrograms
from rewards._core.composite import within
from rewards._core.errors import nearest, warn_once
from rewards._core.functions import RewardFunc, as_grader
from rewards._runtime.loading import loading

from . import ConfigError, catalog
from .entries import Entry, entries

_DEFAULT_REWARDS = ("accuracy", "format", "tag_count")
_COSINE_OPTIONS = ("min_value_wrong", "max_value_wrong", "min_value_correct", "max_value_correct", "max_len")
_CODE_FIELDS = {
    "code_provider": "provider_type",
    "parallel_code_exec_per_proc": "num_parallel",
    "enforce_same_language": "enforce_same_language",
}


class _Variant(NamedTuple):
    """Where to import a reward that has open-r1's defaults and units: a module of this package, and a name in it."""

    module: str
    name: str
    fields: dict[str, str]
    """Maps each field of a recipe to the reward's option that it sets."""


_VARIANTS = {
    "cosine": _Variant("open_r1", "COSINE", {f"cosine_{option}": option for option in _COSINE_OPTIONS}),
    "repetition_penalty": _Variant(
        "open_r1", "REPETITION_PENALTY", {"repetition_n_grams": "ngram_size", "repetition_max_penalty": "max_penalty"}
    ),
    "soft_overlong_punishment": _Variant(
        "length", "SOFT_OVERLONG", {name: name for name in ("max_completion_len", "soft_punish_cache")}
    ),
    "length": _Variant("open_r1", "len_reward", {}),
    "code_format": _Variant("format", "CODE_FORMAT", {"code_language": "language"}),
    "code": _Variant("code", "code_reward", _CODE_FIELDS),
    "binary_code": _Variant("code", "binary_code_reward", _CODE_FIELDS),
    "cf_code": _Variant(
        "contests",
        "cf_code_reward",
        {"code_eval_test_batch_size": "test_batch_size", "code_eval_scoring_mode": "scoring_mode"},
    ),
    "ioi_code": _Variant(
        "contests", "ioi_code_reward", {"code_eval_test_batch_size": "test_batch_size", "ioi_provider": "provider_type"}
    ),
}
_FIELDS = frozenset({"reward_funcs"}.union(*(variant.fields for variant in _VARIANTS.values())))
_ROUTERS = ("e2b_router_url", "morph_router_url")

# A recipe also holds the trainer's fields, which we do not know. So an unknown field is reported as misspelt only if
# it looks like a reward's field, as `cosine_max_length` and `reward_fns` do.
_REWARD_FIELD_PREFIX = re.compile(
    r"""
    co?sine_
    | repet\w*ion_(?!penalty$)        # `repetition_penalty` is a sampling parameter
    | soft_p
    | rewards?_[fw]
    | code_ | parallel_code
    | max_comp\w*_len$                # the trainer's own field ends in `_length`
    """,
    re.VERBOSE,
)
# The two fields that describe the mix, by each name that a user may try. A field that is spelt like one is refused too.
_MIX_FIELDS = {
    "reward_funcs": "reward_funcs",
    "rewards": "reward_funcs",
    "reward_weights": "reward_weights",
    "weights": "reward_weights",
}


def as_recipe(config: object) -> Mapping[str, Any]:
    """Return the fields of a recipe or of open-r1's script arguments. Any other configuration has none."""
    if isinstance(config, Mapping):
        return config if _FIELDS & config.keys() or "model_name_or_path" in config else {}
    recipe = {field: getattr(config, field) for field in (*_FIELDS, *_ROUTERS) if hasattr(config, field)}
    if _has_only_the_default_provider(config):
        del recipe["code_provider"]
    return recipe if _FIELDS & recipe.keys() else {}


def recipe_entries(recipe: Mapping[str, Any], settings: Mapping[str, Entry]) -> Iterator[Entry]:
    """Yield the entries of a recipe's `reward_funcs`.

    A name such as `cosine` means open-r1's variant of that reward, configured by the recipe's flat fields. If the entry
    has parameters, or is defined in `settings`, it means our own reward instead.
    """
    known = {*_FIELDS, "reward_weights"}
    for field in recipe.keys() - known:
        if close := difflib.get_close_matches(str(field).lower(), _MIX_FIELDS, n=1, cutoff=0.8):
            raise ConfigError(f"Unknown field {field!r}. Did you mean {_MIX_FIELDS[close[0]]!r}?")
        if _REWARD_FIELD_PREFIX.match(str(field)):
            raise ConfigError(f"Unknown field {field!r}. {nearest(field, known)}")
    names = recipe.get("reward_funcs", _DEFAULT_REWARDS)
    if not names:
        raise ConfigError("`reward_funcs` is empty. Name at least one reward, such as `accuracy`.")
    for entry in entries(names.split() if isinstance(names, str) else names):
        yield _with_fields(entry, recipe, entry.key in settings) if entry.key in _VARIANTS else entry


def _with_fields(entry: Entry, recipe: Mapping[str, Any], is_in_settings: bool) -> Entry:
    """Return the entry for one of open-r1's names, with the options that the recipe's fields change."""
    module, name, fields = _VARIANTS[entry.key]
    reward = catalog.load(module, name)
    grader = as_grader(reward)
    changed = {option: f for f, option in fields.items() if f in recipe and recipe[f] != getattr(grader, option)}
    if entry.parameters or is_in_settings:
        if field := next(iter(changed.values()), None):
            raise ConfigError(f"Reward {entry.key!r} is set both by its parameters and by `{field}`. Keep one of them.")
        return entry
    try:
        options = {option: recipe[field] for option, field in changed.items()}
        return Entry(entry.key, grader.with_options(**options) if options else reward, {})
    except (TypeError, ValueError) as error:  # name the recipe's field, and not the option
        raise ConfigError(re.sub(r"\w+", lambda word: changed.get(word[0], word[0]), str(error))) from error


def check_provider(config: object, rewards: list[RewardFunc]) -> None:
    """If a reward runs programs, raise if the recipe has a remote router's URL, and warn if it names no provider."""
    if not any(isinstance(inner, RunsPrograms) for reward in rewards for inner in within(as_grader(reward))):
        return
    if field := next(filter(as_recipe(config).get, _ROUTERS), None):
        raise ConfigError(
            f"`{field}` points at a remote provider, but programs run only in a sandbox on this machine. "
            "Remove it if they may run here."
        )
    if _has_only_the_default_provider(config):
        warn_once("provider", "The recipe names no provider, so programs run in a sandbox on this machine.")


def _has_only_the_default_provider(arguments: object) -> bool:
    """Whether open-r1's script arguments hold `code_provider` only as a default.

    open-r1's default provider is remote, and the arguments do not show whether the user chose it. So this looks for the
    field on the process's command line, and in the recipe that `--config` names.
    """
    fields = dataclasses.fields(arguments) if dataclasses.is_dataclass(arguments) else ()
    if not any(field.name == "code_provider" and getattr(arguments, field.name) == field.default for field in fields):
        return False
    parser = argparse.ArgumentParser(add_help=False, exit_on_error=False, argument_default=argparse.SUPPRESS)
    parser.add_argument("--config")
    for name in ("reward_funcs", "code_provider"):
        parser.add_argument(f"--{name}", f"--{name.replace('_', '-')}", nargs="*")
    stated = vars(parser.parse_known_args()[0])
    if "config" in stated:
        with loading:
            from .yaml_file import load

        try:
            stated |= dict.fromkeys(load(stated["config"]))
        except (ConfigError, TypeError):  # this `--config` belongs to some other script, and is not a recipe
            return False
    # If neither names the rewards, the arguments were built some other way, and the provider may have been chosen.
    return "reward_funcs" in stated and "code_provider" not in stated
