"""What the benchmarks share."""

import argparse
import gzip
import json
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

Row = dict[str, Any]
BATCH_SIZE = 64


def arguments(description: str | None) -> argparse.ArgumentParser:
    """A parser that takes the data folder. Faults of the data are counted here, so their warnings are off."""
    warnings.filterwarnings("ignore", message="Rows with a gold|.*gives a row None|Completions close")
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder of .jsonl.gz files that docs/benchmarks.md lists")
    return parser


def rows_of(path: Path) -> list[Row]:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def files(folder: Path, prefix: str) -> dict[str, Path]:
    found = {path.name.removesuffix(".jsonl.gz"): path for path in sorted(folder.glob(f"{prefix}*.jsonl.gz"))}
    if not found:
        raise SystemExit(f"There is no {prefix}*.jsonl.gz in {folder}.")
    return found


def batches(rows: Sequence[Row]) -> Iterator[dict[str, list[Any]]]:
    """The keywords that a trainer would pass."""
    for start in range(0, len(rows), BATCH_SIZE):
        part = rows[start : start + BATCH_SIZE]
        yield {
            "prompts": [[{"role": "user", "content": row.get("problem", "")}] for row in part],
            "completions": [[{"role": "assistant", "content": row["completion"]}] for row in part],
            "solution": [row["solution"] for row in part],
        }


def seconds(action: Callable[[], object], repeats: int = 1, clock: Callable[[], float] = time.perf_counter) -> float:
    """The shortest of some runs."""
    times = []
    for _ in range(repeats):
        start = clock()
        action()
        times.append(clock() - start)
    return min(times)


def cpu_seconds(action: Callable[[], object], repeats: int = 1) -> float:
    return seconds(action, repeats, time.process_time)


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_header(*names: str) -> None:
    print()
    print_row(*names)
    print("|" + "---|" * len(names))
