"""Whether a value is the one expected."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from rewards._reading.calls.cursor import Untyped

from .words import same_words

_SCALARS = {str, int, float, bool}
"""Two values of the same one of these types can be compared with `==`. Lists cannot, since `[True] == [1]`."""


class OneOf(NamedTuple):
    """The values that are allowed for a key, and whether the key may be left out."""

    values: list[Any]
    is_optional: bool = False

    def __repr__(self) -> str:
        return "|".join(map(repr, self.values))


def is_one_of(given: Any, allowed: OneOf, lenient: bool) -> bool:
    values = allowed.values
    if type(given) in _SCALARS and given in values and type(values[values.index(given)]) is type(given):
        return True
    return any(equal(given, value, lenient) for value in values)


def equal(given: Any, expected: Any, lenient: bool) -> bool:
    """Equal as JSON values: `1.0` is `1`, and neither is `true` or `"1"`. Untyped text takes the expected type."""
    if isinstance(expected, OneOf):
        return is_one_of(given, expected, lenient)
    if isinstance(expected, str):
        return isinstance(given, str) and (given == expected or (lenient and same_words(given, expected)))
    if isinstance(given, Untyped):
        given = given.decoded
    if isinstance(expected, list):
        return (
            isinstance(given, (list, tuple))
            and len(given) == len(expected)
            and all(equal(one, other, lenient) for one, other in zip(given, expected, strict=True))
        )
    if isinstance(expected, dict):
        return (
            isinstance(given, Mapping)
            and all(key in given or (isinstance(value, OneOf) and value.is_optional) for key, value in expected.items())
            and all(key in expected and equal(value, expected[key], lenient) for key, value in given.items())
        )
    return isinstance(given, bool) == isinstance(expected, bool) and bool(given == expected)
