"""Compare named values such as `x = 6`, equations and inequalities."""

from ..notation import MIRRORED
from ..statements import spread, unnamed
from ..values import Call, Named, Relation, Scalar, Symbol, Value, Words, minus, substitute
from .base import Judge, in_any_order, in_order


def match_named(judge: Judge, answer: Value, gold: Value) -> bool:
    if not isinstance(answer, Named) or not isinstance(gold, Named):
        if isinstance(answer, Named) and isinstance(answer.value, Relation) and not isinstance(answer.name, Words):
            return False  # `t = x + y = 5` gives a value, and not the equation `x + y = 5`
        return _same_equation(judge, answer, gold) or judge.match(unnamed(answer), unnamed(gold))
    if (value := _under_name(answer, gold.name)) is not None:
        return judge.match(value, gold.value)
    if (answers := spread(answer)) and (golds := spread(gold)):
        return judge.match(answers, golds)
    return _same_equation(judge, answer, gold)


def _under_name(answer: Named, name: Value) -> Value | None:
    """Return the answer's value in terms of the gold's name, or `None` if the two names are incompatible.

    For example, the answer `f(n) = 2n` under the name `f(x)` is `2x`.
    """
    own, value = answer.name, answer.value
    if own == name or isinstance(own, Words) != isinstance(name, Words):
        return value
    if isinstance(own, Call) and isinstance(name, Call) and own.name == name.name and len(own.args) == len(name.args):
        pairs = zip(own.args, name.args, strict=True)
        renamed = {old.name: new for old, new in pairs if isinstance(old, Symbol) and isinstance(new, Symbol)}
        if len(renamed) == len(own.args) and isinstance(value, Scalar):
            # The variables are swapped both ways, so that the answer `f(n) = x` does not match the gold `f(x) = x`.
            return substitute(value, {new.name: Symbol(old) for old, new in renamed.items()} | renamed)
    is_graph = Symbol("y") in (own, name) and any(isinstance(n, Call) and n.args == (Symbol("x"),) for n in (own, name))
    return value if is_graph else None


def match_relations(judge: Judge, answer: Value, gold: Value) -> bool:
    if not isinstance(answer, Relation) or not isinstance(gold, Relation):
        return False
    if len(answer.ops) == len(gold.ops) == 1:
        if _same_equation(judge, answer, gold) or _same_inequality(judge, answer, gold):
            return True
    elif all(op in MIRRORED for op in (*answer.ops, *gold.ops)):
        return in_any_order(judge, _links(answer), _links(gold))
    return answer.ops == gold.ops and in_order(judge, answer.operands, gold.operands)


def _links(chain: Relation) -> list[Value]:
    """Split a chain such as `a < b < c` into `a < b` and `b < c`."""
    return [Relation((op,), chain.operands[k : k + 2]) for k, op in enumerate(chain.ops)]


def _same_equation(judge: Judge, answer: Value, gold: Value) -> bool:
    left, right = _equated_to_zero(answer), _equated_to_zero(gold)
    return left is not None and right is not None and judge.scalars.same_zeros(left, right)


def _same_inequality(judge: Judge, answer: Relation, gold: Relation) -> bool:
    (answer_op,), (gold_op,) = answer.ops, gold.ops
    left, right = _difference(*answer.operands), _difference(*gold.operands)
    if gold_op not in MIRRORED or left is None or right is None:
        return False
    sign = judge.scalars.factor_between(left, right)
    return sign != 0 and answer_op == (gold_op if sign > 0 else MIRRORED[gold_op])


def _equated_to_zero(value: Value) -> Scalar | None:
    match value:
        case Named(left, right) | Relation(("=",), (left, right)):
            return _difference(left, right)
    return None


def _difference(left: Value, right: Value) -> Scalar | None:
    return minus(left, right) if isinstance(left, Scalar) and isinstance(right, Scalar) else None
