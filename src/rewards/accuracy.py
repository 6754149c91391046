"""Rewards for a right maths answer."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

from ._core.abilities import ChecksReferences, DescribesReferences, HasLayouts, Votes
from ._core.batch import Batch, LogExtra, Relabelled
from ._core.columns import GENERAL, GOLD, Column
from ._core.errors import ForeignReference, NotApplicable
from ._core.examples import Example, Finding, Layout
from ._core.grader import Grader
from ._core.options import ANSWER_TAGS, Must, Positive, Texts
from ._core.ready import factory, ready
from ._core.references import is_for_another
from ._core.rows import references_of, refusal
from ._core.verdict import Verdict, with_reward
from ._engines.math.example import EXAMPLE
from ._reading.marks import Pairs
from ._reading.messages import Completion
from ._reading.reply import Reply
from ._runtime.loading import loading

DEFAULT_TIMEOUT = 2.0
_ANSWER = (("<answer>", "</answer>"),)


@dataclass(frozen=True)
class Accuracy(Grader, ChecksReferences, DescribesReferences, HasLayouts, Votes):
    """The grader of maths answers. `get_accuracy_reward` explains its options."""

    column: str | None = None
    rel_tol: Annotated[float, Must("a fraction from 0 to below 1. For 1%, pass 0.01", ge=0, lt=1)] | None = None
    require_box: bool = False
    gold_lists: Literal["any", "all"] | None = None
    reasoning_delimiters: Texts | None = None
    timeout: Positive = DEFAULT_TIMEOUT
    answer_tags: Pairs | None = field(default=None, metadata=ANSWER_TAGS)

    reasons = ("correct", "wrong", "no_answer", "withdrawn", "restated", "unreadable_answer", "too_large", "timeout")
    needs_reasoning = False

    @functools.cached_property
    def columns(self) -> Sequence[Column]:
        return (Column(self.column or GOLD),)

    @property
    def _positional(self) -> Sequence[str]:
        return "completions", self.columns[0].name

    @property
    def _default_name(self) -> str:
        return "reasoning_accuracy_reward" if self.reasoning_delimiters else "accuracy_reward"

    @property
    def example(self) -> Example:
        return EXAMPLE._replace(row={self._positional[1]: EXAMPLE.right})

    @property
    def layouts(self) -> Sequence[Layout]:
        ends = [f"\n{end}\n" for end in self.reasoning_delimiters or ()]
        tags = [("", ""), *(self.answer_tags or ())]
        return [Layout("", end + one, other) for end in ends or ["\n"] for one, other in tags if ends or one]

    def references(self, batch: Batch) -> list[Any]:
        """Return, for each row, the first readable gold in its columns."""
        with loading:
            from ._engines.math.gold import read_gold  # takes a tenth of a second, so not in `import rewards`

        first, *others = self._stored(batch)
        golds: list[Any] = [read_gold(value, self.gold_lists) for value in first]
        for at, gold in enumerate(golds):
            if gold.fault:
                tries = [gold, *(read_gold(column[at], self.gold_lists) for column in others)]
                gold = min(tries, key=lambda gold: (bool(gold.fault), gold.is_missing))
                golds[at] = self._fault(gold.fault, gold.is_foreign, batch, at) if gold.fault else gold
        return golds

    def _stored(self, batch: Batch) -> list[list[Any]]:
        return list(batch.present(self.columns[0]).values()) or [[None] * len(batch)]

    def _fault(self, fault: str, is_foreign: bool, batch: Batch, at: int) -> ValueError:
        """A data set of another family may keep a worked solution beside its own reference. That is no fault."""
        if is_for_another(batch, at, apart_from=Column(GENERAL, *self.columns)):
            return NotApplicable(f"unreadable: {fault}")
        return (ForeignReference if is_foreign else ValueError)(f"unreadable: {fault}")

    def verdicts(self, batch: Batch) -> list[Verdict]:
        with loading:
            from ._engines.math import grade

        golds = references_of(self, batch)
        after_reasoning = self.needs_reasoning or bool(self.reasoning_delimiters)
        rules = grade.Rules(self.rel_tol or 0.0, self.require_box, self.answer_tags, after_reasoning, self.timeout)
        usable = [None if isinstance(gold, ValueError) else gold for gold in golds]
        verdicts = grade.grade_batch(self._replies(batch), usable, rules, batch.question)
        return [
            Verdict(None, refusal(self, gold), verdict.answer) if isinstance(gold, ValueError) else verdict
            for gold, verdict in zip(golds, verdicts, strict=True)
        ]

    def _replies(self, batch: Batch) -> list[Reply]:
        return batch.replies_after(self.reasoning_delimiters) if self.reasoning_delimiters else batch.replies

    def log_columns(self, batch: Batch, verdicts: Sequence[Verdict]) -> Mapping[str, Sequence[object]]:
        stored = zip(*self._stored(batch), strict=True)
        used = [cells[0] if len(cells) == 1 else self._readable(cells) for cells in stored]
        return {"solution": used, **super().log_columns(batch, verdicts)}

    def _readable(self, cells: Sequence[object]) -> object:
        from ._engines.math.gold import read_gold

        return next((cell for cell in cells if not read_gold(cell, self.gold_lists).fault), cells[0])

    def vote_keys(self, batch: Batch, verdicts: Sequence[Verdict]) -> list[str]:
        with loading:
            from ._engines.math.ballot import ballot

        spelt = {answer: ballot(answer) for answer in {verdict.answer for verdict in verdicts} if answer}
        return [spelt.get(verdict.answer or "", "") for verdict in verdicts]

    def describe(self, reference: Any) -> tuple[str, str]:
        return " | ".join(reference.forms), reference.kind

    def check_references(self, batch: Batch, findings: Sequence[Finding]) -> Sequence[Finding]:
        """Answer each row with its own gold, which must be accepted."""
        ends = "".join(self.reasoning_delimiters or ["</think>"])
        answers = ["" if isinstance(gold, ValueError) else gold.forms[0] for gold in self.references(batch)]
        opening, closing = (self.answer_tags or _ANSWER)[0]
        texts = [ends + opening + EXAMPLE.given(answer) + closing for answer in answers]
        verdicts = self.verdicts(batch.replace(completions=texts, prompts=None, problem=None, question=None))
        fault = f"{self.__name__} does not pay it for itself"
        return [
            finding._replace(fault=fault) if verdict.reward == 0 else finding
            for finding, verdict in zip(findings, verdicts, strict=True)
        ]


class AfterReasoning(Accuracy):
    _default_name = "reasoning_accuracy_reward"
    needs_reasoning = True


class Correctness(Accuracy):
    """The GSM8K tutorials' reward, which reads nothing but the last answer block."""

    range = (0.0, 2.0)
    _default_name = "correctness_reward"
    layouts = (Layout("", "\n<answer>", "</answer>"),)

    @functools.cached_property
    def columns(self) -> Sequence[Column]:
        return (Column(self.column or "answer|solution"),)

    def _replies(self, batch: Batch) -> list[Reply]:
        # Commas stay in the block: `1,2` is not 12.
        opening, closing = (tags := self.answer_tags or _ANSWER)[0]
        return [
            Reply(opening + _last_block(reply.final, tags) + closing) if reply.finished else reply
            for reply in super()._replies(batch)
        ]

    def verdicts(self, batch: Batch) -> list[Verdict]:
        return [with_reward(v, v.reward and 2 * v.reward) for v in super().verdicts(batch)]


ACCURACY = Accuracy()
_AFTER_REASONING = AfterReasoning()
_CORRECTNESS = Correctness()


@ready(ACCURACY)
def accuracy_reward(
    completions: Sequence[Completion],
    solution: Sequence[object] | None = None,
    log_extra: LogExtra | None = None,
    **kwargs: Any,
) -> list[float | None]:
    r"""1.0 for a right answer, 0.0 for anything else, and `None` where the gold is unreadable.

    The gold is the `solution` column, or `answer` where that has none. `grade` tells why a row scored as it did.

    >>> accuracy_reward([r"So it is \boxed{\sqrt{12}}.", r"\boxed{2}"], solution=[r"2\sqrt{3}"] * 2)
    [1.0, 0.0]
    """
    under_trls_names = log_extra and Relabelled(log_extra, "accuracy_reward/", "")
    return ACCURACY(completions, solution=solution, log_extra=under_trls_names, **kwargs)


@ready(_AFTER_REASONING)
def reasoning_accuracy_reward(
    completions: Sequence[Completion],
    solution: Sequence[object] | None = None,
    reasoning_delimiters: Sequence[str] | None = None,
    log_extra: LogExtra | None = None,
    **kwargs: Any,
) -> list[float | None]:
    r"""`accuracy_reward` for what follows the reasoning, or the last delimiter; 0.0 if that never comes.

    >>> reasoning_accuracy_reward([r"<think>3*4</think> \boxed{12}", r"<think>\boxed{12}"], solution=[12, 12])
    [1.0, 0.0]
    """
    keywords = {"solution": solution, "reasoning_delimiters": reasoning_delimiters, "log_extra": log_extra}
    return _AFTER_REASONING(completions, **keywords, **kwargs)


@ready(_CORRECTNESS)
def correctness_reward(
    completions: Sequence[Completion], answer: Sequence[object] | None = None, **kwargs: Any
) -> list[float | None]:
    """The GSM8K tutorials' reward: 2.0 if the last `<answer>` block equals the gold in value, else 0.0.

    >>> correctness_reward(["<answer>72.0</answer>", "It is 72."], answer=["#### 72", "#### 72"])
    [2.0, 0.0]
    """
    return _CORRECTNESS(completions, answer=answer, **kwargs)


@factory
def get_accuracy_reward(
    *,
    column: str | None = None,
    rel_tol: float | None = None,
    require_box: bool = False,
    gold_lists: Literal["any", "all"] | None = None,
    reasoning_delimiters: Sequence[str] | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    answer_tags: Sequence[str | Sequence[str]] | None = None,
    name: str | None = None,
) -> Accuracy:
    r"""`accuracy_reward`, configured.

    Args:
        column: Where the gold is. By default `solution`, or `answer` where that has none.
        rel_tol: Also accept a number within this fraction of the gold.
        require_box: Take only a box or an answer block: no statement such as `Answer: 33`, and no bare reply.
        gold_lists: Whether a gold that is a list of several needs `"any"` or `"all"` of them.
        reasoning_delimiters: Grade only what follows the last of these, as `reasoning_accuracy_reward` does.
        timeout: Seconds for one answer that needs computer algebra.
        answer_tags: Names or `(opening, closing)` pairs that mark an answer, in place of `<answer>` and its like.
        name: What the trainer's logs call this reward.

    >>> get_accuracy_reward(column="target", rel_tol=0.01)([r"\boxed{9.8}"], target=["9.81"])
    [1.0]
    """
    return Accuracy(**locals())


def grade(
    completion: Completion,
    gold: object,
    *,
    question: object = None,
    rel_tol: float | None = None,
    require_box: bool = False,
    gold_lists: Literal["any", "all"] | None = None,
    reasoning_delimiters: Sequence[str] | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    answer_tags: Sequence[str | Sequence[str]] | None = None,
) -> Verdict:
    r"""Grade one completion and say why. `question` is its prompt, plain or chat.

    The options are those of `get_accuracy_reward`.

    >>> grade(r"It is \boxed{3} or \boxed{4}.", "4")
    Verdict(reward=0.0, reason='wrong', answer='3, 4', gold='4')
    """
    options = {name: value for name, value in locals().items() if name in ACCURACY._option_names}
    return Accuracy(**options).verdicts(Batch([completion], solution=[gold], prompts=[question]))[0]


def extract_answer(text: str) -> str:
    """The last `<answer>` block without `$`, commas and outer spaces, or `""` if there is none.

    >>> extract_answer("<answer> $1,250 </answer>")
    '1250'
    """
    return _last_block(text).replace("$", "").replace(",", "").strip()


def _last_block(text: str, tags: Pairs = _ANSWER) -> str:
    with loading:
        from ._reading.answers.blocks import last_block

    span = last_block(text, 0, tags, may_be_blank=True)
    return text[span[1] : span[2]] if span else ""
