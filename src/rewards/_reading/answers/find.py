"""Find the answer that a reply commits to. The search runs from the end, and most of the text is never read."""

import re
from typing import NamedTuple

from ..marks import Pairs
from ..turn import Turn
from .beside import ends_a_formula, guess_after, guess_before, starts_a_formula
from .blocks import TAGS, joined_blocks, last_block
from .boxes import joined_with, last_box
from .objects import answer_in_object
from .phrases import echoes, is_brief
from .review import is_complete, prose_of, review
from .sentences import asserted, parallel, sentences_in
from .statements import last_statement
from .text import MAX_ANSWER_CHARS, MAX_STATEMENT_CHARS, Answer, Candidate, Reader, TooLarge, plain
from .words import is_pleasantry, roles_in
from .working import is_working, last_step

_CLOSING_MARKS = " \n\r\t$.*\\)]"
"""What may follow an answer and say nothing more."""
_LEAD_CHARS = 60
_ONLY_WORDS = re.compile(r"(?:\$|\\\))?(?: [a-z]{2,20}){1,8}\.")
"""Matches a few plain words that end the sentence after a box: `$ apples in all.`"""
_YES_OR_NO = re.compile(r"(?i)\W*(?:yes|no|true|false)\b(?! (?!because|since)\w)")
_SPECIAL_BOX = re.compile(r"<\|begin_of_box\|>((?:(?!<\|(?:begin|end)_of_box).)*+)<\|end_of_box\|>", re.DOTALL)
_VERBS = frozenset({"is", "was", "are", "were", "It's", "It’s"})
_MAX_PHRASE_WORDS = 8
_MAX_SHORT_REPLY_CHARS = 2 * MAX_STATEMENT_CHARS


class Search(NamedTuple):
    reader: Reader
    require_box: bool = False
    """Take only a box, a block or a JSON object, and no prose."""
    tags: Pairs = TAGS
    reads_reasoning: bool = True
    """Whether a box that ends the reasoning serves where nothing after it gives an answer."""
    whole_blocks: bool = False
    """Whether a block of unmarked prose is the answer as it stands, and is not reduced to its one candidate."""


def find_answer(reply: Turn, search: Search) -> Answer | str:
    """Return the answer, or the reason why there is none."""
    text = reply.final
    if not text and not reply.finished:
        return "unfinished_reasoning"
    try:
        if (found := _marked(text, search)) != "no_answer":
            return found
        if not search.require_box:
            found = _unmarked(text, search.reader)
        if found == "no_answer" and search.reads_reasoning and reply.closed:
            found = _end_of_reasoning(reply, search.reader)
    except TooLarge:
        return "too_large"
    return found


def _marked(text: str, search: Search) -> Answer | str:
    """Find the last box, block, JSON field or statement, and see whether it stands."""
    reader = search.reader
    if '"' in text and (given := answer_in_object(text)) is not None:
        return tuple(_in_block(value, search) for value in given) or "no_answer"
    if "|" in text and "_box|>" in text[-MAX_ANSWER_CHARS:]:
        text = _SPECIAL_BOX.sub(lambda box: rf"\boxed{{{plain(box[1])}}}", text)
    box = last_box(text, 0, len(text))
    block = last_block(text, box.end if box else 0, search.tags, may_be_open=not box)
    if block and (box is None or box.start < block[1] or '"' in text[block[1] : box.start]):
        (start, earlier), end, box = joined_blocks(text, block[0], search.tags), block[3], None
        answer = (*earlier, _in_block(text[block[1] : block[2]], search))
    elif box:
        start, answer = joined_with(text, 0, box)
        end = box.end
        answer = (last_step(answer[0], reader),) if len(answer) == 1 else answer
    else:
        return _stated(text, 0, (), search) or "no_answer"

    rest = text[end:]
    is_last = not rest.lstrip(_CLOSING_MARKS)  # as nearly always
    is_part = box and (ends_a_formula(_lead(text, box.start)) or (not is_last and starts_a_formula(rest)))
    if is_part or (rivals := guess_before(_lead(text, start), rest, reader)) is None:
        return _stated(text, end, (), search) or "withdrawn"
    answer = rivals + answer
    if is_last or (_ONLY_WORDS.fullmatch(rest) and not roles_in(rest) and " but " not in rest):  # such as its unit
        return answer
    return _stated(text, end, answer, search) or _settled(answer, text, end, reader, is_statement=False)


def _lead(text: str, at: int) -> str:
    return text[at - _LEAD_CHARS if at > _LEAD_CHARS else 0 : at]


def _stated(text: str, start: int, marked: Answer, search: Search) -> Answer | str | None:
    """Find the last statement after `start`. Return `None` if there is none, or if it repeats the marked answer."""
    reader = search.reader
    stated = None if search.require_box else last_statement(text, start, reader, must_be_value=start > 0)
    if not stated:
        return None
    bare = stated.text.replace("$", "").removesuffix("!")  # after `\boxed{5}`, `5!` is no factorial
    if marked and (bare == marked[-1] or reader.same(stated.text, marked[-1])):
        return None
    rivals = parallel(sentences_in(text[max(start, stated.start - 200) : stated.end]), stated.text, reader)
    return _settled((*rivals, stated.text), text, stated.end, reader, is_statement=True)


def _settled(answer: Answer, text: str, end: int, reader: Reader, *, is_statement: bool) -> Answer | str:
    """Return an answer that ends at `end`, as the text after it leaves it."""
    if not text[end:].lstrip(_CLOSING_MARKS):
        return answer
    if guesses := guess_after(text, end, reader):
        return answer + guesses
    found = review(answer[-1], text[end:], reader, is_statement=is_statement)
    return answer if found == answer[-1:] else found


def _unmarked(text: str, reader: Reader) -> Answer | str:
    """Find a value alone or in bold on the last or the first line, or else the closing sentence's one candidate."""
    if whole := _whole_reply(text, reader):
        return (whole,)
    if "</answer>" in text:
        return "no_answer"  # it marked an answer, and that was empty or broken
    is_long = len(text) > _MAX_SHORT_REPLY_CHARS  # then only its end is read, and an opening value would be a draft
    if is_long:
        if not is_complete(text[-100:]) and "\n" not in text.rstrip()[-100:]:
            return "no_answer"
        start = len(text) - MAX_STATEMENT_CHARS
        text = ("```" if text.count("```", 0, start) % 2 else "") + text[start:]
    text = prose_of(text)
    end = text[-MAX_STATEMENT_CHARS:]
    is_cut = is_long or end != text
    closing = sentences_in(end)
    if len(closing) < (2 if is_cut else 1):  # the first sentence of a cut text has lost its start
        return "no_answer"
    opening = [] if is_long else sentences_in(text[:MAX_STATEMENT_CHARS]) if is_cut else closing
    if closing[1:] and not reader.candidates(closing[-1].text) and is_pleasantry(closing[-1].text):
        closing = closing[:-1]
    last = closing[-1].text
    is_alone = end[: closing[-1].start].rstrip(" ")[-1:] in "\n" and _is_lone_value(last, reader)
    may_close = is_complete(text) and not (closing[1:] and "doubt" in roles_in(closing[-2].text))
    lone = plain(last) if is_alone and (is_complete(text) or not is_working(last)) else None
    marked = lone or (may_close and asserted(last, reader, in_bold=True))
    value = marked or (may_close and asserted(last, reader))
    rivals = parallel(closing, value, reader) if value else []
    if not marked and not rivals and opening[1:] and (opened := _opening_value(opening, last, reader)):
        return _settled((opened,), text, opening[0].end, reader, is_statement=True)
    return (*rivals, value) if value else "no_answer"


def _is_lone_value(text: str, reader: Reader) -> bool:
    return reader.is_value(text := plain(text)) and (reader.takes_phrases or not (len(text) == 1 and text.islower()))


def _opening_value(sentences: list[Candidate], closing: str, reader: Reader) -> str | None:
    """Return a value alone or in bold. A short answer may be in any sentence that echoes the question."""
    sentence = sentences[0].text
    if is_working(plain(sentence)) or sentence.rstrip("*").endswith(":"):
        return None
    alone = plain(sentence.lstrip("# "))
    if (reader.takes_phrases or sum(map(str.isalpha, alone.split())) <= 2) and reader.is_value(alone):
        later = (plain(one.text) for one in sentences[1:] if reader.candidates(one.text) and "=" not in one.text)
        is_listed = any(reader.is_value(text) and not reader.same(text, alone) and len(text) < 25 for text in later)
        return None if is_listed else alone
    if not reader.takes_phrases or "conclude" in roles_in(closing[:12]):
        return asserted(sentence, reader, in_bold=True)
    if is_brief(sentence) and (value := asserted(sentence, reader)) and alone.endswith(value):
        return value
    return asserted(
        sentence, reader, in_bold=echoes(sentence, reader.asked()) < max(1, echoes(closing, reader.asked()))
    )


def _whole_reply(text: str, reader: Reader) -> str | None:
    """Return a reply that is nothing but a value, or a few words where the family takes those."""
    if len(text) > MAX_STATEMENT_CHARS or not (text := plain(text)) or ("\n" in text and "\\begin" not in text):
        return None
    if not _is_lone_value(text, reader) or (". " in text and len(sentences_in(text)) > 1):
        return text if _YES_OR_NO.match(text) or (reader.takes_phrases and is_phrase(text)) else None
    return ("是" in text and asserted(text, reader)) or text  # Chinese prose can pass for a label or a unit


def is_phrase(text: str) -> bool:
    """Whether a text is a few words that make no sentence."""
    words = text.split()
    is_sentence = any(word in _VERBS or (word.endswith(".") and word.islower()) for word in words[:-1])
    return 0 < len(words) <= _MAX_PHRASE_WORDS and not is_sentence and "**" not in text


def _in_block(content: str, search: Search) -> str:
    """A block is the answer as a whole, unless it is prose that states one."""
    reader, text = search.reader, content.strip()
    if len(content) <= MAX_ANSWER_CHARS:
        text = plain(content.replace("boxed{", "\\boxed{", 1) if text.startswith("boxed{") else content)
        if "\\boxed" not in text and (whole := _whole_reply(text, reader)):
            return whole
    found = _marked(text, Search(reader, tags=()))
    if found == "no_answer" and not search.whole_blocks:
        lines = [plain(line) for line in text[:MAX_STATEMENT_CHARS].split("\n") if line.strip()]
        if lines[1:] and all(reader.is_value(line) and not is_working(line) for line in lines):
            return ", ".join(dict.fromkeys(lines))
        found = _unmarked(text + ".", reader)
    if isinstance(found, str):  # a reason: the block states no answer
        return text
    return found[0] if len(found) == 1 else " or ".join(found)


def _end_of_reasoning(reply: Turn, reader: Reader) -> Answer | str:
    """Take a box that ends the reasoning, unless it is a guess or the final text casts doubt on it."""
    text = reply.reasoning
    box = last_box(text, max(0, len(text) - MAX_ANSWER_CHARS), len(text))
    if (
        not box
        or len(text) - box.end > 30
        or roles_in(text[max(0, box.start - 30) :].rpartition(". ")[2]) - {"conclude", "confirm"}
    ):
        return "no_answer"
    found = _marked(text, Search(reader, require_box=True))
    closing = "".join(sentence.text for sentence in sentences_in(reply.final[-MAX_STATEMENT_CHARS:])[-1:])
    if isinstance(found, str) or roles_in(closing) & {"deny", "doubt"}:
        return "no_answer"
    named = [plain(one.text) for one in reader.candidates(closing)] if is_complete(reply.final) else []
    is_contradicted = named and not reader.same(named[0], found[-1]) and f"{{{named[0]}}}" not in found[-1]
    stands = not is_contradicted and review(found[-1], reply.final, reader, is_statement=False) != "withdrawn"
    return found if stands else "no_answer"
