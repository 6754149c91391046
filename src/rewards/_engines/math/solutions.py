"""Find the value that a worked solution ends on, for a gold that has no box."""

import regex

from rewards._reading.answers.statements import last_statement
from rewards._reading.answers.text import plain

from .candidates import READER
from .reading import read
from .statements import unnamed
from .values import Several, Unparsed, Words
from .vocabulary import CHANGES_A_VALUE

_LAST_SENTENCE = regex.compile(r"(?r)[.!?]\s+(?=[A-Z])|\n\n(?=[A-Z])")
"""Matches backwards the gap before the last sentence."""
_CONCLUDING = r"(?i:so|thus|hence|therefore)"
_VERB = r"(?:is|are|equals?|be|gets?|gives|obtain|find|have|has|yields)"
_CLOSING_VERB = regex.compile(rf"(?r)\b(?:{_VERB}|{_CONCLUDING})\b(?: that)?[:,]?\s")
"""Matches backwards the last word that may introduce the result: `is`, `we get`, `therefore`."""
_ANOTHER_VALUE = regex.compile(
    rf"[0-9$)][,;]? (?:and|or|while)\b(?! {_CONCLUDING})|\b(?:is|are) [^,;]*[0-9$][,;] the\b|\b(?:when|if|for) \S+ $"
)
"""Matches a sign that the sentence has already given another value or a condition: `x is 3 and`, `when $n$ `."""


def closing_value(text: str) -> str | None:
    """Return the value that the last sentence of a worked solution states, or `None` unless it states exactly one."""
    text = text.strip()
    if (stated := last_statement(text, 0, READER, must_be_value=True)) and not plain(text[stated.end :]):
        return stated[0]
    boundary = _LAST_SENTENCE.search(text)
    sentence = text[boundary.end() :] if boundary else text
    verb = _CLOSING_VERB.search(sentence)
    if not verb:
        return None
    lead, tail = sentence[: verb.start()], plain(sentence[verb.end() :])
    if _ANOTHER_VALUE.search(lead) or lead.count("$") % 2:  # an odd count puts the verb inside a formula
        return None
    if CHANGES_A_VALUE.intersection(regex.findall("[a-z]+", lead.lower())[-2:]):
        return None
    inner = unnamed(read(tail))
    is_list = isinstance(inner, Several) and inner.joiner != "set"
    return None if is_list or isinstance(inner, (Unparsed, Words)) else tail
