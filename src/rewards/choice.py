"""Rewards for picking the right options of a multiple-choice question."""

import functools
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from ._core.abilities import DescribesReferences, HasLayouts, RecognisesRows, Votes
from ._core.batch import Batch, question_in
from ._core.columns import ALIASES, CHOICE_KEY, FINAL_ANSWERS, GROUND_TRUTH, Column, Row, is_null
from ._core.errors import NotApplicable
from ._core.examples import Example, Layout
from ._core.grader import Grader
from ._core.options import ANSWER_TAGS
from ._core.ready import factory, ready
from ._core.verdict import Verdict
from ._reading.marks import Pairs
from ._reading.messages import Completion
from ._reading.reply import Reply
from ._runtime.loading import loading

if TYPE_CHECKING:
    from ._engines.choice.grade import Task

_COLUMNS = Column(GROUND_TRUTH, CHOICE_KEY, "golden_answers", FINAL_ANSWERS)
_LETTERS = re.compile(r"[A-J](?:,? ?[A-J])+")
OPTIONS = Column("choices", "options")
_LAZY = {
    "many letters": ["B or C", "C or B", "BC", "C, B", "ABCD", "C) Mars or B) Venus"],
    "a letter with another option's text": ["B) Mars", "C) Venus"],
    "an echo of the options": ["A) Mercury B) Venus C) Mars D) Jupiter"],
}


class _Engine(NamedTuple):
    stored_menu: Callable[[object], object]
    read_task: Callable[[object, object, Callable[[], str]], "Task"]
    judge: Callable[[Reply, "Task", Pairs | None], Verdict]


@functools.cache
def _engine() -> _Engine:
    """An import in each row would cost a tenth of its time."""
    with loading:
        from ._engines.choice import grade, menu

    return _Engine(menu.stored_menu, grade.read_task, grade.judge)


def _picks_several(row: Row) -> bool:
    gold = GROUND_TRUTH.value_in(row)
    if not (isinstance(gold, str) and _LETTERS.fullmatch(gold)):
        return False
    try:
        return bool(_engine().read_task(gold, None, lambda: question_in(row)).menu.texts)
    except ValueError:
        return False


@dataclass(frozen=True)
class Choice(Grader, DescribesReferences, HasLayouts, RecognisesRows, Votes):
    """The grader of multiple-choice answers. `get_choice_reward` explains its options."""

    column: str | None = None
    options_column: str | None = None
    answer_tags: Pairs | None = field(default=None, metadata=ANSWER_TAGS)

    _positional = ("completions", "solution")
    reasons = (
        *("correct", "wrong", "several_answers", "contradictory", "not_an_option"),
        *("restated", "unevaluated", "no_answer", "withdrawn", "too_large"),
    )

    @functools.cached_property
    def columns(self) -> Sequence[Column]:
        return (Column(self.column or _COLUMNS),)

    @functools.cached_property
    def _options(self) -> Column:
        return Column(self.options_column or OPTIONS)

    @property
    def example(self) -> Example:
        options = ["Mercury", "Venus", "Mars", "Jupiter"]
        return Example(
            row={self.columns[0].name: "B", self.options_column or "choices": options},
            right="(B) Venus",
            wrong="(C) Mars",
            question="Which planet is the hottest?\nA) Mercury\nB) Venus\nC) Mars\nD) Jupiter",
            forms=(r"\boxed{{}}", "The answer is {}", "{}"),
            lazy=_LAZY,
        )

    @property
    def layouts(self) -> Sequence[Layout]:
        return [Layout("", "\n" + opening, closing) for opening, closing in self.answer_tags or ()]

    def recognises(self, row: Row) -> bool:
        """It takes a column of options or an `answerKey`, or a gold of several letters with options in the prompt.

        The maths reward reads a gold of one letter too.
        """
        if (options := self._options.value_in(row)) is None:
            return CHOICE_KEY.value_in(row) is not None or _picks_several(row)
        try:
            _engine().stored_menu(options)
        except ValueError:  # a column of that name may hold anything
            return False
        return True

    def references(self, batch: Batch) -> list[Any]:
        golds, options = (list(batch.present(names).values()) for names in (self.columns[0], self._options))
        return [self._task(batch, at, _filled(golds, at), _filled(options, at)) for at in range(len(batch))]

    def _task(self, batch: Batch, at: int, golds: list[object], options: list[object]) -> "Task | ValueError":
        """Return the task for the first of the row's golds that is among its options."""
        faults = []
        for gold in golds:
            try:
                return _engine().read_task(gold, options[0] if options else None, functools.partial(batch.question, at))
            except ValueError as fault:
                faults.append(fault)
        if not options and ALIASES.value_in(batch.row(at)) is not None:  # it is a short answer
            return NotApplicable("it has no gold")
        return faults[0] if faults else ValueError("it has no gold")

    def _require_columns(self, batch: Batch) -> None:
        super()._require_columns(batch)
        if self.options_column and len(batch) and batch.column(self.options_column) is None:
            raise TypeError(f"{self.__name__} has no `{self.options_column}` column. Correct `options_column=`.")

    def describe(self, reference: "Task") -> tuple[str, str]:
        texts = [reference.menu.texts[letter] for letter in reference.shown if reference.menu.texts]
        kind = "choice" if texts else "choice without options"
        return ": ".join(filter(None, [reference.shown, "; ".join(texts)])), kind

    def _logged_gold(self, reference: "Task") -> str:
        return reference.shown

    def grade(self, reply: Reply, reference: "Task") -> Verdict:
        return _engine().judge(reply, reference, self.answer_tags)

    def vote_keys(self, batch: Batch, verdicts: Sequence[Verdict]) -> list[str]:
        """Votes go by letter, however the reply named the option."""
        return [v.answer if v.answer and v.reason in ("correct", "wrong") else "" for v in verdicts]


def _filled(columns: list[list[Any]], at: int) -> list[object]:
    return [cells[at] for cells in columns if not is_null(cells[at])]


_CHOICE = Choice()


@ready(_CHOICE)
def choice_reward(
    completions: Sequence[Completion], solution: Sequence[object] | None = None, **kwargs: Any
) -> list[float | None]:
    """Score whether each completion picks the correct options of a multiple-choice question, and no others.

    A reply may name an option by its letter, its text or its value.

    Args:
        completions: The completions, each a string or a list of chat messages.
        solution: The gold of each row: one or more labels, an option's text, or an integer index from 0.
        **kwargs: The data set's other columns, and `prompts`. The options are read from `choices` or `options`, or else
            from the prompt.

    Returns:
        For each completion, 1.0 if its choice is correct, 0.0 if not, or `None` if the gold is unreadable.

    >>> replies = ["The answer is (B).", "The answer is Paris.", "Answer: B. Rome", "Answer: A or B"]
    >>> choice_reward(replies, solution=[1] * 4, choices=[["Rome", "Paris"]] * 4)
    [1.0, 1.0, 0.0, 0.0]
    """
    return _CHOICE(completions, solution=solution, **kwargs)


@factory
def get_choice_reward(
    *,
    column: str | None = None,
    options_column: str | None = None,
    answer_tags: Sequence[str | Sequence[str]] | None = None,
    name: str | None = None,
) -> Choice:
    """Build a reward that scores whether a completion picks the correct options of a multiple-choice question.

    Args:
        column: The column that holds the gold. By default, the columns of the known data sets are tried.
        options_column: The column that holds the options, in place of `choices` or `options`.
        answer_tags: Tag names or `(opening, closing)` pairs that mark an answer. They replace the default tags, such as
            `<answer>`.
        name: The name of this reward in the trainer's logs.

    Returns:
        A reward function that is called like `choice_reward`. For each completion it gives 1.0 if the choice is
        correct, 0.0 if not, or `None` if the gold is unreadable.

    >>> get_choice_reward(column="label", options_column="endings")(["B"], label=["1"], endings=[["sits", "runs"]])
    [1.0]
    """
    return Choice(**locals())
