"""The rows of mixed data sets, as `verifiable_reward`, the verl adapter and `check` read them."""

import base64
import json
import pickle
import sys
import zlib

import numpy
import pytest
from support import box, fence

from rewards import RewardsWarning, code_reward, get_json_schema_reward, json_schema_reward, verifiable_reward
from rewards.audit import check
from rewards.verl import compute_score

needs_sandbox = pytest.mark.skipif(sys.platform != "linux", reason="the sandbox needs Linux")


def packed(value):
    return base64.b64encode(zlib.compress(pickle.dumps(value))).decode()


def scores(replies, reward=verifiable_reward, **row):
    return reward(list(replies), **{name: [cell] * len(replies) for name, cell in row.items()})


# Each pair is a right reply and a wrong one.
ADDS = fence("def add(a, b): return a + b"), fence("def add(a, b): return a - b")
ECHOES = fence("print(input())"), fence("print(0)")
SOLVES = tuple(fence(f"class Solution:\n    def add(self, a: Number, b): return a {sign} b") for sign in "+-")
TYPED = tuple(fence(f"def add(a: List[int], b): return {body}") for body in ("a + b", "a"))

NO_COMMA = "[{'instruction_id': ['punctuation:no_comma'], 'kwargs': [None]}]"
ASSERTIONS = json.dumps(["assert add(1, 2) == 3", "assert add(2, 2) == 4"])
STDIN = json.dumps([{"input": "1\n", "output": "1"}, {"input": "5\n", "output": "5"}])
CHECK = "def check(candidate):\n    assert candidate([1], [2]) == [1, 2]\n"
LEETCODE = {
    "import_prefix": "from numbers import Number\n",
    "test_code": "def check(candidate):\n    assert candidate(a=1, b=2) == 3\n",
    "entry_point": "Solution().add",
}
SCHEMA = '{"type": "object", "properties": {"a": {"type": "integer"}}, "required": ["a"]}'

PROGRAMS = {
    "Dolci's assertions": (ADDS, [ASSERTIONS]),
    "Dolci's assertions from pandas": (ADDS, numpy.array([ASSERTIONS], dtype=object)),
    "Dolci's standard input": (ECHOES, [STDIN]),
    "Dolci's standard input as JSON text": (ECHOES, json.dumps([STDIN])),
    "Dolci's packed tests": (ECHOES, [packed(STDIN)]),
    "Dolci's packed tests as JSON text": (ECHOES, json.dumps([packed(STDIN)])),
    "Dolci's packed assertions": (ADDS, [packed(ASSERTIONS)]),
    "a single assertion": (ADDS, ["assert add(1, 2) == 3"]),
    "a single test that starts with a bracket": (ADDS, ["[total] = [add(1, 2)]\nassert total == 3"]),
    "Skywork's LeetCode": (SOLVES, json.dumps(LEETCODE)),
    "Skywork's LeetCode as an object": (SOLVES, LEETCODE),
    "Guru's HumanEval": (TYPED, json.dumps({"functional": f"{CHECK}\ncheck(add)\n"})),
    "a check of the test's own function": (
        (ADDS[0], fence("def add(a, b): return a")),
        {"functional": f"{CHECK}def wrapper(a, b): return add(a, b)\ncheck(wrapper)"},
    ),
    "a Python literal": (ECHOES, repr(json.loads(STDIN))),
}


@needs_sandbox
@pytest.mark.parametrize(("replies", "tests"), PROGRAMS.values(), ids=PROGRAMS)
def test_stored_tests_are_run(replies, tests):
    assert scores(replies, ground_truth=tests) == [1.0, 0.0]
    assert scores(replies, code_reward, reward_model={"ground_truth": tests}) == [1.0, 0.0]
    assert [compute_score("any", reply, tests)["score"] for reply in replies] == [1.0, 0.0]


@needs_sandbox
def test_nemo_gyms_tests_are_run():
    metadata = {"unit_tests": {"inputs": ["1\n", "5\n"], "outputs": ["1", "5"], "fn_name": None}}
    assert scores(ECHOES, verifier_metadata=metadata) == [1.0, 0.0]
    assert compute_score("any", ECHOES[0], None, {"verifier_metadata": metadata})["score"] == 1.0


def test_dolcis_instructions_are_read_everywhere():
    replies = "The sea is very wide.", "The sea is wide, and deep."
    assert scores(replies, ground_truth=[NO_COMMA]) == [1.0, 0.0]
    assert scores(replies, reward_model={"ground_truth": [NO_COMMA]}) == [1.0, 0.0]
    assert [compute_score(["ifeval"], reply, [NO_COMMA])["score"] for reply in replies] == [1.0, 0.0]
    assert check([{"ground_truth": [NO_COMMA], "dataset": ["ifeval"]}], [verifiable_reward]).ok


@pytest.mark.parametrize(
    "row",
    [
        {"expected_answer": "32"},
        {"final_answer": "32"},
        {"answer": "32", "final_answer": "31"},
        {"ground_truth": ["32"], "dataset": ["math"]},
        {"reward_model": {"ground_truth": '["32"]'}},
        {"expected_answer": "32", "responses_create_params": {"tools": [{"name": "python", "parameters": {}}]}},
    ],
    ids=str,
)
def test_a_maths_gold_is_found(row):
    assert scores([box("32"), box("31")], **row) == [1.0, 0.0]


def test_a_word_that_starts_like_packed_tests_is_a_gold():
    assert scores([box("eJabcdefghijk"), box("other")], answer="eJabcdefghijk") == [1.0, 0.0]


def test_a_keyword_named_dataset_need_not_be_a_column():
    assert verifiable_reward([box("32")], solution=["32"], dataset="math", data_source=["a", "b"]) == [1.0]


def test_verls_label_comes_before_an_answer_in_the_details():
    assert compute_score("any", box("31"), "32", {"final_answer": "31"})["score"] == 0.0
    assert compute_score("any", box("32"), None, {"expected_answer": "32"})["score"] == 1.0


UNGRADABLE = {
    "Dolci's chat": (["So the answer is 100."], {"dataset": ["general-quality_ref"]}, "needs a judge"),
    "Dolci's chat in verl": ("100", {"data_source": "general-quality"}, "needs a judge"),
    "packed tests that are cut off": ([packed(STDIN)[:-15]], {}, "packed tests"),
    "packed tests that are no string": (packed([1, 2]), {}, "packed tests"),
    "a helper from a missing stub": (
        {"functional": "def check(candidate):\n    assert candidate(encode('a')) == 'a'\ncheck(decode)"},
        {},
        "stub",
    ),
    "a check that checks nothing": ({"functional": "def check(f):\n    f(1)\ncheck(add)"}, {}, "asserts nothing"),
    "CodeIO": ('"output": 100', {}, "part of a JSON object"),
    "ARC": ([[1, 0], [0, 1]], {}, "list of several"),
    "a zebra puzzle": ({"header": ["House"], "rows": [["1"]]}, {}, "an object"),
    "YAML": (SCHEMA, {"schema_type": "yaml"}, "`schema_type` is 'yaml'"),
    "XML": (SCHEMA, {"schema_type": "xml"}, "`schema_type` is 'xml'"),
    "a schema for a tool call": (SCHEMA, {"schema_type": "json", "response_mode": "tool_call"}, "`response_mode`"),
}


@pytest.mark.parametrize(("gold", "others", "cause"), UNGRADABLE.values(), ids=UNGRADABLE)
def test_a_row_that_cannot_be_graded_is_none_with_its_cause(gold, others, cause):
    with pytest.warns(RewardsWarning, match=cause):
        assert scores([box("100"), '{"a": 1}'], ground_truth=gold, **others) == [None, None]
    assert compute_score(others.get("data_source"), box("100"), gold, others)["reason"].startswith("bad_")
    assert not check([{"ground_truth": gold, **others}], [verifiable_reward]).ok


@pytest.mark.parametrize("schema_type", ["json", "JSON", "", None])
def test_a_row_that_asks_for_json_is_validated(schema_type):
    row = {"schema_str": SCHEMA, "schema_type": schema_type, "response_mode": "text"}
    assert scores(['{"a": 1}', "a: 1"], json_schema_reward, **row) == [1.0, 0.0]


def test_a_fixed_schema_ignores_the_rows_format():
    assert scores(['{"a": 1}', "a: 1"], get_json_schema_reward(SCHEMA), schema_type="yaml") == [1.0, 0.0]
