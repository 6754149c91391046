"""Read tests that are Python code: a list of assertions, a `check(candidate)` function, or a test file."""

import ast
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
    """Build a suite in which each assertion is one test, as in MBPP and AceCode."""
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
    """Build a suite from a test file.

    In a pytest or unittest file, each test function is one test. A script with top-level assertions is a single test.
    `declared` names the functions that other columns say are under test.
    """
    helpers = _with_node_helpers("", code)
    names = names_of(f"{helpers}\n{code}" if helpers else code, entry_point, declared)
    _require_a_subject(code, names)
    # A test runner imports the file, so the code under a main guard does not run.
    body = [node for node in parse(code).body if not is_main_guard(node)]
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
        # A test that asserts nothing is not counted. It is appended to the last real test, so that a program that
        # crashes in it does not get full marks.
        calls[-1] = "\n".join([calls[-1], *(call for call, kind in strengths.items() if kind == "only runs")])
        return _suite(calls, names, source_of(statements))
    script = _as_one_test(f"{helpers}\n{code}" if helpers else code, [], names.under_test)
    return _suite([script] if script else [], names, "", statements)


def check_suite(test: str, entry_point: str, prompt: str, columns: Sequence[str]) -> Suite:
    """Build a suite whose only test is `check(entry_point)`, as in HumanEval and LeetCodeDataset.

    The test and the program may need imports and helpers from the problem's stub (its starter code). The stub is looked
    for in `prompt`, and then in `columns`, the texts of the row's other columns.
    """
    functions = names_in(parse(entry_point))
    require_runnable(test, functions)
    # Some `check` functions report a failure by returning False, in addition to their assertions.
    run = _as_one_test(f"{test}\nif check({entry_point}) is False: __fail__()", [], functions)
    if run is None:
        raise BadTests(CHECKS_NOTHING)
    needed = undefined_names(test) - functions
    modules = needed & sys.stdlib_module_names
    helpers = needed - modules

    stubs = [statements_in(text) for text in (prompt, *columns)]
    shown, *others = stubs
    source = next((stub for stub in (*stubs, parse(LEETCODE).body) if helpers <= _defined_in(stub)), None)
    if source is None:
        raise BadTests(
            "its `test` calls a function of the problem's stub, and neither the prompt nor a column has that"
        )
    source = [node for node in source if name_of(node) not in functions] if helpers else []
    setup = "".join(f"import {name}\n" for name in sorted(modules)) + leniently(source)

    # The program gets the helpers in the prompt, but never the function under test. Other columns may hold a
    # solution, so from those it gets only imports and classes that hold data.
    given: list[ast.stmt] = [node for stub in others for node in stub if isinstance(node, IMPORTS)]
    given += [node for node in shown if name_of(node) not in functions]
    is_leetcode = "Solution" in functions
    if is_leetcode:  # the sandbox supplies the same names faster, and without hiding the built-in `pow`
        given = _without_usual_imports(given)
    records, definitions = records_in([*_without_usual_imports(source), *parse(test).body])
    function = next(
        (n for stub in stubs for n in stub if isinstance(n, ast.FunctionDef) and n.name == entry_point), None
    )
    signature = f"def {entry_point}({ast.unparse(function.args)}):" if function else ""
    if function:
        given += [node for node in function.body if isinstance(node, IMPORTS)]
    distinct = {ast.unparse(node): node for node in given}
    prelude = definitions + leniently(list(distinct.values()))
    return Suite((Test("code", run),), tuple(sorted(functions)), setup, prelude, signature, records, is_leetcode)


def _as_one_test(code: str, setup: Sequence[ast.stmt], functions: Collection[str]) -> str | None:
    """Return the code followed by a call to each test function that it defines.

    Returns `None` if the code never uses the program. Raises `BadTests` if it uses the program but asserts nothing.
    """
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
    """Assemble a suite from test code. The program gets the data classes in `statements`, or else those in `setup`."""
    if not tests:
        raise BadTests(CHECKS_NOTHING)
    body = statements or parse(setup).body
    records, prelude = records_in([node for node in body if name_of(node) not in names.under_test])
    future = [line for line in setup.split("\n") if line.startswith("from __future__")]  # these must come first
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
    """Raise `BadTests` unless the tests use something from the program and can run in the sandbox."""
    if not names.under_test:
        raise BadTests("its tests call no function of the program")
    require_runnable(code, names.under_test)


def _with_node_helpers(setup: str, tests: str) -> str:
    """Prepend LeetCode's list and tree helpers to `setup` if the tests use them without defining them.

    rllm's LeetCode rows expect the harness to supply these.
    """
    if not any(name in tests for name in LEETCODE_HELPERS):
        return setup
    undefined = undefined_names(f"{setup}\n{tests}" if setup else tests)
    return LEETCODE + setup if "Solution" in undefined and undefined & LEETCODE_HELPERS else setup


def _defined_in(stub: Sequence[ast.stmt]) -> set[str | None]:
    """Return the names that the statements define or import."""
    aliases = (alias for node in stub if isinstance(node, IMPORTS) for alias in node.names)
    return {*map(name_of, stub), *(alias.asname or alias.name for alias in aliases)}


def _without_usual_imports(statements: Sequence[ast.stmt]) -> list[ast.stmt]:
    """Drop the star imports that the sandbox already supplies through `Suite.usual_imports`."""
    stars = (node for node in statements if isinstance(node, ast.ImportFrom) and node.names[0].name == "*")
    usual = {node for node in stars if node.module in STARRED}
    return [node for node in statements if node not in usual]
