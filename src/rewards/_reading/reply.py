"""What the policy wrote, whether that is one text or an episode with tools."""

import functools
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from rewards._runtime.loading import loading

from .marks import TOOL_OUTPUTS, marks_in, may_have_untagged_output, opened_by
from .messages import Completion, Message, ToolResult, policy_messages
from .turn import NO_REASONING, Span, Turn

if TYPE_CHECKING:
    from .calls.reading import Calls


class Reply(Turn):
    """One completion, whatever its shape. Each part is parsed when it is first used.

    `text` is a plain completion, or the policy's last message. `reasoning` and `final` are those of its last turn, so
    they never hold a tool's output.
    """

    __slots__ = ("_earlier", "_inline", "_opened_each")

    def __init__(
        self, completion: Completion, opened: str | None = None, delimiters: tuple[str, ...] | None = None
    ) -> None:
        self._earlier: Sequence[tuple[Message, list[ToolResult] | None]] = ()
        self._inline: Sequence[Turn] = ()
        self._opened_each = opened
        if isinstance(completion, str):
            Turn.__init__(self, completion, opened, delimiters)
            return
        if type(completion) is list and len(completion) == 1:  # fast path for one plain assistant message
            only = completion[0]
            if type(only) is dict and len(only) == 2 and only.get("role") == "assistant":
                if type(usual := only.get("content")) is str:
                    Turn.__init__(self, usual, opened, delimiters)
                    return
        *self._earlier, (last, results) = policy_messages(completion) or [({}, None)]
        Turn.__init__(self, last, opened, delimiters)
        self.results = results

    @property
    def answer(self) -> str | None:
        r"""The final answer as text. It is `None` if there is none, if it is taken back, or if several are offered.

        >>> [Reply(text).answer for text in (r"So \boxed{12}.", "The answer is Paris.", r"\boxed{3} or \boxed{4}")]
        ['12', 'Paris', None]
        """
        with loading:
            from .answers.find import Search, find_answer
            from .answers.phrases import phrase_reader

        reader = phrase_reader(str, lambda one, other: one.casefold() == other.casefold())
        found = find_answer(self, Search(reader, whole_blocks=True))
        return None if isinstance(found, str) or len({text.casefold() for text in found}) > 1 else str(found[-1])

    @property
    def tool_calls(self) -> "Calls":
        """The calls of every turn, parsed or in text, each as its `name` and `arguments`. `fault` names any error."""
        return _call_reader()(self.turns)

    @property
    def tool_results(self) -> list[ToolResult]:
        """What the tools returned, each as its `name`, its `content` and `is_error`.

        >>> Reply("<search>Lima</search><information>A city.</information>It is a city.").tool_results
        [{'name': 'search', 'content': 'A city.', 'is_error': False}]
        """
        with loading:
            from .calls.reading import exchanges

        return [result for exchange in exchanges(self.turns) for result in exchange.results]

    @property
    def turns(self) -> Sequence[Turn]:
        """Every turn of the policy, in order."""
        own = self.inline_turns or [self]
        if not self._earlier:
            return own
        earlier = [Turn(message, self._opened_each) for message, _ in self._earlier]
        for turn, (_, results) in zip(earlier, self._earlier, strict=True):
            turn.results = results
        return [*earlier, *own]

    @property
    def inline_turns(self) -> Sequence[Turn]:
        """The turns within `text`, if that holds tools' outputs too. Otherwise it is empty."""
        if self._span is None:
            self._split()
        return self._inline

    @property
    def messages_as_turns(self) -> Sequence[Turn]:
        """One turn for each of the policy's messages. A plain string is one turn, as its tool tags could be forged."""
        return [*self.turns[: len(self._earlier)], self] if self._earlier else [self]

    @property
    def has_other_authors(self) -> bool:
        """Whether the completion is a list of messages, some of which come from a tool or a user."""
        return self.results is not None or any(results is not None for _, results in self._earlier)

    @property
    def own_text(self) -> str:
        """Everything that the policy wrote itself: the text and the parsed calls of each of its messages."""
        if not self._earlier and not self.parsed_calls:
            return self.text
        parts = (
            (turn.text, *_leaves([(call.get("name"), call.get("arguments")) for call in turn.parsed_calls]))
            for turn in self.messages_as_turns
        )
        return "\n".join(" ".join(filter(None, part)) for part in parts)

    @property
    def source(self) -> object:
        """A key for caches. Replies with equal keys have the same reasoning and final text."""
        return self.text, self.opened, self._delimiters

    def _split(self) -> Span:
        """Locate the reasoning and the final text. If the text holds tools' outputs, use only its last turn."""
        marks = marks_in(self.text)
        has_tagged_output = marks and any(mark.text in TOOL_OUTPUTS for mark in marks)
        if has_tagged_output or may_have_untagged_output(self.text, marks):
            with loading:
                from .episodes import split_episode

            if turns := split_episode(self):
                last, offset = turns[-1]
                last.parsed_calls, last.results = self.parsed_calls, self.results
                start, end, after = last._split()
                self._inline = [turn for turn, _ in turns]
                self._span = offset + start, offset + end, offset + after if after >= 0 else -1
                return self._span
        self._span = self._find_span(marks) if marks or self.opened or self._delimiters else NO_REASONING
        return self._span

    def __repr__(self) -> str:
        return f"Reply(reasoning={self.reasoning!r:.80}, final={self.final!r:.80}, finished={self.finished})"


def _leaves(value: Any) -> Iterator[str]:
    """Yield the keys and plain values inside a structure, however deeply it is nested."""
    waiting = [value]
    while waiting:
        if isinstance(item := waiting.pop(), Mapping):
            waiting += reversed(list(item.items()))
        elif isinstance(item, (list, tuple)):
            waiting += reversed(item)
        else:
            # `str` refuses a very long integer, and `hex` does not.
            yield hex(item) if isinstance(item, int) and item.bit_length() > 2000 else str(item)


@functools.cache
def _call_reader() -> Callable[[Sequence[Turn]], "Calls"]:
    """Import the parser of tool calls on first use."""
    with loading:
        from .calls.reading import calls_in

    return calls_in


def read_reply(completion: Completion, prompt: object = None) -> Reply:
    """Split a completion into its reasoning, final text, answer and tool calls, as the built-in rewards do.

    Args:
        completion: A string or a list of chat messages.
        prompt: The prompt. If it is a string that opens the reasoning, as with `<think>`, the completion is read as
            starting inside the reasoning.

    Returns:
        A `Reply`, with attributes such as `reasoning`, `final`, `answer` and `finished`.

    >>> read_reply([{"role": "assistant", "reasoning_content": "3*4", "content": "12<|im_end|>"}])
    Reply(reasoning='3*4', final='12', finished=True)
    >>> read_reply("It may be 12, but", prompt="What is 3*4? <think>").finished
    False
    """
    return Reply(completion, opened_by(prompt))
