"""Rewards know whether the chat template opened the reasoning, with no option and no warning."""

import warnings
from pathlib import Path

import pytest

import rewards

trl = pytest.importorskip("trl")
from trainer.scripted import scripted_trainer, tokenizer_with  # noqa: E402
from trainer.test_grpo import CHAT  # noqa: E402

MIX = [rewards.think_format_reward, rewards.accuracy_reward, rewards.get_scaled_reward("accuracy", 0, 1)]
CLOSES, DRAFT = "Hm.\n</think>\n\\boxed{7}<|im_end|>", "Maybe \\boxed{7}"
TEMPLATES = sorted((Path(trl.__path__[0]) / "chat_templates").glob("*.jinja"))


def step(folder, tokenizer, **options):
    trainer = scripted_trainer(
        folder, MIX, {"prompt": CHAT, "solution": "7"}, [[CLOSES, DRAFT]], tokenizer=tokenizer, **options
    )
    with warnings.catch_warnings(action="error", category=rewards.RewardsWarning):
        trainer.train()
    return [list(trainer._logs["rewards"][reward.__name__]) for reward in MIX]


@pytest.mark.parametrize("kind", ["GRPO", "RLOO"])
@pytest.mark.parametrize(("thinking", "expected"), [(True, [[1, 0]] * 3), (False, [[0, 0], [1, 1], [1, 1]])])
def test_a_step(kind, thinking, expected, tmp_path):
    options = {"kind": kind, "chat_template_kwargs": {"enable_thinking": thinking}}
    assert step(tmp_path, tokenizer_with("qwen3_5_think"), **options) == expected


def test_a_closing_mark_that_decoding_drops_is_found_in_the_tokens(tmp_path):
    tokenizer = tokenizer_with("qwen3_5_think")
    tokenizer.add_tokens(["<think>", "</think>"], special_tokens=True)
    assert step(tmp_path, tokenizer) == [[1, 0]] * 3


@pytest.mark.parametrize("kind", ["GRPO", "RLOO"])
def test_every_template_that_trl_ships(kind, tmp_path):
    """The trainer itself tokenizes each prompt, so its own tokens say what is right."""
    trainer = scripted_trainer(tmp_path, MIX, {"prompt": CHAT, "solution": "7"}, [[CLOSES, DRAFT]], kind=kind)
    tokenizer, opening = trainer.processing_class, 0
    completions = [[{"role": "assistant", "content": text}] for text in (CLOSES, DRAFT)]
    ids = tokenizer([CLOSES, DRAFT])["input_ids"]
    for path in TEMPLATES:
        tokenizer.chat_template = path.read_text("utf-8")
        opens = tokenizer.decode(trainer._tokenize_prompts([CHAT])[0][0]).rstrip().endswith("<think>")
        with warnings.catch_warnings(action="error", category=rewards.RewardsWarning):
            scores = trainer._calculate_rewards([{"solution": "7"}] * 2, [CHAT] * 2, completions, ids)
        assert scores.tolist() == ([[1, 1, 1], [0, 0, 0]] if opens else [[0, 1, 1], [0, 1, 1]]), path.name
        opening += opens
    assert 0 < opening < len(TEMPLATES)
