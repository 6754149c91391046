"""The types of a parsed answer. Every type is immutable, so values can be cached and shared."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Literal, TypeGuard

Style = Literal["", "unreduced", "mixed", "improper", "repeating", "scientific"]


@dataclass(frozen=True, slots=True)
class Number:
    value: Fraction
    last_place: Fraction | None = None
    """For a number written with a decimal point, the place value of its last digit: 1/100 in `3.14`."""
    style: Style = field(default="", compare=False)
    """How the number was written, where `value` and `last_place` do not show it. Equality ignores this."""


@dataclass(frozen=True, slots=True)
class Symbol:
    """A variable, or a constant such as `PI` or `E`."""

    name: str


@dataclass(frozen=True, slots=True)
class Apply:
    """An operator or function of `calculator`, applied to its arguments."""

    op: str
    args: tuple["Scalar", ...]


@dataclass(frozen=True, slots=True)
class Call:
    """A function that the answer does not define, as in `f(x)`."""

    name: str
    args: tuple["Scalar", ...]


@dataclass(frozen=True, slots=True)
class Opaque:
    """A sum, integral or the like, which only computer algebra can evaluate."""

    latex: str


Scalar = Number | Symbol | Apply | Call | Opaque
Unit = frozenset[tuple[str, int]]
"""A unit, as the names of its factors and their exponents: `m/s^2` is {("m", 1), ("s", -2)}."""


@dataclass(frozen=True, slots=True)
class Quantity:
    value: "Value"
    unit: Unit


@dataclass(frozen=True, slots=True)
class Rounded:
    r"""An exact value written together with its rounding, as in `\sqrt2 \approx 1.414`."""

    value: Scalar
    rounding: Scalar


@dataclass(frozen=True, slots=True)
class Numeral:
    """Digits in a stated base."""

    digits: str
    base: int


@dataclass(frozen=True, slots=True)
class Ratio:
    """A ratio, or a time of day."""

    terms: tuple[Scalar, ...]


@dataclass(frozen=True, slots=True)
class Bracketed:
    """A tuple or an interval. `(1, 2)` can be either, depending on the value that it is compared with."""

    brackets: str
    items: tuple["Value", ...]


@dataclass(frozen=True, slots=True)
class Matrix:
    rows: tuple[tuple[Scalar, ...], ...]


Joiner = Literal[",", "and", "or", "set"]


@dataclass(frozen=True, slots=True)
class Several:
    """A bare list, or a set in braces."""

    joiner: Joiner
    items: tuple["Value", ...]


@dataclass(frozen=True, slots=True)
class SetOperation:
    r"""Sets joined from left to right by `\cup`, `\cap` or `\setminus`."""

    ops: tuple[str, ...]
    operands: tuple["Value", ...]


@dataclass(frozen=True, slots=True)
class SetBuilder:
    variable: Symbol
    condition: "Value"


@dataclass(frozen=True, slots=True)
class Relation:
    """An equation, an inequality or a chain of them. `ops[k]` stands between `operands[k]` and the next."""

    ops: tuple[str, ...]
    operands: tuple["Value", ...]


@dataclass(frozen=True, slots=True)
class Named:
    """A value with a name or label: `x = 6`, `f(n) = 2n`, `(a, b) = (1, 2)` or `Minimum: 1`."""

    name: "Value"
    value: "Value"


@dataclass(frozen=True, slots=True)
class Words:
    text: str


@dataclass(frozen=True, slots=True)
class Choice:
    """A letter marked as a multiple-choice answer, such as `(B)`, with the option's value if that is given."""

    letter: str
    option: "Value | None" = None


@dataclass(frozen=True, slots=True)
class Unparsed:
    """A formula that the parser cannot read. It matches only the same tokens."""

    text: str


Value = (
    Scalar | Quantity | Numeral | Ratio | Bracketed | Matrix | Several | SetOperation | SetBuilder | Relation | Named
    | Rounded | Words | Choice | Unparsed
)  # fmt: skip

PI, E, IMAGINARY, INFINITY = Symbol(r"\pi"), Symbol("e"), Symbol("i"), Symbol(r"\infty")
CONSTANTS = frozenset({PI.name, E.name, IMAGINARY.name, INFINITY.name})
REALS = Symbol(r"\mathbb{R}")
EMPTY_SET = Several("set", ())
TEN = Number(Fraction(10))


def is_whole(value: Value) -> TypeGuard[Number]:
    """Whether this is an integer written without a decimal point."""
    return isinstance(value, Number) and value.last_place is None and value.value.denominator == 1


def scalars_in(value: object) -> Iterator[Scalar]:
    """Yield the expressions in a value, leaving out names such as the `x` of `x = 6`."""
    if isinstance(value, Scalar):
        yield value
    elif isinstance(value, Named):
        yield from scalars_in(value.value)
    else:
        fields = [getattr(value, name) for name in getattr(value, "__match_args__", ())]
        for part in value if isinstance(value, tuple) else fields:
            yield from scalars_in(part)


def nodes(value: Value) -> list[Scalar]:
    """Return the expressions in a value, and all their subexpressions."""
    found = [value] if isinstance(value, Scalar) else list(scalars_in(value))
    for node in found:  # the list grows as it is read
        if isinstance(node, (Apply, Call)):
            found += node.args
    return found


def variables(value: Value) -> set[str]:
    return {node.name for node in nodes(value) if isinstance(node, Symbol)} - CONSTANTS


def is_opaque(value: Value) -> bool:
    """Whether any part of a value needs computer algebra."""
    return Opaque in map(type, nodes(value)) or (isinstance(value, Named) and is_opaque(value.name))
