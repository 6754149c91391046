"""One record for each family of rewards. The package's exports, its registry and its routing all come from here.

A family's module is loaded by name when it is first needed, so that this table imports none of them.
"""

import importlib
from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

from rewards._core.columns import ALIASES, CALLS, CHOICE_KEY, GENERAL, INSTRUCTIONS, SCHEMAS, TESTS, Column
from rewards._runtime.loading import loading


class Family(NamedTuple):
    module: str
    """The public module that holds it."""
    exports: str
    """The names that `rewards` exports from it. Each ready reward, `*_reward`, is also a key of the registry."""
    keys: Mapping[str, str] = MappingProxyType({})
    """Further registry keys, each with the name of its reward in the module."""
    references: Column | str = Column()
    """The columns that hold its references. Other rewards do not warn about a row that has one."""
    routed: str = ""
    """The reward to which `verifiable_reward` sends the rows that it recognises."""


# `verifiable_reward` asks the routed families in this order, and the last takes any row that is left.
FAMILIES = (
    Family("code", "CodeVerdict binary_code_reward code_reward get_code_reward grade_code",
           {"code": "code_reward", "binary_code": "binary_code_reward"}, TESTS, routed="code_reward"),
    Family("sql", "get_sql_reward sql_reward", {"sql": "sql_reward"}, "db_id|sql_context", routed="sql_reward"),
    Family("json_match", "get_json_match_reward json_match_reward", {"json_match": "json_match_reward"},
           routed="json_match_reward"),
    Family("instructions", "get_instruction_reward instruction_reward", {"instruction": "instruction_reward"},
           INSTRUCTIONS, routed="instruction_reward"),
    Family("qa", "get_qa_reward qa_f1_reward qa_reward", {"qa": "qa_reward", "qa_f1": "qa_f1_reward"},
           ALIASES, routed="qa_reward"),
    Family("tools", "get_tool_call_reward tool_call_reward", {"tool_call": "tool_call_reward"},
           CALLS, routed="tool_call_reward"),
    Family("schema", "get_json_schema_reward json_schema_reward", {"json_schema": "json_schema_reward"},
           SCHEMAS, routed="json_schema_reward"),
    Family("choice", "choice_reward get_choice_reward", {"choice": "choice_reward"},
           CHOICE_KEY, routed="choice_reward"),
    Family("accuracy",
           "accuracy_reward correctness_reward extract_answer get_accuracy_reward grade reasoning_accuracy_reward",
           {"accuracy": "accuracy_reward"}, GENERAL, routed="accuracy_reward"),
    Family("agents", "get_calibration_reward get_tool_use_penalty",
           {"calibration": "CALIBRATION", "tool_use_penalty": "TOOL_USE_PENALTY"}),
    Family("combine", "get_gated_reward get_routed_reward get_scaled_reward get_weighted_reward"),
    Family("contests", "cf_code_reward ioi_code_reward", {"cf_code": "cf_code_reward", "ioi_code": "ioi_code_reward"}),
    Family("format",
           "format_reward get_code_format_reward get_format_reward get_think_format_reward reasoning_format_reward "
           "prefilled_think_format_reward reasoning_steps_reward tag_count_reward think_format_reward",
           {"format": "format_reward", "tag_count": "tag_count_reward", "reasoning_steps": "reasoning_steps_reward",
            "code_format": "CODE_FORMAT"}),
    Family("judge", "get_judge_reward"),
    Family("language", "get_language_reward language_reward", {"language": "language_reward"}),
    Family("length",
           "get_cosine_scaled_reward get_len_reward get_overshoot_punishment get_soft_overlong_punishment len_reward",
           {"length": "len_reward", "cosine": "COSINE", "soft_overlong_punishment": "SOFT_OVERLONG",
            "get_soft_overlong_punishment": "SOFT_OVERLONG_IN_TRLS_SCRIPT"}),
    Family("monitor", "with_monitor"),
    Family("remote", "get_remote_reward"),
    Family("repetition", "get_repetition_penalty_reward", {"repetition_penalty": "REPETITION_PENALTY"}),
    Family("rubric", "get_rubric_reward", references="rubrics|rubric|reward_model.rubrics|requirements"),
    Family("text_similarity", "get_text_similarity_reward text_similarity_reward",
           {"text_similarity": "text_similarity_reward"}),
    Family("verifiable", "verifiable_reward", {"verifiable": "verifiable_reward"}),
    Family("vision", "box_reward get_box_reward get_point_reward point_reward",
           {"box": "box_reward", "point": "point_reward"}, "bbox"),
)  # fmt: skip

DEFAULT, DEFAULT_FOR_ANY_DATA = "accuracy_reward", "verifiable_reward"


def load(module: str, name: str | None = None) -> Any:
    """Import one of the package's modules, and return it or one of its attributes."""
    with loading:
        loaded = importlib.import_module(f"rewards.{module}")
    return loaded if name is None else getattr(loaded, name)
