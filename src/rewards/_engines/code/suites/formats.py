"""Read a problem's tests from the columns in which data sets store them."""

import numbers
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from rewards._core.columns import GENERAL, TESTS, Row, is_null

from ..sandbox.jobs import Suite
from . import cases
from .assertions import assertion_suite, check_suite, file_suite
from .sources import BadTests, is_python, undefined_names
from .stored import decoded, is_encoded, is_packed, listed, mapping, sequence, without_outer_list

_OTHER = "tests"
"""The column whose layout is inferred from its shape. Tests from any column not in `LAYOUTS` are put here too."""

_MENTIONS_TESTS = re.compile(r"""["'](?:test_cases|test_code|inputs?|stdin|functional)\\?["']|assert|\A\W*e[AFJN]""")
_ASSERTION = re.compile(r"(?m)^\s*assert\b")
_TEST_CODE = re.compile(r"(?m)^\s*(?:def (?:check|test\w*)\(|assert \w+\()")
_DEFINES_CHECK = re.compile(r"(?m)^def check\(")
_FINAL_CHECK_CALL = re.compile(r"(?m)^check\((\w+)\)\s*\Z")
_PARALLEL_LISTS = (("inputs", "outputs"), ("input", "output"), ("stdin", "stdout"))
_MAX_SECONDS, _MIN_BYTES = 100, 1 << 20


def read_suite(row: Row) -> Suite:
    """Return the tests of the first layout in `LAYOUTS` that can be read from the cells that `tests_in` found.

    Raises `BadTests` with the first layout's fault if none can be read.
    """
    faults = []
    for columns, reader in LAYOUTS.items():
        if cells := [row[name] for name in columns.split() if name in row]:
            try:
                if (suite := reader(cells, row)).tests:
                    return with_the_rows_rules(suite, row)
            except BadTests as fault:
                faults.append(fault)
    raise faults[0] if faults else BadTests("it has no tests")


def tests_in(row: Row, columns: Iterable[str], chosen: str | None) -> dict[str, Any]:
    """Return the row's cells that hold tests, keyed by the column name that identifies their layout.

    Tests from a column of any other name are keyed by `_OTHER`. `chosen` is the column that the user named, if any.
    """
    tests: dict[str, Any] = {}
    for name in columns:
        cell = row.get(name)
        if is_null(cell) or isinstance(cell, numbers.Number):  # Codeforces keeps a count in `generated_tests`
            continue
        # A general column such as `ground_truth` may hold another task's reference, even if the user named it.
        is_only_for_tests = name == chosen and name not in GENERAL
        if name in TESTS:
            tests[name] = cell
        elif _OTHER not in tests and (is_only_for_tests or _looks_like_tests(cell)):
            tests[_OTHER] = cell
    return tests


def _looks_like_tests(cell: Any) -> bool:
    """Return whether a cell holds tests, in a column such as `ground_truth` that may hold any kind of reference."""
    if isinstance(cell, str):
        if is_packed(cell):  # even if it cannot be unpacked, it must not be graded as a maths answer
            return True
        if not is_encoded(cell):
            return bool(_TEST_CODE.search(cell))
        if not _MENTIONS_TESTS.search(cell):  # saves decoding a large cell of another kind
            return False
        try:
            cell = decoded(cell)
        except BadTests:
            return False
    if isinstance(cell, Mapping):
        return _reader_of(cell) is not None
    if (inner := without_outer_list(cell)) is not cell:
        return _looks_like_tests(inner)
    items = listed(cell)
    if not isinstance(items, list) or not items:
        return False
    if isinstance(items[0], Mapping):
        return items[0].get("input") is not None and items[0].get("output") is not None
    return any(_ASSERTION.search(str(item)) for item in items)


def language_of(row: Row) -> object:
    """Return the programming language that the tests or the `language` column state. The default is Python."""
    stated = []
    for cell in (row.get("verification_info"), row.get(_OTHER)):
        if isinstance(cell, Mapping) or (isinstance(cell, str) and "language" in cell and _looks_like_tests(cell)):
            info = decoded(cell)
            if isinstance(info, Mapping):
                stated.append(info.get("language"))
    return next((name for name in (*stated, row.get("language")) if isinstance(name, str) and name), "python")


def with_the_rows_rules(suite: Suite, row: Row) -> Suite:
    """Return the suite with the row's time and memory limits, output checker and file I/O setting.

    Raises `BadTests` if the problem is interactive, its checker is not Python, or no test expects any output.
    """
    judge = row.get("generated_checker")
    judge = judge if isinstance(judge, str) and judge.strip() else ""
    if judge and not is_python(judge):
        raise BadTests("its `generated_checker` is not valid Python")
    if not is_null(row.get("interaction_format")):
        raise BadTests("it is interactive, and has no program to talk to")
    if not judge and all(test.kind == "stdin" and not test.expected.strip() for test in suite.tests):
        raise BadTests("none of its tests expects any output")
    time = row.get("time_limit")
    if isinstance(time, Mapping):
        time = (time.get("seconds") or 0) + (time.get("nanos") or 0) / 1e9
    seconds = positive(time)
    memory = positive(row.get("memory_limit_bytes")) or positive(row.get("memory_limit"))
    if memory and memory < _MIN_BYTES:  # too small for bytes, so it is in megabytes, as in Codeforces
        memory *= 2**20
    return suite._replace(
        judge=judge,
        uses_files=row.get("input_mode") == "file" or not is_null(row.get("input_file")),
        seconds=seconds if seconds and seconds <= _MAX_SECONDS else None,
        memory_bytes=int(memory) if memory else None,
    )


def positive(value: Any) -> float | None:
    """Return the value as a float if it is a positive, finite number, and otherwise `None`."""
    return float(value) if isinstance(value, numbers.Real) and 0 < float(value) < float("inf") else None


def _by_shape(cell: Any, row: Row) -> Suite:
    """Read a cell whose shape tells its layout: test code, one object, a list of assertions or a list of cases."""
    if isinstance(cell, str) and not is_encoded(cell):
        return _code(cell, row)
    if isinstance(cell := decoded(cell), Mapping):
        if reader := _reader_of(cell):
            return reader(row)
        raise BadTests("its tests are an object with no keys that we know")
    items = sequence(without_outer_list(cell))
    if all(isinstance(item, str) and not item.lstrip().startswith("{") for item in items if item is not None):
        return _assertions(items, row)
    return cases.of_objects(items, row)


def _reader_of(info: Row) -> Callable[[Row], Suite] | None:
    """Return the reader for tests stored as one object, chosen by its keys, or `None` if no key is known."""
    if info.get("test_cases") is not None:
        return lambda row: _by_shape(sequence(info["test_cases"]), row)
    if not is_null(info.get("assert_case")):
        return lambda row: _assertions(sequence(info["assert_case"]), row)
    if isinstance(info.get("functional"), str):
        return lambda row: _code(info["functional"], row)
    if isinstance(info.get("test_code"), str):  # Skywork-OR1's LeetCode rows
        problem = {"entry_point": info.get("entry_point"), "prompts": info.get("import_prefix")}
        return lambda row: _code(info["test_code"], problem)
    for given, expected in _PARALLEL_LISTS:
        if isinstance(listed(info.get(given)), list) and info.get(expected) is not None:
            return lambda row: cases.of_lists(info[given], info[expected], info.get("fn_name"))
    return None


def _assertions(lines: list[Any], row: Row) -> Suite:
    """Read a list of assertions, with the row's `test_imports` and `test_setup_code`."""
    imports = "\n".join(map(str, sequence(row.get("test_imports"))))
    setup = row.get("test_setup_code")
    assertions = [str(line) for line in lines if line and str(line).strip()]
    return assertion_suite(assertions, imports, setup if isinstance(setup, str) else "", _entry_point(row))


def _code(code: str, row: Row) -> Suite:
    """Read tests that are one piece of Python code: a `check(candidate)` function, a test file or a script."""
    entry_point = _entry_point(row)
    if entry_point and _DEFINES_CHECK.search(code):
        texts = [
            text for name, text in row.items() if isinstance(text, str) and not name.startswith(("test", "prompts"))
        ]
        return check_suite(code, entry_point, row.get("prompts") or "", texts)
    call = _FINAL_CHECK_CALL.search(code)
    if call and _DEFINES_CHECK.search(code) and call[1] in undefined_names(code):
        # Guru's HumanEval rows name the function only here. The usual imports stand in for those of the missing stub.
        return check_suite(code[: call.start()], call[1], "", [])._replace(usual_imports=True)
    return file_suite(code, entry_point, _declared(row))


def _entry_point(row: Row) -> str:
    name = row.get("entry_point")
    return name.strip() if isinstance(name, str) else ""


def _declared(row: Row) -> set[str]:
    """Return the functions under test according to KodCode's `test_info` or MBPP's `test_list`."""
    try:
        names = {mapping(item).get("function_name") for item in sequence(row.get("test_info"))}
        names.update(_assertions(sequence(row.get("test_list")), row).functions)
    except BadTests:
        return set()
    return {name for name in names if isinstance(name, str)}


def _one_cell(cells: list[Any], row: Row) -> Suite:
    return _by_shape(cells[0], row)


def _with_usual_imports(cells: list[Any], row: Row) -> Suite:
    """Read the tests, and import common modules for the program as their harness does, unless the tests are code."""
    suite = _by_shape(cells[0], row)
    return suite if suite.tests and suite.tests[0].kind == "code" else suite._replace(usual_imports=True)


def _apps(cells: list[Any], row: Row) -> Suite:
    """Read APPS's `input_output` object. LeetCodeDataset has a list under the same name, which is refused."""
    return _with_usual_imports([mapping(cells[0])], row)


def _livecodebench(cells: list[Any], row: Row) -> Suite:
    """Join LiveCodeBench's public and private tests."""
    return _with_usual_imports([[case for cell in cells for case in sequence(cell)]], row)


def _code_contests(cells: list[Any], row: Row) -> Suite:
    """Join CodeContests' public, private and generated tests."""
    return Suite(tuple(test for cell in cells for test in _by_shape(cell, row).tests))


LAYOUTS: dict[str, Callable[[list[Any], Row], Suite]] = {
    "verification_info": _one_cell,
    "input_output": _apps,
    "official_tests": _one_cell,
    "public_test_cases private_test_cases": _livecodebench,
    "public_tests private_tests generated_tests": _code_contests,
    "test": _one_cell,
    "test_code": _one_cell,
    "test_list": _one_cell,
    "test_cases": _one_cell,
    "verifier_metadata.unit_tests": _with_usual_imports,
    _OTHER: _with_usual_imports,
}
"""The reader for each group of columns, in order of preference.

A full set of tests comes before a smaller set in the same row, as MBPP+'s `test` comes before its `test_list`.
"""
