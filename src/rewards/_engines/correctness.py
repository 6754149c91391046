"""Tell which rewards of a mix say whether a reply is correct."""

from rewards._core.columns import GOLD
from rewards._core.composite import Router, correctness_graders
from rewards._core.functions import Function
from rewards._core.grader import Grader


def takes_a_gold(grader: Grader) -> bool:
    """Whether the grader is a user's function with a required gold parameter, such as `solution`."""
    return isinstance(grader, Function) and not set(GOLD).isdisjoint(grader.columns)


def grades_correctness(grader: Grader) -> bool:
    """Whether the grader is or contains a correctness reward, for at least some rows."""
    routes = grader.parts if isinstance(grader, Router) else ()
    return bool(correctness_graders(grader)) or takes_a_gold(grader) or any(map(grades_correctness, routes))
