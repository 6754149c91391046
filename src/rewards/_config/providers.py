"""Check an open-r1 recipe's code execution provider. A recipe that asks for a remote one must not run code locally."""

import argparse
import dataclasses
from collections.abc import Mapping
from typing import Any

from rewards._core.abilities import RunsPrograms
from rewards._core.composite import within
from rewards._core.errors import warn_once
from rewards._core.functions import RewardFunc, as_grader
from rewards._runtime.loading import loading

from . import ConfigError

ROUTERS = ("e2b_router_url", "morph_router_url")


def fields_set_by_default(arguments: object) -> set[str]:
    """Return `{"code_provider"}` if open-r1's script arguments hold that field only as a default, else an empty set.

    open-r1's default provider is remote, and the arguments do not show whether the user chose it. So this looks for the
    field on the process's command line, and in the recipe that `--config` names.
    """
    fields = dataclasses.fields(arguments) if dataclasses.is_dataclass(arguments) else ()
    unchanged = {f.name for f in fields if f.name == "code_provider" and getattr(arguments, f.name) == f.default}
    if not unchanged:
        return set()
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
            return set()
    # If neither names the rewards, the arguments were built some other way, and the provider may have been chosen.
    return unchanged - stated.keys() if "reward_funcs" in stated else set()


def check_provider(recipe: Mapping[str, Any], rewards: list[RewardFunc], *, is_assumed: bool) -> None:
    """If a reward runs programs, raise if the recipe has a remote router's URL, and warn if it names no provider."""
    if not any(isinstance(inner, RunsPrograms) for reward in rewards for inner in within(as_grader(reward))):
        return
    if field := next(filter(recipe.get, ROUTERS), None):
        raise ConfigError(
            f"`{field}` points at a remote provider, but programs run only in a sandbox on this machine. "
            "Remove it if they may run here."
        )
    if is_assumed:
        warn_once("provider", "The recipe names no provider, so programs run in a sandbox on this machine.")
