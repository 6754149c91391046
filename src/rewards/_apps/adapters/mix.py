"""Build the reward that a trainer adapter or the HTTP service scores with."""

import functools
import os
from collections.abc import Callable

from rewards._config.mix import choose
from rewards._core.functions import RewardFunc
from rewards.combine import Weighted, get_weighted_reward
from rewards.verifiable import verifiable_reward


def configured(default: Callable[[], RewardFunc] = lambda: verifiable_reward) -> Weighted:
    """Return the weighted rewards in the YAML file that `REWARDS_CONFIG` names. The file is read only once.

    If the variable is not set, the list holds only the reward that `default` returns.
    """
    return _built(os.environ.get("REWARDS_CONFIG"), default)


@functools.cache
def _built(path: str | None, default: Callable[[], RewardFunc]) -> Weighted:
    if not path:
        return get_weighted_reward([default()])
    _, rewards, weights = zip(*choose(path), strict=True)
    return get_weighted_reward(rewards, weights)
