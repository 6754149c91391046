"""Compare lists and sets, whose order does not matter, and tuples and matrices, whose order does."""

from collections.abc import Sequence

from ..scalars import infinite_sign
from ..statements import has_distinct_names, spread, unnamed
from ..values import Bracketed, Call, Matrix, Named, Relation, Several, Symbol, Value
from .base import Judge, in_any_order, in_order


def match_lists(judge: Judge, answer: Value, gold: Value) -> bool:
    if isinstance(answer, Several) and isinstance(gold, Several):
        return _two_lists(judge, answer, gold)
    several, other = (answer, gold) if isinstance(answer, Several) else (gold, answer)
    assert isinstance(several, Several)

    def match(of_several: Value, of_other: Value) -> bool:
        return judge.match(of_several, of_other) if several is answer else judge.match(of_other, of_several)

    if isinstance(other, Named) and isinstance(other.value, Several):  # `x ∈ {1, 4}`
        return not has_distinct_names((*several.items, other)) and match(several, other.value)
    if isinstance(other, Named) and (one_by_one := spread(other)):  # `(x, y) = (1, 4)`
        return match(several, one_by_one if has_distinct_names(several.items) else other.value)
    if (point := _point(other)) and (coordinates := _coordinates(several)):
        return len(point) == len(coordinates) and all(map(match, coordinates, point))
    return several.joiner == "set" and len(several.items) == 1 and match(several.items[0], other)


def _two_lists(judge: Judge, answer: Several, gold: Several) -> bool:
    answers, golds = answer.items, gold.items
    if len(answers) != len(golds):
        return False
    items = (*answers, *golds)
    names = [item.name for item in items if isinstance(item, Named)]
    all_named = len(names) == len(items)
    if has_distinct_names(answers) or has_distinct_names(golds):
        if all_named or any(isinstance(item, Relation) for item in items):
            return (answer.joiner == "or") == (gold.joiner == "or") and in_any_order(judge, answers, golds)
        return "set" not in (answer.joiner, gold.joiner) and in_order(judge, answers, golds)
    # The remaining case is a list of roots, whose names are normally ignored. The names are kept if both sides use
    # the same subscripts (`x_1`, `x_2`), or if the list has a relation or a function value such as `f(1) = 2`.
    same_subscripts = all_named and len(golds) == len(set(names)) == len(set(names[len(answers) :]))
    needs_names = any(isinstance(item, Relation) for item in items) or any(isinstance(name, Call) for name in names)
    if same_subscripts or needs_names:
        return in_any_order(judge, answers, golds)
    return not has_distinct_names(items) and in_any_order(judge, [*map(unnamed, answers)], [*map(unnamed, golds)])


def _point(value: Value) -> Sequence[Value]:
    """Return the coordinates of a point. The result is empty if the value is no vector or is written as an interval."""
    entries = _vector(value)
    is_closed_interval = isinstance(value, Bracketed) and value.brackets == "[]" and len(entries) == 2
    return () if is_closed_interval or any(map(infinite_sign, entries)) else entries


def _coordinates(several: Several) -> Sequence[Value]:
    """Read a list as the coordinates of a point, or return an empty sequence if it cannot be one.

    `2, 7` and `y = 7, x = 2` are both (2, 7). The roots `x = 2, x = 7` are not a point.
    """
    named = [item for item in several.items if isinstance(item, Named)]
    by_name = {item.name: item for item in named}
    if several.joiner in ("or", "set") or len(by_name) < len(named):
        return ()
    axes = [Symbol(letter) for letter in "xyz"[: len(several.items)]]
    return (
        [by_name[axis] for axis in axes] if len(several.items) <= 3 and by_name.keys() == set(axes) else several.items
    )


def match_ordered(judge: Judge, answer: Value, gold: Value) -> bool:
    if isinstance(answer, Bracketed) and isinstance(gold, Bracketed):
        # Two items may be an interval, whose brackets matter: they say which endpoints are included.
        same_ends = answer.brackets == gold.brackets or len(gold.items) > 2
        return same_ends and in_order(judge, answer.items, gold.items)
    if not isinstance(answer, Matrix) or not isinstance(gold, Matrix):
        answers, golds = _vector(answer), _vector(gold)
        if answers and golds and not isinstance(answers[0], Bracketed):
            return in_order(judge, answers, golds)
    answer_rows, gold_rows = _rows(answer), _rows(gold)
    pairs = zip(answer_rows, gold_rows, strict=False)
    return 0 < len(answer_rows) == len(gold_rows) and all(in_order(judge, *pair) for pair in pairs)


def _vector(value: Value) -> Sequence[Value]:
    if isinstance(value, Matrix) and 1 in (len(value.rows), len(value.rows[0])):
        return [entry for row in value.rows for entry in row]
    if isinstance(value, Call) and value.name.isupper() and len(value.args) > 1:  # the point P(2, 7)
        return value.args
    return value.items if isinstance(value, Bracketed) and value.brackets in ("()", "[]") else ()


def _rows(value: Value) -> Sequence[Sequence[Value]]:
    """Return the rows of a matrix, which may also be written `[[1, 2], [3, 4]]`."""
    if isinstance(value, Matrix):
        return value.rows
    return [_vector(row) for row in value.items] if isinstance(value, Bracketed) else ()
