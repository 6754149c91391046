"""The immutable types of a parsed answer, and the functions that build and inspect them."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from typing import Literal, TypeGuard

from .limits import MAX_EXPONENT, TooLarge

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
_NUMBER_PARTS = re.compile(r"([0-9]*)(?:\.([0-9]*))?(?:\(([0-9]+)\))?(?:e([+-]?[0-9]+))?")


def exact(value: int | Fraction) -> Number:
    return Number(Fraction(value))


def number(text: str) -> Number:
    """Parse an integer, a decimal, a repeating decimal such as `0.1(6)`, or a number such as `1.5e-3`."""
    if text.isdigit():
        return exact(integer(text))
    parts = _NUMBER_PARTS.fullmatch(text)
    assert parts
    whole, decimals, period, exponent = parts.groups("")
    scale = 10 ** len(decimals)
    value = Fraction(integer(whole + decimals), scale)
    if period:
        result = Number(value + Fraction(integer(period), (10 ** len(period) - 1) * scale), None, "repeating")
    else:
        result = Number(value, Fraction(1, scale) if decimals else None)
    return scientific(result, integer(exponent)) if exponent else result


def integer(digits: str) -> int:
    return int(digits) if len(digits) < 600 else int(Decimal(digits))  # `int` refuses a long string


def scientific(mantissa: Number, exponent: int) -> Number:
    """Return `mantissa * 10**exponent` as one number with the mantissa's significant digits."""
    if abs(exponent) > MAX_EXPONENT:
        raise TooLarge
    number = scaled(mantissa, Fraction(10) ** exponent)
    return Number(number.value, number.last_place, "scientific" if 1 <= abs(mantissa.value) < 10 else "unreduced")


def scaled(number: Number, factor: Fraction) -> Number:
    """Multiply a number by a factor, keeping its count of significant digits."""
    style = number.style if number.style in ("unreduced", "improper") else ""
    return Number(number.value * factor, number.last_place and number.last_place * abs(factor), style)


def negative(value: Scalar) -> Scalar:
    if isinstance(value, Number):
        style = value.style or ("unreduced" if value.value < 0 else "")
        return Number(-value.value, value.last_place, style)
    if is_op(value, "%", "°") and isinstance(value.args[0], Number):
        return map_args(value, negative)
    return Apply("neg", (value,))


def minus(left: Scalar, right: Scalar) -> Scalar:
    return Apply("+", (left, negative(right)))


def times(*factors: Scalar) -> Scalar:
    return factors[0] if len(factors) == 1 else Apply("*", factors)


def over(top: Scalar, bottom: Scalar) -> Scalar:
    """Return the quotient. Two integers give one `Number`, whose style records whether it was in lowest terms."""
    if is_whole(top) and is_whole(bottom) and bottom.value:
        value = Fraction(top.value.numerator, bottom.value.numerator)
        is_reduced = value.denominator == abs(bottom.value.numerator) > 1 and not (top.style or bottom.style)
        return Number(value, None, "" if is_reduced else "unreduced")
    return Apply("/", (top, bottom))


def is_whole(value: Value) -> TypeGuard[Number]:
    """Whether this is an integer written without a decimal point."""
    return isinstance(value, Number) and value.last_place is None and value.value.denominator == 1


def is_op(value: object, *ops: str) -> TypeGuard[Apply]:
    """Whether the outermost operation of a value is one of these."""
    return isinstance(value, Apply) and value.op in ops


def is_root(value: Value) -> TypeGuard[Apply]:
    return is_op(value, "^") and isinstance(value.args[1], Number) and value.args[1].value.denominator > 1


def unmarked(value: Value) -> Value:
    """Return a value without its closing percent or degree sign."""
    return value.args[0] if is_op(value, "%", "°") else value


def terms_of(value: Scalar) -> tuple[Scalar, ...]:
    return value.args if is_op(value, "+") else (value,)


def nodes(value: Value) -> list[Scalar]:
    """Return the expressions in a value, and all their subexpressions."""
    found = [value] if isinstance(value, Scalar) else list(scalars_in(value))
    for node in found:  # the list grows as it is read
        if isinstance(node, (Apply, Call)):
            found += node.args
    return found


def operations(value: Value, *ops: str) -> list[Apply]:
    """Return every use of these operations in a value."""
    return [node for node in nodes(value) if isinstance(node, Apply) and node.op in ops]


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


def is_opaque(value: Value) -> bool:
    """Whether any part of a value needs computer algebra."""
    return Opaque in map(type, nodes(value)) or (isinstance(value, Named) and is_opaque(value.name))


def variables(value: Value) -> set[str]:
    return {node.name for node in nodes(value) if isinstance(node, Symbol)} - CONSTANTS


def map_args(scalar: Scalar, change: Callable[[Scalar], Scalar]) -> Scalar:
    """Return a copy of an expression with `change` applied to each of its arguments."""
    if isinstance(scalar, Apply):
        return Apply(scalar.op, tuple(map(change, scalar.args)))
    return Call(scalar.name, tuple(map(change, scalar.args))) if isinstance(scalar, Call) else scalar


def substitute(scalar: Scalar, replacements: dict[str, Symbol]) -> Scalar:
    if isinstance(scalar, Symbol):
        return replacements.get(scalar.name, scalar)
    return map_args(scalar, lambda arg: substitute(arg, replacements))
