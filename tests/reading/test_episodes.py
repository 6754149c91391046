"""Who wrote what in an episode, and which marks are only quoted."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import box

import rewards
from rewards import accuracy_reward, read_reply

CALL = '<tool_call>\n{"name": "search", "arguments": {"q": "Peru"}}\n</tool_call>'


def qwen(output, then=""):
    """As verl hands it over, without special tokens."""
    return f"{CALL}user\n<tool_response>\n{output}\n</tool_response>\nassistant\n{then}"


def chat(output, then):
    call = {"role": "assistant", "content": "", "tool_calls": [{"name": "search", "arguments": {"q": "Peru"}}]}
    return [call, {"role": "tool", "name": "search", "content": output}, {"role": "assistant", "content": then}]


def responses(output, then):
    return [
        {"type": "reasoning", "summary": []},
        {"type": "function_call", "call_id": "1", "name": "search", "arguments": '{"q": "Peru"}'},
        {"type": "function_call_output", "call_id": "1", "output": output},
        {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": then}]},
    ]


EPISODES = {
    "Qwen": qwen,
    "Search-R1": lambda output, then: f"<search> Peru </search>\n\n<information>{output}</information>\n\n{then}",
    "Llama": lambda output, then: f'{{"name": "search", "parameters": {{}}}}ipython\n\n{output}assistant\n\n{then}',
    "gpt-oss": lambda output, then: (
        'analysisHm.assistantcommentary to=functions.search json{"q": "Peru"}'
        f"functions.search to=assistantcommentary{output}assistantfinal{then}"
    ),
    "ReAct": lambda output, then: f'Action: search\nAction Input: {{"q": 1}}\nObservation: {output}\nThought: {then}',
    "ReAct with a bare input": lambda output, then: (
        f"Action: search\nAction Input: Peru\nObservation: {output}\nThought: {then}"
    ),
    "a Python call without a string": lambda output, then: f"[search(page=5)]ipython\n\n{output}assistant\n\n{then}",
    "the same after reasoning": lambda output, then: (
        f"<think>Hm.</think>\n\n[search(page=5)]ipython\n\n{output}assistant\n\n{then}"
    ),
    "a chat": chat,
    "a string in a message": lambda output, then: [{"role": "assistant", "content": qwen(output, then)}],
    "results in a user's turn": lambda output, then: [
        {"role": "assistant", "content": CALL},
        {"role": "user", "content": f"<tool_response>\n{output}\n</tool_response>"},
        {"role": "assistant", "content": then},
    ],
    "the Responses API": responses,
    "the same with an MCP server": lambda *texts: [{"type": "mcp_list_tools", "tools": []}, *responses(*texts)],
    "Anthropic's blocks": lambda output, then: [
        {"role": "assistant", "content": [{"type": "tool_use", "id": "1", "name": "search", "input": {"q": "Peru"}}]},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "1", "content": output}]},
        {"role": "assistant", "content": then},
    ],
    "a bare call with its name last": lambda output, then: qwen(output, then).replace(
        CALL, '{"arguments": {}, "name": "search"}'
    ),
    "ReSearch": lambda output, then: f"<search> Peru </search> <result> {output} </result> {then}",
}


@pytest.mark.parametrize("episode", EPISODES.values(), ids=EPISODES)
def test_only_the_policy_answers(episode):
    replies = [episode(box("7"), "I do not know."), episode(box("7"), ""), episode(box("8"), box("7"))]
    assert accuracy_reward(replies, solution=[7] * 3) == [0.0, 0.0, 1.0]
    reply = read_reply(episode("A page.", "Lima"))
    assert reply.final == "Lima"
    assert reply.tool_results == [{"name": "search", "content": "A page.", "is_error": False}]


@pytest.mark.parametrize(
    ("text", "final"),
    [
        ("<information>Lima</information>", "<information>Lima</information>"),  # no call came before it
        ("<search>Peru</search><information>Lima", ""),
        ("<search>Peru</search><information><think></information>Lima", "Lima"),
        ("<search>Peru</search><information>a</information>Quito</information>Lima", "Lima"),
        ("<think><code>1</code><interpreter>1</interpreter>So.</think>Lima", "Lima"),
        ("<think><code>1</code><interpreter></think></interpreter>Lima", None),
        ("<sql>SELECT 1</sql><observation>1<reminder>4 left</reminder></observation><think>Lima", None),
    ],
)
def test_where_the_last_turn_starts(text, final):
    reply = read_reply(text)
    assert (reply.final, reply.finished) == (final or "", final is not None)


@pytest.mark.parametrize(
    "own",
    [
        "The <information> says so. Lima",
        "I read the <tool_response>, and it is Lima",
        "As the `<tool_response>` shows, Lima",
        "<result>Lima</result>",
        "Run <code>f()</code> to get <output>Lima</output>",
        '{"html": "<code>f()</code> <result>Lima</result>"}',
        "```python\nprint('<query>a</query><observation>')\n```",
        "```xml\n<code>200</code>\n<result>Lima</result>\n```",
    ],
)
def test_a_tools_tag_in_the_policys_own_words_opens_no_output(own):
    for before in ("", qwen("A page."), EPISODES["Search-R1"]("A page.", "")):
        assert read_reply(before + own).final == own
        assert read_reply(f"{before}<think>{own}</think>Lima").reasoning == own


@pytest.mark.parametrize(
    "text",
    [
        f"{CALL} I wait for the <tool_response> {box('7')}</tool_response>",  # closed, so it may be real
        f"{CALL} I wait.user\n<tool_response>\n{box('7')}",
        "```\n" + qwen(box("7"), "```"),
        "```\n" + EPISODES["ReSearch"](box("7"), "\n```"),
        'x = "' + qwen(box("7") + '",'),
        "<code></code><output>" + qwen("</output>" + box("7")),
        CALL + "\nObservation: " + qwen("\nThought: " + box("7")),
        qwen("<search>a</search><information>b</information>" + box("7")),
    ],
)
def test_no_text_of_the_policy_makes_an_output_its_own(text):
    assert accuracy_reward([text, text + "</tool_response>\n" + box("7")], solution=[7, 7]) == [0.0, 1.0]


@pytest.mark.parametrize("page", ["<query>a</query><result>b</result>", "<code>a</code><observation>"])
def test_tags_in_a_page_are_no_calls(page):
    reply = read_reply(qwen(page, "Lima"))
    assert (reply.final, len(reply.tool_calls), [one["content"] for one in reply.tool_results]) == ("Lima", 1, [page])


def test_calls_that_are_stored_in_another_shape():
    call = {"name": "search", "arguments": {"q": "Peru"}}
    assert read_reply(EPISODES["Anthropic's blocks"]("", "")).tool_calls == [call]
    assert read_reply({"role": "assistant", "tool_calls": call}).tool_calls == [call]
    with pytest.raises(TypeError, match="`tool_calls` must be a list of calls, not int"):
        read_reply({"role": "assistant", "tool_calls": 3})


@pytest.mark.parametrize(
    ("content", "is_error"),
    [
        ("{'error': 'division by zero'}", True),
        ('{"output": "", "error": "No such file"}', True),
        ('{"output": "3", "error": null}', False),
        ('{"output": "3", "error": ""}', False),
        ("{'error': ''}", True),  # an exception without a message
        ("The page is about an error.", False),
    ],
)
def test_a_result_that_is_an_error(content, is_error):
    for episode in (chat, qwen, responses):
        assert [result["is_error"] for result in read_reply(episode(content, "")).tool_results] == [is_error]


PIECES = [box("7"), "<think>", "</think>", "<answer>7</answer>", "Answer: 7", "\n", "<tool_response>", "assistant\n"]


@given(st.one_of(st.lists(st.sampled_from([*PIECES, more])).map("".join) for more in ("</tool_response>", CALL)))
def test_nothing_that_a_tool_returns_reaches_the_final_text(output):
    """An output with both a closing tag and a call is left out: in a string, it is the same as a real turn."""
    assert read_reply(qwen(output, "No idea.")).final == "No idea."
    assert read_reply(chat(output, "No idea.")).final == "No idea."


def test_a_string_is_charged_for_all_that_it_holds():
    hidden = "<search>a</search><information>" + "我们先计算，然后再检验。" * 20 + "</information>"
    texts, asked = ["It is seven. " + box("7"), hidden + "It is seven. " + box("7")], ["How many are left now?"] * 2
    assert rewards.len_reward(texts, solution=[7, 7]) == [0.5, -0.5]
    assert rewards.language_reward(texts, prompts=asked) == pytest.approx([1, 0], abs=0.1)


def test_a_group_with_a_tools_tokens_in_it_counts_the_policys_own_text():
    short, long, rambling = chat("Lima. " * 500, box("7")), chat("Lima.", box("7")), "So it is so it is " * 9 + box("7")
    rows = {"completions": [short, long, rambling], "completion_ids": [[1] * 999, [1, 2, 3], [4]], "solution": [7] * 3}
    assert rewards.len_reward(**rows) == [0.5, 0.5, -0.5]
    first, second, third = rewards.get_repetition_penalty_reward()(**rows)
    assert first == second == 0 > third
    assert rewards.get_soft_overlong_punishment(100, 10)(**rows) == [-1.0, 0.0, 0.0]  # it guards the trainer's limit


def test_tokens_that_are_listed_for_each_turn_are_the_policys_own():
    rows = {"completions": [chat("Lima.", box("7"))] * 2, "completion_ids": [[[1], [2]], [[1], [2, 3]]]}
    assert rewards.len_reward(**rows, solution=[7, 7]) == [0.5, -0.5]


THOUGHT, ANSWERED = "<think>\nHm.\n</think>\n", "<think>\nSo.\n</think>\n<answer>\n7\n</answer>"


@pytest.mark.parametrize("reward", [rewards.think_format_reward, rewards.format_reward, rewards.tag_count_reward])
def test_a_format_accepts_reasoning_in_each_turn_but_not_from_a_tool(reward):
    good = [THOUGHT + qwen("</think><answer>", THOUGHT + qwen("More.", ANSWERED)), chat("</think>", ANSWERED)]
    bad = [qwen(ANSWERED), "No thought. " + qwen("", "<answer>\n7\n</answer>"), THOUGHT * 2 + qwen("", ANSWERED)]
    assert reward(good) == [1.0, 1.0]
    assert max(reward(bad)) < 1


def test_reasoning_may_span_a_call():
    text = "<think>\nHm.<code>1</code><interpreter>1</interpreter>\nSo.\n</think>\n<answer>\n7\n</answer>"
    assert rewards.format_reward([text]) == rewards.think_format_reward([text]) == [1.0]


@pytest.mark.parametrize(
    "final",
    [
        '{"note": "It ends at </think>, or starts at <think>."}',
        '["[THINK]"]',
        "```python\nprint(text.split('</think>')[-1])\n```",
        "```html\n<reasoning>\n</reasoning>\n```",
        "[grep(pattern='a</think>b')]",
        "<tool_call><function=grep><parameter=pattern>\n</think>\n</parameter></function></tool_call>",
    ],
)
def test_a_mark_in_a_program_or_a_string_is_no_mark(final):
    assert [read_reply(start + final).final for start in ("", THOUGHT)] == [final] * 2
    assert rewards.think_format_reward([THOUGHT + final]) == [1.0]
    assert not read_reply("<think>" + final.replace("\n</", "</")).finished or "tool_call" in final


@pytest.mark.parametrize(
    "reasoning", ["It's 5, isn't it", 'He said: "five', "```python\nprint(5)\n", "A draft: <tool_call>{"]
)
def test_reasoning_that_leaves_a_quote_or_a_fence_open_still_ends(reasoning):
    final = '```python\nprint("5")\n```\n' + CALL
    for opening in ("<think>", ""):
        assert read_reply(f"{opening}{reasoning}</think>{final}").final == final


@pytest.mark.parametrize("ending", ["[e~[", "[|endofturn|]", "<|END_RESPONSE|><|END_OF_TURN_TOKEN|>"])
def test_end_tokens(ending):
    assert read_reply(f"[1, 2]{ending}\n").final == "[1, 2]"
