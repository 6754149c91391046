"""Extract what both the tests and the program need from a problem's stub, which is its starter code.

That is the stub's imports, its helper functions, and its records: classes that only hold data, such as `ListNode`.
"""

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
"""The helpers that LeetCodeDataset's tests expect.

The data set keeps them in `prompt`, but a trainer needs that column for the question, so they are often lost.
"""
LEETCODE_HELPERS = {"list_node", "tree_node", "is_same_list", "is_same_tree"}


def statements_in(text: str) -> list[ast.stmt]:
    """Return the imports, assignments, classes and functions in a text. Any prose around them is skipped."""
    if "def " not in text and "import " not in text:
        return []
    text = text.replace("\r\n", "\n")
    blocks = [text] if is_python(text) else filter(is_python, _DEFINITION.findall(text))
    nodes = (node for block in blocks for node in parse(block).body)
    kinds = (*IMPORTS, ast.Assign, ast.FunctionDef, ast.ClassDef)
    return [node for node in nodes if isinstance(node, kinds) and "__future__" not in packages_in(node)]


def name_of(node: ast.stmt) -> str | None:
    """Return the name that a function, class or simple assignment defines, or `None` for any other statement."""
    target = node.targets[0] if isinstance(node, ast.Assign) else node
    if isinstance(target, ast.Name):
        return target.id
    return target.name if isinstance(target, (ast.FunctionDef, ast.ClassDef)) else None


def leniently(nodes: Sequence[ast.stmt]) -> str:
    """Return code that runs each statement and ignores its errors. A program may not need the statement that fails."""
    return "".join(f"try: exec({ast.unparse(node)!r})\nexcept Exception: pass\n" for node in nodes)


def records_in(statements: Sequence[ast.stmt]) -> tuple[tuple[str, ...], str]:
    """Return the names of the classes that only hold data, and code that defines them.

    Such classes contain no assertions or expected values, so it is safe to give them to the program.
    """
    classes = [node for node in statements if isinstance(node, ast.ClassDef) and _only_holds_data(node)]
    imports = [node for node in statements if isinstance(node, IMPORTS) and packages_in(node) <= IMPORTABLE]
    imports = [node for node in imports if not packages_in(node) & {"__future__", "unittest"}]
    definitions = "".join(map(_deferred, classes))
    return tuple(node.name for node in classes), leniently(imports) + definitions if classes else ""


def _deferred(node: ast.ClassDef) -> str:
    """Return code that defines a class without evaluating its annotations, which may use names from the tests."""
    code = f"from __future__ import annotations\n{ast.unparse(node)}"
    return f"exec({code!r})\n"


def _only_holds_data(kind: ast.ClassDef) -> bool:
    is_plain = all(ast.unparse(base) == "object" for base in kind.bases)
    is_plain &= all("dataclass" in ast.unparse(mark) for mark in kind.decorator_list)
    has_fields = bool(kind.decorator_list) or "__init__" in map(name_of, kind.body)
    return is_plain and has_fields and all(map(_is_about_fields, kind.body))


def _is_about_fields(member: ast.stmt) -> bool:
    """Return whether a class member is a field, or a basic method such as `__init__` that checks nothing."""
    if not isinstance(member, ast.FunctionDef):
        return isinstance(member, (ast.AnnAssign, ast.Expr, ast.Pass)) or name_of(member) == "__slots__"
    if member.name == "__eq__":
        # It must compare fields with the other object's. If it compared a field with plain data, the program could
        # return an instance that equals any expected value.
        other = member.args.args[-1].arg
        return any(isinstance(n, ast.Attribute) and ast.unparse(n.value) == other for n in walk(member))
    return member.name in ("__init__", "__repr__", "__str__", "__lt__", "__hash__") and not any(
        isinstance(node, ast.Assert) for node in walk(member)
    )
