"""One reward for a data set of mixed tasks."""

import dataclasses
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NoReturn, Self

from ._config.catalog import FAMILIES, Family, load
from ._core.abilities import RecognisesRows
from ._core.batch import Batch
from ._core.columns import GENERAL, Column, Row, task_name
from ._core.composite import Router
from ._core.display import storable
from ._core.functions import as_grader
from ._core.grader import Grader, needed_columns
from ._core.options import preset
from ._core.ready import ready
from ._core.verdict import Verdict
from ._reading.messages import Completion
from .json_match import JsonMatch

_TASK_NAMES = Column("dataset", "data_source")
_JSON_MEMBER = re.compile(r'\s*"\w+"\s*:')


@dataclass(frozen=True)
class Unsupported(Grader, RecognisesRows):
    """Gives `None` to rows that no family can grade, and whose gold would otherwise be misread as maths."""

    reasons = ()

    @property
    def columns(self) -> Sequence[Column]:
        return (GENERAL,)

    def recognises(self, row: Row) -> bool:
        return _why_unsupported(row) is not None

    def reference(self, row: Row) -> NoReturn:
        raise ValueError(_why_unsupported(row))


def _why_unsupported(row: Row) -> str | None:
    """Return why no family can grade a row, or `None` if nothing says so."""
    if any(task_name(row, column).startswith("general-quality") for column in _TASK_NAMES):  # Dolci's chat rows
        return "it is a `general-quality` row, which needs a judge"
    gold = GENERAL.value_in(row)
    if isinstance(gold, str) and _JSON_MEMBER.match(gold) and not JsonMatch().recognises(row):
        return 'its gold is part of a JSON object, such as `"output": 3`, but its `data_source` does not name CodeIO'
    return None


@dataclass(frozen=True)
class Verifiable(Router):
    """The router behind `verifiable_reward`. `families` holds the graders in the order in which they are asked."""

    families: tuple[Grader, ...] = field(metadata={"read": tuple})

    @property
    def parts(self) -> Sequence[Grader]:
        return self.families

    def with_parts(self, change: Callable[[Grader], Grader]) -> Self:
        return dataclasses.replace(self, families=tuple(map(change, self.families)))

    @property
    def columns(self) -> Sequence[Column]:
        """Any family's column will do. Of a family's several, it is the last: `query` alone is often a question."""
        return (Column(*(needed_columns(family)[-1] for family in reversed(self.families))),)

    def choices(self, batch: Batch) -> list[int | None]:
        """Send each row to the first family that recognises its reference, or else to the last family."""
        last = len(self.families) - 1
        asked = [(at, one) for at, one in enumerate(self.families[:last]) if isinstance(one, RecognisesRows)]
        return [next((at for at, one in asked if one.recognises(row)), last) for row in batch.rows]

    def verdicts(self, batch: Batch) -> list[Verdict]:
        """Grade the batch, adding an empty gold column if the last family's column is missing.

        Rows without any reference go to the last family. With the column, it gives them `None` instead of raising.
        """
        first = needed_columns(self.families[-1])[0].name
        if not batch.column(first):
            batch = batch.replace(**{first: [None] * len(batch)})
        return super().verdicts(batch)

    def merged_table(self, logged: dict[str, list[str]], verdicts: Sequence[Verdict]) -> dict[str, list[str]]:
        return {
            "family": [label.removesuffix("_reward") for label in logged["route"]],
            "gold_parsed": [storable(verdict.gold) for verdict in verdicts],
            "answer_parsed": [storable(verdict.answer) for verdict in verdicts],
            "reason": logged["reason"],
        }


def _routed_grader(family: Family) -> Grader:
    """Return a family's grader, set to read general columns such as `ground_truth` after its own."""
    grader = as_grader(load(family.module, family.routed))
    return preset(type(grader), column=str(Column(grader.columns[0], GENERAL)))


_VERIFIABLE = Verifiable((Unsupported(), *(_routed_grader(family) for family in FAMILIES if family.routed)))


@ready(_VERIFIABLE)
def verifiable_reward(
    completions: Sequence[Completion], solution: Sequence[object] | None = None, **kwargs: Any
) -> list[float | None]:
    r"""Score a mixed data set: each row is graded by the reward that recognises its gold, or else as maths.

    Only the data decides which reward grades a row. The completion has no influence on that.

    Args:
        completions: The completions, each a string or a list of chat messages.
        solution: The gold of each row. It may also be in a task's own columns, such as `test_list`, or in `answer`,
            `ground_truth`, `reward_model.ground_truth`, `expected_answer` or `final_answer`.
        **kwargs: The data set's other columns, and `prompts`. An option such as `rel_tol` is passed to each reward that
            has it.

    Returns:
        A score from 0 to 1 for each completion, or `None` if no reward can grade its row.

    >>> verifiable_reward([r"\boxed{0.5}"], reward_model=[{"ground_truth": "1/2"}])
    [1.0]
    """
    return _VERIFIABLE(completions, solution=solution, **kwargs)
