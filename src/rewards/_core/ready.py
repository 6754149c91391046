"""Decorators for the two kinds of public function: a ready reward, and a factory that builds one."""

import functools
import inspect
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

_F = TypeVar("_F", bound=Callable[..., Any])
_P = ParamSpec("_P")
_R = TypeVar("_R")

_graders: dict[Callable[..., Any], Any] = {}
"""The grader behind each ready reward.

It is not kept as an attribute of the function, since `functools.wraps` would copy that to a user's wrapper, which may
do something else.
"""


def ready(grader: object) -> Callable[[_F], _F]:
    """Mark a plain function as doing nothing but call this grader."""

    def mark(function: _F) -> _F:
        _graders[function] = grader
        return function

    return mark


def grader_behind(reward: Any) -> Any:
    """Return the grader of a function that is marked `ready`. Any other reward is returned as it is."""
    return _graders.get(reward, reward) if inspect.isfunction(reward) else reward


def factory(function: Callable[_P, _R]) -> Callable[_P, _R]:
    """Mark a function that builds a reward. If it is called with a batch by mistake, the error says so."""

    @functools.wraps(function)
    def build(*args: _P.args, **kwargs: _P.kwargs) -> _R:
        if "completions" in kwargs or "completion_ids" in kwargs:
            name = function.__name__
            raise TypeError(
                f"{name} builds a reward and is not one itself. Pass `{name}(...)` with its parameters. "
                "In a YAML recipe, name `rewards.registry.<key>` and set the parameters through REWARDS_CONFIG."
            )
        return function(*args, **kwargs)

    return build
