r"""Reduce an answer that gives one value in several forms, such as `3 \times 4 = 12` or `\frac12 or 0.5`.

One form is chosen without seeing the gold, and only that form is compared with it. The other forms can only make the
answer fail. So a chain of equalities cannot offer several guesses, however loosely its steps are checked.
"""

import dataclasses
from collections.abc import Sequence

from .compare import Comparison, in_unit
from .estimates import comes_to
from .expressions import unmarked
from .forms import plain_number
from .limits import TooLarge
from .notation import EQUALITIES
from .reading import read
from .scalars import NeedsAlgebra, Scalars, mark_of, significant_digits, without_degrees
from .values import (
    Apply,
    Bracketed,
    Choice,
    Named,
    Number,
    Opaque,
    Quantity,
    Relation,
    Rounded,
    Scalar,
    SetBuilder,
    SetOperation,
    Several,
    Value,
)

_MIN_DIGITS_AFTER_EQUALS = 3
"""A rounded decimal may follow `=`, as in `1/3 = 0.333`, only if it has this many significant digits."""


def reduce(exact: Comparison, value: Value) -> Value:
    """Replace each true chain of equalities in a value with its result. A false chain stays an equation."""
    match value:
        case Number() | Apply():
            return value
        case Named(_, inner) | Quantity(inner):
            return dataclasses.replace(value, value=reduce(exact, inner))
        case Choice(letter, option) if option is not None:
            return Choice(letter, reduce(exact, option))
        case Bracketed(brackets, items):
            return Bracketed(brackets, _each(exact, items))
        case SetOperation(ops, operands):
            return SetOperation(ops, _each(exact, operands))
        case SetBuilder(variable, condition):
            return SetBuilder(variable, reduce(exact, condition))
        case Several("set", items):
            return Several("set", _distinct(exact, _each(exact, items)))
        case Several(joiner, items):
            items = _each(exact, items)
            return (joiner == "or" and one_value(exact, items)) or Several(joiner, items)
        case Relation(ops, operands):
            forms = _each(exact, operands)
            if not EQUALITIES.issuperset(ops) or ops.count(r"\approx") > 1:  # each ≈ is another guess at how to round
                return Relation(ops, forms)
            if isinstance(forms[0], Opaque) and comes_to(exact.scalars.calculator, forms[0], forms[1]):
                return reduce(exact, Relation(ops[1:], forms[1:])) if ops[1:] else forms[1]
            exact_forms = ops.index(r"\approx") + 1 if r"\approx" in ops else len(forms)
            return one_value(exact, forms[:exact_forms], forms[exact_forms:]) or Relation(ops, forms)
    return value


def one_value(exact: Comparison, forms: Sequence[Value], roundings: Sequence[Value] = ()) -> Value | None:
    """Return the value that all the `forms` equal and all the `roundings` approximate, or `None` if there is none."""
    units = [form.unit for form in (*forms, *roundings) if isinstance(form, Quantity)]
    bare = [
        (form.value if form.unit == units[-1] else in_unit(form, units[-1])) if isinstance(form, Quantity) else form
        for form in (*forms, *roundings)
    ]
    if len(set(units)) > 1 and (len(units) < len(bare) or not all(isinstance(form, Scalar) for form in bare)):
        return None
    scalars = [form for form in bare if isinstance(form, Scalar)]
    value: Value | None
    if len(scalars) == len(bare):
        value = _one_scalar(exact.scalars, scalars[: len(forms)], scalars[len(forms) :])
    elif len(scalars) > 1 and _one_scalar(exact.scalars, scalars, ()) is None:
        value = None
    else:
        value = bare[-1] if not roundings and all(exact.match(bare[-1], form) for form in bare[:-1]) else None
    return Quantity(value, units[-1]) if value is not None and units else value


def is_one_value(one: str, other: str) -> bool:
    """Whether two texts have exactly the same value. It is `False` if that takes symbolic algebra or too much work."""
    try:
        left, right = read(one), read(other)
        exact = Comparison()
        return one == other or exact.match(reduce(exact, left), reduce(exact, right))
    except (NeedsAlgebra, TooLarge):
        return False


def _one_scalar(scalars: Scalars, forms: Sequence[Scalar], roundings: Sequence[Scalar]) -> Value | None:
    """Do the work of `one_value` for scalars with no unit."""
    anchor = next((form for form in forms if not significant_digits(unmarked(form))), forms[0])
    # Degree signs are read in one way throughout: `60° = π/3` or `90 + 30 = 120°`, but not `180 = 180° = π`.
    readings = [{form: form for form in forms}]
    if any(map(mark_of, forms)):
        readings.append({form: without_degrees(form) for form in forms})
    for reading in readings:
        same = [form for form in forms if scalars.equal(reading[form], reading[anchor])]
        others = [form for form in forms if form not in same]
        if all(significant_digits(unmarked(form)) >= _MIN_DIGITS_AFTER_EQUALS for form in others):
            if all(scalars.approximates(form, anchor) for form in (*others, *roundings)):
                break
    else:
        return None
    # Prefer a form with a percent or degree sign, which is unambiguous. Otherwise take the last, the most simplified.
    value = next((form for form in reversed(same) if mark_of(form)), same[-1])
    if roundings and _is_precise_enough(roundings[-1]) and scalars.approximates(roundings[-1], anchor, or_cuts=False):
        return Rounded(value, roundings[-1])
    return value


def _is_precise_enough(rounding: Scalar) -> bool:
    """Whether a rounding has at least two digits. One is too few: `5` would stand for anything from 4.5 to 5.5."""
    number = plain_number(rounding)
    return number is not None and abs(number.value) >= 10 * (number.last_place or 1)


def _each(exact: Comparison, values: Sequence[Value]) -> tuple[Value, ...]:
    return tuple(reduce(exact, value) for value in values)


def _distinct(exact: Comparison, members: Sequence[Value]) -> tuple[Value, ...]:
    """Return the members of a set without repeated values."""
    if all(isinstance(member, Number) for member in members):
        return tuple({member.value: member for member in members if isinstance(member, Number)}.values())
    kept: list[Value] = []
    for member in dict.fromkeys(members):
        if not any(_are_equal(exact, member, other) for other in kept):
            kept.append(member)
    return tuple(kept)


def _are_equal(exact: Comparison, one: Value, other: Value) -> bool:
    if isinstance(one, Scalar) and isinstance(other, Scalar):
        exact.scalars.calculator.spend(2)
        return exact.scalars.equal(one, other)
    return exact.match(one, other)
