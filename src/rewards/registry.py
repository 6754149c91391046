"""Rewards by name.

Every key of `REWARD_FUNCS_REGISTRY` is also `rewards.registry.<key>`, which is how TRL's script can name it. The YAML
file that `REWARDS_CONFIG` names sets parameters for those attributes, and defines new ones.
"""

# Everything is imported under a private name, since a public one would hide the key of that name.
from typing import Any as _Any

from ._config import ConfigError as _ConfigError
from ._config import mix as _mix
from ._config.registry import registry as _registry
from ._core.errors import nearest as _nearest
from ._core.functions import RewardFunc as _RewardFunc

__all__ = ["REWARD_FUNCS_REGISTRY", "get_reward_funcs"]

REWARD_FUNCS_REGISTRY: dict[str, _RewardFunc] = _registry()
"""Ready rewards by name. Add your own."""


def get_reward_funcs(config: _Any) -> list[_RewardFunc]:
    """Build the rewards that `config` asks for, or raise a `ConfigError` that names the entry and the fix.

    Args:
        config: A list of rewards and names, each with optional parameters; the path of a YAML file; or an object
            or mapping with open-r1's fields.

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
