"""How often the 95% interval holds the truth, and how many wrong golds the suspects find."""

import itertools
import random

import numpy as np
from common import arguments, files, print_header, print_row, rows_of

from rewards._apps.audit.estimates import pass_at_each
from rewards.audit import score

TRIALS, SAMPLES, SPOILT = 2000, 8, 20


def coverage() -> None:
    """Each problem's chance of being solved is drawn from a beta distribution, whose pass@k is known."""
    generator = np.random.default_rng(0)
    print_header("True pass@1", "Problems", "pass@1 covered", f"pass@{SAMPLES} covered")
    for (a, b), problems in itertools.product([(0.5, 0.5), (2, 0.2), (0.1, 2)], [10, 30, 500]):
        truths = 1 - np.cumprod([(b + k) / (a + b + k) for k in range(SAMPLES)])
        covered = np.zeros(SAMPLES)
        for _ in range(TRIALS):
            right = generator.binomial(SAMPLES, generator.beta(a, b, problems))
            lows, highs = np.array([one.interval for one in pass_at_each(np.full(problems, SAMPLES), right)]).T
            covered += (lows <= truths) & (truths <= highs)
        print_row(f"{truths[0]:.2f}", problems, *(f"{count / TRIALS:.1%}" for count in covered[[0, -1]]))


def main() -> None:
    rows = rows_of(files(arguments(__doc__).parse_args().data, "rollouts_")["rollouts_math_groups"])
    summary = score(rows).rewards["accuracy_reward"]
    print(f"pass@1 {summary.pass_at['1']:.3f}, pass@8 {summary.pass_at['8']:.3f}, majority {summary.majority:.3f}")
    print(*summary.suspects, sep="\n")

    golds = {row["group"]: row["solution"] for row in rows}
    generator = random.Random(0)
    spoilt = {
        group: generator.choice([gold for gold in golds.values() if gold != golds[group]])
        for group in generator.sample(list(golds), SPOILT)
    }
    changed = [row | {"solution": spoilt.get(row["group"], row["solution"])} for row in rows]
    suspects = score(changed, limit=None).rewards["accuracy_reward"].suspects
    listed = {rows[int(suspect.place.removeprefix("row:")) - 1]["group"] for suspect in suspects}
    print(f"Of {SPOILT} golds taken from other problems, {len(listed & spoilt.keys())} are listed.")
    print(f"{len(listed - spoilt.keys())} others are listed.")
    coverage()


if __name__ == "__main__":
    main()
