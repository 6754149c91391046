"""Find the lettered options in the text of a multiple-choice question."""

import string

import regex

from .text import plain

_MAX_CHARS = 20_000
_LABEL = regex.compile(
    r"""(?:\\(?:text|math)\w*\ ?\{\ *|(?<![\w\\^_])\**)
        (?:[(（\[]\ ?(?P<letter>[A-Za-z])\ ?[)）\]][.:]?|(?P<letter>[A-Z])(?:[)）．、]|[.:](?!\d|[A-Za-z]\.)))
        (?:\\?\ *\}|\*\*)?""",
    regex.VERBOSE,
)
r"""Matches an option's label: `(A)`, `[b]`, `C.`, `**D)**`, `\textbf{(E)}`."""
_FILLER = r"\s|&|~|[;，；]|\\\\|\\[ ,;:!\n]|\\q?quad|\\(?:begin|end)\{align\w*\*?\}"
_CLUTTER = regex.compile(rf"^(?:{_FILLER})++|(?:{_FILLER}|,|\\$|\bor$){{1,40}}$")
r"""Matches spacing and separators at either end of an option's text: `\qquad`, `&`, `;`, a final `or`."""
_WORD = regex.compile(r"(?<![\\\p{L}])\p{L}{3}")
_NEW_SENTENCE = regex.compile(r"(?<=[\d$}).]) +(?=[A-Z][a-z]+,? [a-z])")
"""Matches the space between a value and a sentence that follows it, as in `12 Give your answer`."""
_LAST_ENDS = regex.compile(r"\n|\\end\{align|<[|｜]")
"""Matches what ends the last option: a line break, the end of `align`, or a chat token."""


def options_in(question: str) -> dict[str, str]:
    r"""Return each option's text by its capital letter. The last list of labels that starts at A is used.

    >>> options_in(r"What is 2+2? $\textbf{(A)}\ 3 \qquad \textbf{(B)}\ \frac82$")
    {'A': '3', 'B': '\\frac82'}
    """
    question = question[-_MAX_CHARS:]
    runs: list[list[regex.Match[str]]] = []
    for label in _LABEL.finditer(question):
        letter = label["letter"]
        if letter in "Aa":
            runs.append([label])
        elif runs and letter == chr(ord(runs[-1][-1]["letter"]) + 1):
            runs[-1].append(label)
    run = next((run for run in reversed(runs) if len(run) > 1), None)
    if run is None:
        return {}
    start = regex.compile(rf"(?:{_FILLER})*+").match(question, run[-1].end())
    stop = _LAST_ENDS.search(question, start.end() if start else 0)
    ends = [*(label.start() for label in run[1:]), stop.start() if stop else len(question)]
    texts = [question[label.end() : end] for label, end in zip(run, ends, strict=True)]
    if not any(map(_WORD.search, texts[:-1])):  # if the options are values, a sentence is not part of the last one
        texts[-1] = _NEW_SENTENCE.split(texts[-1], 1)[0]
    return dict(zip(string.ascii_uppercase, map(_cleaned, texts), strict=False))


def _cleaned(text: str) -> str:
    """Return an option's text without the spacing, separators and markup around it."""
    text = _CLUTTER.sub("", text)
    if text.count("$") % 2:  # one formula holds all the options
        text = _CLUTTER.sub("", text.strip(" .").strip("$"))
    return plain(text)
