"""The base class of every reward."""

import dataclasses
import functools
import re
from collections.abc import Awaitable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

from rewards._reading.reply import Reply

from .abilities import Shaping
from .batch import Batch
from .calling import CallSignature, batch_and_options
from .columns import TOKEN_IDS, Column, Row
from .examples import Example
from .logs import log_reasons, log_table
from .options import check_options, require_known
from .references import Needs, read_reference, require_columns
from .rows import grade_rows, references_of, with_correctness
from .verdict import Verdict


@dataclass(frozen=True)
class Grader:
    """A reward. A subclass is a frozen dataclass whose fields are its options.

    A subclass states `columns` and an `example`, and defines `reference` and `grade`. This class supplies the call that
    a trainer makes, the name, the logs, pickling and the error rule.
    """

    name: str | None = field(default=None, kw_only=True, repr=False)
    """What the trainer's logs call this reward. By default `MyTask` is called `my_task_reward`."""

    @property
    def range(self) -> tuple[float, float]:
        """The lowest and the highest value. The highest means that the reply is correct."""
        return 0.0, 1.0

    @property
    def columns(self) -> Sequence[str | Column]:
        """The columns that it needs beside the completions. `a|b` means either, and `a.b` leads into an object."""
        return ()

    @property
    def reasons(self) -> Sequence[str]:
        """The reasons that `grade` can return. Each is logged as a metric in every step."""
        return "correct", "wrong"

    @property
    def example(self) -> Example | None:
        """One problem with a right and a wrong answer, for `probe`."""
        return None

    def reference(self, row: Row) -> Any:
        """Return what a reply is graded against. If this raises, the row scores `None` and `check` shows the error."""
        return row

    def references(self, batch: Batch) -> list[Any]:
        """Return each row's reference, or a `ValueError` for a row with none. Define it to read many rows at once."""
        return [read_reference(self.reference, self._reference_columns, batch, at) for at in range(len(batch))]

    def grade(self, reply: Reply, reference: Any) -> Verdict | float | Awaitable[Verdict | float]:
        """Return a `Verdict` or a number for a reply whose reasoning is finished. It may be `async`."""
        raise NotImplementedError(f"{type(self).__qualname__} must define `grade` or `verdicts`.")

    def verdicts(self, batch: Batch) -> list[Verdict]:
        """Return a verdict for each row. Define it in place of `grade` to grade many rows at once."""
        return grade_rows(self, batch.replies, references_of(self, batch))

    def log_columns(self, batch: Batch, verdicts: Sequence[Verdict]) -> Mapping[str, Sequence[object]]:
        """Return the columns for the trainer's table of completions. The reason is added to them."""
        return {"gold_parsed": [v.gold for v in verdicts], "answer_parsed": [v.answer for v in verdicts]}

    def score(self, batch: Batch) -> list[Verdict]:
        """Check the columns, grade the batch, log it if it has loggers, and return the verdicts."""
        self._require_columns(batch)
        bounds, is_shaping = self.range, isinstance(self, Shaping)
        verdicts = [
            v if type(v) is Verdict and v.correct is not None else with_correctness(v, bounds, is_shaping=is_shaping)
            for v in self.verdicts(batch)
        ]
        self._log(batch, verdicts)
        return verdicts

    def with_options(self, /, **options: Any) -> Self:
        """Return a copy with these options changed."""
        require_known(options, self._option_names)
        return dataclasses.replace(self, **options)

    def __call__(self, /, *args: Any, **keywords: Any) -> list[float | None]:
        batch, options = batch_and_options(self, args, keywords)
        return (self.with_options(**options) if options else self)._rewards(batch)

    def __post_init__(self) -> None:
        check_options(self, reserved=Grader)

    @property
    def __name__(self) -> str:
        return self.name or self._default_name

    __signature__ = CallSignature()

    # What the built-in rewards may change.

    _bad_reference = "bad_gold"  # the reason for a row whose reference is unusable

    @property
    def _default_name(self) -> str:
        words = re.findall("[A-Z]+[^A-Z]*", type(self).__qualname__.rpartition(".")[2])
        return "_".join([word.lower() for word in words if word not in ("Reward", "Grader")] + ["reward"])

    @property
    def _positional(self) -> Sequence[str]:
        return ("completions",)

    @functools.cached_property
    def _option_names(self) -> frozenset[str]:
        return frozenset(option.name for option in dataclasses.fields(self))

    @functools.cached_property
    def _reference_columns(self) -> Needs:
        return [column for column in needed_columns(self) if TOKEN_IDS not in column]

    def _references_read(self) -> list[Needs]:
        return [] if isinstance(self, Shaping) else [self._reference_columns]

    def _is_finished(self, reply: Reply) -> bool:
        return reply.finished

    def _logged_gold(self, reference: Any) -> str | None:
        """The gold to log for a row that never reaches `grade`."""
        return None

    def _require_columns(self, batch: Batch) -> None:
        require_columns(self, self._reference_columns, batch, has_option="column" in self._option_names)

    def _rewards(self, batch: Batch) -> list[float | None]:
        return [verdict.reward for verdict in self.score(batch)]

    def _log(self, batch: Batch, verdicts: Sequence[Verdict]) -> None:
        if batch.log_extra:
            log_table(batch.log_extra, self.__name__, self.log_columns(batch, verdicts), verdicts)
        if batch.log_metric:
            log_reasons(batch.log_metric, self.__name__, (*self.reasons, self._bad_reference), verdicts)


def needed_columns(grader: Grader) -> list[Column]:
    """Return a grader's `columns`, with each string read as a `Column`."""
    return [need if isinstance(need, Column) else Column(need) for need in grader.columns]


def counts_tokens(grader: Grader) -> bool:
    return any(TOKEN_IDS in column for column in needed_columns(grader))
