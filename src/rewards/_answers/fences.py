"""Find code in Markdown fences."""

import re
import textwrap

_FENCE = re.compile(r"```++([^`\n]*+)")
_ALIASES = {"py": "python", "python3": "python", "py3": "python", "c++": "cpp", "js": "javascript", "rs": "rust"}


def language_name(language: object) -> str:
    """One name for each language: `py` and `Python3` are `python`."""
    name = str(language).replace(" ", "").lower()
    return _ALIASES.get(name, name)


def last_program(text: str, language: str) -> str | None:
    r"""What is in the last closed fence of this language that is not blank.

    >>> last_program("```py\r\nprint(1)\r\n```\nIt prints:\n```\n1\n```", "python")
    'print(1)\n'
    """
    wanted = language_name(language)
    program = None
    opening = None
    for fence in _FENCE.finditer(text):
        label = fence[1].split()[:1]
        closes_its_line = text[fence.start() - 1] == "\n" and fence[1].startswith(" ")  # with prose after it
        if opening and (not label or label[0].startswith("<") or closes_its_line):
            body = text[opening.end() + 1 : fence.start()]
            if body.strip() and language_name("".join(opening[1].split()[:1])) == wanted:
                program = body
            opening = None
        elif text.startswith("\n", fence.end()) and (not opening or text[fence.start() - 1] == "\n"):
            opening = fence
    return program and textwrap.dedent(program.replace("\r\n", "\n"))
