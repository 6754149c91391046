"""What can be told about a data set's test code without running it."""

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
warnings.filterwarnings("ignore", module=_FILENAME)  # such as those about escapes in its strings

IMPORTABLE = sys.stdlib_module_names | {"numpy", "sortedcontainers"}
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
IMPORTS = (ast.Import, ast.ImportFrom)


class BadTests(ValueError):
    """A fault of the data. The message completes "This row gets None, because ..."."""


@functools.lru_cache(maxsize=4)
def parse(code: str) -> ast.Module:
    """The tree is shared, so it must not be changed."""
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
    """The names that it uses, and that neither it nor Python defines."""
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
    for table in tables:
        tables += table.get_children()
        used |= {symbol.get_name() for symbol in table.get_symbols() if symbol.is_global()}
    return used - defined


@functools.lru_cache(maxsize=64)
def walk(node: ast.AST) -> tuple[ast.AST, ...]:
    """`ast.walk` without constants and operators. Tests are mostly literals, and are walked many times."""
    nodes = [node]
    for parent in nodes:
        for value in vars(parent).values():
            for child in value if type(value) is list else (value,):
                if isinstance(child, ast.AST) and child._fields and type(child) is not ast.Constant:
                    nodes.append(child)
    return tuple(nodes)


def names_in(node: ast.AST) -> set[str]:
    return {inner.id for inner in walk(node) if isinstance(inner, ast.Name)}


def packages_in(node: ast.AST) -> set[str]:
    """What an import statement imports from. Any other node imports nothing."""
    if isinstance(node, ast.ImportFrom):
        return {(node.module or "").partition(".")[0]}
    return {alias.name.partition(".")[0] for alias in node.names} if isinstance(node, ast.Import) else set()


def source_of(statements: Iterable[ast.stmt]) -> str:
    return "\n".join(map(ast.unparse, statements))
