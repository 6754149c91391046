"""The way nine replies in ten end, recognised at a tenth of the cost. For anything else, `find` does the whole search.

A property test holds the two to the same result.
"""

import re

from .languages import words_of
from .vocabulary import CHANGES_A_VALUE, HEDGES

_BRACED = r"[^{}\\]++|\\[^\n]"
_BOX = re.compile(
    rf"""\\boxed\{{(?![\s{{}}$~]|\\(?:[,;:!\s]|q?quad|phantom|(?:text|mathrm)\{{\W))
        ((?:{_BRACED}|\{{(?:{_BRACED}|\{{(?:{_BRACED})*+\}})*+\}})++)\}}
        (?:[\s$.*]|\\[\])])*+(?:(?<=[\ \n])([a-zA-Z'\ ]{{3,120}})[.!]\s*+)?(?:<\|\w+\|>)?\Z""",
    re.VERBOSE,
)
_STATEMENT = re.compile(r"(?:Answer:|####) (-?[0-9]{1,30})\.?\Z")
_FOREIGN = {word.split("_")[0] for field in ("ors", "turns", "denies") for word in words_of(field)}
_DOUBT_BEFORE = (
    HEDGES | _FOREIGN | set("or or, (or not never cannot if whether suppose than instead but between".split())
)
_HARMLESS = {"more", "less", "fewer", "one", "two", "three", "than", "most", "least", "between", "over", "under", "if"}
_LOUD = (CHANGES_A_VALUE - _HARMLESS).union(
    _FOREIGN,
    "or and answer answers option choice choose mistake error wait oops actually sorry instead rather fact scratch "
    "ignore disregard mind thought kidding misread miscounted miscalculated back retract withdraw otherwise "
    "isn't wasn't can't antwort respuesta risposta resposta jibu".split(),
)
_NEAR_CHARS = 400


def usual_answer(text: str, *, require_box: bool) -> str | None:
    """A lone box with at most a quiet sentence after it, or a last line that states an integer."""
    near = max(0, len(text) - _NEAR_CHARS)
    if text[-1:].isdigit() and not require_box:
        line = text.rfind("\n", near) + 1
        stated = _STATEMENT.match(text, line) if line else None
        is_alone = stated and text.find(stated[0][:4], near, line) < 0 and text.find("box", near) < 0
        return stated[1] if stated and is_alone and text.find("<", near) < 0 else None
    at = text.rfind("\\boxed{", near)
    found = _BOX.match(text, at) if at >= 0 else None
    if not found or "box" in found[1] or not found[1].isprintable():
        return None
    before = text[max(0, at - _NEAR_CHARS) : at]
    lead = before[-60:].rstrip(" \n$\\([*").lower()
    if not (lead[-1:].isalpha() or lead.endswith((":", "=", ",", ".", "\\]")) or (not lead and at <= 60)):
        return None
    if "boxed" in before or "box{" in before or not lead.isascii() or not _DOUBT_BEFORE.isdisjoint(lead.split()[-4:]):
        return None
    after_command = "\\" in lead.rpartition(" ")[2] and not lead.endswith(("\\]", "=", ":", "."))
    if after_command or "n't" in lead or "mistak" in lead or "erro" in lead or "or}" in lead or text[at - 1] == ".":
        return None
    if found[2] and not _LOUD.isdisjoint(found[2].lower().split()):
        return None
    return found[1].rstrip()
