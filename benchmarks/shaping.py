"""Speed of the format, length and repetition rewards, beside TRL's counterparts and on degenerate text."""

import runpy
from pathlib import Path

import trl.rewards
from common import BATCH_SIZE, arguments, files, print_header, print_row, rows_of, seconds
from transformers import AutoTokenizer

import rewards
from rewards import open_r1

DEGENERATE = runpy.run_path(str(Path(__file__).parent.parent / "tests" / "cases" / "degenerate.py"))
WARM_UP = {"completions": [[{"content": r"\boxed{1}"}]], "solution": ["1"], "completion_ids": [[1] * 999]}


def main() -> None:
    paths = files(arguments(__doc__).parse_args().data, "rollouts_")
    tokenizer = AutoTokenizer.from_pretrained("HuggingFaceTB/SmolLM2-135M-Instruct")
    rows = rows_of(paths["rollouts_think"])[:BATCH_SIZE]
    real = {
        "completions": [[{"role": "assistant", "content": row["completion"]}] for row in rows],
        "completion_ids": tokenizer([row["completion"] for row in rows], verbose=False).input_ids,
        "solution": [row["solution"] for row in rows],
        "prompts": [[{"role": "user", "content": row["problem"]}] for row in rows],
    }
    stream = tokenizer("".join(row["completion"] for row in rows_of(paths["rollouts_long"])), verbose=False).input_ids
    long = {"completion_ids": [stream[at * 16_000 : (at + 1) * 16_000] for at in range(BATCH_SIZE)]}
    short = {"completion_ids": [ids[:32] for ids in real["completion_ids"]]}

    print_header("Batch of 64", "TRL, ms", "rewards, ms", "× TRL", "Same values")
    for name, factory, batch in (
        ("think_format_reward", None, real),
        ("get_soft_overlong_punishment", (1280, 256), real),
        ("get_cosine_scaled_reward", (1000,), real),
        ("get_repetition_penalty_reward", (), short),
        ("get_repetition_penalty_reward", (), real),
        ("get_repetition_penalty_reward", (), long),
    ):
        theirs, ours = (getattr(source, name) for source in (trl.rewards, rewards))
        if factory is not None:
            theirs, ours = theirs(*factory), ours(*factory)
        for reward in (theirs, ours):
            reward(**WARM_UP)
        repeats = 1 if "cosine" in name else 3 if batch is long else 100  # a second cosine run would hit our cache
        turns = [[seconds(lambda r=reward, b=batch: r(**b)) for reward in (theirs, ours)] for _ in range(repeats)]
        their_time, our_time = map(min, zip(*turns, strict=True))
        same = sum(a == b for a, b in zip(theirs(**batch), ours(**batch), strict=True))
        size = ", 16,000 tokens" if batch is long else ", 32 tokens" if batch is short else ""
        print_row(
            name + size, f"{their_time * 1000:.3f}", f"{our_time * 1000:.3f}", f"{their_time / our_time:.1f}", same
        )

    kinds = ("format", "tag_count", "steps", "len", "cosine", "overlong", "repetition")
    shaping = {reward for key, reward in rewards.REWARD_FUNCS_REGISTRY.items() if any(kind in key for kind in kinds)}
    shaping |= {open_r1.get_repetition_penalty_reward(3, -1.0), rewards.get_format_reward(["think", "answer"])}
    for reward in shaping:  # so that its libraries are loaded
        reward(completions=[DEGENERATE["TEXTS"][0]], completion_ids=[range(1000)], solution=["42"])
    times = {}
    for text in DEGENERATE["TEXTS"] + [completion for _, _, completion, _ in DEGENERATE["ANSWERS"]]:
        ids = tokenizer(text.encode(errors="replace").decode(), verbose=False).input_ids
        for number, reward in enumerate(shaping):
            # Each reward gets a text of its own, so that none is served from another's cache.
            batch = {"completions": [text + " " * number], "completion_ids": [ids], "solution": ["42"]}
            times[reward.__name__, text[:20]] = seconds(lambda r=reward, b=batch: r(**b))
    slowest = max(times, key=times.__getitem__)
    print(f"\nSlowest on a degenerate text: {times[slowest] * 1000:.0f} ms, {slowest}")


if __name__ == "__main__":
    main()
