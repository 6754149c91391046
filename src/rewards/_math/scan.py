"""Find the answer that a completion commits to. The search runs from the end, and most of the text is never read."""

import re

from .._answers.blocks import last_block
from .boxes import joined_with, last_box
from .guesses import second_guess
from .limits import MAX_ANSWER_CHARS
from .prose import last_statement, plain, states_a_value, value_in_prose
from .vocabulary import CHANGES_A_VALUE

Answer = tuple[str, ...]
"""What was given as the answer: one text, or several side by side. Empty if there is none."""

_ONE_WORD = re.compile(r"(?:\\text\w*\{)?[A-Za-z]{2,}\}?")
_BARE_UNIT = re.compile(r"!|\s[a-zA-Z/ ]+(?:[²³]|\^[23])?")


def find_answer(text: str, start: int, *, require_box: bool) -> Answer:
    """The last explicit answer in `text[start:]`."""
    box = last_box(text, start, len(text))
    block = last_block(text, start, box.end if box else start)
    answer: Answer = ()
    end = start
    if block and (box is None or box.start < block[0]):
        answer, end = (_in_block(text[block[0] : block[1]]),), block[1] + len("</answer>")
    elif box:
        answer, end = joined_with(text, start, box), box.end
    if len(text) - end < len("or 6"):
        return answer
    is_word = bool(answer) and bool(_ONE_WORD.fullmatch(answer[-1]))
    statement = None if require_box else last_statement(text, end, must_be_value=bool(answer), words_count=is_word)
    if statement and not (len(answer) == 1 and _repeats(statement[0], answer[0])):
        answer, end = statement[:1], statement[1]
    return answer + second_guess(text, end) if answer else ()


def find_box(text: str) -> Answer:
    """The last boxed answer, which is all that counts inside reasoning."""
    box = last_box(text, 0, len(text))
    return joined_with(text, 0, box) + second_guess(text, box.end) if box else ()


def _in_block(content: str) -> str:
    """A block is the answer as a whole, unless it is prose that states one."""
    is_long = len(content) > MAX_ANSWER_CHARS
    text = content.strip() if is_long else plain(content)
    if states_a_value(text):
        return text
    if statement := last_statement(text, 0, must_be_value=False):
        return " or ".join((statement[0], *second_guess(text, statement[1])))
    return text if is_long else value_in_prose(text) or text


def _repeats(stated: str, boxed: str) -> bool:
    r"""Whether this is `The answer is $5$ m` or `The answer is 5!` after `\boxed{5}`, and not a new answer."""
    stated = stated.replace("$", "")
    rest = stated.removeprefix(boxed)
    return (
        rest != stated
        and bool(_BARE_UNIT.fullmatch(rest))
        and CHANGES_A_VALUE.isdisjoint([*rest.split()])
        and " or" not in rest
    )
