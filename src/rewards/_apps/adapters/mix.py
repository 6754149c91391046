"""The one reward that a trainer or the service scores with."""

import functools
import os
from collections.abc import Callable

from rewards._config.mix import choose
from rewards._core.functions import RewardFunc
from rewards.combine import Weighted, get_weighted_reward
from rewards.verifiable import verifiable_reward


def configured(default: Callable[[], RewardFunc] = lambda: verifiable_reward) -> Weighted:
    """The weighted list in the file that `REWARDS_CONFIG` names, which is read once; or else the default alone."""
    return _built(os.environ.get("REWARDS_CONFIG"), default)


@functools.cache
def _built(path: str | None, default: Callable[[], RewardFunc]) -> Weighted:
    if not path:
        return get_weighted_reward([default()])
    _, rewards, weights = zip(*choose(path), strict=True)
    return get_weighted_reward(rewards, weights)
