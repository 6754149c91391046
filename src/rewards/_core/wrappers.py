"""What a reply that is nothing but data may stand in."""

import re

_LABEL = re.compile(r"[\w+-]*+[ \t\r]*+\n|(?i:json)\b")


def unwrapped(text: str) -> str:
    r"""Without an answer block, and then a fence or backticks, that enclose all of it.

    >>> unwrapped("<answer>\n```json\n[1]\n```\n</answer>"), unwrapped("It is `[1]`")
    ('[1]', 'It is `[1]`')
    """
    if text.startswith("<answer>") and text.endswith("</answer>"):
        text = text.removeprefix("<answer>").removesuffix("</answer>").strip()
    if text.startswith("```") and text.endswith("```"):
        label = _LABEL.match(text, 3)
        return text[label.end() if label else 3 : -3].strip()
    return text[1:-1].strip() if text.startswith("`") and text.endswith("`") else text
