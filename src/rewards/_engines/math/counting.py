"""Parse the notations for combinations and permutations: `C_9^2`, `A_6^2`, `{}^8C_3`, `_nP_k`."""

import re

from .cursor import Cursor
from .notation import INTEGER_LETTERS
from .values import Apply, Scalar, Symbol, exact, times

_SCRIPT = r"(?:\{ )?(\d{1,9}|[a-zA-Z])(?: \})?"
_AFTER = re.compile(rf"([CAP]) (?:_ {_SCRIPT} \^ {_SCRIPT}|\^ {_SCRIPT} _ {_SCRIPT})(?= |$)")
_AROUND = re.compile(rf"[_^] {_SCRIPT} ([CP]) _ {_SCRIPT}(?= |$)")


def take_count(cursor: Cursor) -> Scalar | None:
    """Consume a number of combinations or permutations at the cursor, or return `None` if there is none.

    `C_1^2` is not one, because it can be the square of a constant.
    """
    ahead = " ".join(token.text for token in cursor.tokens[cursor.at : cursor.at + 9])
    if found := _AROUND.match(ahead):
        total, letter, chosen = found.groups()
    elif found := _AFTER.match(ahead):
        letter, total, chosen = found[1], found[2] or found[5], found[3] or found[4]
        if not _can_count(letter, total, chosen):
            return None
    else:
        return None
    length = len(found[0].split())
    if found[0].count("}") > found[0].count("{"):
        length -= 1  # the last brace closes an enclosing group
    if found[0].count("{") > found[0].count("}"):
        return None
    cursor.move_to(cursor.at + length)
    n, k = (exact(int(text)) if text.isdigit() else Symbol(text) for text in (total, chosen))
    combinations = Apply("binom", (n, k))
    return combinations if letter == "C" else times(combinations, Apply("!", (k,)))


def _can_count(letter: str, total: str, chosen: str) -> bool:
    if not total.isdigit():
        return total in INTEGER_LETTERS and (letter == "C" or total == "n")
    return chosen.isdigit() and int(chosen) <= int(total) and (int(total) > 2 or chosen == "1")
