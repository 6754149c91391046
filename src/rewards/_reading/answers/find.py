"""Find the answer that a reply commits to. The search runs from the end, and most of the text is never read."""

import re
from typing import NamedTuple

from ..marks import Pairs
from ..turn import Turn
from .blocks import TAGS, last_block, may_have_tags
from .boxes import joined_with, last_box
from .doubts import ends_otherwise, is_more_working, is_withdrawn
from .guesses import guess_after, guess_before
from .objects import answer_in_object
from .rivals import blocks_before, rivals_of
from .sentences import after_copula, sentence_at, value_in
from .statements import last_statement
from .surroundings import is_part_of_more
from .text import MAX_ANSWER_CHARS, MAX_STATEMENT_CHARS, Answer, Reader, TooLarge, plain
from .usual import usual_answer
from .vocabulary import CHANGES_A_VALUE, HEDGES

_ONE_WORD = re.compile(r"(?:\\text\w*\{)?[A-Za-z]{2,}\}?")
_BARE_UNIT = re.compile(r"!|\s[a-zA-Z/ ]+(?:[²³]|\^[23])?")
_NOTHING_MORE = re.compile(r"(?:[\s$.*]|\\[\])])*+")
_AT_MOST_A_UNIT = re.compile(r"(?:[\s$.*!%°]|\\[\])%,;]|\\text\{[^{}]*\}|\^\{?\\circ\}?)*+(?:[a-zA-Z]++[ .]*+){0,2}")
_GUESSED = re.compile(rf"(?i)\b(?:{'|'.join(sorted(HEDGES))}|try|draft)\b[^.\n]*$")
_SENTENCE_VERB = re.compile(r"\b(?:is|are|equals)\b")
_YES_OR_NO = re.compile(r"(?i)\W*(?:yes|no|true|false)\b(?! (?!because|since)\w)")
_MAX_BARE_WORDS = 8
_LONE_BLOCK = re.compile(r"<answer>(\s*+[^<\\【]++)</answer>")
_SPECIAL_BOX = re.compile(r"<\|begin_of_box\|>((?:(?!<\|(?:begin|end)_of_box).)*+)<\|end_of_box\|>", re.DOTALL)


class Search(NamedTuple):
    reader: Reader
    require_box: bool = False
    """Take only a box, a block or a JSON object: no plain statement, and no bare reply."""
    tags: Pairs = TAGS
    takes_words: bool = False
    """Whether a bare reply in words may be an answer."""
    last_word_counts: bool = True
    """Whether a box that ends the reasoning serves where nothing after it gives an answer."""
    has_rivals: bool = False
    """Whether a word, a letter or a block right beside the answer is another guess."""


def find_answer(reply: Turn, search: Search) -> Answer | str:
    """The answer, or the reason why there is none."""
    if not reply.finished:
        return "unfinished_reasoning"
    if (
        search.tags is TAGS
        and not search.has_rivals
        and (usual := usual_answer(reply.final, require_box=search.require_box))
    ):
        return (usual,)
    try:
        if search.tags is TAGS and (lone := _LONE_BLOCK.fullmatch(reply.final)):  # nothing round it to look at
            return (_in_block(lone[1], search),)
        answer = answer_in(reply.final, search)
        if answer == () and search.last_word_counts and reply.closed:
            answer = _last_word(reply, search.reader)
    except TooLarge:
        return "too_large"
    return "withdrawn" if answer is None else answer or "no_answer"


def answer_in(text: str, search: Search) -> Answer | None:
    """The last explicit answer in a text, or the text itself if it is nothing else. `None` if it is taken back."""
    reader = search.reader
    if text.endswith(("}", "`")) and '"' in text and (given := answer_in_object(text)) is not None:
        return tuple(_in_block(value, search) for value in given)
    has_tags = may_have_tags(text)
    if has_tags and "_box|>" in text:
        text = _SPECIAL_BOX.sub(lambda box: rf"\boxed{{{plain(box[1])}}}", text)
    box = last_box(text, 0, len(text))
    block = last_block(text, box.end if box else 0, search.tags) if has_tags or search.tags is not TAGS else None
    answer: Answer | None = ()
    end = 0
    if block and (box is None or box.start < block[1] or '"' in text[block[1] : box.start]):
        answer, end = (*guess_before(text, block[0], block[3]), _in_block(text[block[1] : block[2]], search)), block[3]
        if search.has_rivals:
            is_denied = text.endswith((" not ", "n't "), 0, block[0])
            answer = None if is_denied else rivals_of(text, block[0], end, search.tags) + answer
        else:
            answer = blocks_before(text, block[0], search.tags) + answer
    elif box:
        first, contents = joined_with(text, 0, box)
        answer = None if is_part_of_more(text, box.start, box.end) else guess_before(text, first, box.end) + contents
        end = box.end
        if answer and search.has_rivals:
            answer = rivals_of(text, first, end, search.tags) + answer
    if answer and _NOTHING_MORE.fullmatch(text, end):  # as nearly always
        return answer

    if not search.require_box:
        is_word = bool(answer and _ONE_WORD.fullmatch(answer[-1]))
        statement = last_statement(text, end, reader, must_be_value=end > 0, words_count=is_word)
        if statement and not (answer and len(answer) == 1 and _repeats(statement[0], answer[0])):
            if not is_more_working(text[statement[1] :]):
                answer, end = statement[:1], statement[1]
            elif end and not (answer and reader.same(statement[0], answer[-1])):
                return None
        if not end:
            return _bare(text, search)
    if not answer:
        return answer
    if guesses := guess_after(text, end, answer[-1], reader):
        return answer + guesses
    return None if is_withdrawn(answer[-1], text[end:], reader) else answer


def _bare(text: str, search: Search) -> Answer:
    """A reply that is nothing but a value, a value with its name, or a few words."""
    if len(text) > MAX_STATEMENT_CHARS or not (text := plain(text)) or ("\n" in text and "\\begin" not in text):
        return ()
    kind = search.reader.kind(text)
    if kind == "value" or (kind == "labelled" and not _SENTENCE_VERB.search(text)):
        return (text,) if search.takes_words or not (len(text) == 1 and text.islower()) else ()
    is_one_sentence = text.startswith("The ") and sentence_at(text, 0)[1] == len(text)
    if is_one_sentence and (value := after_copula(text, search.reader)):
        return (value,)
    is_phrase = len(text.split()) <= _MAX_BARE_WORDS or _YES_OR_NO.match(text)
    return (text,) if search.takes_words and is_phrase else ()


def _in_block(content: str, search: Search) -> str:
    """A block is the answer as a whole, unless it is prose that states one."""
    reader = search.reader
    if len(content) > MAX_ANSWER_CHARS:
        text = content.strip()
    elif reader.is_value(text := plain(content)) and "\\boxed" not in text:
        return text
    inner = search._replace(require_box=False, takes_words=False, tags=())
    if (answer := answer_in(text, inner)) != ():
        return " or ".join(answer or [text])
    is_one_sentence = sentence_at(text, 0)[1] >= len(text)
    return (is_one_sentence and not _YES_OR_NO.match(text) and value_in(text, reader, bare_numbers=True)) or text


def _last_word(reply: Turn, reader: Reader) -> Answer:
    """A box that ends the reasoning, if it is no guess and the rest of the reply does not take it back."""
    text = reply.reasoning
    box = last_box(text, max(0, len(text) - MAX_ANSWER_CHARS), len(text))
    if not box or not _AT_MOST_A_UNIT.fullmatch(text, box.end) or _GUESSED.search(text[: box.start][-40:]):
        return ()
    if CHANGES_A_VALUE.intersection(re.findall("[a-z]+", text[box.end :].lower())) or "wait" in text[box.end :].lower():
        return ()
    answer = answer_in(text, Search(reader, require_box=True))
    return () if not answer or ends_otherwise(answer[-1], reply.final, reader) else answer


def _repeats(stated: str, boxed: str) -> bool:
    r"""Whether this is `The answer is $5$ m` or `The answer is 5!` after `\boxed{5}`, and not a new answer."""
    stated = stated.replace("$", "")
    rest = stated.removeprefix(boxed)
    is_unit = bool(_BARE_UNIT.fullmatch(rest)) and CHANGES_A_VALUE.isdisjoint(rest.split()) and " or" not in rest
    return rest != stated and (not rest or is_unit)
