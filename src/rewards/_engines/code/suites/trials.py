"""Build the programs that `rewards check` runs against a row's tests.

The row's own solutions should pass. Trivial programs, such as one that returns a constant, should fail.
"""

import ast
import contextlib
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from rewards._core.columns import Row
from rewards._reading.fences import last_program

from ..sandbox import plain
from ..sandbox.jobs import Suite
from .sources import BadTests, is_python, parse, walk
from .stored import decoded, is_encoded, listed

SOLUTIONS = ("canonical_solution", "gold_standard_solution", "solutions", "solution", "code", "program")
_MAX_SOLUTIONS = 3
_CODE_CONTESTS = {"cpp": 2, "python": 3}  # the numbers by which CodeContests names languages
_IS_A_PROGRAM = {"python": re.compile(r"\w\(|\breturn\b|\w *= *\w"), "cpp": re.compile(r"#include|\)\s*\{")}


def own_solutions(row: Row, language: str) -> list[str]:
    """Return the row's first few stored solutions in this language.

    Stored solutions are not always right, so `check` requires only one of them to pass.
    """
    for column in SOLUTIONS:
        with contextlib.suppress(BadTests):
            texts = (last_program(text, language) or text for text in _texts(row.get(column), language))
            programs = [text for text in texts if _is_program(text, language)]
            if programs:
                return programs[:_MAX_SOLUTIONS]
    return []


def _texts(cell: Any, language: str) -> list[str]:
    """Return the first few strings in a cell. For CodeContests' `solutions`, return only those in this language."""
    cell = decoded(cell) if isinstance(cell, str) and is_encoded(cell) else listed(cell)
    if isinstance(cell, Mapping):
        pairs = zip(listed(cell.get("language")) or (), listed(cell.get("solution")) or (), strict=False)
        cell = [text for number, text in pairs if number == _CODE_CONTESTS[language]]
    items = cell if isinstance(cell, list) else [cell]
    texts = [text for text in items if isinstance(text, str)]
    return texts[: 4 * _MAX_SOLUTIONS]


def _is_program(text: str, language: str) -> bool:
    """Return whether the text is a program or a function body, rather than prose or test code."""
    if language == "cpp":
        return bool(_IS_A_PROGRAM[language].search(text))
    is_valid = is_python(text) or is_python(f"def f():\n{text}")
    return is_valid and bool(_IS_A_PROGRAM[language].search(text)) and not re.match(r"\s*(?:assert|def check\()", text)


def lazy_programs(suite: Suite) -> Iterator[tuple[str, str]]:
    """Yield programs that solve nothing, each as a description and its source code."""
    if suite.task:
        return
    if suite.tests[0].kind == "stdin":
        is_cpp = suite.language == "cpp"
        yield "does nothing", "int main() {}" if is_cpp else "pass"
        output = Counter(test.expected for test in suite.tests).most_common(1)[0][0]
        escaped = "".join(f"\\{byte:03o}" for byte in output.encode(errors="replace")) if is_cpp else ""
        yield (
            "prints a constant",
            f'#include <cstdio>\nint main() {{ puts("{escaped}"); }}' if is_cpp else f"print({output!r})",
        )
        return
    yield "does nothing", _returning("None", suite)
    for constant in _constants(suite):
        yield "returns a constant", _returning(constant, suite)


def _constants(suite: Suite) -> list[str]:
    """Return constants that might pass every test. Only the first test's expected value and `True` are tried."""
    first = suite.tests[0]
    if first.kind == "call":
        with contextlib.suppress(ValueError):  # `repr` refuses a very long integer
            return [repr(plain.loads(first.expected)[0])]
        return []
    for node in (node for code in (first.given, suite.setup) for node in walk(parse(code))):
        match node:
            case ast.Assert(ast.Compare(ops=[ast.Eq() | ast.Is()], comparators=[value])) | ast.Call(
                ast.Attribute(attr="assertEqual"), [_, value]
            ):
                return list(dict.fromkeys([ast.unparse(value), "True"]))
    return ["True"]


def _returning(constant: str, suite: Suite) -> str:
    """Return a program in which every function and method under test returns `constant`."""
    code = "\n".join([suite.setup, *(test.given for test in suite.tests if test.kind == "code")])
    imports = (
        node for node in walk(parse(suite.setup)) if isinstance(node, ast.ImportFrom) and node.module == "solution"
    )
    names = {
        *suite.functions,
        *(alias.name for node in imports for alias in node.names),
        *re.findall(r"\bsolution\.(\w+)", code),
    }
    lines = [
        f"def constant(*args, **kwargs): return {constant}",
        "class Anything:",
        "    def __init__(self, *args, **kwargs): pass",
        "    def __getattr__(self, name): return constant",
    ]
    for name in sorted(filter(str.isidentifier, names)):
        is_class = name[0].isupper() and re.search(rf"(?:[^=]= *{name}\(|\b{name}\([^()]*\)\.)", code)
        lines.append(f"{name} = {'Anything' if is_class else 'constant'}")
    return "\n".join(lines)
