"""The formats in which data sets store their tests."""

import json

import numpy as np
import pytest
from support import fence, stdin_tests

from rewards import code_reward, grade_code

STUB = (
    'from typing import List\n\n\ndef twice(x):\n    return 2 * x\n\n\ndef halve(xs: List[int]):\n    """Undo it."""\n'
)
HUMANEVAL = {"test": "def check(candidate):\n    assert candidate([twice(3)]) == [3]\n", "entry_point": "halve"}
HALVE = "def halve(xs: List[int]):\n    return [x // 2 for x in xs]"
UNITTEST = "import unittest\nclass T(unittest.TestCase):\n    def test_a(self): self.assertEqual(f(1), 2)"
HUGE = "1" + "0" * 5000


def apps(inputs, outputs, **more):
    return {"input_output": json.dumps({"inputs": inputs, "outputs": outputs, **more})}


# Each case: a row, a correct program, and a slightly wrong program.
CASES = {
    "open-r1 as JSON": (
        {"verification_info": json.dumps(stdin_tests(("a\r\nb", "b\r\na\r\n")))},
        "a = input(); print(input(), a)",
        "print('b')",
    ),
    "floats": ({"verification_info": stdin_tests(("", "0.333333 7"))}, "print(1 / 3, 7)", "print(0.3333, 7)"),
    "integers are exact": ({"verification_info": stdin_tests(("", "10000000"))}, "print(10**7)", "print(10**7 + 1)"),
    "lines as a list": (
        apps([["1 2", "3"]], [["3", "3"]]),
        "print(sum(map(int, input().split())), input())",
        "print(3)",
    ),
    "fn_name": (
        apps([[1, 2], [2, 2]], [[1, 2], [2]], fn_name="f"),
        "def f(*a): return tuple({*a})",
        "def f(a, b): return [a, b] if a < b else a",
    ),
    "wrapped outputs": (apps([[1], [2]], [[2], [4]], fn_name="f"), "def f(a): return 2 * a", "def f(a): return a + 1"),
    "Solution": (
        apps([[[1, 2]]], [{"1": 0.5}], fn_name="f"),
        "class Solution:\n    def f(self, a: List[int]): return {1: a[0] / a[1]}",
        "class Solution:\n    def f(self, a): return {1: 0.51}",
    ),
    "huge integers": (
        {"input_output": f'{{"inputs": [[{HUGE}]], "outputs": [{HUGE}0], "fn_name": "f"}}'},
        "def f(n): return 10 * n",
        "def f(n): return 10 * n + 1",
    ),
    "HumanEval": ({**HUMANEVAL, "prompt": STUB}, HALVE, "def halve(xs): return xs"),
    "only the body": ({**HUMANEVAL, "prompt": STUB}, "return [x // 2 for x in xs]", "return xs"),
    "an import inside the stub": (
        {**HUMANEVAL, "prompt": STUB + "    import math\n"},
        "return [math.floor(x / 2) for x in xs]",
        "return xs",
    ),
    "stub in a chat": (
        {**HUMANEVAL, "prompt": [{"role": "user", "content": f"Finish it:\n```python\n{STUB}```"}]},
        HALVE,
        "pass",
    ),
    "stub in a column": ({**HUMANEVAL, "prompt": "Write halve.", "starter": STUB}, HALVE, "halve = list"),
    "a stub that cannot run alone": (
        {**HUMANEVAL, "prompt": STUB.replace("from typing import List", "import missing")},
        "def halve(xs): return [x // 2 for x in xs]",
        "def halve(xs): return xs",
    ),
    "integer keys": (apps([[{"1": 5}]], [5], fn_name="f"), "def f(d): return defaultdict(int, d)[1]", "f = len"),
    "test_imports": (
        {"test_list": ["assert math.isclose(area(1), 3.14, rel_tol=0.01)"], "test_imports": ["import math"]},
        "def area(r): return math.pi * r * r",
        "def area(r): return 3",
    ),
    "test_setup_code": ({"test_list": ["assert f(xs) == 3"], "test_setup_code": "xs = [1, 2]"}, "f = sum", "f = len"),
    "a Match": (
        {"test_list": np.array(["assert has_a('bab')", "assert not has_a('b')"])},
        "import re\ndef has_a(s): return re.search('a', s)",
        "import re\ndef has_a(s): return re.match('a', s)",
    ),
    "named like a builtin": (
        {"test_list": ["assert abs(sum(10, 15)) == 6"]},
        "def sum(a, b): return 6",
        "def abs(x): return 6",
    ),
    "mutated arguments": (
        {"test_list": ["xs = [2, 1]\norder(xs)\nassert xs == [1, 2]"]},
        "order = list.sort",
        "order = sorted",
    ),
    "types survive": (
        {"test_list": ["assert f() == ({1: b'a'}, {2}, 1j)"]},
        "def f(): return {1: b'a'}, {2}, 1j",
        "def f(): return [{1: b'a'}, {2}, 1j]",
    ),
    "a generator": (
        {"test_list": ["assert list(f(n=2)) == [0, 1]"]},
        "def f(n): yield from range(n)",
        "def f(n): yield n",
    ),
    "an expected error": (
        {"test_list": ["try:\n    f(0)\n    assert False\nexcept ZeroDivisionError:\n    pass"]},
        "def f(x): return 1 / x",
        "def f(x): raise ValueError",
    ),
    "a test function": ({"test_list": ["def test_a():\n    assert f(1) == 2"]}, "f = lambda x: x + 1", "pass"),
    "a TestCase": (
        {"test_list": [UNITTEST + "\nif __name__ == '__main__':\n    unittest.main()"]},
        "f = lambda x: x + 1",
        "f = abs",
    ),
    "a plain class": (
        {"test_list": ["class TestF:\n    def test_a(self):\n        assert f(1) == 2"]},
        "f = lambda x: x + 1",
        "f = abs",
    ),
    "a guarded test": (
        {"test_list": ["if __name__ == '__main__':\n    assert f(1) == 2"]},
        "f = lambda x: 2",
        "f = abs",
    ),
    "a test that raises": ({"test_list": ["if f(1) != 2: raise ValueError"]}, "f = lambda x: 2", "f = abs"),
    "a helper of the setup's": (
        {"test_list": ["same(f(1), 2)"], "test_setup_code": "def same(a, b):\n    assert a == b"},
        "f = lambda x: 2",
        "f = abs",
    ),
    "a check that also returns": (
        {"test": "def check(c):\n    assert c(0) == 0\n    return c(1) == 2", "entry_point": "f"},
        "f = lambda x: 2 * x",
        "f = abs",
    ),
    "a main guard does not run": (
        {"test_list": ["assert f() == 1"]},
        "def f(): return 1\nif __name__ == '__main__': input()",
        "input()",
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_a_format_pays_the_right_program_only(name):
    row, right, near_miss = CASES[name]
    assert grade_code(fence(right), row).reason == "passed"
    assert grade_code(fence(near_miss), row).reward < 1.0


@pytest.mark.parametrize(
    ("row", "detail"),
    [
        ({"verification_info": stdin_tests()}, "no tests"),
        ({"verification_info": "{broken"}, "not valid JSON"),
        ({"verification_info": {**stdin_tests(("", "1")), "language": "rust"}}, "rust"),
        ({"verification_info": {"test_cases": [{"input": "", "output": "1", "type": "other"}]}}, "type"),
        ({"input_output": ""}, "no tests"),
        (apps(["1", "2"], ["1"]), "unequal"),
        ({"test_list": []}, "no tests"),
        ({"test_list": ["assert f( == 1"]}, "not valid Python"),
        ({"test_list": ["assert f(undefined) == 1"]}, "nothing defines"),
        ({"test_list": ["assert f() == 1"], "test_imports": ["import pandas"]}, "import something"),
        (HUMANEVAL, "stub"),
        ({"test": "def check(candidate):\n    return candidate(1) == 2", "entry_point": "f"}, "asserts nothing"),
        ({"test": "def check(candidate):\n    assert True", "entry_point": "f"}, "asserts nothing"),
        ({"test_list": ["def test_a(tmp_path):\n    assert f(1) == 2"]}, "fixtures"),
        ({"test_list": ["async def test_a():\n    assert f(1) == 2"]}, "event loop"),
        ({"test_list": ["assert f(1) == 2", "f(2) == 3"]}, "asserts nothing"),
        *(
            ({"test_list": [test], "entry_point": "f"}, "asserts nothing")
            for test in (
                "f(1) == 2",
                "print(f(1) == 2)",
                "assert True",
                "assert f",
                "f(1)\nx = 1\nassert x == 1",
                "assert (f(1) == 2, 'a message')",
                "assert f(1) == 2 or True",
                "def never_called():\n    assert f(1) == 2",
                "try:\n    assert f(1) == 2\nexcept Exception:\n    pass",
            )
        ),
        ({**HUMANEVAL, "completion": STUB}, "stub"),
    ],
)
@pytest.mark.parametrize("completion", [fence(STUB), "no code"])
def test_a_fault_of_the_data_gives_none(row, detail, completion):
    verdict = grade_code(completion, row)
    assert (verdict.reward, verdict.reason) == (None, "bad_tests")
    assert detail in verdict.detail


def test_a_line_that_ignores_the_program_earns_no_share():
    verdict = grade_code(fence("f = abs"), {"test_list": ["assert True", "import math", "assert f(1) == 2"]})
    assert (verdict.reward, verdict.total) == (0.0, 1)


@pytest.mark.parametrize(
    "test", ["for x in []:\n    assert f(x)", UNITTEST.replace("(self): ", "(self): self.skipTest('later'); ")]
)
def test_a_test_that_never_reaches_the_program_is_not_passed(test):
    assert grade_code(fence("pass"), {"test_list": [test]}).reward == 0.0


def test_formats_mix_in_one_batch():
    completions = [fence("print(1)"), fence("def f(): return 1")]
    columns = {"verification_info": [stdin_tests(("", "1")), None], "test_list": [None, ["assert f() == 1"]]}
    assert code_reward(completions, **columns) == [1.0, 1.0]


def test_each_row_gets_its_own_stub():
    stubs = [STUB, STUB.replace("2 * x", "4 * x")]
    columns = {name: [value] * 2 for name, value in HUMANEVAL.items()}
    assert code_reward([fence(HALVE)] * 2, starter=stubs, **columns) == [1.0, 0.0]


def test_open_r1s_arguments():
    tests = [stdin_tests(("", "1")), {**stdin_tests(("", "1")), "language": "rust"}]
    assert code_reward([fence("print(1)")] * 2, 1, "local", False, verification_info=tests) == [1.0, None]
    with pytest.raises(ValueError, match="python, rust"):
        code_reward([fence("print(1)")] * 2, enforce_same_language=True, verification_info=tests)
    with pytest.raises(ValueError, match="only provider"):
        code_reward([fence("print(1)")] * 2, provider_type="e2b", verification_info=tests)


def test_a_single_value_is_an_option():
    program, tests = [fence("sum(range(10**7)); print(1)")], [stdin_tests(("", "1"))]
    assert code_reward(program, verification_info=tests, timeout=0.01) == [0.0]
    assert code_reward(program, verification_info=tests, timeout=[0.01]) == [1.0]
