"""The base classes of rewards made of rewards, and functions that walk through one."""

import dataclasses
import functools
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Self

from .abilities import HasLayouts, Shaping, Votes, vote_keys
from .batch import Batch
from .columns import Column
from .display import storable
from .examples import Layout
from .grader import Grader, needed_columns
from .options import require_known
from .references import Needs
from .verdict import Verdict


class Composite(Grader, HasLayouts, Votes):
    """A reward made of other rewards, its parts.

    Every part is called for every batch, even with no rows, since it may gather across ranks or log a column.
    """

    @property
    def parts(self) -> Sequence[Grader]:
        raise NotImplementedError

    def with_parts(self, change: Callable[[Grader], Grader]) -> Self:
        """Return a copy in which each part is replaced by `change(part)`."""
        raise NotImplementedError

    def assign(self, batch: Batch) -> list[Sequence[int]]:
        """Return, for each part, the indices of the rows that it gets."""
        return [list(range(len(batch))) for _ in self.parts]

    @property
    def correctness_graders(self) -> Sequence[Grader]:
        """The outermost rewards inside this one whose top value means that a reply is correct."""
        return [grader for part in self.parts for grader in correctness_graders(part)]

    def with_correctness_from(self, graders: Sequence[Grader]) -> Self:
        """Return a copy whose length rewards ask these graders whether a reply is correct."""
        return self.with_parts(lambda part: with_correctness_from(part, graders))

    @property
    def labels(self) -> list[str]:
        """The parts' names. A name that occurs again gets a number."""
        names = [part.__name__ for part in self.parts]
        return [
            f"{name}_{names[: at + 1].count(name)}" if name in names[:at] else name for at, name in enumerate(names)
        ]

    def score_parts(self, batch: Batch) -> list[list[Verdict]]:
        """Score the whole batch with each part. Their logs are named `<this reward>/<part>/<column>`."""
        mixed = batch.in_mix([self])
        pairs = zip(self.parts, self.labels, strict=True)
        return [part.score(mixed.relabel(part.__name__, f"{self.__name__}/{label}")) for part, label in pairs]

    def score_only_part(self, batch: Batch) -> list[Verdict]:
        """Score the batch with the one part. Its logs are named `<this reward>/<column>`."""
        (part,) = self.parts
        return part.score(batch.relabel(part.__name__, self.__name__))

    @property
    def columns(self) -> Sequence[Column]:
        return list(dict.fromkeys(column for part in self.parts for column in needed_columns(part)))

    @property
    def layouts(self) -> Sequence[Layout]:
        return [layout for part in self.parts for layout in layouts_of(part)]

    def vote_keys(self, batch: Batch, verdicts: Sequence[Verdict]) -> list[str]:
        voter = next((part for part in self.parts if correctness_graders(part)), self.parts[0])
        return vote_keys(voter, batch, verdicts)

    def with_options(self, /, **options: Any) -> Self:
        """Return a copy with these options changed. An option that only its parts have is passed on to them."""
        require_known(options, self._option_names)
        own = {option.name for option in dataclasses.fields(self)}

        def pass_on(part: Grader) -> Grader:
            theirs = {name: value for name, value in options.items() if name in part._option_names - own}
            return part.with_options(**theirs) if theirs else part

        return dataclasses.replace(self, **{name: options[name] for name in options.keys() & own}).with_parts(pass_on)

    @functools.cached_property
    def _option_names(self) -> frozenset[str]:
        own = frozenset(option.name for option in dataclasses.fields(self))
        return own.union(*(part._option_names for part in self.parts))

    @property
    def _positional(self) -> Sequence[str]:
        return "completions", "solution"

    def _references_read(self) -> list[Needs]:
        return [needs for part in self.parts for needs in part._references_read()]

    def _log(self, batch: Batch, verdicts: Sequence[Verdict]) -> None:
        """The parts have logged already."""


class Wrapper(Composite):
    """A reward with one part, which a subclass declares as its field `reward`."""

    reward: Grader

    @property
    def parts(self) -> Sequence[Grader]:
        return (self.reward,)

    def with_parts(self, change: Callable[[Grader], Grader]) -> Self:
        return dataclasses.replace(self, reward=change(self.reward))  # type: ignore[call-arg]


class Router(Composite):
    """A reward that sends each row to one of its parts. Columns of the same name that the parts log are merged."""

    def choices(self, batch: Batch) -> list[int | None]:
        """Return, for each row, the index of the part that grades it."""
        raise NotImplementedError

    def assign(self, batch: Batch) -> list[Sequence[int]]:
        router, choices = batch.routed
        if router is not self:
            batch.routed = self, (choices := self.choices(batch))
        return [[row for row, choice in enumerate(choices) if choice == at] for at in range(len(self.parts))]

    @property
    def range(self) -> tuple[float, float]:
        return min(part.range[0] for part in self.parts), max(part.range[1] for part in self.parts)

    @property
    def correctness_graders(self) -> Sequence[Grader]:
        return [self] if all(map(is_correctness_grader, self.parts)) else []

    def vote_keys(self, batch: Batch, verdicts: Sequence[Verdict]) -> list[str]:
        keys: dict[int, str] = {}
        for part, rows in zip(self.parts, self.assign(batch), strict=True):
            keys |= zip(rows, vote_keys(part, batch.select(rows), [verdicts[row] for row in rows]), strict=True)
        return [keys[row] for row in range(len(batch))]

    def verdicts(self, batch: Batch) -> list[Verdict]:
        verdicts: dict[int, Verdict] = {}
        table = {"route": [""] * len(batch)}
        for part, label, rows in zip(self.parts, self.labels, self.assign(batch), strict=True):
            logged: dict[str, list[Any]] = {}
            own = batch.select(rows).relabel(part.__name__, f"{self.__name__}/{label}")
            own = own.replace(log_extra=batch.log_extra and logged.__setitem__)
            verdicts |= zip(rows, part.score(own), strict=True)
            for column, cells in {**logged, "route": [label] * len(rows)}.items():
                merged = table.setdefault(column.removeprefix(part.__name__ + "/"), [""] * len(batch))
                for row, cell in zip(rows, cells, strict=False):
                    merged[row] = storable(cell)
        in_order = [verdicts[row] for row in range(len(batch))]
        if batch.log_extra:
            for column, cells in self.merged_table(table, in_order).items():
                batch.log_extra(f"{self.__name__}/{column}", cells)
        return in_order

    def merged_table(self, logged: dict[str, list[str]], verdicts: Sequence[Verdict]) -> dict[str, list[str]]:
        """Return the columns to log, given the merged columns of the parts."""
        return logged


def parts_of(grader: Grader) -> Sequence[Grader]:
    return grader.parts if isinstance(grader, Composite) else ()


def with_parts(grader: Grader, change: Callable[[Grader], Grader]) -> Grader:
    return grader.with_parts(change) if isinstance(grader, Composite) else grader


def layouts_of(grader: Grader) -> Sequence[Layout]:
    return grader.layouts if isinstance(grader, HasLayouts) else ()


def correctness_graders(grader: Grader) -> Sequence[Grader]:
    """Return the grader itself, or the outermost rewards in it, whose top value means that a reply is correct."""
    if isinstance(grader, Composite):
        return grader.correctness_graders
    return [] if isinstance(grader, Shaping) else [grader]


def is_correctness_grader(grader: Grader) -> bool:
    return list(correctness_graders(grader)) == [grader]


def with_correctness_from(grader: Grader, graders: Sequence[Grader]) -> Grader:
    """Return a copy whose length rewards ask these graders whether a reply is correct."""
    return grader.with_correctness_from(graders) if isinstance(grader, Composite) else grader


def within(grader: Grader) -> Iterator[Grader]:
    """Yield a grader and every reward inside it."""
    yield grader
    for part in parts_of(grader):
        yield from within(part)


def within_with_rows(
    grader: Grader, batch: Batch, rows: Sequence[int] | None = None
) -> Iterator[tuple[Grader, Batch, Sequence[int]]]:
    """Yield a grader and every reward inside it that gets rows, each with its share of the batch and their indices."""
    rows = range(len(batch)) if rows is None else rows
    yield grader, batch, rows
    if not isinstance(grader, Composite):
        return
    for part, own in zip(grader.parts, grader.assign(batch), strict=True):
        if own:
            share = batch if len(own) == len(batch) else batch.select(own)
            yield from within_with_rows(part, share, [rows[at] for at in own])
