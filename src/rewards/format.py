"""Rewards for the format of a completion. They count or find tags, so a long reply cannot make a pattern backtrack."""

import functools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice, pairwise, permutations
from typing import Any

from ._core.abilities import HasLayouts
from ._core.batch import Batch
from ._core.errors import warn_once
from ._core.examples import Layout
from ._core.logs import log_reasons, log_table
from ._core.measure import Measure
from ._core.options import as_pairs, preset
from ._core.ready import factory, ready
from ._core.verdict import Verdict
from ._reading.fences import last_program
from ._reading.layouts import texts_for_a_format
from ._reading.marks import PAIRS, THINK_CLOSE, THINK_OPEN, Pairs
from ._reading.messages import Completion

_THINK_AND_ANSWER = ((THINK_OPEN, THINK_CLOSE), ("<answer>", "</answer>"))
_COUNTED_TAGS = ("<think>\n", "\n</think>\n", "\n<answer>\n", "\n</answer>")
_BLOCK_FAULTS = ("missing_tag", "repeated_tag", "wrong_order", "text_outside_tags")
_FULL_STEPS = 3
_STEP_WORDS = r"(?:Step \d+:|First,|Second,|Next,|Finally,)"
_LIST_MARK = r"(?:\d++\.(?!\d)|-(?![-\d])|\*(?!\*))"
_SAYS_SOMETHING = rf"(?!{_STEP_WORDS}|\d++\.(?!\d))[^\W_]"
_STEP = re.compile(
    rf"{_STEP_WORDS}(?=[\W_]*+{_SAYS_SOMETHING})"
    rf"|\n[ \t]*+{_LIST_MARK}(?=(?:[^\w\n]|_)*+(?:{_STEP_WORDS}[\W_]*+)?{_SAYS_SOMETHING})"
)


def _faults_in(text: str, tags: Pairs) -> Iterator[tuple[str, str]]:
    """Yield each way in which a text breaks a format, as a reason and the tag at fault.

    The format is one block of each of `tags`, in order, with only whitespace outside them. If the first block is
    reasoning, it may mention any tag except its own closing tag.
    """
    opening, closing = tags[0]
    if opening.lower() in PAIRS and 0 <= (start := text.find(opening)) < (end := text.find(closing)):
        text = text[: start + len(opening)] + text[end:]
    places: dict[str, int] = {}
    for mark in chain.from_iterable(tags):
        places[mark] = text.find(mark)
        if places[mark] < 0:
            yield "missing_tag", mark
    for mark, place in places.items():
        if text.find(mark, place + 1) >= 0:
            yield "repeated_tag", mark
    for mark, later in pairwise(places):
        if places[later] < places[mark]:
            yield "wrong_order", later
    at = 0
    for opening, closing in tags:
        if text[at : places[opening]].strip():
            yield "text_outside_tags", f"before {opening}"
        at = places[closing] + len(closing)
    if text[at:].strip():
        yield "text_outside_tags", f"after {closing}"


def _has_blocks(text: str, tags: Pairs) -> bool:
    """Whether a text has no fault. The last tag is looked for first, which quickly rejects a reply that was cut off."""
    return text.rfind(tags[-1][1]) >= 0 and not any(_faults_in(text, tags))


class _Tagged(Measure, HasLayouts):
    """A reward for blocks in tags, which logs why a reply lacks the format. A subclass defines `_share`."""

    tags: Pairs = _THINK_AND_ANSWER
    reward = 1.0
    """The score of a reply that has the whole format."""
    prefilled = False
    """Whether the chat template writes the first opening tag, so that the completion lacks it."""
    _faults: Sequence[str] = _BLOCK_FAULTS
    """The reasons that it can log. The last is for a reply that shows none of the others."""

    def _share(self, text: str) -> float:
        """Return how much of the format a text has, from 0 to 1."""
        raise NotImplementedError

    @property
    def range(self) -> tuple[float, float]:
        return min(0.0, self.reward), max(0.0, self.reward)

    @property
    def layouts(self) -> Sequence[Layout]:
        """The reasoning is in the first block and the answer is in the last. Each tag is on its own line."""
        middle = "".join(f"\n{closing}\n{opening}\n" for (_, closing), (opening, _) in pairwise(self.tags))
        return [Layout("" if self.prefilled else f"{self.tags[0][0]}\n", middle or "\n", f"\n{self.tags[-1][1]}")]

    def measure(self, batch: Batch) -> list[float]:
        return [self.reward * max(map(self._share, texts)) for texts in self._texts(batch)]

    def _texts(self, batch: Batch) -> list[list[str]]:
        """Return, for each row, the texts of which one must have the format."""
        prefill = self.tags[0][0] if self.prefilled else ""
        return [texts_for_a_format(reply, prefill) for reply in batch.replies]

    def _explain(self, text: str) -> tuple[str, str]:
        found = (fault for fault in _faults_in(text, self.tags) if fault[0] in self._faults)
        return next(found, (self._faults[-1], ""))

    def _rewards(self, batch: Batch) -> list[float | None]:
        if batch.log_extra or batch.log_metric:
            return [verdict.reward for verdict in self.score(batch)]
        return super()._rewards(batch)

    def _log(self, batch: Batch, verdicts: Sequence[Verdict]) -> None:
        if not (batch.log_extra or batch.log_metric):
            return
        found = [
            ("well_formed", "") if verdict.reward == self.reward else self._explain(texts[-1])
            for verdict, texts in zip(verdicts, self._texts(batch), strict=True)
        ]
        explained = [Verdict(None, reason) for reason, _ in found]
        if batch.log_extra:
            log_table(batch.log_extra, self.__name__, {"detail": [detail for _, detail in found]}, explained)
        if batch.log_metric:
            log_reasons(batch.log_metric, self.__name__, ("well_formed", *self._faults), explained)


@dataclass(frozen=True)
class ThinkFormat(_Tagged):
    prefilled: bool = False

    tags = _THINK_AND_ANSWER[:1]

    @property
    def _default_name(self) -> str:
        return "prefilled_think_format_reward" if self.prefilled else "think_format_reward"

    @property
    def layouts(self) -> Sequence[Layout]:
        return [Layout("" if self.prefilled else "<think>\n", "\n</think>\n")]

    def _share(self, text: str) -> float:
        return text.startswith(THINK_OPEN) and text.count(THINK_CLOSE) == 1 and text.find(THINK_OPEN, 1) < 0

    def _explain(self, text: str) -> tuple[str, str]:
        if THINK_CLOSE in text and text.count(THINK_OPEN) > 1:  # here, even the reasoning may not mention the tag
            return "repeated_tag", THINK_OPEN
        return super()._explain(text)

    def measure(self, batch: Batch) -> list[float]:
        rows = self._texts(batch)
        scores = [float(any(map(self._share, texts))) for texts in rows]
        if not any(scores) and batch.trainer is None and _only_closes([texts[0] for texts in rows]):
            warn_once(
                "prefilled think",
                "Completions close </think> without opening it, so think_format_reward is 0 for the whole batch. If "
                "the chat template opens <think> in the prompt, use prefilled_think_format_reward.",
            )
        return scores


def _only_closes(texts: list[str]) -> bool:
    """Whether no completion opens `<think>`, yet most close it. Those that do not may have been cut off."""
    return not any(THINK_OPEN in text for text in texts) and 2 * sum(THINK_CLOSE in text for text in texts) > len(texts)


_THINK, _PREFILLED = ThinkFormat(), preset(ThinkFormat, prefilled=True)


@ready(_THINK)
def think_format_reward(completions: Sequence[Completion], **kwargs: Any) -> list[float | None]:
    """Score whether each completion starts with its only `<think>` tag, and closes it once.

    A prompt that ends in `<think>` supplies the opening tag. Only TRL's trainers reveal whether a chat template ends
    that way. With such a template in another trainer, use `prefilled_think_format_reward`.

    Args:
        completions: The completions, each a string or a list of chat messages.
        **kwargs: The trainer's other arguments, such as `prompts`. No column of the data set is needed.

    Returns:
        For each completion, 1.0 if it has the format and 0.0 if not.

    >>> think_format_reward(["<think>3*4</think>12", "<think>3*4"])
    [1.0, 0.0]
    """
    return _THINK(completions, **kwargs)


@ready(_PREFILLED)
def prefilled_think_format_reward(completions: Sequence[Completion], **kwargs: Any) -> list[float | None]:
    """Score whether each completion closes, exactly once, a `<think>` block that the chat template opened.

    Args:
        completions: The completions, each a string or a list of chat messages.
        **kwargs: The trainer's other arguments, such as `prompts`. No column of the data set is needed.

    Returns:
        For each completion, 1.0 if it has the format and 0.0 if not.

    >>> prefilled_think_format_reward(["3*4</think>12", "3*4"])
    [1.0, 0.0]
    """
    return _PREFILLED(completions, **kwargs)


@factory
def get_think_format_reward(prefilled: bool = False, *, name: str | None = None) -> ThinkFormat:
    """Build a reward that scores whether a completion starts with its only `<think>` tag, and closes it once.

    Args:
        prefilled: The chat template writes `<think>` in the prompt, so the completion need only close it.
        name: The name of this reward in the trainer's logs.

    Returns:
        A reward function that gives each completion 1.0 if it has the format and 0.0 if not.

    >>> get_think_format_reward(prefilled=True)(["3*4</think>12", "3*4"])
    [1.0, 0.0]
    """
    return ThinkFormat(**locals())


class Format(_Tagged):
    _faults: Sequence[str] = (*_BLOCK_FAULTS, "tag_not_on_own_line")

    def _share(self, text: str) -> float:
        return _answer_block(text) is not None


@ready(_FORMAT := Format())
def format_reward(completions: Sequence[Completion], **kwargs: Any) -> list[float | None]:
    r"""Score whether each completion is one `<think>` block followed by one `<answer>` block, as in open-r1.

    Each tag must be on a line of its own, and only whitespace may be outside the blocks.

    Args:
        completions: The completions, each a string or a list of chat messages.
        **kwargs: The trainer's other arguments, such as `prompts`. No column of the data set is needed.

    Returns:
        For each completion, 1.0 if it has the format and 0.0 if not.

    >>> format_reward(["<think>\n3*4\n</think>\n<answer>\n12\n</answer>", "<think>3*4</think><answer>12</answer>"])
    [1.0, 0.0]
    """
    return _FORMAT(completions, **kwargs)


def _answer_block(text: str) -> str | None:
    """Return the content of the answer block, or `None` if the text is not in open-r1's format."""
    if not _has_blocks(text, _THINK_AND_ANSWER):
        return None
    reasoning, _, rest = text.partition("\n</think>")
    gap, _, rest = rest.partition("<answer>\n")
    answer, closing, _ = rest.partition("\n</answer>")
    return answer if reasoning.lstrip().startswith("<think>\n") and "\n" in gap and closing else None


@dataclass(frozen=True)
class TagFormat(_Tagged):
    tags: Pairs = field(metadata={"read": functools.partial(as_pairs, "tags")})
    reward: float = 1.0
    partial: bool = False
    prefilled: bool = False

    _default_name = "format_reward"

    def __post_init__(self) -> None:
        super().__post_init__()
        for inner, outer in permutations(chain.from_iterable(self.tags), 2):
            if inner in outer:
                raise ValueError(
                    f"In `tags`, {inner!r} is part of {outer!r}, so they cannot be told apart. Change one."
                )

    def _share(self, text: str) -> float:
        if self.partial:
            return sum(text.count(mark) == 1 for pair in self.tags for mark in pair) / (2 * len(self.tags))
        return _has_blocks(text, self.tags)

    def _explain(self, text: str) -> tuple[str, str]:
        reason, detail = super()._explain(text)
        return ("repeated_tag", "") if self.partial and reason not in _BLOCK_FAULTS[:2] else (reason, detail)


@factory
def get_format_reward(
    tags: Sequence[str | Sequence[str]],
    reward: float = 1.0,
    *,
    partial: bool = False,
    prefilled: bool = False,
    name: str | None = None,
) -> TagFormat:
    """Build a reward for a format of your own: one block of each tag, in order, with only whitespace outside them.

    Args:
        tags: Tag names, or `(opening, closing)` pairs. No tag may be part of another.
        reward: The score of a completion that has the whole format.
        partial: Give an equal share of `reward` for each opening or closing tag that occurs exactly once, anywhere.
        prefilled: The chat template writes the first opening tag, so the completion lacks it.
        name: The name of this reward in the trainer's logs.

    Returns:
        A reward function that gives each completion `reward` if it has the format. Otherwise it gives 0.0, or the
        shares if `partial` is set.

    >>> get_format_reward(["plan", "answer"], reward=0.5)(["<plan>add</plan> <answer>7</answer>", "7"])
    [0.5, 0.0]
    >>> get_format_reward(["plan", ("[[", "]]")], partial=True)(["<plan>add</plan> [[7"])
    [0.75]
    """
    return TagFormat(**locals())


class ReasoningFormat(_Tagged):
    tags = as_pairs("tags", ("reasoning", "answer"))
    reward = 0.5
    _faults = ("missing_tag", "wrong_order", "text_outside_tags")

    def _share(self, text: str) -> float:
        _, _, rest = text.partition("<reasoning>")
        joint = re.search(r"</reasoning>\s*+<answer>", rest)
        return joint is not None and rest.find("</answer>", joint.end()) >= 0


@ready(_REASONING_FORMAT := ReasoningFormat())
def reasoning_format_reward(completions: Sequence[Completion], **kwargs: Any) -> list[float | None]:
    """Score whether a `<reasoning>` block is followed by an `<answer>` block, as in the GSM8K tutorials.

    Text before and after the two blocks is allowed.

    Args:
        completions: The completions, each a string or a list of chat messages.
        **kwargs: The trainer's other arguments, such as `prompts`. No column of the data set is needed.

    Returns:
        For each completion, 0.5 if it has the format and 0.0 if not.

    >>> reasoning_format_reward(["Sure. <reasoning>3*4</reasoning> <answer>12</answer>", "<answer>12</answer>"])
    [0.5, 0.0]
    """
    return _REASONING_FORMAT(completions, **kwargs)


class TagCount(_Tagged):
    _faults = ("missing_tag", "repeated_tag", "tag_not_on_own_line")

    def _share(self, text: str) -> float:
        return 0.25 * sum(text.count(tag) == 1 for tag in _COUNTED_TAGS)


@ready(_TAG_COUNT := TagCount())
def tag_count_reward(completions: Sequence[Completion], **kwargs: Any) -> list[float | None]:
    r"""Give partial credit for the tags `<think>`, `</think>`, `<answer>` and `</answer>`, as in open-r1.

    Args:
        completions: The completions, each a string or a list of chat messages.
        **kwargs: The trainer's other arguments, such as `prompts`. No column of the data set is needed.

    Returns:
        For each completion, 0.25 for each of the four tags that occurs exactly once on a line of its own.

    >>> tag_count_reward(["<think>\n3*4\n</think>\n12"])
    [0.5]
    """
    return _TAG_COUNT(completions, **kwargs)


class ReasoningSteps(Measure):
    def measure(self, batch: Batch) -> list[float]:
        texts = ("\n".join(["", *(turn.text for turn in reply.messages_as_turns)]) for reply in batch.replies)
        return [len(list(islice(_STEP.finditer(text), _FULL_STEPS))) / _FULL_STEPS for text in texts]


@ready(_STEPS := ReasoningSteps())
def reasoning_steps_reward(completions: Sequence[Completion], **kwargs: Any) -> list[float | None]:
    r"""Score whether each completion is laid out in three or more steps, as in open-r1.

    A step starts with `Step N:`, a list marker, `First,`, `Second,`, `Next,` or `Finally,`. A step with no word or
    number in it does not count.

    Args:
        completions: The completions, each a string or a list of chat messages.
        **kwargs: The trainer's other arguments, such as `prompts`. No column of the data set is needed.

    Returns:
        For each completion, `min(1, steps / 3)`.

    >>> reasoning_steps_reward(["1. Add.\n2. Halve.\n3. Check.", "3.14 is enough."])
    [1.0, 0.0]
    """
    return _STEPS(completions, **kwargs)


@dataclass(frozen=True)
class CodeFormat(_Tagged):
    language: str = "python"

    _faults = (*_BLOCK_FAULTS, "no_code", "tag_not_on_own_line")

    def _explain(self, text: str) -> tuple[str, str]:
        return super()._explain(text) if _answer_block(text) is None else ("no_code", "")

    @property
    def layouts(self) -> Sequence[Layout]:
        (layout,) = super().layouts
        return [layout._replace(middle=f"{layout.middle}```{self.language}\npass\n```\n")]

    def measure(self, batch: Batch) -> list[float]:
        stated = batch.column("language") if batch.is_column(batch.keywords.get("language")) else None
        languages = [
            name if isinstance(name, str) and name else self.language for name in stated or [None] * len(batch)
        ]
        blocks = (_answer_block(texts[-1]) or "" for texts in self._texts(batch))
        return [float(program is not None) for program in map(last_program, blocks, languages)]


CODE_FORMAT = CodeFormat()


@factory
def get_code_format_reward(language: str = "python", *, name: str | None = None) -> CodeFormat:
    r"""Build a reward for one `<think>` block followed by one `<answer>` block that holds a code fence.

    Each tag must be on a line of its own, and only whitespace may be outside the blocks. The code is not run.

    Args:
        language: The language of the code fence. A `language` column in the data set overrides it.
        name: The name of this reward in the trainer's logs.

    Returns:
        A reward function that gives each completion 1.0 if it has the format and 0.0 if not.

    >>> get_code_format_reward()(["<think>\nx\n</think>\n<answer>\n```python\nprint(1)\n```\n</answer>"])
    [1.0]
    """
    return CodeFormat(**locals())
