"""OpenRLHF hands over prompt and response decoded as one text. A prompt may hold a box, and must never be graded."""

import bisect
from collections.abc import Sequence
from typing import Any

from rewards._core.batch import Batch
from rewards._core.columns import as_rows
from rewards._core.errors import warn_once

from .outcomes import Outcome
from .samples import batch_of

_MIN_ANCHOR = 8
"""A shorter end of the prompt could match by chance."""


def batch_of_queries(queries: Sequence[str], prompts: Sequence[str], labels: Sequence[Any]) -> Batch:
    responses = list(map(response_in, queries, as_rows("prompts", prompts, len(queries))))
    return batch_of(responses, as_rows("labels", labels, len(queries)), prompts=prompts)


def reply_to_queries(rows: Sequence[Outcome]) -> dict[str, Any]:
    """OpenRLHF asks about one query at a time, and a list of one would give its tensors a dimension too many."""

    def plain(values: list[float]) -> float | list[float]:
        return values[0] if len(values) == 1 else values

    logs = {name: plain([row.parts[name] for row in rows]) for first in rows[:1] for name in first.parts}
    return {"rewards": plain([r.score for r in rows]), "scores": plain([r.acc for r in rows]), "extra_logs": logs}


def response_in(query: str, prompt: str) -> str:
    """What follows the prompt, which may have been cut on the left, or changed by images or by the tokenizer.

    >>> response_in("long question. Answer: 12", "A very long question. Answer: ")
    '12'
    """
    if query.startswith(prompt):
        return query[len(prompt) :]
    asked = prompt.rstrip()
    response = _after_a_cut(query, asked)
    response = _after_a_change(query, asked) if response is None else response
    if response is None:
        warn_once("no_prompt", "A query does not hold the end of its prompt, so it is scored as an empty response.")
    return (response or "").removeprefix(prompt[len(asked) :])


def _after_a_cut(query: str, prompt: str) -> str | None:
    """Where the query starts with an end of the prompt, perhaps after half a letter."""
    rest, at = query.lstrip("\N{REPLACEMENT CHARACTER}"), -1
    while len(rest) >= _MIN_ANCHOR and (at := prompt.find(rest[:_MIN_ANCHOR], at + 1)) >= 0:
        if rest.startswith(kept := prompt[at:]):
            is_chance = at > 0 and prompt.startswith(rest[: len(kept) + 1])  # a prompt may end as it starts
            return None if is_chance else rest[len(kept) :]
    return None


def _after_a_change(query: str, prompt: str) -> str | None:
    """After the longest end of the prompt that is still there. In a chat, that may also end earlier turns."""
    anchor = prompt[bisect.bisect_left(range(len(prompt)), True, key=lambda at: prompt[at:] in query) :]
    if len(anchor) < _MIN_ANCHOR:
        return None
    pieces = query.split(anchor, count := prompt.count(anchor))
    return pieces[-1] if len(pieces) > count else None
