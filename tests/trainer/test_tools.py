"""Tool calls and structured output inside TRL's own trainer."""

import json

import pytest

import rewards

trl = pytest.importorskip("trl")
from trainer.scripted import scripted_trainer, tokenizer_with  # noqa: E402
from trainer.test_grpo import logged  # noqa: E402

CHAT = [{"role": "user", "content": "What is 2 + 3?"}]
GOLD = json.dumps([{"name": "add", "arguments": {"a": 2, "b": 3}}])
END = "<|im_end|>"


def add(a: int, b: int) -> int:
    """Add two numbers.

    Args:
        a: One.
        b: The other.
    """
    return a + b


def as_json(b):
    return f'<tool_call>\n{{"name": "add", "arguments": {{"a": 2, "b": {b}}}}}\n</tool_call>'


def as_tags(b):
    parameters = f"<parameter=a>\n2\n</parameter>\n<parameter=b>\n{b}\n</parameter>"
    return f"<tool_call>\n<function=add>\n{parameters}\n</function>\n</tool_call>"


@pytest.mark.parametrize(("template", "call", "opening"), [("qwen3", as_json, "<think>\n"), ("qwen3_6", as_tags, "")])
def test_calls_that_the_trainer_parsed_and_ran(template, call, opening, tmp_path):
    thought = f"{opening}Add.\n</think>\n\n"
    first = [thought + text + END for text in (call(3), call(4), f"{call(3)}\n{call(3)}", "It is 5.")]
    first.append(f"{opening}{call(3)}\n</think>\n\nIt is 5.{END}")
    turns = [first, [f"{thought}It is 5.{END}"] * 3]
    mix = [rewards.tool_call_reward, rewards.get_tool_call_reward(True, name="share"), rewards.verifiable_reward]
    row = {"prompt": CHAT, "answers": GOLD}
    scripted_trainer(tmp_path, mix, row, turns, tokenizer=tokenizer_with(template), tools=[add]).train()

    table = logged(tmp_path)
    assert [len(messages) for messages in table["completion"]] == [3, 3, 4, 1, 1]
    assert table["tool_call_reward"] == table["verifiable_reward"] == [1, 0, 0, 0, 0]
    assert table["share"] == [1, 0, 0.5, 0, 0]
    assert table["share/reason"] == ["correct", "wrong_arguments", "surplus_call", "no_call", "no_call"]


def test_a_call_that_the_trainer_could_not_parse_is_not_holding_back(tmp_path):
    turns = [[as_json("") + END, "No tool is needed." + END, END]]
    row = {"prompt": CHAT, "answers": "[]"}
    tokenizer = tokenizer_with("qwen3")
    scripted_trainer(tmp_path, [rewards.tool_call_reward], row, turns, tokenizer=tokenizer, tools=[add]).train()
    assert logged(tmp_path)["tool_call_reward/reason"] == ["broken_call", "correct", "no_answer"]


def test_a_step_on_calls_schemas_and_maths_together(tmp_path):
    blank = {"prompt": CHAT, "answers": None, "schema": None, "solution": None}
    rows = [blank | {"answers": GOLD}, blank | {"schema": {"type": "integer"}}, blank | {"solution": "5"}]
    turns = [[text + END for text in (as_json(3), as_json(4), "5", '"5"', r"\boxed{5}", as_json(3))]]
    mix = [rewards.verifiable_reward, rewards.tool_call_reward, rewards.json_schema_reward]
    scripted_trainer(tmp_path, mix, rows, turns).train()
    table, skipped = logged(tmp_path), ["not_applicable"] * 2
    assert table["verifiable_reward"] == [1, 0] * 3
    assert table["verifiable_reward/family"][::2] == ["tool_call", "json_schema", "accuracy"]
    assert table["tool_call_reward/reason"] == ["correct", "wrong_arguments", *skipped, *skipped]
    assert table["json_schema_reward/reason"] == [*skipped, "correct", "invalid", *skipped]
