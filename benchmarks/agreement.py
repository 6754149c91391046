"""Compare verdicts with TRL's, with math-verify's on a `$`-wrapped gold, and with each file's own scores or labels."""

import logging

from common import Row, arguments, files, print_header, print_row, rows_of
from math_verify import parse, verify
from trl.rewards import accuracy_reward

from rewards import Verdict, grade

_OLDER = "hardverify odyssey_math odyssey_choice odyssey_full gaokao_blank"
LABELLED = [f"labelled_{name}" for name in f"{_OLDER} omni_frontier physics gym_maths small_rl".split()]


def verdict_on(row: Row) -> Verdict:
    return grade(
        row["completion"], row["solution"], question=row.get("question") or row.get("problem") or row.get("prompt")
    )


def peers(row: Row) -> dict[str, bool]:
    text, gold = row["completion"], row["solution"]
    wrapped = gold if "$" in gold or "\\boxed" in gold else f"${gold}$"
    return {
        "TRL": accuracy_reward([[{"content": text}]], [gold]) == [1.0],
        "math-verify": verify(parse(wrapped), parse(text, parsing_timeout=1)),
        **({"source": bool(row["source_score"])} if "source_score" in row else {}),
    }


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--show", action="store_true", help="print each disagreement")
    options = parser.parse_args()
    logging.disable()

    print_header("File", "Right", "Wrong", *(f"{name} accepts" for name in ("rewards", "TRL", "math-verify")))
    for name in LABELLED:
        rows = rows_of(files(options.data, name)[name])
        rows = [row for row in rows if row.get("reward", "accuracy_reward") == "accuracy_reward"]
        accepted = [{"rewards": verdict_on(row).reward == 1.0, **peers(row)} for row in rows]
        right = sum(row["label"] for row in rows)
        cells = []
        for grader in accepted[0]:
            labels = [row["label"] for row, verdicts in zip(rows, accepted, strict=True) if verdicts[grader]]
            cells.append(f"{labels.count(True)} ({labels.count(True) / right:.0%}), {labels.count(False)}")
        print_row(name, right, len(rows) - right, *cells)

    names = ("TRL", "math-verify", "source")
    print_header("File", "Rows", "We accept", *(f"Only we / only {name}" for name in names))
    for name, path in files(options.data, "rollouts_").items():
        rows = rows_of(path)
        ours = [verdict_on(row) for row in rows]
        pairs = [(verdict.reward == 1.0, peers(row)) for verdict, row in zip(ours, rows, strict=True)]
        for number, (verdict, (we, they)) in enumerate(zip(ours, pairs, strict=True)):
            if options.show and set(they.values()) != {we}:
                print("  ", name, number, they, verdict)
        cells = [
            f"{sum(we > they[peer] for we, they in pairs)} / {sum(we < they[peer] for we, they in pairs)}"
            if peer in pairs[0][1]
            else "-"
            for peer in names
        ]
        print_row(name, len(rows), sum(we for we, _ in pairs), *cells)


if __name__ == "__main__":
    main()
