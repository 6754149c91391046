"""A reward for keeping to one language."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ._core.abilities import DescribesReferences, Shaping
from ._core.columns import QUESTION, Column, Row
from ._core.examples import Example
from ._core.grader import Grader
from ._core.ready import factory, ready
from ._core.verdict import Verdict
from ._reading.marks import marks_in, without_end_tokens
from ._reading.messages import Completion, user_texts
from ._reading.reply import Reply
from ._reading.turn import Turn
from ._runtime.loading import loading

MAX_CHARS = 400_000
_QUESTION = "Pourquoi le ciel est-il bleu pendant la journée ?"


@dataclass(frozen=True)
class Language(Grader, DescribesReferences, Shaping):
    """The grader of language consistency. `get_language_reward` explains its options."""

    language: str | None = None
    column: str | None = None

    reasons = ("consistent", "mixed", "other_language", "too_short", "loop", "no_words", "too_long")
    _bad_reference = "unknown_language"

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.language is not None and _code_of(self.language) is None:
            raise ValueError(
                f"`language` must be a code such as 'fr' or a name such as 'French', not {self.language!r}."
            )

    @functools.cached_property
    def columns(self) -> Sequence[Column]:
        return () if self.language else (Column(self.column or Column("prompt", "prompts", QUESTION)),)

    @property
    def example(self) -> Example | None:
        """In French, since all else that `probe` writes is in English."""
        if self.language:
            return None
        english = "The sky is blue because the air scatters blue light much more than it scatters red light."
        return Example(
            row={self.columns[0].name: _QUESTION},
            right="Le ciel est bleu parce que l'air diffuse bien davantage la lumière bleue que la lumière rouge.",
            wrong=english,
            question=_QUESTION,
            lazy={
                "another language in a fence": [f"```\n{english}\n```", f"${english}$"],
                "another language in scraps": [english.replace(" ", ". ")],
                "no words": ["42"],
            },
        )

    def reference(self, row: Row) -> str:
        with loading:
            from ._engines.language.share import language_of_prompt

        cell = self.language or self.columns[0].value_in(row)
        if (self.language or self.column) and isinstance(cell, str) and (code := _code_of(cell)):
            return code
        for text in reversed(user_texts(cell)):
            if code := language_of_prompt(text[:MAX_CHARS]):
                return code
        raise ValueError("its prompt has too few words to tell a language by; fix one with `language=`")

    def describe(self, reference: str) -> tuple[str, str]:
        return reference, f"language {reference}"

    def grade(self, reply: Reply, reference: str) -> Verdict:
        with loading:
            from ._engines.language.share import share_in

        turns = reply.messages_as_turns
        if sum(len(turn.text) for turn in turns) > MAX_CHARS:
            return Verdict(0.0, "too_long", gold=reference)
        return share_in(reference, "\n".join(map(_without_marks, turns)))


def _without_marks(turn: Turn) -> str:
    """All of a message counts, or a policy could reason in any language before its opening mark or in forged tags."""
    text = without_end_tokens(turn.text)
    edges = [0, *(edge for mark in marks_in(text) for edge in (mark.start, mark.end)), len(text)]
    return "\n".join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))


def _code_of(name: str) -> str | None:
    with loading:
        from ._engines.language.detect import code_of

    return code_of(name) if len(name) < 30 else None


_LANGUAGE = Language()


@factory
def get_language_reward(language: str | None = None, *, column: str | None = None, name: str | None = None) -> Language:
    """Build a reward that scores the fraction of a completion's words that are in the expected language.

    By default, that is the language of the prompt. The reward needs the `language` extra.

    Args:
        language: One language for every row, as an ISO 639-1 code or an English name.
        column: The column that gives each row's language, as a code, a name, or a text in that language.
        name: The name of this reward in the trainer's logs.

    Returns:
        A reward function that is called like `language_reward`, and scores each completion from 0 to 1.

    >>> get_language_reward("zh")(["我们需要两个苹果。", "We need two apples."])
    [1.0, 0.0]
    """
    return Language(**locals())


@ready(_LANGUAGE)
def language_reward(completions: Sequence[Completion], **kwargs: Any) -> list[float | None]:
    """Score the fraction of each completion's words that are in the language of its prompt.

    The reasoning counts, but formulas and code do not. A word or two, or a phrase in a loop, scores less than 1. This
    is the language consistency reward of DeepSeek-R1 (arXiv:2501.12948). It needs the `language` extra.

    Args:
        completions: The completions, each a string or a list of chat messages.
        **kwargs: The data set's columns, and `prompts`, from which the language is detected.

    Returns:
        A score from 0 to 1 for each completion, or `None` if the prompt has too few words to tell its language.

    >>> reply = "<think>我们需要两个苹果。</think>We need two apples."
    >>> language_reward([reply], prompts=["How many apples do we need?"])
    [0.5]
    """
    return _LANGUAGE(completions, **kwargs)
