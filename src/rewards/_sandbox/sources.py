"""What can be told about a data set's test code without running it."""

import ast
import builtins
import importlib
import symtable
import sys
import warnings

_FILENAME = "<data set>"
warnings.filterwarnings("ignore", module=_FILENAME)  # such as those about escapes in its strings

IMPORTABLE = sys.stdlib_module_names | {"numpy"}
_STARRED = {"bisect", "collections", "functools", "heapq", "itertools", "math", "random", "string", "typing"}


class BadTests(ValueError):
    """A fault of the data. The message completes "This row gets None, because ..."."""


def parse(code: str) -> ast.Module:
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
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and node.names[0].name == "*" and node.module in _STARRED:
            defined |= set(dir(importlib.import_module(node.module or "")))
    used = set()
    for table in tables:
        tables += table.get_children()
        used |= {symbol.get_name() for symbol in table.get_symbols() if symbol.is_global()}
    return used - defined


def calls_in(code: str) -> list[tuple[str, ast.Call]]:
    """Each call of a plain name."""
    calls = (node for node in ast.walk(parse(code)) if isinstance(node, ast.Call))
    return [(call.func.id, call) for call in calls if isinstance(call.func, ast.Name)]


def packages_in(node: ast.AST) -> set[str]:
    """What an import statement imports from. Any other node imports nothing."""
    if isinstance(node, ast.ImportFrom):
        return {(node.module or "").partition(".")[0]}
    return {alias.name.partition(".")[0] for alias in node.names} if isinstance(node, ast.Import) else set()
