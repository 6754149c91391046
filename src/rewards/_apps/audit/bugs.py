"""Report the exceptions that graders raise. In training each only costs its row the reward, so it is easy to miss."""

import contextlib
import traceback
from collections.abc import Iterator
from pathlib import Path

from rewards._core.errors import on_excuse

from .summary import shown


@contextlib.contextmanager
def reporting_bugs() -> Iterator[list[str]]:
    """Yield a list that gets one message for each line of code at which a grader raises inside the block."""
    messages: list[str] = []
    places: set[str] = set()

    def report(error: Exception) -> None:
        *_, (frame, line) = traceback.walk_tb(error.__traceback__)
        place = f"{Path(frame.f_code.co_filename).name}:{line}"
        if place not in places:
            places.add(place)
            messages.append(
                f"A reward has a bug: {frame.f_code.co_qualname} ({place}) raised {type(error).__name__}: "
                f"{shown(str(error))}. Such a reply gets the lowest score, with the reason internal_error. "
                "Set REWARDS_NO_GUARD=1 to stop at the first one."
            )

    token = on_excuse.set(report)
    try:
        yield messages
    finally:
        on_excuse.reset(token)
