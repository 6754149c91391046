"""Ask a grader for what `check` and `probe` need: how it reads references, and its example problems.

These abilities are optional, so each function here has a default for a grader that lacks one.
"""

from collections.abc import Sequence

from rewards._config.catalog import DEFAULT
from rewards._config.registry import registry
from rewards._core.abilities import ChecksReferences, DescribesReferences
from rewards._core.batch import Batch
from rewards._core.columns import Row
from rewards._core.composite import Composite, parts_of
from rewards._core.errors import ForeignReference, NotApplicable
from rewards._core.examples import Example, Finding
from rewards._core.functions import Function, as_grader
from rewards._core.grader import Grader
from rewards._core.rows import references_of
from rewards.combine import Routed


def default_grader() -> Grader:
    """Return the default reward. Its example and its reading of golds stand in for those of a user's function."""
    return as_grader(registry()[DEFAULT])


def findings_of(grader: Grader, batch: Batch) -> Sequence[Finding | None]:
    """Return how the grader itself reads each row's reference. The list is empty if it reads none."""
    checks = isinstance(grader, ChecksReferences)
    if not grader._reference_columns or (isinstance(grader, (Composite, Function)) and not checks):
        return []
    rows = zip(batch.rows, references_of(grader, batch), strict=True)
    findings = [_finding(grader, row, reference) for row, reference in rows]
    return grader.check_references(batch, findings) if isinstance(grader, ChecksReferences) else findings


def _finding(grader: Grader, row: Row, reference: object) -> Finding:
    """Describe one row's reference. `reference` is the parsed value, or the `ValueError` that parsing raised."""
    values = [column.value_in(row) for column in grader._reference_columns]
    stored = values[0] if len(values) == 1 else values
    if isinstance(reference, ValueError):
        is_for_another_reward = isinstance(reference, (NotApplicable, ForeignReference))
        applies = not is_for_another_reward and any(value is not None for value in values)
        return Finding(stored, None, "unreadable", str(reference), applies)
    if isinstance(grader, DescribesReferences):
        return Finding(stored, *grader.describe(reference))
    return Finding(stored, str(reference), grader.__name__.removesuffix("_reward"))


def examples_of(grader: Grader) -> list[Example]:
    """Return the example problems of a grader's parts, or its own example if they have none.

    For a routed reward, each example's row gets the value that sends it to the part that it came from.
    """
    if isinstance(grader, Routed):
        routes = list(grader.routes.items())
        if grader.default:
            routes.append(("\0", grader.default))  # no route is named this, so the row goes to the default
        return [
            example._replace(row={**empty_row(part), **example.row, grader.by: key})
            for key, part in routes
            for example in examples_of(part)
        ]
    of_parts = [example for part in parts_of(grader) for example in examples_of(part)]
    return of_parts or ([grader.example] if grader.example else [])


def empty_row(grader: Grader) -> Row:
    """Return a row that has every column the grader needs but no reference. A routing column names the first route."""
    row: dict[str, object] = {column.name: None for column in grader._reference_columns}
    for part in parts_of(grader):
        row |= empty_row(part)
    return row | {grader.by: next(iter(grader.routes))} if isinstance(grader, Routed) else row
