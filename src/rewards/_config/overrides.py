"""Override a configuration's parameters with settings such as `accuracy.rel_tol=0.01`."""

from collections.abc import Mapping, Sequence
from typing import Any

from rewards._core.composite import with_parts
from rewards._core.errors import nearest
from rewards._core.functions import RewardFunc, as_grader
from rewards._core.grader import Grader

from . import ConfigError
from .entries import Entry
from .registry import registry


class Overrides:
    """Parameters given as `{"reward.parameter": value}`. It tracks which of the named rewards have been found."""

    def __init__(self, given: Mapping[str, Any]) -> None:
        self._parameters: dict[str, dict[str, Any]] = {}
        self._used: set[str] = set()
        for path, value in given.items():
            name, _, parameter = path.strip().rpartition(".")
            if not name:
                raise ConfigError(f"Cannot set {path!r}. Name the reward and its parameter, as in accuracy.rel_tol.")
            self._parameters.setdefault(name, {})[parameter] = value

    def on_entry(self, entry: Entry) -> Entry:
        """Return the entry with the overrides for its key applied."""
        return entry._replace(parameters=entry.parameters | self._parameters_for(entry.key))

    def on_parts(self, reward: RewardFunc) -> RewardFunc:
        """Return the reward with the overrides applied to the rewards nested in it, which are matched by name."""
        changed = with_parts(as_grader(reward), self._on_part) if self._parameters else as_grader(reward)
        return reward if changed == as_grader(reward) else changed

    def require_used(self, labels: Sequence[str]) -> None:
        """Raise `ConfigError` if an override names a reward that was never found. `labels` supplies the suggestion."""
        if unused := sorted(self._parameters.keys() - self._used):
            name = unused[0]
            raise ConfigError(f"Cannot set a parameter of {name!r}, which is not in use. {nearest(name, labels)}")

    def _on_part(self, part: Grader) -> Grader:
        part, parameters = with_parts(part, self._on_part), self._parameters_for(part.__name__)
        try:
            return part.with_options(**parameters) if parameters else part
        except (TypeError, ValueError) as error:
            raise ConfigError(f"Reward {part.__name__!r}: {error}") from error

    def _parameters_for(self, key: str) -> dict[str, Any]:
        names = [name for name in self._parameters if _canonical_name(name) == _canonical_name(key)]
        self._used.update(names)
        return {parameter: value for name in names for parameter, value in self._parameters[name].items()}


def _canonical_name(key: str) -> str:
    """Return the same name for `accuracy`, `accuracy_reward` and `rewards.accuracy_reward`."""
    name = key.rpartition(".")[2]
    return as_grader(registry()[name]).__name__ if name in registry() else name
