"""The base of every reward."""

import dataclasses
import functools
import math
import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from inspect import Parameter, Signature
from typing import Any, Self

from .batch import Batch
from .columns import REFERENCES, TOKEN_IDS, Row, first_value, is_sequence
from .display import storable
from .errors import ForeignReference, NotApplicable, excuse, nearest, warn_once
from .examples import Example, Finding, Layout
from .options import annotations_of, checked
from .reply import Reply
from .verdict import Verdict

_ALWAYS_POSSIBLE = ("unfinished_reasoning", "not_applicable", "internal_error")


class _CallSignature:
    """Shows what a grader takes by position, as TRL's rewards do. Its class keeps the signature of its fields."""

    def __get__(self, grader: "Grader | None", kind: type) -> Signature | None:
        if grader is None:
            return None
        names = [name for name in grader.positional if name.isidentifier()]
        named = [Parameter(name, Parameter.POSITIONAL_OR_KEYWORD, default=None) for name in names]
        return Signature([*named, Parameter("kwargs", Parameter.VAR_KEYWORD)])


@dataclass(frozen=True)
class Grader:
    """A reward. A subclass is a frozen dataclass whose fields are its options.

    It states `columns` and an `example`, and defines `reference` and `grade`. The base class supplies the call, the
    name, logging, pickling and the error rule.
    """

    name: str | None = field(default=None, kw_only=True, repr=False)
    """What the trainer's logs call this reward. `__name__` has a default for it."""

    # What a subclass states, by plain assignment or as a property.

    @property
    def range(self) -> tuple[float, float]:
        """The lowest and the highest value. The highest means right."""
        return 0.0, 1.0

    @property
    def columns(self) -> Sequence[str]:
        """What it needs beside the completions. `a|b` means either."""
        return ()

    @property
    def reasons(self) -> Sequence[str]:
        """Those that `grade` gives."""
        return "correct", "wrong"

    @property
    def example(self) -> Example | None:
        return None

    @property
    def layouts(self) -> Sequence[Layout]:
        """Any unusual formats that it pays for."""
        return ()

    @property
    def default_name(self) -> str:
        words = re.findall("[A-Z]+[^A-Z]*", type(self).__qualname__.rpartition(".")[2])
        return "_".join([word.lower() for word in words if word not in ("Reward", "Grader")] + ["reward"])

    @property
    def positional(self) -> Sequence[str]:
        """What it takes by position."""
        return ("completions",)

    bad_reference = "bad_gold"
    """The reason for a row whose reference is unusable."""

    # What a subclass defines.

    def reference(self, row: Row) -> Any:
        """What a reply is graded against. A `ValueError` or `TypeError` says why the row has nothing usable."""
        return row

    def grade(self, reply: Reply, reference: Any) -> Verdict:
        """The verdict on a reply whose reasoning is finished."""
        raise NotImplementedError(f"{type(self).__qualname__} must define `grade` or `verdicts`.")

    def is_finished(self, reply: Reply) -> bool:
        """Whether a reply got past its reasoning, and so is graded."""
        return reply.finished

    def verdicts(self, batch: Batch) -> list[Verdict]:
        """One for each row. A grader that works on many rows at once defines this in place of `grade`."""
        return list(map(self._verdict, batch.replies, self.references(batch)))

    def findings(self, batch: Batch) -> Sequence[Finding | None]:
        """For `check`: how each row's reference is read. Empty if it reads none."""
        needs = [need for need in self.columns if need != TOKEN_IDS]
        findings = []
        for row, reference in zip(batch.rows, self.references(batch), strict=True) if needs else ():
            values = [first_value(row, need) for need in needs]
            stored = values[0] if len(values) == 1 else values
            if isinstance(reference, ValueError):
                is_anothers = isinstance(reference, (NotApplicable, ForeignReference))
                applies = not is_anothers and any(value is not None for value in values)
                findings.append(Finding(stored, None, "unreadable", str(reference), applies))
            else:
                findings.append(Finding(stored, *self.describe(reference)))
        return findings

    def describe(self, reference: Any) -> tuple[str, str]:
        """A reference in words, and its kind."""
        return str(reference), self.__name__.removesuffix("_reward")

    def logged_gold(self, reference: Any) -> str | None:
        """The gold to log for a row that never reaches `grade`."""
        return None

    def logged(self, batch: Batch, verdicts: Sequence[Verdict]) -> Mapping[str, Sequence[object]]:
        """At most three columns for the trainer's table, beside the reason."""
        return {"gold_parsed": [v.gold for v in verdicts], "answer_parsed": [v.answer for v in verdicts]}

    def ballots(self, batch: Batch, verdicts: Sequence[Verdict]) -> list[str]:
        """For a vote: each row's answer in a spelling that equal answers share. Empty where there is none."""
        return [" ".join((verdict.answer or "").split()) for verdict in verdicts]

    votes = True
    """False if a problem has many right answers, as one that is tested has: its samples then hold no vote."""

    def misfit(self, max_tokens: int) -> str:
        """For `check`: how its own limit on length disagrees with the trainer's, and the fix. Empty if it does not."""
        return ""

    def recognises(self, row: Row) -> bool:
        """For `verifiable_reward`: whether the row's reference is plainly of this family."""
        return False

    # What the base class supplies.

    def __post_init__(self) -> None:
        kind: type = type(self)
        for option in dataclasses.fields(self):
            value = getattr(self, option.name)
            if value is not option.default:
                read = option.metadata.get("read")
                value = read(value) if read else checked(option.name, value, annotations_of(kind)[option.name])
                object.__setattr__(self, option.name, value)

    @property
    def __name__(self) -> str:
        return self.name or self.default_name

    __signature__ = _CallSignature()

    def __call__(self, /, *args: Any, **keywords: Any) -> list[float | None]:
        if len(args) > len(self.positional):
            raise TypeError(f"{self.__name__} takes only {', '.join(self.positional)} by position.")
        for name, value in zip(self.positional, args, strict=False):
            keywords.setdefault(name, value)
        batch = Batch(**keywords)
        given = self.option_names & keywords.keys()
        options = given and {name: keywords[name] for name in given if self._is_option(batch, name)}
        return (self.with_options(**options) if options else self).values(batch)

    def values(self, batch: Batch) -> list[float | None]:
        return [verdict.reward for verdict in self.score(batch)]

    def score(self, batch: Batch) -> list[Verdict]:
        """The verdicts, which are logged if the batch has loggers."""
        self.require_columns(batch)
        verdicts = self.verdicts(batch)
        if batch.log_extra or batch.log_metric:
            self.log(batch, verdicts)
        return verdicts

    def log(self, batch: Batch, verdicts: Sequence[Verdict]) -> None:
        """Two rewards that log one column corrupt it, so each carries the reward's name."""
        name, reasons = self.__name__, [verdict.reason for verdict in verdicts]
        if batch.log_extra:
            for column, cells in {**self.logged(batch, verdicts), "reason": reasons}.items():
                batch.log_extra(f"{name}/{column}", [storable(cell) for cell in cells])
        if batch.log_metric and reasons:
            counts = Counter(reasons)
            # Zeros too, or the trainer's mean would skip the batches without that reason.
            for reason in dict.fromkeys((*self.reasons, self.bad_reference, *_ALWAYS_POSSIBLE, *counts)):
                batch.log_metric(f"{name}/reason/{reason}", counts[reason] / len(reasons))

    def require_columns(self, batch: Batch) -> None:
        for need in self.columns if len(batch) else ():
            if need != TOKEN_IDS and all(batch.column(name) is None for name in need.split("|")):
                wanted = " or ".join(f"`{name}`" for name in need.split("|"))
                fix = ", or name it with `column=`" * ("column" in self.option_names)
                raise TypeError(
                    f"{self.__name__} needs a {wanted} column, but was given only {', '.join(batch.column_names)}. "
                    f"Rename the data set's column{fix}."
                )

    def references(self, batch: Batch) -> list[Any]:
        """Each row's reference, or the `ValueError` that says why it has none."""
        return [self.reference_or_fault(row) for row in batch.rows]

    def reference_or_fault(self, row: Row) -> Any:
        lacking = [need for need in self.columns if need != TOKEN_IDS and first_value(row, need) is None]
        if lacking and any(first_value(row, names) is not None for names in REFERENCES):
            return NotApplicable(f"it has no `{lacking[0].partition('|')[0]}`")
        try:
            return self.reference(row)
        except (ValueError, TypeError) as error:
            if lacking and not isinstance(error, ValueError):
                return ValueError(f"it has no `{lacking[0].partition('|')[0]}`")
            return error if isinstance(error, ValueError) else ValueError(str(error))

    def refuse(self, fault: ValueError) -> str:
        """The reason for a row with no usable reference. A fault of the data is warned of once."""
        if isinstance(fault, NotApplicable):
            return "not_applicable"
        warn_once(str(fault), f"{self.__name__} gives a row None. `rewards check` lists such rows: {fault}.")
        return self.bad_reference

    def _verdict(self, reply: Reply, reference: Any) -> Verdict:
        if isinstance(reference, ValueError):
            return Verdict(None, self.refuse(reference))
        try:
            if not self.is_finished(reply):
                return Verdict(self.floor, "unfinished_reasoning", gold=self.logged_gold(reference))
            return self.grade(reply, reference)
        except NotImplementedError:
            raise
        except Exception as error:
            excuse(error)
            return Verdict(self.floor, "internal_error", gold=self.logged_gold(reference))

    @property
    def floor(self) -> float:
        """What no answer earns: never more than a wrong one."""
        return self.range[0] if math.isfinite(self.range[0]) else 0.0

    # Options.

    @classmethod
    def preset(cls, **options: Any) -> Self:
        """With options from our own source, which need no check. That keeps msgspec out of an import."""
        vars(grader := cls()).update(options)
        return grader

    @functools.cached_property
    def option_names(self) -> frozenset[str]:
        """Its own options, and those of its parts."""
        return frozenset(f.name for f in dataclasses.fields(self)).union(*(part.option_names for part in self.parts))

    def with_options(self, /, **options: Any) -> Self:
        """A copy with these options. One that only its parts have is passed on to them."""
        own = {option.name for option in dataclasses.fields(self)}
        for name in options.keys() - self.option_names:
            raise TypeError(f"unknown parameter {name!r}. {nearest(name, self.option_names - {'name'})}")
        changed = dataclasses.replace(self, **{name: options[name] for name in options.keys() & own})

        def pass_on(part: Grader) -> Grader:
            theirs = part.option_names & options.keys() - own
            return part.with_options(**{name: options[name] for name in theirs}) if theirs else part

        return changed.with_parts(pass_on)

    def _is_option(self, batch: Batch, name: str) -> bool:
        """A list of the batch's length is a column, unless the option is itself a list of marks."""
        value = batch.keywords[name]
        if is_sequence(value) and any(name in need.split("|") for need in self.columns):
            return False  # it is one of its own columns too, and a wrong length is reported as that
        return value is not None and (name.endswith(("_delimiters", "_tags")) or not batch.is_column(value))

    # For rewards made of rewards.

    @property
    def parts(self) -> Sequence["Grader"]:
        return ()

    def with_parts(self, change: Callable[["Grader"], "Grader"]) -> Self:
        """The same with each part changed."""
        return self

    def assign(self, batch: Batch) -> list[Sequence[int]]:
        """For each part, the rows that it gets."""
        return [list(range(len(batch))) for _ in self.parts]

    @property
    def examples(self) -> Sequence[Example]:
        return [self.example] if self.example else [example for part in self.parts for example in part.examples]

    @property
    def blank(self) -> Row:
        """The cells of a row that is none of its business."""
        own = {need.partition("|")[0]: None for need in self.columns if need != TOKEN_IDS}
        return own | {name: value for part in self.parts for name, value in part.blank.items()}

    @property
    def judges(self) -> Sequence["Grader"]:
        """Those in it, or itself, that tell right from wrong."""
        return [self]

    def beside(self, judges: Sequence["Grader"]) -> "Grader":
        """The same, in a list whose rewards for being right are these."""
        return self.with_parts(lambda part: part.beside(judges))

    def tops(self, batch: Batch) -> list[float]:
        """For each row, the value that means right. It is 1 for a function that states no range."""
        return [self.range[1] if math.isfinite(self.range[1]) else 1.0] * len(batch)

    def survey(self, batch: Batch) -> None:
        """Where `compares_rows`, every batch of a file is shown here before any is scored."""

    compares_rows = False


class Measure(Grader):
    """A reward for a reply's shape or length. It has no right answer, so it gives no reasons and logs nothing."""

    def values(self, batch: Batch) -> list[float | None]:
        raise NotImplementedError

    def verdicts(self, batch: Batch) -> list[Verdict]:
        return [Verdict(value, "") for value in self.values(batch)]

    def log(self, batch: Batch, verdicts: Sequence[Verdict]) -> None:
        pass

    @property
    def judges(self) -> Sequence[Grader]:
        return []
