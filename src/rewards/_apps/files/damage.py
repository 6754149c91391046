"""Detect gold answers that a spreadsheet or a JSON writer has changed, such as `1/2` turned into `02-Jan`."""

import datetime
import re
from typing import NamedTuple

LOCAL_NUMBER = re.compile(r"\s*-?(?:[0-9.]+,[0-9]+|[1-9][0-9]{0,2}(?:\.[0-9]{3}){2,})\s*")
_MONTH = "(?:Jan|Feb|Mar|Mär|Mrz|Apr|May|Mai|Jun|Jul|Aug|Sep|Oct|Okt|Nov|Dec|Dez)"
_MADE_A_DATE = re.compile(
    rf"[0-9]{{1,2}}(?:-|\. ?){_MONTH}(?:-[0-9]{{2,4}})?|{_MONTH}-[0-9]{{2}}"
    r"|[0-9]{4}-[0-9]{2}-[0-9]{2}[ T]00:00:00|[0-9]{1,2}月[0-9]{1,2}日",
    re.IGNORECASE,
)
_DATE = re.compile(r"[0-9]{1,2}([-/.])[0-9]{1,2}\1(?:19|20)[0-9]{2}|(?:19|20)[0-9]{2}([-/])[0-9]{1,2}\2[0-9]{1,2}")
_SHORTENED = re.compile(r"-?[0-9](?:\.[0-9]{1,5})?E\+[0-9]{2,3}")
_ACCOUNTING_NEGATIVE = re.compile(r"\([0-9]+(?:\.[0-9]+)?\)|[0-9][0-9.,]*-")
_LOST_BACKSLASH = re.compile(r"\n(eq|ot|otin|abla|leq|geq|mid|eg|[eu](?!\s*[=.:)]))(?![A-Za-z])")
_MAX_GOLD_CHARS = 300
_IMPORT_ADVICE = "Restore it, and import the column as text"


class Damage(NamedTuple):
    """A suspected change to a gold answer."""

    cause: str
    """What may have happened, and how to fix it."""
    is_likely: bool
    """False if the gold may well be intended, because some data sets have golds of this form."""


def damage_to(gold: object, separator: str = "") -> Damage | None:
    """Return the suspected damage to a gold, or `None`. `separator` is the CSV delimiter, or empty for other formats.

    >>> damage_to("02-Jan").cause, damage_to("2 - a")
    ('a spreadsheet may have made a date of a gold such as 1/2. Restore it, and import the column as text', None)
    """
    text = str(gold).strip(" \t\xa0") if isinstance(gold, (str, datetime.date)) else ""
    if not 1 < len(text) <= _MAX_GOLD_CHARS:
        return None
    if (is_likely := bool(_MADE_A_DATE.fullmatch(text))) or (separator and _DATE.fullmatch(text)):
        is_likely = is_likely and "月" not in text  # in Chinese, an intended date has this form too
        return Damage(f"a spreadsheet may have made a date of a gold such as 1/2. {_IMPORT_ADVICE}", is_likely)
    if separator and _SHORTENED.fullmatch(text):
        return Damage(f"a spreadsheet may have cut the digits of the gold. {_IMPORT_ADVICE}", False)
    if separator and _ACCOUNTING_NEGATIVE.fullmatch(text):
        return Damage("the gold may be a negative number as accounts show it. Write it as -5", text.endswith("-"))
    if separator not in ("", ",") and LOCAL_NUMBER.fullmatch(text):
        return Damage("the gold may have a decimal comma. Write 0.5 or 1000 for a number, and `1, 2` for a list", True)
    if (lost := _LOST_BACKSLASH.findall(text)) and len(lost) == text.count("\n"):
        return Damage(
            f"JSON may have made a line break of the gold's \\n{lost[0]}. Write \\\\n{lost[0]} in the file", True
        )
    return None
