"""Find the query in a reply."""

import re

from rewards._reading.answers.blocks import TAGS, last_block
from rewards._reading.fences import last_program
from rewards._reading.marks import Pairs
from rewards._reading.wrappers import unwrapped

from .text import starts_like_a_query

_INLINE_LABEL = re.compile(r"\Asql\s+", re.IGNORECASE)


def query_in(text: str, tags: Pairs | None = None, opened: str = "") -> str | None:
    r"""Return the content of the last SQL fence or answer block, or else the whole text if it starts like a query.

    `opened` is the start of a fence that the prompt wrote and that the text continues.

    >>> query_in("```sql\nSELECT 1\n```\nNo, rather <answer>SELECT 2</answer>"), query_in("I do not know.")
    ('SELECT 2', None)
    """
    if block := last_block(text, tags=tags or TAGS):
        _, start, end, after = block
        text, opened = text[after:] if last_program(text[after:], "sql") else text[start:end], ""
    if fenced := last_program(opened + text, "sql"):
        return fenced.strip()
    bare = last_program(text, "") or _INLINE_LABEL.sub("", unwrapped(text.strip()))
    return bare.strip() if starts_like_a_query(bare) else None
