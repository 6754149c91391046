"""TRL's module path for these rewards."""

from .accuracy import accuracy_reward, reasoning_accuracy_reward
from .length import get_cosine_scaled_reward

__all__ = ["accuracy_reward", "get_cosine_scaled_reward", "reasoning_accuracy_reward"]
