"""Read a configuration, in any of its forms, as a list of entries."""

import os
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple


class ConfigError(ValueError):
    """A configuration names something that does not exist, or gives it a value that cannot work."""


class Entry(NamedTuple):
    """One reward as it was asked for."""

    key: str
    parameters: dict[str, Any]

    @property
    def source(self) -> str:
        """What to build it from: another key, a factory or a dotted path."""
        return str(self.parameters.get("from", self.key))


def nearest(word: object, known: Iterable[str]) -> str:
    """The end of an error message that offers what was probably meant."""
    import difflib

    names = sorted(known)
    if close := difflib.get_close_matches(str(word), names, n=1, cutoff=0.7):
        return f"Did you mean {close[0]!r}?"
    return f"Choose from: {', '.join(names)}." if names else "It takes none."


def read_file(path: str | os.PathLike[str]) -> Any:
    from ._yaml import load

    name = os.fspath(path)
    try:
        config = load(os.path.expanduser(name))
    except OSError as error:
        raise ConfigError(f"Cannot read {name}: {error.strerror}.") from None
    except ValueError as error:
        raise ConfigError(f"{name} is not valid YAML: {error}") from None
    if not config or not isinstance(config, (list, dict)):
        raise ConfigError(f"{name} names no rewards. Write a list, with lines such as `- cosine: {{max_len: 512}}`.")
    return config


def entries(config: Any) -> list[Entry]:
    """The entries of a list, or of a mapping from keys to parameters."""
    if isinstance(config, Mapping):
        config = [{key: parameters} for key, parameters in config.items()]
    if isinstance(config, (str, bytes)) or not isinstance(config, Iterable):
        raise ConfigError(f"Rewards are given as a list, such as [{config!r}].")
    return [_entry(item) for item in config]


def _entry(item: Any) -> Entry:
    if isinstance(item, str):
        return Entry(item.strip(), {})
    key = parameters = None
    if isinstance(item, Mapping) and isinstance(item.get("name"), str):
        key, parameters = item["name"], {field: value for field, value in item.items() if field != "name"}
    elif isinstance(item, Mapping) and len(item) == 1:
        ((key, parameters),) = item.items()
    elif isinstance(item, (tuple, list)) and len(item) == 2:
        key, parameters = item
    if isinstance(key, str) and (parameters is None or isinstance(parameters, Mapping)):
        return Entry(key, dict(parameters or {}))
    raise ConfigError(
        f"Cannot read the entry {item!r:.200}. Write a name, or a name with its parameters indented below it or in "
        "braces, as in `cosine: {max_len: 512}`."
    )
