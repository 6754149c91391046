r"""Detect arithmetic that an answer leaves to the grader, such as `17 \cdot 23` for the gold 391.

A policy that is rewarded for such an answer never learns to calculate. A form counts as finished only if every operand
is a literal number, so a wrapper such as `(…)^1` cannot make a calculation look finished.
"""

import math
from collections.abc import Iterator

from rewards._reading.answers.text import Answer, plain

from .compare import Comparison
from .decide import as_text, value_of
from .expressions import is_op, is_root, operations, over
from .forms import plain_number, relations_in, work_in
from .limits import TooLarge
from .reading import read
from .scalars import NeedsAlgebra, infinite_sign
from .statements import unnamed
from .values import (
    TEN,
    Apply,
    Call,
    Matrix,
    Named,
    Number,
    Opaque,
    Ratio,
    Relation,
    Scalar,
    Symbol,
    Value,
    is_opaque,
    nodes,
    scalars_in,
    variables,
)

_HARMLESS_WORK = {"root below", "fractional power", "negative power", "trigonometry"}
"""The kinds of operation, as `work_in` names them, that an exact irrational answer may contain."""


def is_unevaluated(answer: Answer, gold_text: str, rel_tol: float) -> bool:
    """Return whether an answer with the gold's value gives a calculation where the gold has a plain number."""
    whole = read(as_text(answer))
    if isinstance(whole, Number) and not whole.style:  # most answers
        return False
    gold, comparison = read(plain(gold_text)), Comparison(rel_tol)
    if _has_antiderivative(gold):
        return _has_antiderivative(whole)
    parts = [part for part in scalars_in(gold) if not isinstance(part, Symbol) and not infinite_sign(part)]
    numbers = [
        (part, number) for part in parts if (number := plain_number(part)) and _is_finished_number(number, number)
    ]
    if not numbers:
        return False
    try:
        value = value_of(comparison.exact(), answer)
        if isinstance(ratio := unnamed(value), Ratio) and len(ratio.terms) == 2 and len(parts) == 1:
            value = over(*ratio.terms)  # `782:2` is a division too
        is_all_numbers = len(numbers) == len(parts)
        if is_all_numbers and isinstance(gold, (Named, Relation)) and any(map(_is_unsolved, relations_in(value))):
            return True
        given = [part for part in _entries(value) if not (variables(part) and isinstance(value, Relation))]
        # An expression that the gold has too is not left undone. A number stays, since `36/4` equals `9`.
        given = [part for part in given if isinstance(part, Number) or part not in parts]
        written = [form for text in answer for form in scalars_in(read(plain(text)))]  # all the forms of a chain
        for part, number in numbers:
            undone = [form for form in given if not _is_finished(form, number, comparison)]
            if not undone or not (is_all_numbers or any(comparison.scalars.agree(form, part) for form in undone)):
                continue
            finished = (form for form in written if _is_finished(form, number, comparison))
            if not any(comparison.scalars.agree(form, part) for form in finished):
                return True
    except (NeedsAlgebra, TooLarge):
        return not is_opaque(gold)
    return False


def _has_antiderivative(value: Value) -> bool:
    """Whether a value still contains an indefinite integral."""
    texts = (node.latex for node in nodes(value) if isinstance(node, Opaque))
    return isinstance(value, Scalar) and any(text.startswith(r"\int") and text[5:6] != "_" for text in texts)


def _entries(value: Value) -> Iterator[Scalar]:
    """Yield the expressions in a value and the coordinates of a point, without a number that scales a whole matrix."""
    parts = list(scalars_in(value))
    is_scaled = isinstance(value, Matrix) and _share_one_number(parts)
    for part in parts:
        if isinstance(part, Call):
            yield from part.args
        else:
            yield part.args[0] if is_scaled and isinstance(part, Apply) else part


def _share_one_number(entries: list[Scalar]) -> bool:
    """Whether there are several entries, and each is a product that ends in the same number."""
    common, *others = {entry.args[1:] if is_op(entry, "*") else () for entry in entries}
    return len(entries) > 1 and not others and len(common) == 1 and isinstance(common[0], Number)


def _is_unsolved(relation: Relation) -> bool:
    """Whether a relation is left to be solved. `2x + 3 = 11` is, but `x < 4` and the line `2x - 1 = 0` are not."""
    sides = [side for side in relation.operands if isinstance(side, Scalar) and variables(side)]
    if all(isinstance(side, Symbol) for side in sides):
        return False
    match relation:
        case Relation(("=",), (Apply("+", (Symbol(), Number() as last)), Number(value=0))):
            return not _is_literal(last)
        case Relation(("=",), (Apply("+", (Apply("*", (Number() as first, Symbol())), Number() as last)), Number(0))):
            return not (_is_whole(first) and _is_whole(last)) or math.gcd(int(first.value), int(last.value)) > 1
    return True


def _is_finished(form: Scalar, gold: Number, comparison: Comparison) -> bool:
    r"""Whether a form is an accepted way to write the gold's number, such as `3 \times 10^8` or `2^{10} - 1`."""
    match form:
        case Number():
            return _is_finished_number(form, gold)
        case Symbol():
            return True
        case Apply("°", (Apply("+", (degrees, Number() as minutes)),)) if _is_whole(degrees):
            return 0 < minutes.value < 1
        case Apply("%" | "°" | "neg", (inner,)):
            return _is_finished(inner, gold, comparison)
        case Apply("/", (top, bottom)) if _is_literal(top) and _is_literal(bottom):
            return gold.value.denominator > 1
        case Apply("*", (mantissa, Apply("^", (base, exponent)))) if base == TEN and _is_whole(exponent):
            return _is_literal(mantissa)
        case Apply("+", (count, Number() as one)) if abs(one.value) == 1 and _is_whole(one) and _is_one_count(count):
            return True
    return _is_one_count(form) or _is_irrational_form(form, gold, comparison)


def _is_finished_number(number: Number, gold: Number) -> bool:
    """Whether a number is a result and not a calculation. The parser has evaluated `36/4`, but `style` records it."""
    is_a_division = number.style == "unreduced" and number.last_place is None
    return number.style != "improper" and not (is_a_division and gold.value.denominator == 1)


def _is_literal(form: Scalar) -> bool:
    """Whether a form is an integer or a decimal, written in digits."""
    return isinstance(form, Number) and (form.last_place is not None or _is_whole(form))


def _is_whole(form: Scalar) -> bool:
    return isinstance(form, Number) and form.value.denominator == 1 and not form.style


def _is_one_count(form: Scalar) -> bool:
    """Whether a form is a single power, factorial or binomial coefficient of whole numbers."""
    match form:
        case Apply("*", (Apply("binom", (_, chosen)) as combinations, Apply("!", (ordered,)))):  # `A_6^2`
            return chosen == ordered and _is_one_count(combinations)
        case Apply("^" | "!" | "!!" | "binom", operands):
            return all(map(_is_whole, operands))
    return False


def _is_irrational_form(form: Scalar, gold: Number, comparison: Comparison) -> bool:
    r"""Whether a form is an exact value, such as `\frac{1+\sqrt5}{2}`, of which the gold is a rounding."""
    if variables(form) or not _may_be_irrational(form) or work_in(form).keys() - _HARMLESS_WORK:
        return False
    for part in operations(form, "+", "*", "/", "^"):
        if sum(not _may_be_irrational(arg) for arg in part.args) > 1 and not is_root(part):
            return False  # arithmetic between two plain numbers
    return not comparison.scalars.equal(form, gold)


def _may_be_irrational(form: Scalar) -> bool:
    """Whether a form has a symbol, a root or a transcendental function in it."""
    if not isinstance(form, (Apply, Call)):
        return isinstance(form, Symbol)
    is_transcendental = isinstance(form, Apply) and form.op.startswith(("log", "arc", "sin", "cos", "tan"))
    has_a_root = is_op(form, "^") and not _is_whole(form.args[1])
    return is_transcendental or has_a_root or any(map(_may_be_irrational, form.args))
