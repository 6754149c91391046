"""The schema in a cell, however a data set stores it."""

from typing import Any

from rewards._core.cells import as_text, from_text

_TYPES = ("object", "array", "string", "number", "integer", "boolean", "null")
_ANNOTATIONS = {"title", "description", "default", "examples"}
_HOLD_NAMES = {"properties", "patternProperties", "definitions", "$defs", "dependentSchemas", "dependencies"}
_HOLD_A_SCHEMA = ("schema", "json_schema", "function", "parameters", "input_schema")
_RULES = {
    *"""
    type enum const $ref allOf anyOf oneOf not if then else properties patternProperties additionalProperties required
    propertyNames minProperties maxProperties dependencies dependentRequired dependentSchemas unevaluatedProperties
    items prefixItems additionalItems unevaluatedItems contains minItems maxItems uniqueItems minimum maximum
    exclusiveMinimum exclusiveMaximum multipleOf minLength maxLength pattern format
    """.split()
}
_KEYWORDS = _RULES | _ANNOTATIONS | _HOLD_NAMES | {"$id"}


def read_schema(text: str, may_be_padded: bool) -> Any:
    """Arrow pads objects with nulls for the keys of other rows, but cannot pad what was stored as text."""
    try:
        schema = from_text(text)
    except ValueError as error:
        raise ValueError(f"its schema is not JSON ({error})") from None
    if not isinstance(schema, (dict, bool)):
        raise ValueError("its schema is not a JSON object")
    schema = _without_padding(schema) if may_be_padded else schema
    # OpenAI's `response_format` round a schema is itself a schema, which anything satisfies.
    if isinstance(schema, dict) and schema.get("type") == "json_schema":
        schema = schema.get("json_schema", {"schema": schema.get("schema", schema)})
    schema = _inside(schema) or schema
    if isinstance(schema, dict) and "$schema" not in schema and _RULES.isdisjoint(schema) and schema.keys() - _KEYWORDS:
        raise ValueError("its schema has no rule, so any JSON would be paid. It may be an example of a value")
    return schema


def _inside(wrapper: Any) -> Any:
    """The schema in a format or a tool's definition, which has no rule of its own."""
    if not isinstance(wrapper, dict) or not (_RULES.isdisjoint(wrapper) or wrapper.get("type") == "function"):
        return None
    inner = next((wrapper[key] for key in _HOLD_A_SCHEMA if isinstance(wrapper.get(key), dict)), None)
    return _inside(inner) or inner


def is_plainly_a_schema(cell: object) -> bool:
    """Any object is a schema, so one in a general column could as well be an answer."""
    try:
        schema = read_schema(as_text(cell), not isinstance(cell, str))
    except ValueError:
        return False
    if not isinstance(schema, dict):
        return False
    if "$schema" in schema or (schema.get("type") == "object" and isinstance(schema.get("properties"), dict)):
        return True
    is_made_of_others = not {"$ref", "allOf", "anyOf", "oneOf", "properties"}.isdisjoint(schema)
    return schema.keys() <= _KEYWORDS and (is_made_of_others or schema.get("type") in _TYPES)


def _without_padding(schema: Any, *, holds_names: bool = False) -> Any:
    if isinstance(schema, list):
        return list(map(_without_padding, schema))
    if not isinstance(schema, dict):
        return schema
    kept = {key: value for key, value in schema.items() if value is not None}
    if holds_names:
        return {name: _without_padding(inner) for name, inner in kept.items()}
    if "const" in schema and kept.keys() <= _ANNOTATIONS:  # with no other rule beside it, this null is meant
        return kept | {"const": None}
    return {
        key: value if key in ("const", "enum") else _without_padding(value, holds_names=key in _HOLD_NAMES)
        for key, value in kept.items()
    }
