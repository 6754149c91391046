"""Countdown: use each given number once, with + - * / and brackets, to reach the target."""

import ast
import operator
from collections import Counter
from dataclasses import dataclass
from fractions import Fraction

from rewards import Example, Grader, Verdict

OPERATORS = {ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv}


def value_of(node, used):
    if isinstance(node, ast.Constant) and type(node.value) is int:
        used.append(node.value)
        return Fraction(node.value)
    if isinstance(node, ast.BinOp) and type(node.op) in OPERATORS:
        return OPERATORS[type(node.op)](value_of(node.left, used), value_of(node.right, used))
    raise SyntaxError("not arithmetic")


@dataclass(frozen=True)
class Countdown(Grader):
    use_all: bool = True  # every field is an option

    columns = ("nums", "target")
    reasons = ("correct", "wrong", "wrong_numbers", "no_answer")
    example = Example({"nums": [6, 2, 3], "target": 12}, "(6 - 2) * 3", "6 + 2 + 3", forms=["<answer>{}</answer>"])

    def reference(self, row):
        return Counter(map(int, row["nums"])), int(row["target"])

    def grade(self, reply, reference):
        (numbers, target), used = reference, []
        formula = (reply.answer or "").partition("=")[0].strip()
        try:
            value = value_of(ast.parse(formula, mode="eval").body, used)  # parsed, never run
        except (SyntaxError, ValueError, ZeroDivisionError, RecursionError, MemoryError):
            return Verdict(0.0, "no_answer", formula)
        if Counter(used) - numbers or (self.use_all and numbers - Counter(used)):
            return Verdict(0.0, "wrong_numbers", formula)
        return float(value == target)


countdown_reward = Countdown()
