"""Separate a text's prose from its code and formulas.

Markup such as a fence or dollar signs only shows where code may be. The content decides whether it is code, because
otherwise a policy could reason in any language inside the markup.
"""

import keyword
import re
from collections.abc import Iterator

import regex

from .detect import shares_in
from .words import words_of

_CLOSERS = {
    "```": "```",
    "`": "`",
    "$$": "$$",
    "$": "$",
    r"\[": r"\]",
    r"\(": r"\)",
    r"\begin{": r"\end{",
    "[asy]": "[/asy]",
}
_WITHIN_A_LINE = ("`", "$")
_OPENER = re.compile(r"\\[\\$]|" + "|".join(map(re.escape, _CLOSERS)))
_FENCE_LABEL = re.compile(r"\A[a-z0-9+#]{1,12}\n")
_NOTATION = re.compile(
    r"""(
    https?://[!-~]++
    | </?[A-Za-z_|]{1,30}>                            # a tag
    | \\[A-Za-z]++(?:\{[!-z ]{0,40}\})*+              # a LaTeX command with its arguments
    | (?<![A-Za-z0-9_α-ω])(?:
        [A-Za-z]++(?:[0-9²³(^{=α-ω]|_[A-Za-z0-9{])    # x2, f(x), cosθ, max_len
        | [0-9α-ω]++[A-Za-z]                          # 2xy, πr
    )[A-Za-z0-9_²³α-ω]*+
    )""",
    re.VERBOSE,
)
"""Code and formulas that are written without delimiters."""
_HAS_WORD = re.compile(r"[^\W\d_]{2}|[^\W\x00-\x7f]")

_MAY_HOLD_PROSE = re.compile(r"[^\x00-\x7f]|(?<![\\A-Za-z])[A-Za-z][a-z]{2}")
"""A quick test that spares most formulas the slower ones: a word of three letters, or a character outside ASCII."""
_TEXT_COMMAND = re.compile(r"\\(?:text[a-z]*+|math[a-z]{2}|mbox|boxed|emph|operatorname)\{([^{}]*+)\}")
_LATEX_SPACE = re.compile(r"\\(?:[ ,;:]|q?quad)|~")
_LATEX_COMMAND = re.compile(r"\\(?:begin|end)\{[a-z*]*+\}|\\[A-Za-z]++")
_UNDERSCORED_SENTENCE = re.compile(r"\b[^\W_]++(?:_[^\W_]++){5,}+(?!\()")
_COMMENT_OR_STRING = re.compile(
    r"""
    (?:\#|//|--\ ).*
    | /\*(?s:.*?)(?:\*/|\Z)
    | "{3}(?s:.*?)(?:"{3}|\Z) | '{3}(?s:.*?)(?:'{3}|\Z)
    | "[^"\n]*+" | (?<!\w)'[^'\n]*+'
    """,
    re.VERBOSE,
)
_MAX_REMARK_WORDS = 10
"""Even one line of code may have this many words in its comments and strings, as `print("你好，世界")` does."""

_OTHER_SCRIPT = regex.compile(r"(?V1)[\p{L}--[\p{Latin}\p{Greek}\p{Common}]]|\p{Greek}{4}")
"""Matches a script that code and formulas do not use. They are written in Latin letters and single Greek ones."""
_PLAIN_WORD = r"[^\W\d_][^\W\d_A-Z]++"
_BETWEEN_WORDS = r"(?:[\s'’]|[.?!](?=\s)|(?<=\s)(?:[^\W\d_](?=[\s'’])|\d[\d.,*/+=%-]*+(?=\s)))++"
"""What may separate two words of prose: spaces, the end of a sentence, a one-letter word or arithmetic."""
_FOUR_WORDS = re.compile(rf"(?<![\w.\\-]){_PLAIN_WORD}(?:{_BETWEEN_WORDS}{_PLAIN_WORD}){{3}}(?![\w(])")
"""Matches four words in a row, which code rarely has without an operator, a bracket or a reserved word among them."""
_RESERVED_WORDS = frozenset(keyword.kwlist).union(
    "bool char const double float int long short signed unsigned void".split(),
    "enum extends final function implements let namespace new private public static struct throws typedef var".split(),
    "by create distinct group having insert into join on order select set table update where".split(),
    "apt cd docker git install npm pip sudo".split(),
)
_ASCII_WORD = re.compile(r"\b[A-Za-z]++\b")


def prose_of(text: str) -> str:
    r"""Return the text without its code and formulas. Prose is kept wherever it is.

    >>> prose_of(r"Donc $x = \sin t$, soit `max(a, b)` ou 2xy et $\text{九个}$").split()
    ['Donc', ',', 'soit', 'ou', 'et', '九个']
    """
    kept: list[str] = []
    marked: list[str] = []  # spans with no word between them are read together, so one word in each hides nothing
    for plain, markup in _pieces(text):
        if _HAS_WORD.search(plain):
            kept += [_prose_in(" ".join(marked)), plain]
            marked = []
        else:
            kept.append(plain)
        marked.append(markup)
    return " ".join([*kept, _prose_in(" ".join(marked))])


def _pieces(text: str) -> Iterator[tuple[str, str]]:
    """Yield each stretch of plain text with the content of the markup or notation that follows it."""
    for outside, inside in _delimited(text):
        parts = [*_NOTATION.split(outside), inside]
        yield from zip(parts[::2], parts[1::2], strict=True)


def _delimited(text: str) -> Iterator[tuple[str, str]]:
    """Yield the text before each pair of delimiters with the text between them. The last item has nothing between."""
    unclosed = set()
    start = at = 0
    while opener := _OPENER.search(text, at):
        mark, at = opener[0], opener.end()
        if mark not in _CLOSERS or mark in unclosed:
            continue
        end = text.find(_CLOSERS[mark], at)
        if end < 0:
            unclosed.add(mark)  # searching again from each later opener would take quadratic time
        elif _is_span(mark, body := text[at:end], text[end + 1 : end + 2]):
            if mark == r"\begin{":
                body = mark + body
            elif mark == "```":
                body = _FENCE_LABEL.sub("\n", body)
            yield text[start : opener.start()], body
            at = end + len(_CLOSERS[mark])
            start = end if mark == r"\begin{" else at
    yield text[start:], ""


def _is_span(mark: str, body: str, following: str) -> bool:
    """Return whether two delimiters form a pair. The dollar signs in `$5 or $6` do not."""
    is_next_price = mark == "$" and following.isdigit()
    return not (is_next_price or (mark in _WITHIN_A_LINE and "\n" in body))


def _prose_in(markup: str) -> str:
    """Return the prose in the content of markup.

    If most of its words are in prose, all of it is returned. Otherwise it is code, which may have comments and strings
    in any language, and only the prose outside those is returned.
    """
    if not _MAY_HOLD_PROSE.search(markup):
        return ""
    if "\\" in markup:
        markup = _LATEX_COMMAND.sub(" & ", _LATEX_SPACE.sub(" ", _TEXT_COMMAND.sub(r" \1 ", markup)))
    if "_" in markup:
        markup = _UNDERSCORED_SENTENCE.sub(lambda sentence: sentence[0].replace("_", " "), markup)
    if markup.isascii() and not _FOUR_WORDS.search(markup):
        return ""
    bare = _COMMENT_OR_STRING.sub(";", markup)
    bare_prose = _prose_lines(bare)
    remarks = _prose_lines("\n".join(_COMMENT_OR_STRING.findall(markup)))
    if not bare_prose and not remarks:
        return ""
    prose_words = _count_words(f"{bare_prose} {remarks}")
    is_short_remark = not bare_prose and prose_words <= _MAX_REMARK_WORDS and _HAS_WORD.search(bare)
    is_prose = 2 * prose_words > _count_words(markup) and not is_short_remark
    return _NOTATION.sub(" ", markup if is_prose else bare_prose)


def _prose_lines(text: str) -> str:
    """Return the lines that are prose.

    A line is prose if it has a script that code does not use, or four words in a row in a language that is recognised.
    """
    # Reserved words become semicolons, which interrupt a run of words. Each run, which may span lines, becomes NULs.
    masked = _ASCII_WORD.sub(lambda word: ";" if word[0] in _RESERVED_WORDS else word[0], text)
    in_runs = _FOUR_WORDS.sub(lambda run: re.sub(r".", "\0", run[0]), masked.replace("\0", " "))
    other_script, latin = [], []
    for line, marked_line in zip(text.split("\n"), in_runs.split("\n"), strict=True):
        if not line.isascii() and _OTHER_SCRIPT.search(line):
            other_script.append(line)
        elif "\0" in marked_line:
            latin.append(line)
    is_language = bool(latin) and bool(shares_in(" ".join(latin), guess=False))
    return "\n".join(other_script + latin if is_language else other_script)


def _count_words(text: str) -> int:
    """Count the words other than numbers and one-letter variables."""
    return sum(bool(_HAS_WORD.match(word)) for word in words_of(text))
