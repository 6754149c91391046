"""The names of a data set's columns, and what counts as a column or as an empty cell."""

import re
from collections.abc import Iterable, Mapping, Sized
from typing import Any, Self

Row = Mapping[str, Any]


class Column(tuple[str, ...]):
    """The names under which data sets store one thing, in order of preference. A dotted name leads into an object.

    >>> gold = Column("solution|answer", "reward_model.ground_truth")
    >>> gold.name, gold.value_in({"solution": None, "answer": 7})
    ('solution', 7)
    """

    __slots__ = ()

    def __new__(cls, *names: str | Iterable[str]) -> Self:
        """Join names, other columns, and the `"a|b"` strings that users write."""
        groups = [group.split("|") if isinstance(group, str) else group for group in names]
        return super().__new__(cls, dict.fromkeys([name for group in groups for name in group]))

    def __str__(self) -> str:
        return "|".join(self)

    @property
    def name(self) -> str:
        """The preferred name."""
        return self[0]

    def value_in(self, row: Row) -> Any:
        """Return the first of these cells that is not empty, or `None`."""
        for name in self:
            if (value := row.get(name)) is not None and not is_null(value):
                return value
        return None


GOLD = Column("solution", "answer")
FINAL_ANSWERS = Column("expected_answer", "final_answer")
"""NeMo Gym's and DeepMath's golds. They are tried last, since rollouts may keep the model's answer there."""
GROUND_TRUTH = Column(GOLD, "ground_truth", "reward_model.ground_truth")
GENERAL = Column(GROUND_TRUTH, FINAL_ANSWERS)
"""Where a data set may keep the reference of any family."""
TESTS = Column(
    "verification_info|input_output|test_list|test|test_code|test_cases|tests|official_tests",
    "public_test_cases|private_test_cases|public_tests|private_tests|generated_tests|verifier_metadata.unit_tests",
)
CALLS = Column("answers", "expected_answers", "expected_action")
SCHEMAS = Column("schema", "json_schema", "schema_str")
INSTRUCTIONS = Column("instruction_id_list", "verifier_metadata.instruction_id_list")
ALIASES = Column("golden_answers", "possible_answers")
CHOICE_KEY = Column("answerKey")
QUESTION = Column("problem", "question")
TOKEN_IDS = "completion_ids"
OPENED = "reasoning_opened_by"
"""The keyword by which a caller passes the mark, such as `<think>`, with which its template opens the reasoning."""
FROM_THE_TRAINER = frozenset({"prompts", "completions", "trainer_state", "log_extra", "log_metric"})
"""The keywords that a trainer adds to the data set's columns."""

STRUCTURE = re.compile(r"""\s*+(?:\[\s*+(?:["'\]]|\{\s*+["'])|\{\s*+["'])""")
"""Matches the start of a list or an object that is stored as text: `["`, `[]`, `[{"`, `{'`."""

known_references: list[str] = []
"""The reference columns of every family. The package fills this from its catalog."""


def as_rows(name: str, values: Any, size: int | None = None) -> list[Any]:
    """Return a column as a list. Raises if it is no sequence, or does not hold `size` rows."""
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
    """Whether a value is iterable, and is not a string, bytes or a mapping."""
    return type(value) is list or (isinstance(value, Iterable) and not isinstance(value, (str, bytes, Mapping)))


def is_null(value: object) -> bool:
    """Whether a cell is empty, as Arrow, pandas or a CSV file would store that. Arrow pads a struct with nulls."""
    if isinstance(value, str):
        return not value.strip()
    if isinstance(value, (dict, Mapping)):
        return all(map(is_null, value.values()))
    if isinstance(value, float):
        return value != value
    return value is None or (is_sequence(value) and getattr(value, "ndim", 1) > 0 and len(value) == 0)  # type: ignore[arg-type]


def only_text(cell: Any) -> str | None:
    """Return the string in a list of exactly one string, or `None` for any other cell."""
    if is_sequence(cell) and isinstance(cell, Sized) and getattr(cell, "ndim", 1) == 1 and len(cell) == 1:
        item = next(iter(cell))  # type: ignore[call-overload]
        return item if isinstance(item, str) else None
    return None


def unnested(cell: Any) -> Any:
    """Unwrap a list stored as text inside a list of one item, as in the Dolci data sets. Other cells are unchanged.

    >>> unnested(['["assert f(1) == 2"]']), unnested(["assert f(1) == 2"])
    ('["assert f(1) == 2"]', ['assert f(1) == 2'])
    """
    text = only_text(cell)
    return text if text and text.lstrip().startswith("[") and STRUCTURE.match(text) else cell


def task_name(row: Row, column: str) -> str:
    """Return the text in a cell or in its list of one, or `""` if there is none."""
    try:
        cell = row.get(column)
    except (TypeError, ValueError):  # the caller passed a keyword of this name that is not a column
        return ""
    return cell if isinstance(cell, str) else only_text(cell) or ""
