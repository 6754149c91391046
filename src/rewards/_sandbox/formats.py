"""Read a problem's tests from the columns in which data sets store them."""

import json
import re
from collections.abc import Callable, Iterable, Mapping
from decimal import Decimal
from typing import Any

from .._core.columns import Row, is_null
from . import plain
from .assertions import assertion_suite, check_suite
from .jobs import Suite, Test
from .sources import BadTests

_MENTIONS_TESTS = re.compile('"test_cases"|"inputs"|assert')
_ASSERTION = re.compile(r"(?m)^\s*assert\b")

# What LeetCode, whose problems these are, imports for every solution.
_CALL_PRELUDE = """
import bisect, collections, functools, heapq, itertools, math, random, re, string, sys
from bisect import *
from collections import *
from functools import *
from heapq import *
from itertools import *
from math import ceil, comb, factorial, floor, gcd, inf, isqrt, log, log2, sqrt
from typing import Any, Callable, Dict, Iterable, List, Optional, Set, Tuple, Union
"""


def read_suite(row: Row) -> Suite:
    """The tests in the first of `READERS`' columns that has any. Raises `BadTests`."""
    for column, reader in READERS.items():
        value = _listed(row.get(column))
        if isinstance(value, (str, list, Mapping)) and value and (suite := reader(value, row)).tests:
            return suite
    raise BadTests("it has no tests")


def format_of(column: str, value: Any) -> str | None:
    """Which of `READERS` can read this cell. In a column of another name, only its shape tells."""
    if is_null(value) or column in READERS:
        return None if is_null(value) else column
    if isinstance(value, str):
        if not value.lstrip().startswith(("{", "[")) or not _MENTIONS_TESTS.search(value):
            return "test" if "def check(" in value else None
        try:
            value = _parsed(value)
        except BadTests:
            return None
    if isinstance(value, Mapping):
        keys = {key for key in value if value[key] is not None}
        return (
            "verification_info" if "test_cases" in keys else "input_output" if {"inputs", "outputs"} <= keys else None
        )
    lines = _listed(value)
    return "test_list" if isinstance(lines, list) and any(_ASSERTION.search(str(line)) for line in lines) else None


def language_of(row: Row) -> object:
    try:
        stated = _mapping(row.get("verification_info") or {}).get("language")
    except BadTests:
        stated = None
    return next((name for name in (stated, row.get("language")) if isinstance(name, str) and name), "python")


def _verification_info(value: Any, row: Row) -> Suite:
    tests = []
    for case in map(_mapping, _sequence(_mapping(value).get("test_cases"))):
        if case.get("type") not in (None, "", "stdin_stdout"):
            raise BadTests("a test's `type` is not stdin_stdout")
        tests.append(_stdin_test(case.get("input"), case.get("output")))
    return Suite(tuple(tests))


def _input_output(value: Any, row: Row) -> Suite:
    info = _mapping(value)
    inputs, outputs = _sequence(info.get("inputs")), _sequence(info.get("outputs"))
    if len(inputs) != len(outputs):
        raise BadTests("it has unequal numbers of inputs and outputs")
    if not info.get("fn_name"):
        return Suite(tuple(map(_stdin_test, inputs, outputs)))
    # Outputs are wrapped for a whole problem or not at all. Otherwise 5 would pass for the list [5].
    wrapped = all(isinstance(output, list) and len(output) == 1 for output in outputs)
    if not all(isinstance(args, list) for args in inputs):
        raise BadTests("an input for `fn_name` is not a list of arguments")
    tests = (
        Test(
            "call",
            plain.dumps([*map(_with_integer_keys, args)]),
            plain.dumps([output[0], output] if wrapped else [output]),
        )
        for args, output in zip(inputs, outputs, strict=True)
    )
    return Suite(tuple(tests), (str(info["fn_name"]),), prelude=_CALL_PRELUDE)


def _with_integer_keys(argument: Any) -> Any:
    """JSON made strings of them."""
    if isinstance(argument, dict) and all(re.fullmatch(r"0|-?[1-9][0-9]{0,17}", str(key)) for key in argument):
        return {int(key): value for key, value in argument.items()}
    return argument


def _test_list(value: Any, row: Row) -> Suite:
    imports = "\n".join(map(str, _sequence(row.get("test_imports"))))
    setup = row.get("test_setup_code")
    assertions = [str(line) for line in _sequence(value) if line and str(line).strip()]
    return assertion_suite(assertions, imports, setup if isinstance(setup, str) else "", row.get("entry_point"))


def _check_function(value: Any, row: Row) -> Suite:
    entry_point = row.get("entry_point")
    if not isinstance(value, str) or not isinstance(entry_point, str) or not entry_point.isidentifier():
        raise BadTests("its `test` is not code with an `entry_point`")
    texts = {name: text for name, text in row.items() if isinstance(text, str)}
    # Never the policy's own text, which a file of logged completions also holds.
    columns = [
        text for name, text in texts.items() if not name.startswith(("prompt", "completion", "response", "test"))
    ]
    return check_suite(value, entry_point, texts.get("prompts") or texts.get("prompt", ""), columns)


READERS: dict[str, Callable[[Any, Row], Suite]] = {
    "verification_info": _verification_info,
    "input_output": _input_output,
    "test_list": _test_list,
    "test": _check_function,
}


def _stdin_test(given: Any, expected: Any) -> Test:
    if expected is None:
        raise BadTests("a test has no expected output")
    text = _lines(given).replace("\r\n", "\n")
    return Test("stdin", text if text.endswith("\n") or not text else text + "\n", _lines(expected))


def _lines(value: Any, separator: str = "\n") -> str:
    if isinstance(value := _listed(value), list):
        return separator.join(_lines(item, " ") for item in value)
    return "" if value is None else f"{Decimal(value):f}" if type(value) is int else str(value)


def _listed(value: Any) -> Any:
    is_sequence = isinstance(value, Iterable) and not isinstance(value, (str, bytes, Mapping))
    return list(value) if is_sequence else value


def _parsed(value: Any) -> Any:
    if not isinstance(value, str):
        return _listed(value)
    try:
        return json.loads(value, parse_int=lambda digits: int(Decimal(digits))) if value.strip() else None
    except (ValueError, RecursionError):
        raise BadTests("its tests are not valid JSON") from None


def _mapping(value: Any) -> Row:
    value = _parsed(value) or {}
    if not isinstance(value, Mapping):
        raise BadTests("its tests are not a JSON object")
    return value


def _sequence(value: Any) -> list[Any]:
    value = _parsed(value) or []
    if not isinstance(value, list):
        raise BadTests("its tests are not a list")
    return value
