"""Whether two strings differ only in case, spacing and the punctuation of words.

BFCL deletes these characters wherever they stand. Here they stay where they are part of a number or a formula.
"""

import re

_GAP = re.compile(r"[\s,./_*^-]++")


def same_words(one: str, other: str) -> bool:
    """Whether two strings are equal apart from case, spacing and the punctuation of words.

    >>> same_words("New York, NY", "new-york ny"), same_words("3*x**2", "3x^2"), same_words("1.5", "15")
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
