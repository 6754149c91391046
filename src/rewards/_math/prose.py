"""Answers that are stated in words: `Answer: 33`, `The answer is **2/9**.`, `#### 34`."""

import itertools
import re
from collections.abc import Iterator

import regex

from .limits import MAX_STATEMENT_CHARS, TooLarge
from .reading import read
from .statements import unnamed
from .values import Named, Several, Unparsed, Value, Words
from .vocabulary import CHANGES_A_VALUE, HEDGES, NEGATIONS, REMARKS

_MAX_STATEMENTS = 20
_MAX_MENTIONS = 1_000
_MENTIONS = {"nswer": -1, "NSWER": -1, "####": 0, "答案": 0}
"""What to search for, and where a statement starts from there."""
_ANY_MENTION = re.compile("|".join(_MENTIONS))
_SHORT_TAIL = 200
_LEAD_IN = regex.compile(
    r"""\#{4}[ \t]*+
      | 答案[是为]?[*:：\s]*+
      | (?<![a-z])answers?
        (?: [*_}\ ]*+[:=：]
          | (?<=(?:^|\n)\W{0,12}(?:final\ )?answer)(?:[*\ \r]*+\n|\.\ )
          | (?:\ (?:to|for|of|in|as|rounded)\ [^.\n$]{1,60}?,?)?[*}]*+\ (?:is|are|(?:should|must|will|would)\ be)\b
            (?:,?\ (?:therefore|thus|then|indeed|simply|just|actually|equal\ to)\b,?)?
        )(?:[\s:}]|(?:\*\*|__)(?=\s)|(?<=\n\ *)[-*>•]\ )*+""",
    regex.VERBOSE | regex.IGNORECASE,
)
_CLAUSE_START = regex.compile(r"(?r)[.,;:!?\n]|\b(?i:so|thus|but|hence|therefore|then)\b")
_SUPPOSING = regex.compile(
    r"(?i)\b(?:if|whether|suppos\w+|assum\w+|maybe|perhaps|otherwise|wrong|incorrect|false|not|or)\b|n't"
)
_FORMULA = r"\$\$[^$]++\$\$|\$[^$\n]++\$|\\\((?:[^\\]|\\[^()])*+\\\)|\\\[(?:[^\\]|\\[^][])*+\\\]"
_END_TOKEN = r"<[|｜][^<>]{1,40}[|｜]>|</(?:s|answer|think|solution)>|<(?:eos|end_of_turn|turn\|)>"
_SENTENCE = regex.compile(
    rf"(?:{_FORMULA}|[ap]\.m\.|(?<=\b[A-E])\.(?= (?!Or\b)\S)|(?!{_END_TOKEN}|\.(?:\s|$|\*)|(?<![0-9)a-z])!)[^\n。✅])*+"
)
_LIST_MARKER = regex.compile(r"(?<=\n[ *]*)[0-9]{1,2}\. +\S")
_LINE_END = regex.compile(r"\.?[ \t\r]*(?:\n|$|<)")
_EXPLANATION = regex.compile(
    r"[,;]? (?:because|since|which|as|in total)\b|[,;] (?!and)(?=[a-z]{2,} [a-z])| \((?=[a-z]{2,} )"
)
_DOUBT = regex.compile(rf"\b(?:or|but|wait|actually|{'|'.join(sorted(HEDGES | NEGATIONS))})\b|\?", regex.IGNORECASE)
_MARKED = regex.compile(rf"{_FORMULA}|\*\*[^*\n]++\*\*")
_ONLY_RELATED = regex.compile(r"(?<!total |equal )\b(?:of|by|from|to|for|at|with|in|mod|modulo) $")
"""As in `a multiple of $5$`."""
_END_TOKENS = regex.compile(_END_TOKEN)
_INNER_BOLD = regex.compile(r"\*\*(?![0-9(a-z-])|\*\*(?=[0-9(a-z-][^*]*+\*\*)")
_EMPHASIS = regex.compile(r"^[\s*_`]++|(?<![\s*_`])[\s*_`]++$")
_DELIMITED = regex.compile(r"\$++([^$]*+)\$++|\\\(((?:(?!\\\)).)*)\\\)|\\\[((?:(?!\\\]).)*)\\\]", regex.DOTALL)
_LAST_SENTENCE = regex.compile(r"(?r)[.!?]\s+(?=[A-Z])|\n\n(?=[A-Z])")
_CONCLUDING = r"(?i:so|thus|hence|therefore)"
_VERB = r"(?:is|are|equals?|be|gets?|gives|obtain|find|have|has|yields)"
_CLOSING_VERB = regex.compile(rf"(?r)\b(?:{_VERB}|{_CONCLUDING})\b(?: that)?[:,]?\s")
_ANOTHER_VALUE = regex.compile(
    rf"[0-9$)][,;]? (?:and|or|while)\b(?! {_CONCLUDING})|\b(?:is|are) [^,;]*[0-9$][,;] the\b|\b(?:when|if|for) \S+ $"
)


def last_statement(text: str, start: int, *, must_be_value: bool, words_count: bool = False) -> tuple[str, int] | None:
    """What the last statement of an answer states, and where it ends.

    With `must_be_value`, as after a box, only one that states a value and nothing else counts. One word is a
    value only if `words_count`.
    """
    if len(text) - start < _SHORT_TAIL and not _ANY_MENTION.search(text, start):  # as after most boxes
        return None
    for lead_in in itertools.islice(_lead_ins(text, start), _MAX_STATEMENTS):
        stated, end = sentence_at(text, lead_in.end())
        if not stated or _LIST_MARKER.match(text, lead_in.end()) or stated.partition(" ")[0].lower() in REMARKS:
            continue
        value = read(stated)
        if lead_in[0].startswith("#"):  # with anything more on its line, that is a heading
            if _LINE_END.match(text, end) and is_value(value):
                return stated, end
        elif not must_be_value:
            return stated if is_value(value) else value_in_prose(stated) or stated, end
        elif " would " not in lead_in[0] and not (isinstance(value, Named) and isinstance(value.name, Words)):
            if is_value(value) or (words_count and stated.isalpha()):
                return stated, end
    return None


def _lead_ins(text: str, start: int) -> Iterator[regex.Match[str]]:
    """From last to first, without those in a clause that only supposes or denies an answer."""
    # On a long text, `str.rfind` is ten times as fast as a pattern, and faster again for one character.
    found = {needle: text.rfind(needle, start) if needle[2 % len(needle)] in text else -1 for needle in _MENTIONS}
    for _ in range(_MAX_MENTIONS):
        needle = max(found, key=found.__getitem__)
        if found[needle] < 0:
            return
        at = max(start, found[needle] + _MENTIONS[needle])
        found[needle] = text.rfind(needle, start, found[needle])
        if lead_in := _LEAD_IN.match(text, at):
            boundary = _CLAUSE_START.search(text, max(start, at - 40), at)
            if not _SUPPOSING.search(text, boundary.end() if boundary else max(start, at - 40), at):
                yield lead_in


def sentence_at(text: str, at: int) -> tuple[str, int]:
    """The rest of a sentence, or nothing if it is too long to be a statement, and where it ends."""
    sentence = _SENTENCE.match(text, at, at + MAX_STATEMENT_CHARS)
    assert sentence
    return "" if sentence.end() == sentence.endpos < len(text) else plain(sentence[0]), sentence.end()


def value_in_prose(prose: str) -> str | None:
    """The value in `5, because ...` or in `There are $5$ ways`, unless the words leave any doubt about it."""
    if _DOUBT.search(prose):
        return None
    explanation = _EXPLANATION.search(prose)
    if explanation and is_value(read(head := plain(prose[: explanation.start()]))):
        return head
    marked, words = list(_MARKED.finditer(prose)), _MARKED.sub(" ", prose).lower()
    if len(marked) != 1 or regex.search(r"[0-9\\=<>+%^]|-(?![a-z])", words):
        return None
    if CHANGES_A_VALUE.intersection(regex.findall("[a-z]+", words)) or _ONLY_RELATED.search(prose[: marked[0].start()]):
        return None
    return plain(marked[0][0])


def closing_value(text: str) -> str | None:
    """The value that the last sentence of a worked solution states, if it states just one."""
    text = text.strip()
    if (stated := last_statement(text, 0, must_be_value=True)) and not plain(text[stated[1] :]):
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


def plain(text: str) -> str:
    """Text without emphasis, a closing full stop, end tokens or the delimiters of one formula."""
    if "<" in text:
        text = _END_TOKENS.sub("", text)
    text = text.strip()
    if "*" in text or "`" in text or text.startswith("_"):
        text = _without_emphasis(text.removesuffix("."))
    if text.endswith(".") and not text.endswith(("..", r"\right.", ".m.")):
        text = text[:-1].rstrip()
    if text[:1] in "$\\" and (formula := _DELIMITED.fullmatch(text)):
        text = formula[formula.lastindex or 0].strip()
    return text


def _without_emphasis(text: str) -> str:
    """The `**` of `x**2` and the `*` of `z^*` stay. So does bold inside a sentence, which marks its value."""
    if text[0] not in "*_`" and text.count("**") == 2:
        return text
    if text.count("**") > 1:
        text = _INNER_BOLD.sub("", text)
    bare = _EMPHASIS.sub("", text).strip()
    return bare + "*" if bare.endswith("^") else bare


def is_value(value: Value) -> bool:
    if isinstance(value, Several):
        return all(map(is_value, value.items))
    return is_value(value.value) if isinstance(value, Named) else not isinstance(value, (Words, Unparsed))


def states_a_value(text: str) -> bool:
    """`is_value` for text that may be long prose."""
    try:
        return is_value(read(text))
    except TooLarge:
        return False
