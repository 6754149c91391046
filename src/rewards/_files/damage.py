"""Golds that a spreadsheet or a JSON writer changed, and that would be read as something else without a word."""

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
_AS_IN_ACCOUNTS = re.compile(r"\([0-9]+(?:\.[0-9]+)?\)|[0-9][0-9.,]*-")
_LOST_BACKSLASH = re.compile(r"\n(eq|ot|otin|abla|leq|geq|mid|eg|[eu](?!\s*[=.:)]))(?![A-Za-z])")
_LONGEST = 300
_AS_TEXT = "Restore it, and import the column as text"


class Damage(NamedTuple):
    cause: str
    is_likely: bool
    """False where some data sets really have such golds."""


def damage_to(gold: object, separator: str = "") -> Damage | None:
    """`separator` is that of the gold's file, if it is CSV.

    >>> damage_to("02-Jan").cause, damage_to("2 - a")
    ('a spreadsheet may have made a date of a gold such as 1/2. Restore it, and import the column as text', None)
    """
    text = str(gold).strip(" \t\xa0") if isinstance(gold, (str, datetime.date)) else ""
    if not 1 < len(text) <= _LONGEST:
        return None
    if (is_likely := bool(_MADE_A_DATE.fullmatch(text))) or (separator and _DATE.fullmatch(text)):
        is_likely = is_likely and "月" not in text  # in Chinese that is also how a date is written on purpose
        return Damage(f"a spreadsheet may have made a date of a gold such as 1/2. {_AS_TEXT}", is_likely)
    if separator and _SHORTENED.fullmatch(text):
        return Damage(f"a spreadsheet may have cut the digits of the gold. {_AS_TEXT}", False)
    if separator and _AS_IN_ACCOUNTS.fullmatch(text):
        return Damage("the gold may be a negative number as accounts show it. Write it as -5", text.endswith("-"))
    if separator not in ("", ",") and LOCAL_NUMBER.fullmatch(text):
        return Damage("the gold may have a decimal comma. Write 0.5 or 1000 for a number, and `1, 2` for a list", True)
    if (lost := _LOST_BACKSLASH.findall(text)) and len(lost) == text.count("\n"):
        return Damage(
            f"JSON may have made a line break of the gold's \\n{lost[0]}. Write \\\\n{lost[0]} in the file", True
        )
    return None
