"""Time and memory on the output of a collapsing policy, under a memory cap of 1 GB. Linux only; needs no data."""

import resource
import runpy
import subprocess
import sys
from pathlib import Path

from common import print_header, print_row, seconds

import rewards
from rewards._engines.math.grade import pool

DEGENERATE = runpy.run_path(str(Path(__file__).parent.parent / "tests" / "cases" / "degenerate.py"))
FILLERS = (
    "Wait, let me check. ",
    "the answer is ",
    "\\boxed{",
    "\\boxed{} ",
    "\\boxed{1}. ",
    "{",
    "$",
    "\n",
    "<answer>",
)


def import_seconds(statement: str) -> float:
    script = f"import time; start = time.perf_counter(); {statement}; print(time.perf_counter() - start)"
    return min(float(subprocess.check_output([sys.executable, "-c", script])) for _ in range(5))


def grading_seconds(completion: str, gold: str = "42") -> float:
    return seconds(lambda: rewards.grade(completion, gold))


def sums_seconds(first: int, at_a_time: int) -> float:
    """For 48 rows that each need a worker."""
    golds = [rf"\sum_{{k=1}}^{{n}} (k^3 + {number}k)" for number in range(first, first + 48)]
    parts = [golds[at : at + at_a_time] for at in range(0, len(golds), at_a_time)]
    return seconds(lambda: [rewards.accuracy_reward([r"\boxed{n^4}"] * len(part), part) for part in parts])


def main() -> None:
    resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))
    for statement in ("import rewards", "from rewards import *", "import rewards; rewards.grade('1', '1')"):
        print(f"{statement}: {import_seconds(statement) * 1000:.0f} ms")
    grading_seconds("1")

    times = {}
    for name, gold, completion, expected in DEGENERATE["ANSWERS"]:
        times[name] = grading_seconds(completion, gold)
        if expected not in (None, rewards.grade(completion, gold).reward):
            raise SystemExit(f"{name}: wrong value")
    slowest = max(times, key=times.__getitem__)
    print(f"Slowest of {len(times)} degenerate answers: {times[slowest] * 1000:.0f} ms ({slowest})")

    print_header("Filler, with no answer in it", "100,000 characters, ms", "1,000,000, ms", "Ratio")
    for filler in FILLERS:
        short, long = (grading_seconds(filler * (size // len(filler))) for size in (10**5, 10**6))
        print_row(f"`{filler!r}`", f"{short * 1000:.1f}", f"{long * 1000:.1f}", f"{long / short:.1f}")

    print_header("Distinct completions", "Peak memory, MB")
    for start in range(0, 10**6, 100):
        numbers = range(start, start + 100)
        rewards.accuracy_reward([rf"\boxed{{\frac{{{n}}}{{7}}}}" for n in numbers], list(numbers))
        if numbers.stop in (10**4, 10**5, 10**6):
            print_row(f"{numbers.stop:,}", resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024)

    sums_seconds(100, 48)  # starts the workers
    print(
        f"\nWorker rows in one batch, against one at a time: {sums_seconds(200, 1) / sums_seconds(300, 48):.1f}×",
        end=" ",
    )
    print(f"with {pool.size} workers")


if __name__ == "__main__":
    main()
