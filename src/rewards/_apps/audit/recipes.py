"""Check that the length rewards of a training recipe agree with its `max_completion_length`."""

import os
from collections.abc import Mapping
from typing import Any

from rewards._config.registry import registry
from rewards._core.abilities import HasLengthLimit
from rewards._core.composite import within
from rewards._runtime.loading import loading

from .scorer import Scorer

_LIMIT = "max_completion_length"


def recipe_faults(recipe: Any, scorer: Scorer) -> list[str]:
    """Return a message for each reward whose length limit conflicts with the recipe's `max_completion_length`.

    `recipe` is the `rewards` argument of `check`, in any of its forms. If it states no such limit, there are no faults.
    """
    if isinstance(recipe, (str, os.PathLike)) and recipe not in registry():
        with loading:
            from rewards._config.yaml_file import load

        recipe = load(os.fspath(recipe))
    limit = recipe.get(_LIMIT) if isinstance(recipe, Mapping) else getattr(recipe, _LIMIT, None)
    if not isinstance(limit, (int, float)):
        return []
    return [
        f"{label}: `{_LIMIT}` is {limit:.0f}, but {conflict}."
        for label, grader in scorer.graders.items()
        for inner in within(grader)
        if isinstance(inner, HasLengthLimit) and (conflict := inner.length_limit_conflict(int(limit)))
    ]
