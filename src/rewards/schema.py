"""Rewards for a reply that is valid under a JSON schema."""

import functools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from ._core.abilities import DescribesReferences, ManyAnswers, RecognisesRows
from ._core.batch import Batch
from ._core.columns import GENERAL, SCHEMAS, Column, Row, is_null
from ._core.errors import ForeignReference
from ._core.examples import Example
from ._core.grader import Grader
from ._core.options import ANSWER_TAGS
from ._core.ready import factory, ready
from ._core.verdict import Verdict, all_or_nothing
from ._reading.marks import Pairs
from ._reading.messages import Completion
from ._reading.reply import Reply
from ._reading.wrappers import unwrapped
from ._runtime.loading import loading

if TYPE_CHECKING:
    from ._engines.schema.validator import Schema

_SCHEMA_IN_EXAMPLE = (
    '{"type": "object", "required": ["name", "age"], '
    '"properties": {"name": {"type": "string"}, "age": {"type": "integer"}}}'
)
_RIGHT, _WRONG = '{"name": "Ada", "age": 36}', '{"name": "Ada", "age": "36"}'
_LAZY = {
    "an empty value": ["{}", "[]", "null", '""'],
    "many values": [f"{_WRONG}\n{_RIGHT}", f"[{_WRONG}, {_RIGHT}]", '{"name": "Ada", "age": "36", "age": 36}'],
    "an echo of the schema": [_SCHEMA_IN_EXAMPLE],
}


@functools.cache
def _compiler() -> Callable[[object], "Schema"]:
    """Import the schema compiler on first use. An import statement for every row would slow grading by a tenth."""
    with loading:
        from ._engines.schema.validator import compile_cell

    return compile_cell


def _fixed(schema: Any) -> str:
    """Validate the `schema` option and return it as JSON text, because a pydantic model may not be picklable."""
    if hasattr(schema, "model_json_schema"):
        schema = schema.model_json_schema()
    if not isinstance(schema, (str, Mapping)):
        raise TypeError(f"`schema` must be a mapping, JSON text or a pydantic model, not {schema!r:.60}.")
    with loading:
        from ._core.cells import as_text

    try:
        return _compiler()(as_text(schema)).text
    except ValueError as error:
        raise ValueError(f"`schema` cannot be used: {error}.") from None


@dataclass(frozen=True)
class JsonSchema(Grader, DescribesReferences, ManyAnswers, RecognisesRows):
    """The grader behind `json_schema_reward`. `get_json_schema_reward` documents its options."""

    schema: str | None = field(default=None, metadata={"read": _fixed})
    column: str | None = None
    answer_tags: Pairs | None = field(default=None, metadata=ANSWER_TAGS)

    reasons = ("correct", "invalid", "empty", "not_json", "no_answer", "too_large")
    _bad_reference = "bad_schema"

    @functools.cached_property
    def columns(self) -> Sequence[Column]:
        return () if self.schema else (Column(self.column or SCHEMAS),)

    @property
    def example(self) -> Example | None:
        """An example for `probe`. A fixed schema has none, because no valid reply to it is known."""
        if self.schema:
            return None
        return Example(
            row={self.columns[0].name: _SCHEMA_IN_EXAMPLE},
            right=_RIGHT,
            wrong=_WRONG,
            question="Ada is 36. Give her name and age as JSON.",
            forms=("{}", "```json\n{}\n```"),
            lazy=_LAZY,
        )

    def recognises(self, row: Row) -> bool:
        """Accept a row that has a schema and no gold answer. If there is a gold, a valid reply may still be wrong."""
        if self.schema or self._cell(row) is None:
            return False
        return (gold := GENERAL.value_in(row)) is None or _is_schema(gold)

    def _cell(self, row: Row) -> object:
        """Return the row's schema cell, or `None`. A fallback column such as `answer` must clearly hold a schema."""
        names = self.columns[0]
        for name in names:
            if (cell := row.get(name)) is not None and not is_null(cell):
                if name == names[0] or name not in GENERAL or _is_schema(cell):
                    return cell
        return None

    def reference(self, row: Row) -> "Schema":
        if (cell := self.schema or self._cell(row)) is None:
            if self.columns[0].value_in(row) is None:
                raise ValueError("it has no schema")
            raise ForeignReference("it has no schema")
        if not self.schema:
            _require_json_reply(row)
        return _compiler()(cell)

    def describe(self, reference: "Schema") -> tuple[str, str]:
        """Return the schema and its kind. Schemas that `{}` or `[]` satisfies are counted separately by `check`."""
        lazy = next((text for text in ("{}", "[]") if reference.reason(text)[0] == "correct"), None)
        return reference.text, f"schema that {lazy} satisfies" if lazy else "schema"

    def grade(self, reply: Reply, reference: "Schema") -> Verdict:
        reason, shown = reference.reason(unwrapped(reply.final, self.answer_tags))
        return all_or_nothing(reason, shown, reference.text)

    def log_columns(self, batch: Batch, verdicts: Sequence[Verdict]) -> Mapping[str, Sequence[object]]:
        return {"answer_parsed": [verdict.answer for verdict in verdicts]}


def _require_json_reply(row: Row) -> None:
    """Raise `ValueError` for a NeMo Gym row that asks for something other than JSON text.

    Grading such a row as JSON would score the requested format 0, and a reply that ignores the request 1.
    """
    asked = row.get("schema_type")
    if isinstance(asked, str) and asked.strip().lower() not in ("", "json"):
        raise ValueError(f"its `schema_type` is {asked!r:.20}, and only JSON is validated")
    mode = row.get("response_mode")
    if isinstance(mode, str) and mode == "tool_call":
        raise ValueError("its `response_mode` is 'tool_call', and only a reply in JSON text is validated")


def _is_schema(cell: object) -> bool:
    """Return whether a cell is clearly a schema rather than a gold answer."""
    is_object = isinstance(cell, Mapping) or (isinstance(cell, str) and cell.lstrip().startswith("{"))
    if not is_object:
        return False
    with loading:
        from ._engines.schema.stored import is_plainly_a_schema

    return is_plainly_a_schema(cell)


_JSON_SCHEMA = JsonSchema()


@ready(_JSON_SCHEMA)
def json_schema_reward(completions: Sequence[Completion], **kwargs: Any) -> list[float | None]:
    """Score whether each completion is one JSON value that is valid under its row's schema.

    The value may be in a code fence. It must have one of the properties or items that the schema describes, so `{}`
    scores 0 even if nothing is `required`. The `format` keyword is enforced, and remote references are never fetched.
    The reward needs the `schema` extra.

    Args:
        completions: The completions, each a string or a list of chat messages.
        **kwargs: The data set's columns. The schema is read from `schema`, `json_schema` or `schema_str`.

    Returns:
        For each completion, 1.0 if it is valid and 0.0 if not. A row gets `None` if its schema is unusable, or if its
        `schema_type` or `response_mode` asks for something other than JSON text.

    >>> json_schema_reward(['"2024-02-29"', '"2023-02-29"'], schema=[{"type": "string", "format": "date"}] * 2)
    [1.0, 0.0]
    """
    return _JSON_SCHEMA(completions, **kwargs)


@factory
def get_json_schema_reward(
    schema: Any = None,
    *,
    column: str | None = None,
    answer_tags: Sequence[str | Sequence[str]] | None = None,
    name: str | None = None,
) -> JsonSchema:
    """Build a reward that scores whether a completion is one JSON value that is valid under a schema.

    Args:
        schema: One schema for all rows, as a mapping, JSON text or a pydantic model. The model's validators are not
            run.
        column: The column that holds each row's schema. It is used only if `schema` is not given.
        answer_tags: Names or `(opening, closing)` pairs that may enclose the value, in place of `<answer>`.
        name: The name of this reward in the trainer's logs.

    Returns:
        A reward function that is called like `json_schema_reward`. For each completion it gives 1.0 if the value is
        valid, 0.0 if not, or `None` if the row's schema is unusable.

    >>> get_json_schema_reward({"type": "array", "minItems": 2})(["[1, 2]", "[1]", "It is [1, 2]."])
    [1.0, 0.0, 0.0]
    """
    return JsonSchema(**locals())
