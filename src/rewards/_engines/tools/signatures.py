"""What a row's tool descriptions say of each parameter, in the layouts of OpenAI, BFCL, xLAM and Anthropic."""

import functools
import re
from typing import Any

from msgspec import Struct

from rewards._core.cells import from_text
from rewards._reading.calls.cursor import Untyped

_TYPE = re.compile(r"(?i)(?:(str|string)|int|integer|float|number|bool|boolean|array|list|tuple|dict|object)\b")


class Signature(Struct):
    parameters: dict[str, dict[str, Any]]
    required: list[str]

    def takes_text(self, key: str) -> bool | None:
        """Whether a parameter is a string. It is `None` if the parameter has no single known type."""
        kind = _TYPE.match(str(self.parameters.get(key, {}).get("type")))
        return bool(kind[1]) if kind else None

    def typed(self, key: str, value: Untyped) -> Any:
        """Convert untyped text to its parameter's type. `null` stays untyped, since any parameter may be null."""
        if value in ("null", "None") or (is_text := self.takes_text(key)) is None:
            return value
        return str(value) if is_text else value.decoded


UNKNOWN = Signature({}, [])


@functools.lru_cache(1024)
def read_signatures(text: str) -> dict[str, Signature]:
    """Parse a row's tool descriptions into a signature for each tool's name. Raises `ValueError`."""
    try:
        tools, signatures = from_text(text), {}
        for tool in tools if isinstance(tools, list) else [tools]:
            tool = from_text(tool) if isinstance(tool, str) else tool
            tool = tool.get("function") or tool
            signatures[tool["name"]] = _signature(tool.get("parameters") or tool.get("input_schema"))
        return signatures
    except (ValueError, TypeError, AttributeError, KeyError):
        raise ValueError("its tools are not a list of descriptions, each with a `name`") from None


def _signature(schema: Any) -> Signature:
    schema = from_text(schema) if isinstance(schema, str) else schema or {}
    is_flat = not isinstance(schema.get("type"), str) and "properties" not in schema  # xLAM's
    parameters = schema if is_flat else schema.get("properties") or {}
    required = schema.get("required")
    described = {key: value for key, value in parameters.items() if isinstance(value, dict)}
    return Signature(described, required if isinstance(required, list) else [])
