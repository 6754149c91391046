"""Parse what is built from expressions: lists, names, relations, sets, units, brackets and matrices."""

from fractions import Fraction

from rewards._reading.answers.words import SCALE_WORDS

from . import notation, vocabulary
from .cursor import END
from .expressions import exact, negative, number, over, scaled, times
from .limits import MAX_PLUS_MINUS, TooLarge, Unreadable
from .notation import CLOSERS, ENDS_A_VALUE
from .parse_expression import ExpressionParser, scalar
from .statements import join, relate
from .tokens import Token, spelling
from .units import unit_of
from .values import (
    REALS,
    Apply,
    Bracketed,
    Joiner,
    Matrix,
    Named,
    Number,
    Quantity,
    Ratio,
    SetBuilder,
    SetOperation,
    Several,
    Symbol,
    Value,
    Words,
    is_whole,
    variables,
)

_MAX_LABEL_WORDS = 10
_IN_A_LIST = (",", r"\and", r"\\")


def parse(tokens: list[Token]) -> Value:
    """Return the value of a whole answer. Raises `Unreadable` if any token is left over."""
    parser = _AnswerParser(tokens)
    value = parser.alternatives()
    if parser.token is not END:
        raise Unreadable
    return value


def _is_under_a_floor(inside: Value) -> bool:
    """Whether square brackets around this mean the floor, as in `[n/2]`.

    They do around a quotient, square root or logarithm whose variables usually stand for integers.
    """
    if not isinstance(inside, Apply) or not variables(inside) or variables(inside) - notation.INTEGER_LETTERS:
        return False
    return inside.op in ("/", "log") or (inside.op == "^" and inside.args[1] == exact(Fraction(1, 2)))


class _AnswerParser(ExpressionParser):
    """A recursive-descent parser. `alternatives` is the top rule, and each rule consumes the tokens that it reads."""

    def alternatives(self) -> Value:
        """Parse lists joined by `or` or semicolons, as in `x=1, y=2 or x=2, y=1`."""
        parts = [self.bare_list()]
        joiner: Joiner = ","
        while self.token.text in (r"\or", ";"):
            joiner = "or" if self.take() == r"\or" else joiner
            parts.append(self.bare_list())
        return join(joiner, parts)

    def bare_list(self) -> Value:
        """Parse items with no brackets around them, joined by commas, `and` or line breaks."""
        items = self.every_sign()
        joiner: Joiner = ","
        while self.token.text in _IN_A_LIST:
            while self.token.text in _IN_A_LIST:
                joiner = "and" if self.take() == r"\and" else joiner
            if self.token.text == r"\or":
                break
            items += self.every_sign()
        return join(joiner, items)

    def every_sign(self) -> list[Value]:
        r"""Parse one item once for each choice of its ± signs. If one of them is `\mp`, they all change together."""
        outer = self.signs_met, self.flipped_signs
        start = self.at
        self.signs_met, self.flipped_signs = [], 0
        readings = [self.item()]
        count, together = len(self.signs_met), r"\mp" in self.signs_met
        if count > MAX_PLUS_MINUS and not together:
            raise TooLarge
        for flipped in [2**count - 1] if together else range(1, 2**count):
            self.move_to(start)
            self.signs_met, self.flipped_signs = [], flipped
            readings.append(self.item())
        self.signs_met, self.flipped_signs = outer
        return readings

    def item(self) -> Value:
        """Parse one item of a list, with its label and a leading word such as `about`."""
        if self.token.kind == "number" and self.peek().text in ("", ",", "}", ")"):  # most items, and quicker
            return number(self.take())
        if self.token.kind == "symbol" and self.token.text not in (r"\max", r"\min", r"\approx", "="):
            return self.relation()
        label = self.label()
        if self.token.text.lower() in vocabulary.LEADING_FILLERS or self.token.text in (r"\approx", "="):
            self.take()
        value = self.relation()
        return Named(Words(label), value) if label else value

    def label(self) -> str:
        """Consume a label such as `Minimum:`, `Area =` or `The total is`, and return its words without fillers."""
        words: list[str] = []
        for length, token in enumerate(self.tokens[self.at : self.at + _MAX_LABEL_WORDS], 1):
            word = token.text.removeprefix("\\").lower()
            if word in (":", "=") or word in vocabulary.LABEL_VERBS:
                if not any(len(word) > 1 for word in words) or self.peek(length) is END:
                    break
                self.move_to(self.at + length)
                self.accept(":")
                return " ".join(word for word in words if word not in vocabulary.LABEL_FILLERS)
            word = vocabulary.LABEL_SYNONYMS.get(word, word)
            is_word = token.kind == "word" or token.text in (r"\max", r"\min") or (words and token.kind == "letter")
            if not is_word or word in vocabulary.CHANGES_A_VALUE:
                break
            words.append(word)
        return ""

    def relation(self) -> Value:
        operands, ops = [self.set_expression()], []
        while self.token.text in notation.RELATIONS:
            ops.append(self.take())
            operands.append(self.set_expression())
        return relate(ops, operands) if ops else operands[0]

    def set_expression(self) -> Value:
        operands, ops = [self.quantity()], []
        while self.token.text in notation.SET_OPERATORS:
            ops.append(self.take())
            operands.append(self.quantity())
        return SetOperation(tuple(ops), tuple(operands)) if ops else operands[0]

    def quantity(self) -> Value:
        r"""Parse words, or a value with its currency, scale word and unit, such as `-\$3 million`."""
        if self.token.kind == "word" and len(self.token.text) > 1:
            return self.words()
        is_debt = self.token.text == "-" and self.peek().text in notation.CURRENCIES and self.accept("-")
        currency = self.currency()
        value = self.ratio()
        if is_debt:
            value = negative(scalar(value))
        if self.token.text in ENDS_A_VALUE and not currency:
            return value
        while scale := SCALE_WORDS.get(self.token.text.lower()):
            self.take()
            value = scaled(value, Fraction(scale)) if isinstance(value, Number) else times(scalar(value), exact(scale))
        unit = currency or self.currency() or self.modulus(value)
        if ahead := self.unit_ahead():
            self.move_to(ahead[1])
            return Quantity(value, ahead[0] | unit_of(unit) if unit else ahead[0])
        return Quantity(value, unit_of(unit)) if unit else value

    def currency(self) -> str | None:
        return notation.CURRENCIES[self.take()] if self.token.text in notation.CURRENCIES else None

    def modulus(self, residue: Value) -> str | None:
        r"""Consume the `\pmod{7}` after a residue and return it as a unit. The residue must already be reduced."""
        if not self.accept(r"\pmod"):
            return None
        modulus = self.argument()
        match residue, modulus:
            case Number(value), Number(limit) if is_whole(modulus) and 0 <= value < limit < 10**100:
                return f"mod {limit}"
        raise Unreadable

    def words(self) -> Words:
        start = self.at
        while self.token.kind == "word":
            self.take()
        return Words(spelling(self.tokens[start : self.at]).lower())

    def ratio(self) -> Value:
        r"""Parse a sum, or sums joined by `:`, `\over` or `\choose`."""
        first = self.sum()
        if self.accept(r"\over"):
            return over(scalar(first), scalar(self.sum()))
        if self.accept(r"\choose"):
            return Apply("binom", (scalar(first), scalar(self.sum())))
        if self.token.text != ":":
            return first
        terms = [scalar(first)]
        while self.accept(":"):
            terms.append(scalar(self.sum()))
        return Ratio(tuple(terms))

    def bracketed(self) -> Value:
        opener = self.take()
        outer, self.in_bars = self.in_bars, False
        value = self.braces(opener) if opener in ("{", r"\{") else self.tuple_or_interval(opener)
        self.in_bars = outer
        return value

    def tuple_or_interval(self, opener: str) -> Value:
        items = [self.item()]
        while self.token.text in (",", ";"):
            self.take()
            items.append(self.item())
        self.accept(".")
        if self.token.text not in (")", "]", r"\rangle"):
            raise Unreadable
        brackets = (opener + self.take()).replace(r"\langle\rangle", "()")
        if brackets not in ("()", "[]") and (len(items) != 2 or brackets not in ("(]", "[)")):
            raise Unreadable
        if len(items) > 1:
            return Bracketed(brackets, tuple(items))
        inside = items[0]
        if brackets == "[]" and self.token.text != "^" and _is_under_a_floor(inside):
            return Apply("floor", (scalar(inside),))
        return inside

    def braces(self, opener: str) -> Value:
        """Parse a set or a LaTeX group. Plain braces around a list are read as a set whose backslashes were lost."""
        closer = opener.replace("{", "}")
        if variable := self.bound_variable():
            value: Value = SetBuilder(variable, self.alternatives())
        elif opener == "{":
            value = self.group()
        elif self.token.text.startswith(r"\begin"):
            value = self.environment()
            if self.token.text != closer:  # `\left\{ ... \right.` around a system of equations
                return Several(",", tuple(row[0] for row in value.rows)) if isinstance(value, Matrix) else value
        else:
            items = [] if self.token.text == closer else self.every_sign()
            while self.accept(",") or self.accept(";"):
                items += self.every_sign()
            value = Several("set", tuple(items))
        self.expect(closer)
        return value

    def group(self) -> Value:
        items = [self.item()]
        while self.accept(","):
            items.append(self.item())
        return Several("set", tuple(items)) if len(items) > 1 else items[0]

    def bound_variable(self) -> Symbol | None:
        r"""Consume the `x \mid` or `x \in \mathbb{R} :` that opens set-builder notation, and return its variable."""
        if self.token.kind != "letter" or self.peek().text not in ("|", r"\mid", ":", r"\in"):
            return None
        start, variable = self.at, Symbol(self.take())
        if self.accept(r"\in") and self.atom() not in (REALS, Symbol("R")):
            raise Unreadable
        is_bar = self.token.text in ("|", r"\mid", ":") and self.take()
        if is_bar and not notation.RELATIONS.isdisjoint(self.ahead(40)):
            return variable
        self.move_to(start)
        return None

    def environment(self) -> Value:
        """Parse a matrix, or the rows of `cases` or `aligned` as a list."""
        name = self.take().removeprefix(r"\begin")
        end = r"\end" + name
        rows: list[list[Value]] = []
        while not self.accept(end):
            rows.append(self.row(is_aligned=name.startswith(("{align", "{gather"))))
            if not self.accept(r"\\") and self.token.text != end:
                raise Unreadable
        if len({len(row) for row in rows}) != 1:
            raise Unreadable
        if name[1:-1] in notation.MATRICES and not isinstance(rows[0][0], Named):
            return Matrix(tuple(tuple(map(scalar, row)) for row in rows))
        return join(",", [row[0] if len(row) == 1 else Bracketed("()", tuple(row)) for row in rows])

    def row(self, *, is_aligned: bool) -> list[Value]:
        """Parse one row's cells. In an aligned environment, `x &= 1` is one equation and not two cells."""
        cells: list[Value] = []
        if is_aligned:
            self.accept("&")
        while True:
            if self.token.text in ("if", "for", "when"):
                self.take()
            cells.append(self.item())
            if self.token.text in (",", ".") and self.peek().text not in CLOSERS:
                self.take()
            if not self.accept("&"):
                return cells
            if is_aligned and self.token.text in notation.RELATIONS:
                cells.append(relate([self.take()], [cells.pop(), self.item()]))
                self.accept(",")
                return cells
