"""CPU time and peak memory of `rewards score` on many rows, on large rows, and on an unclosed quote. Linux only."""

import itertools
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

from common import Row, arguments, files, print_header, print_row, rows_of

GROUP = 8


def run(what: str, source: Path, *options: object, code: int = 0) -> None:
    command = [sys.executable, "-m", "rewards", "score", source, *options]
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) != code:
        raise SystemExit(f"{command} failed")
    seconds = f"{usage.ru_utime + usage.ru_stime:.1f}"
    print_row(what, source.suffix, source.stat().st_size >> 20, seconds, usage.ru_maxrss >> 10)
    source.unlink()


def through(what: str, rows: Iterable[Row], folder: Path, *suffixes: str) -> None:
    """Each run writes the file that the next one reads."""
    paths = [folder / f"{at}.{suffix}" for at, suffix in enumerate(("jsonl", *suffixes))]
    with paths[0].open("w") as file:
        file.writelines(json.dumps(row) + "\n" for row in rows)
    for source, target in itertools.pairwise(paths):
        run(f"{what}, to {target.suffix}", source, "--output", target)
    run(f"{what}, with a plot", paths[-1], "--plot", folder / "plot.png")


def main() -> None:
    rows = rows_of(files(arguments(__doc__).parse_args().data, "rollouts_")["rollouts_math_groups"])
    print_header("Run", "From", "Input, MB", "CPU seconds", "Peak memory, MB")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        padding = "Let me think about that. " * 40_000
        large = (row | {"completion": f"{at}. {padding}{row['completion']}"} for at, row in enumerate(rows))
        through("800 rows of 1 MB", large, folder, "parquet", "csv", "json")
        with (folder / "broken.csv").open("w") as file:
            file.writelines(itertools.chain(['solution,completion\n1,"x\n'], itertools.repeat(padding + "\n", 800)))
        run("An unclosed quote, refused", folder / "broken.csv", code=2)
        for count in 100_000, 1_000_000:
            numbered = zip(range(count), itertools.cycle(rows))
            many = (row | {"problem": f"{at // GROUP}. {row['problem']}"} for at, row in numbered)
            through(f"{count:,} rows", many, folder, "parquet")


if __name__ == "__main__":
    main()
