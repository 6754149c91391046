"""Whether a recipe's rewards fit the trainer that it sets up."""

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
    """`recipe` is whatever the rewards were asked for by. Only one that states the limit can disagree with it."""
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
