"""The marks with which models open and close their reasoning, and end their turn."""

import re
from collections.abc import Iterator
from typing import NamedTuple

Pairs = tuple[tuple[str, str], ...]
"""Opening marks with their closing ones."""

THINK_OPEN, THINK_CLOSE = "<think>", "</think>"
PAIRS = {
    THINK_OPEN: THINK_CLOSE,
    "<thinking>": "</thinking>",
    "<reasoning>": "</reasoning>",
    "<seed:think>": "</seed:think>",
    "[THINK]": "[/THINK]",
    "◁think▷": "◁/think▷",
    "<|begin_of_thought|>": "<|end_of_thought|>",
    "<start_working_out>": "<end_working_out>",
    "<|channel>thought": "<channel|>",
    "<|channel|>analysis": "<|channel|>final",
    "analysis": "assistantfinal",  # the same once special tokens are dropped, so only at the very start
}
"""Each opening mark with its closing one. Those in angle brackets may be in any case."""

_FEW = 200
_MAX_FENCE_CHARS = 5_000
_TAGS = "|".join(re.escape(mark[1:]) for pair in PAIRS.items() for mark in pair if mark[0] == "<")
_TAG = re.compile(rf"<(?:\|end\|><\|start\|>assistant<)?(?ai:({_TAGS}))(?:<\|message\|>)?")
_OTHERS = [(rare, opening, PAIRS[opening]) for rare, opening in (("K", "[THINK]"), ("▷", "◁think▷"))]
"""The marks that are no tags, each after its rarest character."""
NAMED_END_TOKEN = r"<(?:eos|seed:eos|end_of_turn|turn\|)>"
_END_TOKEN = re.compile(r"<[|｜](?!end_of_box)[^<>]{1,40}[|｜]>|</s>|" + NAMED_END_TOKEN)


class Mark(NamedTuple):
    text: str
    """As `PAIRS` spells it."""
    start: int
    end: int


def marks_in(text: str) -> list[Mark]:
    """In order. A search for one character is ten times as fast as a pattern, where that character is rare."""
    marks = list(_tags_in(text)) if "<" in text else []
    count = len(marks)
    for rare, opening, closing in _OTHERS:
        if rare in text and closing[2:] in text:
            marks += _all_of(text, opening) + _all_of(text, closing)
    if text.startswith("analysis"):
        marks += [Mark("analysis", 0, len("analysis")), *_all_of(text, PAIRS["analysis"])]
    return marks if len(marks) == count else sorted(marks, key=lambda mark: mark.start)


def _tags_in(text: str) -> Iterator[Mark]:
    at = 0
    for _ in range(_FEW):
        if (at := text.find("<", at)) < 0:
            return
        at += 1
        if text[at : at + 1] != " " and (match := _TAG.match(text, at - 1)):
            yield Mark("<" + match[1].lower(), at - 1, at := match.end())
    yield from (Mark("<" + match[1].lower(), *match.span()) for match in _TAG.finditer(text, at))


def _all_of(text: str, mark: str) -> list[Mark]:
    return [Mark(mark, *match.span()) for match in re.finditer(re.escape(mark), text)]


def is_quoted(text: str, mark: Mark, start: int) -> bool:
    """Whether it stands in quotes, or in a fence that was opened a little before it."""
    near = max(start, mark.start - _MAX_FENCE_CHARS)
    before, after = text[mark.start - 1 : mark.start], text[mark.end : mark.end + 1]
    return (before == after and before in ("`", '"', "'")) or text.count("```", near, mark.start) % 2 == 1


def opened_by(prompt: object) -> str | None:
    """The opening mark that a plain prompt ends in, so that the completion starts inside the reasoning."""
    tail = prompt[-200:].rstrip() if isinstance(prompt, str) else ""
    last = marks_in(tail)[-1:] if tail.endswith((">", "]", "▷", "thought")) else []
    return last[0].text if last and last[0].end == len(tail) and last[0].text in PAIRS else None


def without_end_tokens(text: str) -> str:
    """Without outer whitespace, and without the tokens that end a turn or pad it."""
    if not (text := text.strip()).endswith(">"):
        return text
    end = len(text)
    while text.endswith(">", 0, end) and _END_TOKEN.fullmatch(text, at := text.rfind("<", 0, end), end):
        end = at
        while end and text[end - 1].isspace():
            end -= 1
    return text[:end]
