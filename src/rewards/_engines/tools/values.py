"""Whether a value is the one expected."""

import re
from collections.abc import Mapping
from typing import Any

from msgspec import Struct

from rewards._reading.calls.cursor import Untyped

_GAP = re.compile(r"[\s,./_*^-]++")
_SCALARS = {str, int, float, bool}
"""Two values of the same one of these types can be compared with `==`. Lists cannot, since `[True] == [1]`."""


class OneOf(Struct):
    """The values that are allowed for a key, and whether the key may be left out."""

    values: list[Any]
    is_optional: bool = False

    def __repr__(self) -> str:
        return "|".join(map(repr, self.values))


def is_one_of(given: Any, allowed: OneOf, lenient: bool) -> bool:
    kind = type(given)
    for value in allowed.values:
        if type(value) is kind and kind in _SCALARS and given == value:
            return True
    return any(equal(given, value, lenient) for value in allowed.values)


def equal(given: Any, expected: Any, lenient: bool) -> bool:
    """Equal as JSON values: `1.0` is `1`, and neither is `true` or `"1"`. Untyped text takes the expected type."""
    if isinstance(expected, OneOf):
        return is_one_of(given, expected, lenient)
    if isinstance(expected, str):
        return isinstance(given, str) and (given == expected or (lenient and _same_words(given, expected)))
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


def _same_words(one: str, other: str) -> bool:
    """Whether two strings are equal apart from case, spacing and the punctuation of words.

    BFCL deletes these characters wherever they stand. Here they stay where they are part of a number or a formula.

    >>> _same_words("New York, NY", "new-york ny"), _same_words("3*x**2", "3x^2"), _same_words("1.5", "15")
    (True, True, False)
    """
    one, other = (text.lower().replace("'", '"').replace("**", "^") for text in (one, other))
    if one == other:
        return True
    letters = _GAP.sub("", one)
    return bool(letters) and letters == _GAP.sub("", other) and _GAP.sub(_meant, one) == _GAP.sub(_meant, other)


def _meant(gap: re.Match[str]) -> str:
    """Return the part of a run of spaces and punctuation that changes the meaning, such as a sign or a point."""
    text, (start, end) = gap.string, gap.span()
    before, after = text[max(start - 2, 0) : start], text[end : end + 2]
    marks = "".join(gap[0].split())
    is_before_digit = after[:1].isdigit()
    if is_before_digit and before[-1:].isdigit():
        return marks or ","
    joins = before[-1:].isalnum() and after[:1].isalnum()
    is_beside_word = any(len(side) == 2 and side.isalpha() for side in (before, after))
    is_sign = is_before_digit and len(gap[0]) > 1 and gap[0].endswith(("-", "-."))  # `at -3`, but not `covid-19`
    operators = "^" if joins and is_beside_word and not is_sign else "^-/"
    is_point = is_before_digit and gap[0].endswith(".") and not (joins and gap[0] == ".")  # `.5`, but not `no.5`
    kept = "".join(mark for mark in marks if mark in operators)
    return kept + "." if is_point else kept
