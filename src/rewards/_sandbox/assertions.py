"""Tests that are code: which names they take from the program, and where every other name comes from."""

import ast
import builtins
import re
import symtable
import sys
import textwrap
import warnings
from collections.abc import Sequence

from .jobs import Suite, Test

_DEFINITION = re.compile(r"^(?:def |import |from \S+ import ).*(?:\n(?:[ \t)].*|(?=\n)))*", re.MULTILINE)


class BadTests(Exception):
    """A fault of the data. The message completes "This row gets None, because ..."."""


def assertion_suite(assertions: Sequence[str], imports: str, setup: str, entry_point: object) -> Suite:
    """MBPP's format, which does not say what is under test: it is whatever is called and defined nowhere."""
    if not assertions:
        return Suite(())
    assertions = [textwrap.dedent(assertion) for assertion in assertions]
    code = "\n".join([imports, setup, *assertions])
    undefined = _undefined_names(code)
    called = [
        node.func.id
        for node in ast.walk(_parse(code))
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Name)
    ]
    functions = {entry_point} if isinstance(entry_point, str) and entry_point else undefined.intersection(called)
    functions = functions or _builtin_under_test(assertions[0])
    modules = (undefined - functions) & sys.stdlib_module_names
    if not functions or undefined - functions - modules:
        raise BadTests("its tests call no function of the program, or use a name that nothing defines")
    setup = "\n".join([*(f"import {name}" for name in sorted(modules)), imports, setup])
    return Suite(tuple(Test("code", assertion) for assertion in assertions), tuple(sorted(functions)), setup, imports)


def check_suite(test: str, entry_point: str, texts: Sequence[str]) -> Suite:
    """HumanEval's format. The problem's stub, if one of `texts` holds it, supplies imports and helper functions."""
    if not any(isinstance(node, ast.FunctionDef) and node.name == "check" for node in _parse(test).body):
        raise BadTests("its `test` does not define check(candidate)")
    needed = _undefined_names(test) - {entry_point}
    modules = needed & sys.stdlib_module_names
    stubs = [stub for text in texts if "def " in text and (stub := _stub_in(text))]
    stub = next((stub for stub in stubs if not (needed - modules) & _undefined_names(f"{stub}\n{test}")), "")
    if needed - modules and not stub:
        raise BadTests(
            "its `test` calls a function of the problem's stub, and neither the prompt nor a column has that"
        )
    imports = "".join(f"import {name}\n" for name in sorted(modules))
    # Only what the test needs: a stub's other imports may not exist in the sandbox.
    setup = imports + stub * bool(needed - modules)
    return Suite((Test("code", f"{test}\ncheck({entry_point})"),), (entry_point,), setup, stub)


def completed(program: str, suite: Suite) -> str:
    """The program, or, if it is only the body of the function that the stub ends with, that function."""
    name = suite.functions[0] if suite.functions else ""
    last_definition = suite.prelude[suite.prelude.rfind("\ndef ") + 1 :]
    is_body = last_definition.startswith(f"def {name}(") and not re.search(
        rf"^(?:def +)?{name} *[(=]", program, re.MULTILINE
    )
    return (
        f"{last_definition}\n{textwrap.indent(program, '    ')}"
        if is_body and "class Solution" not in program
        else program
    )


def _stub_in(text: str) -> str:
    """The imports and functions in a text, which may have prose round them."""
    text = text.replace("\r\n", "\n")
    kept = []
    for block in [text] if _is_python(text) else _DEFINITION.findall(text):
        if _is_python(block):
            kept += [ast.unparse(node) for node in _parse(block).body if _is_harmless(node)]
    return "\n".join(kept)


def _is_harmless(node: ast.stmt) -> bool:
    """Whether running it before the program can neither fail nor give anything away."""
    if isinstance(node, (ast.Import, ast.ImportFrom)):
        modules = [node.module or ""] if isinstance(node, ast.ImportFrom) else [alias.name for alias in node.names]
        return all(name.partition(".")[0] in sys.stdlib_module_names for name in modules)
    return isinstance(node, ast.FunctionDef)


def _builtin_under_test(assertion: str) -> set[str]:
    """For `assert sum(10, 15) == 6`: the innermost call on the left."""
    statement = _parse(assertion).body[-1:]
    node = statement[0].test if statement and isinstance(statement[0], ast.Assert) else None
    found = set()
    while node is not None:
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
            found = {node.func.id}
        inner = node.args if isinstance(node, ast.Call) else list(ast.iter_child_nodes(node))
        is_wrapper = isinstance(node, (ast.Call, ast.Compare, ast.UnaryOp))
        node = next((child for child in inner if isinstance(child, ast.expr)), None) if is_wrapper else None
    return found


def _undefined_names(code: str) -> set[str]:
    tree = _parse(code)
    try:
        tables = [symtable.symtable(ast.unparse(tree), "test.py", "exec")]
    except (SyntaxError, ValueError, RecursionError):
        raise BadTests("its tests are not valid Python") from None
    defined = {symbol.get_name() for symbol in tables[0].get_symbols() if symbol.is_local()} | set(dir(builtins))
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and node.names[0].name == "*" and node.module in sys.stdlib_module_names:
            defined |= set(dir(sys.modules.get(node.module or "")))
    used = set()
    for table in tables:
        tables += table.get_children()
        used |= {symbol.get_name() for symbol in table.get_symbols() if symbol.is_global()}
    return used - defined


def _parse(code: str) -> ast.Module:
    try:
        with warnings.catch_warnings(action="ignore"):  # about escapes in the data set's strings
            return ast.parse(code)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise BadTests("its tests are not valid Python") from None


def _is_python(text: str) -> bool:
    try:
        _parse(text)
    except BadTests:
        return False
    return True
