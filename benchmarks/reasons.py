"""Score every rollouts file with accuracy_reward, and print the count of each reason and the time taken."""

import time
from collections import Counter

from common import arguments, batches, files, print_header, print_row, rows_of

from rewards import accuracy_reward, get_accuracy_reward

REASONS = (*get_accuracy_reward().reasons, "unfinished_reasoning", "bad_gold")


def main() -> None:
    data = arguments(__doc__).parse_args().data
    accuracy_reward([r"\boxed{1}"], ["1"])  # imports the grader
    print_header("File", "Rows", *REASONS, "ms")
    for name, path in files(data, "rollouts_").items():
        logged: dict[str, list[str]] = {}
        rows = rows_of(path)
        start = time.perf_counter()
        for batch in batches(rows):
            accuracy_reward(
                **batch, log_extra=lambda column, values, to=logged: to.setdefault(column, []).extend(values)
            )
        elapsed = time.perf_counter() - start
        counts = Counter(logged["reason"])
        print_row(name, len(rows), *(counts[reason] for reason in REASONS), f"{elapsed * 1000:.0f}")


if __name__ == "__main__":
    main()
