"""Whatever one completion holds, the other rows of its request get their values."""

import functools
import json
import math

import pytest
from serving import Server
from support import box

from rewards import get_remote_reward, verifiable_reward

pytestmark = pytest.mark.slow


def nested(depth):
    return functools.reduce(lambda inner, _: [inner], range(depth), 1)


def call(**arguments):
    calls = [{"type": "function", "function": {"name": "f", "arguments": arguments}}]
    return [{"role": "assistant", "content": "", "tool_calls": calls}]


def gold(**arguments):
    return json.dumps([{"name": "f", "arguments": arguments}])


@pytest.fixture(scope="module")
def server():
    with Server("--max-body-mb", 1) as running:
        yield running


ODD_VALUES = {f"{depth} deep": nested(depth) for depth in (57, 63, 64, 130, 990, 50_000)} | {
    "long integer": 10**5000,
    "long negative integer": -(10**5000),
    "longest integer that JSON takes": 10**4300 - 1,
    "NaN": math.nan,
    "infinity": math.inf,
    "surrogate": "\ud83d",
    "tuple as key": {(1, 2): 3},
    "set": {10**5000},
}


@pytest.mark.filterwarnings("ignore::rewards.RewardsWarning")
@pytest.mark.parametrize("name", ODD_VALUES)
def test_an_odd_argument_costs_only_its_own_row(server, name):
    odd = ODD_VALUES[name]
    completions = [call(a=1), call(a=odd), call(a=1, b=odd), call(a=2), [{**call(a=odd)[0], "content": box("1")}]]
    values = get_remote_reward(server.url)(completions, solution=[gold(a=1)] * 4 + ["1"])
    assert values == [1, 0, 0, 0, *verifiable_reward(completions[-1:], solution=["1"])]


def test_a_deep_call_that_is_right_scores_1(server):
    completions, golds = [call(a=nested(57)), call(a=nested(58))], [gold(a=nested(57))] * 2
    assert get_remote_reward(server.url)(completions, solution=golds) == [1, 0]


@pytest.mark.parametrize("value", ["[" * 100 + "]" * 100, '{"]":' * 9000 + '"\\"}"' + "}" * 9000, "9" * 5000], ids=len)
def test_another_client_may_send_such_an_argument_as_it_is(server, value):
    body = json.dumps({"completions": [call(a="ODD"), call(a="[" * 200)], "solution": [gold(a="[" * 200)] * 2})
    status, reply = server.ask("/score", body.replace('"ODD"', value).encode())
    assert (status, reply["rewards"]) == (200, [0, 1])


@pytest.mark.filterwarnings("ignore::rewards.RewardsWarning")
def test_a_completion_over_the_size_limit_scores_as_no_answer(server):
    long, too_long, logged = "so " * 250_000 + box("1"), "so " * 400_000 + box("1"), {}
    reward = get_remote_reward(server.url, name="far")
    values = reward([long, too_long, long, box("2"), box("1")], solution=["1"] * 5, log_extra=logged.__setitem__)
    assert values == [1, 0, 1, 0, 1]
    assert logged["far/reason"] == ["correct", "too_large", "correct", "wrong", "correct"]


def test_a_column_over_the_size_limit_is_not_charged_to_the_policy(server):
    with pytest.raises(ValueError, match="--max-body-mb"):
        get_remote_reward(server.url)([box("1")], solution=["1"], prompts=["so " * 400_000])


@pytest.mark.parametrize("text", ["[" * 50_000, box("{" * 5000), box("9" * 5000), "NaN", "\ud83d\0"], ids=len)
def test_the_trainers_routes_score_odd_text_as_wrong(server, text):
    body = {"query": ["Q: " + text, "Q: " + box("1")], "prompts": ["Q: "] * 2, "labels": ["1"] * 2}
    assert server.ask("/openrlhf", body)[1]["rewards"] == [0, 1]
    assert server.ask("/slime", {"response": text, "label": "1"}) == (200, 0)
