"""Look up rewards by name.

Every key of `REWARD_FUNCS_REGISTRY` is also an attribute, `rewards.registry.<key>`, so TRL's script can import it by
that path. The YAML file that the environment variable `REWARDS_CONFIG` names can set the parameters of these
attributes, and define new ones.
"""

# Everything is imported under a private name, since a public name would shadow a registry key of that name.
from typing import Any as _Any

from ._config import ConfigError as _ConfigError
from ._config import mix as _mix
from ._config.registry import registry as _registry
from ._core.errors import nearest as _nearest
from ._core.functions import RewardFunc as _RewardFunc

__all__ = ["REWARD_FUNCS_REGISTRY", "get_reward_funcs"]

REWARD_FUNCS_REGISTRY: dict[str, _RewardFunc] = _registry()
"""Ready-to-use rewards by name. Add your own to use them in a configuration."""


def get_reward_funcs(config: _Any) -> list[_RewardFunc]:
    """Build reward functions from their names and parameters.

    A mistake in the configuration raises a `ConfigError` that names the entry and the fix.

    Args:
        config: A list of rewards or names, each with optional parameters. It may also be the path of a YAML file, or
            an object or mapping with the fields of an open-r1 recipe.

    Returns:
        The reward functions in the order given, ready to pass to a trainer as `reward_funcs`.

    >>> [reward.__name__ for reward in get_reward_funcs(["accuracy", {"cosine": {"max_len": 512}}])]
    ['accuracy_reward', 'cosine_scaled_reward']
    """
    chosen = _mix.choose(config)
    if fault := next(_mix.shared_names(chosen), None):
        raise _ConfigError(fault)
    return [entry.reward for entry in chosen]


def __getattr__(key: str) -> _RewardFunc:
    if key.startswith("_"):
        raise AttributeError(f"module {__name__!r} has no attribute {key!r}")
    known = [*REWARD_FUNCS_REGISTRY, *_mix.read_settings()[0]]
    if key not in known:
        raise AttributeError(f"There is no reward named {key!r} in {__name__}. {_nearest(key, known)}")
    return _mix.build_one(key)


def __dir__() -> list[str]:
    return [*__all__, *REWARD_FUNCS_REGISTRY]
