"""Grade generated and mutated replies with the last guard off. Fails if one raises, stalls or is accepted twice."""

import collections
import multiprocessing
import os
import random
import sys
import time
from pathlib import Path

from common import arguments, files, print_header, print_row, rows_of

import rewards

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
from cases import grammar
from support import PIECES

SLOW_SECONDS = 1.0
CHUNK = 2_000
KINDS = ("guesses", "arithmetic", "spaced", "mutated")
_TURNS = (KINDS[0], *KINDS[1:] * 3)  # a reply of the first kind meets every gold, and costs that much more
rollouts: list[dict] = []


def run(seed: int) -> tuple[str, float, list[str]]:
    """The kind of input, the slowest one's CPU time, and the faults."""
    generator, kind = random.Random(seed), _TURNS[seed % len(_TURNS)]
    slowest, faults = 0.0, []
    for _ in range(CHUNK):
        golds, options = [generator.choice(grammar.GOLDS)], {"rel_tol": generator.choice([None, 0.01])}
        if kind == "mutated":
            row = generator.choice(rollouts)
            reply, golds = grammar.mutated(generator, row["completion"], PIECES), [row["solution"]]
        else:
            reply = getattr(grammar, kind)(generator)
            golds = grammar.GOLDS if kind == "guesses" else golds
        accepted = set()
        for gold in golds:
            start = time.process_time()
            try:
                accepted |= {gold} if rewards.grade(reply, gold, **options).reward else set()
            except Exception as error:
                faults.append(f"{error!r} for {reply[-300:]!r} against {gold[-60:]!r}")
            slowest = max(slowest, took := time.process_time() - start)
            if took > SLOW_SECONDS:
                faults.append(f"{took:.1f} s for {reply[-300:]!r} against {gold[-60:]!r}")
        allowed = [pair for sign, pairs in grammar.TWO_READINGS.items() if sign in reply for pair in pairs]
        if len(accepted) > 1 and accepted not in allowed:
            faults.append(f"{reply!r} is accepted for {accepted}")
    return kind, slowest, faults


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--inputs", type=int, default=1_000_000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    os.environ["REWARDS_NO_GUARD"] = "1"
    rollouts.extend(row for path in files(options.data, "rollouts_").values() for row in rows_of(path))
    counts, times, failures = collections.Counter(), collections.defaultdict(float), collections.Counter()
    with multiprocessing.get_context("fork").Pool() as pool:
        for kind, slowest, faults in pool.imap_unordered(
            run, range(options.seed, options.seed + options.inputs // CHUNK)
        ):
            counts[kind] += CHUNK
            times[kind] = max(times[kind], slowest)
            failures[kind] += len(faults)
            for fault in faults[:3]:
                print(fault, flush=True)
    print_header("Kind", "Replies", "Slowest, s", "Faults")
    for kind in KINDS:
        print_row(kind, f"{counts[kind]:,}", f"{times[kind]:.2f}", failures[kind])
    sys.exit(any(failures.values()))


if __name__ == "__main__":
    main()
