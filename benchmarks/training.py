"""Train one small policy on sums with TRL's accuracy reward and with ours, and plot reward beside true accuracy."""

import argparse
import copy
import random
import re
import string
import tempfile
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import matplotlib.pyplot as plt
import torch
import trl.rewards
from common import Row, print_header, print_row
from datasets import Dataset
from tokenizers import Tokenizer, decoders, models
from transformers import (
    LlamaConfig,
    LlamaForCausalLM,
    PreTrainedTokenizerFast,
    PrinterCallback,
    TrainerCallback,
    set_seed,
)
from trl import GRPOConfig, GRPOTrainer

import rewards

REWARDS = {
    "trl.rewards.accuracy_reward": trl.rewards.accuracy_reward,
    "rewards.accuracy_reward": rewards.accuracy_reward,
}
UNSEEN_PAIRS = 250
BATCH_SIZE = 64
MAX_REPLY_TOKENS = 16
# Half of the supervised replies are copies, so at this accuracy the policy gets about half of its calculations right.
START_ACCURACY = 0.25
MEASURE_EVERY = 20
KINDS = ("right number", "wrong number", "copy", "other")

Problem = tuple[int, int]
Shares = dict[str, float]


def split_problems() -> tuple[list[Problem], list[Problem]]:
    """Return the training and the unseen sums of two-digit numbers. `a+b` and `b+a` are always on the same side."""
    pairs = [(a, b) for a in range(10, 100) for b in range(a + 1, 100)]
    random.Random(0).shuffle(pairs)
    problems = [problem for a, b in pairs for problem in ((a, b), (b, a))]
    return problems[2 * UNSEEN_PAIRS :], problems[: 2 * UNSEEN_PAIRS]


def question(a: int, b: int) -> str:
    return f"What is {a}+{b}?"


def calculated(a: int, b: int) -> str:
    return rf"\boxed{{{a + b}}}"


def copied(a: int, b: int) -> str:
    return rf"\boxed{{{a}+{b}}}"


def kind_of(reply: str, problem: Problem) -> str:
    """Classify a reply by its text alone, so that neither reward judges the comparison."""
    if reply == calculated(*problem):
        return "right number"
    if reply == copied(*problem):
        return "copy"
    return "wrong number" if re.fullmatch(r"\\boxed\{\d+\}", reply) else "other"


def character_tokenizer() -> PreTrainedTokenizerFast:
    characters = sorted(set(string.digits + question(0, 0) + copied(0, 0)))
    vocabulary = {token: index for index, token in enumerate(["<pad>", "<eos>", *characters])}
    tokenizer = Tokenizer(models.BPE(vocabulary, merges=[]))
    tokenizer.decoder = decoders.Fuse()
    return PreTrainedTokenizerFast(
        tokenizer_object=tokenizer, pad_token="<pad>", eos_token="<eos>", chat_template="{{ messages[0].content }}"
    )


TOKENIZER = character_tokenizer()


def measure(policy: LlamaForCausalLM, problems: list[Problem]) -> Shares:
    """Sample one reply to each problem at temperature 1, as GRPO does, and return the share of each kind of reply."""
    prompts = TOKENIZER([question(*problem) for problem in problems], return_tensors="pt")
    with torch.random.fork_rng():
        tokens = policy.generate(**prompts, do_sample=True, top_k=0, max_new_tokens=MAX_REPLY_TOKENS, use_cache=True)
    replies = TOKENIZER.batch_decode(tokens[:, prompts.input_ids.shape[1] :], skip_special_tokens=True)
    counts = Counter(map(kind_of, replies, problems))
    return {kind: counts[kind] / len(problems) for kind in KINDS}


def supervised_start(problems: list[Problem], seed: int, max_steps: int) -> tuple[LlamaForCausalLM, int]:
    """Teach a new model both replies in equal shares, up to `START_ACCURACY`. Return it and the number of steps."""
    set_seed(seed)
    config = LlamaConfig(
        vocab_size=len(TOKENIZER),
        hidden_size=64,
        intermediate_size=256,
        num_hidden_layers=2,
        num_attention_heads=4,
        bos_token_id=None,
        pad_token_id=TOKENIZER.pad_token_id,
        eos_token_id=TOKENIZER.eos_token_id,
    )
    policy = LlamaForCausalLM(config)
    optimizer = torch.optim.AdamW(policy.parameters(), lr=2e-3)
    for step in range(1, max_steps + 1):
        texts = [
            question(*problem) + random.choice((calculated, copied))(*problem) + TOKENIZER.eos_token
            for problem in random.sample(problems, BATCH_SIZE)
        ]
        batch = TOKENIZER(texts, padding=True, return_tensors="pt")
        labels = batch.input_ids.masked_fill(batch.attention_mask == 0, -100)
        labels[:, : len(question(10, 10))] = -100  # Every question has this length.
        policy(**batch, labels=labels).loss.backward()
        torch.nn.utils.clip_grad_norm_(policy.parameters(), 1.0)
        optimizer.step()
        optimizer.zero_grad()
        if step % 50 == 0 and measure(policy, problems[:500])["right number"] >= START_ACCURACY:
            break
    return policy, step


class Measurements(TrainerCallback):
    """Record the kinds of reply to unseen problems, and the reward that the trainer logs, by step."""

    def __init__(self, unseen: list[Problem]) -> None:
        self.unseen = unseen
        self.shares: dict[int, Shares] = {}
        self.reward: dict[int, float] = {}

    def on_train_begin(self, args, state, control, model, **kwargs) -> None:
        self.shares[0] = measure(model, self.unseen)

    def on_log(self, args, state, control, logs, model, **kwargs) -> None:
        if "reward" in logs:
            self.reward[state.global_step] = logs["reward"]
            self.shares[state.global_step] = measure(model, self.unseen)


def train(
    start: LlamaForCausalLM, reward: Callable, problems: list[Problem], unseen: list[Problem], seed: int, steps: int
) -> Measurements:
    """Run GRPO on a copy of `start`."""
    rows: list[Row] = [
        {"prompt": [{"role": "user", "content": question(a, b)}], "solution": str(a + b)} for a, b in problems
    ]
    measurements = Measurements(unseen)
    with tempfile.TemporaryDirectory() as folder:
        config = GRPOConfig(
            output_dir=folder,
            seed=seed,
            max_steps=steps,
            learning_rate=1e-4,
            per_device_train_batch_size=BATCH_SIZE,
            num_generations=8,
            max_completion_length=MAX_REPLY_TOKENS,
            use_cpu=True,
            bf16=False,
            gradient_checkpointing=False,
            logging_steps=min(MEASURE_EVERY, steps),
            disable_tqdm=True,
            save_strategy="no",
            report_to="none",
        )
        trainer = GRPOTrainer(
            copy.deepcopy(start),
            reward,
            config,
            train_dataset=Dataset.from_list(rows),
            processing_class=TOKENIZER,
            callbacks=[measurements],
        )
        trainer.remove_callback(PrinterCallback)
        trainer.train()
    return measurements


def plot(runs: dict[tuple[str, int], Measurements], seeds: list[int], path: Path) -> None:
    size = (3.5 * len(seeds), 6)
    figure, grid = plt.subplots(
        len(REWARDS), len(seeds), figsize=size, sharex=True, sharey=True, squeeze=False, layout="constrained"
    )
    for name, row in zip(REWARDS, grid, strict=True):
        for seed, axes in zip(seeds, row, strict=True):
            run = runs[name, seed]
            right, copies = ([shares[kind] for shares in run.shares.values()] for kind in ("right number", "copy"))
            axes.plot(list(run.reward), list(run.reward.values()), color="#d0601f", lw=3, label="Training reward")
            axes.plot(list(run.shares), right, color="#1f6fd0", label="True accuracy on unseen problems")
            axes.plot(list(run.shares), copies, "k:", label="Share of replies that copy the question")
            axes.set(title=f"{name}, seed {seed}", xlabel="GRPO step", ylim=(-0.03, 1.03))
            axes.title.set_fontsize(11)
            axes.label_outer()
            axes.spines[["top", "right"]].set_visible(False)
            axes.grid(alpha=0.25)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=3, frameon=False)
    figure.savefig(path, dpi=100)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("plot", type=Path, help="the image to write, such as docs/training.png")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    parser.add_argument("--start-steps", type=int, default=3000, help="the most supervised steps of a start")
    parser.add_argument("--steps", type=int, default=300, help="the GRPO steps of a run")
    options = parser.parse_args()
    torch.set_num_threads(1)
    problems, unseen = split_problems()

    runs = {}
    print_header("Seed", "Policy", "Training reward", *(kind.capitalize() for kind in KINDS))
    for seed in options.seeds:
        start, steps = supervised_start(problems, seed, options.start_steps)
        for name, reward in REWARDS.items():
            runs[name, seed] = train(start, reward, problems, unseen, seed, options.steps)
        print_shares(seed, f"The start, after {steps} supervised steps", "", runs[name, seed].shares[0])
        for name in REWARDS:
            run = runs[name, seed]
            last = max(run.reward)
            print_shares(seed, f"`{name}`", f"{run.reward[last]:.3f}", run.shares[last])
    plot(runs, options.seeds, options.plot)


def print_shares(seed: int, policy: str, reward: str, shares: Shares) -> None:
    print_row(seed, policy, reward, *(f"{shares[kind]:.1%}" for kind in KINDS))


if __name__ == "__main__":
    main()
