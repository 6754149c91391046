"""Countdown: use each given number once, with + - * / and brackets, to reach the target."""

import ast
import operator
import re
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
        return [int(number) for number in row["nums"]], int(row["target"])

    def grade(self, reply, reference):
        (numbers, target), used = reference, []
        blocks = re.findall(r"<answer>([\d\s()*/+-]{1,200})(?:=\s*-?\d+\s*)?</answer>", reply.final)
        if len(blocks) != 1 or reply.final.count("<answer>") != 1:  # several guesses are no answer
            return Verdict(0.0, "no_answer")
        try:
            value = value_of(ast.parse(blocks[0].strip(), mode="eval").body, used)  # parsed, never run
        except (SyntaxError, ZeroDivisionError):
            return Verdict(0.0, "no_answer", blocks[0])
        if any(used.count(n) > numbers.count(n) for n in used) or (self.use_all and len(used) < len(numbers)):
            return Verdict(0.0, "wrong_numbers", blocks[0])
        return Verdict(float(value == target), "correct" if value == target else "wrong", blocks[0], str(target))


countdown_reward = Countdown()
