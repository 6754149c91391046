"""The limits and types that every search for an answer shares, and the removal of Markdown and formula delimiters."""

import re
from collections.abc import Callable
from typing import NamedTuple

import regex

from rewards._reading.marks import NAMED_END_TOKEN

MAX_ANSWER_CHARS = 10_000
MAX_BOXES = 1_000
"""The most boxes that may be given side by side as one answer."""
MAX_NESTED_BOXES = 8
MAX_STATEMENT_CHARS = 1_000
"""A longer sentence is not taken for an answer."""


class TooLarge(Exception):
    """The text is past a limit."""


Answer = tuple[str, ...]
"""What was given as the answer: one text, or several side by side. Empty if there is none."""


class Candidate(NamedTuple):
    """Something in a sentence that could be an answer."""

    text: str
    start: int
    end: int


class Reader(NamedTuple):
    """How one kind of task recognises and compares its answers. It may use the question, but never the gold."""

    is_value: Callable[[str], bool]
    """Whether a whole text is one answer."""
    candidates: Callable[[str], list[Candidate]]
    """Returns the possible answers in a sentence."""
    same: Callable[[str, str], bool]
    """Whether two texts are the same answer."""
    asked: Callable[[], str] = str
    """Returns the question."""
    takes_phrases: bool = False
    """Whether a reply of a few words is an answer, whatever the words are."""


FORMULA = r"\$\$[^$]++\$\$|\$[^$\n]++\$|\\\((?:[^\\]++|\\[^()])*+\\\)|\\\[(?:[^\\]++|\\[^][])*+\\\]"
r"""Matches a formula with its delimiters: `$x$`, `$$x$$`, `\(x\)` or `\[x\]`."""
END_TOKEN = r"<[|｜][^<>]{1,40}[|｜]>|</(?i:s|answer|think|solution|final_answer)>|<eoa>|" + NAMED_END_TOKEN
"""Matches a token or tag that ends a reply: `<|im_end|>`, `</s>`, `</answer>`."""
_OPERAND_END = r"[0-9A-Za-zα-ω)\]}|!']"
_POWER = rf"(?<={_OPERAND_END})(?:\*\*| \*\* )(?=[-+]?\.?[0-9A-Za-zα-ω(\\{{])"
BOLD = re.compile(rf"(?<!{_OPERAND_END})\*\*(?![\s*])((?:{_POWER}|(?!\*\*).){{1,{MAX_STATEMENT_CHARS}}})(?<!\s)\*\*")
"""Markdown's bold, with its content as a group. A `**` between two operands, as in `2**3`, is a power instead."""

_END_TOKENS = re.compile(END_TOKEN)
_UNPAIRED_STARS = re.compile(rf"({_POWER}|(?<={_OPERAND_END}) ?\*\* ?(?=[0-9(]))|\*\*")
"""Matches any `**`. Group 1 is set if it is a power, as in `2**3`, and must be kept."""
_DELIMITED = regex.compile(r"\$++([^$]*+)\$++|\\\(((?:(?!\\\)).)*)\\\)|\\\[((?:(?!\\\]).)*)\\\]", regex.DOTALL)
r"""Matches one formula such as `$x$` or `\(x\)`, with its content as a group."""
_LOST_BACKSLASH = re.compile(r"[\a\b\f\v](?=[a-z])|\t(?=ext|imes|heta|frac|an\b)|\r(?=ight|ho\b)")
r"""Matches the control character that a string literal makes of a LaTeX command: the `\f` of `\frac` is a form feed."""
_ESCAPE_LETTERS = dict(zip("\a\b\f\v\t\r", "abfvtr", strict=True))


def restore_backslashes(text: str) -> str:
    r"""Undo what a string literal does to `\frac`, `\text` and `\boxed`."""
    return text if text.isprintable() else _LOST_BACKSLASH.sub(lambda lost: "\\" + _ESCAPE_LETTERS[lost[0]], text)


def plain(text: str) -> str:
    """Return a text without emphasis, a closing full stop, end tokens or the delimiters of one formula."""
    if "<" in text:
        text = _END_TOKENS.sub("", text)
    text = text.strip()
    if "*" in text or "`" in text or text.startswith("_"):
        text = _without_emphasis(text.removesuffix("."))
    if text.endswith((".", "。", "．", "।")) and not text.endswith(("..", r"\right.", ".m.")):
        text = text[:-1].rstrip()
    if text[:1] in "$\\" and (formula := _DELIMITED.fullmatch(text)):
        text = formula[formula.lastindex or 0].strip()
    return text


def without_bold(text: str) -> str:
    """Remove the marks of bold text, and keep those of Python's powers.

    >>> without_bold("**2**3 + 2**4** cm")
    '2**3 + 2**4 cm'
    """
    return _UNPAIRED_STARS.sub(r"\1", BOLD.sub(r"\1", text)) if "**" in text else text


def _without_emphasis(text: str) -> str:
    """Remove Markdown's emphasis.

    Keep the `*` of `z^*`, and a single bold span inside a sentence, which marks its value.
    """
    if text[0] not in "*_`" and len(BOLD.findall(text)) == 1:
        return text
    bare = without_bold(text).strip(" \n\r\t*_`").strip()
    return bare + "*" if bare.endswith("^") else bare
