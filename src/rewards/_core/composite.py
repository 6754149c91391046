"""What rewards made of rewards share: calling their parts, and passing on their logs."""

from collections.abc import Sequence
from typing import Any

from .batch import Batch
from .display import storable
from .examples import Finding, Layout
from .grader import Grader
from .verdict import Verdict


def is_right(verdict: Verdict, top: float) -> bool:
    return verdict.reward is not None and verdict.reward >= top - 1e-9


class Composite(Grader):
    """Every part is called for every batch, even with no rows: one may gather across ranks, or log a column."""

    @property
    def columns(self) -> Sequence[str]:
        return list(dict.fromkeys(need for part in self.parts for need in part.columns))

    @property
    def positional(self) -> Sequence[str]:
        return "completions", "solution"

    @property
    def layouts(self) -> Sequence[Layout]:
        return [layout for part in self.parts for layout in part.layouts]

    @property
    def judges(self) -> Sequence[Grader]:
        return [judge for part in self.parts for judge in part.judges]

    @property
    def labels(self) -> list[str]:
        """The parts' names, numbered where one occurs again."""
        names = [part.__name__ for part in self.parts]
        return [
            f"{name}_{names[: at + 1].count(name)}" if name in names[:at] else name for at, name in enumerate(names)
        ]

    def score_parts(self, batch: Batch) -> list[list[Verdict]]:
        """Each logs as `<this reward>/<part>/<column>`."""
        pairs = zip(self.parts, self.labels, strict=True)
        return [part.score(batch.relabel(part.__name__, f"{self.__name__}/{label}")) for part, label in pairs]

    def score_as_own(self, part: Grader, batch: Batch) -> list[Verdict]:
        """An only part logs as `<this reward>/<column>`."""
        return part.score(batch.relabel(part.__name__, self.__name__))

    def ballots(self, batch: Batch, verdicts: Sequence[Verdict]) -> list[str]:
        return next((part for part in self.parts if part.judges), self.parts[0]).ballots(batch, verdicts)

    def log(self, batch: Batch, verdicts: Sequence[Verdict]) -> None:
        pass

    def findings(self, batch: Batch) -> Sequence[Finding | None]:
        return []


class Router(Composite):
    """Gives each row to one part. Their columns of one name are logged as one."""

    def choices(self, batch: Batch) -> list[int | None]:
        """For each row, the number of its part."""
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
    def judges(self) -> Sequence[Grader]:
        return [self] if all(list(part.judges) == [part] for part in self.parts) else []

    def ballots(self, batch: Batch, verdicts: Sequence[Verdict]) -> list[str]:
        ballots: dict[int, str] = {}
        for part, rows in zip(self.parts, self.assign(batch), strict=True):
            ballots |= zip(rows, part.ballots(batch.select(rows), [verdicts[row] for row in rows]), strict=True)
        return [ballots[row] for row in range(len(batch))]

    def tops(self, batch: Batch) -> list[float]:
        tops = [0.0] * len(batch)
        for part, rows in zip(self.parts, self.assign(batch), strict=True):
            for row, top in zip(rows, part.tops(batch.select(rows)), strict=True):
                tops[row] = top
        return tops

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
            for column, cells in self.table(table, in_order).items():
                batch.log_extra(f"{self.__name__}/{column}", cells)
        return in_order

    def table(self, logged: dict[str, list[str]], verdicts: Sequence[Verdict]) -> dict[str, list[str]]:
        """What to log of the parts' columns."""
        return logged
