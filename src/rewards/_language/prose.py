"""Take the code and the formulas out of a text."""

import re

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
_SYMBOL = re.compile(r"[=(){}\[\]<>_\\^#;*/+|&]")
_WORDS_FOR_A_SYMBOL = 8
_NOTATION = re.compile(
    r"""
    https?://[!-~]++
    | </?[A-Za-z_|]{1,30}>                            # a tag
    | \\[A-Za-z]++(?:\{[!-z ]{0,40}\})*+              # a LaTeX command with its arguments
    | (?<![A-Za-z0-9_α-ω])(?:
        [A-Za-z]++(?:[0-9²³(^{=α-ω]|_[A-Za-z0-9{])    # x2, f(x), cosθ, max_len
        | [0-9α-ω]++[A-Za-z]                          # 2xy, πr
    )[A-Za-z0-9_²³α-ω]*+
    """,
    re.VERBOSE,
)


def prose_of(text: str) -> str:
    r"""What is left is in some language.

    >>> prose_of(r"Donc $x = \sin t$, soit `max(a, b)` ou 2xy.").split()
    ['Donc', ',', 'soit', 'ou', '.']
    """
    kept, unclosed = [], set()
    start = at = 0
    while opener := _OPENER.search(text, at):
        mark, at = opener[0], opener.end()
        if mark not in _CLOSERS or mark in unclosed:
            continue
        end = text.find(_CLOSERS[mark], at)
        if end < 0:
            unclosed.add(mark)  # so that a run of openers is not searched from each of them
        elif _is_span(mark, text[at:end], text[end + 1 : end + 2]):
            kept += [text[start : opener.start()], text[at:end] if _is_prose(text[at:end]) else ""]
            start = end if mark == r"\begin{" else end + len(_CLOSERS[mark])
            at = end + len(_CLOSERS[mark])
    return _NOTATION.sub(" ", " ".join([*kept, text[start:]]))


def _is_span(mark: str, body: str, following: str) -> bool:
    is_next_price = mark == "$" and following.isdigit()
    return not (is_next_price or (mark in _WITHIN_A_LINE and "\n" in body))


def _is_prose(body: str) -> bool:
    """Sentences stay sentences in a fence or between dollars, or a policy would do its thinking there."""
    if len(body) < 2 * _WORDS_FOR_A_SYMBOL:
        return False
    words = sum(len(word) > 1 and not word.isdigit() for word in words_of(body))
    return words >= _WORDS_FOR_A_SYMBOL * (1 + len(_SYMBOL.findall(body)))
