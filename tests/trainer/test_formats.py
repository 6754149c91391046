"""Reasoning, an answer, calls and a tool's output are rendered through each chat template of TRL, and read back.

A template for a new model fails here until its marks are in `marks.py` and its calls in `calls/forms.py`.
"""

import json
from pathlib import Path

import pytest

from rewards import Batch, accuracy_reward, get_tool_call_reward, read_reply, tool_call_reward

trl = pytest.importorskip("trl")
from transformers.utils.chat_template_utils import render_jinja_template  # noqa: E402

TEMPLATES = sorted((Path(trl.__path__[0]) / "chat_templates").glob("*.jinja"))
QUESTION, REASONING, ANSWER, OUTPUT = "Tides?", r"A draft is \boxed{5}", r"It is \boxed{7}.", r"Quiz: \boxed{9}"
ARGUMENTS = {"port": "Hull", "days": 3, "extra": {"codes": [1, "2", True]}}
TYPES = {"port": "string", "days": "integer", "extra": "object"}
PARAMETERS = {"type": "object", "properties": {key: {"type": kind, "description": key} for key, kind in TYPES.items()}}
TOOLS = [{"type": "function", "function": {"name": "get_tide", "description": "Tides.", "parameters": PARAMETERS}}]
THOUGHT = dict.fromkeys(["reasoning_content", "thinking", "reasoning"], REASONING)


def render(template, messages, **options):
    """Templates differ in whether they take text or blocks, and arguments as an object or as JSON."""
    errors = []
    for as_blocks, as_json in [(False, False), (False, True), (True, False)]:
        chat = [{"role": "user", "content": QUESTION}, *json.loads(json.dumps(messages))]
        for message in chat:
            if as_blocks:
                message["content"] = [{"type": "text", "text": message["content"]}]
            for call in message.get("tool_calls", []) if as_json else []:
                call["function"]["arguments"] = json.dumps(call["function"]["arguments"])
        options |= {"bos_token": "<s>", "eos_token": "</s>", "enable_thinking": True, "thinking": True}
        try:
            text = render_jinja_template([chat], chat_template=template, **options)[0][0]
        except Exception as error:
            errors.append(error)
        else:
            if QUESTION in text:
                return text[text.rindex(QUESTION) :]
    raise errors[0]


def generated(template, messages, **options):
    """The prompt, and what a model writes after it to give these messages."""
    prompt = render(template, [], add_generation_prompt=True, **options)
    whole = render(template, messages, **options)
    whole = whole.removesuffix(prompt.rpartition("<|eot_id|>")[2])  # Llama 3.1 always adds the next header
    if not whole.startswith(prompt):  # the prompt opens reasoning that the template drops from a finished turn
        opened = prompt[: prompt.rindex("<")]
        assert whole.startswith(opened.rstrip())
        return opened, whole[len(opened.rstrip()) :]
    text = whole[len(prompt) :]
    return prompt, text if read_reply(text, prompt).finished or REASONING in text else "</think>" + text


def calling(*arguments):
    calls = [
        {"type": "function", "id": f"call0000{at}", "function": {"name": "get_tide", "arguments": one}}
        for at, one in enumerate(arguments)
    ]
    return {"role": "assistant", "content": "", "tool_calls": calls, **THOUGHT}


def writes_calls(path):
    try:
        return "Hull" in render(path.read_text("utf-8"), [calling(ARGUMENTS)], tools=TOOLS)
    except Exception:
        return False


WITH_CALLS = list(filter(writes_calls, TEMPLATES))


def test_most_templates_write_calls():
    assert len(WITH_CALLS) > len(TEMPLATES) / 2


@pytest.mark.parametrize("path", TEMPLATES, ids=lambda path: path.stem)
def test_reasoning_and_an_answer(path):
    prompt, text = generated(path.read_text("utf-8"), [{"role": "assistant", "content": ANSWER, **THOUGHT}])
    reply = read_reply(text, prompt)
    assert (reply.final, reply.reasoning) == (ANSWER, REASONING if REASONING in text else "")
    if REASONING in text:
        assert not read_reply(text[: text.index(REASONING) + len(REASONING)], prompt).finished


@pytest.mark.parametrize("path", WITH_CALLS, ids=lambda path: path.stem)
def test_a_call(path):
    def reason(arguments, gold):
        prompt, text = generated(path.read_text("utf-8"), [calling(arguments)], tools=TOOLS)
        batch = Batch([text], prompts=[prompt], answers=[json.dumps(gold)], tools=[TOOLS])
        return get_tool_call_reward().score(batch)[0].reason

    gold = [{"name": "get_tide", "arguments": ARGUMENTS}]
    assert reason(ARGUMENTS, gold) == "correct"
    assert reason(ARGUMENTS | {"days": 4}, gold) == "wrong_arguments"
    assert reason(ARGUMENTS, []) == "needless_call"


@pytest.mark.parametrize("path", WITH_CALLS, ids=lambda path: path.stem)
def test_an_episode_as_one_string(path):
    result = {"role": "tool", "name": "get_tide", "tool_call_id": "call00000", "content": OUTPUT}
    texts = []
    for said in (ANSWER, "I could not work it out."):
        last = {"role": "assistant", "content": said}
        prompt, text = generated(path.read_text("utf-8"), [calling(ARGUMENTS), result, last], tools=TOOLS)
        reply = read_reply(text, prompt)
        assert reply.final == said
        assert [(one["name"], "Quiz" in one["content"]) for one in reply.tool_results] == [("get_tide", True)]
        texts.append(text)
    assert accuracy_reward(texts, solution=[7, 9], prompts=[prompt] * 2) == [1.0, 0.0]
    assert tool_call_reward(texts[:1], answers=[[{"name": "get_tide", "arguments": ARGUMENTS}]], prompts=[prompt]) == [
        1
    ]
