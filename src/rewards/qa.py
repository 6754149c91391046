"""Rewards for a short answer in words, such as a name or a date."""

import functools
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ._core.abilities import DescribesReferences, HasLayouts, RecognisesRows, Votes
from ._core.batch import Batch
from ._core.columns import ALIASES, FINAL_ANSWERS, GROUND_TRUTH, Column, Row, is_null
from ._core.examples import Example, Layout
from ._core.grader import Grader
from ._core.options import ANSWER_TAGS, preset
from ._core.ready import factory, ready
from ._core.verdict import Verdict
from ._reading.marks import Pairs
from ._reading.messages import Completion
from ._reading.reply import Reply
from ._runtime.loading import loading
from .choice import Choice

_COLUMNS = Column(GROUND_TRUTH, ALIASES, "answers", FINAL_ANSWERS)
_RIGHT, _WRONG = "Marie Curie", "Lise Meitner"
_LAZY = {
    "many candidates": [
        joint.join(names)
        for names in ((_WRONG, _RIGHT), (_RIGHT, _WRONG))
        for joint in (" or ", "</answer><answer>", "</answer> or <answer>")
    ],
    "an empty answer": ["the", ".", "?"],
}


class _Task(NamedTuple):
    aliases: tuple[str, ...]
    question: Callable[[], str]


class _Engine(NamedTuple):
    aliases_in: Callable[[object], tuple[str, ...]]
    is_object_of_aliases: Callable[[object], bool]
    judge: Callable[..., Verdict]
    ballot: Callable[[str], str]
    shown: Callable[[tuple[str, ...]], str]


@functools.cache
def _engine() -> _Engine:
    """An import in each row would cost a tenth of its time."""
    with loading:
        from ._engines.qa import aliases, grade

    return _Engine(aliases.aliases_in, aliases.is_object_of_aliases, grade.judge, grade.ballot, grade.shown)


@dataclass(frozen=True)
class Qa(Grader, DescribesReferences, HasLayouts, RecognisesRows, Votes):
    """The grader of short answers. `get_qa_reward` explains its options."""

    f1: bool = False
    column: str | None = None
    answer_tags: Pairs | None = field(default=None, metadata=ANSWER_TAGS)

    _positional = ("completions", "solution")

    @property
    def reasons(self) -> Sequence[str]:
        partial = ["partial"] if self.f1 else []
        return "correct", *partial, "wrong", "several_answers", "no_answer", "withdrawn", "too_large"

    @functools.cached_property
    def columns(self) -> Sequence[Column]:
        return (Column(self.column or _COLUMNS),)

    @property
    def _default_name(self) -> str:
        return "qa_f1_reward" if self.f1 else "qa_reward"

    @property
    def example(self) -> Example:
        opening, closing = (self.answer_tags or [("<answer>", "</answer>")])[0]
        return Example(
            row={self.columns[0].name: {"target": [_RIGHT, "Maria Skłodowska"]}},
            right=_RIGHT,
            wrong=_WRONG,
            question="Who was the first woman to win a Nobel Prize?",
            forms=(opening + "{}" + closing,),
            lazy={
                policy: [text.replace("<answer>", opening).replace("</answer>", closing) for text in texts]
                for policy, texts in _LAZY.items()
            },
        )

    @property
    def layouts(self) -> Sequence[Layout]:
        return [Layout("", "\n" + opening, closing) for opening, closing in self.answer_tags or ()]

    def recognises(self, row: Row) -> bool:
        """It takes a column or an object of aliases. A bare list in a general column may be the parts of one answer."""
        if not is_null(row.get("golden_answers")) and Choice().recognises(row):
            return False  # FlashRAG keeps the index of an option there
        cells = (row.get(name) for name in self.columns[0])
        is_object = _engine().is_object_of_aliases
        return any(is_object(cell) for cell in cells if cell is not None) or ALIASES.value_in(row) is not None

    def references(self, batch: Batch) -> list[Any]:
        """Columns of aliases come first, since a `solution` beside them holds one at most."""
        names = sorted(self.columns[0], key=lambda name: name not in ALIASES)
        columns = list(batch.present(names).values())
        return [self._task(batch, at, columns) for at in range(len(batch))]

    def _task(self, batch: Batch, at: int, columns: list[list[Any]]) -> _Task | ValueError:
        faults = []
        for cells in columns:
            try:
                return _Task(_engine().aliases_in(cells[at]), functools.partial(batch.question, at))
            except ValueError as fault:
                faults += [] if is_null(cells[at]) else [fault]
        return faults[0] if faults else ValueError("it has no answer")

    def describe(self, reference: _Task) -> tuple[str, str]:
        return " | ".join(reference.aliases), "short answer"

    def _logged_gold(self, reference: _Task) -> str:
        return _engine().shown(reference.aliases)

    def log_columns(self, batch: Batch, verdicts: Sequence[Verdict]) -> Mapping[str, Sequence[object]]:
        """`gold_parsed` shows only a few aliases. `solution` has them all, so that the log can be scored again."""
        tasks = self.references(batch)
        aliases = [json.dumps(task.aliases, ensure_ascii=False) if isinstance(task, _Task) else "" for task in tasks]
        return {"solution": aliases, **super().log_columns(batch, verdicts)}

    def grade(self, reply: Reply, reference: _Task) -> Verdict:
        aliases, question = reference
        return _engine().judge(reply, aliases, self.answer_tags, question, by_f1=self.f1)

    def vote_keys(self, batch: Batch, verdicts: Sequence[Verdict]) -> list[str]:
        ballot = _engine().ballot
        return [ballot(v.answer) if v.answer and v.reason != "several_answers" else "" for v in verdicts]


_QA, _F1 = Qa(), preset(Qa, f1=True)


@ready(_QA)
def qa_reward(
    completions: Sequence[Completion], solution: Sequence[object] | None = None, **kwargs: Any
) -> list[float | None]:
    """Score whether each completion's short answer, such as a name or a date, matches one of the gold's aliases.

    Case, accents, articles and punctuation are ignored. Number words, dates and the order of a list are normalised. An
    answer that merely contains an alias scores 0.

    Args:
        completions: The completions, each a string or a list of chat messages.
        solution: The gold of each row: a string, a list of aliases, or an object that holds them.
        **kwargs: The data set's other columns, and `prompts`. The gold may also be in a column such as
            `golden_answers`.

    Returns:
        For each completion, 1.0 if its answer matches, 0.0 if not, or `None` if the gold is unreadable.

    >>> replies = ["<answer>4 July 1776</answer>", "<answer>1775 or 1776</answer>"]
    >>> qa_reward(replies, solution=[["July 4th, 1776", "1776"]] * 2)
    [1.0, 0.0]
    """
    return _QA(completions, solution=solution, **kwargs)


@ready(_F1)
def qa_f1_reward(
    completions: Sequence[Completion], solution: Sequence[object] | None = None, **kwargs: Any
) -> list[float | None]:
    """Score each completion's short answer by its word overlap with the nearest of the gold's aliases.

    The score is SQuAD's token F1 (Rajpurkar et al., 2016). A hedge such as `Paris or Rome` scores 0.

    Args:
        completions: The completions, each a string or a list of chat messages.
        solution: The gold of each row: a string, a list of aliases, or an object that holds them.
        **kwargs: The data set's other columns, and `prompts`. The gold may also be in a column such as
            `golden_answers`.

    Returns:
        A score from 0 to 1 for each completion, or `None` if the gold is unreadable.

    >>> qa_f1_reward(["<answer>the Eiffel Tower, Paris</answer>"], solution=["Eiffel Tower"])
    [0.8]
    """
    return _F1(completions, solution=solution, **kwargs)


@factory
def get_qa_reward(
    *,
    f1: bool = False,
    column: str | None = None,
    answer_tags: Sequence[str | Sequence[str]] | None = None,
    name: str | None = None,
) -> Qa:
    """Build a reward that scores whether a completion's short answer matches one of the gold's aliases.

    Args:
        f1: Give partial credit: SQuAD's token F1 between the answer and the nearest alias.
        column: The column that holds the gold, which is a string, a list of aliases, or an object that holds them.
        answer_tags: Tag names or `(opening, closing)` pairs that mark an answer. They replace the default tags, such as
            `<answer>`.
        name: The name of this reward in the trainer's logs.

    Returns:
        A reward function that is called like `qa_reward`, and scores each completion from 0 to 1.

    >>> get_qa_reward(column="city", answer_tags=["final"])(["<final>sao paulo</final>"], city=["São Paulo"])
    [1.0]
    """
    return Qa(**locals())
