"""Answers that are stated in words: `Answer: 33`, `The answer is **2/9**.`, `#### 34`, `故选C`."""

from collections.abc import Iterator

import regex

from .sentences import UNSURE, asserted, sentence_at
from .text import MAX_STATEMENT_CHARS, Candidate, Reader, plain
from .words import ANSWER, FINAL, IS, roles_in


def _either(words: list[str]) -> str:
    """Return a pattern for any of these words, longest first. Scripts before Hebrew in Unicode get a word boundary."""
    whole = (word + r"\b" if word[-1].isalpha() and word[-1] < "\u0590" else word for word in words)
    return "|".join(sorted(whole, key=len, reverse=True)).replace("_", r"\ ")


_LEAD_IN = regex.compile(
    rf"""(?: (?P<hashes>\#{{4}})[ \t]*+
          | (?<![a-z])(?:{_either(ANSWER)}|(?:correct|right|best|final)\ (?:option|choice)\b|正确的?选项)
            (?:\ ?(?:{_either(FINAL)}))?
            (?: [*_}}\ ]*+[:=：】]
              | (?<=(?:^|\n)\W{{0,12}}(?:final\ )?answer)(?:[*\ \r]*+\n|\.\ )               # a heading
              | (?:\ (?:to|for|of|in|as|rounded)\ [^.\n$]{{1,60}}?,?)?[*}}]*+\ ?(?P<verb>{_either(IS)})
                (?:,?\ (?:therefore|thus|then|indeed|simply|just|actually|clearly|definitely|equal\ to|donc|also)\b,?)?
                (?:\ la(?:\ opción)?(?=\ (?-i:[A-J])\b))?
              | (?P<weak>\ ?(?:\.{{3}}|…|[-=]>|[,→-])?(?=\ ?[-$\\*(\d]|\ ?(?-i:[A-J])\b)) )
          | (?P<weak>\b(?:I|we)(?:\ would|\ will|'d|'ll)?\ (?:choose|pick|select|go\ with)\b
              | \bthe\ (?:correct|true|actual|real|right)\ (?:result|total|count|value|number|one)\ is\b
              | (?:^|故|应该?|所以|因此|本题)，?[选選]择? | (?:最终|最后|所以|因此)，?的?结果[是为] ) )
        (?:[\s:：、}}]|\.{{3}}|…|(?:\*\*|__)(?=\s)|(?<=\n\ *)[-*>•]\ )*+""",
    regex.VERBOSE | regex.IGNORECASE,
)
"""Matches the words that introduce an answer: `####`, `Answer:`, `The answer to this is`, `I choose`, `故选`.

The group `weak` is set for wording that often introduces something else, such as `answer,` or `I choose`.
"""
_NEEDLES = [word.partition("_")[0] for word in ANSWER] + "#### option choice choose pick select 选 選 结果".split()
"""Every lead-in contains one of these strings. Finding them first is faster than running `_LEAD_IN` on all the text."""
_NEEDLES += ["go with", "the correct", "the true", "the actual", "the real ", "the right"]
_ASCII_NEEDLES = list(filter(str.isascii, _NEEDLES))
_CLAUSE_START = regex.compile(r"(?r)[.;:!?\n，。；]|,(?! the answer would)|\b(?i:so|thus|but|hence|therefore|then)\b")
"""Matches backwards the punctuation or conjunction that starts a clause: `;`, `,`, `so`, `but`."""
_REMARK = regex.compile(
    r"(?i)(?:not|also|already|very|quite|correct|right|ok(?:ay)?|[a-z]+(?:ed|[ai]ble|ent)|valid|unique|found|given|above"
    r"|below|the (?:most|best|only|same)|an? (?:\w+ )?(?:integer|number)$|in \w+ (?:form|terms))\b"
    r"|(?<=\n\W*)\d\d?\. +\S"
)
"""Matches what follows `The answer is` when it gives no new answer: `correct`, `an integer`, or a list of steps."""
_SEARCHED_CHARS, _MAX_STATEMENTS = 2 * MAX_STATEMENT_CHARS, 20


def last_statement(text: str, start: int, reader: Reader, *, must_be_value: bool) -> Candidate | None:
    """Return the last answer that is stated in words near the end of the text. Its `start` is that of its lead-in.

    With `must_be_value`, which is used after a box, a statement counts only if it gives a value and nothing else.
    """
    start = max(start, len(text) - _SEARCHED_CHARS)
    # A `would be` is usually a what-if, so any other statement comes first.
    for lead_in in sorted(_lead_ins(text, start), key=lambda one: one["verb"] == "would be"):
        sentence, end = sentence_at(text, lead_in.end())
        stated, verb = plain(sentence), lead_in["verb"] or ""
        is_value = reader.is_value(stated)
        is_remark = (verb or "\n" in lead_in[0]) and _REMARK.match(text, lead_in.end())
        if not stated or (is_remark and (not is_value or stated.isdigit())):
            continue
        if lead_in["hashes"]:  # with anything more on its line, that is a heading
            is_value &= text[end:].partition("\n")[0].strip(" .\t\r")[:1] in ("", "<")
        is_name = stated.isalpha() and stated.istitle() and not lead_in["hashes"] and lead_in["weak"] is None
        if (is_value or is_name) and not (must_be_value and "would" in verb):
            return Candidate(stated, lead_in.start(), end)
        if must_be_value or lead_in["hashes"]:
            continue
        if lead_in["weak"] is None:
            return Candidate(_within(sentence, reader) or stated, lead_in.start(), end)
        if "explain" in roles_in(sentence) and (value := asserted(sentence, reader)) and stated.startswith(value):
            return Candidate(value, lead_in.start(), end)
    return None


def _within(sentence: str, reader: Reader) -> str | None:
    """Return the answer inside a stated sentence.

    Where a phrase may be the answer, the sentence is shortened only if it has bold text, a reason, or a place such as
    `, in France`.
    """
    is_phrase = reader.takes_phrases and not ("**" in sentence or "explain" in roles_in(sentence))
    return plain(sentence.partition(", in ")[0]) if is_phrase else asserted(sentence, reader)


def _lead_ins(text: str, start: int) -> Iterator[regex.Match[str]]:
    """Yield the lead-ins from last to first. Skip those in a clause that only supposes, reports or denies an answer."""
    lower = text[start:].lower()
    needles = filter(lower.__contains__, _ASCII_NEEDLES if lower.isascii() else _NEEDLES)
    first = min(map(lower.find, needles), default=-1)
    margin = 20 + len(lower) - len(text) + start  # lower case can be longer
    found = list(_LEAD_IN.finditer(text, max(start, start + first - margin))) if first >= 0 else []
    for lead_in in reversed(found[-_MAX_STATEMENTS:]):
        near, at = max(0, lead_in.start() - 80), lead_in.start()
        boundary = _CLAUSE_START.search(text, near, lead_in.end())
        boundary = boundary if boundary and boundary.end() <= at else _CLAUSE_START.search(text, near, at)
        clause = text[boundary.end() if boundary else near : at]
        is_unsure = roles_in(clause) & UNSURE or "or" in roles_in(clause[-8:])
        if not is_unsure and not clause.lower().endswith(("this ", "that ")):
            yield lead_in
