"""The way nine replies in ten end, recognised at a tenth of the cost. For anything else, `find` does the whole search.

A property test holds the two to the same result.
"""

import re

from .vocabulary import CHANGES_A_VALUE

_BRACED = r"[^{}\\]++|\\[^\n]"
_BOX = re.compile(
    rf"""\\boxed\{{(?![\s{{}}$~]|\\(?:[,;:!\s]|q?quad|phantom|(?:text|mathrm)\{{\W))
        ((?:{_BRACED}|\{{(?:{_BRACED}|\{{(?:{_BRACED})*+\}})*+\}})++)\}}
        (?:[\s$.*]|\\[\])])*+(?:(?<=[\ \n])([a-zA-Z'\ ]{{3,120}})[.!]\s*+)?(?:<\|\w+\|>)?\Z""",
    re.VERBOSE,
)
_STATEMENT = re.compile(r"(?:Answer:|####) (-?[0-9]{1,30})\.?\Z")
_LEADS_UP = (" is", " are", ":", "=", "nswer", ",", " be", " of", " has", " get", ".", " to")
_DOUBT_BEFORE = re.compile(r"\bor\b|\b(?:not|never|cannot|[Ii]f|[Ww]hether|[Ss]uppose)\b|n't|ista|rro|或|\"|<")
_HARMLESS = {"more", "less", "fewer", "one", "two", "three", "than", "most", "least", "between", "over", "under", "if"}
_LOUD = (CHANGES_A_VALUE - _HARMLESS) | set(
    "or and answer answers option choice choose mistake error wait oops actually sorry instead rather fact scratch "
    "ignore disregard mind thought kidding misread miscounted miscalculated back retract withdraw otherwise "
    "isn't wasn't can't antwort respuesta risposta resposta jibu".split()
)
_NEAR_CHARS = 400


def usual_answer(text: str, *, require_box: bool) -> str | None:
    """A lone box with at most a quiet sentence after it, or a last line that states an integer."""
    near = max(0, len(text) - _NEAR_CHARS)
    if text[-1:].isdigit() and not require_box:
        line = text.rfind("\n", near) + 1
        stated = _STATEMENT.match(text, line) if line else None
        return stated[1] if stated and text.find("box", near) < 0 and text.find("<", near) < 0 else None
    at = text.rfind("\\boxed{", near)
    found = _BOX.match(text, at) if at >= 0 else None
    if (
        not found
        or not found[1].isprintable()
        or text.find("box", max(0, at - _NEAR_CHARS), at) >= 0
        or "box" in found[1]
    ):
        return None
    before = text[max(0, at - 60) : at]
    lead = before.rstrip(" \n$\\([*")
    if ((lead or at > len(before)) and not lead.endswith(_LEADS_UP)) or _DOUBT_BEFORE.search(before):
        return None
    if found[2] and not _LOUD.isdisjoint(found[2].lower().split()):
        return None
    return found[1].rstrip()
