"""Time and peak memory of `rewards score` on a million rows, each with a prompt of its own. Linux only."""

import itertools
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from common import arguments, files, print_header, print_row, rows_of

ROWS = 1_000_000


def main() -> None:
    rows = rows_of(files(arguments(__doc__).parse_args().data, "rollouts_")["rollouts_math_groups"])
    with tempfile.TemporaryDirectory() as folder:
        with open(Path(folder, "a.jsonl"), "w") as file:
            for number, row in zip(range(ROWS), itertools.cycle(rows)):
                file.write(json.dumps({**row, "problem": f"{number}. {row['problem']}"}) + "\n")
        print_header("From", "To", "Input, MB", "Seconds", "Peak memory, MB")
        for source, target in itertools.pairwise(("a.jsonl", "b.parquet", "c.csv", "d.jsonl")):
            start = time.perf_counter()
            command = [sys.executable, "-m", "rewards", "score", source, "--output", target]
            process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
            _, status, usage = os.wait4(process.pid, 0)
            if status:
                raise SystemExit(f"{command} failed")
            size = Path(folder, source).stat().st_size >> 20
            formats = (Path(name).suffix for name in (source, target))
            print_row(*formats, size, f"{time.perf_counter() - start:.0f}", usage.ru_maxrss >> 10)
            Path(folder, source).unlink()


if __name__ == "__main__":
    main()
