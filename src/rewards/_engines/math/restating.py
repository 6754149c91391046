"""Detect an answer that only restates the question.

If a formula in the question has the gold's value but a different form, then the task is to change its form: to simplify
or factor it, say. Copying the formula would match the gold by value. So in that case the answer must be worked out as
far as the gold is.
"""

import re

from .compare import Comparison
from .forms import MATTERS_OF_TASTE, notation_of, outline, pieces_of, plain_number, size_of, work_in
from .limits import TooLarge
from .question import Question
from .reduce import reduce
from .scalars import NeedsAlgebra
from .statements import unnamed
from .values import (
    Bracketed,
    Choice,
    Named,
    Number,
    Quantity,
    Relation,
    Rounded,
    SetOperation,
    Value,
    is_opaque,
    nodes,
    scalars_in,
    variables,
)

_ASKS_FOR_INTERVALS = re.compile(r"(?i)interval notation|as an interval|区间")
_ASKS_FOR_A_SHAPE = re.compile(r"(?i)factor|expand|partial frac|\bsum\b|product|divi[ds]|form\b|因式|展开")


def may_restate(answer: Value, gold: Value) -> bool:
    """Return whether the answer's form differs from the gold's. If it does not, the question need not be read."""
    answer, gold = _bare(answer), _bare(gold)
    if _differ_in_unit(answer, gold) or (isinstance(gold, Rounded) and not isinstance(answer, Rounded)):
        return True
    given, wanted = notation_of(answer), notation_of(gold)
    if given or wanted:
        return given != wanted or not _is_same_number(answer, gold)
    if answer == gold and not any(node.style for node in nodes(answer) if isinstance(node, Number)):
        return False
    return outline(answer) != outline(gold) or work_in(answer) != work_in(gold)


def restates(answer: Value, gold: Value, rel_tol: float, question: Question) -> bool:
    """Return whether an answer with the correct value only repeats what the question gives."""
    if is_opaque(gold) and not is_opaque(answer):  # e.g. the gold is a series and the question gives its sum
        if all(map(notation_of, scalars_in(answer))):  # a plain number is never a copy of a formula
            return False
        told = question.formulas_with(set())
        return any(not isinstance(formula, Number) and _has_value(formula, answer, rel_tol) for formula in told)
    if not may_restate(answer, gold):
        return False
    answer = answer.option if isinstance(answer, Choice) and answer.option else answer
    given, wanted = _bare(answer), _bare(gold)
    if isinstance(wanted, Quantity) and _differ_in_unit(given, wanted):
        others = (other for other in question.quantities if other.unit != wanted.unit)
        if question.asks_for_a_unit or any(_has_value(other, gold, rel_tol) for other in others):
            return True
    if notation_of(given) and (notation := notation_of(wanted)):
        lacks_only_the_sign = notation == "percent" and _is_same_number(given, wanted)
        if lacks_only_the_sign or not question.asks_for_a_notation:
            return False
    formulas = (formula for formula in question.formulas_with(variables(wanted)) if _has_value(formula, gold, rel_tol))
    return any(_is_unfinished(answer, gold, formula, question) for formula in formulas)


def _has_value(formula: Value, value: Value, rel_tol: float) -> bool:
    comparison = Comparison(rel_tol)
    try:
        return comparison.match(reduce(comparison.exact(), formula), value)
    except (TooLarge, NeedsAlgebra):
        return False


def _is_unfinished(answer: Value, gold: Value, formula: Value, question: Question) -> bool:
    """Return whether the answer leaves undone some of the work that turns the question's formula into the gold."""
    if isinstance(gold, Named) and isinstance(answer, Named) and answer.name != gold.name:
        if isinstance(formula, (Named, Relation)) and outline(unnamed(answer)) != outline(unnamed(gold)):
            return True  # solved for another variable
    if not isinstance(_bare(answer), Relation) and not isinstance(_bare(gold), Relation):
        answer, gold = _bare(answer), _bare(gold)
    formula = formula if isinstance(answer, Named) or isinstance(gold, Named) else _bare(formula)
    left, done, asked = work_in(answer), work_in(gold), work_in(formula)

    if outline(formula) == outline(gold) and asked == done and not notation_of(gold):
        is_to_approximate = isinstance(gold, Rounded) and not isinstance(answer, (Rounded, Number))
        return is_to_approximate or left["idle"] > done["idle"]
    if (told := notation_of(formula)) and (wanted := notation_of(gold)):
        if question.rounding and outline(answer) == outline(formula) != outline(gold) and told == wanted:
            return True
        is_converted = question.asks_for_a_notation and told != wanted
        lacks_only_the_sign = wanted == "percent" and outline(answer) == outline(gold)
        return (is_converted and notation_of(answer) != wanted and not lacks_only_the_sign) or left["idle"] > 0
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
        return False  # the task is to simplify, so a factored and an expanded answer are both accepted
    return bool((pieces_of(gold) - pieces_of(formula)).keys() & (pieces_of(gold) - pieces_of(answer)).keys())


def _is_same_number(answer: Value, gold: Value) -> bool:
    given, wanted = plain_number(answer), plain_number(gold)
    return given is not None and wanted is not None and given.value == wanted.value


def _differ_in_unit(answer: Value, gold: Value) -> bool:
    return isinstance(answer, Quantity) and isinstance(gold, Quantity) and answer.unit != gold.unit


def _bare(value: Value) -> Value:
    """Return a value without its names and option letters."""
    if isinstance(value, Named):
        return _bare(value.value)
    return _bare(value.option) if isinstance(value, Choice) and value.option else value
