"""Find the boxes and points that a reply commits to."""

import json
from collections.abc import Iterator

from rewards._core.payload import encodable
from rewards._reading.calls.reading import MAX_CHARS, Calls, calls_in
from rewards._reading.marked import marked_answer
from rewards._reading.marks import Pairs
from rewards._reading.reply import Reply

from .gold import MAX_SHAPES
from .shapes import Shape, shapes_in


def shapes_of(reply: Reply, tags: Pairs | None, *, prose_labels: bool = False) -> list[Shape] | None:
    """Return every box and point of the answer, or `None` if the reply is past a limit."""
    if len(reply.final) > MAX_CHARS:
        return None
    for text in _places(reply, tags):
        if len(text) > MAX_CHARS or len(shapes := shapes_in(text, prose_labels=prose_labels)) > MAX_SHAPES:
            return None
        if shapes := [shape for shape in shapes if len(shape.numbers) in (2, 4)]:
            return shapes
    return []


def _places(reply: Reply, tags: Pairs | None) -> Iterator[str]:
    """Yield the texts that may hold the answer, the most deliberate first.

    Calls of earlier turns come last, because an agent may zoom in on a region before it answers.
    """
    if (marked := marked_answer(reply, tags)) is not None:
        yield marked
        return
    turns = reply.turns
    yield _arguments(calls_in(turns[-1:]))
    yield reply.final
    yield _arguments(calls_in(turns))


def _arguments(calls: Calls) -> str:
    return json.dumps([encodable(call["arguments"]) for call in calls], ensure_ascii=False, default=str)
