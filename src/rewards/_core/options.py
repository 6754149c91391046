"""Check a grader's options against their annotations. msgspec does the checking; the messages name the fix."""

import dataclasses
import functools
import math
import numbers
import re
import types
import typing
from collections.abc import Collection, Iterable
from typing import Annotated, Any, Literal, TypeVar

from rewards._reading.marks import Pairs
from rewards._runtime.loading import loading

from .columns import is_sequence
from .errors import nearest


class Must:
    """A constraint on an option, for use in `Annotated`.

    `be` completes the error message "must be ...". The keywords are those of `msgspec.Meta`.
    """

    def __init__(self, be: str, **constraints: Any) -> None:
        self.be, self.constraints = be, constraints


Count = Annotated[int, Must("at least 1", ge=1)]
Whole = Annotated[int, Must("at least 0", ge=0)]
Positive = Annotated[float, Must("above 0", gt=0)]
NotNegative = Annotated[float, Must("at least 0", ge=0)]
Texts = Annotated[tuple[str, ...], Must("a list of at least one string", min_length=1)]

_TAG_NAME = r"[^][<>/\s]+"

_IN_WORDS = {
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    str: "a string",
    tuple[str, ...]: "a list of strings",
    tuple[float, ...]: "a list of numbers",
}


_G = TypeVar("_G")


def check_options(grader: Any, reserved: type) -> None:
    """Check and convert each field of a dataclass. A field's `metadata["read"]` replaces the check by annotation.

    A field must not have the name of a method of `reserved`, which it would hide.
    """
    kind: type = type(grader)
    for option in dataclasses.fields(grader):
        if callable(vars(reserved).get(option.name)):
            raise TypeError(f"An option cannot be named `{option.name}`, which is a method of every grader. Rename it.")
        value = getattr(grader, option.name)
        if value is not option.default:
            read = option.metadata.get("read")
            value = read(value) if read else checked(option.name, value, _annotations_of(kind)[option.name])
            object.__setattr__(grader, option.name, value)


def require_known(given: Iterable[str], known: Collection[str]) -> None:
    """Raise `TypeError`, with a suggestion, if a given name is not a known option."""
    if unknown := [name for name in given if name not in known]:
        raise TypeError(f"unknown parameter {unknown[0]!r}. {nearest(unknown[0], set(known) - {'name'})}")


def preset(kind: type[_G], **options: Any) -> _G:
    """Build a grader with options that this library sets.

    They are not checked, so importing it does not load msgspec.
    """
    grader = kind()
    vars(grader).update(options)
    return grader


@functools.cache
def _annotations_of(kind: type) -> dict[str, Any]:
    return typing.get_type_hints(kind, include_extras=True)


def checked(name: str, value: Any, annotation: Any) -> Any:
    """Return the value as its annotated type. Raises `TypeError` for another type, and `ValueError` for a bad value."""
    with loading:
        import msgspec

    members = typing.get_args(annotation) if typing.get_origin(annotation) in (typing.Union, types.UnionType) else ()
    if len(members) == 2 and type(None) in members:
        inner = members[1] if members[0] is type(None) else members[0]
        return None if value is None else checked(name, value, inner)
    kind, *rules = typing.get_args(annotation) if typing.get_origin(annotation) is Annotated else (annotation,)
    try:
        result = msgspec.convert(_builtin(value, kind), kind)
    except msgspec.ValidationError as error:
        if typing.get_origin(kind) is Literal:
            choices = ", ".join(map(repr, typing.get_args(kind)))
            raise ValueError(f"`{name}` must be one of {choices}, not {value!r}.") from None
        fault = f"must be {_IN_WORDS[kind]}, not {value!r}" if kind in _IN_WORDS else f"cannot be {value!r}: {error}"
        raise TypeError(f"`{name}` {fault}.") from None
    except TypeError:  # a type that is not data, such as a function's
        return value
    for item in result if isinstance(result, tuple) else (result,):
        if isinstance(item, str) and not item:
            raise ValueError(f"`{name}` must not be empty, but is {value!r}.")
        if isinstance(item, float) and not math.isfinite(item):
            raise ValueError(f"`{name}` must be finite, but is {value!r}.")
    for rule in rules:
        try:
            msgspec.convert(
                result, Annotated[kind, msgspec.Meta(**rule.constraints) if isinstance(rule, Must) else rule]
            )
        except msgspec.ValidationError as error:
            raise ValueError(f"`{name}` must be {getattr(rule, 'be', error)}, not {value!r}.") from None
    return result


def as_pairs(name: str, tags: Any) -> Pairs:
    """Read an option that lists tags: names such as `answer`, `(opening, closing)` pairs, or one such pair."""
    items = list(tags) if is_sequence(tags) else []
    if len(items) == 2 and all(isinstance(item, str) and not re.fullmatch(_TAG_NAME, item) for item in items):
        items = [items]
    pairs = [(f"<{i}>", f"</{i}>") if isinstance(i, str) and re.fullmatch(_TAG_NAME, i) else i for i in items]
    result = tuple(tuple(pair) for pair in pairs if is_sequence(pair))
    marks = [mark for pair in result if len(pair) == 2 for mark in pair if isinstance(mark, str) and mark]
    if not items or len(set(marks)) < 2 * len(items):
        raise ValueError(
            f"`{name}` must be a list of different names without brackets, such as ['think', 'answer'], or of "
            f"(opening, closing) pairs, not {tags!r}."
        )
    return typing.cast(Pairs, result)


ANSWER_TAGS = {"read": functools.partial(as_pairs, "answer_tags")}
"""The metadata for a field named `answer_tags`."""


def _builtin(value: Any, kind: Any) -> Any:
    """Convert numpy's numbers, OmegaConf's lists and YAML's `5.12e2` to Python's own types."""
    if isinstance(value, numbers.Real) and not isinstance(value, bool):
        is_whole = isinstance(value, numbers.Integral) or (kind is int and float(value).is_integer())
        return int(value) if is_whole else float(value)  # type: ignore[call-overload]
    if is_sequence(value) and typing.get_origin(kind) in (tuple, list):
        return [_builtin(item, None) for item in value]
    return value
