"""Read a row's options and gold, and grade one reply against them."""

import functools
import numbers
from collections.abc import Callable
from typing import Any, NamedTuple

import regex

from rewards._core.cells import decoded
from rewards._core.columns import is_sequence
from rewards._core.errors import ForeignReference
from rewards._core.verdict import Verdict, all_or_nothing
from rewards._reading.answers.blocks import TAGS
from rewards._reading.answers.find import Search, find_answer
from rewards._reading.answers.sentences import asserted
from rewards._reading.answers.text import MAX_STATEMENT_CHARS, Answer, Reader
from rewards._reading.answers.words import HEDGES, OR_WORDS
from rewards._reading.marks import Pairs
from rewards._reading.reply import Reply
from rewards._reading.turn import Turn

from ..math.reading import is_value
from .menu import LETTERS, Menu, asked_menu, stored_menu
from .picking import Pick, lists_options, options_named, pick
from .values import why_lazy

_USUAL_LETTERS = LETTERS[:10]
_ALTERNATIVE = regex.compile(
    rf"(?i)(?<![\p{{L}}\p{{M}}])(?:{'|'.join(sorted(OR_WORDS | HEDGES))})(?![\p{{L}}\p{{M}}])"
    r"|或|または|หรือ|[}>$] ?[/|] ?[\\<$]"
)
"""Matches what makes two boxes alternatives: `or`, `vs`, `maybe`, or a slash between them."""
_MAX_VALUE_WORDS = 3
_picked = functools.lru_cache(4096)(pick)


class Task(NamedTuple):
    """One multiple-choice problem: its options, the letters of the correct ones, and a function for its question."""

    menu: Menu
    gold: frozenset[str]
    question: Callable[[], str]

    @property
    def shown(self) -> str:
        return _shown(self.gold)


def read_task(gold: Any, options: Any, question: Callable[[], str]) -> Task:
    """Read one row. If `options` is `None`, the options are taken from the question.

    Raises `ValueError` for options that cannot be read, or a gold that is not among them.
    """
    menu = asked_menu(question()) if options is None else stored_menu(options)
    value = gold if isinstance(gold, str) and (len(gold) == 1 or menu.with_text(gold)) else decoded(gold)
    items = [value] if isinstance(value, str) or not is_sequence(value) else list(value)
    if len(items) == len(menu.texts) > 2 and all(isinstance(item, numbers.Real) and item in (0, 1) for item in items):
        items = [letter for letter, is_right in zip(menu.texts, items, strict=True) if is_right]  # a 0 or 1 per option
    letters = frozenset().union(*(_gold_letters(item, menu, is_stored=options is not None) for item in items))
    if not letters:
        raise ValueError("it has no gold")
    return Task(menu, letters, question)


def _gold_letters(gold: Any, menu: Menu, *, is_stored: bool) -> frozenset[str]:
    """Return the letters that a gold names.

    A string is tried as a label, then as an option's text, then as an index.
    """
    letters = list(menu.texts) or _USUAL_LETTERS
    if isinstance(gold, bool) or str(gold) in menu.letter_of:
        gold = str(gold)
    if isinstance(gold, str):
        if picked := _from_text(gold.strip(), menu):
            return picked
        # HellaSwag stores its index as text, and pandas writes 1 as `1.0` in a column with gaps.
        index = gold.removesuffix(".0")
        if is_stored and index.isdecimal():
            # If the options are numbers, the gold is more likely a value that they lack.
            if any(text[:1].isdigit() for text in menu.bare_texts.values()):
                raise ValueError("its gold is not among the options. If it is an index, store it as an integer")
            gold = int(index[:3])
    elif not isinstance(gold, numbers.Real):
        raise ForeignReference("it is an object, which is for another reward")
    if gold in range(len(letters)):
        return frozenset(letters[int(gold)])
    raise ValueError(
        "its gold is not among the options" if menu.texts else "it has no options, and its gold is no letter"
    )


def _from_text(gold: str, menu: Menu) -> frozenset[str]:
    """Return the letters that a gold in text names, either directly or as the answer of a worked solution."""
    if len(gold) <= MAX_STATEMENT_CHARS and (letters := _picked(gold, menu, exactly=True).letters):
        return letters
    stated = find_answer(Turn(gold), Search(_reader(menu)._replace(takes_phrases=False)))  # a worked solution
    is_one = not isinstance(stated, str) and len(stated) == 1
    return _picked(stated[0], menu, exactly=True).letters if is_one else frozenset()


def _reader(menu: Menu) -> Reader:
    """Return a `Reader` whose answers are these options."""

    def is_option(text: str) -> bool:
        if len(text) > MAX_STATEMENT_CHARS:
            return False
        # A list of options is read as one answer. Otherwise the option that it prints in bold would be accepted.
        if _picked(text, menu).fault != "not_an_option" or lists_options(text, menu):
            return True
        return len(text.split()) <= _MAX_VALUE_WORDS and is_value(text)

    def same(one: str, other: str) -> bool:
        if max(len(one), len(other)) > MAX_STATEMENT_CHARS:
            return False
        return one == other or _picked(one, menu).letters == _picked(other, menu).letters != frozenset()

    return Reader(is_option, lambda text: options_named(text, menu), same, takes_phrases=True)


def judge(reply: Reply, task: Task, tags: Pairs | None) -> Verdict:
    """Grade one reply. It scores 1 only if it picks all the correct options and no other."""
    reader = _reader(task.menu)
    found = find_answer(reply, Search(reader, tags=tags or TAGS))
    if isinstance(found, str):
        return Verdict(0.0, found, None, task.shown)
    if sum(map(len, set(found))) > MAX_STATEMENT_CHARS:
        return Verdict(0.0, "too_large", None, task.shown)
    picked = _together(found, task.menu, reply.final or reply.reasoning)
    is_prose = picked.fault == "not_an_option" and not lists_options(found[-1], task.menu)
    if is_prose and (named := asserted(found[-1], reader)):
        picked = _picked(named, task.menu)
    if picked.fault:
        return Verdict(0.0, picked.fault, ", ".join(dict.fromkeys(found)), task.shown)
    reason = "correct" if picked.letters == task.gold else "wrong"
    if reason == "wrong" and len(picked.letters) > len(task.gold) == 1:
        reason = "several_answers"
    elif reason == "correct" and picked.by_value:
        if lazy := why_lazy(found[-1], task.menu.texts[min(task.gold)], task.question()):
            return Verdict(0.0, lazy, found[-1], task.shown)
    return all_or_nothing(reason, _shown(picked.letters), task.shown)


def _together(found: Answer, menu: Menu, text: str) -> Pick:
    """Combine answers given side by side. They pick all their options, unless a word makes them alternatives."""
    picks = [_picked(part, menu) for part in dict.fromkeys(found)]
    if len({one.letters for one in picks}) == 1:
        return picks[-1]
    if any(one.fault for one in picks) or _ALTERNATIVE.search(text[-MAX_STATEMENT_CHARS:]):
        return Pick(fault="several_answers")
    return Pick(frozenset().union(*(one.letters for one in picks)))


def _shown(letters: frozenset[str]) -> str:
    return "".join(sorted(letters))
