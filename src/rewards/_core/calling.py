"""Turn the arguments of a trainer's call into a batch and options."""

from collections.abc import Sequence
from inspect import Parameter, Signature
from typing import Any, Protocol

from .batch import Batch
from .columns import is_sequence
from .references import Needs


class Called(Protocol):
    """The part of `Grader` that this module reads."""

    @property
    def __name__(self) -> str: ...
    @property
    def _positional(self) -> Sequence[str]: ...
    @property
    def _option_names(self) -> frozenset[str]: ...
    @property
    def _reference_columns(self) -> Needs: ...


class CallSignature:
    """A descriptor that makes `inspect.signature(grader)` show the arguments of a call.

    The signature of the grader's class still shows its fields.
    """

    def __get__(self, grader: Called | None, kind: type) -> Signature | None:
        if grader is None:
            return None
        names = [name for name in grader._positional if name.isidentifier()]
        named = [Parameter(name, Parameter.POSITIONAL_OR_KEYWORD, default=None) for name in names]
        return Signature([*named, Parameter("kwargs", Parameter.VAR_KEYWORD)])


def batch_and_options(grader: Called, args: Sequence[Any], keywords: dict[str, Any]) -> tuple[Batch, dict[str, Any]]:
    """Return the batch, and the keywords that set an option of the grader for this call."""
    positional = grader._positional
    if len(args) > len(positional):
        raise TypeError(f"{grader.__name__} takes only {', '.join(positional)} by position.")
    for name, value in zip(positional, args, strict=False):
        keywords.setdefault(name, value)
    batch = Batch(**keywords)
    named = grader._option_names.intersection(keywords)
    return batch, {name: keywords[name] for name in named if _is_option(grader, batch, name)}


def _is_option(grader: Called, batch: Batch, name: str) -> bool:
    """Whether a keyword sets an option, and is not a column of the same name.

    A list with one item for each row is a column, unless the option itself takes a list of delimiters or tags.
    """
    value = batch.keywords[name]
    if is_sequence(value) and any(name in column for column in grader._reference_columns):
        return False  # the grader has a column of that name too, and a wrong length is reported as such
    return value is not None and (name.endswith(("_delimiters", "_tags")) or not batch.is_column(value))
