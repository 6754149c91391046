"""Write verdicts to a trainer's table of completions and to its metrics."""

from collections import Counter
from collections.abc import Mapping, Sequence

from .batch import LogExtra, LogMetric
from .display import storable
from .verdict import Verdict

_ALWAYS_POSSIBLE = ("unfinished_reasoning", "not_applicable", "internal_error")


def log_table(log: LogExtra, name: str, columns: Mapping[str, Sequence[object]], verdicts: Sequence[Verdict]) -> None:
    """Log these columns and the reasons. Each carries the reward's name, since rewards must not share a column."""
    for column, cells in {**columns, "reason": [verdict.reason for verdict in verdicts]}.items():
        log(f"{name}/{column}", [storable(cell) for cell in cells])


def log_reasons(log: LogMetric, name: str, reasons: Sequence[str], verdicts: Sequence[Verdict]) -> None:
    """Log each reason's share of the rows. Zeros are logged too, or the trainer's mean would skip those batches."""
    if not verdicts:
        return
    counts = Counter(verdict.reason for verdict in verdicts)
    for reason in dict.fromkeys((*reasons, *_ALWAYS_POSSIBLE, *counts)):
        log(f"{name}/reason/{reason}", counts[reason] / len(verdicts))
