"""Tests that are code: a list of assertions, a function `check`, or a file of tests."""

import ast
import re
import sys
import textwrap
from collections.abc import Collection, Sequence

from ..sandbox.implicit_imports import STARRED
from ..sandbox.jobs import Suite, Test
from .checks import CHECKS_NOTHING, strength
from .collect import collect, is_main_guard, is_test, without_runners
from .names import Names, builtin_under_test, names_of, require_runnable
from .sources import IMPORTS, BadTests, names_in, parse, source_of, undefined_names
from .stubs import LEETCODE, LEETCODE_HELPERS, leniently, name_of, records_in, statements_in


def assertion_suite(assertions: Sequence[str], imports: str, setup: str, entry_point: str) -> Suite:
    """MBPP's and AceCode's layout: each item is one test."""
    if not assertions:
        return Suite(())
    assertions = [textwrap.dedent(assertion) for assertion in assertions]
    setup = _with_node_helpers(f"{imports}\n{setup}", "\n".join(assertions))
    code = "\n".join([setup, *assertions])
    names = names_of(code, entry_point)
    if not names.under_test:
        names = names._replace(taken=frozenset(builtin_under_test(assertions[0])))
    _require_a_subject(code, names)
    before = parse(setup).body
    tests = [test for assertion in assertions if (test := _as_one_test(assertion, before, names.under_test))]
    suite = _suite(tests, names, setup)
    return suite._replace(prelude=f"{imports}\n{suite.prelude}".strip())


def file_suite(code: str, entry_point: str, declared: Collection[str]) -> Suite:
    """A file for pytest or unittest, in which each function is one test; or a script that asserts, which is one."""
    helpers = _with_node_helpers("", code)
    names = names_of(f"{helpers}\n{code}" if helpers else code, entry_point, declared)
    _require_a_subject(code, names)
    body = [node for node in parse(code).body if not is_main_guard(node)]  # a test runner imports the file
    statements = [*parse(helpers).body, *without_runners(body)]
    statements = [node for node in statements if not (isinstance(node, ast.FunctionDef) and node.name in names.taken)]
    collected = list(collect(statements))
    found = {test.statements[0] for test in collected}
    shared = [
        node for node in statements if node not in found and not (isinstance(node, ast.ClassDef) and is_test(node))
    ]
    strengths = {test.call: strength(test.statements, shared, names.under_test) for test in collected}
    calls = [call for call, kind in strengths.items() if kind == "checks"]
    if calls:
        # One that only runs the program earns nothing of its own, but a program that crashes there has not passed all.
        calls[-1] = "\n".join([calls[-1], *(call for call, kind in strengths.items() if kind == "only runs")])
        return _suite(calls, names, source_of(statements))
    script = _as_one_test(f"{helpers}\n{code}" if helpers else code, [], names.under_test)
    return _suite([script] if script else [], names, "", statements)


def check_suite(test: str, entry_point: str, prompt: str, columns: Sequence[str]) -> Suite:
    """HumanEval's and LeetCodeDataset's layout. The problem's stub, in any column, supplies imports and helpers."""
    functions = names_in(parse(entry_point))
    require_runnable(test, functions)
    # A `check` that asserts may still report its last finding by what it returns.
    run = _as_one_test(f"{test}\nif check({entry_point}) is False: __fail__()", [], functions)
    if run is None:
        raise BadTests(CHECKS_NOTHING)
    needed = undefined_names(test) - functions
    modules = needed & sys.stdlib_module_names
    helpers = needed - modules

    shown, *others = stubs = [statements_in(text) for text in (prompt, *columns)]
    source = next((stub for stub in (*stubs, parse(LEETCODE).body) if helpers <= _defined_in(stub)), None)
    if source is None:
        raise BadTests(
            "its `test` calls a function of the problem's stub, and neither the prompt nor a column has that"
        )
    source = [node for node in source if helpers and name_of(node) not in functions]
    setup = "".join(f"import {name}\n" for name in sorted(modules)) + leniently(source)

    # Another column may hold a solution, so from those the program gets only imports and classes that hold data.
    # It never gets a function's body.
    given: list[ast.stmt] = [node for stub in others for node in stub if isinstance(node, IMPORTS)]
    given += [node for node in shown if name_of(node) not in functions]
    is_leetcode = "Solution" in functions
    if is_leetcode:  # the usual imports are the same, but quicker, and do not hide the built-in `pow`
        given = _without_usual_imports(given)
    records, definitions = records_in([*_without_usual_imports(source), *parse(test).body])
    function = next(
        (n for stub in stubs for n in stub if isinstance(n, ast.FunctionDef) and n.name == entry_point), None
    )
    signature = f"def {entry_point}({ast.unparse(function.args)}):" if function else ""
    given += [node for node in function.body if isinstance(node, IMPORTS)] if function else []
    prelude = definitions + leniently(list({ast.unparse(node): node for node in given}.values()))
    return Suite((Test("code", run),), tuple(sorted(functions)), setup, prelude, signature, records, is_leetcode)


def completed(program: str, suite: Suite) -> str:
    """The program, or, if it is only the body of the stub's function, that function."""
    if not suite.signature or re.search(rf"^(?:class Solution|(?:def +)?{suite.functions[0]} *[(=])", program, re.M):
        return program
    return f"{suite.signature}\n{textwrap.indent(program, '    ')}"


def _as_one_test(code: str, setup: Sequence[ast.stmt], functions: Collection[str]) -> str | None:
    """The code with a call of each test that it only defines; `None` if it ignores the program."""
    body = parse(code).body
    statements = without_runners(body)
    collected = list(collect(statements))
    if collected or statements != body:
        code = "\n".join([source_of(statements), *(test.call for test in collected)])
    kind = strength([*statements, *(node for test in collected for node in test.statements[1:])], setup, functions)
    if kind == "only runs":
        raise BadTests(CHECKS_NOTHING)
    return code if kind == "checks" else None


def _suite(tests: Sequence[str], names: Names, setup: str, statements: Sequence[ast.stmt] = ()) -> Suite:
    if not tests:
        raise BadTests(CHECKS_NOTHING)
    body = statements or parse(setup).body
    records, prelude = records_in([node for node in body if name_of(node) not in names.under_test])
    future = [line for line in setup.split("\n") if line.startswith("from __future__")]  # it must stay first
    setup = "\n".join([*future, names.imports, *(line for line in setup.split("\n") if line not in future)])
    return Suite(
        tuple(Test("code", test) for test in tests),
        tuple(sorted(names.taken)),
        setup,
        prelude,
        records=records,
        usual_imports="Solution" in names.taken,
    )


def _require_a_subject(code: str, names: Names) -> None:
    if not names.under_test:
        raise BadTests("its tests call no function of the program")
    require_runnable(code, names.under_test)


def _with_node_helpers(setup: str, tests: str) -> str:
    """rllm's LeetCode rows take them from its harness."""
    is_mentioned = any(name in tests for name in LEETCODE_HELPERS)
    undefined = undefined_names(f"{setup}\n{tests}" if setup else tests) if is_mentioned else set()
    return LEETCODE + setup if "Solution" in undefined and undefined & LEETCODE_HELPERS else setup


def _defined_in(stub: Sequence[ast.stmt]) -> set[str | None]:
    aliases = (alias for node in stub if isinstance(node, IMPORTS) for alias in node.names)
    return {*map(name_of, stub), *(alias.asname or alias.name for alias in aliases)}


def _without_usual_imports(statements: Sequence[ast.stmt]) -> list[ast.stmt]:
    stars = (node for node in statements if isinstance(node, ast.ImportFrom) and node.names[0].name == "*")
    usual = {node for node in stars if node.module in STARRED}
    return [node for node in statements if node not in usual]
