"""Every key that a reward can be asked for by. A factory needs no key: it is found by its exported name."""

from .. import (
    accuracy,
    choice,
    code,
    contests,
    format,
    instructions,
    language,
    length,
    qa,
    repetition,
    schema,
    tools,
    verifiable,
)
from .._core.parts import RewardFunc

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
    "cf_code": contests.cf_code_reward,
    "ioi_code": contests.ioi_code_reward,
    "choice": choice.choice_reward,
    "qa": qa.qa_reward,
    "qa_f1": qa.qa_f1_reward,
    "tool_call": tools.tool_call_reward,
    "json_schema": schema.json_schema_reward,
    "instruction": instructions.instruction_reward,
    "language": language.language_reward,
    "verifiable": verifiable.verifiable_reward,
}
"""Each is registered under its `__name__` too."""

REGISTRY: dict[str, RewardFunc] = {
    **{reward.__name__: reward for reward in _READY.values()},
    **_READY,
    "cosine": length.CosineScaled(),
    "repetition_penalty": repetition.RepetitionPenalty(),
    "soft_overlong_punishment": length.SoftOverlongPunishment(),
    "get_soft_overlong_punishment": length.SoftOverlongPunishment.preset(
        max_completion_len=1280, soft_punish_cache=256
    ),
    "code_format": format.CodeFormat(),
}
DEFAULT, DEFAULT_FOR_ANY_DATA = "accuracy_reward", "verifiable_reward"
