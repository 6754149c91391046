"""Answers that are stated in words: `Answer: 33`, `The answer is **2/9**.`, `#### 34`, `故选C`."""

import functools
from collections.abc import Iterator

import regex

from .languages import LANGUAGES
from .sentences import WORD, sentence_at, value_in
from .text import MAX_CODA_CHARS, MAX_STATEMENT_CHARS, Reader
from .vocabulary import REMARKS, changes_a_value

_MAX_STATEMENTS = 20
_SEARCHED_CHARS = MAX_STATEMENT_CHARS + MAX_CODA_CHARS
_NEEDLES = [(needle, name) for name, language in LANGUAGES.items() for needle in language.needles]
_ASCII_NEEDLES = [(needle, name) for needle, name in _NEEDLES if needle.isascii()]
_SPACES = regex.compile(r"[^\S\r\n\t ]")
_CLAUSE_START = regex.compile(r"(?r)[.,;:!?\n，。；]|\b(?i:so|thus|but|hence|therefore|then)\b")
_SUPPOSING = regex.compile(
    r"(?i)\b(?:if|whether|suppos\w+|assum\w+|maybe|perhaps|otherwise|tempting|naive|wrong|incorrect|false|not|or)\b|n't"
)
_LIST_MARKER = regex.compile(r"(?<=\n[ *]*)[0-9]{1,2}\. +\S")
_LINE_END = regex.compile(r"\.?[ \t\r]*(?:\n|$|<)")
_REFERS_BACK = regex.compile(r"(?ri)\b(?:this|that) ")
_REMARK = regex.compile(
    r"(?i)not\b|the (?:most|best|only|same)\b|(?:also|already|clearly|very|quite)\b|an? (?:\w+ )?(?:integer|number)$"
    r"|in \w+ (?:form|terms)|(?:rounded|expressed|written|measured) "
)
"""Like `REMARKS`, these say something about an answer. `doubts` sees to those that deny it."""
_NOTHING_SAID = regex.compile(r"[\s.*]*+(?:The )?")
_VERB = regex.compile(r"\b(?:is|are|be)\b")


def last_statement(
    text: str, start: int, reader: Reader, *, must_be_value: bool, words_count: bool = False
) -> tuple[str, int] | None:
    """What the last statement of an answer near the end of the text states, and where it ends.

    With `must_be_value`, as after a box, only one that states a value and nothing else counts. One word is a
    value only if `words_count`.
    """
    start = max(start, len(text) - _SEARCHED_CHARS)
    tail = text[start:]
    if not tail.isascii():
        tail = _SPACES.sub(" ", tail)
    for lead_in in _lead_ins(tail):
        stated, end = sentence_at(tail, lead_in.end())
        if letter := lead_in.groupdict().get("stated"):
            stated, end = letter, lead_in.end()
        if not stated or _LIST_MARKER.match(tail, lead_in.end()) or stated.partition(" ")[0].lower() in REMARKS:
            continue
        kind = reader.kind(stated)
        if kind != "value" and (_REMARK.match(stated) or _REFERS_BACK.match(tail, 0, lead_in.start())):
            continue
        if kind == "value" and (rival := _rival(tail, lead_in, stated, reader)):
            return f"{rival} or {stated}", start + end
        if lead_in[0].startswith("#"):  # with anything more on its line, that is a heading
            if _LINE_END.match(tail, end) and reader.is_value(stated):
                return stated, start + end
        elif not must_be_value:
            value = None if kind == "value" else value_in(stated, reader, bare_numbers=not _VERB.search(lead_in[0]))
            return stated if kind == "labelled" else value or stated, start + end
        elif " would " not in lead_in[0] and (kind == "value" or (words_count and stated.isalpha())):
            return stated, start + end
    return None


def _rival(text: str, lead_in: regex.Match[str], stated: str, reader: Reader) -> str | None:
    """Another value that was stated in the same words just before, with nothing said between."""
    at = text.rfind(lead_in[0], max(0, lead_in.start() - 80), lead_in.start())
    if at < 0:
        return None
    other, end = sentence_at(text, at + len(lead_in[0]))
    is_adjacent = end <= lead_in.start() and _NOTHING_SAID.fullmatch(text, end, lead_in.start())
    return other if is_adjacent and reader.kind(other) == "value" and not reader.same(other, stated) else None


def _lead_ins(text: str) -> Iterator[regex.Match[str]]:
    """From last to first, without those in a clause that only supposes or denies an answer."""
    lower = text.lower()
    found: dict[str, int] = {}
    for needle, name in _ASCII_NEEDLES if text.isascii() else _NEEDLES:
        if (at := lower.find(needle)) >= 0:
            found[name] = min(at, found.get(name, at))
    margin = 20 + len(lower) - len(text)
    lead_ins = [(one, name) for name, at in found.items() for one in _pattern(name).finditer(text, max(0, at - margin))]
    for lead_in, name in sorted(lead_ins, key=lambda pair: -pair[0].end())[:_MAX_STATEMENTS]:
        near, at = max(0, lead_in.start() - 40), lead_in.start()
        boundary = _CLAUSE_START.search(text, near, at)
        clause = text[boundary.end() if boundary else near : at]
        if not _SUPPOSING.search(clause):
            if name == "English" or not any(map(changes_a_value, WORD.findall(clause[-12:].lower()))):
                yield lead_in


@functools.cache
def _pattern(language: str) -> regex.Pattern[str]:
    gap = r"(?:[\s:：}]|(?:\*\*|__)(?=\s)|(?<=\n\ *)[-*>•]\ )*+"
    return regex.compile(f"(?:{LANGUAGES[language].statement}\n){gap}", regex.VERBOSE | regex.IGNORECASE)


_pattern("English")  # now, and not in the middle of a batch
