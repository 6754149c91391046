"""The grammar of one expression, from sums down to numbers and letters. `parse_answer` builds on it."""

import abc
import math
import re
from fractions import Fraction

from . import notation
from .cursor import END, Cursor
from .expressions import exact, integer, minus, negative, number, over, scientific, times
from .limits import MAX_DEPTH, TooLarge, Unreadable
from .notation import CLOSERS, ENDS_A_VALUE, INTEGER_LETTERS, OPENERS
from .tokens import Token, spelling
from .units import MAX_UNIT_TOKENS, is_known_unit, read_unit
from .values import (
    CONSTANTS,
    EMPTY_SET,
    IMAGINARY,
    TEN,
    Apply,
    Bracketed,
    Call,
    E,
    Matrix,
    Number,
    Numeral,
    Opaque,
    Scalar,
    SetOperation,
    Several,
    Style,
    Symbol,
    Unit,
    Value,
    is_whole,
    nodes,
    variables,
)

_SIGNS = frozenset({"+", "-", r"\pm", r"\mp"})
_STARTS_A_FACTOR = frozenset(
    {"(", "[", "{", r"\frac", r"\sqrt", r"\binom", r"\lfloor", r"\lceil"}
    | notation.FUNCTIONS.keys()
    | notation.ACCENTS
    | notation.FIGURES
    | notation.NEEDS_ALGEBRA
)
_DERIVATIVE = re.compile(
    r"\\frac \{? ?(?:d|\\partial)(?: \^ \w)?( [^{}]+?)?(?: \})? \{ (?:d|\\partial) (\S+)(?: \^ \w)? \}"
)
_IN_AN_EVENT = notation.RELATIONS | notation.SET_OPERATORS | {"|", r"\mid"}
_SCRIPT = r"(?:\{ )?(\d{1,9}|[a-zA-Z])(?: \})?"
_COUNT_AFTER = re.compile(rf"([CAP]) (?:_ {_SCRIPT} \^ {_SCRIPT}|\^ {_SCRIPT} _ {_SCRIPT})(?= |$)")
_COUNT_AROUND = re.compile(rf"[_^] {_SCRIPT} ([CP]) _ {_SCRIPT}(?= |$)")
_FRACTION_PART = re.compile(r"(?:\\frac (\{ )?(\d+)(?(1) \}) (\{ )?(\d+)(?(3) \})|(\d+) / (\d+)) (?!\^)")
"""Matches the fraction of a mixed number, in tokens that are joined by spaces."""


def scalar(value: Value) -> Scalar:
    """Return the value if it is a number or an expression, and raise `Unreadable` otherwise."""
    if not isinstance(value, Scalar):
        raise Unreadable
    return value


class ExpressionParser(Cursor, abc.ABC):
    def __init__(self, tokens: list[Token]) -> None:
        super().__init__(tokens)
        self.in_bars = False
        self.signs_met: list[str] = []
        self.flipped_signs = 0  # bit k says how to read the k-th ± of the current item

    @abc.abstractmethod
    def bracketed(self) -> Value:
        """Parse the bracketed value that starts at the cursor."""

    @abc.abstractmethod
    def environment(self) -> Value:
        r"""Parse the `\begin{...}` environment that starts at the cursor."""

    def sum(self) -> Value:
        first = self.term()
        if self.token.text not in _SIGNS:
            return first
        if self.token.text == "-" and self.peek().text == r"\{":
            self.take()
            return SetOperation((r"\setminus",), (first, self.term()))
        terms = [scalar(first)]
        while self.token.text in _SIGNS:
            terms.append(scalar(self.term()))
        return _without_a_zero_part(terms)

    def term(self) -> Value:
        is_negative = self.signs()
        depth = self.depth
        value = self.product()
        while self.token.text in ("*", "/", r"\bmod") and not self.unit_ahead():
            op = self.take()
            # `1/2 x` is half of x, but `E/2m` is E over 2m.
            is_coefficient = op == "/" and is_whole(value) and self.token.kind == "number"
            right = self.factor() if is_coefficient else self.signed_product()
            if op != "*":
                self.descend()
            value = _combine(op, value, right)
            if is_coefficient and self.starts_factor():
                value = _combine("*", value, self.product())
        self.depth = depth
        return _negated(value) if is_negative else value

    def signed_product(self, *, as_argument: bool = False) -> Value:
        is_negative = self.signs()
        value = self.product(as_argument=as_argument)
        return _negated(value) if is_negative else value

    def signs(self) -> bool:
        """Consume any leading signs, and return whether together they make a minus."""
        is_negative = False
        while self.token.text in _SIGNS:
            sign = self.take()
            is_negative ^= sign in ("-", r"\mp")
            if sign in (r"\pm", r"\mp"):
                is_negative ^= bool(self.flipped_signs >> len(self.signs_met) & 1)
                self.signs_met.append(sign)
        return is_negative

    def product(self, *, as_argument: bool = False) -> Value:
        r"""Parse an implicit product such as `2xy`.

        With `as_argument`, stop at the next function or bracket: in `\sin 2x \cos x`, the argument of `\sin` is `2x`.
        """
        value = self.factor()
        while self.starts_factor():
            if as_argument and (self.token.text in notation.FUNCTIONS or self.token.text in ("(", "[")):
                break
            previous, before = self.tokens[self.at - 1], self.tokens[self.at - 2]
            is_digits = self.token.kind == "number" or (self.token.text == "{" and self.peek().kind == "number")
            follows_a_letter = previous.kind == "letter" and len(previous.text) == 1
            if is_digits and before.text not in ("^", "_") and (previous.kind == "number" or follows_a_letter):
                if previous.kind == "number" or self.peek().text != "^" or self.token.text == "10":
                    raise Unreadable  # `2 3` and `x2` are not products, but `n2^n` is
            if is_digits and previous.text == "}" and is_whole(value):
                raise Unreadable  # `\mathbf{2}3` is not a product
            value = _combine("*", value, self.factor())
        return value

    def starts_factor(self) -> bool:
        token = self.token
        if token.kind == "word" or token.text in (r"\frac", r"\min", r"\sec", "("):
            return not self.unit_ahead() and (token.kind != "word" or (len(token.text) == 1 and token.text.isascii()))
        if token.kind != "symbol":
            return True
        if token.text == "|":
            return not self.in_bars
        return token.text in _STARTS_A_FACTOR or token.text.startswith(r"\begin")

    def unit_ahead(self) -> tuple[Unit, int] | None:
        """If the rest of the value is a unit, return that unit and the position of the token after it."""
        ahead = 2 if self.token.text == r"\frac" else 1 if self.token.text in ("/", "(") else 0
        first = self.peek(ahead)
        if first.kind != "word" and not (first.text in (r"\min", r"\sec") and not ahead):
            return None
        texts: list[str] = []
        brackets = 0
        for token in self.tokens[self.at : self.at + MAX_UNIT_TOKENS]:
            if token.text in ENDS_A_VALUE and not brackets:
                unit = read_unit(texts)
                return (unit, self.at + len(texts)) if unit else None
            if token.kind == "letter" and texts[-1] not in ("/", "per") and token.text != "a":
                if len(first.text) < 2 or not is_known_unit(first.text):  # a letter is a unit only after a known unit
                    return None
            brackets += (token.text in OPENERS) - (token.text in CLOSERS)
            texts.append(token.text)
        return None

    def factor(self) -> Value:
        depth = self.depth
        self.descend()
        value = self.atom()
        while self.token.text in ("^", "!", "%", "°"):
            self.descend()
            op = self.take()
            if op == "^":
                value = self.power(value)
            elif op == "!":
                value = Apply("!!" if self.accept("!") else "!", (scalar(value),))
            else:
                value = Apply(op, (self.with_arc_minutes(scalar(value)),))
        self.depth = depth
        return value

    def power(self, base: Value) -> Value:
        if isinstance(base, (Matrix, Bracketed)) and spelling(self.take_group()) in ("T", r"\top"):
            return Matrix(tuple(zip(*base.rows, strict=True))) if isinstance(base, Matrix) else base
        return Apply("^", (scalar(base), self.exponent()))

    def exponent(self) -> Scalar:
        is_negative = self.signs()
        value = self.argument()
        if self.accept("^"):
            self.descend()
            value = Apply("^", (value, self.exponent()))
        return negative(value) if is_negative else value

    def with_arc_minutes(self, degrees: Scalar) -> Scalar:
        """Add the minutes and seconds of `12°30'15''`."""
        parts = [degrees]
        while self.token.kind == "number" and self.peek().text == "'":
            amount = number(self.take())
            self.take()
            parts.append(over(amount, exact(3600 if self.accept("'") else 60)))
        return degrees if len(parts) == 1 else Apply("+", tuple(parts))

    def argument(self) -> Scalar:
        """Parse the argument of a command, subscript or superscript: a group, or a single number or letter."""
        if self.token.kind == "number":
            return number(self.take())
        if self.token.kind == "letter" and self.peek().text != "_":
            return Symbol(self.take())
        self.descend()
        value = scalar(self.atom())
        self.depth -= 1
        return value

    def atom(self) -> Value:
        kind, text, _ = self.token
        if kind == "number":
            return self.mixed_number()
        if text in ("C", "A", "P", "^", "_") and (count := self.count()):
            return count
        if text == r"\Gamma" and self.peek().text == "(":
            self.take()
            return Apply("!", (minus(scalar(self.bracketed()), exact(1)),))
        if kind == "letter" or (kind == "word" and len(text) == 1):
            return self.name(self.take())
        if text in OPENERS:
            return self.bracketed()
        if text in notation.FUNCTIONS:
            return self.function(notation.FUNCTIONS[self.take()])
        if text == r"\frac":
            return self.fraction()
        if text in notation.NEEDS_ALGEBRA or text == r"\begin{vmatrix}":
            return self.opaque()
        if text.startswith(r"\begin"):
            return self.environment()
        self.take()
        return Numeral(text.partition("_")[0], int(text.partition("_")[2])) if kind == "numeral" else self.command(text)

    def command(self, command: str) -> Value:
        if command == r"\sqrt":
            index = self.argument() if self.token.text == "[" else exact(2)
            return Apply("^", (self.argument(), over(exact(1), index)))
        if command == r"\binom":
            return Apply("binom", (self.argument(), self.argument()))
        if command in notation.FENCES:
            closer, op = notation.FENCES[command]
            outer, self.in_bars = self.in_bars, command == "|"
            inside = scalar(self.sum())
            self.in_bars = outer
            self.expect(closer)
            return Apply(op, (inside,))
        if command in notation.ACCENTS:
            return self.name(f"{command}{{{spelling(self.take_group())}}}")
        if command in notation.FIGURES:
            while self.token.kind == "letter":
                command += " " + self.take()
            return Symbol(command)
        if command == r"\emptyset":
            return EMPTY_SET
        raise Unreadable

    def mixed_number(self) -> Number:
        r"""Parse a number, including the fraction of a mixed number such as `3\frac{3}{4}` or `5 2/7`."""
        value = number(self.take())
        may_be_mixed = (self.token.kind == "number" or self.token.text == r"\frac") and is_whole(value)
        if may_be_mixed and (match := _FRACTION_PART.match(" ".join(self.ahead(8)) + " ")):
            top, bottom = integer(match[2] or match[5]), integer(match[4] or match[6])
            if bottom:
                self.move_to(self.at + len(match[0].split()))
                style: Style = "improper" if top >= bottom else "mixed" if math.gcd(top, bottom) == 1 else "unreduced"
                return Number(value.value + Fraction(top, bottom), style=style)
        return value

    def fraction(self) -> Scalar:
        r"""Parse a fraction, or a derivative, whose `d`s must not be cancelled.

        `\frac{dy}{dx}` becomes a single variable, and `\frac{d}{dx} ...` becomes an unevaluated `Opaque`.
        """
        start = self.at
        self.take()
        if not {"d", r"\partial"}.isdisjoint(self.ahead(2)):
            top, bottom = spelling(self.take_group()), spelling(self.take_group())
            match = _DERIVATIVE.fullmatch(rf"\frac {{ {top} }} {{ {bottom} }}")
            if match and match[1] and set(match[1]).isdisjoint("-+("):
                return self.name(f"{top} / {bottom}")
            if match:
                self.move_to(start)
                return self.opaque()
            self.move_to(start + 1)
        return over(self.argument(), self.argument())

    def count(self) -> Scalar | None:
        """Parse a number of combinations or permutations, such as `C_9^2`, `A_6^2` or `{}^8C_3`, if one is here."""
        ahead = " ".join(self.ahead(9))
        if found := _COUNT_AROUND.match(ahead):
            total, letter, chosen = found.groups()
        elif found := _COUNT_AFTER.match(ahead):
            letter, total, chosen = found[1], found[2] or found[5], found[3] or found[4]
        if not found or (found.re is _COUNT_AFTER and not _can_count(letter, total, chosen)):
            return None
        unclosed = found[0].count("{") - found[0].count("}")
        if unclosed > 0:
            return None
        self.move_to(self.at + len(found[0].split()) - (unclosed < 0))  # the last brace may close an enclosing group
        n, k = (exact(int(text)) if text.isdigit() else Symbol(text) for text in (total, chosen))
        combinations = Apply("binom", (n, k))
        return combinations if letter == "C" else times(combinations, Apply("!", (k,)))

    def opaque(self) -> Opaque:
        """Consume the tokens up to the end of the current value, and return them as LaTeX for the algebra worker.

        Raises `Unreadable` if they include a word, so that a policy's prose never reaches the worker.
        """
        parts: list[str] = []
        nesting = 0
        while self.token is not END and (nesting or self.token.text not in ENDS_A_VALUE):
            kind, text, _ = self.token
            previous = self.tokens[self.at - 1]
            if kind in ("word", "numeral") and text != "d":
                raise Unreadable
            if (kind == "number" or text == "_") and previous.kind == "number" and not parts[-1].endswith("}"):
                raise Unreadable  # latex2sympy would add two adjacent numbers, and ignore a subscript on a number
            nesting += text in OPENERS or text.startswith(r"\begin")
            nesting -= text in CLOSERS or text.startswith(r"\end")
            if self.depth + nesting > MAX_DEPTH:
                raise TooLarge
            is_argument = previous.text in ("^", "_", r"\frac", r"\sqrt") or parts[-2:-1] == [r"\frac"]
            braced = is_argument and kind != "symbol" and previous.text != "{"
            parts.append(f"{{{text}}}" if braced else text)
            self.take()
        return Opaque(" ".join(parts).replace("{ ", "{").replace(" }", "}"))

    def name(self, name: str) -> Scalar:
        """Parse a variable with its subscript and primes, or a call such as `f(x)`."""
        while self.token.text in ("_", "'"):
            name += "'" if self.take() == "'" else f"_{{{spelling(self.take_group())}}}"
        if self.token.text == "^" and self.peek(2 if self.peek().text == "{" else 1).text == "*":  # `x^*` or `x^{*}`
            name += self.take() + spelling(self.take_group())
        if name in ("f", "g") and self.ahead(6) == ["^", "{", "-", "1", "}", "("]:
            name += self.take() + spelling(self.take_group()) + "'"
        if self.token.text != "(" or name in CONSTANTS:
            return Symbol(name)
        if name == "P" and (event := self.event()):
            return Symbol(f"P {event}")
        # `n(n+1)` is a product, but `u(t)` and `P(x, y)` are function calls.
        if name == "f" or name.endswith("'") or self.peek(2).text in (")", ","):
            return Call(name, self.arguments())
        return Symbol(name)

    def event(self) -> str:
        r"""Consume the event of a probability, such as `(X = 2)` or `(A \cap B)`. Return "" if there is none."""
        texts = self.ahead(20)
        inside = texts[: texts.index(")") + 1] if ")" in texts else []
        if inside.count("(") != 1 or _IN_AN_EVENT.isdisjoint(inside):
            return ""
        self.move_to(self.at + len(inside))
        return " ".join(inside)

    def arguments(self) -> tuple[Scalar, ...]:
        inside = self.bracketed()
        return tuple(map(scalar, inside.items if isinstance(inside, (Bracketed, Several)) else [inside]))

    def function(self, op: str) -> Scalar:
        base: Scalar = E if op == "ln" else TEN
        power = None
        for _ in range(2):
            if op == "log" and self.accept("_"):
                base = self.argument()
            elif self.accept("^"):
                power = self.exponent()
        if power == exact(-1) and op in notation.INVERTIBLE:
            op, power = "arc" + op, None
        args = self.arguments() if self.token.text in OPENERS else (scalar(self.signed_product(as_argument=True)),)
        if not args or (len(args) > 1) != (op in ("max", "min", "gcd", "lcm")):
            raise Unreadable
        if op in ("ln", "log", "lg"):
            value = Apply("log", (args[0], base))
        else:
            value = Apply("^", (E, args[0])) if op == "exp" else Apply(op, args)
        return value if power is None else Apply("^", (value, power))


def _can_count(letter: str, total: str, chosen: str) -> bool:
    """Whether these scripts make a count. `C_1^2` does not, because it can be the square of a constant."""
    if not total.isdigit():
        return total in INTEGER_LETTERS and (letter == "C" or total == "n")
    return chosen.isdigit() and int(chosen) <= int(total) and (int(total) > 2 or chosen == "1")


def _without_a_zero_part(terms: list[Scalar]) -> Scalar:
    """Read the complex numbers `8 + 0i` and `0 + 11i` as `8` and `11i`."""
    match terms:
        case [real, Apply("*", (Number(0), Symbol("i"))) | Apply("neg", (Apply("*", (Number(0), Symbol("i"))),))]:
            return real
        case [Number(0), imaginary] if IMAGINARY in nodes(imaginary) and not variables(imaginary):
            return imaginary
    return Apply("+", tuple(terms))


def _negated(value: Value) -> Value:
    if isinstance(value, Numeral):
        return Numeral("-" + value.digits, value.base)
    return _combine("*", exact(-1), value) if isinstance(value, Matrix) else negative(scalar(value))


def _combine(op: str, left: Value, right: Value) -> Value:
    """A product, quotient or remainder."""
    if isinstance(right, Matrix) and op == "*":
        left, right = right, left
    second = scalar(right)
    if isinstance(left, Matrix) and op != r"\bmod":
        return Matrix(tuple(tuple(Apply(op, (entry, second)) for entry in row) for row in left.rows))
    first = scalar(left)
    match op, first, second:
        case "*", Number(last_place=Fraction()), Apply("^", (Number() as base, Number() as exponent)) if (
            base == TEN and is_whole(exponent) and abs(exponent.value) <= 400
        ):
            return scientific(first, int(exponent.value))  # `1.5 * 10^3` is one number, and keeps its precision
        case "*", Apply("*", factors), _:
            return times(*factors, second)
        case "*", _, _:
            return times(first, second)
        case "/", Number(), Apply("%" | "°" as mark, (Number() as bottom,)):
            return Apply(mark, (over(first, bottom),))  # `100/3%`
        case "/", _, _:
            return over(first, second)
    return Apply("mod", (first, second))
