"""Reading tests from each data set's own columns, and what `check` reports about a row."""

import base64
import json
import os
import pickle
import zlib

import pyarrow
import pytest
from support import CASES, fence

import rewards
from rewards import code_reward, grade_code, verifiable_reward
from rewards._engines.code.sandbox import runner
from rewards._engines.code.sandbox.outputs import same_output
from rewards._engines.code.suites import formats, stored
from rewards._reading.fences import committed_program, fence_opened_by
from rewards.audit import check

SHARED = [json.loads(line) for line in (CASES / "code.jsonl").read_text(encoding="utf-8").splitlines()]


@pytest.mark.slow
@pytest.mark.parametrize("case", SHARED, ids=lambda case: case["kind"])
def test_a_stored_case(case):
    columns = {name: [value] for name, value in case["columns"].items()}
    assert getattr(rewards, case["reward"])([case["completion"]], prompts=[case.get("prompt")], **columns) == [
        case["expected"]
    ]


def packed(value):
    return base64.b64encode(zlib.compress(pickle.dumps(value))).decode()


def lcb(given, output, kind="stdin"):
    return json.dumps([{"input": given, "output": output, "testtype": kind}])


# Each wrong program passes only the first test.
READS = "print(sum(map(int, input().split())))", "print(3)"
ADDS = "def add(a, b): return a + b", "def add(a, b): return 3"
SOLVES = tuple(f"class Solution:\n    def add(self, a: int, b: Optional[int]): return {x}" for x in ("a + b", 3))
MIRRORS = tuple(
    f"class Solution:\n    def flip(self, root: TreeNode): return root and TreeNode(root.val, {children})"
    for children in ("self.flip(root.right), self.flip(root.left)", "root.left, root.right")
)
PAIRS = [{"input": "1 2\n", "output": "3\n"}, {"input": "2 2\n", "output": "4\n"}]
APPS = {"inputs": ["1 2", "2 2"], "outputs": ["3", "4"]}
CALLS = [{"type": "function_call", "fn_name": "add", "input": [n, 2], "output": [n + 2]} for n in (1, 2)]
CHECK = "def check(candidate):\n    assert candidate(a = 1, b = 2) == 3\n    assert candidate(a = 2, b = 2) == 4\n"
TREES = """
def check(candidate):
    assert is_same_tree(candidate(root = tree_node([1,2,None,3])), tree_node([1,None,2,None,3]))
"""
LAYOUTS = {
    "CodeContests": (
        {
            "public_tests": {"input": ["1 2"], "output": ["3"]},
            "private_tests": {"input": [], "output": []},
            "generated_tests": {"input": ["2 2"], "output": ["4"]},
            "time_limit": None,
            "memory_limit_bytes": 0,
        },
        READS,
    ),
    "Codeforces": ({"official_tests": PAIRS, "generated_tests": 12, "time_limit": "2 seconds"}, READS),
    "LiveCodeBench": ({"public_test_cases": lcb("1 2", "3"), "private_test_cases": packed(lcb("2 2", "4"))}, READS),
    "LiveCodeBench's calls": (
        {
            "public_test_cases": lcb("1\n2", "3", "functional"),
            "private_test_cases": lcb('"a"\n"b"', '"ab"', "functional"),
            "metadata": '{"func_name": "add"}',
        },
        SOLVES,
    ),
    "DeepCoder's TACO": ({"tests": json.dumps(APPS)}, READS),
    "DeepCoder's Codeforces": ({"tests": json.dumps(PAIRS)}, READS),
    "DeepCoder's calls": ({"tests": json.dumps(CALLS)}, ADDS),
    "rllm's LeetCode": ({"ground_truth": json.dumps({"functional": CHECK + "check(Solution().add)"})}, SOLVES),
    "rllm's trees": ({"tests": {"functional": TREES + "check(Solution().flip)"}}, MIRRORS),
    "PrimeIntellect": ({"verification_info": repr({"language": "python", "test_cases": CALLS})}, ADDS),
    "verl": ({"reward_model": {"style": "rule", "ground_truth": json.dumps(APPS)}}, READS),
    "verl's calls": ({"ground_truth": {"inputs": ["1\n2", "2\n2"], "outputs": ["3", "4"], "fn_name": "add"}}, ADDS),
    "verl's assertions": ({"ground_truth": {"assert_case": ["assert add(1, 2) == 3", "assert add(2, 2) == 4"]}}, ADDS),
    "KodCode": ({"test_code": "def test_a(): assert add(1, 2) == 3\ndef test_b(): assert add(2, 2) == 4"}, ADDS),
    "KodCode's judge": ({"test": repr({"stdin": APPS["inputs"], "stdout": APPS["outputs"]})}, READS),
    "LeetCodeDataset": (
        {
            "prompt": "from math import *\nfrom typing import *",
            "entry_point": "Solution().add",
            "input_output": [{"input": "a = 1, b = 2", "output": "3"}],
            "test": CHECK,
        },
        (SOLVES[0] + " + pow(2, 1, 2)", SOLVES[1]),
    ),
    "LeetCodeDataset without its prompt": ({"entry_point": "Solution().flip", "test": TREES}, MIRRORS),
    "AceCode": ({"test_cases": ["assert add(1, 2) == 3", "assert add(2, 2) == 4"]}, ADDS),
    "MBPP+, named like a built-in": (
        {"test_list": ["assert sum(1, 2) == 3"], "test": "for n in (1, 2):\n    assert sum(n, 2) == n + 2"},
        tuple(program.replace("add", "sum") for program in ADDS),
    ),
    "beside a broken column": ({"verification_info": "{broken", "tests": PAIRS}, READS),
    "the usual imports": (
        {"input_output": APPS},
        ("print(int(np.sum(SortedList(map(int, stdin.read().split())))) + bisect([], bisect_left([], 1)))", "print(3)"),
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", LAYOUTS)
@pytest.mark.parametrize("library", ["pyarrow", "pandas"])
def test_a_layout_is_read_from_its_own_columns(name, library):
    pytest.importorskip(library)
    row, programs = LAYOUTS[name]
    completions = list(map(fence, programs))
    table = pyarrow.Table.from_pylist([row] * 2)
    columns = table.to_pydict() if library == "pyarrow" else dict(table.to_pandas().items())
    assert rewards.binary_code_reward(completions, **columns) == [1.0, 0.0]
    right, wrong = verifiable_reward(completions, **columns)
    assert right == 1.0 > wrong


@pytest.mark.slow
@pytest.mark.parametrize("name", ["DeepCoder's TACO", "DeepCoder's calls", "KodCode", "AceCode"])
def test_column_names_another(name):
    row, programs = LAYOUTS[name]
    assert code_reward(list(map(fence, programs)), hidden=[*row.values()] * 2, column="hidden") == [1.0, 0.5]


def test_a_row_of_maths_among_verls_is_not_its_business():
    verdict = grade_code(fence("print(4)"), {"reward_model": {"ground_truth": "4"}})
    assert (verdict.reward, verdict.reason) == (None, "not_applicable")


def test_packed_tests_are_never_unpickled_and_are_bounded(tmp_path, monkeypatch):
    class Canary:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "canary"),)

    def fault(private):
        return grade_code("", {"public_test_cases": lcb("1", "1"), "private_test_cases": private}).detail

    assert "pickle of one string" in fault(packed(Canary()))
    assert not (tmp_path / "canary").exists()
    monkeypatch.setattr(stored, "MAX_UNPACKED_BYTES", 1 << 20)
    assert "larger than 1 MB" in fault(packed(lcb("1" * (1 << 20), "1")))


def test_rows_that_share_tests_read_them_once(monkeypatch):
    read = []
    monkeypatch.setattr(formats, "read_suite", lambda row, real=formats.read_suite: read.append(row) or real(row))
    tests = [{"inputs": ["once"], "outputs": [str(n % 2)]} for n in range(6)]
    assert code_reward([""] * 6, input_output=tests, index=list(range(6))) == [0.0] * 6
    assert code_reward([""], input_output=tests[:1]) == [0.0]
    assert len(read) == 2


@pytest.mark.parametrize(
    ("expected", "right", "wrong"),
    [
        ("YES no", "yes NO", "y n"),
        ("Alice", "Alice", "alice"),
        ("20", "20.00", "20.000001"),
        ("007", "007", "7"),
        ("10000000000000001", "10000000000000001.0", "10000000000000000.0"),
        ("1234567.89", "1234567.8900001", "1234567.88"),
        ("1234567.123456789", "1234567.2", "1234569"),
    ],
)
def test_when_outputs_agree(expected, right, wrong):
    assert [same_output(text.encode(), expected.encode(), 1e-6) for text in (right, wrong)] == [True, False]


@pytest.mark.slow
def test_a_rows_limits_apply_unless_the_user_set_others():
    row = {"public_tests": {"input": [""], "output": ["1"]}}
    slow, large = fence("sum(range(10**7)); print(1)"), fence("x = bytearray(99 << 20); print(1)")
    hasty, small = row | {"time_limit": {"seconds": 0, "nanos": 10**7}}, row | {"memory_limit_bytes": 64_000_000}
    assert [grade_code(slow, hasty, **options).reason for options in ({}, {"timeout": 9})] == ["timeout", "passed"]
    assert [grade_code(large, small, **options).reward for options in ({}, {"memory_mb": 256})] == [0.0, 1.0]


@pytest.mark.slow
@pytest.mark.parametrize("num_parallel", [1, 2])
@pytest.mark.parametrize(("stalls", "passed"), [("True", 0), ("n in (0, 9)", 8), ("n in (5, 30)", 29), ("n == 5", 39)])
def test_after_the_second_timeout_the_rest_fail_unrun(stalls, passed, num_parallel, monkeypatch):
    replies = []
    real = runner.pool.map
    monkeypatch.setattr(runner.pool, "map", lambda *args: replies.append(real(*args)) or replies[-1])
    row = {"input_output": {"inputs": list(map(str, range(40))), "outputs": list(map(str, range(40)))}}
    program = fence(f"n = int(input())  # {num_parallel}\nwhile {stalls}: pass\nprint(n)")
    assert grade_code(program, row, timeout=0.2, num_parallel=num_parallel).passed == passed
    assert sum(result[0] == "timeout" for parts in replies for part in parts for result in part) <= 2


DRAFT = "def f(x):\n    return x\n"


@pytest.mark.parametrize(
    ("later", "replaces"),
    [
        ("assert f(1) == 1", False),
        ("from solution import f\ndef test_f():\n    assert f(1) == 1", False),
        ("def main():\n    print(f(1))\nmain()", False),
        ("def f(x):\n    return f(x - 1)", True),
        ("f = abs\nprint(f(1))", True),
        ("from math import fabs as f\nprint(f(1))", True),
        ("print(1)", True),
    ],
)
def test_only_a_fence_that_uses_the_program_leaves_it_standing(later, replaces):
    text = f"```python\n{DRAFT}```\nThen:\n```python\n{later}\n```"
    assert committed_program(text, "python") == (later + "\n" if replaces else DRAFT)


def test_a_fence_without_a_label_counts_only_if_none_has_one():
    assert committed_program(f"```\n{DRAFT}```\nIt prints:\n```\n16\n```", "python") == DRAFT
    assert committed_program(f"```python\n{DRAFT}```\n```\nprint(2)\n```", "python") == DRAFT


@pytest.mark.parametrize(
    ("prompt", "program"),
    [
        ("Go on:\n```python\nimport os\n", "import os\nx = 1\n"),
        ([{"role": "user", "content": "Go."}, {"role": "assistant", "content": "```python"}], "x = 1\n"),
        ([{"role": "user", "content": "Start with\n```python\n"}], None),
        ("Given\n```python\nimport os\n```\n", None),
        ("Given\n```python\nimport os```\n", None),
        ("Put it in ```python and ``` marks.\n", None),
    ],
)
def test_a_fence_that_the_prompt_opened(prompt, program):
    assert committed_program("x = 1\n```\nDone.", "python", fence_opened_by(prompt)) == program


def test_closing_the_prompts_fence_is_no_program():
    assert committed_program("```", "python", fence_opened_by(f"Fix it:\n```python\n{DRAFT}")) is None


def test_a_reply_may_open_the_fence_again():
    assert committed_program(f"Here: ```python\n{DRAFT}```", "python", fence_opened_by("Go:\n```python\n")) == DRAFT


ASSERTS = LAYOUTS["AceCode"][0]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("row", "fault"),
    [
        ({"input_output": APPS, "solutions": json.dumps([READS[1], READS[0]])}, None),
        ({"input_output": APPS, "solutions": json.dumps([READS[1]])}, "its own solution fails: test 2"),
        ({"official_tests": PAIRS, "solutions": {"language": [1, 3], "solution": ["print(1)", READS[0]]}}, None),
        ({"tests": PAIRS, "gold_standard_solution": fence(READS[1])}, "its own solution fails"),
        ({"tests": PAIRS, "solution": "Add the numbers (both of them)."}, None),
        ({"tests": PAIRS[:1]}, "prints a constant"),
        ({"tests": PAIRS[:1], "language": "cpp"}, "prints a constant"),
        ({"tests": CALLS[:1]}, "returns a constant"),
        ({**ASSERTS, "code": ADDS[0]}, None),
        ({**ASSERTS, "code": ADDS[1]}, "its own solution fails"),
        (
            {
                "test": CHECK,
                "entry_point": "add",
                "prompt": "def add(a, b):\n    ''",
                "canonical_solution": "    return 3",
            },
            "own",
        ),
        ({"test_list": ["assert Solution().f(1) == [2]", "assert Solution().f(2) == [2]"]}, "returns a constant"),
        ({"test": "from solution import f, g\ndef test_same(): assert f(1) == g(1)"}, "does nothing"),
    ],
)
def test_check_tries_a_rows_tests(row, fault):
    report = check([row])
    assert [fault in found.fault for found in report.row_faults] == [True] * bool(fault)
    assert report.ok == (fault is None)
    assert report.lax_rows == bool(fault and "own" not in fault)
