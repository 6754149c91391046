"""Where a sentence ends, and the one value that it states."""

import regex

from .languages import LANGUAGES
from .text import BOLD, END_TOKEN, FORMULA, MAX_STATEMENT_CHARS, Reader, plain
from .vocabulary import HEDGES, NEGATIONS, changes_a_value

_OPTION_LABEL = r"[A-J]\.(?= (?!(?i:or)\b)\S)"
_INITIAL = (
    r"[A-Z]\.(?<=\b(?:(?!Option|Choice)[A-Z][a-z]+|[A-Z]\.) ..)(?= (?!(?:The|This|That|It|I|Or|But|Wait)\b)[A-Z])"
)
_ABBREVIATION = rf"\b(?:(?:[A-Za-z]\.){{2,}}|(?:Dr|Mrs?|St|Mt)\.|{_INITIAL})"
_FACTORIAL = r"(?<=[0-9)a-z])!"
_STOP = rf"{END_TOKEN}|\.(?:\s|$|\*)|．(?!\d)|[!\n。।✅]"
_SENTENCE = regex.compile(rf"(?:\**{_OPTION_LABEL})?(?:{FORMULA}|{_ABBREVIATION}|{_FACTORIAL}|(?!{_STOP}).)*+")
_CLOSING_VERB = regex.compile(rf"(?r)\s*(?:{'|'.join(filter(None, (one.ending for one in LANGUAGES.values())))})")

_EXPLANATION = regex.compile(
    r"[,;]? (?:because|since|which|as|in total)\b|[,;] (?!and)(?=[a-z]{2,} [a-z])| \((?=[a-z]{2,} )|，(?:因为|即)"
)
_DOUBT = regex.compile(
    rf"\b(?:or|but|wait|actually|{'|'.join(sorted(HEDGES | NEGATIONS))})\b|n't|[?？]", regex.IGNORECASE
)
_MARKED = rf"{FORMULA}|{BOLD}"
_NUMBER = r"(?<![A-Za-z0-9_.,/^-])-?\\?[$€£¥]?\d++(?:[.,/:]\d++)*+(?:\\?%|°)?"
_VALUES = {
    False: regex.compile(_MARKED),
    True: regex.compile(rf"{_MARKED}|{_NUMBER}(?![A-Za-z]{{3}}|st\b|nd\b|rd\b|th\b)"),
}
_UNIT = regex.compile(r" ?(?!(?:a|in|at|on|of|to|for|per|the|and|is|are)\b)[\p{L}\p{M}]++")
_NOTATION = regex.compile(r"[\d\\=<>+%^√π±×]|-(?![a-z])")
_ONLY_RELATED = regex.compile(
    r"(?<!total |equal |sum |creased )\b(?:of|by|from|to|after|before|mod|modulo|step|line|part|case) $"
)
"""As in `a multiple of $5$`."""
_ONLY_COUNTS = regex.compile(r"(?i)\b(?:the|each|all|these) (?:one|two|three|four)\b(?= [a-z]{3,} )|[多余]")
"""Harmless before a value, as in `The two boys have 35`."""
_COPULA = regex.compile(r"\b(?:is|are|equals)\b:?|[是为][:：]?|等于")
WORD = regex.compile(r"[\p{L}\p{M}]+")


def sentence_at(text: str, at: int) -> tuple[str, int]:
    """The rest of a sentence, or nothing if it is too long to be a statement, and where it ends."""
    sentence = _SENTENCE.match(text, at, at + MAX_STATEMENT_CHARS)
    assert sentence
    if sentence.end() == at + MAX_STATEMENT_CHARS < len(text):
        return "", sentence.end()
    stated = sentence[0]
    if not stated.isascii() and (verb := _CLOSING_VERB.match(stated.rstrip())):
        stated = stated[: verb.start()]
    return plain(stated), sentence.end()


def value_in(prose: str, reader: Reader, *, bare_numbers: bool) -> str | None:
    """The value in `5, because ...` or in `There are $5$ ways`, unless the words leave any doubt about it."""
    explanation = _EXPLANATION.search(prose)
    head = plain(prose[: explanation.start()]) if explanation else prose
    if _DOUBT.search(prose) and not (
        explanation and explanation[0].endswith(("because", "since")) and not _DOUBT.search(head)
    ):
        return None
    if explanation and reader.is_value(head):
        return head
    values = list(_VALUES[bare_numbers].finditer(prose))
    if len(values) == 1 and (value := _with_unit(prose, values[0], reader)):
        return value
    return after_copula(prose, reader) if bare_numbers else None


def _with_unit(prose: str, found: regex.Match[str], reader: Reader) -> str | None:
    value, end = plain(found[0]), found.end()
    if unit := _UNIT.match(prose, end):
        if len(unit[0].strip()) == 1 and unit[0].isascii():
            return None  # a variable, for all that we can tell
        if value == found[0] and reader.is_value(value + unit[0]):
            value, end = value + unit[0], unit.end()
    words = f"{_ONLY_COUNTS.sub(' ', prose[: found.start()])} {prose[end:]}".lower()
    if _NOTATION.search(words) or _changes(words) or _ONLY_RELATED.search(prose[: found.start()]):
        return None
    return value


def after_copula(prose: str, reader: Reader) -> str | None:
    """In `The maximum of $f(x)$ is 4`, what comes before the only verb just names the value."""
    parts = _COPULA.split(prose)
    if (
        len(parts) != 2
        or _DOUBT.search(prose)
        or _changes(_VALUES[False].sub(" ", parts[0]).lower(), " two three least most power root ")
    ):
        return None
    return value if reader.kind(value := plain(parts[1])) == "value" else None


def _changes(words: str, but_for: str = " ") -> bool:
    harmless = but_for + "more fewer "  # without `than`, they only describe what is counted
    return any(changes_a_value(word) and f" {word} " not in harmless for word in WORD.findall(words))
