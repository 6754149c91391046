"""Find the options that are mathematically equal to an answer, such as `1/2` for `0.5`."""

import re

from rewards._reading.answers.text import plain

from ..math.compare import Comparison
from ..math.decide import accepts
from ..math.finished import is_unevaluated
from ..math.in_context import reconsider
from ..math.limits import TooLarge
from ..math.reading import read
from ..math.restating import may_restate
from ..math.scalars import NeedsAlgebra
from ..math.values import Scalar, variables
from .menu import Menu

_FORMULA = re.compile(r"[\d\\=<>+^π√∞]")
_MAX_CHARS = 300


def with_value(text: str, menu: Menu) -> list[str]:
    """Return the letters of the options that have the same value as this formula."""
    if len(text) > _MAX_CHARS or not _FORMULA.search(text):
        return []
    comparison = Comparison()  # all the options share one limit on work
    try:
        found = [letter for letter, option in menu.texts.items() if _is_value_of(comparison, text, option)]
        if len(found) > 1:  # these options differ only in form, so the question is about the form
            return [letter for letter in found if not may_restate(read(text), read(plain(menu.texts[letter])))]
    except (TooLarge, NeedsAlgebra):
        return []
    return found


def _is_value_of(comparison: Comparison, text: str, option: str) -> bool:
    try:
        return bool(_FORMULA.search(option)) and len(option) <= _MAX_CHARS and accepts(comparison, (text,), option)
    except NeedsAlgebra:
        return False


def are_exact_numbers(*texts: str) -> bool:
    """Whether all the texts are exact numbers, so that none could be a rounding or a paraphrase of another."""
    if any("." in text or len(text) > _MAX_CHARS or not _FORMULA.search(text) for text in texts):
        return False
    try:
        return all(isinstance(value := read(plain(text)), Scalar) and not variables(value) for text in texts)
    except TooLarge:
        return False


def why_lazy(text: str, option: str, question: str) -> str | None:
    """Return the reason for refusing a formula that has an option's value: it is copied, or is not worked out."""
    if question and reconsider((text,), (option,), 0.0, "correct", question) == "restated":
        return "restated"
    return "unevaluated" if is_unevaluated((text,), plain(option), 0.0) else None
