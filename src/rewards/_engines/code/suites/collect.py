"""Find the test functions and methods that a test runner would run."""

import ast
import copy
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeGuard

from ..sandbox.pytest_runner import BUILT_IN_FIXTURES
from .sources import FUNCTIONS, BadTests, names_in, parse, walk

_MAIN_GUARD = "__name__ == '__main__'"
_STARTS_A_RUNNER = re.compile(r"(?:(?:sys\.)?exit\()?(?:unittest|pytest)\.main\(")
_NOT_TO_PASS = re.compile(r"(?:\w+\.)*(?:skip|xfail|expectedFailure)")


class Collected(NamedTuple):
    """One test function or method."""

    call: str
    """The code that runs the test. The sandbox defines `__run__`."""
    statements: list[ast.stmt]
    """The test's definition, followed by `call`. A method comes with its class, without the other test methods."""


def is_test(node: ast.stmt) -> bool:
    """Return whether the statement defines a test function, or a class with a test method."""
    if isinstance(node, ast.ClassDef):
        return any(isinstance(inner, FUNCTIONS) and is_test(inner) for inner in node.body)
    return isinstance(node, FUNCTIONS) and node.name.startswith("test") and not _is_fixture(node)


def is_main_guard(node: ast.stmt) -> TypeGuard[ast.If]:
    return isinstance(node, ast.If) and ast.unparse(node.test) == _MAIN_GUARD


def without_runners(body: Sequence[ast.stmt]) -> list[ast.stmt]:
    """Inline the body of `if __name__ == "__main__":`, and drop calls that start tests, such as `unittest.main()`.

    The sandbox calls each test itself.
    """
    statements = [inner for node in body for inner in (node.body if is_main_guard(node) else [node])]
    tests = {f"{node.name}()" for node in statements if isinstance(node, FUNCTIONS) and is_test(node)}

    def starts_tests(node: ast.stmt) -> bool:
        return isinstance(node, ast.Expr) and (
            (text := ast.unparse(node)) in tests or bool(_STARTS_A_RUNNER.match(text))
        )

    return [node for node in statements if not starts_tests(node)]


def collect(statements: Sequence[ast.stmt]) -> Iterator[Collected]:
    """Yield each test function and method that is not skipped. If two have the same name, the later one counts.

    Raises `BadTests` for a test that the sandbox cannot run.
    """
    defined = {node.name: node for node in statements if isinstance(node, (*FUNCTIONS, ast.ClassDef))}
    classes = {name: node for name, node in defined.items() if isinstance(node, ast.ClassDef)}
    bases = {name for node in classes.values() for base in node.bases for name in names_in(base)}
    fixtures = {
        inner.name for node in statements for inner in walk(node) if isinstance(inner, FUNCTIONS) and _is_fixture(inner)
    }
    for name, node in defined.items():
        if _is_skipped(node):
            continue
        if isinstance(node, FUNCTIONS) and is_test(node):
            is_helper = _parameters(node) and any(name in names_in(other) for other in statements if other is not node)
            if not is_helper:
                _require_runnable(node, node.decorator_list, fixtures)
                yield _collected(node, f"__run__({name})")
        elif isinstance(node, ast.ClassDef) and (name not in bases or name.startswith("Test")):
            members = _members(node, classes)
            for method in {member.name: member for member in members if isinstance(member, FUNCTIONS)}.values():
                if is_test(method) and not _is_skipped(method):
                    _require_runnable(method, [*method.decorator_list, *node.decorator_list], {*fixtures, "self"})
                    alone = copy.copy(node)
                    alone.bases, alone.body = [], [m for m in members if m is method or not is_test(m)]
                    yield _collected(alone, f"__run__({name}, {method.name!r})")


def _collected(definition: ast.stmt, call: str) -> Collected:
    return Collected(call, [definition, *parse(call).body])


def _members(node: ast.ClassDef, classes: dict[str, ast.ClassDef]) -> list[ast.stmt]:
    """Return the statements of a class body, after those inherited from base classes in the same file."""
    others = {name: other for name, other in classes.items() if other is not node}
    bases = [others[base.id] for base in node.bases if isinstance(base, ast.Name) and base.id in others]
    return [*(member for base in reversed(bases) for member in _members(base, others)), *node.body]


def _is_fixture(node: ast.FunctionDef | ast.AsyncFunctionDef) -> bool:
    return any(re.match(r"(?:pytest\.)?fixture\b", ast.unparse(mark)) for mark in node.decorator_list)


def _is_skipped(node: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef) -> bool:
    return any(_NOT_TO_PASS.match(ast.unparse(mark)) for mark in node.decorator_list)


def _parameters(node: ast.FunctionDef | ast.AsyncFunctionDef) -> list[str]:
    """Return the names of the parameters that have no default."""
    return [argument.arg for argument in node.args.args[: len(node.args.args) - len(node.args.defaults)]]


def _require_runnable(test: ast.FunctionDef | ast.AsyncFunctionDef, marks: list[ast.expr], fixtures: set[str]) -> None:
    """Raise `BadTests` if a test is async, is a generator, or has a parameter that nothing supplies."""
    calls = [mark for mark in marks if isinstance(mark, ast.Call)]
    named = [
        ast.unparse(call.args[0]) for call in calls if call.args and ast.unparse(call.func).endswith("parametrize")
    ]
    unknown = set(_parameters(test)) - fixtures - BUILT_IN_FIXTURES.keys() - set(re.findall(r"\w+", " ".join(named)))
    patches = sum("patch" in ast.unparse(call.func) for call in calls)
    if isinstance(test, ast.AsyncFunctionDef) or _yields(test) or len(unknown) > patches:
        raise BadTests("a test function of its needs an event loop, or fixtures that we do not have")


def _yields(node: ast.AST) -> bool:
    """Return whether a function is a generator. Calling a generator runs none of its assertions."""
    inside = (child for child in ast.iter_child_nodes(node) if not isinstance(child, (*FUNCTIONS, ast.Lambda)))
    return isinstance(node, (ast.Yield, ast.YieldFrom)) or any(map(_yields, inside))
