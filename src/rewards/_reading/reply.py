"""What the policy wrote: its reasoning, its final answer and its tool calls."""

import functools
from collections.abc import Callable
from typing import TYPE_CHECKING

from rewards._runtime.loading import loading

from .marks import opened_by
from .messages import Completion, Message
from .turn import Turn

if TYPE_CHECKING:
    from .calls.reading import Calls


class Reply(Turn):
    """One completion, whatever its shape. Its parts are found when they are first asked for."""

    __slots__ = ()

    @property
    def answer(self) -> str | None:
        r"""The final answer as text. It is `None` if there is none, if it is taken back, or if several are offered.

        >>> [Reply(text).answer for text in (r"So \boxed{12}.", "The answer is Paris.", r"\boxed{3} or \boxed{4}")]
        ['12', 'Paris', None]
        """
        with loading:
            from .answers.general import general_answer

        return general_answer(self)

    @property
    def tool_calls(self) -> "Calls":
        """The calls of every turn, parsed or in text, each as its `name` and `arguments`. `fault` names a bad one."""
        return _call_reader()(self, self._messages)

    def __repr__(self) -> str:
        return f"Reply(reasoning={self.reasoning!r:.80}, final={self.final!r:.80}, finished={self.finished})"


@functools.cache
def _call_reader() -> Callable[[Turn, list[Message]], "Calls"]:
    with loading:
        from .calls.reading import calls_in

    return calls_in


def read_reply(completion: Completion, prompt: object = None) -> Reply:
    r"""Read one completion as a `Reply`. A plain `prompt` shows whether it starts inside the reasoning.

    >>> read_reply([{"role": "assistant", "reasoning_content": "3*4", "content": "12<|im_end|>"}])
    Reply(reasoning='3*4', final='12', finished=True)
    >>> read_reply("It may be 12, but", prompt="What is 3*4? <think>").finished
    False
    """
    return Reply(completion, opened_by(prompt))
