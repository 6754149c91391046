"""Find code in Markdown fences."""

import re
import sys
import textwrap
from collections.abc import Iterator, Mapping, Sequence

from .messages import content_of

_FENCE = re.compile(r"```++([^`\n]*+)")
_CLOSING = "\n```"
_PYTHON_UP_TO_A_FENCE = re.compile(
    r"""(?:
        ^[ \t]*+\#[^\n]*+                                               # a line that is all comment
      | \#(?:(?!```)[^\n])*+                                            # a comment after code, which a fence may end
      | "{3}(?:[^"\\]++|\\.|"(?!""))*+"{3} | '{3}(?:[^'\\]++|\\.|'(?!''))*+'{3}
      | "(?!"")(?:[^"\\\n]++|\\.)*+"       | '(?!'')(?:[^'\\\n]++|\\.)*+'
      | (?!```)[^"']
    )*+(?=```)""",
    re.VERBOSE | re.MULTILINE | re.DOTALL,
)
"""Matches Python code up to the next fence. Backticks in a string or on a comment line do not end it."""
_MAX_UNREADABLE_BLOCKS = 16
"""A string that never ends is searched to the end of the text, so only this many such searches are made."""
_ALIASES = {"py": "python", "py3": "python", "js": "javascript", "rs": "rust", "cc": "cpp", "cxx": "cpp"}
_ALIASES |= dict.fromkeys(("sqlite", "sqlite3", "mysql", "postgres", "postgresql"), "sql")
_VERSIONED = re.compile(r"(python)3[.0-9]*|(?:gnu)?(?:c\+\+|cpp)[0-9]*")
"""Matches a language name with a version: `python3.11`, `c++17`, `gnuc++20`."""
_LIKE_CODE = re.compile(r"\w ?\(|\w ?= ?[\w\[(]|\breturn\b")
"""Matches a call, an assignment or `return`, which tell code from output in a fence with no label."""
_CALLED = re.compile(r"(?<![\w.>])(\w++)\(")
_DEFINED = {
    "python": re.compile(r"^(?:(?:async )?def|class) +(\w+)|^(\w++) *+= *+lambda\b", re.MULTILINE),
    "cpp": re.compile(r"^(?:class|struct) +(\w+)|^\w[^\n(;=]{0,200}?[ *&](\w++) *+\([^;{}]{0,500}+\{", re.MULTILINE),
}
"""For each language, matches a definition at the top level and captures its name: `def f`, `int f(int x) {`."""
_ASSIGNED = re.compile(r"^(\w++) *+=(?!=)", re.MULTILINE)
_IMPORTED = re.compile(r"^from (\w++)[\w.]*+ import (.*)", re.MULTILINE)
_READS_INPUT = re.compile(r"\b(?:input\(\)|stdin\b|cin\b|scanf\b)")


def language_name(language: object) -> str:
    """Return the standard name of a language: `py` and `Python3` both give `python`."""
    name = str(language).replace(" ", "").lower()
    versioned = _VERSIONED.fullmatch(name)
    return (versioned[1] or "cpp") if versioned else _ALIASES.get(name, name)


def last_program(text: str, language: str) -> str | None:
    r"""Return the content of the last closed fence of this language that is not blank.

    >>> last_program("```py\r\nprint(1)\r\n```\nIt prints:\n```\n1\n```", "python")
    'print(1)\n'
    """
    wanted = language_name(language)
    return next((body for label, body in reversed(list(_fences(text))) if label == wanted and body), None)


def fence_bodies(text: str) -> list[str]:
    """Return what is in each closed fence, whatever its language."""
    return [body for _, body in _fences(text)]


def committed_program(text: str, language: str, opened: str = "") -> str | None:
    r"""Return the program that a reply offers as its solution, or `None`.

    That is the last fence of this language, or else the last with no label. A later fence that only shows how to use
    the program is skipped. `opened` is the start of a fence that the prompt opened and the text continues. Only that
    fence may be left unclosed.

    >>> committed_program("```\ndef f(): return 1\n```\nUse it so:\n```\nprint(f())\n```", "python")
    'def f(): return 1\n'
    """
    if opened:
        first = next((mark for mark in _marks_before_the_end(opened + text) if mark.start() >= len(opened)), None)
        if first is None:
            text += _CLOSING
        elif first[1][:1].isalpha():
            opened = ""  # the text opens a fence of its own
    fences = [(label, body) for label, body in _fences(opened + text) if body]
    if opened and fences and fences[0][1].strip() == textwrap.dedent(opened.partition("\n")[2]).strip():
        del fences[0]  # the text added nothing to the prompt's code
    bodies = [body for label, body in fences if label == language]
    program, defined, reads_input = None, set[str](), False
    for body in bodies or [body for label, body in fences if not label and _LIKE_CODE.search(body)]:
        own, reads_too = _defined_in(body, language), bool(_READS_INPUT.search(body))
        if program is None or (reads_input and reads_too) or not _only_uses(body, own, defined):
            program, defined, reads_input = body, own, reads_too
    return program


def fence_opened_by(prompt: object) -> str:
    """Return the end of a prompt from the fence that it leaves open, or `""` if it leaves none open.

    A chat leaves a fence open only if its last message is the assistant's, which the model then continues.
    """
    if isinstance(prompt, Sequence) and prompt and isinstance(prompt[-1], Mapping):
        prompt = content_of(prompt[-1]) if prompt[-1].get("role") == "assistant" else ""
    if not isinstance(prompt, str):
        return ""
    marks = _marks_before_the_end(prompt)
    if not marks or not re.fullmatch(r"[\w+]*\s*", marks[-1][1]) or not (marks[-1][1].strip() or len(marks) % 2):
        return ""
    opened = prompt[marks[-1].start() :]
    return opened if "\n" in opened else opened + "\n"


def _fences(text: str) -> Iterator[tuple[str, str]]:
    """Yield the language and the content of each closed fence. The content of a blank fence is empty."""
    for mark, opening in _marks(text):
        if opening:
            body = text[opening.end() + 1 : mark.start()].replace("\r\n", "\n")
            yield _language_of(opening), textwrap.dedent(body) if body.strip() else ""


def _marks(text: str) -> Iterator[tuple[re.Match[str], re.Match[str] | None]]:
    """Yield each run of backticks, with the opening run that it closes, if any. Skip those in Python's strings."""
    opening, at, unreadable = None, 0, 0
    while mark := _FENCE.search(text, at):
        at = mark.end()
        label = mark[1].split()[:1]
        starts_its_line = text[mark.start() - 1] == "\n"
        if opening and (not label or label[0].startswith("<") or (starts_its_line and mark[1].startswith(" "))):
            yield mark, opening
            opening = None
            continue
        yield mark, None
        if text.startswith("\n", at) and (not opening or starts_its_line):
            opening = mark
            if _language_of(mark) in ("python", "") and unreadable < _MAX_UNREADABLE_BLOCKS:
                if code := _PYTHON_UP_TO_A_FENCE.match(text, at):
                    at = code.end()
                else:  # broken code ends at the next fence, and so cannot swallow a later program
                    unreadable += 1


def _marks_before_the_end(text: str) -> list[re.Match[str]]:
    """Return the runs of backticks in a text whose last fence may still be open."""
    return [mark for mark, _ in _marks(text + _CLOSING)][:-1]


def _language_of(opening: re.Match[str]) -> str:
    return language_name("".join(opening[1].split()[:1]))


def _defined_in(program: str, language: str) -> set[str]:
    """Return the names of the functions and classes that a program defines, except `main`."""
    return {one or other for one, other in _DEFINED[language].findall(program)} - {"main"}


def _only_uses(later: str, own: set[str], defined: set[str]) -> bool:
    """Whether a later block only shows the program's use: it calls a name in `defined`, and redefines none.

    `own` holds the names that the later block defines itself.
    """
    if later.lstrip().startswith(">>>"):
        return True
    imports = (names for module, names in _IMPORTED.findall(later) if module in sys.stdlib_module_names)
    bound = own.union(_ASSIGNED.findall(later), *(re.findall(r"\w+", names) for names in imports))
    return defined.isdisjoint(bound) and not defined.isdisjoint(_CALLED.findall(later))
