"""The text of a reply that a format reward looks at."""

from collections.abc import Sequence

from .marks import PAIRS
from .reply import Reply
from .turn import Turn


def texts_for_a_format(reply: Reply, prefill: str = "") -> list[str]:
    """Return the texts to check. The reply has the format if any of them does. None holds a tool's output.

    An episode in one string may have the format as a whole, or in its last turn alone. The last turn is offered only if
    each earlier turn starts with its reasoning, so that forged tool tags cannot hide badly formatted text. `prefill` is
    an opening mark that the chat template wrote in the prompt.
    """
    prefill = "" if reply.opened or reply.parsed else prefill
    if not (turns := reply.inline_turns):
        return [prefill + reply.whole]
    stretches = _with_reasoning_closed(turns, prefill)
    whole = "".join(stretches)
    return [whole, stretches[-1]] if all(map(_starts_with_reasoning, stretches[:-1])) else [whole]


def _with_reasoning_closed(turns: Sequence[Turn], prefill: str) -> list[str]:
    """Join each turn whose reasoning is still open to the next."""
    stretches = [prefill + turns[0].whole]
    for turn in turns[1:]:
        if turn.opened:
            stretches[-1] += turn.whole.removeprefix(turn.opened)
        else:
            stretches.append(turn.whole.lstrip())
    return stretches


def _starts_with_reasoning(text: str) -> bool:
    opening = next((mark for mark in PAIRS if text.startswith(mark)), None)
    return opening is not None and text.count(opening) == text.count(PAIRS[opening]) == 1
