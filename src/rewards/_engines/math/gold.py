"""Find the value in a gold, however the data set stores it. A gold that can be read only in part is refused."""

import functools
import numbers
import re
from array import array
from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import Literal, NamedTuple

import regex

from rewards._core.cells import decoded
from rewards._reading.answers.blocks import last_block
from rewards._reading.answers.boxes import joined_with, labelled_parts, last_box
from rewards._reading.answers.statements import last_statement
from rewards._reading.answers.text import MAX_STATEMENT_CHARS, plain, restore_backslashes

from .candidates import READER
from .limits import CACHE_ENTRIES, MAX_GOLD_CHARS, TooLarge
from .reading import is_value, read
from .statements import unnamed
from .tokens import tokenize
from .values import Choice, Several, Symbol, Unparsed, Words
from .vocabulary import CHANGES_A_VALUE, EMPTY_SET_WORDS, REALS_WORDS, SAME_WORDS

GoldLists = Literal["any", "all"] | None


class Gold(NamedTuple):
    """A gold as it was read: the accepted answers, or the reason why it is unreadable."""

    forms: tuple[str, ...]
    """An answer must match one of these texts. It is empty if the gold is unreadable."""
    fault: str = ""
    """Why the gold is unreadable."""
    has_parts: bool = False
    """Whether the gold has a box for each of several labelled parts, which were joined into a tuple."""

    @property
    def is_words(self) -> bool:
        """Whether the gold is words or a letter, so that an unmarked reply in words may be the answer."""
        return any(not is_value(form) or isinstance(read(form), (Symbol, Choice)) for form in self.forms)

    @property
    def is_missing(self) -> bool:
        return self == _MISSING

    @property
    def is_foreign(self) -> bool:
        """Whether the cell is a reference for another kind of reward, such as tests or a tool call."""
        return self == _FOREIGN

    @property
    def kind(self) -> str:
        """The kind of value in words, such as `number` or `matrix`."""
        return _KINDS.get(type(read(self.forms[0])).__name__, "expression")


_MISSING = Gold((), "it is missing or empty")
_PROSE = Gold((), "it is prose that does not close by stating one value")
_TOO_LARGE = Gold((), "it is past the limits on size or nesting")
_AMBIGUOUS = Gold((), 'it is a list of several; say which with get_accuracy_reward(gold_lists="any") or "all"')
_NO_ANSWER = Gold((), "it only says that there is no final answer")
_FOREIGN = Gold((), "it is an object or a list of tests, which is for another reward")
_WRONG_TYPE = Gold((), "it is not text, a number or a list of them")

_BARE_PROSE = regex.compile(r"""(?=.*\p{L}{2})[\p{L}"'’-]++(?:[\s,.;:!?]++[\p{L}"'’-]++)++[.!?"]*""", regex.DOTALL)
"""Matches several words with no digit or formula, such as `See the figure.`"""
_PROSE_WORD = regex.compile(r"\\[a-zA-Z]+(?:\s*\{[^{}]*\})?|\b(?!and\b|or\b)([A-Za-z][a-z]+)(?= )")
"""Matches a word of prose as group 1. A LaTeX command matches with an empty group, so that it is not counted."""
_QUALIFIED_FORMULA = regex.compile(
    r"(?:(?![A-Za-z][a-z]+ ).){1,200}\b(?:where|for|such that)\b(?!.*\.\s+[A-Z])", regex.DOTALL
)
"""Matches one sentence such as `f(x) = cx, where c is any real number`, which is a formula, not a worked solution."""
_ONLY_A_STATEMENT = regex.compile(r"(?i)(?:the )?(?:final )?answer\b")
_CLAIM = regex.compile(r"\$[^.\n]{1,80}\.?")
"""Matches a short claim such as `$n$ is a power of $2$`. It has no value, but an answer can match it as text."""
_NO_VALUE = regex.compile(r"\s*(?:nan|NaN|n/a|#?N/A|null|NULL|#[A-Z/0]+[!?])\s*")
"""Matches what data frames and spreadsheets write for a missing value: `NaN`, `#N/A`, `#DIV/0!`."""
_SET_PHRASES = EMPTY_SET_WORDS.union(REALS_WORDS, SAME_WORDS, SAME_WORDS.values())
"""Phrases that are complete answers and not prose, such as `no solution`."""
_PLACEHOLDER = regex.compile(
    r"(?i)[\s$]*(?:\\boxed\{)?(?:\\text\w*\{)?\s*(?:proof|proved?|proven|q\.?e\.?d|not[ _-]?found|null|unknown|tbd|todo"
    r"|omitted|missing|no[ _-]?answer|see[ _-]?(?:solution|proof)|略|见解析|证明见解析)[\s$}.。]*"
)
r"""Matches what data sets write where a problem has no final answer: `proof`, `\text{omitted}`, `see solution`."""
_SMALL = re.compile(
    r"(?=.{1,30}\Z)(?=[^0-9]*[0-9])(?![ .])"
    r"(?:[-+0-9,/^(){}= ]|\.(?=[0-9])|[a-df-z](?![a-z])|e(?![-+]?[0-9]{4}|[a-z])"
    r"|\\(?:d?frac|sqrt|pi|circ|[%$!]))++(?<! )"
)
r"""Matches a short, plain formula such as `\frac{3}{4}`. It cannot be prose or too large, so parsing can wait."""
_HASHES = regex.compile(r"(?r)####[ \t]*([^\n#]+)\s*")
"""Matches GSM8K's closing line, `#### 72`, from the end of the text."""
_STRUCTURED = regex.compile(
    r"""[\s[]*+(?:\{\s*+(["'])[^"'\n]{1,200}\1\s*:|["']?assert\s)|\s*+def \w+\("""
    r"|\s*+\[\s*+[a-z][\w.]{2,}+\(\s*+[A-Za-z_]\w*+\s*+=(?s:.*)\)\s*+\]\s*+\Z"
)
"""Matches the start of another reward's reference: `{"name":`, `["assert `, `def f(`, or calls like `[add(x=1)]`."""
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
_CACHED_GOLD_CHARS = 5_000
_KINDS = {
    "Number": "number", "Symbol": "letter", "Quantity": "with a unit", "Numeral": "numeral in a base",
    "Ratio": "ratio or time", "Bracketed": "tuple or interval", "Matrix": "matrix", "Several": "list or set",
    "SetOperation": "range", "SetBuilder": "range", "Relation": "equation or inequality", "Named": "named value",
    "Words": "words", "Choice": "choice", "Unparsed": "text to match as written",
}  # fmt: skip


def is_placeholder(gold: str) -> bool:
    """Whether a gold only says that the problem has no final answer, as `proof` and `NaN` do."""
    return bool(_NO_VALUE.fullmatch(gold) or _PLACEHOLDER.fullmatch(gold))


def read_gold(gold: object, gold_lists: GoldLists = None) -> Gold:
    r"""Return the gold as text that `read` accepts, or with the reason why it is unreadable.

    >>> read_gold("6*12=72\n#### 72").forms, read_gold(["$2n$"]).forms
    (('72',), ('2n',))
    """
    if isinstance(gold, str):
        if gold.startswith("[") and not _STRUCTURED.match(gold) and (items := decoded(gold)) is not gold and items:
            return _read_list(items, gold_lists)  # a list that went through a CSV file
        return _remembered(gold) if len(gold) <= _CACHED_GOLD_CHARS else _read_text(gold)
    if gold is None:
        return _MISSING
    if type(gold) is int:
        return read_gold(f"{Decimal(gold):f}")  # `str` refuses a very long integer
    if type(gold) is float:
        return read_gold(_as_written(gold))
    if isinstance(gold, numbers.Number):
        return read_gold(str(gold))
    if hasattr(gold, "tolist"):
        return read_gold(gold.tolist(), gold_lists)
    if isinstance(gold, Iterable) and not isinstance(gold, (Mapping, bytes)):
        return _read_list(list(gold), gold_lists)
    return _FOREIGN if isinstance(gold, Mapping) else _WRONG_TYPE


def phrase_in(question: str, gold: object) -> Gold | None:
    """Return a gold of a few words if the question offers it, as in `Pick from: art club, chess club`."""
    is_phrase = isinstance(gold, str) and len(gold) < 100 and read_gold(gold) == _PROSE
    phrase = plain(str(gold)) if is_phrase else ""
    return Gold((phrase,)) if phrase and phrase.casefold() in question.casefold() else None


def _as_written(number: float) -> str:
    """Return a float as it was probably written. A column of 32-bit floats gives 0.1 as 0.10000000149011612."""
    short = f"{number:.7g}"
    is_widened = len(repr(number)) > 16 and not number.is_integer() and array("f", [float(short)])[0] == number
    return short if is_widened else repr(number)


def _read_list(items: list[object], gold_lists: GoldLists) -> Gold:
    """Read a list of golds. `gold_lists` says whether an answer must match any of them or give all of them."""
    if len(items) <= 1:
        return read_gold(items[0], gold_lists) if items else _MISSING
    golds = [read_gold(item) for item in items]
    if _FOREIGN in golds:
        return _FOREIGN
    if gold_lists is None:
        return _AMBIGUOUS
    forms = tuple(gold.forms[0] for gold in golds if not gold.fault)
    if len(forms) < (1 if gold_lists == "any" else len(golds)):
        return next(gold for gold in golds if gold.fault)
    return Gold(forms) if gold_lists == "any" else _read_text(", ".join(forms))


def _read_text(text: str) -> Gold:
    if _SMALL.fullmatch(text):  # most golds
        return Gold((text,))
    if _NO_VALUE.fullmatch(text):
        return _MISSING
    if _PLACEHOLDER.fullmatch(text):
        return _NO_ANSWER
    if _STRUCTURED.match(text):
        return _FOREIGN
    if len(text) > MAX_GOLD_CHARS:
        return _TOO_LARGE
    try:
        gold = _find_value(restore_backslashes(text))
        is_blank = gold.forms and not _SMALL.fullmatch(gold.forms[0]) and read(gold.forms[0]) == Unparsed("")
        return _MISSING if is_blank else gold
    except TooLarge:
        return _TOO_LARGE


_remembered = functools.lru_cache(CACHE_ENTRIES)(_read_text)


def _find_value(text: str) -> Gold:
    """Find the answer in a gold: its last box, answer block or `####` line, the whole text, or its conclusion."""
    if box := last_box(text, 0, len(text)):
        if text.find("\\boxed", 0, box.start) >= 0 and len(set(parts := labelled_parts(text))) > 1:
            return Gold((f"({', '.join(parts)})",), has_parts=True)
        first, *others = dict.fromkeys(joined_with(text, 0, box)[1])
        return Gold((", ".join([first, *(other for other in others if not READER.same(other, first))]),))
    if "\\boxed" in text:
        return _MISSING
    if block := last_block(text):
        text = text[block[1] : block[2]]
    elif "####" in text:
        if hashes := _HASHES.match(text):
            text = hashes[1]
        elif text.rstrip().endswith("####"):
            text = ""
    whole = plain(text)
    statement = last_statement(whole, 0, READER, must_be_value=True) if _ONLY_A_STATEMENT.match(whole) else None
    whole = statement[0] if statement else whole
    if whole.lower() in _SET_PHRASES:
        return Gold((whole,))
    if "$" not in text and _BARE_PROSE.fullmatch(whole) and any(token.kind == "word" for token in tokenize(whole)):
        return _PROSE
    if statement or sum(map(bool, _PROSE_WORD.findall(whole))) < 3 or _QUALIFIED_FORMULA.match(text):
        return Gold((whole,))
    if len(whole) <= MAX_STATEMENT_CHARS and not isinstance(read(whole), (Unparsed, Words)):
        return Gold((whole,))
    if closing := _closing_value(text):
        return Gold((closing,))
    return Gold((whole,)) if _CLAIM.fullmatch(text.strip()) else _PROSE


def _closing_value(text: str) -> str | None:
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
