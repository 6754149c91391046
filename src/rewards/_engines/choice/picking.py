"""Find the options that a text names. The gold is never used, so one text cannot match two different golds."""

import re
from typing import NamedTuple

from rewards._reading.answers.text import Candidate
from rewards._reading.answers.words import HEDGES, roles_in

from .menu import Menu, bare
from .values import are_exact_numbers, with_value


class Pick(NamedTuple):
    """The options that a text names."""

    letters: frozenset[str] = frozenset()
    fault: str = ""
    """The reason why `letters` is empty."""
    by_value: bool = False
    """Whether the option was found by mathematical equality, and not by its label or text."""


_UNKNOWN, _SEVERAL, _MIXED = (Pick(fault=fault) for fault in ("not_an_option", "several_answers", "contradictory"))

_NOUN = r"(?:(?i:(?:the )?(?:options?|choices?|letters?)) ?|选项 ?)"
_AND = r"(?: ?[,;、&] ?(?:and )?| and | ?[和与及] ?| )"
_OR = rf"(?:\b(?i:or|{'|'.join(sorted(HEDGES - {'may', 'could', 'might', 'else', 'likely'}))})\b|/|或者?)"
_LETTER = rf"{_NOUN}?(?:[(\[] ?[A-Za-z] ?[)\]]|[A-Za-z]\b\)?|[A-Z](?![A-Za-z]))(?: ?选?项)?"
"""Matches one option's letter: `B`, `(b)`, `option B`."""
_LIST = re.compile(rf"(?i:both )?{_LETTER}(?:(?:{_AND}|(?<=\))){_LETTER})*+")
"""Matches letters that are all picked: `A, C`, `both (A) and (C)`."""
_RUN = re.compile(rf"{_NOUN}?\(?([A-J]{{2,10}})\)?")
"""Matches letters that are written together: `ACD`."""
_ALTERNATIVES = re.compile(rf"(?i:either )?{_LETTER}(?:,? ?{_OR} ?|{_AND}){_LETTER}(?![ .]?\w{{2}}(?<!or|nd))")
"""Matches two letters at the start of a text, such as `either A or B` or `A/B`."""
_ONE_LETTER = re.compile(r"(?<![A-Za-z])[A-Za-z](?![A-Za-z])")
_BRACKETS = re.compile(r"\\?\{([^{}]*?)\\?\}|\[([^][]*)\]|\[\[([A-Z])\]\]|'([A-Z])'|<([A-Z])>")
"""Matches brackets or quotes around letters, with the content as a group: `{A, C}`, `[[B]]`, `'B'`, `<B>`."""

_LABELLED = re.compile(
    rf"{_NOUN}?(?:[(\[] ?([A-Za-z]) ?[)\]][.:,]?|([A-Za-z])\)[.:]?"
    r"|([A-Z])(?:[:、]|(?<!I),|\.(?![A-Za-z]\.)| [-–—] )"
    r"|([A-Z])(?= \(| (?:because|since|as|is (?:the )?(?:correct|right|best))\b)) ?"
)
"""Matches a label at the start of a text: `(B) `, `B. `, `B: `, or the `B` of `B because ...`."""
_NEXT_LABEL = re.compile(rf"{_AND}(?={_NOUN}?(?:\([A-Z]\)|[A-Z][).:]) ?\S)")
"""Matches the separator before another labelled option, such as the ` and ` of `A. Rome and B. Paris`."""
_LABEL_LAST = re.compile(rf"(.+?),? \({_NOUN}?([A-Z])\)")
"""Matches a text that is followed by its label: `Paris (B)`."""
_LOOSE_LABEL = re.compile(r"[A-Z] |[a-z]\. ")
"""Matches `B ` or `b. `, which count as a label only before that option's own text."""
_ASIDE = re.compile(
    r"(?:\b(?:because|since|as(?! well| is| are)(?<!well as)|which|not|rather than)\b|因为)(?:(?!\b(?:but|or)\b)[^.;])*"
    r"|(?<![^.;])[^.;]*\b(?:is|are) (?:not|wrong|incorrect|false)\b"
)
"""Matches a reason (`because ...`), or a clause that rules an option out (`C is wrong`)."""
_LONE_LETTER = re.compile(
    r"(?<![\w°\\^'-])(?<!\d )(?!(?:I|(?<![a-z] )A) (?!or\b|and\b|is\b)[a-z])[A-Z](?![\w'(^=-]| [=<>+])", re.ASCII
)
"""Matches a capital that may name an option. It skips the words `I` and `A`, units (`5 A`) and variables (`B = 2`)."""
_FEW_WORDS = 3
_DENIAL = re.compile(
    r"(?i)(?:is|are|was|seems) ?(?:not|n't|wrong|incorrect|false)|不正确|不对|错误|(?:is [a-z ]{1,20})?\?"
    r"|I (?:don't|do not) know"
)
"""Matches words after a letter that take it back: `is wrong`, `?`, `I don't know`."""
_ALL_OF_THEM = re.compile(
    r"(?i)\b(?:so|as) (?:is|are) (?:all )?the (?:others|rest)\b"
    r"|(?<!not )\ball (?:of )?(?:the )?(?:other )?(?:options|choices) are (?:also )?(?:correct|right)\b"
)
"""Matches a claim that the other options are correct too: `so are the others`, `all the options are correct`."""
_OFFER = re.compile(rf"(?:but |and )?{_OR}")


def pick(text: str, menu: Menu, *, exactly: bool = False) -> Pick:
    """Return the options that a text names by letter, text or value.

    With `exactly`, which is used for golds, any text after a letter must be that option's own.

    >>> menu = Menu("ABC", ["Rome", "Paris", "1/2"])
    >>> [sorted(pick(text, menu).letters) for text in ("(b)", "A and C", "paris", "0.5", "B. Rome", "A or B")]
    [['B'], ['A', 'C'], ['B'], ['C'], [], []]
    """
    clean = text if len(text) == 1 and text.isascii() else bare(text)
    if letter := menu.letter_of.get(clean.strip("()")):
        return Pick(frozenset(letter))
    if len(letter := clean.strip("() ")) == 1 and letter.isascii() and letter.isalpha():
        is_text = (letter.islower() and letter == clean) or letter.upper() not in menu  # a variable, or blood group O
        if not (is_text and menu.with_text(clean)):
            return _of_letters([letter], menu)
    if named := menu.with_text(clean):
        return Pick(frozenset(named)) if len(named) == 1 else _SEVERAL
    if letters := _listed(clean):
        return _of_letters(letters, menu)
    if (picked := _by_label(clean, menu, exactly)) is not None:
        return picked
    if _ALTERNATIVES.match(clean) and re.search(_OR, clean):
        return _SEVERAL
    named = with_value(text, menu)
    return Pick(frozenset(named), by_value=True) if len(named) == 1 else _UNKNOWN


def lists_options(text: str, menu: Menu) -> bool:
    """Whether a text consists of the texts of several options, with few other words."""
    words = [len(own.split()) + 1 for own in menu.bare_texts.values() if own[:1].isalpha() and _mentions(text, own)]
    return len(words) > 1 and len(text.split()) <= sum(words)


def options_named(text: str, menu: Menu) -> list[Candidate]:
    """Return the letter of each option that a sentence names, by its letter or by its text."""
    letters = menu.texts or "ABCDEFGHIJ"
    found = [Candidate(one[0], *one.span()) for one in _LONE_LETTER.finditer(text) if one[0] in letters]
    for letter, own in menu.bare_texts.items():
        if len(own) > 1 and _mentions(text, own):
            at = text.lower().find(own.lower())
            found.append(Candidate(letter, at, at + len(own)))
    found.sort(key=lambda one: (one.start, -one.end))
    return [
        one for at, one in enumerate(found) if not any(other.end >= one.end for other in found[max(0, at - 3) : at])
    ]


def _listed(text: str) -> list[str]:
    """Return the letters of a text that holds only letters, such as `A, C` or `AC`. Any other text gives none."""
    if inside := _BRACKETS.fullmatch(text):
        text = inside[inside.lastindex or 0].replace("'", "").strip()
    if run := _RUN.fullmatch(text):
        return list(run[1]) if len(set(run[1])) == len(run[1]) else []
    return _ONE_LETTER.findall(text) if _LIST.fullmatch(text) else []


def _of_letters(letters: list[str], menu: Menu) -> Pick:
    picked = frozenset(map(str.upper, letters))
    return Pick(picked) if all(letter in menu for letter in picked) else _UNKNOWN


def _by_label(text: str, menu: Menu, exactly: bool) -> Pick | None:
    """Read `B. Paris`, `Paris (B)` or `A. Rome, B. Paris`. Return `None` if the text has no label."""
    if (label := _LABELLED.match(text)) is None:
        if last := _LABEL_LAST.fullmatch(text):
            if last[2] in _named(last[1], menu):
                return Pick(frozenset(last[2]))
        elif (loose := _LOOSE_LABEL.match(text)) and text[0].upper() in _named(text[loose.end() :], menu):
            return Pick(frozenset(text[0].upper()))
        return None
    letter, rest = label[label.lastindex or 0].upper(), text[label.end() :]
    if letter not in menu:
        return None
    if not rest or letter in menu.with_text(rest) or letter in menu.with_text(rest.strip("() ")):
        return Pick(frozenset(letter))
    if len(parts := _NEXT_LABEL.split(text)) > 1 and menu.texts:
        picks = [_by_label(part, menu, exactly=True) for part in parts]
        if all(one and one.letters for one in picks):
            return Pick(frozenset().union(*(one.letters for one in picks if one)))
    if exactly and menu.texts:
        return Pick(frozenset(letter)) if letter in with_value(rest, menu) else _UNKNOWN
    return _letter_with_remark(letter, rest, menu)


def _letter_with_remark(letter: str, rest: str, menu: Menu) -> Pick:
    """Accept a letter that is followed by a paraphrase or a reason, but not by a denial or another option."""
    own = menu.bare_texts.get(letter, "")
    if rest.startswith("(") and rest.count("(") == 1 and rest.endswith(")"):
        rest = rest[1:-1]
    if (named := _named(rest, menu)) or are_exact_numbers(rest, menu.texts.get(letter, "")):
        return Pick(frozenset(letter)) if letter in named else _MIXED
    more = re.sub(f"(?i){re.escape(own)}", " ", rest, count=1).strip(" ,.") if own and _mentions(rest, own) else rest
    claims = _ASIDE.sub(" ", more)
    offers_more = _OFFER.match(more.lstrip("( ")) or (_ALL_OF_THEM.search(more) and not _mentions(own, "all"))
    if offers_more or any(
        other != letter and other in (menu.texts or "ABCDEFGHIJ") and not _mentions(own, other)
        for other in _LONE_LETTER.findall(claims)
    ):
        return _SEVERAL
    if (
        _DENIAL.match(more)
        or roles_in(more) & {"retract", "turn", "contrast"}
        or _offers_another(rest, claims, own, menu)
    ):
        return _MIXED
    return Pick(frozenset(letter))


def _offers_another(rest: str, claims: str, own: str, menu: Menu) -> bool:
    """Whether another option's text follows the letter or is listed. A mention in a longer sentence does not count."""
    others = [text for text in menu.bare_texts.values() if text and text.lower() not in own.lower()]
    if any(_mentions(rest[: len(text) + 1], text) for text in others) and not (own and _mentions(rest, own)):
        return True
    words = [len(text.split()) for text in others if _mentions(claims, text)]
    return bool(words) and (len(claims.split()) - sum(words) <= _FEW_WORDS or bool(re.search(_OR, claims)))


def _named(text: str, menu: Menu) -> list[str]:
    return menu.with_text(text) or with_value(text, menu)


def _mentions(text: str, part: str) -> bool:
    """Whether the first occurrence of `part` in the text is whole words, and not part of a word or a number."""
    text, part = f" {text.lower()} ", part.lower()
    if (at := text.find(part)) < 0:
        return False
    edges = text[at - 1], text[at + len(part)]
    return not any(edge.isascii() and (edge.isalnum() or edge in "-/^") for edge in edges)
