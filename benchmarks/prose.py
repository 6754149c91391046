"""How often an answer in ordinary prose scores 1, for right replies and for wrong ones."""

import json
import random
import re
from pathlib import Path

from common import Row, arguments, print_header, print_row, rows_of

import rewards

CASES = Path(__file__).parent.parent / "tests" / "cases"


def cases(name: str) -> list[Row]:
    return [json.loads(line) for line in (CASES / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()]


def counts(rows: list[Row]) -> list[str]:
    """Return how many of the right rows score 1, and how many of the wrong ones."""
    accepted: dict[bool, list[bool]] = {True: [], False: []}
    for row in rows:
        reward = getattr(rewards, row.get("reward", "qa_reward"))
        question = row.get("question") or row.get("prompt")
        (score,) = reward([row["completion"]], [row["solution"]], prompts=[question])
        accepted[bool(row.get("label", row.get("expected")))].append(score == 1)
    return [f"{sum(found)} of {len(found)}" if found else "" for found in accepted.values()]


def drafts(data: Path) -> list[Row]:
    """Real reasoning without its marks, as verl passes it, cut off at ten words of its last two thirds."""
    generator, rows = random.Random(0), []
    for row in rows_of(data / "rollouts_think.jsonl.gz"):
        reasoning = row["completion"].partition("</think>")[0].replace("<think>", "")
        ends = [word.end() for word in re.finditer(r"[A-Za-z]+|\S", reasoning)]
        for end in generator.sample(ends[len(ends) // 3 :], 10):
            cut = {"completion": reasoning[:end], "question": row["problem"], "reward": "accuracy_reward"}
            rows.append(row | cut | {"label": False})
    return rows


def main() -> None:
    data = arguments(__doc__).parse_args().data
    natural = cases("natural_replies")
    print_header("Replies", "Right ones that score 1", "Wrong ones that score 1")
    for kind in dict.fromkeys(row["kind"] for row in natural):
        print_row(kind, *counts([row for row in natural if row["kind"] == kind]))
    print_row("natural_replies", *counts(natural))
    print_row("natural_replies_held_out", *counts(cases("natural_replies_held_out")))
    for name in ("labelled_evouna_sentence", "labelled_short_answers"):
        print_row(name, *counts(rows_of(Path(data) / f"{name}.jsonl.gz")))
    print_row("reasoning that is cut off", *counts(drafts(Path(data))))


if __name__ == "__main__":
    main()
