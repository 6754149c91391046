"""Reward functions for GRPO and other RL with verifiable rewards. A drop-in for `trl.rewards`."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ._config import ConfigError
    from ._errors import RewardsWarning, WorkerError
    from ._math.verdict import Verdict
    from .accuracy import (
        accuracy_reward,
        correctness_reward,
        extract_answer,
        get_accuracy_reward,
        grade,
        reasoning_accuracy_reward,
    )
    from .code import CodeVerdict, binary_code_reward, code_reward, get_code_reward, grade_code
    from .format import (
        format_reward,
        get_code_format_reward,
        get_format_reward,
        get_think_format_reward,
        prefilled_think_format_reward,
        reasoning_format_reward,
        reasoning_steps_reward,
        tag_count_reward,
        think_format_reward,
    )
    from .length import get_cosine_scaled_reward, get_overshoot_punishment, get_soft_overlong_punishment, len_reward
    from .registry import REWARD_FUNCS_REGISTRY, get_reward_funcs
    from .repetition import get_repetition_penalty_reward

__all__ = [
    "REWARD_FUNCS_REGISTRY",
    "CodeVerdict",
    "ConfigError",
    "RewardsWarning",
    "Verdict",
    "WorkerError",
    "accuracy_reward",
    "binary_code_reward",
    "code_reward",
    "correctness_reward",
    "extract_answer",
    "format_reward",
    "get_accuracy_reward",
    "get_code_format_reward",
    "get_code_reward",
    "get_cosine_scaled_reward",
    "get_format_reward",
    "get_overshoot_punishment",
    "get_repetition_penalty_reward",
    "get_reward_funcs",
    "get_soft_overlong_punishment",
    "get_think_format_reward",
    "grade",
    "grade_code",
    "len_reward",
    "prefilled_think_format_reward",
    "reasoning_accuracy_reward",
    "reasoning_format_reward",
    "reasoning_steps_reward",
    "tag_count_reward",
    "think_format_reward",
]

_SUBMODULES = ("audit", "open_r1", "registry", "verl")
# In the order of their imports, so that a name loads no module above its own.
_DEFINED_IN = ("_errors", "accuracy", "format", "length", "repetition", "code", "_config", "registry")


def __getattr__(name: str) -> Any:
    """Load a name when it is first used, so that a program pays only for the rewards that it takes."""
    if name in _SUBMODULES:
        return importlib.import_module(f".{name}", __name__)
    for module in _DEFINED_IN if name in __all__ else ():
        if name in (defined := vars(importlib.import_module(f".{module}", __name__))):
            return globals().setdefault(name, defined[name])
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, *_SUBMODULES]
