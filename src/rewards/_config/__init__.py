"""From names and YAML to rewards.

catalog     one record for each family; `registry` is built from it
mix         a whole configuration; `entries` builds each of its rewards, and `overrides` applies `--set`
parts       a factory's argument that is another reward
open_r1     the fields of an open-r1 recipe; `providers` checks where it wants programs to run
yaml_file   the safe loading of YAML
"""


class ConfigError(ValueError):
    """A configuration names something that does not exist, or gives it a value that cannot work."""
