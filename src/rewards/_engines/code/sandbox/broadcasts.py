"""In the checker: stop numpy's broadcasting from accepting a result that has too few numbers.

`np.allclose([], 5.0)` and `np.allclose(0.5, [0.5, 0.5])` are both true. So in a test that uses numpy, comparisons are
rewritten to go through a `Guard`. If the program's result is too small, the guard replaces it with NaN, which fails the
comparison.
"""

import ast
import collections
import math
import operator
import re
import sys
from collections.abc import Callable, Iterable
from types import CodeType
from typing import Any

from .shared import is_array

GUARD = "__broadcasts__"
"""The global name under which rewritten code finds its `Guard`."""
_COMPARING_FUNCTIONS = re.compile(r"allclose|isclose|array_equiv|equal|assert_(?:allclose|array_\w+|(?:almost_)?equal)")
_OPERATORS = {ast.Eq: "eq", ast.Lt: "lt", ast.LtE: "le", ast.Gt: "gt", ast.GtE: "ge", ast.Sub: "sub"}
_MAX_DEPTH = 4
_RESULTS_KEPT = 64
_MAX_ITEMS_KEPT = 1000


def guarded(code: str) -> CodeType:
    """Compile a test, with its comparisons and subtractions rewritten to go through the `Guard`."""
    tree = ast.fix_missing_locations(_Rewriter().visit(ast.parse(code)))
    return compile(tree, "program.py", "exec", dont_inherit=True)


class _Rewriter(ast.NodeTransformer):
    def __init__(self) -> None:
        self._originals: dict[str, str] = {}
        self._inside_all: set[ast.AST] = set()

    def visit_alias(self, node: ast.alias) -> ast.AST:
        self._originals[node.asname or node.name] = node.name
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        name = getattr(node.func, "attr", None) or getattr(node.func, "id", "")
        if name == "all":  # `np.all(a == b)` or `(a == b).all()`
            self._inside_all.update(node.args[:1] or ast.iter_child_nodes(node.func))
        self.generic_visit(node)
        if _COMPARING_FUNCTIONS.fullmatch(self._originals.get(name, name)):
            return ast.Call(
                _guard_method("call"), [node.func, _without_literals(node.args[:2]), *node.args], node.keywords
            )
        return node

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        self.generic_visit(node)
        return self._operation(node, node.ops[0], node.left, node.comparators[0]) if len(node.ops) == 1 else node

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        return self._operation(node, node.op, node.left, node.right)

    def _operation(self, node: ast.AST, sign: ast.AST, left: ast.expr, right: ast.expr) -> ast.AST:
        if (name := _OPERATORS.get(type(sign))) is None:
            return node
        is_whole = (
            _without_literals([left, right]) if name == "eq" and node in self._inside_all else ast.Constant(False)
        )
        return ast.Call(_guard_method("operate"), [ast.Constant(name), left, right, is_whole], [])


def _without_literals(operands: list[ast.expr]) -> ast.expr:
    """Return a constant node that is true if no operand is a literal.

    The `0` in `np.allclose(errors, 0)` belongs to the test and may be broadcast, even if the program just returned 0.
    """
    return ast.Constant(not any(isinstance(getattr(node, "operand", node), ast.Constant) for node in operands))


def _guard_method(method: str) -> ast.expr:
    return ast.Attribute(ast.Name(GUARD, ast.Load()), method, ast.Load())


class Guard:
    """Records what the program returns during one test, and checks the operands of the test's comparisons."""

    def __init__(self) -> None:
        self._results: collections.deque[Any] = collections.deque(maxlen=_RESULTS_KEPT)
        self._latest: Any = None
        self._returned_empty = False
        """Whether the program has returned something empty for arguments that were not."""

    def note_reply(self, operation: str, arguments: tuple[Any, ...], reply: Any) -> None:
        """Record the values in the program's reply to a request."""
        if operation == "call":
            _, args, _, keyword_values = arguments
            self._note((*args, *keyword_values), reply)
        elif operation in ("getattr", "getitem"):
            self._note((), reply)
        elif operation == "next":
            for item in reply:
                self._note((), item)
        # numpy treats a handle of length 0 as an empty list.
        elif operation == "len" and not reply:
            self._returned_empty = True

    def _note(self, arguments: Any, result: Any) -> None:
        self._latest = result
        parts: Iterable[Any] = [result]
        if isinstance(result, tuple):
            parts = result
        elif isinstance(result, dict):
            parts = result.values()
        # Results are recognised by identity, and Python shares equal small integers. So an integer counts as the
        # program's only while it is the latest result.
        self._results.extend(part for part in parts if not isinstance(part, int) and _is_small(part))
        self._returned_empty = self._returned_empty or (_has_empty(result) and not any(map(_has_empty, arguments)))

    def call(self, function: Callable[..., Any], is_whole: bool, /, *args: Any, **kwargs: Any) -> Any:
        values = [*args, *kwargs.values()]
        if _package_of(function) == "numpy" and len(values) > 1:
            values[:2] = self._checked(values[0], values[1], is_whole=is_whole)
        return function(*values[: len(args)], **dict(zip(kwargs, values[len(args) :], strict=True)))

    def operate(self, name: str, left: Any, right: Any, is_whole: bool) -> Any:
        if (is_whole or self._returned_empty) and "numpy" in (type(left).__module__, type(right).__module__):
            left, right = self._checked(left, right, is_whole=is_whole)
        return getattr(operator, name)(left, right)

    def _checked(self, one: Any, other: Any, *, is_whole: bool) -> tuple[Any, Any]:
        """Return the two operands, with NaN in place of one that the program left too small.

        `is_whole` means that the operands are compared as wholes, as in `np.allclose`. Only then is broadcasting a
        non-empty result refused, because it is legitimate in an expression such as `xs - mean(xs)`.
        """
        try:
            sizes = [sys.modules["numpy"].asarray(operand).size for operand in (one, other)]
        except ValueError:  # a ragged operand cannot be broadcast
            return one, other
        if sizes[0] == sizes[1] or _is_matcher(one) or _is_matcher(other):
            return one, other
        small, large = (one, other) if sizes[0] < sizes[1] else (other, one)
        is_broadcast = is_whole and self._is_result(small) and not self._is_result(large)
        is_short = is_broadcast if min(sizes) else self._returned_empty
        if not is_short:
            return one, other
        nan = sys.modules["numpy"].float64(math.nan)
        return (nan, other) if small is one else (one, nan)

    def _is_result(self, value: Any) -> bool:
        return value is self._latest or any(value is result for result in self._results)


def _package_of(function: Any) -> str:
    """Return the name of the top-level package that defines a function."""
    return str(getattr(function, "__module__", "numpy")).partition(".")[0]  # old ufuncs have no `__module__`


def _is_matcher(value: Any) -> bool:
    """Whether `value` opts out of numpy's operators and compares by itself, as `pytest.approx` does."""
    return getattr(type(value), "__array_ufunc__", True) is None


def _is_small(value: Any) -> bool:
    """Whether a result is small enough to remember. A result that gets broadcast is typically a number or one row."""
    if is_array(value):
        return bool(value.size <= _MAX_ITEMS_KEPT)
    return not isinstance(value, list) or len(value) <= _MAX_ITEMS_KEPT


def _has_empty(value: Any, depth: int = _MAX_DEPTH) -> bool:
    """Whether `value` is an empty array or container, or contains one within `depth` levels."""
    if is_array(value):
        return not value.size
    if not issubclass(type(value), (list, tuple, dict, range)) or not depth:
        return False
    if isinstance(value, range):
        return not value
    items = value.values() if isinstance(value, dict) else value
    return not value or any(_has_empty(item, depth - 1) for item in items if type(item) not in (int, float))
