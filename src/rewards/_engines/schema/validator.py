"""Compile a JSON schema, and validate texts against it."""

import functools
from typing import Any

from rewards._core.cells import as_text
from rewards._reading.strict_json import whole_json

from .stored import parts_of, read_schema

try:
    import jsonschema_rs
except ImportError:
    raise ImportError('JSON schemas need jsonschema-rs: pip install "grpo-rewards[schema]"') from None

MAX_CHARS = 200_000


class Schema:
    """A compiled schema. Raises `ValueError` if it is invalid, has a `$ref` to another document, or backtracks."""

    def __init__(self, text: str, may_be_padded: bool) -> None:
        self.text, schema = text, read_schema(text, may_be_padded)
        try:
            self._validator = jsonschema_rs.validator_for(
                schema, offline=True, validate_formats=True, pattern_options=jsonschema_rs.RegexOptions()
            )
        except (ValueError, jsonschema_rs.ReferencingError) as error:
            cause = str(error).partition("\n")[0]
            raise ValueError(f"its schema does not compile ({cause:.200})") from None
        self._parts = parts_of(schema)

    def reason(self, text: str) -> tuple[str, str]:
        """Validate a text. Return the verdict's reason, and the text or error message to log as the answer."""
        if len(text) > MAX_CHARS:
            return "too_large", f"it is longer than {MAX_CHARS:,} characters"
        if not text:
            return "no_answer", ""
        try:
            # The failing rule is not reported: under a recursive `anyOf`, finding it takes exponential time.
            if not self._validator.is_valid(value := whole_json(text)):
                return "invalid", text
        except ValueError as error:  # the validator also raises this for a lone surrogate
            return "not_json", str(error)
        return "empty" if self._is_left_empty(value) else "correct", text

    def _is_left_empty(self, value: Any) -> bool:
        """Return whether a valid value has none of the properties or items that the schema describes.

        Such a value is valid only because no rule applies to it, as `{}` is under a schema without `required`.
        """
        if not self._all("properties", "patternProperties", "additionalProperties", "items", "prefixItems"):
            return False
        if value in (None, {}, []):
            return True
        if not isinstance(value, dict):  # without a `type`, a schema for objects accepts any number or array
            return bool(self._all("properties")) and not self._all("type", "enum", "const", "items")
        is_open = self._all("patternProperties", "additionalProperties", "unevaluatedProperties")
        may_be_any_object = self._all("type") and not self._all("properties")
        return not is_open and not may_be_any_object and self._names.isdisjoint(map(str.strip, value))

    @functools.cached_property
    def _names(self) -> set[str]:
        """The names of properties anywhere in the schema, since conditions and references may bring them to its top."""
        names: set[str] = set()
        waiting: list[Any] = [*self._parts[:1]]
        while waiting:
            if isinstance(part := waiting.pop(), dict):
                listed = (part[key] for key in ("properties", "required") if isinstance(part.get(key), (dict, list)))
                names.update(str(name).strip() for group in listed for name in group)
            waiting += part.values() if isinstance(part, dict) else part if isinstance(part, list) else ()
        return names

    def _all(self, *keywords: str) -> list[Any]:
        """Return what these keywords hold at the top level of the schema, unless that is empty or false."""
        return [part[keyword] for part in self._parts for keyword in keywords if part.get(keyword)]


def compile_cell(cell: object) -> Schema:
    """Compile the schema in a cell, which may hold JSON text or an object."""
    return compiled(as_text(cell), not isinstance(cell, str))


compiled = functools.lru_cache(1024)(Schema)
