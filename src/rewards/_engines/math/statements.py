"""Build relations and lists: tell an equation from a named value such as `x = 6`, and flatten nested lists."""

import re
from collections.abc import Iterable

from .expressions import is_op
from .notation import EQUALITIES
from .values import (
    CONSTANTS,
    Apply,
    Bracketed,
    Call,
    Choice,
    Joiner,
    Named,
    Ratio,
    Relation,
    Scalar,
    Several,
    Symbol,
    Value,
    Words,
    nodes,
    variables,
)
from .vocabulary import CHANGES_A_VALUE

_SUBSCRIPT = re.compile(r"_\{.*")


def relate(ops: list[str], operands: list[Value]) -> Value:
    """Build a chain of relations. `x = 6`, `6 = x` and `x ∈ S` give a `Named`, and `x = y = 3` gives two.

    Anything else is a `Relation`.
    """
    first, last = operands[0], operands[-1]
    if ops == [r"\in"] and is_name(first):
        return Named(first, last)
    if EQUALITIES.issuperset(ops):
        if len(ops) == 1 and is_name(last) and isinstance(first, Scalar) and not variables(first):
            return Named(last, first)
        count = int(_only_labels(first, operands[1:]))
        while count < len(ops) and is_name(operands[count]) and not _mentions(last, operands[count]):
            count += 1
        if count:
            value = last if count == len(ops) else Relation(tuple(ops[count:]), tuple(operands[count:]))
            return join(",", [Named(name, value) for name in operands[:count]])
    return Relation(tuple(ops), tuple(operands))


def join(joiner: Joiner, parts: list[Value]) -> Value:
    """Join parts into one flat list. A part such as `x=1, y=2` is one solution, so it stays nested."""
    if len(parts) == 1:
        return parts[0]
    items: list[Value] = []
    for part in parts:
        if isinstance(part, Several) and part.joiner == "," and not has_distinct_names(part.items):
            items += part.items
        else:
            items.append(part)
    return Several(joiner, tuple(items))


def has_distinct_names(items: Iterable[Value]) -> bool:
    """Whether the items are values of different variables. `x_1 = 2, x_2 = 3` are roots of one variable."""
    names = [item.name for item in items if isinstance(item, Named)]
    return len({_SUBSCRIPT.sub("", name.name) if isinstance(name, Symbol) else name for name in names}) > 1


def spread(named: Named) -> Several | None:
    """Rewrite `(x, y) = (1, 2)` as `x = 1, y = 2`. Return `None` for any other named value."""
    name, value = named.name, named.value
    if isinstance(name, Bracketed) and isinstance(value, Bracketed) and len(name.items) == len(value.items):
        return Several(",", tuple(map(Named, name.items, value.items)))
    return None


def unnamed(value: Value) -> Value:
    return value.value if isinstance(value, Named) else value


def letter_of(value: Value) -> str:
    """Return the letter of a choice or a one-letter variable, even behind a label. Any other value gives `""`."""
    if isinstance(value, Named) and isinstance(value.name, Words):
        return letter_of(value.value)
    if isinstance(value, Choice):
        return value.letter
    return value.name if isinstance(value, Symbol) and len(value.name) == 1 else ""


def is_name(value: Value) -> bool:
    """Whether a value can name a quantity on the left of `=`, as `x`, `f(2)`, `AB` and `(x, y)` can."""
    match value:
        case Symbol(name):
            return name not in CONSTANTS or name in ("e", "i")  # `e` may be an eccentricity, and `i` an index
        case Call():
            return True
        case Words(text):
            return CHANGES_A_VALUE.isdisjoint(text.split())
        case Bracketed("()", items) | Ratio(items):
            return all(map(is_name, items))
        case Apply("*", factors):  # the segment AB, or a change Δx
            names = [factor.name if isinstance(factor, Symbol) else "" for factor in factors]
            return (
                all(name[:1].isupper() for name in names)
                or (all(names) and names[-1].startswith(r"\angle"))
                or (names[0] == r"\Delta" and all(names))
            )
        case Apply("^", (Symbol(name), Symbol(index))):  # an upper index, as in y^s
            return name != index and CONSTANTS.isdisjoint((name, index))
        case Apply("abs", (Symbol(name),)):
            return name.startswith(r"\vec")
        case Apply("abs", (Apply("*") as segment,)):
            return is_name(segment)
    return False


def _only_labels(first: Value, rest: list[Value]) -> bool:
    """Whether `first` only labels a calculation, as in `m + n = 25 + 8 = 33`, and is not one side of an equation."""
    is_worked_out = len(rest) > 1 and all(isinstance(value, Scalar) and not variables(value) for value in rest)
    return is_worked_out and isinstance(first, Scalar) and len(variables(first)) > 1


def _mentions(value: Value, name: Value) -> bool:
    """Whether a value contains the name, or the base or index of a name such as `y^s`."""
    parts = name.args if is_op(name, "^") else (name,)
    return isinstance(value, Scalar) and any(node in parts for node in nodes(value))
