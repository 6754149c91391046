"""A policy for the tutorial that is trained from nothing in seconds, so that no model has to be downloaded."""

import random

import torch
from tokenizers import Regex, Tokenizer, decoders, models, pre_tokenizers
from transformers import GPT2Config, GPT2LMHeadModel, PreTrainedTokenizerFast, set_seed

WORDS = ["<pad>", "<eos>", "What is ", "+", "?", "<think>", "</think>", "\\boxed{", "}", *map(str, range(13))]


def sloppy_example() -> str:
    """Return a sum of two dice and a reply. Half of the replies skip the reasoning, and half guess the answer."""
    a, b = random.randint(1, 6), random.randint(1, 6)
    reasoning = random.choice([f"<think>{a}+{b}</think>", ""])
    answer = random.choice([a + b, random.randint(2, 12)])
    return rf"What is {a}+{b}?{reasoning}\boxed{{{answer}}}<eos>"


def tiny_policy(steps: int = 500) -> tuple[GPT2LMHeadModel, PreTrainedTokenizerFast]:
    """Return a two-layer model that has learned to imitate `sloppy_example`, and its tokenizer."""
    set_seed(0)
    words = Tokenizer(models.WordLevel({word: number for number, word in enumerate(WORDS)}))
    words.pre_tokenizer = pre_tokenizers.Split(Regex(r"What is |</?think>|\\boxed\{|\d+|."), "isolated")
    words.decoder = decoders.Fuse()
    tokenizer = PreTrainedTokenizerFast(tokenizer_object=words, pad_token="<pad>", eos_token="<eos>")

    size = {"vocab_size": len(WORDS), "n_positions": 32, "n_embd": 64, "n_layer": 2, "n_head": 4}
    no_dropout = {"resid_pdrop": 0.0, "embd_pdrop": 0.0, "attn_pdrop": 0.0}
    model = GPT2LMHeadModel(GPT2Config(**size, **no_dropout, pad_token_id=0, eos_token_id=1, bos_token_id=None))
    optimizer = torch.optim.AdamW(model.parameters(), lr=3e-3)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1.0, 0.0, steps)
    for _ in range(steps):
        tokens = tokenizer([sloppy_example() for _ in range(32)], padding=True, return_tensors="pt").input_ids
        logits = model(tokens, attention_mask=tokens != tokenizer.pad_token_id).logits
        optimizer.zero_grad()
        torch.nn.functional.cross_entropy(logits[:, :-1].transpose(1, 2), tokens[:, 1:], ignore_index=0).backward()
        optimizer.step()
        schedule.step()
    return model, tokenizer
