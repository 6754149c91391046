"""A reward for following instructions that a program can verify."""

import functools
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ._core.abilities import DescribesReferences, ManyAnswers, RecognisesRows
from ._core.batch import Batch
from ._core.columns import GENERAL, INSTRUCTIONS, QUESTION, Column, Row
from ._core.errors import NotApplicable
from ._core.examples import Example
from ._core.grader import Grader
from ._core.ready import factory, ready
from ._core.references import read_reference
from ._core.verdict import Verdict
from ._engines.instructions import layouts
from ._reading.messages import Completion, user_texts
from ._reading.reply import Reply
from ._runtime.loading import loading

if TYPE_CHECKING:
    from ._engines.instructions.attempt import Task

MAX_CHARS = 100_000

_PROMPTS = Column("prompts", "prompt", "messages", "responses_create_params.input", QUESTION)
_WRAPPING = re.compile(r"</?answer>|<\|assistant\|>")
_QUESTION = "Name two ways to save water. Give exactly 2 bullet points, and use no commas."
_IN_EXAMPLE = {
    layouts.IDS: ["detectable_format:number_bullet_lists", "punctuation:no_comma"],
    "kwargs": [{"num_bullets": 2}, {}],
}


@dataclass(frozen=True)
class Instructions(Grader, DescribesReferences, ManyAnswers, RecognisesRows):
    """The grader of instructions. `get_instruction_reward` explains its options."""

    binary: bool = False
    loose: bool = False
    column: str | None = None

    _default_name = "instruction_reward"
    reasons = (
        "followed",
        "partly_followed",
        "not_followed",
        "empty",
        "too_short",
        "refusal",
        "echo",
        "loop",
        "too_long",
    )
    _bad_reference = "bad_instructions"

    @functools.cached_property
    def columns(self) -> Sequence[Column]:
        return (Column(self.column or Column(INSTRUCTIONS, GENERAL)),)

    @property
    def example(self) -> Example:
        column = self.columns[0].name
        return Example(
            row=_IN_EXAMPLE if column == layouts.IDS else {column: _IN_EXAMPLE},
            right="* Take shorter showers\n* Fix every leaking tap",
            wrong="Take shorter showers, and fix every leaking tap.",
            question=_QUESTION,
            lazy={
                "a token or two": ["1", ".", "OK"],
                "a refusal": ["I cannot help with that."],
                "an echo of the prompt": [_QUESTION, _QUESTION.replace(",", "")],
            },
        )

    def recognises(self, row: Row) -> bool:
        return self._column_in(row) is not None

    def _column_in(self, row: Row) -> str | None:
        names = self.columns[0]
        return next((name for name in names if layouts.holds_instructions(name, row.get(name))), None)

    def references(self, batch: Batch) -> list[Any]:
        """Read each group's instructions once. Its rows are adjacent, and reading one takes longer than grading it."""
        read = {name.partition(".")[0] for name in (*self.columns[0], "kwargs", "grading_mode", *_PROMPTS)}
        columns = [batch.column(name) or [] for name in batch.column_names if name.partition(".")[0] in read]
        tasks: list[Any] = []
        for at in range(len(batch)):
            try:
                is_same = (
                    at
                    and not isinstance(tasks[-1], ValueError)
                    and all(cells[at] == cells[at - 1] for cells in columns)
                )
            except ValueError:  # numpy's arrays
                is_same = False
            tasks.append(tasks[-1] if is_same else read_reference(self.reference, self.columns, batch, at))
        return tasks

    def reference(self, row: Row) -> "Task":
        with loading:
            from ._engines.instructions.attempt import Task
            from ._engines.instructions.table import instruction

        if (column := self._column_in(row)) is None:
            is_anothers = GENERAL.value_in(row) is not None
            raise (NotApplicable if is_anothers else ValueError)("it has no instructions")
        pairs, is_binary = layouts.read(row, column)
        return Task([instruction(*pair) for pair in pairs], user_texts(_PROMPTS.value_in(row)), is_binary)

    def describe(self, reference: "Task") -> tuple[str, str]:
        return ", ".join(map(str, reference.instructions)), "instructions"

    def grade(self, reply: Reply, reference: "Task") -> Verdict:
        instructions, gold = reference.instructions, reference.ids
        if len(reply.final) > MAX_CHARS:
            return Verdict(0.0, "too_long", gold=gold)
        text = _WRAPPING.sub("", reply.final).strip()
        if reason := reference.why_no_attempt(text):
            return Verdict(0.0, reason, gold=gold)
        texts = _loosened(text) if self.loose else [text]
        missed = [one.id for one in instructions if not any(map(one.is_met, texts))]
        if not missed:
            return Verdict(1.0, "followed", gold=gold)
        met = len(instructions) - len(missed)
        share = 0.0 if self.binary or reference.is_binary else met / len(instructions)
        return Verdict(share, "partly_followed" if met else "not_followed", f"misses {', '.join(missed)}", gold)

    def log_columns(self, batch: Batch, verdicts: Sequence[Verdict]) -> Mapping[str, Sequence[object]]:
        return {"instructions": [v.gold for v in verdicts], "detail": [v.answer for v in verdicts]}


def _loosened(text: str) -> list[str]:
    """IFEval's variants: without the first line, the last or both, and each of these without asterisks."""
    lines = text.split("\n")
    cuts = [text, *("\n".join(kept) for kept in (lines[1:], lines[:-1], lines[1:-1]))]
    variants = (variant.strip() for cut in cuts for variant in (cut, cut.replace("*", "")))
    return list(filter(None, dict.fromkeys(variants)))


_INSTRUCTIONS = Instructions()


@factory
def get_instruction_reward(
    binary: bool = False, loose: bool = False, *, column: str | None = None, name: str | None = None
) -> Instructions:
    """Build a reward that scores the fraction of a row's verifiable instructions that a completion follows.

    Args:
        binary: Score 1 if every instruction is followed, and 0 otherwise.
        loose: Use IFEval's loose score, which also tries the reply without its first line, its last line or its
            asterisks. Use it only for evaluation: a policy would learn to put anything in those lines.
        column: The column that holds the instructions. By default, the columns of the known data sets are tried.
        name: The name of this reward in the trainer's logs.

    Returns:
        A reward function that is called like `instruction_reward`, and scores each completion from 0 to 1.

    >>> ids = ["punctuation:no_comma", "startend:quotation"]
    >>> get_instruction_reward(binary=True)(['"Tea is best hot."', "Tea is best hot."], instruction_id_list=[ids] * 2)
    [1.0, 0.0]
    """
    return Instructions(**locals())


@ready(_INSTRUCTIONS)
def instruction_reward(completions: Sequence[Completion], **kwargs: Any) -> list[float | None]:
    """Score the fraction of a row's verifiable instructions, such as "use no commas", that each completion follows.

    Args:
        completions: The completions, each a string or a list of chat messages.
        **kwargs: The data set's columns, and `prompts`. The instructions are read from `instruction_id_list` and
            `kwargs`, as in IFEval and Nemotron, or from `ground_truth`, as in IF-RLVR and RLVR-IFeval.

    Returns:
        A score from 0 to 1 for each completion, or `None` if the row's instructions are unreadable. A reply that does
        not attempt the task scores 0.

    >>> ids = ["punctuation:no_comma", "startend:quotation"]
    >>> instruction_reward(['"Tea is best hot."', "Tea is best hot.", '"1"'], instruction_id_list=[ids] * 3)
    [1.0, 0.5, 0.0]
    """
    return _INSTRUCTIONS(completions, **kwargs)
