"""Ways to commit to an option, or to go back on one, that only make sense where there are options."""

import re

from rewards._reading.answers.doubts import is_more_working
from rewards._reading.answers.find import Search, answer_in
from rewards._reading.answers.text import MAX_CODA_CHARS, Answer, plain

from .menu import Menu, bare
from .picking import is_explained, pick

_LINE_CHARS = 300
_SO = r"(?i:so|thus|therefore|hence),? "
_START = r"(?:^|(?<=[.!>}] )|(?<=\n))[-* ]{0,4}"
_OPTION = r"(?:(?i:options?|choices?) )?[*(]{0,3}\b[A-J]\b[*)]{0,3}"
_CALLED_RIGHT = re.compile(
    rf"(?:{_START}|\b{_SO})((?:[Bb]oth )?{_OPTION}(?:(?:,? and |, ){_OPTION}){{0,9}}) (?:is|are) (?:also )?(?:the )?"
    r"(?:correct|right)(?: (?:answer|option|choice|one)s?)?(?: too)?\**(?=[.!\n]|$|,? (?:because|since)\b)"
)
_TURN = re.compile(r"(?i)\b(?:wait|actually|oops|sorry|on second thought|reconsider|mistake)\b")
_CORRECTION = re.compile(
    rf"{_START}(?i:(?:no|but)\W{{1,3}})?(?i:(?:wait|actually|oops|sorry)\W{{1,3}}(?:no\W{{1,3}})?){{1,3}}"
    r"(?:it's |it is |I mean )?([^\n]{1,100}?)"
    r"(?: (?:is|fits) (?:better|best|correct|right|the (?:better|best|correct|right) \w+))?[.!]\Z"
)
_CONCLUSION = re.compile(
    rf"{_START}(?:{_SO})?(?i:(?:I (?:think|believe) )?it(?:'s| is)|I(?:'d|'ll| would| will)? (?:go with|pick|select)"
    rf"|this (?:corresponds to|matches)(?= option| choice)|option:|choice:|ans[.:]) ({_OPTION})(?=[.!\n]|\Z)"
)
_PAUSE = re.compile(
    r"(?i)(?<=answer)(?: is)?(?: ?(?:\.{3,6}|…|[-=]>|[,→—–]| -(?= ))| is (?:clearly|definitely)\b) ?"
    r"(?=(?:option )?[*(]{0,3}(?-i:[A-J])\b)"
)
_SUMS_UP = re.compile(r"(?i:all|both)\b|[A-J](?:,| and) [A-J]\b")


def reread(found: Answer | str, text: str, menu: Menu, search: Search, *, is_option: bool) -> Answer | str:
    """What the reply commits to, given what the general search found and whether that names any option."""
    tail = text[-MAX_CODA_CHARS:]
    if found != "no_answer" and (corrected := _corrected(tail, menu)):
        return corrected
    if found == "withdrawn":
        return found
    if is_option:
        claims = _called_right(tail, menu, search)
        is_the_last = claims and frozenset() < pick(found[-1], menu).letters <= pick(claims[-1], menu).letters
        return (*found, *claims) if is_the_last else found
    if any(claim.end() >= len(tail) - 1 for claim in _CALLED_RIGHT.finditer(tail)):
        return _called_right(tail, menu, search)
    if (conclusions := list(_CONCLUSION.finditer(tail))) and conclusions[-1].end() >= len(tail) - 1:
        return (" or ".join(dict.fromkeys(conclusion[1] for conclusion in conclusions)),)
    if _PAUSE.search(tail):
        return answer_in(_PAUSE.sub(" is ", tail), search) or found
    return (found == "no_answer" and _opening(text, menu)) or found


def _corrected(tail: str, menu: Menu) -> Answer:
    """The `B` of a closing `No wait, B is better.`"""
    start = max(0, len(tail) - _LINE_CHARS)
    last = _TURN.search(tail, start) and _CORRECTION.search(tail, start)
    return (last[1],) if last and _is_an_option(last[1], menu) else ()


def _is_an_option(text: str, menu: Menu) -> bool:
    """And nothing else. Where the options are unknown, words after a letter could be anything."""
    return bool(menu.texts or re.fullmatch(_OPTION, text)) and len(pick(text, menu, exactly=True).letters) == 1


def _called_right(tail: str, menu: Menu, search: Search) -> Answer:
    """Each option that is called correct since the last change of mind, unless an answer is stated after them."""
    if "correct" not in tail and "right" not in tail:
        return ()
    claims = list(_CALLED_RIGHT.finditer(tail))
    if not claims or answer_in(tail[claims[-1].end() :], search._replace(takes_words=False)):
        return ()
    if any(_SUMS_UP.match(menu.bare_texts.get(letter, "")) for letter in pick(claims[-1][1], menu).letters):
        return (claims[-1][1],)  # `All of the above` follows from the others
    start = max((turn.end() for turn in _TURN.finditer(tail, 0, claims[-1].start())), default=0)
    return tuple(claim[1] for claim in claims if claim.start() >= start)


def _opening(text: str, menu: Menu) -> Answer:
    """An option on the first line, where the rest only explains it."""
    first, _, rest = text.partition("\n")
    if len(first) > _LINE_CHARS or is_more_working(rest) or not _is_an_option(first := plain(first), menu):
        return ()
    (letter,) = pick(first, menu, exactly=True).letters
    return (first,) if is_explained(letter, bare(rest.replace("\n", ". ")), menu) else ()
