"""The last turn of a completion, split into its reasoning and what follows."""

from .marks import PAIRS, THINK_CLOSE, THINK_OPEN, is_quoted, marks_in, without_end_tokens
from .messages import Completion, Message, assistant_messages, calls_of, content_of, reasoning_of


class Turn:
    """The text of one completion, whatever its shape. Its parts are found when they are first asked for."""

    __slots__ = ("_delimiters", "_final", "_messages", "_span", "opened", "parsed", "text")

    text: str
    """As generated: a plain completion, or the last assistant message with any parsed reasoning put back."""
    opened: str | None
    """The mark with which the prompt opened the reasoning, if it did and `text` does not repeat it."""
    parsed: bool
    """Whether the think tags in `text` were put back round reasoning that the trainer had parsed."""

    def __init__(
        self, completion: Completion, opened: str | None = None, delimiters: tuple[str, ...] | None = None
    ) -> None:
        self.opened, self.parsed, self._delimiters = opened, False, delimiters
        self._span: tuple[int, int, int] | None = None
        self._final: str | None = None
        self._messages: list[Message] = []
        if isinstance(completion, str):
            self.text = completion
            return
        if type(completion) is list and len(completion) == 1:  # the usual shape, without a search
            only = completion[0]
            if type(only) is dict and len(only) == 2 and only.get("role") == "assistant":
                if type(usual := only.get("content")) is str:
                    self.text = usual
                    return
        self._messages = assistant_messages(completion)
        last = self._messages[-1] if self._messages else {}
        self.text = content = content_of(last)
        if (reasoning := reasoning_of(last)) is not None:
            self.opened, self.parsed = None, True
            if not content:
                self.text = f"{THINK_OPEN}\n{reasoning}"
            elif not (content.lstrip().startswith(THINK_OPEN) and reasoning.strip() in content):
                self.text = f"{THINK_OPEN}\n{reasoning}\n{THINK_CLOSE}\n{content}"

    @property
    def source(self) -> object:
        """Equal for replies with the same reasoning and final text. It leaves out calls, which may nest too deep."""
        return self.text, self.opened, self._delimiters, bool(self._messages and calls_of(self._messages[-1]))

    @property
    def whole(self) -> str:
        """For a format: `text` after any mark that the prompt supplied, and without end tokens."""
        text = self.text
        if text.endswith(">") or text[-1:].isspace():
            text = text[: len(text) - len(text.lstrip())] + without_end_tokens(text)
        return f"{self.opened}\n{text}" if self.opened else text

    @property
    def reasoning(self) -> str:
        """What stands between the first opening mark and the last closing one; empty if there is no reasoning."""
        start, end, _ = self._split()
        return self.text[start:end].strip()

    @property
    def final(self) -> str:
        """What follows the reasoning, without end tokens; empty if the reasoning is unfinished."""
        if self._final is None:
            start = (self._span or self._split())[2]
            self._final = "" if start < 0 else without_end_tokens(self.text[start:])
        return self._final

    @property
    def finished(self) -> bool:
        """Whether the reasoning is closed, or there is none."""
        return (self._span or self._split())[2] >= 0

    @property
    def closed(self) -> bool:
        """Whether there is reasoning, and it is closed."""
        return self._split()[2] > 0

    def _split(self) -> tuple[int, int, int]:
        """Where the reasoning starts and ends, and where what follows it starts: -1 if nothing does."""
        if self._span is None:
            self._span = self._by_delimiters(self._delimiters) if self._delimiters else self._by_marks()
            if self._span[2] < 0 and self.parsed and calls_of(self._messages[-1]):  # a call followed it
                self._span = (*self._span[:2], len(self.text))
        return self._span

    def _by_marks(self) -> tuple[int, int, int]:
        awaited = PAIRS[self.opened] if self.opened else None
        start = end = after = 0
        for mark in marks_in(self.text):
            if awaited is None and mark.text in PAIRS:
                if not is_quoted(self.text, mark, after):
                    awaited, start = PAIRS[mark.text], start if after else mark.end
            elif mark.text == awaited or awaited is None:
                awaited, end, after = None, mark.start, mark.end
        return (start, len(self.text), -1) if awaited else (start, end, after)

    def _by_delimiters(self, delimiters: tuple[str, ...]) -> tuple[int, int, int]:
        text = self.text
        after, end = max((at + len(mark), at) if (at := text.rfind(mark)) >= 0 else (0, 0) for mark in delimiters)
        is_reopened = any(text.find(opening, after) >= 0 for opening, closing in PAIRS.items() if closing in delimiters)
        return (0, end, after) if after and not is_reopened else (0, len(text), -1)
