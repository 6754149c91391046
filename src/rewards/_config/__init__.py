"""From names and YAML to rewards: `mix` reads a whole configuration, and `entries` builds each of its rewards."""


class ConfigError(ValueError):
    """A configuration names something that does not exist, or gives it a value that cannot work."""
