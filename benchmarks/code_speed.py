"""Rollouts a second on real problems, and what a C++ compile, an endless loop and a group's shared tests cost."""

import copy
import itertools
import json
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from code_sets import keywords
from common import Row, arguments, print_header, print_row, rows_of, seconds

from rewards import Batch, code_reward, get_code_reward
from rewards._engines.code.sandbox import plain
from rewards._engines.code.sandbox.compiler import CONTEST
from rewards._engines.code.sandbox.runner import pool

SERIAL = itertools.count()
"""Makes each program new, since the sandbox remembers its last batch."""
HEADERS = "#include <bits/stdc++.h>\nusing namespace std;\n"
CPP = {
    "adds two numbers": HEADERS + "int main() { int a, b; cin >> a >> b; cout << a + b; }",
    "with sort, map and priority_queue": HEADERS
    + """int main() {
        vector<int> v(2); cin >> v[0] >> v[1]; sort(v.begin(), v.end());
        map<int, int> m; priority_queue<int> q;
        for (int x : v) m[x]++, q.push(x);
        cout << q.top() + m.begin()->first;
    }""",
}
CALLING = "from typing import *\nfrom collections import *\n{}\nimport json\nprint(Solution().{}(*json.loads(input())))"


def rollouts(rows: list[Row]) -> list[object]:
    """All tests of each accepted program. The peer runs them unconfined, and compares nothing."""
    rows = [row for row in rows if row["accepted"]]
    runs = []
    for row, suite in zip(rows, get_code_reward().references(Batch(**keywords(rows))), strict=True):
        source = CALLING.format(row["program"], *suite.functions) if suite.functions else row["program"]
        runs += [(source, json.dumps(plain.loads(t.given)) if suite.functions else t.given) for t in suite.tests]

    def unconfined(source: str, given: str) -> None:
        subprocess.run([sys.executable, "-c", source], input=given, capture_output=True, text=True, timeout=60)

    with ThreadPoolExecutor(pool.size) as threads:
        peer = seconds(lambda: list(threads.map(unconfined, *zip(*runs, strict=True))))
    code_reward(**keywords(rows[:4]))  # starts the workers, and pushes the parsed tests out
    ours = seconds(lambda: code_reward(**keywords(rows, str(next(SERIAL)))))
    return [len(rows), len(runs), f"{len(rows) / peer:.1f}", f"{len(rows) / ours:.1f} ({peer / ours:.1f}×)"]


def compiling(program: str) -> list[str]:
    """Ours is the whole call, with one test. Its first run builds the header, and is not the shortest."""
    row = {"official_tests": [[{"input": "1 2", "output": "3"}]], "language": ["cpp"]}

    def confined() -> None:
        assert code_reward([f"```cpp\n{program} // {next(SERIAL)}\n```"], **row) == [1.0]

    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "a.cpp").write_text(program)
        peer = seconds(lambda: subprocess.run(["g++", *CONTEST, "-s", "a.cpp"], cwd=folder, check=True), 5)
    ours = seconds(confined, 5)
    return [f"{peer:.2f}", f"{ours:.2f} ({peer / ours:.1f}×)"]


def main() -> None:
    folder = arguments(__doc__).parse_args().data
    print_header("Seconds to compile", "g++", "code_reward")
    for name, program in CPP.items():
        print_row(name, *compiling(program))

    tests = [{"inputs": [str(n) for n in range(40)], "outputs": ["1"] * 40}]
    loop = seconds(lambda: code_reward(["```python\nwhile True: pass\n```"], input_output=tests, timeout=1))
    print(f"\nAn endless loop with 40 tests and a timeout of 1 s: {loop:.1f} s")

    sets = {name: rows_of(folder / f"{name}.jsonl.gz") for name in ("code_taco", "code_livecodebench", "code_leetcode")}
    for copies in (1, 16):
        batch = Batch(**keywords([copy.deepcopy(row) for _ in range(copies) for row in sets["code_leetcode"]]))
        code_reward([])  # the sandbox remembers the last batch's tests too
        time = seconds(lambda batch=batch: get_code_reward().references(batch))
        print(f"Reading the tests of code_leetcode, {copies} rows for each problem: {time:.2f} s")

    print_header(f"Rollouts a second, {pool.size} at once", "Programs", "Tests", "subprocess", "code_reward")
    for name in ("code_taco", "code_livecodebench"):
        print_row(name, *rollouts(sets[name]))


if __name__ == "__main__":
    main()
