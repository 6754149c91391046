"""A reward for text that is read from an image or a document."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any

from ._core.abilities import DescribesReferences
from ._core.columns import ALIASES, GENERAL, Column, Row
from ._core.examples import Example
from ._core.grader import Grader
from ._core.options import ANSWER_TAGS, Must
from ._core.ready import factory, ready
from ._core.verdict import Verdict, all_or_nothing
from ._reading.marks import Pairs
from ._reading.messages import Completion
from ._reading.reply import Reply
from ._runtime.loading import loading

_MAX_CHARS = 50_000
"""Of a gold, and of an answer. The time for an edit distance grows with the product of their lengths."""
_RIGHT, _WRONG = "Northwind Traders", "Contoso Limited"


@dataclass(frozen=True)
class TextSimilarity(Grader, DescribesReferences):
    """The grader of transcribed text. `get_text_similarity_reward` explains its options."""

    threshold: Annotated[float, Must("from 0 to 1", ge=0, le=1)] = 0.5
    column: str | None = None
    answer_tags: Pairs | None = field(default=None, metadata=ANSWER_TAGS)

    reasons = ("correct", "partial", "wrong", "no_answer", "too_large")
    _positional = ("completions", "solution")

    @functools.cached_property
    def columns(self) -> Sequence[Column]:
        return (Column(self.column or Column(GENERAL, ALIASES, "answers")),)

    @property
    def example(self) -> Example:
        opening, closing = (self.answer_tags or [("<answer>", "</answer>")])[0]
        return Example(
            row={self.columns[0].name: [_RIGHT, "Northwind Traders Inc."]},
            right=_RIGHT,
            wrong=_WRONG,
            question="Which company sent this invoice?",
            forms=(opening + "{}" + closing,),
            lazy={"many candidates": [f"{_WRONG} or {_RIGHT}"], "common letters": ["the rate in the toner"]},
        )

    def reference(self, row: Row) -> tuple[str, ...]:
        with loading:
            from ._engines.qa.aliases import aliases_in

        return aliases_in(self.columns[0].value_in(row), _MAX_CHARS)

    def describe(self, reference: tuple[str, ...]) -> tuple[str, str]:
        return self._logged_gold(reference), "text"

    def _logged_gold(self, reference: tuple[str, ...]) -> str:
        return " | ".join(reference)

    def grade(self, reply: Reply, reference: tuple[str, ...]) -> Verdict:
        with loading:
            from ._engines.text_similarity import similarity
            from ._reading.marked import answer_block, marked_answer

        if any("\\boxed" in variant for variant in reference):  # the page has a box of its own
            marked = answer_block(reply.final, self.answer_tags)
        else:
            marked = marked_answer(reply, self.answer_tags)
        answer, gold = reply.final if marked is None else marked, self._logged_gold(reference)
        if not answer or len(answer) > _MAX_CHARS:
            return all_or_nothing("too_large" if answer else "no_answer", None, gold)
        value = similarity(answer, reference)
        if 0 < value < 1 and value >= self.threshold:
            return Verdict(value, "partial", answer, gold, correct=False)
        return all_or_nothing("correct" if value == 1 else "wrong", answer, gold)


_TEXT_SIMILARITY = TextSimilarity()


@ready(_TEXT_SIMILARITY)
def text_similarity_reward(
    completions: Sequence[Completion], solution: Sequence[object] | None = None, **kwargs: Any
) -> list[float | None]:
    r"""Reward text that is close to the gold, by DocVQA's metric ANLS (average normalised Levenshtein similarity).

    The value is `1 - edit distance / longer length` for the nearest variant, ignoring case and repeated white space.
    Below 0.5 it becomes 0. A gold that is only a number must be matched in value.

    Args:
        completions: The replies, as strings or lists of messages. The answer is the last `<answer>` block or
            `\boxed{}`, or else all the text after the reasoning.
        solution: For each reply, a text or a list of accepted variants. The column may also be named `answers`.
        **kwargs: The data set's other columns, and any option of `get_text_similarity_reward`.

    Returns:
        A value from 0 to 1 for each reply, or `None` where the gold has no text.

    >>> text_similarity_reward(["INVOICE 17", "invoice 71", "1998"], solution=["Invoice 17", "Invoice 17", "1990"])
    [1.0, 0.8, 0.0]
    """
    return _TEXT_SIMILARITY(completions, solution=solution, **kwargs)


@factory
def get_text_similarity_reward(
    threshold: float = 0.5,
    *,
    column: str | None = None,
    answer_tags: Sequence[str | Sequence[str]] | None = None,
    name: str | None = None,
) -> TextSimilarity:
    """Build a reward for text that is close to the gold: 1 minus the normalised edit distance (ANLS).

    Args:
        threshold: A similarity below this scores 0. At 0, any text with common letters earns something.
        column: The column of the gold, which is a text or a list of accepted variants.
        answer_tags: Names or `(opening, closing)` pairs that mark the answer, in place of `<answer>`.
        name: What the trainer's logs call this reward.

    Returns:
        A reward function like `text_similarity_reward`, with values from 0 to 1.

    >>> get_text_similarity_reward(0.9, column="text")(["Hello world", "Hallo Welt"], text=["hello world"] * 2)
    [1.0, 0.0]
    """
    return TextSimilarity(**locals())
