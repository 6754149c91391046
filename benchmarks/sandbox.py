"""The code reward on reference solutions and on planted bugs, and its throughput beside an unconfined `python -c`."""

import ast
import itertools
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

from common import Row, arguments, files, print_header, print_row, rows_of, seconds

from rewards import get_code_reward
from rewards._engines.code.sandbox.runner import pool

TIERS = ("landlock", "seccomp")
TIMEOUT = 10.0
SERIAL = itertools.count()
TRIVIAL = "print(int(input()) + 1)"
PROGRAMS = {
    "trivial": TRIVIAL,
    "common imports": "import sys, re, math, heapq, bisect, itertools, functools, collections, typing, random\n"
    + TRIVIAL,
    "numpy": "import numpy\n" + TRIVIAL,
}
SWAPS = {ast.Add: ast.Sub, ast.Sub: ast.Add, ast.Mult: ast.Add, ast.Lt: ast.GtE, ast.Gt: ast.LtE, ast.Eq: ast.NotEq}


def reference(row: Row) -> str:
    return row.get("code") or row["prompt"] + row["canonical_solution"]


def with_a_bug(program: str) -> str | None:
    """The first operator of the last function swapped, or else its first integer raised by one."""
    tree = ast.parse(program)
    function = [node for node in tree.body if isinstance(node, ast.FunctionDef)][-1]
    for node in ast.walk(function):
        if isinstance(node, (ast.BinOp, ast.AugAssign)) and type(node.op) in SWAPS:
            node.op = SWAPS[type(node.op)]()
            return ast.unparse(tree)
        if isinstance(node, ast.Compare) and type(node.ops[0]) in SWAPS:
            node.ops[0] = SWAPS[type(node.ops[0])]()
            return ast.unparse(tree)
    for node in ast.walk(function):
        if isinstance(node, ast.Constant) and type(node.value) is int:
            node.value += 1
            return ast.unparse(tree)
    return None


def in_sandbox(programs: list[str], rows: list[Row], isolation: str) -> list[bool]:
    columns = {"prompts" if name == "prompt" else name: [row[name] for row in rows] for name in rows[0]}
    reward = get_code_reward(binary=True, timeout=TIMEOUT, isolation=isolation)
    return [score == 1.0 for score in reward([f"```python\n{program}\n```" for program in programs], **columns)]


def in_plain_python(program: str, row: Row) -> bool:
    """Only for the data set's own solutions with one token changed, and with a cap on memory."""
    tests = row.get("test_list") or [row["test"], f"check({row['entry_point']})"]
    cap = "import resource as r; r.setrlimit(r.RLIMIT_AS, (1 << 30, 1 << 30)); del r"
    script = "\n".join([cap, *row.get("test_imports", []), program, *tests, "print('reached the end')"])
    try:
        done = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=3 * TIMEOUT)
    except subprocess.TimeoutExpired:
        return False
    return done.stdout.endswith(b"reached the end\n")


def correctness(rows: list[Row]) -> list[int]:
    passed = [sum(in_sandbox([reference(row) for row in rows], rows, tier)) for tier in TIERS]
    bugs, bug_rows = zip(*[(bug, row) for row in rows if (bug := with_a_bug(reference(row)))], strict=True)
    ours = in_sandbox(list(bugs), list(bug_rows), "auto")
    with ThreadPoolExecutor(pool.size) as threads:
        plain = list(threads.map(in_plain_python, bugs, bug_rows))
    return [len(rows), *passed, len(bugs), sum(ours), sum(a != b for a, b in zip(ours, plain, strict=True))]


def throughput(program: str, programs: int = 16, tests: int = 20) -> list[float]:
    """Tests a second, for `python -c` and for each tier."""
    cases = [{"input": str(n), "output": str(n + 1)} for n in range(tests)]

    def unconfined(case: Row) -> None:
        output = subprocess.run([sys.executable, "-c", program], input=case["input"], capture_output=True, text=True)
        assert output.stdout.split() == [case["output"]]

    def confined(tier: str) -> None:
        # Each is new, since the sandbox runs equal programs once and remembers its last batch.
        completions = [f"```python\n{program}  # {next(SERIAL)}\n```" for _ in range(programs)]
        scores = get_code_reward(isolation=tier)(completions, verification_info=[{"test_cases": cases}] * programs)
        assert scores == [1.0] * programs

    with ThreadPoolExecutor(pool.size) as threads:
        times = [seconds(lambda: list(threads.map(unconfined, cases * programs)), 2)]
    times += [seconds(lambda tier=tier: confined(tier), 3) for tier in TIERS]  # the first run includes start-up
    return [programs * tests / time for time in times]


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--speed-only", action="store_true")
    options = parser.parse_args()
    print_header(f"Tests a second, {pool.size} at once", "python -c", *TIERS)
    for name, program in PROGRAMS.items():
        plain, *tiers = throughput(program)
        print_row(name, f"{plain:.0f}", *(f"{rate:.0f} ({rate / plain:.1f}×)" for rate in tiers))
    if not options.speed_only:
        passing = (f"Pass, {tier}" for tier in TIERS)
        print_header("File", "Problems", *passing, "With a planted bug", "Still pass", "Plain Python disagrees")
        for name, path in (files(options.data, "code_humaneval") | files(options.data, "code_mbpp")).items():
            print_row(name, *correctness(rows_of(path)))


if __name__ == "__main__":
    main()
