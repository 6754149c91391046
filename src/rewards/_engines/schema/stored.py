"""Read a JSON schema from a data set's cell."""

from typing import Any
from urllib.parse import unquote

from rewards._core.cells import as_text, from_text

_TYPES = ("object", "array", "string", "number", "integer", "boolean", "null")
_ANNOTATIONS = {"title", "description", "default", "examples"}
_HOLD_NAMES = {"properties", "patternProperties", "definitions", "$defs", "dependentSchemas", "dependencies"}
_HOLD_A_SCHEMA = ("schema", "json_schema", "function", "parameters", "input_schema")
_RULES = set(
    """
    type enum const $ref allOf anyOf oneOf not if then else properties patternProperties additionalProperties required
    propertyNames minProperties maxProperties dependencies dependentRequired dependentSchemas unevaluatedProperties
    items prefixItems additionalItems unevaluatedItems contains minItems maxItems uniqueItems minimum maximum
    exclusiveMinimum exclusiveMaximum multipleOf minLength maxLength pattern format
    """.split()
)
_KEYWORDS = _RULES | _ANNOTATIONS | _HOLD_NAMES | {"$id"}


def read_schema(text: str, may_be_padded: bool) -> Any:
    """Parse a schema, and remove any wrapper such as OpenAI's `response_format`. Raises `ValueError` if unusable.

    Set `may_be_padded` if the cell was an object rather than text. Arrow pads such objects with nulls for the keys of
    other rows, and these nulls are removed.
    """
    try:
        schema = from_text(text)
    except ValueError as error:
        raise ValueError(f"its schema is not JSON ({error})") from None
    if not isinstance(schema, (dict, bool)):
        raise ValueError("its schema is not a JSON object")
    schema = _without_padding(schema) if may_be_padded else schema
    # OpenAI's `response_format` wrapper must be removed. Read as a schema, it would not constrain the reply.
    if isinstance(schema, dict) and schema.get("type") == "json_schema":
        schema = schema.get("json_schema", {"schema": schema.get("schema", schema)})
    schema = _inside(schema) or schema
    if isinstance(schema, dict) and "$schema" not in schema and _RULES.isdisjoint(schema) and schema.keys() - _KEYWORDS:
        raise ValueError("its schema has no rule, so any JSON would score 1. It may be an example of a value")
    return schema


def _inside(wrapper: Any) -> Any:
    """Return the schema inside a response format or a tool definition, or `None` if `wrapper` is neither."""
    if not isinstance(wrapper, dict) or not (_RULES.isdisjoint(wrapper) or wrapper.get("type") == "function"):
        return None
    inner = next((wrapper[key] for key in _HOLD_A_SCHEMA if isinstance(wrapper.get(key), dict)), None)
    return _inside(inner) or inner


def is_plainly_a_schema(cell: object) -> bool:
    """Return whether a cell is clearly meant as a schema.

    Almost any JSON object is a valid schema, but an object in a column such as `answer` may be a gold answer instead.
    """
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


def parts_of(schema: Any) -> list[dict[str, Any]]:
    """Return a schema and those that it applies to the same value, through `allOf`, `anyOf`, `oneOf` or `$ref`."""
    parts: dict[int, dict[str, Any]] = {}
    waiting = [schema]
    while waiting:
        if isinstance(part := waiting.pop(), dict) and id(part) not in parts:
            parts[id(part)] = part
            waiting += [*part.get("allOf", ()), *part.get("anyOf", ()), *part.get("oneOf", ())]
            waiting.append(_pointed_at(part.get("$ref", ""), schema))
    return list(parts.values())


def _pointed_at(reference: str, document: Any) -> Any:
    """Return the member that a reference such as `#/$defs/Person` names, or `None`."""
    if not reference.startswith("#/"):
        return None
    for key in unquote(reference).split("/")[1:]:
        document = document.get(key.replace("~1", "/").replace("~0", "~")) if isinstance(document, dict) else None
    return document


def _without_padding(schema: Any, *, holds_names: bool = False) -> Any:
    """Remove the nulls that Arrow added. With `holds_names`, the keys are property names rather than keywords."""
    if isinstance(schema, list):
        return list(map(_without_padding, schema))
    if not isinstance(schema, dict):
        return schema
    kept = {key: value for key, value in schema.items() if value is not None}
    if holds_names:
        return {name: _without_padding(inner) for name, inner in kept.items()}
    if "const" in schema and kept.keys() <= _ANNOTATIONS:  # `const: null` is the only rule, so it is not padding
        return kept | {"const": None}
    return {
        key: value if key in ("const", "enum") else _without_padding(value, holds_names=key in _HOLD_NAMES)
        for key, value in kept.items()
    }
