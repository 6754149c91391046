"""Compile a JSON schema, and validate texts against it."""

import functools
from typing import Any, NamedTuple

from rewards._core.cells import as_text
from rewards._reading.strict_json import whole_json

from .stored import read_schema

try:
    import jsonschema_rs
except ImportError:
    raise ImportError('JSON schemas need jsonschema-rs: pip install "grpo-rewards[schema]"') from None

MAX_CHARS = 200_000


class Schema(NamedTuple):
    text: str
    validator: Any

    def reason(self, text: str) -> tuple[str, str]:
        """Validate a text. Return the verdict's reason, and the text or error message to log as the answer."""
        if len(text) > MAX_CHARS:
            return "too_large", f"it is longer than {MAX_CHARS:,} characters"
        if not text:
            return "no_answer", ""
        try:
            # The failing rule is not reported: under a recursive `anyOf`, finding it takes exponential time.
            return "correct" if self.validator.is_valid(whole_json(text)) else "invalid", text
        except ValueError as error:  # the validator also raises this for a lone surrogate
            return "not_json", str(error)


def compile_cell(cell: object) -> Schema:
    """Compile the schema in a cell, which may hold JSON text or an object."""
    return compiled(as_text(cell), not isinstance(cell, str))


@functools.lru_cache(1024)
def compiled(text: str, may_be_padded: bool) -> Schema:
    """Compile a schema from JSON text.

    Raises `ValueError` if it is invalid, has a `$ref` to another document, or has a pattern that needs backtracking.
    """
    schema = read_schema(text, may_be_padded)
    try:
        validator = jsonschema_rs.validator_for(
            schema, offline=True, validate_formats=True, pattern_options=jsonschema_rs.RegexOptions()
        )
    except (ValueError, jsonschema_rs.ReferencingError) as error:
        cause = str(error).partition("\n")[0]
        raise ValueError(f"its schema does not compile ({cause:.200})") from None
    return Schema(text, validator)
