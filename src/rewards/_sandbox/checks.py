"""Make a test that is code really run, and tell whether it could fail a wrong program."""

import ast
import re
from collections.abc import Collection, Iterator

from .sources import BadTests, parse

CHECKS_NOTHING = "a test of its asserts nothing about the program"
FAIL = "__fail__()"
"""Like `__run_class__`, a function that the checker supplies."""

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_ASSERTING = re.compile(r"assert|fail")
_CATCH_ASSERTIONS = {"AssertionError", "Exception", "BaseException"}
_MAIN_GUARD = "__name__ == '__main__'"


def runnable(test: str, functions: Collection[str], setup: str) -> str | None:
    r"""The test with a call of each test function and class that it only defines; `None` if it ignores the program.

    Raises `BadTests` if it uses the program and checks nothing.

    >>> runnable("def test_one():\n    assert f(1) == 2", {"f"}, "")
    'def test_one():\n    assert f(1) == 2\ntest_one()'
    """
    body = parse(test).body
    statements = [inner for node in body for inner in _without_main_guard(node)]
    calls = [call for node in statements if (call := _call_of(node, statements))]
    if calls or statements != body:
        test = "\n".join([*map(ast.unparse, statements), *calls])
    reached = _reached([*parse(setup).body, *parse(test).body] if setup else parse(test).body)
    affected = _affected(reached, set(functions))
    if any(_checks(node, affected, set(functions)) for node in reached):
        return test
    if any(_names(node) & affected for node in statements):
        raise BadTests(CHECKS_NOTHING)
    return None


def _without_main_guard(node: ast.stmt) -> list[ast.stmt]:
    """What a guard holds runs, but for the start of a test runner, whose work is done here."""
    is_guard = isinstance(node, ast.If) and ast.unparse(node.test) == _MAIN_GUARD
    inside = node.body if isinstance(node, ast.If) and is_guard else [node]
    return [n for n in inside if not (isinstance(n, ast.Expr) and ast.unparse(n).startswith("unittest.main("))]


def _call_of(node: ast.stmt, statements: list[ast.stmt]) -> str | None:
    if isinstance(node, ast.ClassDef):
        has_tests = any(isinstance(inner, _FUNCTIONS) and inner.name.startswith("test") for inner in node.body)
        return f"__run_class__({node.name})" if has_tests else None
    if not isinstance(node, _FUNCTIONS) or not node.name.startswith("test"):
        return None
    if any(node.name in _names(other) for other in statements if other is not node):
        return None  # something calls it already
    is_plain = isinstance(node, ast.FunctionDef) and not any(isinstance(n, ast.Yield) for n in ast.walk(node))
    if not is_plain or len(node.args.args) > len(node.args.defaults):
        raise BadTests("a test function of its needs a test runner's fixtures or event loop")
    return f"{node.name}()"


def _reached(body: list[ast.stmt]) -> list[ast.stmt]:
    """The statements at the top level, less the functions and classes that nothing leads to."""
    kinds = (*_FUNCTIONS, ast.ClassDef)
    waiting = {node.name: node for node in body if isinstance(node, kinds)}
    reached = [node for node in body if not isinstance(node, kinds)]
    for node in reached:
        reached += [waiting.pop(name) for name in _names(node) & waiting.keys()]
    return reached


def _affected(reached: list[ast.stmt], functions: set[str]) -> set[str]:
    """Every name whose value may depend on the program. It errs towards too many."""
    affected = set(functions)
    together = []
    for node in (inner for statement in reached for inner in ast.walk(statement)):
        if isinstance(node, ast.arg):
            affected.add(node.arg)
        elif isinstance(node, (*_FUNCTIONS, ast.ClassDef)):
            together.append((_names(node), {node.name}))
        elif isinstance(node, ast.stmt) and not isinstance(node, ast.Assert):
            together.append((names := _names(node), names))
    while grown := {name for used, changed in together if used & affected for name in changed} - affected:
        affected |= grown
    return affected


def _checks(node: ast.AST, affected: set[str], functions: set[str], *, may_depend: bool = False) -> bool:
    """Whether there is an assertion in it that the program can fail, and that nothing catches."""
    match node:
        case ast.Assert(ast.Constant(value)):
            return not value and may_depend
        case ast.Assert(test):
            return not _always_holds(test, functions) and (may_depend or bool(_names(test) & affected))
        case ast.Raise():
            return may_depend
        case ast.Call(ast.Attribute(attr=name), args) if _ASSERTING.match(name):
            return any(_names(arg) & affected for arg in args) or (may_depend and name.startswith(("fail", "assertR")))
    if isinstance(node, (ast.If, ast.Try, ast.With, ast.For, ast.While)):
        may_depend = may_depend or bool(_names(node) & affected)
    return any(_checks(child, affected, functions, may_depend=may_depend) for child in _uncaught(node))


def _uncaught(node: ast.AST) -> Iterator[ast.AST]:
    """The parts of a statement from which a failed assertion gets out."""
    if isinstance(node, ast.Try) and any(map(_swallows_assertions, node.handlers)):
        return iter([*node.handlers, *node.orelse, *node.finalbody])
    return ast.iter_child_nodes(node)


def _swallows_assertions(handler: ast.ExceptHandler) -> bool:
    catches = handler.type is None or bool(_names(handler.type) & _CATCH_ASSERTIONS)
    return catches and not any(isinstance(node, (ast.Raise, ast.Assert)) for node in ast.walk(handler))


def _always_holds(test: ast.expr, functions: set[str]) -> bool:
    """As in `assert (f(1) == 2, "message")`, `assert f` and `assert f(1) == 2 or True`."""
    match test:
        case ast.Constant(value):
            return bool(value)
        case ast.Tuple(items) | ast.List(items):
            return bool(items)
        case ast.Name(name) | ast.Call(ast.Name("callable"), [ast.Name(name)]):
            return name in functions or name == "candidate"
        case ast.BoolOp(op, values):
            return (any if isinstance(op, ast.Or) else all)(_always_holds(value, functions) for value in values)
    return isinstance(test, (ast.Lambda, ast.GeneratorExp, ast.JoinedStr))


def _names(node: ast.AST) -> set[str]:
    return {inner.id for inner in ast.walk(node) if isinstance(inner, ast.Name)}
