"""Rewards by name, built from the catalog."""

import functools

from rewards._core.functions import RewardFunc

from .catalog import FAMILIES, load

FACTORIES = {name: family.module for family in FAMILIES for name in family.exports.split() if name.startswith("get_")}
"""The module of each factory, by name. A configuration can name a factory that has no registry key."""

_rewards: dict[str, RewardFunc] = {}


@functools.cache
def registry() -> dict[str, RewardFunc]:
    """Return the shared `REWARD_FUNCS_REGISTRY`. It is filled on first use, since the families import this package."""
    for family in FAMILIES:
        ready = [name for name in family.exports.split() if name.endswith("_reward") and name not in FACTORIES]
        for key, name in {**dict(zip(ready, ready, strict=True)), **family.keys}.items():
            _rewards.setdefault(key, load(family.module, name))
    return _rewards
