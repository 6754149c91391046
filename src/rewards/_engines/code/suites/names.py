"""Work out which names a test takes from the program, and whether the test can run in the sandbox."""

import ast
import re
import sys
import typing
from collections.abc import Collection
from typing import NamedTuple

from ..sandbox import pytest_api
from .sources import IMPORTABLE, BadTests, names_in, packages_in, parse, undefined_names, walk

_SUPPLIED = {
    **{name: f"import {name}" for name in (*sys.stdlib_module_names, "pytest")},
    **{name: f"from typing import {name}" for name in typing.__all__},
    **{name: f"from math import {name}" for name in ("inf", "nan")},
    "np": "import numpy as np",
    "__file__": "__file__ = 'test_solution.py'",
}
_SUPPLIED_EVEN_IF_CALLED = {
    "isclose": "from math import isclose",
    **{name: f"from collections import {name}" for name in ("deque", "defaultdict")},
}
"""Functions that come from the standard library unless they are the only thing under test.

If a test took `isclose` from the program, the program could define one that accepts every value.
"""
_CLASS_NAME = re.compile(r"[A-Z]\w*[a-z]\w*")
_NEED_THE_SYSTEM = {"asyncio", "multiprocessing", "shutil", "socket", "subprocess", "tempfile"}
_CHANGES_FILES = {"mkdir", "makedirs", "write_text", "write_bytes", "touch"}
_READ_A_DATACLASS = {"asdict", "astuple", "fields", "is_dataclass", "replace"}
_MAY_BE_PATCHED = {"builtins.input", "sys.stdin", "sys.stdout", "sys.stderr"}


class Names(NamedTuple):
    """Where the names that a test uses come from."""

    taken: frozenset[str]
    """Names that the test takes from the program without importing them."""
    imported: frozenset[str]
    """Names that the test imports from `solution`, which is the program. Constants are left out."""
    imports: str
    """Code that defines the remaining names, mostly by importing them."""

    @property
    def under_test(self) -> frozenset[str]:
        return self.taken | self.imported


def names_of(code: str, entry_point: str, declared: Collection[str] = ()) -> Names:
    """Sort the undefined names in test code into those from the program and those that an import supplies.

    Without an entry point, any function that is called but never defined is taken from the program. Raises `BadTests`
    if a name has no source.
    """
    nodes = walk(tree := parse(code))
    undefined = undefined_names(code)
    called = {node.func.id for node in nodes if isinstance(node, ast.Call) and isinstance(node.func, ast.Name)}
    called |= {mark.id for node in nodes for mark in getattr(node, "decorator_list", ()) if isinstance(mark, ast.Name)}
    imported = {
        alias.asname or alias.name
        for node in nodes
        if isinstance(node, (ast.Import, ast.ImportFrom)) and "solution" in packages_in(node)
        for alias in node.names
        if alias.name != "*" and (not (alias.asname or alias.name).isupper() or (alias.asname or alias.name) in called)
    }
    classes = {name for name in undefined if _CLASS_NAME.fullmatch(name) and (name in called or name not in _SUPPLIED)}
    taken = classes | (undefined & set(declared))
    taken |= names_in(parse(entry_point)) if entry_point else undefined & called - _SUPPLIED_EVEN_IF_CALLED.keys()
    own = {node.name for node in tree.body if isinstance(node, (ast.FunctionDef, ast.ClassDef))}
    taken |= called & set(declared) - own - imported  # a declared function may have a built-in's name
    if not taken and not imported:  # the file may contain its own copy of the solution, which the program replaces
        taken = called & (set(declared) | (undefined & _SUPPLIED_EVEN_IF_CALLED.keys()))
    supplied = _SUPPLIED | _SUPPLIED_EVEN_IF_CALLED
    if undefined - taken - supplied.keys():
        raise BadTests("its tests use a name that nothing defines")
    return Names(frozenset(taken), frozenset(imported), "\n".join(supplied[name] for name in sorted(undefined - taken)))


def builtin_under_test(assertion: str) -> set[str]:
    """Return the function under test when it has the name of a built-in, as in `assert sum(10, 15) == 6`.

    It is the innermost call on the left of the comparison.
    """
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


def require_runnable(code: str, under_test: Collection[str]) -> None:
    """Raise `BadTests` for tests that no program could pass in the sandbox. Otherwise every program would score 0."""
    for node in walk(parse(code)):
        if fault := _fault_in(node, under_test):
            raise BadTests(f"its tests {fault}")


def _fault_in(node: ast.AST, under_test: Collection[str]) -> str | None:
    """Return why the sandbox cannot run this node, as the end of a sentence that starts "its tests", or `None`."""
    match node:
        case ast.Import() | ast.ImportFrom() if packages_in(node) - IMPORTABLE - {"pytest", "solution"}:
            return "import something other than the standard library, numpy, sortedcontainers and pytest"
        case ast.ImportFrom("pytest", names) if {alias.name for alias in names} - set(pytest_api.__all__):
            return "use a part of pytest that we do not have"
        case ast.Attribute(ast.Name("pytest"), name) if name not in pytest_api.__all__:
            return "use a part of pytest that we do not have"
        case ast.Attribute(ast.Name(module)) if module in _NEED_THE_SYSTEM:
            return "need files, processes or sockets"
        case ast.ImportFrom() if packages_in(node) & _NEED_THE_SYSTEM:
            return "need files, processes or sockets"
        case ast.Call(ast.Name("open")) if "open" not in under_test:
            return "need files, processes or sockets"
        case ast.Call(ast.Attribute(owner, name)) if name in _CHANGES_FILES and names_in(owner) & {"os", "Path"}:
            return "need files, processes or sockets"
        case ast.Attribute() | ast.ImportFrom() if _looks_inside(node):
            return "look inside the program's objects, which are in another process"
        case ast.ClassDef(bases=bases) if any(names_in(base) & set(under_test) for base in bases):
            return "derive a class from one of the program's"
        case ast.Attribute(ast.Name("solution"), ctx=ast.Store()) if "solution" in under_test:
            return "patch what the program uses, which is in another process"
        case ast.Call(ast.Name() | ast.Attribute() as function, args) if _patches(ast.unparse(function), args):
            return "patch what the program uses, which is in another process"
    return None


def _looks_inside(node: ast.AST) -> bool:
    """Return whether the node uses `inspect`, or a `dataclasses` function that reads an object's fields."""
    match node:
        case ast.Attribute(ast.Name(module), name):
            return module == "inspect" or (module == "dataclasses" and name in _READ_A_DATACLASS)
        case ast.ImportFrom(module, names):
            used = {alias.name for alias in names}
            return module == "dataclasses" and bool(used & _READ_A_DATACLASS)
    return False


def _patches(function: str, arguments: list[ast.expr]) -> bool:
    """Return whether a call mocks something other than `input` or the standard streams."""
    if not re.fullmatch(r"(?:(?:unittest\.)?mock\.)?patch(?:\.object|\.dict)?|monkeypatch\.\w+", function):
        return False
    parts = [ast.unparse(argument).strip("'") for argument in arguments[:2]]
    is_mock = function != "patch" or (bool(parts) and re.fullmatch(r"\w+(?:\.\w+)+", parts[0]) is not None)
    return is_mock and _MAY_BE_PATCHED.isdisjoint([*parts[:1], ".".join(parts)])
