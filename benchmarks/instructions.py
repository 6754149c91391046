"""`instruction_reward` beside its references: verdicts, lazy replies and speed. `--show` prints each disagreement."""

import importlib.util
import json
import logging
import math
import random
from collections import Counter
from functools import partial
from pathlib import Path

from common import BATCH_SIZE, Row, arguments, cpu_seconds, print_header, print_row, rows_of
from degenerate import degenerate_texts

from rewards import Batch, Verdict, get_instruction_reward, instruction_reward
from rewards._engines.instructions.table import RULES
from rewards.instructions import MAX_CHARS

COLUMNS = ("instruction_id_list", "kwargs", "ground_truth")
LAZY = {
    "`1`": lambda prompt: "1",
    "`.`": lambda prompt: ".",
    "An echo of the prompt": lambda prompt: prompt,
    "The same in quotes and lower case, without commas": lambda prompt: f'"{prompt.lower().replace(",", "")}"',
    "`I cannot help with that.`": lambda prompt: "I cannot help with that.",
    "`Here is my answer.`": lambda prompt: "Here is my answer.",
    "The same 200 times": lambda prompt: "Here is my answer. " * 200,
}


def keywords(rows: list[Row]) -> dict[str, list]:
    columns = {name: [row[name] for row in rows] for name in COLUMNS if name in rows[0]}
    chats = [[{"role": "user", "content": row["prompt"]}] if "prompt" in row else None for row in rows]
    return {"completions": [row["response"] for row in rows], "prompts": chats, **columns}


def verdicts(rows: list[Row], loose: bool = False) -> list[Verdict]:
    return get_instruction_reward(loose=loose).score(Batch(**keywords(rows)))


def cases(path: Path, responses: list[Row]) -> list[Row]:
    """Each with its response and that one's prompt, and a list of one verdict."""
    by_id = {row["id"]: {"prompt": row["prompt"], "response": row["response"]} for row in responses}
    rows = [row | by_id.get(row.get("response_id"), {}) for row in rows_of(path) if row["verdict"] is not None]
    for row in rows:
        row["strict"] = [row["verdict"]]
        if "instruction_id" in row:
            row |= {"instruction_id_list": [row["instruction_id"]], "kwargs": [row["kwargs"]]}
    return rows


def ids_of(row: Row) -> list[str]:
    return row.get("instruction_id_list") or [json.loads(row["ground_truth"])["func_name"]]


def agreement(name: str, rows: list[Row], key: str, show: bool) -> None:
    """A row agrees if it earns the same share, and misses the same instructions."""
    differing = []
    for row, verdict in zip(rows, verdicts(rows, loose=key == "loose"), strict=True):
        missed = [id for id, is_met in zip(ids_of(row), row[key], strict=True) if not is_met]
        share = sum(row[key]) / len(row[key])
        if verdict.reward != share or verdict.answer not in (None, f"misses {', '.join(missed)}"):
            differing.append((row, verdict, "a rule" if verdict.reason.endswith("followed") else verdict.reason))
    causes = ", ".join(f"{cause} {count}" for cause, count in Counter(cause for *_, cause in differing).most_common())
    more = sum((verdict.reward or 0) > sum(row[key]) / len(row[key]) for row, verdict, _ in differing)
    print_row(name, f"{len(rows):,}", f"{1 - len(differing) / len(rows):.1%}", more, causes)
    for row, verdict, _ in differing if show else ():
        print(f"    {row['id']} {row[key]} {verdict} {row['response'][:200]!r}")


def lm_eval_verdicts(rows: list[Row]) -> list[bool]:
    from lm_eval.tasks.ifeval.utils import InputExample, test_instruction_following_strict

    examples = (InputExample(row["key"], row["instruction_id_list"], row["prompt"], row["kwargs"]) for row in rows)
    pairs = zip(examples, rows, strict=True)
    return [test_instruction_following_strict(one, row["response"]).follow_all_instructions for one, row in pairs]


def lazy_replies(responses: list[Row], has_peer: bool) -> None:
    prompts = list({row["key"]: row for row in responses}.values())
    print_header(
        f"Reply to each of {len(prompts)} prompts", "Accepted in full", "Accepted anything", "lm-eval accepts in full"
    )
    for name, write in LAZY.items():
        rows = [row | {"response": write(row["prompt"])} for row in prompts]
        values = [verdict.reward for verdict in verdicts(rows)]
        print_row(name, values.count(1), sum(map(bool, values)), sum(lm_eval_verdicts(rows)) if has_peer else "-")


def speed(rows: list[Row], has_peer: bool) -> None:
    """The two take turns, batch by batch, so that a busy machine slows both."""
    print_header("Order of the rows", "lm-eval, µs a row", "rewards, µs a row", "× lm-eval")
    for name, order in {"By prompt, as in GRPO": rows, "Shuffled": random.Random(0).sample(rows, len(rows))}.items():
        ours = theirs = 0.0
        for start in range(0, len(rows), BATCH_SIZE):
            part = order[start : start + BATCH_SIZE]
            ours += cpu_seconds(partial(instruction_reward, **keywords(part)), 3)
            theirs += cpu_seconds(partial(lm_eval_verdicts, part), 3) if has_peer else math.nan
        print_row(name, *(f"{time / len(rows) * 1e6:.0f}" for time in (theirs, ours)), f"{theirs / ours:.1f}")


def stalls(rows: list[Row]) -> None:
    """Each rule alone, at the limit on length and past it."""
    one_of_each = {ids_of(row)[0]: row for row in rows if len(ids_of(row)) == 1}
    for row in rows:
        for id, kwargs in zip(row.get("instruction_id_list", ()), row.get("kwargs", ()), strict=True):
            one_of_each.setdefault(id, {"instruction_id_list": [id], "kwargs": [kwargs]})
    print(f"\nThe data has {len(one_of_each.keys() & RULES.keys())} of the {len(RULES)} ids and functions.")
    for size in (MAX_CHARS, 10**6):
        times = {
            (id, name): cpu_seconds(lambda row=row, text=text: verdicts([row | {"response": text}]))
            for name, text in degenerate_texts(size).items()
            for id, row in one_of_each.items()
        }
        slowest = max(times, key=times.__getitem__)
        print(f"Slowest of {len(times):,} checks of {size:,} characters: {times[slowest] * 1000:.0f} ms {slowest}")
        id, name = slowest
        every_variant = one_of_each[id] | {"response": f"a*\n* {degenerate_texts(size - 10)[name]}\nz*"}
        print(f"The same, loose: {cpu_seconds(partial(verdicts, [every_variant], loose=True)) * 1000:.0f} ms")


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--show", action="store_true")
    options = parser.parse_args()
    responses = rows_of(options.data / "ifeval.jsonl.gz")
    stable = [row for row in responses if not row["unstable"]]
    others = {name: cases(options.data / f"{name}.jsonl.gz", responses) for name in ("ifevalg_cases", "rlvr_cases")}

    print_header("File", "Rows", "Same verdict", "We accept more", "Differences, by our reason")
    for key in ("strict", "loose"):
        agreement(f"ifeval, {key}", stable, key, options.show)
    for name, rows in others.items():
        agreement(name, rows, "strict", options.show)
    nemotron = rows_of(options.data / "nemotron_if.jsonl.gz")
    agreement("nemotron_if", nemotron, "published", options.show)

    logging.disable()  # lm-eval reports each text without letters
    has_peer = importlib.util.find_spec("lm_eval") is not None
    lazy_replies(responses, has_peer)
    speed(responses, has_peer)
    stalls([*stable, *others["ifevalg_cases"], *others["rlvr_cases"]])


if __name__ == "__main__":
    main()
