"""The base class of the rewards that ask a judge."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from rewards._core.batch import Batch
from rewards._core.columns import Column, Row
from rewards._core.errors import nearest
from rewards._core.grader import Grader
from rewards._runtime.loading import loading

from .prompt import as_data, placeholders_in
from .server import Server

if TYPE_CHECKING:
    from .asking import Asker


@dataclass(frozen=True, kw_only=True)
class AsksAJudge(Grader, Server):
    """Adds the options for the prompt to the server's. `get_judge_reward` explains them."""

    template: str | None = None
    controls: bool = True

    _required_placeholders: ClassVar[tuple[str, str]]
    _optional_placeholder: ClassVar[str]

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.template and not set(self._required_placeholders) <= set(placeholders_in(self.template)):
            one, other = self._required_placeholders
            raise ValueError(
                f"`template` must have {{{one}}} and {{{other}}} in it. It may have {{{self._optional_placeholder}}} "
                "and the names of columns."
            )

    @property
    def _own_placeholders(self) -> Sequence[str]:
        return *self._required_placeholders, self._optional_placeholder

    @functools.cached_property
    def _template_columns(self) -> Sequence[Column]:
        return [Column(name) for name in placeholders_in(self.template or "") if name not in self._own_placeholders]

    def _template_cells(self, row: Row) -> dict[str, str]:
        """Return the row's cell, as data, for each column that the template names. An empty cell is empty text."""
        cells = {column.name: column.value_in(row) for column in self._template_columns}
        return {name: as_data("" if cell is None else cell) for name, cell in cells.items()}

    def _require_columns(self, batch: Batch) -> None:
        for (name,) in self._template_columns:
            if len(batch) and batch.column(name) is None:
                raise TypeError(
                    f"`template` has the unknown placeholder {{{name}}}: no column has that name. "
                    f"{nearest(name, [*self._own_placeholders, *batch.column_names])} "
                    f"For literal braces, write {{{{{name}}}}}."
                )
        super()._require_columns(batch)

    def _health_check(self) -> str:
        """Return a harmless prompt in this reward's template, which any working judge answers."""
        raise NotImplementedError

    @functools.cached_property
    def _asker(self) -> "Asker":
        with loading:
            from .asking import Asker

        return Asker(self, self._health_check())
