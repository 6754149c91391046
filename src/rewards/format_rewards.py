"""TRL's module path for this reward."""

from .format import think_format_reward

__all__ = ["think_format_reward"]
