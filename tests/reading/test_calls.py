"""`Reply.tool_calls` reads each model family's calls, and tells a broken attempt from none."""

import pytest

from rewards import read_reply, tool_call_reward

ADD, NEG = {"name": "add", "arguments": {"a": 1}}, {"name": "neg", "arguments": {"b": "x"}}
JSON, OTHER = '{"name": "add", "arguments": {"a": 1}}', '{"name": "neg", "arguments": {"b": "x"}}'
ANALYSIS = "<|channel|>analysis<|message|>Add them.<|end|><|start|>assistant"

ONE = [
    f"<tool_call>\n{JSON}\n</tool_call>",
    'Let me see.\n<tool_call>{"arguments": {"a": 1}, "name": "add"}</tool_call>\nOne moment.<|im_end|>',
    '<tool_call>{"name": "add", "arguments": "{\\"a\\": 1}"}</tool_call>',
    '{"name": "add", "parameters": {"a": 1}}',
    '<|python_tag|>{"type": "function", "name": "add", "parameters": {"a": 1}}<|eom_id|>',
    '<function=add>{"a": 1}</function>',
    "<|python_tag|>add.call(a=1)",
    "add.call(a=1)",
    "add(a=1)",
    "```python\n[add(a=1)]\n```",
    f"<answer>\n```json\n[{JSON}]\n```\n</answer>",
    "<|tool_call_start|>[add(a=1)]<|tool_call_end|>",
    "<|tool_call_start|>[add(a=1)]<|tool_call_end|>Adding.",
    "<|python_start|>[add(a=1)]<|python_end|><|eot|>",
    '[TOOL_CALLS]add[CALL_ID]k3J[ARGS]{"a": 1}</s>',
    ' to=functions.add<|channel|>commentary json<|message|>{"a": 1}<|call|>',
    '<|channel|>commentary to=functions.add <|constrain|>json<|message|>{"a": 1}',
    ANALYSIS + ' to=functions.add<|channel|>commentary json<|message|>{"a": 1}<|call|>',
    ANALYSIS + '<|channel|>commentary to=functions.add <|constrain|>json<|message|>{"a": 1}<|call|>',
    'analysisAdd them.assistantcommentary to=functions.add json{"a": 1}',
    'analysisAdd them.assistant to=functions.addcommentary json{"a": 1}',
]
TWO = [
    f"<tool_call>\n{JSON}\n</tool_call>\n<tool_call>\n{OTHER}\n</tool_call>",
    f"<think>Both.</think>\n<tool_call>\n{JSON}\n{OTHER}\n</tool_call>".replace("arguments", "parameters"),
    f"{JSON}; {OTHER}",
    f"[TOOL_CALLS][{JSON}, {OTHER}]",
    '[TOOL_CALLS]add{"a": 1}[TOOL_CALLS]neg[ARGS]{"b": "x"}',
    'add{"a": 1}neg{"b": "x"}',
    "[add(a=1), neg(b='x')]",
    '<function_calls>add(a=1)\nneg(b="x")</function_calls>',
    "<tool_call>\n<function=add>\n<parameter=a>\n1\n</parameter>\n</function>\n</tool_call>\n"
    "<tool_call>\n<function=neg>\n<parameter=b>\nx\n</parameter>\n</function>\n</tool_call>",
    "<tool_call>add\n<arg_key>a</arg_key>\n<arg_value>1</arg_value>\n</tool_call>"
    "<tool_call>neg<arg_key>b</arg_key><arg_value>x</arg_value></tool_call>",
    f'{{"tool_calls": [{JSON}, {OTHER}]}}',
    f"[{JSON}, {OTHER}]",
]


@pytest.mark.parametrize(("text", "gold"), [(text, [ADD]) for text in ONE] + [(text, [ADD, NEG]) for text in TWO])
def test_each_form_is_paid_and_a_near_miss_in_it_is_not(text, gold):
    drafted = f"<think>{text.replace('think>', 'b>')}</think>Done."
    assert tool_call_reward([text, text.replace("1", "2"), drafted], answers=[gold] * 3) == [1, 0, 0]
    assert tool_call_reward([text], answers=[[]]) == [0]


@pytest.mark.parametrize(
    ("text", "name", "arguments"),
    [
        (
            '<tool_call>{"name": "a b", "arguments": {"x": True, "y": "None"}}</tool_call>',
            "a b",
            {"x": True, "y": "None"},
        ),
        ('<tool_call>{"name": "f", "arguments": {"x": "</tool_call>"}}</tool_call>', "f", {"x": "</tool_call>"}),
        (
            "[geo.area(r=-2.5e1, from=(1, 2), to=(3), at=(4,))]",
            "geo.area",
            {"r": -25, "from": [1, 2], "to": 3, "at": [4]},
        ),
        (r"[f(x='it\'s\n\u00e9\d', y={'k': [None, true]})]", "f", {"x": "it's\né\\d", "y": {"k": [None, True]}}),
        ("[f(x=data['sales'])]", "f", {"x": "data['sales']"}),
        ("<function=f>\n<parameter=x>\n a\n\nb\n</parameter>\n</function>", "f", {"x": " a\n\nb"}),
        ("<tool_call>now</tool_call>", "now", {}),
        ("analysis.run(x=1)", "analysis.run", {"x": 1}),
        ("to=functions.to_json<|message|>{}", "to_json", {}),
    ],
)
def test_names_and_values_are_read_as_written(text, name, arguments):
    assert read_reply(text).tool_calls == [{"name": name, "arguments": arguments}]


@pytest.mark.parametrize(
    "text",
    [
        f"<tool_call>{JSON}",
        f"<tool_call>{JSON[:-1]}</tool_call>",
        f"<tool_call>{JSON} or so</tool_call>",
        f"<tool_call>{JSON}</tool_call><tool_call>",
        f"{JSON}</tool_call>",
        f"<tool_call>{JSON}</tool_call> or {OTHER}",
        f"Here you are: {JSON}",
        f"[] {JSON}",
        "<tool_call></tool_call>",
        "<tool_call>[]</tool_call>",
        "<tool_call>{'name': 'add', 'arguments': {'a': 1}}</tool_call>",
        '<tool_call>{"name": "add", "arguments": {"a": 1,}}</tool_call>',
        '{"name": "add", "arguments": {"a": 2, "a": 1}}',
        '{"name": "add", "arguments": {"a": NaN}}',
        '{"name": "add", "arguments": {"a": 1}, "parameters": {"a": 2}}',
        '{"name": "add", "a": 1}',
        '{"name": "add", "arguments": [1]}',
        "[add(1)]",
        "[add(a=2, a=1)]",
        "[add(a=2 - 1)]",
        "[add(a=1)",
        "[add(a=1)] or [add(a=2)]",
        "Maybe [add(a=1)].",
        "[add(a=" + "[" * 100 + "]" * 100 + ")]",
        "<function=add><parameter=a>2</parameter><parameter=a>1</parameter></function>",
        "<｜tool▁call▁begin｜>add",
        'analysisSay assistant to=functions.add json{"a": 1} or not',
        [{"tool_calls": [{"function": {"name": "add", "arguments": '{"a": 1'}}]}],
        [{"tool_calls": [{"function": {"name": "add", "arguments": "{'a': 1}"}}]}],
        [{"tool_calls": [{"function": {"name": 7, "arguments": {}}}]}],
        [{"tool_calls": ["add"]}],
    ],
)
def test_a_broken_call_is_neither_a_call_nor_holding_back(text):
    assert read_reply(text).tool_calls.fault
    assert tool_call_reward([text] * 2, answers=[[ADD], []]) == [0, 0]


@pytest.mark.parametrize(
    "text",
    [
        "f(x) = 2x is odd.",
        "[1] says so.",
        "I could use `add` if I had `a`.",
        "None",
        "不能",
        "[]",
        '{"tool_calls": []}',
    ],
)
def test_words_and_an_empty_list_are_no_attempt(text):
    assert tool_call_reward([text] * 2, answers=[[ADD], []]) == [0, 1]


@pytest.mark.parametrize(
    "text",
    [
        f"<think><tool_call>{JSON}</tool_call>",
        '<think>assistant to=functions.add json{"a": 1}',
        '<|channel|>analysis<|message|>As the assistant to=functions.add json{"a": 1}',
    ],
)
def test_a_call_in_unfinished_reasoning_is_none(text):
    assert read_reply(text).tool_calls == []
    assert tool_call_reward([text] * 2, answers=[[ADD], []]) == [0, 0]


def test_a_call_follows_analysis_that_the_prompt_opened_but_not_a_think_block():
    text = 'commentary<|end|><|start|>assistant to=functions.add<|message|>{"a": 1}'
    assert read_reply(text, "<|start|>assistant<|channel|>analysis<|message|>").tool_calls == [ADD]
    assert read_reply(text, "<think>").tool_calls == []


def test_nothing_is_evaluated(tmp_path):
    canary = tmp_path / "canary"
    assert tool_call_reward([f"[add(a=1 + len(open({str(canary)!r}, 'w').name) * 0)]"], answers=[[ADD]]) == [0]
    assert not canary.exists()


def test_the_calls_of_every_turn_count_and_a_closing_answer_in_json_is_not_one():
    result, closing = {"role": "tool", "content": OTHER}, {"role": "assistant", "content": '{"name": "Ada"}'}
    parsed, written = {"tool_calls": [ADD]}, {"content": f"<tool_call>{JSON}</tool_call>"}
    chats = [
        [first, result, last] for first in (parsed, written) for last in (closing, written, {"content": "<tool_call>"})
    ]
    assert tool_call_reward(chats, answers=[[ADD]] * 6) == [1, 0, 0] * 2


def test_items_of_the_responses_api():
    items = [
        {"type": "reasoning", "content": [{"text": OTHER}]},
        {"type": "function_call", "name": "add", "arguments": '{"a": 1}', "call_id": "7"},
        {"type": "function_call_output", "output": "1"},
        {"type": "function_call", "name": "now", "arguments": ""},
    ]
    assert read_reply(items).tool_calls == [ADD, {"name": "now", "arguments": {}}]


@pytest.mark.parametrize(
    "text",
    [
        '<minimax:tool_call>\n<invoke name="add">\n<parameter name="a">1</parameter>\n</invoke></minimax:tool_call>',
        '<function_calls>\n<invoke name="add">\n<parameter name="a">1</parameter>\n</invoke>\n</function_calls>',
        '<|tool_call|>[{"name": "add", "arguments": {"a": 1}}]',
        '<|tool_call|>[{"name": "add", "arguments": {"a": 1}}]<|/tool_call|><|end|>',
        'functools[{"name": "add", "arguments": {"a": 1}}]',
        '<|START_ACTION|>[{"tool_call_id": "0", "tool_name": "add", "parameters": {"a": 1}}]<|END_ACTION|>',
    ],
    ids=["MiniMax", "XML", "Granite", "Phi-4-mini", "its other form", "Command"],
)
def test_formats_that_trl_has_no_template_for(text):
    golds = [[{"name": "add", "arguments": {"a": a}}] for a in (1, 2)]
    assert tool_call_reward([text] * 2, answers=golds) == [1.0, 0.0]
    assert tool_call_reward([text[: len(text) // 2]], answers=[[]]) == [0.0]


@pytest.mark.parametrize(
    ("text", "is_prose"),
    [
        ("<|invoke|>add<|args|>1<|done|>", False),
        ("Sure. <call tool='add' a='1'/>", False),
        ("Sure. @@add | a=1 @@", False),
        ("Sure.\n- tool: add\n  a: 1", False),
        ("I cannot use add here, since a: no number was given.", True),
        ("The tool `add` needs `a`: please give a number.", True),
    ],
)
def test_a_call_in_a_format_of_the_future_is_not_taken_for_no_call(text, is_prose):
    tools = [{"name": "add", "parameters": {"type": "object", "properties": {"a": {"type": "integer"}}}}]
    assert tool_call_reward([text], answers=[[]], tools=[tools]) == [float(is_prose)]
