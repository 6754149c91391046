"""What a problem gives its tests and the program alike: a stub's imports and helpers, and classes that hold data."""

import ast
import re
from collections.abc import Sequence

from .sources import IMPORTABLE, IMPORTS, is_python, packages_in, parse, walk

_DEFINITION = re.compile(r"^(?:def |class |import |from \S+ import ).*(?:\n(?:[ \t)].*|(?=\n)))*", re.MULTILINE)

LEETCODE = """
from math import inf

class ListNode:
    def __init__(self, val=0, next=None):
        self.val, self.next = val, next

class TreeNode:
    def __init__(self, val=0, left=None, right=None):
        self.val, self.left, self.right = val, left, right

def list_node(values):
    head = None
    for value in reversed(values or ()):
        head = ListNode(value, head)
    return head

def tree_node(values):
    nodes = [None if value is None else TreeNode(value) for value in values or [None]]
    children = iter(nodes[1:])
    for parent in filter(None, nodes):
        parent.left, parent.right = next(children, None), next(children, None)
    return nodes[0]

def is_same_list(one, other):
    while one is not None and other is not None and one.val == other.val:
        one, other = one.next, other.next
    return one is None and other is None

def is_same_tree(one, other):
    if one is None or other is None:
        return one is other
    return one.val == other.val and is_same_tree(one.left, other.left) and is_same_tree(one.right, other.right)
"""
"""What LeetCodeDataset's tests take from its `prompt`, for where a trainer has used that column for the question."""
LEETCODE_HELPERS = {"list_node", "tree_node", "is_same_list", "is_same_tree"}


def statements_in(text: str) -> list[ast.stmt]:
    """The imports, constants, classes and functions in a text, which may have prose round them."""
    if "def " not in text and "import " not in text:
        return []
    text = text.replace("\r\n", "\n")
    blocks = [text] if is_python(text) else filter(is_python, _DEFINITION.findall(text))
    nodes = (node for block in blocks for node in parse(block).body)
    kinds = (*IMPORTS, ast.Assign, ast.FunctionDef, ast.ClassDef)
    return [node for node in nodes if isinstance(node, kinds) and "__future__" not in packages_in(node)]


def name_of(node: ast.stmt) -> str | None:
    target = node.targets[0] if isinstance(node, ast.Assign) else node
    if isinstance(target, ast.Name):
        return target.id
    return target.name if isinstance(target, (ast.FunctionDef, ast.ClassDef)) else None


def leniently(nodes: Sequence[ast.stmt]) -> str:
    """Code that skips a statement of the stub's that fails, which a whole program may well not need."""
    return "".join(f"try: exec({ast.unparse(node)!r})\nexcept Exception: pass\n" for node in nodes)


def records_in(statements: Sequence[ast.stmt]) -> tuple[tuple[str, ...], str]:
    """The classes that only hold data, and code that defines them. They have no test in them, so a program may."""
    classes = [node for node in statements if isinstance(node, ast.ClassDef) and _only_holds_data(node)]
    imports = [node for node in statements if isinstance(node, IMPORTS) and packages_in(node) <= IMPORTABLE]
    imports = [node for node in imports if not packages_in(node) & {"__future__", "unittest"}]
    definitions = "".join(map(_deferred, classes))
    return tuple(node.name for node in classes), leniently(imports) + definitions if classes else ""


def _deferred(node: ast.ClassDef) -> str:
    """Its annotations may name what only the test has."""
    code = f"from __future__ import annotations\n{ast.unparse(node)}"
    return f"exec({code!r})\n"


def _only_holds_data(kind: ast.ClassDef) -> bool:
    is_plain = all(ast.unparse(base) == "object" for base in kind.bases)
    is_plain &= all("dataclass" in ast.unparse(mark) for mark in kind.decorator_list)
    has_fields = bool(kind.decorator_list) or "__init__" in map(name_of, kind.body)
    return is_plain and has_fields and all(map(_is_about_fields, kind.body))


def _is_about_fields(member: ast.stmt) -> bool:
    if not isinstance(member, ast.FunctionDef):
        return isinstance(member, (ast.AnnAssign, ast.Expr, ast.Pass)) or name_of(member) == "__slots__"
    if member.name == "__eq__":  # one that compares itself with plain data could be made to agree with all of it
        other = member.args.args[-1].arg
        return any(isinstance(n, ast.Attribute) and ast.unparse(n.value) == other for n in walk(member))
    return member.name in ("__init__", "__repr__", "__str__", "__lt__", "__hash__") and not any(
        isinstance(node, ast.Assert) for node in walk(member)
    )
