"""Compare intervals, unions, set-builder forms and inequalities in one variable as sets of real numbers.

The endpoints in a value divide the real line into cells: the endpoints themselves and the gaps between them. A set is
stored as an integer with one bit for each cell, so union, intersection and equality are bit operations.

The answer and the gold are each evaluated exactly and separately. Only then are their endpoints compared.
"""

import functools
import operator
from collections.abc import Iterable

from .expressions import exact, minus, negative
from .notation import MIRRORED
from .scalars import Scalars, infinite_sign, leaves_work_undone
from .values import (
    CONSTANTS,
    REALS,
    Apply,
    Bracketed,
    E,
    Named,
    Relation,
    Rounded,
    Scalar,
    SetBuilder,
    SetOperation,
    Several,
    Symbol,
    Value,
    variables,
)


class _NotARange(Exception):
    pass


def _looks_like_range(value: Value) -> bool:
    """Return whether this must be a set of numbers. A lone interval does not count, as `(1, 2)` may be a pair."""
    match value:
        case Relation(ops):
            return ops[0] in MIRRORED
        case Several(_, items):
            return any(map(_looks_like_range, items))
        case Named(_, inner):
            return _looks_like_range(inner)
    return isinstance(value, (SetOperation, SetBuilder)) or value == REALS


def match_ranges(scalars: Scalars, answer: Value, gold: Value) -> bool | None:
    """Return whether both are the same set, or `None` if either is not a range."""
    if not (_looks_like_range(answer) or _looks_like_range(gold)):
        return None
    try:
        given, wanted = _Line(scalars, answer), _Line(scalars, gold)
        if given.has_letters() or wanted.has_letters():
            return _match_in_golds_order(wanted, answer, gold)
        (answer_ends, answer_shape), (gold_ends, gold_shape) = given.outline(answer), wanted.outline(gold)
    except _NotARange:
        return None
    same = answer_shape == gold_shape and all(map(scalars.match, answer_ends, gold_ends))
    return same and len(given.variables | wanted.variables) <= 1


def _match_in_golds_order(line: "_Line", answer: Value, gold: Value) -> bool:
    """Compare ranges whose endpoints contain variables, and so cannot be sorted.

    The endpoints are taken in the order in which the gold gives them. An answer with any other endpoint is wrong.
    """
    count = len(line.distinct_ends)
    line.cells(answer)
    line.number_ends()
    return line.cells(gold) == line.cells(answer) and len(line.distinct_ends) == count and len(line.variables) <= 1


class _Line:
    """The real line, divided into cells by the endpoints of one value."""

    def __init__(self, scalars: Scalars, value: Value) -> None:
        self.scalars = scalars
        self.variables: set[Value] = set()
        self.distinct_ends: list[Scalar] = []
        self.same_as: dict[Scalar, Scalar] = {}
        self.cell_of: dict[Scalar, int] | None = None
        self.everything = 1
        self.cells(value)  # this first pass only collects the endpoints

    def has_letters(self) -> bool:
        return any(map(variables, self.distinct_ends))

    def number_ends(self) -> None:
        self.cell_of = {end: 2 * rank + 1 for rank, end in enumerate(self.distinct_ends)}
        self.everything = (1 << 2 * len(self.distinct_ends) + 1) - 1

    def outline(self, value: Value) -> tuple[list[Scalar], list[int]]:
        """Return the set's boundary points in ascending order, and its shape.

        The shape is one bit for the lowest cell, then three bits for each boundary point: whether the set includes the
        cell below the point, the point itself, and the cell above it.
        """
        self.distinct_ends.sort(key=functools.cmp_to_key(self._order))
        self.number_ends()
        cells = self.cells(value)
        around = [(end, cells >> 2 * rank & 0b111) for rank, end in enumerate(self.distinct_ends)]
        changes = [(end, bits) for end, bits in around if bits not in (0, 0b111)]
        return [end for end, _ in changes], [cells & 1, *(bits for _, bits in changes)]

    def _order(self, left: Scalar, right: Scalar) -> int:
        sign = self.scalars.calculator.real_sign(minus(left, right))
        if sign is None:
            raise _NotARange
        return sign

    def cells(self, value: Value, bound: Symbol | None = None) -> int:
        """Return the cells in the set, as a bit mask. `bound` is the variable of an enclosing set-builder form."""
        self.scalars.calculator.spend(1)
        match value:
            case Bracketed(brackets, (low, high)):
                above = self._side(">" if brackets[0] == "(" else r"\ge", low)
                return self._not_empty(above & self._side("<" if brackets[1] == ")" else r"\le", high))
            case Relation(ops, operands):
                return self._inequality(ops, operands, bound)
            case Named(name, inner):
                self._variable(name, bound)
                return self._points([inner]) if isinstance(inner, Scalar) and inner != REALS else self.cells(inner)
            case SetBuilder(variable, condition):
                return self.cells(condition, variable)
            case SetOperation(ops, operands):
                cells = self.cells(operands[0])
                for op, other in zip(ops, map(self.cells, operands[1:]), strict=True):
                    cells = cells | other if op == r"\cup" else cells & other if op == r"\cap" else cells & ~other
                return cells
            case Several("set", items):
                return self._points(items)
            case Several():
                return self._conditions(value, bound)
        if value == REALS:
            return self.everything
        raise _NotARange

    def _conditions(self, several: Several, bound: Symbol | None) -> int:
        """Return the cells of a list of conditions: their union for `or`, and their intersection for `and`.

        Conditions joined by commas are intersected, unless that leaves nothing, in which case they form a union. A list
        of disjoint intervals is always a union.
        """
        parts = [(item, self.cells(item, bound)) for item in several.items]
        union = functools.reduce(operator.or_, (cells for _, cells in parts))
        if several.joiner == "or":
            return union
        if all(isinstance(item, Bracketed) for item, _ in parts):
            if self.cell_of is not None and sum(cells.bit_count() for _, cells in parts) > union.bit_count():
                raise _NotARange  # as intervals they would overlap, so they are ordered pairs
            return union
        common = functools.reduce(operator.and_, (cells for _, cells in parts))
        excludes = any(isinstance(item, Relation) and r"\ne" in item.ops for item, _ in parts)
        return self._not_empty(common) if common or excludes or several.joiner == "and" else union

    def _inequality(self, ops: tuple[str, ...], operands: tuple[Value, ...], bound: Symbol | None) -> int:
        if len(ops) > 2 or not all(op in MIRRORED for op in ops):
            raise _NotARange
        has_bars = [_centre_of(operand) for operand in operands]
        on_the_right = operands[1] == bound or (_is_variable(operands[1]) and operands[0] == E)
        at = 1 if len(ops) == 2 or on_the_right or not (_is_variable(operands[0]) or has_bars[0]) else 0
        variable, centre = has_bars[at] or (operands[at], None)
        self._variable(variable, bound)
        cells = self.everything
        for k, op in enumerate(ops):
            end, op = (operands[k + 1], op) if k >= at else (operands[k], MIRRORED[op])
            if isinstance(end, Scalar) and isinstance(variable, Symbol) and variable.name in variables(end):
                raise _NotARange
            cells &= self._side(op, end) if centre is None else self._around(centre, op, end)
        return self._not_empty(cells)

    def _around(self, centre: Scalar, op: str, distance: Value) -> int:
        """Return the cells where `|x - centre| op distance` holds."""
        if not isinstance(distance, Scalar) or self.scalars.calculator.real_sign(distance) not in (0, 1):
            raise _NotARange
        above = self._side(op, Apply("+", (centre, distance)))
        below = self._side(MIRRORED[op], minus(centre, distance))
        return above | below if op in (">", r"\ge") else above & below

    def _variable(self, variable: Value, bound: Symbol | None) -> None:
        if not _is_variable(variable) or bound not in (None, variable):
            raise _NotARange
        if bound is None:
            self.variables.add(variable)

    def _side(self, op: str, end: Value) -> int:
        """Return the cells where `x op end` holds."""
        if infinite := infinite_sign(end):
            if op != ("<" if infinite > 0 else ">"):
                raise _NotARange
            return self.everything
        point = self._points([end])
        below, above = point - 1, self.everything & ~(2 * point - 1)
        return {"<": below, r"\le": below | point, ">": above, r"\ge": above | point, r"\ne": below | above}[op]

    def _points(self, ends: Iterable[Value]) -> int:
        cells = 0
        for end in ends:
            end = end.value if isinstance(end, Rounded) else end
            if not isinstance(end, Scalar) or leaves_work_undone(end, exact(0)):
                raise _NotARange
            if end not in self.same_as:
                self.scalars.calculator.spend(len(self.distinct_ends))
                self.same_as[end] = next((old for old in self.distinct_ends if self.scalars.equal(end, old)), end)
                if self.same_as[end] is end:
                    self.distinct_ends.append(end)
            cells |= 1 if self.cell_of is None else 1 << self.cell_of[self.same_as[end]]
        return cells

    def _not_empty(self, cells: int) -> int:
        """Raise `_NotARange` for an empty set: `(2, 1)` is a pair and `3 < x < 1` is a mistake."""
        if self.cell_of is not None and not cells:
            raise _NotARange
        return cells


def _centre_of(value: Value) -> tuple[Value, Scalar] | None:
    """Return the variable and the centre of an absolute value: `x` and 3 for `|x - 3|`."""
    match value:
        case Apply("abs", (Symbol() as variable,)):
            return variable, exact(0)
        case Apply("abs", (Apply("+", (Symbol() as variable, shift)),)) if not variables(shift):
            return variable, negative(shift)
    return None


def _is_variable(value: Value) -> bool:
    return isinstance(value, Symbol) and value.name not in CONSTANTS - {"e"}
