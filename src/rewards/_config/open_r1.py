"""The flat fields of an open-r1 recipe, and the rewards that the names in its `reward_funcs` refer to."""

from typing import NamedTuple

DEFAULT_REWARDS = ("accuracy", "format", "tag_count")
_COSINE_OPTIONS = ("min_value_wrong", "max_value_wrong", "min_value_correct", "max_value_correct", "max_len")
_CODE_FIELDS = {
    "code_provider": "provider_type",
    "parallel_code_exec_per_proc": "num_parallel",
    "enforce_same_language": "enforce_same_language",
}


class Variant(NamedTuple):
    """Where to import a reward that has open-r1's defaults and units: a module of this package, and a name in it."""

    module: str
    name: str
    fields: dict[str, str]
    """Maps each field of a recipe to the reward's option that it sets."""


RECIPE_REWARDS = {
    "cosine": Variant("open_r1", "COSINE", {f"cosine_{option}": option for option in _COSINE_OPTIONS}),
    "repetition_penalty": Variant(
        "open_r1", "REPETITION_PENALTY", {"repetition_n_grams": "ngram_size", "repetition_max_penalty": "max_penalty"}
    ),
    "soft_overlong_punishment": Variant(
        "length", "SOFT_OVERLONG", {name: name for name in ("max_completion_len", "soft_punish_cache")}
    ),
    "length": Variant("open_r1", "len_reward", {}),
    "code_format": Variant("format", "CODE_FORMAT", {"code_language": "language"}),
    "code": Variant("code", "code_reward", _CODE_FIELDS),
    "binary_code": Variant("code", "binary_code_reward", _CODE_FIELDS),
    "cf_code": Variant(
        "contests",
        "cf_code_reward",
        {"code_eval_test_batch_size": "test_batch_size", "code_eval_scoring_mode": "scoring_mode"},
    ),
    "ioi_code": Variant(
        "contests", "ioi_code_reward", {"code_eval_test_batch_size": "test_batch_size", "ioi_provider": "provider_type"}
    ),
}
FIELDS = frozenset({"reward_funcs"}.union(*(variant.fields for variant in RECIPE_REWARDS.values())))
