"""One reward for a data set of mixed tasks."""

import dataclasses
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

from ._config.catalog import FAMILIES, Family, load
from ._core.abilities import RecognisesRows
from ._core.batch import Batch
from ._core.columns import GENERAL, Column
from ._core.composite import Router
from ._core.display import storable
from ._core.functions import as_grader
from ._core.grader import Grader, needed_columns
from ._core.options import preset
from ._core.ready import ready
from ._core.verdict import Verdict
from ._reading.messages import Completion


@dataclass(frozen=True)
class Verifiable(Router):
    families: tuple[Grader, ...] = field(metadata={"read": tuple})

    @property
    def parts(self) -> Sequence[Grader]:
        return self.families

    def with_parts(self, change: Callable[[Grader], Grader]) -> Self:
        return dataclasses.replace(self, families=tuple(map(change, self.families)))

    @property
    def columns(self) -> Sequence[Column]:
        return (Column(*reversed(super().columns)),)

    def choices(self, batch: Batch) -> list[int | None]:
        """A row goes to the first family that recognises its reference, and else to the last."""
        last = len(self.families) - 1
        asked = [(at, one) for at, one in enumerate(self.families[:last]) if isinstance(one, RecognisesRows)]
        return [next((at for at, one in asked if one.recognises(row)), last) for row in batch.rows]

    def verdicts(self, batch: Batch) -> list[Verdict]:
        """The last family gives `None` to a row with no reference at all, so it must find its column."""
        first = needed_columns(self.families[-1])[0].name
        return super().verdicts(batch if batch.column(first) else batch.replace(**{first: [None] * len(batch)}))

    def merged_table(self, logged: dict[str, list[str]], verdicts: Sequence[Verdict]) -> dict[str, list[str]]:
        return {
            "family": [label.removesuffix("_reward") for label in logged["route"]],
            "gold_parsed": [storable(verdict.gold) for verdict in verdicts],
            "answer_parsed": [storable(verdict.answer) for verdict in verdicts],
            "reason": logged["reason"],
        }


def _routed_grader(family: Family) -> Grader:
    """Return a family's grader, set to look for its reference in the general columns too."""
    grader = as_grader(load(family.module, family.routed))
    return preset(type(grader), column=str(Column(*grader.columns, GENERAL)))


_VERIFIABLE = Verifiable(tuple(_routed_grader(family) for family in FAMILIES if family.routed))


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
