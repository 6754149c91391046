"""In real steps, rewards see what decoding and parsing lose: special tokens, and the text of a call."""

import json

import pytest

import rewards

trl = pytest.importorskip("trl")
from trainer.scripted import scripted_trainer, tokenizer_with  # noqa: E402
from trainer.test_grpo import CHAT  # noqa: E402
from trainer.test_tools import GOLD, add, as_json, as_tags  # noqa: E402

END = "<|im_end|>"
GEMMA = ["<|channel>", "<channel|>", "<|tool_call>", "<tool_call|>", '<|"|>']
MARKS = {
    "gemma4": (GEMMA, "<|channel>thought\n", "\n<channel|>"),
    "mistral_medium_3_5": (["[THINK]", "[/THINK]"], "[THINK]", "[/THINK]"),
    "qwen3": (["<think>", "</think>"], "<think>\n", "\n</think>\n"),
}


def values(folder, mix, row, turns, template, special=(), parses=False, **options):
    tokenizer = tokenizer_with(template)
    tokenizer.add_tokens(list(special), special_tokens=True)
    tokenizer = trl.add_response_schema(tokenizer) if parses else tokenizer
    trainer = scripted_trainer(folder, mix, {"prompt": CHAT, **row}, turns, tokenizer=tokenizer, **options)
    trainer.train()
    return [list(trainer._logs["rewards"][reward.__name__]) for reward in mix]


@pytest.mark.parametrize("kind", ["GRPO", "RLOO"])
@pytest.mark.parametrize("template", MARKS)
def test_reasoning_marks_that_are_special_tokens(kind, template, tmp_path):
    special, opening, closing = MARKS[template]
    texts = [opening + r"Maybe \boxed{7}", f"{opening}Hm.{closing}7{END}", f"{opening}\\boxed{{7}}?{closing}[8]{END}"]
    mix, row = [rewards.accuracy_reward, rewards.json_schema_reward], {"solution": "7", "schema": '{"type": "integer"}'}
    assert values(tmp_path, mix, row, [texts], template, special, kind=kind) == [[0, 1, 0]] * 2


def test_a_cut_off_draft_that_the_trainer_parsed(tmp_path):
    texts = ["<|channel>thought\nMaybe \\boxed{7}", "<|channel>thought\nHm.\n<channel|>\\boxed{7}<turn|>"]
    scores = values(tmp_path, [rewards.accuracy_reward], {"solution": "7"}, [texts], "gemma4", GEMMA, parses=True)
    assert scores == [[0, 1]]


@pytest.mark.parametrize("kind", ["GRPO", "RLOO"])
def test_a_call_that_is_made_of_special_tokens(kind, tmp_path):
    texts = [f"<|tool_call>call:add{{a:2,b:{b}}}<tool_call|>{END}" for b in ("3", '<|"|>3<|"|>', "4")]
    scores = values(tmp_path, [rewards.tool_call_reward], {"answers": GOLD}, [texts], "gemma4", GEMMA, kind=kind)
    assert scores == [[1, 0, 0]]


@pytest.mark.parametrize(
    ("template", "opening", "calls"),
    [
        ("qwen3_5_think", "", [as_tags(3), as_tags(4)]),
        ("qwen3", "<think>\n", [as_json(3), as_json(json.dumps("3"))]),  # where a format has types, "3" is not 3
    ],
)
def test_a_parsed_call_scores_as_its_text_would(template, opening, calls, tmp_path):
    seen = []

    def spy(completions, **kwargs):
        seen.extend(completions)
        return [0.0] * len(completions)

    texts = [f"{opening}Add.\n</think>\n\n{call}{END}" for call in calls]
    mix = [rewards.tool_call_reward, rewards.think_format_reward, spy]
    assert values(tmp_path, mix, {"answers": GOLD}, [texts], template, parses=True)[:2] == [[1, 0], [1, 1]]
    assert all(chat[0]["tool_calls"] for chat in seen)


def test_a_tools_long_result_is_not_charged_to_the_policy(tmp_path):
    def look_up(a: int, b: int) -> str:
        """Look up a sum.

        Args:
            a: One.
            b: The other.
        """
        if b == 5:
            raise ValueError("Too large.")
        return "It is five. " * (1 if b == 3 else 20)

    first = [f"<think>\nAsk.\n</think>\n{as_json(b).replace('add', 'look_up')}{END}" for b in (3, 4, 5)]
    turns = [first, [f"<think>\nSo.\n</think>\n\\boxed{{5}}{END}"] * 3]
    mix = [rewards.get_repetition_penalty_reward(), rewards.len_reward, rewards.get_tool_use_penalty()]
    mix += [rewards.accuracy_reward, rewards.think_format_reward]
    repetition, *others = values(tmp_path, mix, {"solution": "5"}, turns, "qwen3", tools=[look_up, add])
    assert len(set(repetition)) == 1 and repetition[0] > -0.3
    assert others == [[0, 0, 0], pytest.approx([0, 0, -0.1]), [1, 1, 1], [1, 1, 1]]
