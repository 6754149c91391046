"""Every name that a reward can be asked for by. Adding a reward is one line here."""

from collections.abc import Callable
from functools import partial

from . import accuracy, code, format, length, repetition
from ._reward import RewardFunc

Factory = Callable[..., RewardFunc]

_READY: dict[str, RewardFunc] = {
    "accuracy": accuracy.accuracy_reward,
    "reasoning_accuracy_reward": accuracy.reasoning_accuracy_reward,
    "correctness_reward": accuracy.correctness_reward,
    "think_format_reward": format.think_format_reward,
    "prefilled_think_format_reward": format.prefilled_think_format_reward,
    "format": format.format_reward,
    "reasoning_format_reward": format.reasoning_format_reward,
    "tag_count": format.tag_count_reward,
    "reasoning_steps": format.reasoning_steps_reward,
    "length": length.len_reward,
    "code": code.code_reward,
    "binary_code": code.binary_code_reward,
}
"""Each is registered under its `__name__`, and under open-r1's name where that is the key."""

_PRESET: dict[str, Factory] = {
    "cosine": partial(length.get_cosine_scaled_reward, max_len=1000),
    "repetition_penalty": repetition.get_repetition_penalty_reward,
    "soft_overlong_punishment": partial(
        length.get_soft_overlong_punishment, max_completion_len=16384, soft_punish_cache=4096
    ),
    "get_soft_overlong_punishment": partial(
        length.get_soft_overlong_punishment, max_completion_len=1280, soft_punish_cache=256
    ),
    "code_format": format.get_code_format_reward,
}

REGISTRY: dict[str, RewardFunc] = {
    **{reward.__name__: reward for reward in _READY.values()},
    **_READY,
    **{key: build() for key, build in _PRESET.items()},
}

TUNERS: dict[RewardFunc, Factory] = {
    accuracy.accuracy_reward: accuracy.get_accuracy_reward,
    accuracy.reasoning_accuracy_reward: partial(accuracy.get_accuracy_reward, reasoning_delimiters=["</think>"]),
    format.think_format_reward: format.get_think_format_reward,
    format.prefilled_think_format_reward: partial(format.get_think_format_reward, prefilled=True),
    code.code_reward: code.get_code_reward,
    code.binary_code_reward: partial(code.get_code_reward, binary=True),
    **{REGISTRY[key]: build for key, build in _PRESET.items()},
}
"""For a ready reward, the factory that builds it again with other parameters."""

FACTORIES: dict[str, Factory] = {
    build.__name__: build
    for build in (
        accuracy.get_accuracy_reward,
        code.get_code_reward,
        format.get_code_format_reward,
        format.get_format_reward,
        format.get_think_format_reward,
        length.get_cosine_scaled_reward,
        length.get_overshoot_punishment,
        repetition.get_repetition_penalty_reward,
    )
}

NOT_BUILT = {"cf_code": "Codeforces", "ioi_code": "IOI"}
