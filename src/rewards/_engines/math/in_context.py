"""Revise a verdict using the question: its options, the rounding it asks for, and whether the answer restates it.

Nothing here applies to a row without a question.
"""

import re
from collections.abc import Callable

from rewards._reading.answers.text import Answer, plain

from .compare import Comparison
from .decide import accepts, as_text, looks_alike, value_of
from .expressions import is_op, terms_of
from .limits import TooLarge
from .question import Question, question_of
from .reading import read
from .reduce import reduce
from .restating import may_restate, restates
from .scalars import NeedsAlgebra
from .statements import letter_of, unnamed
from .units import conversion
from .values import Apply, Choice, Number, Quantity, Scalar, Several, Symbol, Value, is_whole, nodes, variables

_CONSTANT = re.compile(r"[CcKk](?:_\{\w\})?")


def question_can_matter(answer: Answer, golds: tuple[str, ...], reason: str) -> bool:
    """Return whether the question could change this verdict.

    Usually it cannot: for example, when the answer is written like the gold, or when they are different integers.
    """
    text = as_text(answer)
    if reason not in ("correct", "wrong", "unreadable_answer") or any(looks_alike(text, gold) for gold in golds):
        return False
    value, wanted = read(text), [read(plain(gold)) for gold in golds]
    if _is_about_letters(value, wanted):
        return True
    if reason == "correct":
        return all(may_restate(value, gold) or _may_be_loose(value, gold) for gold in wanted)
    return reason == "wrong" and not all(map(is_whole, (value, *wanted)))


def reconsider(answer: Answer, golds: tuple[str, ...], rel_tol: float, reason: str, text: str) -> str:
    """Return the verdict's reason once the question `text` is taken into account. `reason` is the one without it."""
    question = question_of(text)
    is_about_letters = _is_about_letters(read(as_text(answer)), [read(plain(gold)) for gold in golds])
    if reason != "correct" and not is_about_letters and not question.rounding and question.integrates_by is None:
        return reason
    known = reason if len(golds) == 1 else ""
    try:
        reasons = [_against(answer, plain(gold), rel_tol, known, question) for gold in golds]
    except TooLarge:
        return "too_large"
    except NeedsAlgebra:  # the gold is unevaluated too, so the worker's verdict stands
        return reason
    otherwise = "wrong" if reason == "correct" else reason
    return next((found for found in ("correct", "restated") if found in reasons), otherwise)


def _against(answer: Answer, gold_text: str, rel_tol: float, reason: str, question: Question) -> str:
    """Return the reason for one gold. `reason` is the earlier verdict on that gold, or "" if it is not known."""
    comparison = Comparison(rel_tol)
    value, gold = value_of(comparison.exact(), answer), reduce(comparison.exact(), read(gold_text))
    is_accepted = reason == "correct" if reason else accepts(comparison, answer, gold_text)
    value, gold = _as_option(value, question), _as_option(gold, question)
    given, wanted = _letter(value), _letter(gold)
    if (given or wanted) and {given, wanted} - {None} <= question.options.keys():
        return _among_options(answer, value, gold_text, wanted, rel_tol, question)
    if not is_accepted and not _is_right_here(answer, value, gold_text, gold, rel_tol, question):
        return "wrong"
    if is_accepted and _is_loose(value, gold, gold_text, question):
        return "wrong"
    return "restated" if restates(value, gold, rel_tol, question) else "correct"


def option_text(gold: str, answer: Answer, question: str) -> str:
    """Return the option that a gold's letter stands for, if the answer gives a value in place of a letter."""
    letter = None if _letter(read(as_text(answer))) else _letter(read(plain(gold)))
    return question_of(question).options.get(letter, gold) if letter else gold


def _is_about_letters(answer: Value, golds: list[Value]) -> bool:
    return any("A" <= letter_of(value).upper() <= "J" for value in (answer, *golds))


def _as_option(value: Value, question: Question) -> Value:
    """Read a small letter as an option's label, unless an option has it as a variable."""
    if not isinstance(value, Symbol) or not "a" <= value.name <= "j" or value.name.upper() not in question.options:
        return value
    is_variable = any(value in nodes(read(text)) for text in question.options.values() if len(text) < 100)
    return value if is_variable else Choice(value.name.upper())


def _may_be_loose(answer: Value, gold: Value) -> bool:
    """Return whether the match ignored a percent sign or an order, which the question may rule out."""
    answer, gold = unnamed(answer), unnamed(gold)
    if is_op(answer, "%"):
        return isinstance(gold, Number) and answer.args[0] == gold
    is_reordered = isinstance(gold, Several) or (is_op(gold, "*"))
    return is_reordered and type(answer) is type(gold) and answer != gold


def _is_loose(answer: Value, gold: Value, gold_text: str, question: Question) -> bool:
    """`500%` is not a count of 500, a list to be sorted has an order, and `pu` is not the word `up`."""
    if not _may_be_loose(answer, gold):
        return False
    answer, gold = unnamed(answer), unnamed(gold)
    if isinstance(gold, Number):
        return not question.may_ask_for_a_percentage
    if isinstance(gold, Several) and isinstance(answer, Several):
        return question.asks_to_sort(gold.items) and not Comparison().in_order(answer.items, gold.items)
    return question.has_word(gold_text)


def _is_right_here(
    answer: Answer, value: Value, gold_text: str, gold: Value, rel_tol: float, question: Question
) -> bool:
    """Return whether the question makes an otherwise wrong answer correct.

    It does if the answer is the gold rounded as the question asks, or if the question asks for an antiderivative and
    the answer differs from the gold by a constant.
    """
    left, right = unnamed(value), unnamed(gold)
    if isinstance(left, Scalar) and isinstance(right, Scalar) and variables(right):
        if question.integrates_by is None:
            return False
        right = _without_terms(right, _CONSTANT.fullmatch)
        left = _without_terms(left, lambda name: name not in variables(right))
        names = {question.integrates_by} & variables(right) or variables(right)
        if len(names) != 1 or variables(left) - variables(right):
            return False
        return Comparison().scalars.differ_by_a_constant(left, right, *names)
    if variables(gold) or not (rounding := question.rounding):
        return False
    if unit := rounding.unit:
        told = [right] if isinstance(right, Quantity) else question.quantities
        if any(quantity.unit != unit and conversion(quantity.unit, unit) for quantity in told):
            return False  # the gold may be in a different unit from the one that the rounding refers to
    return accepts(Comparison(rel_tol, None, rounding), answer, gold_text)


def _without_terms(expression: Scalar, is_constant: Callable[[str], object]) -> Scalar:
    """Drop the terms that are a constant of integration, such as `+ C` or `- C`."""
    kept = []
    for term in terms_of(expression):
        unsigned = term.args[0] if is_op(term, "neg") else term
        if not (isinstance(unsigned, Symbol) and variables(unsigned) and is_constant(unsigned.name)):
            kept.append(term)
    return Apply("+", tuple(kept)) if kept else expression


def _among_options(
    answer: Answer, value: Value, gold_text: str, wanted: str | None, rel_tol: float, question: Question
) -> str:
    """Grade a multiple-choice answer. The question's options let a letter match a value, and a value a letter."""
    options, given = question.options, _letter(value)
    comparison = Comparison(rel_tol)  # all the options share one budget of work
    if given is None:
        assert wanted
        chosen = _options_that(lambda option: accepts(comparison, answer, option), options)
        gold = read(options[wanted])
        if len(chosen) > 1:  # several options have this value, so keep those written in the answer's form
            chosen = [letter for letter in chosen if not may_restate(value, read(options[letter]))]
        if chosen != [wanted]:
            return "wrong"
        return "restated" if restates(value, gold, rel_tol, question) else "correct"
    if isinstance(value, Choice) and (stated := value.option) is not None:
        named = _options_that(lambda option: comparison.match(stated, read(option)), options)
        if given not in named and (named or (_is_exact(stated) and _is_exact(read(options[given])))):
            return "wrong"
    if wanted:
        return "correct" if given == wanted else "wrong"
    right = _options_that(lambda option: accepts(comparison, (option,), gold_text), options)
    if len(right) > 1:
        right = [letter for letter in right if not may_restate(read(options[letter]), read(gold_text))]
    matches_by_value = not right and accepts(comparison, answer, gold_text)
    return "correct" if right == [given] or matches_by_value else "wrong"


def _options_that(match: Callable[[str], bool], options: dict[str, str]) -> list[str]:
    letters = []
    for letter, option in options.items():
        try:
            if option and match(option):
                letters.append(letter)
        except (TooLarge, NeedsAlgebra):
            continue
    return letters


def _is_exact(value: Value) -> bool:
    return isinstance(value, Number) and not value.last_place


def _letter(value: Value) -> str | None:
    return letter if "A" <= (letter := letter_of(value)) <= "J" else None
