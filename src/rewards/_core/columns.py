"""What a data set's columns are called, and what counts as a column. In a name, `a|b` means either."""

from collections.abc import Iterable, Mapping
from typing import Any

Row = Mapping[str, Any]

GOLD = "solution|answer"
GENERAL = f"{GOLD}|ground_truth|reward_model.ground_truth"
"""Where the reference of any family may be."""
QUESTION = "problem|question"
TOKEN_IDS = "completion_ids"
OPENED = "reasoning_opened_by"
"""The mark with which a chat template opened the reasoning, from a caller that knows the template."""
TESTS = (
    "verification_info|input_output|test_list|test|test_code|test_cases|tests|official_tests"
    "|public_test_cases|private_test_cases|public_tests|private_tests|generated_tests"
)
CALLS = "answers|expected_answers|expected_action"
SCHEMAS = "schema|json_schema|schema_str"
INSTRUCTIONS = "instruction_id_list|verifier_metadata.instruction_id_list"
ALIASES = "golden_answers|possible_answers"
CHOICE_KEY = "answerKey"
REFERENCES = (GENERAL, TESTS, INSTRUCTIONS, CALLS, SCHEMAS, ALIASES, CHOICE_KEY)
"""By these, a reward can tell a row that is meant for another from one that has lost its reference."""


def as_rows(name: str, values: Any, size: int | None = None) -> list[Any]:
    """A column as a list, checked to hold `size` rows."""
    if not isinstance(values, list):
        if not is_sequence(values):
            raise TypeError(
                f"`{name}` must be a list with one value for each completion, not {type(values).__name__}. "
                f"For a single row, pass `{name}=[...]`."
            )
        values = values.tolist() if hasattr(values, "tolist") else list(values)
    if size is not None and len(values) != size:
        raise ValueError(f"There are {size} completions but `{name}` has {len(values)} rows. Pass one for each.")
    rows: list[Any] = values
    return rows


def is_sequence(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, (str, bytes, Mapping))


def is_null(value: object) -> bool:
    """Whether a cell holds nothing, as Arrow, pandas or a CSV file says that. Arrow pads a struct with nulls."""
    if isinstance(value, str):
        return not value.strip()
    if isinstance(value, Mapping):
        return all(map(is_null, value.values()))
    if isinstance(value, float):
        return value != value
    return value is None or (is_sequence(value) and getattr(value, "ndim", 1) > 0 and len(value) == 0)  # type: ignore[arg-type]


def first_value(row: Row, names: str) -> Any:
    """The first of these cells that holds something."""
    return next((value for name in names.split("|") if not is_null(value := row.get(name))), None)


def either(*needs: str) -> str:
    return "|".join(dict.fromkeys(name for need in needs for name in need.split("|")))
