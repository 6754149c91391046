"""Load YAML safely. Numbers are read as decimals, so `1e-3` is a float and `0512` is 512, unlike in YAML 1.1."""

import os
import re
from typing import Any

import yaml

from . import ConfigError

MAX_BYTES = 1 << 18
MAX_VALUES = 100_000
"""The most values that a file may hold once its aliases are expanded."""


class _Loader(yaml.SafeLoader):
    """A safe loader that also refuses a mapping with a duplicate key."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    raise yaml.MarkedYAMLError(problem=f"{key.value!r} is given twice", problem_mark=key.start_mark)
                seen.add(key.value)
        return super().construct_mapping(node, deep)

    def decimal_integer(self, node: yaml.ScalarNode) -> int | str:
        """Read a decimal integer, and leave other forms as text. YAML 1.1 reads `0512` as octal and `1:30` as 90."""
        return int(node.value) if re.fullmatch(r"[-+]?[0-9]+(_[0-9]+)*", node.value) else str(node.value)


_Loader.add_constructor("tag:yaml.org,2002:int", _Loader.decimal_integer)
_Loader.add_implicit_resolver("tag:yaml.org,2002:int", re.compile(r"[-+]?[0-9]+$"), list("-+0123456789"))
_Loader.add_implicit_resolver(
    "tag:yaml.org,2002:float", re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?$"), list("-+.0123456789")
)


def load(path: str) -> Any:
    """Return the list or mapping in a YAML file. Any problem raises `ConfigError` with a one-line message."""
    try:
        with open(os.path.expanduser(path), "rb") as file:
            config = _parse(file.read(MAX_BYTES + 1))
    except OSError as error:
        raise ConfigError(f"Cannot read {path}: {error.strerror}.") from None
    except ValueError as error:
        raise ConfigError(f"{path} is not valid YAML: {error}") from None
    if not config or not isinstance(config, (list, dict)):
        raise ConfigError(f"{path} names no rewards. Write a list, with lines such as `- cosine: {{max_len: 512}}`.")
    return config


def value_of(text: str) -> Any:
    """Parse a value from the command line as YAML. If it is not valid YAML, return it as text."""
    try:
        return _Loader(text).get_single_data()
    except (yaml.YAMLError, ValueError, RecursionError):
        return text


def _parse(content: bytes) -> Any:
    if len(content) > MAX_BYTES:
        raise ValueError(f"it is larger than {MAX_BYTES:,} bytes.")
    try:
        loader = _Loader(content)
        root = loader.get_single_node()
        _check_size(root)
        return root and loader.construct_document(root)
    except yaml.MarkedYAMLError as error:
        line = f"line {error.problem_mark.line + 1}: " if error.problem_mark else ""
        fix = "Check its indentation (spaces only), colons and brackets."
        if "\N{NO-BREAK SPACE}".encode() in content:
            fix = "It holds a no-break space, as text from a web page can: replace that with a plain one."
        raise ValueError(f"{line}{error.problem}. {fix}") from None
    except yaml.YAMLError as error:
        raise ValueError(f"{str(error).splitlines()[0]}. Save it as UTF-8.") from None
    except RecursionError:
        raise ValueError("it is nested too deeply.") from None


def _check_size(root: yaml.Node | None) -> None:
    """Raise if the document expands to too many values, as a few nested or circular aliases can make it do."""
    waiting: list[Any] = [root]
    for node in waiting:
        if isinstance(node, (yaml.CollectionNode, tuple)):
            waiting.extend(node if isinstance(node, tuple) else node.value)
        if len(waiting) > MAX_VALUES:
            raise ValueError(f"its aliases expand to more than {MAX_VALUES:,} values.")
