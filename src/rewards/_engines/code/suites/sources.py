"""Parse and inspect a data set's test code without running it."""

import ast
import builtins
import functools
import importlib
import symtable
import sys
import warnings
from collections.abc import Iterable

from ..sandbox.implicit_imports import STARRED

_FILENAME = "<data set>"
warnings.filterwarnings("ignore", module=_FILENAME)  # such as invalid escape sequences in test code

IMPORTABLE = sys.stdlib_module_names | {"numpy", "sortedcontainers"}
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
IMPORTS = (ast.Import, ast.ImportFrom)


class BadTests(ValueError):
    """A row's tests cannot be used. The message completes the sentence "This row gets None, because ..."."""


@functools.lru_cache(maxsize=4)
def parse(code: str) -> ast.Module:
    """Parse Python code, or raise `BadTests`. The tree is cached, so callers must not modify it."""
    try:
        return ast.parse(code, _FILENAME)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise BadTests("its tests are not valid Python") from None


def is_python(text: str) -> bool:
    try:
        parse(text)
    except BadTests:
        return False
    return True


def undefined_names(code: str) -> set[str]:
    """Return the global names that the code uses but does not define or import, other than built-ins."""
    tree = parse(code)
    try:
        tables = [symtable.symtable(code, _FILENAME, "exec")]
    except (SyntaxError, ValueError, RecursionError):
        raise BadTests("its tests are not valid Python") from None
    defined = {symbol.get_name() for symbol in tables[0].get_symbols() if symbol.is_local()} | set(dir(builtins))
    for node in walk(tree):
        if isinstance(node, ast.ImportFrom) and node.names[0].name == "*" and node.module in STARRED:
            defined |= set(dir(importlib.import_module(node.module or "")))
    used = set()
    for table in tables:  # the list grows, so nested scopes are visited too
        tables += table.get_children()
        used |= {symbol.get_name() for symbol in table.get_symbols() if symbol.is_global()}
    return used - defined


@functools.lru_cache(maxsize=64)
def walk(node: ast.AST) -> tuple[ast.AST, ...]:
    """Return the nodes that `ast.walk` would, without constants and operators.

    Tests consist mostly of literals and are walked many times, so leaving these out saves time.
    """
    nodes = [node]
    for parent in nodes:  # the list grows as children are found
        for value in vars(parent).values():
            for child in value if type(value) is list else (value,):
                if isinstance(child, ast.AST) and child._fields and type(child) is not ast.Constant:
                    nodes.append(child)
    return tuple(nodes)


def names_in(node: ast.AST) -> set[str]:
    return {inner.id for inner in walk(node) if isinstance(inner, ast.Name)}


def packages_in(node: ast.AST) -> set[str]:
    """Return the top-level packages that an import statement imports from. Any other node gives an empty set."""
    if isinstance(node, ast.ImportFrom):
        return {(node.module or "").partition(".")[0]}
    return {alias.name.partition(".")[0] for alias in node.names} if isinstance(node, ast.Import) else set()


def source_of(statements: Iterable[ast.stmt]) -> str:
    return "\n".join(map(ast.unparse, statements))
