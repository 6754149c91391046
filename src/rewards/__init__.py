"""Reward functions for GRPO and other RL with verifiable rewards. A drop-in for `trl.rewards`."""

import importlib
from typing import TYPE_CHECKING, Any

from ._core.loading import loading as _loading

if TYPE_CHECKING:
    from ._config import *
    from ._core.batch import *
    from ._core.errors import *
    from ._core.examples import *
    from ._core.grader import *
    from ._core.reply import *
    from ._core.verdict import *
    from .accuracy import *
    from .choice import *
    from .code import *
    from .combine import *
    from .contests import *
    from .format import *
    from .instructions import *
    from .judge import *
    from .language import *
    from .length import *
    from .qa import *
    from .registry import *
    from .remote import *
    from .repetition import *
    from .schema import *
    from .tools import *
    from .verifiable import *

_EXPORTS = {
    "_config": "ConfigError",
    "_core.batch": "Batch",
    "_core.errors": "RewardsWarning WorkerError",
    "_core.examples": "Example",
    "_core.grader": "Grader",
    "_core.reply": "Reply read_reply",
    "_core.verdict": "Verdict",
    "accuracy": "accuracy_reward correctness_reward extract_answer get_accuracy_reward grade reasoning_accuracy_reward",
    "choice": "choice_reward get_choice_reward",
    "code": "CodeVerdict binary_code_reward code_reward get_code_reward grade_code",
    "combine": "get_gated_reward get_routed_reward get_scaled_reward get_weighted_reward",
    "contests": "cf_code_reward ioi_code_reward",
    "format": """
        format_reward get_code_format_reward get_format_reward get_think_format_reward prefilled_think_format_reward
        reasoning_format_reward reasoning_steps_reward tag_count_reward think_format_reward
    """,
    "instructions": "get_instruction_reward instruction_reward",
    "judge": "get_judge_reward",
    "language": "get_language_reward language_reward",
    "length": """
        get_cosine_scaled_reward get_len_reward get_overshoot_punishment get_soft_overlong_punishment len_reward
    """,
    "qa": "get_qa_reward qa_f1_reward qa_reward",
    "registry": "REWARD_FUNCS_REGISTRY get_reward_funcs",
    "remote": "get_remote_reward",
    "repetition": "get_repetition_penalty_reward",
    "schema": "get_json_schema_reward json_schema_reward",
    "tools": "get_tool_call_reward tool_call_reward",
    "verifiable": "verifiable_reward",
}
_MODULE_OF = {name: module for module, names in _EXPORTS.items() for name in names.split()}
_SUBMODULES = [module for module in _EXPORTS if not module.startswith("_")]
_SUBMODULES += "accuracy_rewards audit format_rewards open_r1 openrlhf other_rewards server slime swift verl".split()

if not TYPE_CHECKING:
    __all__ = sorted(_MODULE_OF)


def __getattr__(name: str) -> Any:
    """Load a name when it is first used, so that a program pays only for the rewards that it takes."""
    if name not in _MODULE_OF and name not in _SUBMODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    with _loading:
        module = importlib.import_module(f".{_MODULE_OF.get(name, name)}", __name__)
    return globals().setdefault(name, getattr(module, name) if name in _MODULE_OF else module)


def __dir__() -> list[str]:
    return [*_MODULE_OF, *_SUBMODULES]
