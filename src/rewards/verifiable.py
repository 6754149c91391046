"""One reward for a data set of mixed tasks."""

import dataclasses
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

from ._core.batch import Batch
from ._core.columns import GENERAL, either
from ._core.composite import Router
from ._core.display import storable
from ._core.grader import Grader
from ._core.messages import Completion
from ._core.parts import ready
from ._core.verdict import Verdict
from .accuracy import Accuracy
from .choice import Choice
from .code import Code
from .instructions import Instructions
from .qa import Qa
from .schema import JsonSchema
from .tools import ToolCall

FAMILIES = (Code, Instructions, Qa, ToolCall, JsonSchema, Choice, Accuracy)
"""A row goes to the first that recognises its reference, and else to the last."""


@dataclass(frozen=True)
class Verifiable(Router):
    families: tuple[Grader, ...] = field(metadata={"read": tuple})

    @property
    def parts(self) -> Sequence[Grader]:
        return self.families

    def with_parts(self, change: Callable[[Grader], Grader]) -> Self:
        return dataclasses.replace(self, families=tuple(map(change, self.families)))

    @property
    def columns(self) -> Sequence[str]:
        return (either(*reversed(super().columns)),)

    def choices(self, batch: Batch) -> list[int | None]:
        *special, _ = self.families
        return [next((at for at, one in enumerate(special) if one.recognises(row)), len(special)) for row in batch.rows]

    def verdicts(self, batch: Batch) -> list[Verdict]:
        """A row with no reference at all is the last family's to refuse, even if that has no column."""
        first = self.families[-1].columns[0].partition("|")[0]
        return super().verdicts(batch if batch.column(first) else batch.replace(**{first: [None] * len(batch)}))

    def table(self, logged: dict[str, list[str]], verdicts: Sequence[Verdict]) -> dict[str, list[str]]:
        return {
            "family": [label.removesuffix("_reward") for label in logged["route"]],
            "gold_parsed": [storable(verdict.gold) for verdict in verdicts],
            "answer_parsed": [storable(verdict.answer) for verdict in verdicts],
            "reason": logged["reason"],
        }


_VERIFIABLE = Verifiable(tuple(family.preset(column=either(*family().columns, GENERAL)) for family in FAMILIES))


@ready(_VERIFIABLE)
def verifiable_reward(
    completions: Sequence[Completion], solution: Sequence[object] | None = None, **kwargs: Any
) -> list[float | None]:
    r"""Each row is graded by the family that recognises its reference, and else as maths. The reply has no say.

    The reference is in a family's own columns, or in `solution`, `answer`, `ground_truth` or
    `reward_model.ground_truth`. An option, such as `rel_tol`, goes to each family that has it.

    >>> verifiable_reward([r"\boxed{0.5}"], reward_model=[{"ground_truth": "1/2"}])
    [1.0]
    """
    return _VERIFIABLE(completions, solution=solution, **kwargs)
