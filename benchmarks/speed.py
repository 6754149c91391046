"""Throughput of accuracy_reward beside TRL's and mathruler's, each in one pass in a fresh process with empty caches."""

import json
import logging
import random
import re
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from common import Row, arguments, batches, files, print_header, print_row, rows_of, seconds

CUT_OFF = "cut_off"
FILES = ("rollouts_math_groups", "rollouts_math500", "rollouts_think", "rollouts_long", "rollouts_science", CUT_OFF)
GRADERS = ("trl", "mathruler", "rewards", "three rewards", "floor")
# Not in any file, so it fills no cache that matters. It makes each grader import what it needs and start its workers.
WARM_UP = [
    {"completion": r"\boxed{\frac{\sqrt{1009}}{1013}}", "solution": r"$\frac{1009^{1/2}}{1013}$"},
    {"completion": r"\boxed{1019}", "solution": r"$\sum_{k=1}^{1021} k$"},
]


def floor(completions: list[Any], solution: list[str], **_: Any) -> list[bool]:
    """Find the last box and compare strings: no grader can do less."""
    scores = []
    for messages, gold in zip(completions, solution, strict=True):
        text = messages[0]["content"]
        start = end = text.rfind("\\boxed{") + len("\\boxed{")
        depth = int(start >= len("\\boxed{"))
        while depth and end < len(text):
            depth += {"{": 1, "}": -1}.get(text[end], 0)
            end += 1
        scores.append(text[start : end - 1] == gold)
    return scores


def load(grader: str) -> Callable[..., object]:
    if grader == "trl":
        from trl.rewards import accuracy_reward as theirs

        return theirs
    if grader == "mathruler":
        from mathruler.grader import extract_boxed_content, grade_answer

        def gold_of(text: str) -> str:
            return extract_boxed_content(text) if "\\boxed" in text else text

        return lambda completions, solution, **_: [
            grade_answer(extract_boxed_content(messages[0]["content"]), gold_of(gold))
            for messages, gold in zip(completions, solution, strict=True)
        ]
    if grader == "floor":
        return floor
    import rewards

    mix = [rewards.accuracy_reward, rewards.get_cosine_scaled_reward(1000), rewards.len_reward]
    return mix[0] if grader == "rewards" else lambda **batch: [reward(**batch) for reward in mix]


def long_rows(paths: dict[str, Path]) -> list[Row]:
    """Real rollouts, brought to 30,000 to 100,000 characters with the working of others. A third are cut off.

    None has a mark of reasoning, so a grader cannot tell a cut-off one without searching it.
    """
    rows, generator = rows_of(paths["rollouts_think"]), random.Random(0)
    workings = [re.split(r"\\boxed|Final Answer|</think>", row["completion"])[0].replace("<think>", "") for row in rows]
    for at, row in enumerate(rows):
        size, ending = generator.randint(30_000, 100_000), row["completion"].rpartition("</think>")[2]
        working = "".join(generator.choices(workings, k=200))
        row["completion"] = working[:size] if at % 3 == 0 else f"{working[: size - len(ending)]}\n{ending}"
    return rows


def measure(grader: str, rows: list[Row]) -> dict[str, float]:
    logging.disable()
    warm_up, *work = [*batches(WARM_UP), *batches(rows)]
    for batch in (warm_up, *work):
        batch["completion_ids"] = [range(len(messages[0]["content"]) // 4) for messages in batch["completions"]]
    start = time.perf_counter()
    reward = load(grader)
    reward(**warm_up)
    result = {"start-up": time.perf_counter() - start, "to a worker": 0}
    if grader == "rewards":
        from rewards._engines.math.grade import pool

        ask = pool.map

        def counted(requests: list[Any], *rest: Any) -> Any:
            result["to a worker"] += len(requests)
            return ask(requests, *rest)

        pool.map = counted
    result["µs"] = seconds(lambda: [reward(**batch) for batch in work]) / len(rows) * 1e6
    return result | {"rows": len(rows)}


def chart(results: dict[str, dict[str, dict[str, float]]], path: Path) -> None:
    import matplotlib.pyplot as plt

    figure, axes = plt.subplots(figsize=(8, 4.6), layout="constrained")
    bars = {"trl": ("trl.rewards", "#b0b0b0"), "mathruler": ("mathruler", "#6b6b6b"), "rewards": ("rewards", "#1f6fd0")}
    for offset, (grader, (label, colour)) in enumerate(bars.items()):
        rates = [1e6 / row[grader]["µs"] for row in results.values()]
        drawn = axes.barh(
            [at + 0.28 * (offset - 1) for at in range(len(rates))], rates, 0.26, label=label, color=colour
        )
        axes.bar_label(drawn, [f"{rate:,.0f}" for rate in rates], padding=3, fontsize=8)
    axes.set(xscale="log", xlabel="Completions graded per second (log scale)", xlim=(1, 2e5))
    axes.set_yticks(range(len(results)), [name.removeprefix("rollouts_") for name in results])
    axes.invert_yaxis()
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper center", ncols=3, frameon=False)
    figure.savefig(path, dpi=110)


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--chart", type=Path, help="where to save a chart")
    parser.add_argument("--only", nargs=2, metavar=("GRADER", "FILE"), help="measure one in this process")
    options = parser.parse_args()
    paths = files(options.data, "rollouts_")
    if options.only:
        grader, name = options.only
        print(json.dumps(measure(grader, long_rows(paths) if name == CUT_OFF else rows_of(paths[name]))))
        return

    def in_fresh_process(grader: str, name: str) -> dict[str, float]:
        command = [sys.executable, __file__, str(options.data), "--only", grader, name]
        return json.loads(subprocess.run(command, capture_output=True, check=True).stdout.splitlines()[-1])

    results = {}
    print_header(
        "µs a row", "TRL", "mathruler", "rewards", "floor", "× TRL", "× mathruler", "Three rewards", "To a worker"
    )
    for name in FILES:
        row = results[name] = {grader: in_fresh_process(grader, name) for grader in GRADERS}
        trl, mathruler, ours, three, least = (row[grader]["µs"] for grader in GRADERS)
        times = (f"{value:,.0f}" for value in (trl, mathruler, ours, least, trl / ours))
        share = f"{row['rewards']['to a worker']} of {row['rewards']['rows']}"
        print_row(name, *times, f"{mathruler / ours:.1f}", f"{three / ours:.2f}×", share)
    print(
        "\nStart-up, with a worker:", ", ".join(f"{grader} {row[grader]['start-up']:.2f} s" for grader in GRADERS[:3])
    )
    if options.chart:
        chart(results, options.chart)


if __name__ == "__main__":
    main()
