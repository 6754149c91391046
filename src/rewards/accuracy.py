"""Correctness rewards for maths: compare the final answer of a completion with the gold answer."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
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
    accept_unevaluated: bool = False

    reasons = (
        *("correct", "wrong", "no_answer", "withdrawn", "restated", "unevaluated"),
        *("unreadable_answer", "too_large", "timeout"),
    )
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
        if not ends:
            return [Layout("", "\n" + opening, closing) for opening, closing in tags if opening]
        return [Layout("", end + opening, closing) for end in ends for opening, closing in tags]

    def references(self, batch: Batch) -> list[Any]:
        """Return, for each row, the first readable gold in its columns."""
        with loading:
            from ._engines.math.gold import phrase_in, read_gold  # late, to keep `import rewards` quick

        first, *others = self._stored(batch)
        golds: list[Any] = [read_gold(value, self.gold_lists) for value in first]
        for at, gold in enumerate(golds):
            if gold.fault:
                tries = [gold, *(read_gold(column[at], self.gold_lists) for column in others)]
                gold = min(tries, key=lambda gold: (bool(gold.fault), gold.is_missing))
                gold = phrase_in(batch.question(at), first[at]) or gold if gold.fault else gold
                golds[at] = self._fault(gold.fault, gold.is_foreign, batch, at) if gold.fault else gold
        return golds

    def _stored(self, batch: Batch) -> list[list[Any]]:
        """Return the cells of each gold column in the batch, or one column of `None` if it has no gold column."""
        return list(batch.present(self.columns[0]).values()) or [[None] * len(batch)]

    def _fault(self, fault: str, is_foreign: bool, batch: Batch, at: int) -> ValueError:
        """Return the error that stands for a row's unreadable gold.

        A row of another task, such as code, may keep a worked solution in the gold column as well as its own reference.
        Such a row is not applicable, which is not a fault in the data.
        """
        if is_for_another(batch, at, apart_from=Column(GENERAL, *self.columns)):
            return NotApplicable(f"unreadable: {fault}")
        return (ForeignReference if is_foreign else ValueError)(f"unreadable: {fault}")

    def verdicts(self, batch: Batch) -> list[Verdict]:
        with loading:
            from ._engines.math import grade

        golds = references_of(self, batch)
        after_reasoning = self.needs_reasoning or bool(self.reasoning_delimiters)
        rules = grade.Rules(
            self.rel_tol or 0.0,
            self.require_box,
            self.answer_tags,
            after_reasoning,
            self.timeout,
            self.accept_unevaluated,
        )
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
        """Return the first cell that holds a readable gold, or the first cell if none does."""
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
        """Submit each row's gold as its answer, and report those that score 0 or take too long to evaluate."""
        ends = "".join(self.reasoning_delimiters or ["</think>"])
        answers = ["" if isinstance(gold, ValueError) else gold.forms[0] for gold in self.references(batch)]
        opening, closing = (self.answer_tags or _ANSWER)[0]
        texts = [ends + opening + EXAMPLE.given(answer) + closing for answer in answers]
        unasked = batch.replace(completions=texts, prompts=None, problem=None, question=None)
        verdicts = replace(self, accept_unevaluated=True).verdicts(unasked)
        # An answer with other text makes the grader evaluate a gold such as an integral.
        tried = self.verdicts(unasked.replace(completions=[ends + opening + "0.123" + closing] * len(batch)))
        checked = list(findings)
        for at, (own, other) in enumerate(zip(verdicts, tried, strict=True)):
            if own.reward == 0:
                checked[at] = checked[at]._replace(fault=f"{self.__name__} does not accept it as its own answer")
            elif other.reason == "timeout":
                checked[at] = checked[at]._replace(fault=f"it cannot be evaluated in {self.timeout:g} s")
        return checked


class AfterReasoning(Accuracy):
    """The grader of `reasoning_accuracy_reward`: a reply scores 0 unless its reasoning is closed."""

    _default_name = "reasoning_accuracy_reward"
    needs_reasoning = True


class Correctness(Accuracy):
    """The grader of `correctness_reward`, from the GSM8K tutorials. It reads only the last answer block."""

    range = (0.0, 2.0)
    _default_name = "correctness_reward"
    layouts = (Layout("", "\n<answer>", "</answer>"),)

    @functools.cached_property
    def columns(self) -> Sequence[Column]:
        return (Column(self.column or "answer|solution"),)

    def _replies(self, batch: Batch) -> list[Reply]:
        # Unlike `extract_answer`, this keeps commas, so that `1,2` is not read as 12.
        opening, closing = (tags := self.answer_tags or _ANSWER)[0]
        return [
            Reply(opening + _last_block(reply.final, tags) + closing) if reply.finished else reply
            for reply in super()._replies(batch)
        ]

    def verdicts(self, batch: Batch) -> list[Verdict]:
        return [with_reward(v, None if v.reward is None else 2 * v.reward) for v in super().verdicts(batch)]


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
    r"""Score whether the final answer of each completion is mathematically equal to the gold answer.

    Use `get_accuracy_reward` to set options, and `grade` to see why a completion scored as it did.

    Args:
        completions: The completions, each a string or a list of chat messages.
        solution: The gold answer of each row. A row with no readable gold here uses the `answer` column.
        log_extra: The trainer's callback for logging extra columns.
        **kwargs: The data set's other columns, and `prompts`. The question can affect the score: an answer that only
            restates it scores 0.

    Returns:
        For each completion, 1.0 if its answer is correct, 0.0 if not, or `None` if the gold is unreadable.

    >>> accuracy_reward([r"So it is \boxed{\sqrt{12}}.", r"\boxed{2}"], solution=[r"2\sqrt{3}"] * 2)
    [1.0, 0.0]
    """
    under_trls_names = Relabelled(log_extra, "accuracy_reward/", "") if log_extra else None
    return ACCURACY(completions, solution=solution, log_extra=under_trls_names, **kwargs)


@ready(_AFTER_REASONING)
def reasoning_accuracy_reward(
    completions: Sequence[Completion],
    solution: Sequence[object] | None = None,
    reasoning_delimiters: Sequence[str] | None = None,
    log_extra: LogExtra | None = None,
    **kwargs: Any,
) -> list[float | None]:
    r"""Score whether the answer that follows the reasoning is mathematically equal to the gold answer.

    Args:
        completions: The completions, each a string or a list of chat messages.
        solution: The gold answer of each row. A row with no readable gold here uses the `answer` column.
        reasoning_delimiters: Strings that end the reasoning. Only the text after the last one is graded. By default,
            the usual closing marks, such as `</think>`, are recognised.
        log_extra: The trainer's callback for logging extra columns.
        **kwargs: The data set's other columns, and `prompts`.

    Returns:
        For each completion, 1.0 if its answer is correct, 0.0 if it is not or the reasoning is never closed, or
        `None` if the gold is unreadable.

    >>> reasoning_accuracy_reward([r"<think>3*4</think> \boxed{12}", r"<think>\boxed{12}"], solution=[12, 12])
    [1.0, 0.0]
    """
    keywords = {"solution": solution, "reasoning_delimiters": reasoning_delimiters, "log_extra": log_extra}
    return _AFTER_REASONING(completions, **keywords, **kwargs)


@ready(_CORRECTNESS)
def correctness_reward(
    completions: Sequence[Completion], answer: Sequence[object] | None = None, **kwargs: Any
) -> list[float | None]:
    """Score whether the last `<answer>` block equals the gold in value, on the scale of the GSM8K tutorials.

    Args:
        completions: The completions, each a string or a list of chat messages.
        answer: The gold answer of each row. A row with no readable gold here uses the `solution` column.
        **kwargs: The data set's other columns, and `prompts`.

    Returns:
        For each completion, 2.0 if the block is correct, 0.0 if it is wrong or missing, or `None` if the gold is
        unreadable.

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
    accept_unevaluated: bool = False,
    name: str | None = None,
) -> Accuracy:
    r"""Build a reward that scores whether a completion's final answer is mathematically equal to the gold answer.

    Args:
        column: The column that holds the gold. By default it is `solution`, or `answer` for a row with no gold there.
        rel_tol: Also accept a number within this fraction of the gold.
        require_box: Accept an answer only in `\boxed{}` or an answer block. A statement such as `Answer: 33`, or a
            reply that is just the answer, then scores 0.
        gold_lists: For a gold stored as a list of several values, whether the answer must give `"any"` or `"all"`.
        reasoning_delimiters: Strings that end the reasoning. Only the text after the last one is graded, and a
            completion with none of them scores 0.
        timeout: The time limit, in seconds, for one answer that needs computer algebra.
        answer_tags: Tag names or `(opening, closing)` pairs that mark an answer. They replace the default tags, such
            as `<answer>`.
        accept_unevaluated: Accept a calculation such as `17 \cdot 23` where the gold is a plain number, as TRL does.
        name: The name of this reward in the trainer's logs.

    Returns:
        A reward function that is called like `accuracy_reward`. For each completion it gives 1.0 if the answer is
        correct, 0.0 if not, or `None` if the gold is unreadable.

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
    accept_unevaluated: bool = False,
) -> Verdict:
    r"""Grade one completion against a gold maths answer, and give the reason for its score.

    Args:
        completion: A string or a list of chat messages.
        gold: The gold answer, or a worked solution that ends with it.
        question: The prompt, as a string or a list of chat messages. It can affect the score: an answer that only
            restates the question scores 0.
        rel_tol: Also accept a number within this fraction of the gold.
        require_box: Accept an answer only in `\boxed{}` or an answer block.
        gold_lists: For a gold stored as a list of several values, whether the answer must give `"any"` or `"all"`.
        reasoning_delimiters: Strings that end the reasoning. Only the text after the last one is graded.
        timeout: The time limit, in seconds, for an answer that needs computer algebra.
        answer_tags: Tag names or `(opening, closing)` pairs that mark an answer, in place of the default tags.
        accept_unevaluated: Accept a calculation such as `17 \cdot 23` where the gold is a plain number.

    Returns:
        A `Verdict` with the reward (1.0, 0.0, or `None` for an unreadable gold), the reason, and the answer and
        gold as they were read.

    >>> grade(r"It is \boxed{3} or \boxed{4}.", "4")
    Verdict(reward=0.0, reason='wrong', answer='3, 4', gold='4')
    """
    options = {name: value for name, value in locals().items() if name in ACCURACY._option_names}
    return Accuracy(**options).verdicts(Batch([completion], solution=[gold], prompts=[question]))[0]


def extract_answer(text: str) -> str:
    """Extract the content of the last `<answer>` block in a text.

    Args:
        text: The text of a completion.

    Returns:
        The content without `$` signs, commas and surrounding spaces, or `""` if there is no block.

    >>> extract_answer("<answer> $1,250 </answer>")
    '1250'
    """
    return _last_block(text).replace("$", "").replace(",", "").strip()


def _last_block(text: str, tags: Pairs = _ANSWER) -> str:
    with loading:
        from ._reading.answers.blocks import last_block

    span = last_block(text, 0, tags, may_be_blank=True)
    return text[span[1] : span[2]] if span else ""
