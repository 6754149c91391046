"""The value that a worked solution without a box closes on."""

import regex

from rewards._reading.answers.statements import last_statement
from rewards._reading.answers.text import plain

from .candidates import READER
from .reading import read
from .statements import unnamed
from .values import Several, Unparsed, Words
from .vocabulary import CHANGES_A_VALUE

_LAST_SENTENCE = regex.compile(r"(?r)[.!?]\s+(?=[A-Z])|\n\n(?=[A-Z])")
_CONCLUDING = r"(?i:so|thus|hence|therefore)"
_VERB = r"(?:is|are|equals?|be|gets?|gives|obtain|find|have|has|yields)"
_CLOSING_VERB = regex.compile(rf"(?r)\b(?:{_VERB}|{_CONCLUDING})\b(?: that)?[:,]?\s")
_ANOTHER_VALUE = regex.compile(
    rf"[0-9$)][,;]? (?:and|or|while)\b(?! {_CONCLUDING})|\b(?:is|are) [^,;]*[0-9$][,;] the\b|\b(?:when|if|for) \S+ $"
)


def closing_value(text: str) -> str | None:
    """The value that the last sentence of a worked solution states, if it states just one."""
    text = text.strip()
    if (stated := last_statement(text, 0, READER, must_be_value=True)) and not plain(text[stated.end :]):
        return stated[0]
    boundary = _LAST_SENTENCE.search(text)
    sentence = text[boundary.end() :] if boundary else text
    verb = _CLOSING_VERB.search(sentence)
    if not verb:
        return None
    lead, tail = sentence[: verb.start()], plain(sentence[verb.end() :])
    if _ANOTHER_VALUE.search(lead) or lead.count("$") % 2:  # or the verb is inside a formula
        return None
    if CHANGES_A_VALUE.intersection(regex.findall("[a-z]+", lead.lower())[-2:]):
        return None
    inner = unnamed(read(tail))
    is_list = isinstance(inner, Several) and inner.joiner != "set"
    return None if is_list or isinstance(inner, (Unparsed, Words)) else tail
