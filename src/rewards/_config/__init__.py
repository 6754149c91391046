"""Build rewards from names, lists, YAML files and training recipes.

catalog     one record for each family of rewards
registry    rewards by name, built from the catalog
mix         a whole configuration as a list of rewards with labels and weights
entries     one entry of a configuration, parsed and built
overrides   parameters that `--set` changes
parts       a factory's argument that is another reward
recipes     an open-r1 recipe: its fields, its names for rewards, and its code execution provider
yaml_file   safe loading of YAML
"""


class ConfigError(ValueError):
    """A configuration names something that does not exist, or gives it a value that cannot work."""
