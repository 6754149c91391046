"""TRL's module path for these rewards."""

from .length import get_soft_overlong_punishment
from .repetition import get_repetition_penalty_reward

__all__ = ["get_repetition_penalty_reward", "get_soft_overlong_punishment"]
