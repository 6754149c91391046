"""Tests that are code: which names they take from the program, and where every other name comes from."""

import ast
import re
import sys
import textwrap
from collections.abc import Collection, Sequence

from .checks import CHECKS_NOTHING, FAIL, runnable
from .jobs import Suite, Test
from .sources import IMPORTABLE, BadTests, calls_in, is_python, packages_in, parse, undefined_names

_DEFINITION = re.compile(r"^(?:def |import |from \S+ import ).*(?:\n(?:[ \t)].*|(?=\n)))*", re.MULTILINE)
_IMPORTS = (ast.Import, ast.ImportFrom)


def assertion_suite(assertions: Sequence[str], imports: str, setup: str, entry_point: object) -> Suite:
    """MBPP's format, which does not say what is under test: it is whatever is called and defined nowhere."""
    if not assertions:
        return Suite(())
    assertions = [textwrap.dedent(assertion) for assertion in assertions]
    code = "\n".join([imports, setup, *assertions])
    undefined = undefined_names(code)
    called = undefined.intersection(name for name, _ in calls_in(code))
    functions = {entry_point} if isinstance(entry_point, str) and entry_point else called
    functions = functions or _builtin_under_test(assertions[0])
    modules = (undefined - functions) & sys.stdlib_module_names
    if not functions or undefined - functions - modules:
        raise BadTests("its tests call no function of the program, or use a name that nothing defines")
    _require_runnable(code, functions)
    sources = [runnable(assertion, functions, setup) for assertion in assertions]
    if not any(sources):
        raise BadTests(CHECKS_NOTHING)
    tests = tuple(Test("code", source) for source in sources if source)
    return Suite(tests, tuple(sorted(functions)), "\n".join([_importing(modules), imports, setup]), imports)


def check_suite(test: str, entry_point: str, prompt: str, columns: Sequence[str]) -> Suite:
    """HumanEval's format. The problem's stub, in the prompt or a column, supplies imports and helper functions."""
    if not any(isinstance(node, ast.FunctionDef) and node.name == "check" for node in parse(test).body):
        raise BadTests("its `test` does not define check(candidate)")
    _require_runnable(test, {entry_point, "candidate"})
    # A `check` that asserts may still report its last finding by what it returns.
    run = runnable(f"{test}\nif check({entry_point}) is False: {FAIL}", {entry_point}, "")
    if run is None:
        raise BadTests(CHECKS_NOTHING)
    needed = undefined_names(test) - {entry_point}
    modules = needed & sys.stdlib_module_names
    helpers = needed - modules

    shown, *others = stubs = [_statements_in(text) for text in (prompt, *columns)]
    source = next((stub for stub in stubs if helpers <= set(map(_name_of, stub))), None)
    if source is None:
        raise BadTests(
            "its `test` calls a function of the problem's stub, and neither the prompt nor a column has that"
        )
    setup = _importing(modules) + _leniently([node for node in source if helpers and _name_of(node) != entry_point])

    # Another column may hold a solution, so from those the program gets only imports. It never gets a function's body.
    prelude: list[ast.stmt] = [node for stub in others for node in stub if isinstance(node, _IMPORTS)]
    prelude += [node for node in shown if _name_of(node) != entry_point]
    function = next(
        (n for stub in stubs for n in stub if isinstance(n, ast.FunctionDef) and n.name == entry_point), None
    )
    signature = f"def {entry_point}({ast.unparse(function.args)}):" if function else ""
    return Suite((Test("code", run),), (entry_point,), setup, _leniently(prelude), signature)


def completed(program: str, suite: Suite) -> str:
    """The program, or, if it is only the body of the stub's function, that function."""
    if not suite.signature or re.search(rf"^(?:class Solution|(?:def +)?{suite.functions[0]} *[(=])", program, re.M):
        return program
    return f"{suite.signature}\n{textwrap.indent(program, '    ')}"


def _require_runnable(code: str, functions: Collection[str]) -> None:
    """Refuse tests that no program could pass here, rather than score every program 0."""
    if any(packages_in(node) - IMPORTABLE for node in ast.walk(parse(code))):
        raise BadTests("its tests import something other than the standard library and numpy")
    arguments = [argument for name, call in calls_in(code) if name in functions for argument in call.args]
    takes_classes = len(set(functions) - {"candidate"}) > 1 and any(name[0].isupper() for name in functions)
    if takes_classes or any(isinstance(argument, ast.Lambda) for argument in arguments):
        raise BadTests("its tests pass functions or objects of the program's classes, and only plain data can cross")


def _statements_in(text: str) -> list[ast.stmt]:
    """The imports, constants and functions in a text, which may have prose round them."""
    if "def " not in text:
        return []
    text = text.replace("\r\n", "\n")
    blocks = [text] if is_python(text) else filter(is_python, _DEFINITION.findall(text))
    nodes = (node for block in blocks for node in parse(block).body)
    kinds = (*_IMPORTS, ast.Assign, ast.FunctionDef)
    return [node for node in nodes if isinstance(node, kinds) and "__future__" not in packages_in(node)]


def _name_of(node: ast.stmt) -> str | None:
    target = node.targets[0] if isinstance(node, ast.Assign) else node
    return target.id if isinstance(target, ast.Name) else target.name if isinstance(target, ast.FunctionDef) else None


def _leniently(nodes: Sequence[ast.stmt]) -> str:
    """Code that skips a statement of the stub's that fails, which a whole program may well not need."""
    return "".join(f"try: exec({ast.unparse(node)!r})\nexcept Exception: pass\n" for node in nodes)


def _importing(modules: Collection[str]) -> str:
    return "".join(f"import {name}\n" for name in sorted(modules))


def _builtin_under_test(assertion: str) -> set[str]:
    """For `assert sum(10, 15) == 6`: the innermost call on the left."""
    statement = parse(assertion).body[-1:]
    node = statement[0].test if statement and isinstance(statement[0], ast.Assert) else None
    found = set()
    while node is not None:
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
            found = {node.func.id}
        inner = node.args if isinstance(node, ast.Call) else list(ast.iter_child_nodes(node))
        is_wrapper = isinstance(node, (ast.Call, ast.Compare, ast.UnaryOp))
        node = next((child for child in inner if isinstance(child, ast.expr)), None) if is_wrapper else None
    return found
