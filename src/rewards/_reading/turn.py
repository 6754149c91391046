"""One turn of the policy, split into its reasoning and what follows."""

from collections.abc import Sequence

from .marks import (
    ENDS_ANY_MESSAGE,
    MAX_CHECKED_MARKS,
    PAIRS,
    THINK_CLOSE,
    THINK_OPEN,
    Mark,
    is_in_a_block,
    is_in_a_string,
    is_reasoning_mark,
    marks_in,
    without_end_tokens,
    without_start_tokens,
)
from .messages import Message, ToolResult, calls_of, content_of, reasoning_of

Span = tuple[int, int, int]
"""Where the reasoning starts and ends, and where the text after it starts. The last is -1 if it never ends."""
NO_REASONING: Span = 0, 0, 0


class Turn:
    """What the policy wrote before a tool or the user took over. Its parts are found when first asked for."""

    __slots__ = ("_delimiters", "_final", "_quoted", "_span", "opened", "parsed", "parsed_calls", "results", "text")

    text: str
    """The turn as generated. Reasoning that the trainer parsed out is put back between think tags."""
    opened: str | None
    """The mark with which the reasoning was opened before `text`, by the prompt or in an earlier turn."""
    parsed: bool
    """Whether the trainer parsed out the reasoning, so that the think tags in `text` were added here."""
    parsed_calls: Sequence[Message]
    """The tool calls that the trainer parsed out of the text."""
    results: Sequence[ToolResult] | None
    """What the tools returned for this turn. `None` if nothing answered it."""

    def __init__(
        self, written: str | Message, opened: str | None = None, delimiters: tuple[str, ...] | None = None
    ) -> None:
        self.opened = opened
        self.parsed = False
        self.parsed_calls = ()
        self.results = None
        self._delimiters = delimiters
        self._span: Span | None = None
        self._final: str | None = None
        self._quoted: Sequence[Mark] = ()
        if isinstance(written, str):
            self.text = written
            return
        self.text = content = content_of(written)
        self.parsed_calls = calls_of(written)
        if (reasoning := reasoning_of(written)) is not None:
            self.opened, self.parsed = None, True
            if not content and not self.parsed_calls:
                self.text = f"{THINK_OPEN}\n{reasoning}"
            elif not (content.lstrip().startswith(THINK_OPEN) and reasoning.strip() in content):
                self.text = f"{THINK_OPEN}\n{reasoning}\n{THINK_CLOSE}\n{content}"
        elif self.parsed_calls and opened and PAIRS[opened] not in content:  # the parser dropped empty reasoning
            self.text = PAIRS[opened] + content

    @property
    def reasoning(self) -> str:
        """The text between the first opening mark and the last closing one. Empty if there is no reasoning."""
        start, end, _ = self._span or self._split()
        return self.text[start:end].strip()

    @property
    def final(self) -> str:
        """The text after the reasoning, without end tokens. Empty if the reasoning is unfinished."""
        if self._final is None:
            start = (self._span or self._split())[2]
            self._final = "" if start < 0 else without_start_tokens(without_end_tokens(self.text[start:]))
        return self._final

    @property
    def finished(self) -> bool:
        """Whether the reasoning is closed, or there is none."""
        return (self._span or self._split())[2] >= 0

    @property
    def closed(self) -> bool:
        """Whether there is reasoning, and it is closed."""
        _, end, after = self._span or self._split()
        return after > end

    @property
    def whole(self) -> str:
        """The text that a format reward checks: any mark that the prompt opened, and then `text`.

        End tokens are left out, and so are marks that are only quoted.
        """
        text = self.text
        if self._span is None:
            self._split()
        for mark in reversed(self._quoted):
            text = text[: mark.start] + text[mark.end :]
        if not text[-1:].isalnum():
            text = text[: len(text) - len(text.lstrip())] + without_end_tokens(text)
        return f"{self.opened}\n{text}" if self.opened else text

    def _split(self) -> Span:
        self._span = self._find_span(marks_in(self.text))
        return self._span

    def _find_span(self, marks: list[Mark]) -> Span:
        if self._delimiters:
            return _span_by_delimiters(self.text, self._delimiters)
        span, _, self._quoted = follow_marks(self.text, marks, self.opened)
        return span


def follow_marks(text: str, marks: list[Mark], opened: str | None) -> tuple[Span, str | None, list[Mark]]:
    """Return the span of the reasoning, the mark that is still open at the end, and the marks that are only quoted."""
    start = end = after = 0
    quoted: list[Mark] = []
    checked = 0
    for mark in marks:
        counts = mark.text == PAIRS[opened] if opened else is_reasoning_mark(mark) and mark.text != ENDS_ANY_MESSAGE
        if not counts:
            continue
        if mark.start and checked < MAX_CHECKED_MARKS:
            checked += 1
            # Inside reasoning a fence may never be closed, so only a string can hide the closing mark.
            if is_in_a_string(text, mark) or (not opened and is_in_a_block(text, mark, after)):
                quoted.append(mark)
                continue
        if mark.text in PAIRS:
            opened, start = mark.text, start if after else mark.end
        else:
            opened, end, after = None, mark.start, mark.end
    return (start, len(text), -1) if opened else (start, end, after), opened, quoted


def _span_by_delimiters(text: str, delimiters: tuple[str, ...]) -> Span:
    after, end = max((at + len(mark), at) if (at := text.rfind(mark)) >= 0 else (0, 0) for mark in delimiters)
    is_reopened = any(text.find(opening, after) >= 0 for opening, closing in PAIRS.items() if closing in delimiters)
    return (0, end, after) if after and not is_reopened else (0, len(text), -1)
