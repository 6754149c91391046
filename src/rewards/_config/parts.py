"""Read a factory's argument that is another reward."""

from collections.abc import Mapping
from typing import Any

from rewards._core.functions import RewardFunc, as_grader
from rewards._core.grader import Grader

from .entries import building
from .mix import build_one

RewardSpec = RewardFunc | str | Mapping[str, Any]
"""A reward, a registry key, or an entry with parameters such as `{"cosine": {"max_len": 512}}`."""


def as_part(reward: RewardSpec) -> Grader:
    """Return the grader for a reward, a key or an entry. Inside a configuration, a key may be one that it defines."""
    return as_grader(reward if callable(reward) else building.get(build_one)(reward))


PART = {"read": as_part}
"""The metadata for a grader's field that holds another reward."""
