"""Find the sentences, paragraphs, bullets, sections and spans that the rules count.

The references use NLTK for sentences. These functions need no downloaded model, and run in linear time.
"""

import json
import re

import regex

from .words import word_start

UNSPACED_STOPS = "。！？।"
"""The marks that end a sentence in Chinese, Japanese and Hindi. No space has to follow them."""

_WORD_CHARACTER = re.compile(r"\w")

_TITLES = "Mr|Mrs|Ms|Dr|St"
_COMPANIES = "Inc|Ltd|Jr|Sr|Co"
_OPENERS = rf"(?:{_TITLES}|Prof|He|She|It|They|Their|Our|We|But|However|That|This|Wherever)\b"

_STOP = re.compile(rf"""[.!?]["'”’)\]}}*]*+\s|[{UNSPACED_STOPS}]""")
_ABBREVIATION = re.compile(rf"(?:\b(?:{_TITLES}|{_COMPANIES}|Prof|vs|[A-Z]|[A-Za-z]\.[A-Za-z])|\.)\.\Z")

_STOP_BY_RULE = re.compile(
    rf"""
    (?P<end>
        (?:(?:\b[A-Z](?:\.[A-Z]){{1,2}}|(?<=\ )(?:{_COMPANIES}))\.(?=\ {_OPENERS}))
        | (?:\.{{2,}}+ | [?!{UNSPACED_STOPS}] | \.(?!com|net|org|io|gov|edu|me)) ["”]?
    )
    | (?:{_TITLES})\. | [0-9]\.(?=[0-9]) | Ph\.D\. | (?:[A-Za-z]\.){{2,3}} | (?<!\S)(?:[A-Za-z]|{_COMPANIES})\.
    """,
    re.VERBOSE,
)
"""The group `end` matches the end of a sentence. The other branches skip dots that end none, as in `Mr.` or `2.5`."""

_BLANK_LINE = re.compile(r"\n[^\S\n]*+\n")
_BOLD_ITALICS = re.compile(r"(?<![\w*.!?])\*\*\*([^\s*][^*\n]*+)(?<=\S)\*\*\*(?!\*)")
_BULLET = re.compile(
    r"""
    ^[^\S\n]*+(?:
        [-*+][^\S\n] [-*+_ \t]*+ \S     # `* tea`, but not the rule `* * *`
        | [•◦▪‣●] [^\S\n]*+ \S
        | -[^\W\d_]                     # `-tea`, but not `-5`
        | \*[^\W\d_] [^*\n]*+ $         # `*tea`, but not the italics `*tea*`
    )
    """,
    re.VERBOSE | re.MULTILINE,
)
_ROMAN_NUMBER = r"(?=[IVXL])(?:XL|L?X{0,3})(?:IX|IV|V?I{0,3})"
_SECTION_NUMBER = (
    rf"[\s*_]{{0,3}}(\d++(?:\.\d++)*+|(?<=[\s*_])(?!I(?: [a-z]|['’])){_ROMAN_NUMBER}(?<=[IVXL])(?![^\W_]))"
)
"""The `2`, `2.1` or `II` after a section marker. The pronoun in `the Section I wrote` is not a number."""


def count_sentences(text: str) -> int:
    """Count sentences for IFEval, whose reference uses NLTK's Punkt.

    A sentence ends at `.`, `!` or `?` before whitespace, except after an abbreviation. It must contain a word.

    >>> count_sentences('Dr. Lee said "Go." We went... slowly. . .')
    2
    """
    count = start = 0
    for stop in _STOP.finditer(text):
        at = stop.start() + 1
        if not _ABBREVIATION.search(text, max(at - 6, 0), at):
            count += bool(_WORD_CHARACTER.search(text, start, at))
            start = at
    return count + bool(_WORD_CHARACTER.search(text, start))


def sentences_by_rule(text: str) -> list[str]:
    """Split text into sentences for IFEvalG, where no space has to follow the closing `.`, `!` or `?`.

    Dots in abbreviations, numbers and domain names do not end a sentence. A sentence must contain a word.

    >>> sentences_by_rule("Mr. Li paid 2.5 euros.Really!!")
    ['Mr. Li paid 2.5 euros.', 'Really!']
    """
    text = text.replace("\n", " ").strip()
    ends = [stop.end() for stop in _STOP_BY_RULE.finditer(text) if stop["end"]]
    pieces = [text[start:end].strip() for start, end in zip([0, *ends], [*ends, len(text)], strict=True)]
    return list(filter(_WORD_CHARACTER.search, pieces))


def spans(text: str, opening: str, closing: str) -> list[str]:
    """Return the text between each opening mark and the next closing mark on the same line.

    >>> spans("[a] [[b] [c", "[", "]")
    ['a', '[b']
    """
    found = []
    for line in text.split("\n"):
        at = 0
        while (start := line.find(opening, at)) >= 0 and (end := line.find(closing, start + len(opening))) >= 0:
            found.append(line[start + len(opening) : end])
            at = end + len(closing)
    return found


def parts_of(text: str, divider: str) -> list[str]:
    """Return the stripped pieces between dividers, or no pieces if two dividers have nothing between them.

    A divider at the start or the end is ignored, and so are the asterisks of `***bold italics***`.
    """
    pieces = [piece.strip() for piece in _BOLD_ITALICS.sub(r"**\1**", text).split(divider)]
    return [piece for piece in pieces if piece] if all(pieces[1:-1]) else []


def paragraphs_of(text: str) -> list[str]:
    r"""Return the blocks of text between blank lines. A block without a word, such as a rule, is not a paragraph.

    >>> paragraphs_of("One.\n\n \n\n---\n\nTwo.")
    ['One.', 'Two.']
    """
    return [block.strip() for block in _BLANK_LINE.split(text) if any(map(str.isalnum, block))]


def count_bullets(text: str) -> int:
    """Count the items of bulleted lists, at any depth. Rules, emphasis and empty items are not counted."""
    return len(_BULLET.findall(text))


def count_sections(text: str, marker: str) -> int:
    """Count the different numbers that follow the marker, so that mentioning a section again does not add one.

    >>> count_sections("Part I: tea. Part II: milk, as in Part I.", "Part")
    2
    """
    marker = marker.strip()
    return len(set(regex.findall(f"(?V1){word_start(marker)}{regex.escape(marker)}{_SECTION_NUMBER}", text)))


def is_json(text: str) -> bool:
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return False
    return True
