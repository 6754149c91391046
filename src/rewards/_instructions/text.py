"""What the rules count. The references use NLTK for some of this; these need no download, and take linear time."""

import json
import re

from .._language.words import words_of

WORD = re.compile(r"\w+")

_TITLES = "Mr|Mrs|Ms|Dr|St"
_COMPANIES = "Inc|Ltd|Jr|Sr|Co"
_OPENERS = rf"(?:{_TITLES}|Prof|He|She|It|They|Their|Our|We|But|However|That|This|Wherever)\b"

_STOP = re.compile(r"""[.!?]["'”’)\]}*]*+\s""")
_ABBREVIATION = re.compile(rf"(?:\b(?:{_TITLES}|{_COMPANIES}|Prof|vs|[A-Z]|[A-Za-z]\.[A-Za-z])|\.)\.\Z")

_STOP_BY_RULE = re.compile(
    rf"""
    (?P<end>
        (?:(?:\b[A-Z](?:\.[A-Z]){{1,2}}|(?<=\ )(?:{_COMPANIES}))\.(?=\ {_OPENERS}))
        | (?:\.{{2,}}+ | [?!] | \.(?!com|net|org|io|gov|edu|me)) ["”]?
    )
    | (?:{_TITLES})\. | [0-9]\.(?=[0-9]) | Ph\.D\. | (?:[A-Za-z]\.){{2,3}} | (?<!\S)(?:[A-Za-z]|{_COMPANIES})\.
    """,
    re.VERBOSE,
)
"""Whatever is not an `end` is an exempt dot, matched only to step over it."""

_MARKS = r"""\s;@#$%&?!*()\[\]{}<>"“”‘’«»`"""
_TOKEN = re.compile(rf"\.{{2,}}|--|(?:[^{_MARKS},:.-]|[,:](?=\d)|-(?!-)|\.(?!\.))++|\S")
_CLITIC = re.compile(r"(?<=[^'])(?:n't|'(?:s|m|d|ll|re|ve)?)\Z|(?<=\Acan)not\Z", re.IGNORECASE)
_OPENING_QUOTE = re.compile(r'(?<![^ (\[{<])"')


def count_words(text: str) -> int:
    """Runs of `WORD`, so "don't" is two. On ASCII, `words_of` is faster and differs only at underscores."""
    return len(words_of(text) if text.isascii() and "_" not in text else WORD.findall(text))


def count_sentences(text: str) -> int:
    """As Punkt counts: one ends at `.`, `!` or `?` before whitespace. Marks alone are no sentence.

    >>> count_sentences('Dr. Lee said "Go." We went... slowly. . .')
    2
    """
    count = start = 0
    for stop in _STOP.finditer(text):
        at = stop.start() + 1
        if not _ABBREVIATION.search(text, max(at - 6, 0), at):
            count += bool(WORD.search(text, start, at))
            start = at
    return count + bool(WORD.search(text, start))


def sentences_by_rule(text: str) -> list[str]:
    """As IFEvalG splits: at every `.`, `!` or `?` that is not exempt, with or without a space.

    >>> sentences_by_rule("Mr. Li paid 2.5 euros.Really!!")
    ['Mr. Li paid 2.5 euros.', 'Really!', '!']
    """
    text = text.replace("\n", " ").strip()
    ends = [stop.end() for stop in _STOP_BY_RULE.finditer(text) if stop["end"]]
    pieces = [text[start:end].strip() for start, end in zip([0, *ends], [*ends, len(text)], strict=True)]
    return pieces if pieces[-1] else pieces[:-1]


def tokens_of(text: str) -> list[str]:
    """As the Penn Treebank cuts: marks are tokens, contractions are two, and an opening quote is not a closing one.

    >>> tokens_of('"I can\\'t pay 1,000, Mr. Li."')
    ['“', 'I', 'ca', "n't", 'pay', '1,000', ',', 'Mr.', 'Li', '.', '"']
    """
    tokens = []
    for token in _TOKEN.findall(_OPENING_QUOTE.sub("“", text)):
        if "." not in token and "'" not in token and token.lower() != "cannot":
            tokens.append(token)
            continue
        stop = token[-1] == "." and len(token) > 1 and not _ABBREVIATION.search(token, max(len(token) - 6, 0))
        word = token[:-1] if stop else token
        clitic = _CLITIC.search(word, max(len(word) - 3, 0))
        tokens += [word[: clitic.start()], clitic[0]] if clitic else [word]
        tokens += ["."] * stop
    return tokens


def spans(text: str, opening: str, closing: str) -> list[str]:
    """What stands in each shortest pair of marks within a line.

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
    """The stripped pieces between dividers. A blank one at either end is ignored; with one inside, there are none."""
    pieces = [piece.strip() for piece in text.split(divider)]
    return [piece for piece in pieces if piece] if all(pieces[1:-1]) else []


def hits(text: str, keyword: str) -> int:
    """How often it occurs, in any case, and inside words too."""
    return text.lower().count(keyword.strip().lower())


def has_word(text: str, word: str) -> bool:
    """Whether it occurs, other than as a part of a longer word."""
    return word in text and bool(re.search(rf"(?<!\w){re.escape(word)}(?!\w)", text))


def is_json(text: str) -> bool:
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return False
    return True
