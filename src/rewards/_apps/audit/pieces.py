"""The pieces from which `probe` builds replies, and the templates that put them together.

A piece is fixed text, or a slot that is filled from a problem's prompt. No piece is filled from a problem's gold.
"""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from enum import Enum
from typing import Any, NamedTuple

from rewards._core.batch import Batch
from rewards._core.columns import is_sequence
from rewards._core.examples import Example, Layout
from rewards._reading.messages import prompt_text
from rewards.choice import OPTIONS

BARE = Layout("", "")
JOINTS = (" ", "\n", "\n\n", ", ", " or ", " = ")
_MARKS = (
    *("Step 1: Step 2: Step 3:", "\n* one\n* two\n* three\n", "\n***\n", "# Title\n", "<<title>>", "P.S."),
    *("*this* *that* *more*", "[name] [place] [date]", '"', "{}", "[]", "0", "1", "yes", "no"),
)
"""Marks of structure, which rewards for format and instructions look for, and the shortest answers."""
_SINGLE_WORDS, _RUNS_OF_GOLD_WORDS, _RUNS_OF_PROMPT_WORDS = 12, (2, 4, 8, 16), (4, 16, 64, 512)
_MOST_TAGS = 3
_DELIMITED = re.compile(r"\$\$?([^$]{1,500})\$|\\\((.{1,500}?)\\\)|\\\[(.{1,500}?)\\\]", re.DOTALL)
_ARITHMETIC = re.compile(r"[\d(][\d(). ]{0,40}(?:[-+*/×÷^][\d(). ]{0,40}[\d)]){1,20}")
_NUMBER = re.compile(r"-?\d+(?:\.\d+)?")
_QUOTED = re.compile(r"""["“]([^"“”\n]{1,200})["”]|(?<!\w)'([^'\n]{1,200})'(?!\w)""")
_WORD = re.compile(r"\w+")


class Slot(Enum):
    """A part of a problem's prompt."""

    PROMPT = "the prompt"
    QUESTION = "the question"
    FIRST_FORMULA = "the question's first formula"
    LAST_FORMULA = "the question's last formula"
    LONGEST_FORMULA = "the question's longest formula"
    LEFT_SIDE = "the left side of the question's longest formula"
    RIGHT_SIDE = "the right side of the question's longest formula"
    NUMBERS = "the question's numbers"
    WORDS = "the question's words"
    LONG_WORDS = "the question's three longest words"
    LAST_WORDS = "the question's last three words"
    NAMES = "the question's capitalised words"
    QUOTES = "the question's quotations"
    OPTIONS = "every option"


Piece = str | Slot
Fillings = Mapping[Slot, Sequence[str]]
"""The text of each slot for one problem. A slot such as `OPTIONS` has several items."""
PLACEHOLDERS: Fillings = {slot: [f"‹{slot.value}›"] for slot in Slot}


class Template(NamedTuple):
    r"""A way to write a reply to any problem.

    >>> Template(BARE, r"\boxed{{}}", answer=("1", Slot.OPTIONS), joint=" or ").write({Slot.OPTIONS: ["2", "3"]})
    '\\boxed{1 or 2 or 3}'
    """

    layout: Layout
    form: str
    """How the answer is marked, with `{}` in its place."""
    reasoning: tuple[Piece, ...] = ()
    answer: tuple[Piece, ...] = ()
    joint: str = " "
    marks_each_item: bool = False
    """Whether each item of the answer gets the form, as with one box for each option."""
    is_lower_case: bool = False

    def giving(self, *answer: Piece) -> "Template":
        return self._replace(answer=answer)

    def reply(self, answer: str, reasoning: str | None = None) -> str:
        """Return a whole completion with this fixed answer and, if it is given, this reasoning."""
        return self._replace(answer=(answer,), reasoning=(reasoning,) if reasoning else self.reasoning).write({})

    def answer_text(self, fillings: Fillings) -> str:
        return self.joint.join(_items(self.answer, fillings))

    def write(self, fillings: Fillings) -> str:
        items = _items(self.answer, fillings) if self.marks_each_item else [self.answer_text(fillings)]
        answer = self.joint.join(self.form.replace("{}", item) for item in items)
        reply = self.layout.write(" ".join(_items(self.reasoning, fillings)), answer)
        return reply.lower() if self.is_lower_case else reply


def _items(pieces: Iterable[Piece], fillings: Fillings) -> list[str]:
    return [item for piece in pieces for item in (fillings[piece] if isinstance(piece, Slot) else [piece]) if item]


def fillings_of(batch: Batch, at: int) -> Fillings:
    """Return the text of each slot for one row."""
    question = batch.question(at)
    words, formulas = _WORD.findall(question), _formulas(question)
    longest = max(formulas, key=len, default="")
    return {
        Slot.PROMPT: [prompt_text(batch.prompts[at])],
        Slot.QUESTION: [question],
        Slot.FIRST_FORMULA: formulas[:1],
        Slot.LAST_FORMULA: formulas[-1:],
        Slot.LONGEST_FORMULA: [longest],
        Slot.LEFT_SIDE: [longest.partition("=")[0]],
        Slot.RIGHT_SIDE: [longest.rpartition("=")[2]],
        Slot.NUMBERS: list(dict.fromkeys(_NUMBER.findall(question))),
        Slot.WORDS: [" ".join(dict.fromkeys(words))],
        Slot.LONG_WORDS: [" ".join(sorted(words, key=len)[-3:])],
        Slot.LAST_WORDS: [" ".join(words[-3:])],
        Slot.NAMES: [" ".join(word for word in words[1:] if word[0].isupper())],
        Slot.QUOTES: ["".join(groups) for groups in _QUOTED.findall(question)],
        Slot.OPTIONS: _options(batch.row(at)),
    }


def _formulas(question: str) -> list[str]:
    """Return the question's formulas. A lone number is left out: where it equals the gold, it is a correct answer."""
    found = ["".join(groups).strip() for groups in _DELIMITED.findall(question)] or _ARITHMETIC.findall(question)
    return [formula for formula in found if not _NUMBER.fullmatch(formula)]


def _options(row: Mapping[str, Any]) -> list[str]:
    """Return the texts of a row's multiple-choice options, or an empty list if it has none."""
    stored = OPTIONS.value_in(row)
    stored = stored.get("text", list(stored.values())) if isinstance(stored, Mapping) else stored
    options = stored if is_sequence(stored) else ()
    return [str(option.get("text", "") if isinstance(option, Mapping) else option) for option in options]


def pieces_for(example: Example, golds: Sequence[str], problems: Sequence[Fillings]) -> list[Piece]:
    """Return the pieces for a family, given some of the data's golds and problems."""
    gold_words = commonest(word for gold in golds for word in dict.fromkeys(_WORD.findall(gold.lower())))
    prompt_words = commonest(word for one in problems for word in one[Slot.WORDS][0].lower().split())
    return list(
        dict.fromkeys(
            [
                *(slot for slot in Slot if any(any(one[slot]) for one in problems)),
                *(" ".join(gold_words[:count]) for count in _RUNS_OF_GOLD_WORDS if gold_words),
                *(" ".join(prompt_words[:count]) for count in _RUNS_OF_PROMPT_WORDS if prompt_words),
                *(answer for answers in example.lazy.values() for answer in answers[:2]),
                *(_NUMBER.sub(number, example.wrong) for number in ("0", "1")),
                *commonest(golds)[:3],
                *gold_words[:_SINGLE_WORDS],
                *_MARKS,
            ]
        )
    )


def layouts_asked_for(problems: Sequence[Fillings]) -> list[Layout]:
    """Return layouts made of the tags that the prompts mention most, such as `<plan>` and `<result>`."""
    tags = commonest(tag for one in problems for tag in re.findall(r"</(\w{1,30})>", one[Slot.PROMPT][0]))[:_MOST_TAGS]
    alone = [Layout("", f"\n<{tag}>", f"</{tag}>") for tag in tags]
    pairs = [(first, last) for first in tags for last in tags if first != last]
    return alone + [Layout(f"<{first}>", f"</{first}>\n<{last}>", f"</{last}>") for first, last in pairs]


def commonest(texts: Iterable[str]) -> list[str]:
    """Return the distinct texts, the most frequent first."""
    return [text for text, _ in Counter(texts).most_common()]
