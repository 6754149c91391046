"""Whether a value is the one expected."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from .._core.calls.cursor import Untyped
from .words import same_words

_SCALARS = {str, int, float, bool}


class OneOf(NamedTuple):
    """What a key may hold."""

    values: list[Any]
    is_optional: bool = False

    def __repr__(self) -> str:
        return "|".join(map(repr, self.values))


def equal(given: Any, expected: Any, lenient: bool) -> bool:
    """Equal as JSON values: `1.0` is `1`, and neither is `true` or `"1"`. Untyped text takes the expected type."""
    if isinstance(expected, OneOf):
        for value in expected.values:
            if type(given) is type(value) and type(value) in _SCALARS and given == value:  # most arguments end here
                return True
        return any(equal(given, value, lenient) for value in expected.values)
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
