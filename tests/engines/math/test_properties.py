"""Properties of the maths verdict, on generated expressions and generated nonsense."""

import sympy
from hypothesis import assume, given
from hypothesis import strategies as st
from support import PIECES, box

from rewards import grade
from rewards._engines.math.ballot import ballot

x, y = sympy.symbols("x y", real=True)
rationals = st.builds(sympy.Rational, st.integers(-30, 30), st.integers(1, 12))
surds = st.builds(lambda a, n: a * sympy.sqrt(n), rationals, st.sampled_from([2, 3, 5, 6, 8, 12]))


def expressions(leaves):
    def combine(parts):
        return st.one_of(
            st.builds(lambda a, b: sympy.Add(a, b, evaluate=False), parts, parts),
            st.builds(lambda a, b: sympy.Mul(a, b, evaluate=False), parts, parts),
            st.builds(lambda a, n: sympy.Pow(a, n, evaluate=False), parts, st.integers(2, 3)),
        )

    return st.recursive(leaves, combine, max_leaves=5)


def latex(expression):
    """With every bracket written, so that the text means what the tree does."""
    if expression.is_Add or expression.is_Mul:
        return (" + " if expression.is_Add else r" \cdot ").join(f"({latex(arg)})" for arg in expression.args)
    if expression.is_Pow and expression.exp.is_Integer:
        return f"({latex(expression.base)})^{{{expression.exp}}}"
    return sympy.latex(expression)


constants = expressions(rationals | surds)
formulas = expressions(rationals | surds | st.sampled_from([x, y, sympy.pi, sympy.sin(x), abs(y)]))


@given(formulas, st.sampled_from([sympy.expand, sympy.together, sympy.factor_terms]))
def test_an_expression_matches_its_rewritings(expression, rewrite):
    assert grade(box(sympy.latex(rewrite(expression.doit()))), latex(expression)).reason == "correct"


@given(formulas, st.sampled_from(["1", "10^{-40}", r"\frac{x}{1000}", r"\sqrt{2} \cdot 10^{-25}", "|x| - x"]))
def test_an_expression_does_not_match_its_perturbations(expression, change):
    assert grade(box(f"{latex(expression)} + {change}"), latex(expression)).reason == "wrong"


@given(constants, constants, st.booleans())
def test_the_direct_step_agrees_with_exact_arithmetic(left, other, make_equal):
    right = sympy.Add(sympy.expand(left - other), other, evaluate=False) if make_equal else other
    equal = sympy.expand((left - right).doit()) == 0
    assert grade(box(latex(left)), latex(right), accept_unevaluated=True).reason == ("correct" if equal else "wrong")


@given(st.lists(st.integers(-9, 9), min_size=2, max_size=5), st.randoms())
def test_a_list_matches_in_any_order_and_a_tuple_in_one(items, random):
    shuffled = random.sample(items, len(items))
    gold, answer = ", ".join(map(str, items)), ", ".join(map(str, shuffled))
    assert grade(box(answer), gold).reward == 1.0
    assert grade(box(f"({answer})"), f"({gold})").reward == float(items == shuffled)


nonsense = st.lists(st.sampled_from(PIECES), max_size=12).map(" ".join)


@given(nonsense, nonsense)
def test_no_answer_raises_or_changes_whether_the_gold_is_readable(answer, gold):
    assert (grade(box(answer), gold).reward is None) == (grade("", gold).reward is None)


@given(nonsense)
def test_a_readable_gold_pays_itself(gold):
    as_read = grade("", gold).gold
    assume(as_read and grade(box(as_read), gold).answer == as_read)
    assert grade(box(as_read), gold).reward == 1.0


@given(formulas, st.sampled_from([sympy.expand, sympy.together]))
def test_equal_answers_are_one_vote_and_others_are_not(expression, rewrite):
    assert ballot(latex(expression)) == ballot(sympy.latex(rewrite(expression.doit()))) or expression.doit().is_Symbol
    assert ballot(latex(expression)) != ballot(f"{latex(expression)} + 1")


@given(nonsense)
def test_any_answer_has_a_ballot(answer):
    assert isinstance(ballot(answer), str)
