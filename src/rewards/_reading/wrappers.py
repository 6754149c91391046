"""Remove what may enclose a reply that is only data: an answer block, a fence or backticks."""

import re

from .marks import Pairs

_LABEL = re.compile(r"[\w+-]*+[ \t\r]*+\n|(?i:json)\b")


def unwrapped(text: str, tags: Pairs | None = None) -> str:
    r"""Remove an answer block that encloses the whole text, and then a fence or backticks that do.

    >>> unwrapped("<answer>\n```json\n[1]\n```\n</answer>"), unwrapped("It is `[1]`")
    ('[1]', 'It is `[1]`')
    """
    for opening, closing in tags or [("<answer>", "</answer>")]:
        if text.startswith(opening) and text.endswith(closing):
            text = text.removeprefix(opening).removesuffix(closing).strip()
    if text.startswith("```") and text.endswith("```"):
        label = _LABEL.match(text, 3)
        return text[label.end() if label else 3 : -3].strip()
    return text[1:-1].strip() if text.startswith("`") and text.endswith("`") else text
