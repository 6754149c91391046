"""The base class of the rewards that ask a judge."""

import functools
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Annotated, Any, ClassVar

from rewards._core.batch import Batch
from rewards._core.columns import Column, Row
from rewards._core.errors import nearest
from rewards._core.grader import Grader
from rewards._core.options import Count, Must, Positive, Whole
from rewards._runtime.loading import loading

from .prompt import as_data, placeholders_in

if TYPE_CHECKING:
    from .asking import Asker

_SET_BY_THE_REWARD = ("model", "messages", "stream")


def _read_extra_body(fields: Any) -> dict[str, Any]:
    """Return a copy of the option `extra_body` in plain JSON types. Raises if it cannot be sent."""
    try:
        copy: dict[str, Any] = json.loads(json.dumps({**fields}, default=_as_container, allow_nan=False))
    except (TypeError, ValueError):
        raise TypeError(f"`extra_body` must map the names of request fields to JSON values, not {fields!r}.") from None
    if taken := [name for name in _SET_BY_THE_REWARD if name in copy]:
        raise ValueError(f"`extra_body` cannot set `{taken[0]}`, which the reward sets itself.")
    return copy


def _as_container(value: Any) -> object:
    """Convert a container that is not Python's own, such as OmegaConf's."""
    return dict(value) if isinstance(value, Mapping) else list(value)


@dataclass(frozen=True, kw_only=True)
class AsksAJudge(Grader):
    """Holds the options for the server and the template. `get_judge_reward` explains them."""

    model: str
    base_url: Annotated[str, Must("a URL such as http://localhost:8000/v1", pattern="^https?://.")]
    template: str | None = None
    controls: bool = True
    api_key_env: str | None = None
    concurrency: Count = 16
    timeout: Positive = 60.0
    retries: Whole = 4
    max_tokens: Count | None = None
    extra_body: dict[str, Any] | None = field(default=None, metadata={"read": _read_extra_body})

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
            from .server import Server

        return Asker(Server(*(getattr(self, name) for name in Server._fields)), self._health_check())
