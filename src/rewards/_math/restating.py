"""Restating the question is not an answer.

Where a formula of the question has the gold's value but not its form, the task is that change of form. The answer
must then be as finished as the gold.
"""

import re
from collections.abc import Callable

from .forms import MATTERS_OF_TASTE, notation_of, outline, pieces_of, size_of, work_in
from .question import Question
from .statements import unnamed
from .values import Bracketed, Choice, Named, Number, Quantity, Relation, Rounded, SetOperation, Value

_ASKS_FOR_INTERVALS = re.compile(r"(?i)interval notation|as an interval|区间")
_ASKS_FOR_A_SHAPE = re.compile(r"(?i)factor|expand|partial frac|\bsum\b|product|divi[ds]|form\b|因式|展开")


def may_restate(answer: Value, gold: Value) -> bool:
    """Whether the question has to be read at all."""
    answer, gold = _bare(answer), _bare(gold)
    units = [value.unit for value in (answer, gold) if isinstance(value, Quantity)]
    if len(set(units)) > 1 or (isinstance(gold, Rounded) and not isinstance(answer, Rounded)):
        return True
    return notation_of(answer) != notation_of(gold) or not _is_same_form(answer, gold)


def restates(answer: Value, gold: Value, question: Question, has_golds_value: Callable[[Value], bool]) -> bool:
    """Whether a right answer only says again what the question says."""
    given, wanted = _bare(answer), _bare(gold)
    if isinstance(given, Quantity) and isinstance(wanted, Quantity) and given.unit != wanted.unit:
        if any(told.unit != wanted.unit and has_golds_value(told) for told in question.quantities):
            return True
    return any(
        _is_unfinished(answer, gold, formula, question) and has_golds_value(formula) for formula in question.formulas
    )


def _is_unfinished(answer: Value, gold: Value, formula: Value, question: Question) -> bool:
    """If that formula has the gold's value, whether the answer has gone less far from it than the gold has."""
    if isinstance(gold, Named) and isinstance(answer, Named) and answer.name != gold.name:
        if isinstance(formula, (Named, Relation)) and outline(unnamed(answer)) != outline(unnamed(gold)):
            return True  # solved for another variable
    if not isinstance(_bare(answer), Relation) and not isinstance(_bare(gold), Relation):
        answer, gold = _bare(answer), _bare(gold)
    formula = formula if isinstance(answer, Named) or isinstance(gold, Named) else _bare(formula)
    if isinstance(gold, Rounded) and not isinstance(answer, Rounded) and _is_same_form(formula, gold):
        return not isinstance(answer, Number)  # the task is to approximate it
    left, done, asked = work_in(answer), work_in(gold), work_in(formula)

    if (told := notation_of(formula)) and (wanted := notation_of(gold)):
        is_converted = question.asks_for_a_notation and told != wanted
        return (is_converted and notation_of(answer) in (told, None)) or left["idle"] > 0
    if _is_same_form(formula, gold):
        return left["idle"] > done["idle"]
    if outline(answer) == outline(formula) != outline(gold) or size_of(answer) > 2 * size_of(gold) + 2:
        return True
    if isinstance(gold, (Bracketed, SetOperation)) and not isinstance(answer, (Bracketed, SetOperation)):
        if _ASKS_FOR_INTERVALS.search(question.text):
            return True
    if 0 < left["trigonometry"] <= min(2 * done["trigonometry"], asked["trigonometry"] - 1):
        del left["trigonometry"], left["degree below"]  # cos x / sin x is as simple as cot x
    if any(kind not in MATTERS_OF_TASTE or asked[kind] > done[kind] for kind in left - done):
        return True
    if (asked - done) and not _ASKS_FOR_A_SHAPE.search(question.text):
        return False  # the task is to simplify, which leaves the shape free
    return bool((pieces_of(gold) - pieces_of(formula)).keys() & (pieces_of(gold) - pieces_of(answer)).keys())


def _bare(value: Value) -> Value:
    return _bare(value.option) if isinstance(value, Choice) and value.option else unnamed(value)


def _is_same_form(one: Value, other: Value) -> bool:
    return outline(one) == outline(other) and work_in(one) == work_in(other)
