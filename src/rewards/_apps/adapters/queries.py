"""Handle OpenRLHF's queries, in which the prompt and the response are decoded as one text.

The prompt must be removed before grading, because it may contain a boxed answer of its own.
"""

import bisect
from collections.abc import Sequence
from typing import Any

from rewards._core.batch import Batch
from rewards._core.columns import as_rows
from rewards._core.errors import warn_once

from .samples import Outcome, batch_of

_MIN_ANCHOR = 8
"""The shortest suffix of the prompt, in characters, to look for in a query. A shorter one could match by chance."""


def batch_of_queries(queries: Sequence[str], prompts: Sequence[str], labels: Sequence[Any]) -> Batch:
    """Build a batch whose completions are the queries without their prompts."""
    responses = list(map(response_in, queries, as_rows("prompts", prompts, len(queries))))
    return batch_of(responses, as_rows("labels", labels, len(queries)), prompts=prompts)


def reply_to_queries(rows: Sequence[Outcome]) -> dict[str, Any]:
    """Format outcomes as OpenRLHF expects them.

    A single query gets scalars, because a list of one would add a dimension to OpenRLHF's tensors.
    """

    def plain(values: list[float]) -> float | list[float]:
        return values[0] if len(values) == 1 else values

    names = rows[0].parts if rows else {}
    logs = {name: plain([row.parts[name] for row in rows]) for name in names}
    return {"rewards": plain([r.score for r in rows]), "scores": plain([r.acc for r in rows]), "extra_logs": logs}


def response_in(query: str, prompt: str) -> str:
    """Return the part of the query that follows the prompt.

    The query's copy of the prompt may be truncated on the left, or changed by image tokens or by the tokenizer.

    >>> response_in("long question. Answer: 12", "A very long question. Answer: ")
    '12'
    """
    if query.startswith(prompt):
        return query[len(prompt) :]
    asked = prompt.rstrip()
    response = _after_a_cut(query, asked)
    if response is None:
        response = _after_a_change(query, asked)
    if response is None:
        warn_once("no_prompt", "A query does not hold the end of its prompt, so it is scored as an empty response.")
    return (response or "").removeprefix(prompt[len(asked) :])


def _after_a_cut(query: str, prompt: str) -> str | None:
    """Return the response if the query starts with a suffix of the prompt, and otherwise `None`.

    Truncation can split a character, so replacement characters at the start are skipped.
    """
    rest, at = query.lstrip("\N{REPLACEMENT CHARACTER}"), -1
    while len(rest) >= _MIN_ANCHOR and (at := prompt.find(rest[:_MIN_ANCHOR], at + 1)) >= 0:
        if rest.startswith(kept := prompt[at:]):
            # A prompt may start and end with the same text. Then the match is its start, and nothing was cut.
            is_chance = at > 0 and prompt.startswith(rest[: len(kept) + 1])
            return None if is_chance else rest[len(kept) :]
    return None


def _after_a_change(query: str, prompt: str) -> str | None:
    """Return the text after the longest suffix of the prompt that occurs in the query, or `None`.

    In a chat, the same suffix may also end earlier turns, so all its occurrences in the prompt are skipped.
    """
    # If a suffix occurs in the query, so does every shorter one. A binary search therefore finds the longest.
    start = bisect.bisect_left(range(len(prompt)), True, key=lambda at: prompt[at:] in query)
    anchor = prompt[start:]
    if len(anchor) < _MIN_ANCHOR:
        return None
    count = prompt.count(anchor)
    pieces = query.split(anchor, count)
    return pieces[-1] if len(pieces) > count else None
