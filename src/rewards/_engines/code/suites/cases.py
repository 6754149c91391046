"""Read tests that are data: a standard input or a function's arguments, and the expected output."""

import re
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from rewards._core.columns import Row

from ..sandbox import plain
from ..sandbox.jobs import Suite, Test
from .sources import BadTests
from .stored import from_json, listed, mapping, sequence

_STDIN_TYPES, _CALL_TYPES = (None, "", "stdin", "stdin_stdout"), ("functional", "function_call")


def of_lists(inputs: Any, outputs: Any, function: object = None) -> Suite:
    """Build a suite from parallel lists, as in APPS. With a `function`, each input holds the arguments of a call."""
    inputs, outputs = sequence(inputs), sequence(outputs)
    if len(inputs) != len(outputs):
        raise BadTests("it has unequal numbers of inputs and outputs")
    if function:
        return Suite(_calls(inputs, outputs), (str(function),), usual_imports=True)
    return Suite(tuple(map(stdin_test, inputs, outputs)))


def of_objects(items: Sequence[Any], row: Row) -> Suite:
    """Build a suite from one `{input, output}` object for each test, as in open-r1, LiveCodeBench and Codeforces."""
    cases = list(map(mapping, items))
    types = [case.get("type") or case.get("testtype") for case in cases]
    if not all(kind in _STDIN_TYPES or kind in _CALL_TYPES for kind in types):
        raise BadTests("a test's `type` is neither standard input nor a call")
    names = {case.get("fn_name") or _function_in(case.get("metadata")) for case in cases} - {None, ""}
    function = next(iter(names), None) or _function_in(row.get("metadata"))
    if len(names) > 1 or (not function and any(kind in _CALL_TYPES for kind in types)):
        raise BadTests("its tests call a function, and do not name exactly one")
    if all(kind == "stdin_stdout" for kind in types):
        function = None
    return of_lists([case.get("input") for case in cases], [case.get("output") for case in cases], function)


def stdin_test(given: Any, expected: Any) -> Test:
    """Build a standard-input test. The input gets Unix line endings and a final newline."""
    if expected is None:
        raise BadTests("a test has no expected output")
    text = _lines(given).replace("\r\n", "\n")
    return Test("stdin", text if text.endswith("\n") or not text else text + "\n", _lines(expected))


def _function_in(metadata: Any) -> Any:
    """Return the name of the function under test from LiveCodeBench's `metadata`, or `None`."""
    try:
        return mapping(metadata).get("func_name")
    except BadTests:  # in other data sets, `metadata` may hold anything
        return None


def _calls(inputs: list[Any], outputs: list[Any]) -> tuple[Test, ...]:
    """Build one test for each function call. A test holds the arguments and a list of the accepted results."""
    if all(isinstance(text, str) for text in inputs):  # LiveCodeBench has one line of JSON for each argument
        inputs = [[from_json(line) for line in text.split("\n") if line.strip()] for text in inputs]
        right = [[from_json(output) if isinstance(output, str) else output] for output in outputs]
    else:
        inputs, outputs = list(map(listed, inputs)), list(map(listed, outputs))
        if not all(isinstance(arguments, list) for arguments in inputs):
            raise BadTests("an input for `fn_name` is not a list of arguments")
        # Some problems wrap every output in a list of one. An output is unwrapped only if all of them are
        # such lists. Otherwise a program that returns 5 would pass a test that expects [5].
        wrapped = all(isinstance(output, list) and len(output) == 1 for output in outputs)
        right = [[output[0], output] if wrapped else [output] for output in outputs]
        inputs = [list(map(_with_integer_keys, arguments)) for arguments in inputs]
    return tuple(Test("call", *map(plain.dumps, pair)) for pair in zip(inputs, right, strict=True))


def _with_integer_keys(argument: Any) -> Any:
    """Restore the integer keys of a dict, which JSON stores as strings."""
    if isinstance(argument, dict) and all(re.fullmatch(r"0|-?[1-9][0-9]{0,17}", str(key)) for key in argument):
        return {int(key): value for key, value in argument.items()}
    return argument


def _lines(value: Any, separator: str = "\n") -> str:
    """Convert an input or output to text. A list holds lines, and a list inside it holds the words of one line."""
    if isinstance(value, str):
        return value
    if isinstance(value := listed(value), list):
        return separator.join(_lines(item, " ") for item in value)
    if type(value) is int:
        return f"{Decimal(value):f}"  # `str` refuses a very long integer
    return "" if value is None else str(value)
