"""What `tool_call_reward` pays, for each data set's golds."""

import json
import random
from fractions import Fraction

import numpy
import pytest

from rewards import Batch, get_tool_call_reward, tool_call_reward, verifiable_reward
from rewards.audit import check, probe

ADD = {"name": "add", "arguments": {"a": 1}}
AS_TEXT = {"name": "add", "arguments": '{"a": 1}'}
MESSAGE = {"role": "assistant", "content": None, "tool_calls": [{"id": "7", "type": "function", "function": AS_TEXT}]}


def tool(name="add", required=(), **properties):
    return {"name": name, "parameters": {"type": "dict", "properties": properties, "required": list(required)}}


def verdict(completion, partial=False, **row):
    return get_tool_call_reward(partial).score(Batch([completion], **{name: [cell] for name, cell in row.items()}))[0]


def paid(completions, reward=tool_call_reward, **row):
    return reward(completions, **{name: [cell] * len(completions) for name, cell in row.items()})


def untyped(value):
    return f"<function=add>\n<parameter=a>\n{value}\n</parameter>\n</function>"


@pytest.mark.parametrize("reward", [tool_call_reward, verifiable_reward])
@pytest.mark.parametrize(
    "row",
    [
        {"ground_truth": [{"add": {"a": [1], "b": ["", 0]}}], "function": [tool()]},
        {"ground_truth": [{"add": {"a": [1], "r": None}, "area": None}]},
        {"answers": json.dumps([ADD]), "tools": json.dumps([{"name": "add", "parameters": {"a": {"type": "int"}}}])},
        {"answers": numpy.array([{"name": "add", "arguments": {"a": 1.0, "of_another_row": None}}])},
        {"expected_answers": [ADD]},
        {"expected_action": {"type": "function_call", **AS_TEXT}},
        {"expected_action": {"type": "function_call_batch", "calls": [AS_TEXT], "name": None}},
        {"solution": MESSAGE},
        {"solution": [MESSAGE], "answers": []},
        {"answer": MESSAGE["tool_calls"]},
        {"answer": str([ADD])},
        {"answer": "[add(a=1)]"},
        {"answer": "add(a=1)", "tools": [{"type": "function", "function": tool()}]},
        {"reward_model": {"ground_truth": f"<think> So. </think>\n<tool_call>\n{json.dumps(ADD)}\n</tool_call>"}},
    ],
)
def test_each_layout_of_gold_goes_in_as_it_is(reward, row):
    assert paid(["[add(a=1)]", "[add(a=2)]", "[add()]", "No."], reward, **row) == [1, 0, 0, 0]
    assert check([row], [reward]).kinds == {"tool calls": 1}


@pytest.mark.parametrize("reward", [tool_call_reward, verifiable_reward])
@pytest.mark.parametrize(
    "row",
    [
        {"ground_truth": [], "function": [tool()]},
        {"answers": "[]", "tools": json.dumps([tool()])},
        {"solution": [], "tools": [tool()]},
        {"expected_action": {"type": "message", "content": "Which number?"}},
        {"reward_model": {"ground_truth": "<think> So. </think>\n<response> Which number? </response>"}},
    ],
)
def test_where_the_gold_is_no_call_only_words_are_paid(reward, row):
    lazy = ["", " . ", "1", "<response></response>", "```\n```", "<think>No.</think>", "<|im_end|>", "[add(a=1)]"]
    assert paid(["Which number?", *lazy], reward, **row) == [1] + [0] * len(lazy)


def test_holding_back_takes_a_sentence_or_a_mark_for_no_calls():
    said = ["Hello!", "哪个城市？", "which number do you mean", "It is 42", "[]", "None", "[None]"]
    junk = ["asdf", "Asdf", "asdf.", "asdf qwer", "1 2 3", "No no no.", "I will not call it. " * 50]
    assert paid(said + junk, answers=[], tools=[tool()]) == [1] * len(said) + [0] * len(junk)


def test_a_call_in_prose_is_not_holding_back():
    words = ["Try plot(x=1) yourself.", "I cannot find P(X=1)"]
    calls = ["Use add(a=1).", 'So add{"a": 1}, then.', "Sure!\nsub(a=1)", 'Sure: sub {"a": 1}']
    assert paid(words + calls, answers=[], tools=[tool()]) == [1, 1, 0, 0, 0, 0]


@pytest.mark.parametrize(
    "row",
    [
        {"solution": "P(X=1)", "function": "x^2"},
        {"solution": "[P(X=1)]"},
        {"solution": "4", "answers": [], "tools": [tool()]},
        {"solution": "4", "answers": "[]", "tools": [tool()]},
        {"solution": f"<tool_call>{json.dumps(ADD)}</tool_call> So \\boxed{{4}}"},
        {"solution": f"<tool_call>{json.dumps(ADD)}</tool_call> The answer is 4."},
        {"solution": "<response>\\boxed{4}</response>"},
        {"solution": ["1", "2"]},
        {"solution": Fraction(1, 2)},
        {"solution": [10**5000], "answers": None},
        {"answer": {"target": ["Oslo"]}},
    ],
)
def test_another_familys_gold_is_not_taken_for_calls(row):
    assert not get_tool_call_reward().recognises(row)
    assert verdict("[add(a=1)]", **row).reason == "not_applicable"


def test_an_empty_list_with_no_tools_beside_it_may_be_lost_data():
    assert paid(["No."], verifiable_reward, ground_truth=[]) == [None]
    assert paid(["No."], ground_truth=None, tools=[tool()]) == [None]


@pytest.mark.parametrize("reward", ["tool_call", "verifiable"])
@pytest.mark.parametrize(
    ("row", "fault"),
    [
        ({"answers": [{"name": "add", "arguments": '{"a": '}]}, "broken call"),
        ({"answers": '[{"name": "add", "arguments": {'}, "broken call"),
        ({"solution": '<tool_call>{"name": "add"'}, "broken call"),
        ({"answers": [{"arguments": {"a": 1}}]}, "needs a name"),
        ({"expected_action": "add them"}, "not a list of calls"),
        ({"ground_truth": [{"add": {"a": []}}]}, "allows no value"),
        ({"answers": [ADD], "tools": "add, neg"}, "its tools"),
    ],
)
def test_a_bad_reference_gives_none_and_check_names_it(reward, row, fault):
    assert (verdict("[add(a=1)]", **row).reward, verdict("", **row).reason) == (None, "bad_gold")
    assert fault in check([row], [reward]).row_faults[0].fault


@pytest.mark.parametrize(
    ("text", "reason", "share"),
    [
        ("[add(a=2), add(a=1)]", "correct", 1),
        ("[add(a=1)]", "missing_call", 1 / 2),
        ("[add(a=1), add(a=2), add(a=2)]", "surplus_call", 2 / 3),
        ("[add(a=1), add(a=1)]", "wrong_arguments", 1 / 3),
        ("[add(a=1), add(a=2, b=0)]", "wrong_arguments", 1 / 3),
        ("[add(a=1), sub(a=2)]", "wrong_name", 1 / 3),
        ("[add(a=3)]", "wrong_arguments", 0),
        ("<function=add>{'a': 1}", "broken_call", 0),
        ("It is 3.", "no_call", 0),
        ("add(a=1)\n" * 300, "too_large", 0),
        ("[add(a=1), add(a=2)" + " " * 200_000 + "]", "too_large", 0),
    ],
    ids=lambda value: str(value)[:40],
)
def test_reasons_and_shares(text, reason, share):
    whole, part = (verdict(text, partial, answers="[add(a=1), add(a=2)]") for partial in (False, True))
    assert (whole.reward, whole.reason, part.reward) == (share == 1, reason, share)


def test_guessing_more_earns_no_more_on_average():
    golds = [f"[add(a={a})]" for a in range(4)]
    for count in range(1, 5):
        guesses = "\n".join(f"add(a={a})" for a in range(count))
        assert sum(tool_call_reward([guesses] * 4, answers=golds, partial=True)) == pytest.approx(1)
    assert probe([get_tool_call_reward(partial=True)]).ok


def test_a_pairing_is_found_where_the_first_fit_would_block_it():
    gold = [{"add": {"a": [1, 2]}}, {"add": {"a": [1]}}]
    assert paid(["[add(a=1), add(a=2)]", "[add(a=2), add(a=2)]"], ground_truth=gold) == [1, 0]


def test_an_underscore_stands_for_a_dot_unless_another_tool_has_that_name():
    gold = [{"name": "geo.area", "arguments": {}}]
    assert paid(["[geo_area()]", "[geoarea()]"], answers=gold) == [1, 0]
    assert paid(["[geo.area()]", "[geo_area()]"], answers=gold, tools=[tool("geo.area"), tool("geo_area")]) == [1, 0]


def test_a_surplus_argument_may_only_spell_out_its_default():
    tools = [tool(a={"default": 5}, b={"default": 0}, c={})]
    texts = ["add(a=1, b=0)", "add(a=1, b=2)", "add(a=1, b=False)", "add(a=1, c=None)", "add(a=5)", "add()"]
    assert paid(texts, answers=[ADD], tools=tools) == [1, 0, 0, 0, 0, 0]


@pytest.mark.parametrize(
    ("value", "right", "wrong"),
    [
        (1, "1.0", ["True", "'1'", "[1]", "1.0000001"]),
        (True, "true", ["1", "'true'"]),
        (None, "None", ["0", "''", "'None'"]),
        ("Oslo", "'Oslo'", ["'oslo'", "'Oslo '", "['Oslo']"]),
        ([1, [2]], "(1, [2.0])", ["[[2], 1]", "[1, [2], 3]", "[True, [2]]"]),
        ({"x": 1, "y": 2}, "{'y': 2, 'x': 1}", ["{'x': 1}", "{'x': 1, 'y': 2, 'z': 3}"]),
    ],
)
def test_values_are_equal_as_json_values(value, right, wrong):
    texts = [f"[add(a={text})]" for text in (right, *wrong)] + ["[add()]"]
    assert paid(texts, answers=json.dumps([{"name": "add", "arguments": {"a": value}}])) == [1] + [0] * (len(wrong) + 1)


@pytest.mark.parametrize(
    ("gold", "right", "wrong"),
    [
        ("New York, NY", "new york ny", "New York"),
        ("gluten-free", "Gluten_Free", "gluten"),
        ("COVID-19", "covid 19", "covid 1.9"),
        ("April 1, 2024", "april 1 2024", "April 12, 024"),
        ("1.5", " 1.5", "15"),
        (".5 kg", ".5kg", "5 kg"),
        ("-3", "- 3", "3"),
        ("at -3", "At -3.", "at 3"),
        ("1/2", "1 / 2", "1.2"),
        ("3*x**2", "3x^2", "3*x*2"),
        ("x - y", "x-y", "x*y"),
        ("AB-", "ab-", "AB"),
        ("*", "*", "/"),
    ],
)
def test_bfcls_golds_are_lenient_about_words_but_not_numbers(gold, right, wrong):
    assert paid([f"add(a={right!r})", f"add(a={wrong!r})"], ground_truth=[{"add": {"a": [gold]}}]) == [1, 0]


def test_bfcls_choices_nest_and_its_blank_only_lets_an_argument_be_left_out():
    gold = [{"add": {"a": [[{"x": [1, 2], "y": ["", "z"]}]], "b": ["", 3], "c": ["", "k"]}}]
    tools = [tool(required=["c"], b={"type": "integer"})]
    rest = ["[{'x': 2}], c='k'", "[{'x': 1, 'y': 'Z'}], b=3, c='k'", "[{'x': 2}]", "[{'x': 2}], b='', c='k'"]
    rest += ["[{'x': [1, 2]}], c='k'", "[{'y': 'z'}], c='k'", "[{'x': 2}], c='-'"]
    assert paid([f"add(a={text})" for text in rest], ground_truth=gold, function=tools) == [1, 1, 0, 0, 0, 0, 0]


@pytest.mark.parametrize(
    ("text", "kind", "right", "wrong"),
    [
        ("1", "string", "1", 1),
        ("1", "int, optional", 1, "1"),
        ("1", None, 1, True),
        ("1.0", None, "1.0", "1"),
        ("True", "boolean", True, 1),
        ('["x", 1]', "List[str]", ["x", 1], ["x", "1"]),
        ("null", "string", None, ""),
    ],
)
def test_untyped_text_is_typed_by_the_schema_and_else_by_the_gold(text, kind, right, wrong):
    golds = [json.dumps([{"name": "add", "arguments": {"a": value}}]) for value in (right, wrong)]
    assert tool_call_reward([untyped(text)] * 2, answers=golds, tools=[[tool(a={"type": kind})]] * 2) == [1, 0]


@pytest.mark.parametrize("as_bfcl", [False, True])
def test_no_reply_is_paid_for_two_different_golds(as_bfcl):
    chance = random.Random(12)
    values = [0, 1, -1, 1.5, 15, True, False, "1", "-1", "1.5", "15", "x", [], [1], [1, 0], [0, 1], ["1"]]

    def some_calls():
        keys = [chance.sample("ab", chance.randrange(3)) for _ in range(chance.randrange(3))]
        return [(chance.choice(["add", "neg"]), {key: chance.choice(values) for key in sorted(some)}) for some in keys]

    def stored(calls):
        if as_bfcl:
            return json.dumps([{name: {key: [value] for key, value in given.items()}} for name, given in calls])
        return json.dumps([{"name": name, "arguments": given} for name, given in calls])

    def written(calls):
        as_python = [f"{name}({', '.join(f'{k}={v!r}' for k, v in given.items())})" for name, given in calls]
        as_json = [json.dumps({"name": name, "arguments": given}) for name, given in calls]
        in_blocks = "".join(f"<tool_call>{call}</tool_call>" for call in as_json) or "No."
        return chance.choice([f"[{', '.join(as_python)}]", f"[{', '.join(as_json)}]", in_blocks])

    golds = list({str(sorted(map(str, calls))): calls for calls in (some_calls() for _ in range(70))}.values())
    honest = [written(calls[::-1]) for calls in golds]
    hedges = [chance.choice(["", "\n", " or "]).join(chance.sample(honest, 2)) for _ in range(40)]
    cells = list(map(stored, golds))
    for at, text in enumerate(honest + hedges):
        scores = tool_call_reward([text] * len(cells), ground_truth=cells)
        assert scores[at] == sum(scores) == 1 if at < len(honest) else sum(scores) <= 1, text


@pytest.mark.parametrize(
    "frame", ["Action: {}\nInput: 1", 'I will use {"tool": "{}", "args": 1} now.', "<use><name>{}</name></use>"]
)
def test_a_call_in_an_unknown_form_is_not_holding_back(frame):
    reasons = [verdict(frame.replace("{}", name), ground_truth="[]", tools=[tool()]).reason for name in ("add", "none")]
    assert reasons == ["broken_call", "correct"]


def test_llama_nemotrons_mark():
    replies = ["<TOOLCALL>[add(a=1)]</TOOLCALL>", f"<TOOLCALL>[{json.dumps(ADD)}]</TOOLCALL>", "<TOOLCALL>[add(a=1)]"]
    assert tool_call_reward(replies, answers=[[ADD]] * 3) == [1.0, 1.0, 0.0]


def test_a_list_of_calls_as_texts_is_a_gold_beside_its_tools():
    columns = {"ground_truth": [["add(a=1)"], ["add(a=1)"], ["f(2)"]], "function": [[tool()]] * 3}
    assert verifiable_reward(["[add(a=1)]", "[add(a=2)]", r"\boxed{f(2)}"], **columns) == [1.0, 0.0, 1.0]


def test_replies_of_one_group_that_look_alike_keep_their_own_verdicts():
    untyped = "<function=add><parameter=a>1</parameter></function>"
    replies = [untyped, "[add(a='1')]", untyped, "[add(a=1)]", "[add(a=True)]"]
    assert tool_call_reward(replies, ground_truth=["[add(a=1)]"] * 5) == [1.0, 0.0, 1.0, 1.0, 0.0]


def test_calls_stored_as_text_in_a_list_of_one():
    gold = ['[{"name": "add", "arguments": {"a": 1}}]']
    assert [verdict(reply, ground_truth=gold).reward for reply in ("[add(a=1)]", "[add(a=2)]")] == [1.0, 0.0]


def test_an_object_of_nothing_but_padding_is_empty():
    gold = [{"add": {"a": [{"x": None}]}}]
    assert [verdict(reply, ground_truth=gold).reward for reply in ("[add(a={})]", "[add(a={'x': 1})]")] == [1.0, 0.0]


@pytest.mark.parametrize(("reply", "value"), [("Sure.\n\nWhere?", 1.0), ("A 1.", 0.0)])
def test_a_short_sentence_has_words(reply, value):
    assert verdict(reply, ground_truth="[]", tools=[tool()]).reward == value
