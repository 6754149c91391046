"""Decide, without running it, whether a test written as code can fail on a wrong program."""

import ast
import re
from collections.abc import Collection, Iterator, Sequence
from typing import Literal

from .sources import FUNCTIONS, IMPORTS, names_in, walk

CHECKS_NOTHING = "a test of its asserts nothing about the program"

_DEFINITIONS = (*FUNCTIONS, ast.ClassDef)
_ASSERTING = re.compile(r"assert|fail|raises")
_ASKS_A_MOCK = re.compile(r"assert_(?:called|not_called|any_call|has_calls)")
_CATCH_ASSERTIONS = {"AssertionError", "Exception", "BaseException"}


def strength(
    test: Sequence[ast.stmt], setup: Sequence[ast.stmt], functions: Collection[str]
) -> Literal["checks", "only runs", "ignores"]:
    """Classify a test by what it does with the program's `functions`.

    It `checks` if it asserts something that depends on them, `only runs` if it uses them without such an assertion, and
    otherwise `ignores` them. Top-level assertions in `setup` do not count for the test.

    >>> [strength(ast.parse(test).body, [], {"f"}) for test in ("assert f(1) == 2", "f(1) == 2", "assert True")]
    ['checks', 'only runs', 'ignores']
    """
    definitions = [node for node in setup if isinstance(node, _DEFINITIONS)]
    own = _reached([*definitions, *test])
    everything = _reached([*setup, *test])
    used = {name for node in own for name in _mentions(node)}
    if used.isdisjoint(_affected(everything, set(functions), with_parameters=False)):
        is_unreached = any(names_in(node) & set(functions) for node in test)
        return "only runs" if is_unreached else "ignores"
    affected = _affected(everything, set(functions), with_parameters=True)
    defined = {node.name for node in everything if isinstance(node, _DEFINITIONS)}
    finder = _AssertionFinder(affected, set(functions), defined)
    return "checks" if any(map(finder.checks, own)) else "only runs"


def _mentions(node: ast.AST) -> set[str]:
    """Return the names that a node uses. Parameters count too, because a parameter may name a pytest fixture."""
    return names_in(node) | {inner.arg for inner in walk(node) if isinstance(inner, ast.arg)}


def _reached(body: list[ast.stmt]) -> list[ast.stmt]:
    """Return the top-level statements, and the functions and classes that they use directly or indirectly."""
    waiting = {node.name: node for node in body if isinstance(node, _DEFINITIONS)}
    reached = [node for node in body if not isinstance(node, (*_DEFINITIONS, *IMPORTS))]
    if not waiting:
        return reached
    for node in reached:  # the list grows, so definitions used by other definitions are found too
        reached += [waiting.pop(name) for name in _mentions(node) & waiting.keys()]
    return reached


def _affected(reached: list[ast.stmt], functions: set[str], *, with_parameters: bool) -> set[str]:
    """Return every name whose value may depend on the program. The result may include names that do not."""
    affected = set(functions)
    flows = []  # pairs of the names that a statement reads and the names that it may change
    for node in (inner for statement in reached for inner in walk(statement)):
        if isinstance(node, ast.arg) and with_parameters:
            affected.add(node.arg)
        elif isinstance(node, _DEFINITIONS):
            flows.append((names_in(node), {node.name}))
        elif isinstance(node, ast.stmt) and not isinstance(node, ast.Assert):
            names = names_in(node)
            flows.append((names, names))
    while grown := {name for used, changed in flows if used & affected for name in changed} - affected:
        affected |= grown
    return affected


class _AssertionFinder:
    """Finds assertions that depend on the names in `affected`. `defined` holds the test code's own definitions."""

    def __init__(self, affected: set[str], functions: set[str], defined: set[str]) -> None:
        self._affected, self._functions, self._defined = affected, functions, defined

    def checks(self, node: ast.AST, *, may_depend: bool = False) -> bool:
        """Return whether the node contains an uncaught assertion that the program can fail.

        `may_depend` is true inside a branch, loop or block that depends on the program. There, even `assert False` or
        `raise` is a check.
        """
        match node:
            case ast.Assert(ast.Constant(value)):
                return not value and may_depend
            case ast.Assert(test):
                return not _always_holds(test, self._functions) and (may_depend or self._depends(test))
            case ast.Raise():
                return may_depend
            case ast.Call(ast.Attribute(mock, name)) if _ASKS_A_MOCK.match(name):
                return self._depends(mock)
            case ast.Call(ast.Attribute(attr=name) | ast.Name(name), args) if self._is_a_librarys_assertion(name):
                fails_by_itself = name.startswith(("fail", "assertR", "raises"))
                return any(map(self._depends, [*args, *node.keywords])) or (may_depend and fails_by_itself)
        if isinstance(node, (ast.If, ast.Try, ast.With, ast.For, ast.While)):
            may_depend = may_depend or self._depends(node)
        return any(self.checks(child, may_depend=may_depend) for child in _uncaught(node))

    def _depends(self, node: ast.AST) -> bool:
        return not self._affected.isdisjoint(names_in(node))

    def _is_a_librarys_assertion(self, name: str) -> bool:
        return bool(_ASSERTING.match(name)) and name not in self._defined and name not in self._functions


def _uncaught(node: ast.AST) -> Iterator[ast.AST]:
    """Yield the children of a node in which a failed assertion is not caught by the node itself."""
    if isinstance(node, ast.Try) and any(map(_swallows_assertions, node.handlers)):
        return iter([*node.handlers, *node.orelse, *node.finalbody])
    if isinstance(node, ast.With) and any(map(_suppresses_assertions, node.items)):
        return iter(())
    return ast.iter_child_nodes(node)


def _suppresses_assertions(item: ast.withitem) -> bool:
    return "suppress(" in ast.unparse(item) and bool(names_in(item) & _CATCH_ASSERTIONS)


def _swallows_assertions(handler: ast.ExceptHandler) -> bool:
    catches = handler.type is None or bool(names_in(handler.type) & _CATCH_ASSERTIONS)
    return catches and not any(isinstance(node, (ast.Raise, ast.Assert)) for node in walk(handler))


def _always_holds(test: ast.expr, functions: set[str]) -> bool:
    """Return whether an asserted expression is true for every program.

    Examples are `assert (f(1) == 2, "message")`, `assert f` and `assert f(1) == 2 or True`.
    """
    match test:
        case ast.Constant(value):
            return bool(value)
        case ast.Tuple(items) | ast.List(items):
            return bool(items)
        case ast.Name(name) | ast.Call(ast.Name("callable"), [ast.Name(name)]):
            return name in functions or name == "candidate"
        case ast.BoolOp(op, values):
            holds = [_always_holds(value, functions) for value in values]
            return any(holds) if isinstance(op, ast.Or) else all(holds)
    return isinstance(test, (ast.Lambda, ast.GeneratorExp, ast.JoinedStr))
