"""Whether the installed algebra libraries can be trusted without a trial.

Few rows need a worker, so one that cannot start might otherwise show only hours into a run.
"""

import importlib.metadata

from rewards._runtime.loading import loading
from rewards._runtime.workers import STARTUP_SECONDS

_USUAL = {
    "math-verify": ("0.9.",),
    "latex2sympy2-extended": ("1.11.",),
    "antlr4-python3-runtime": ("4.9.3", "4.11", "4.13.2"),
}
TRIALS = [[[r"\sum_{k=1}^{2} k"], [gold], 0.0, STARTUP_SECONDS] for gold in (r"\int_0^3 1 dx", "4")]
"""A right answer and a wrong one. A worker does not start unless it tells them apart."""


def are_usual() -> bool:
    with loading:  # reading the metadata imports more
        return all(_version(name).startswith(usual) for name, usual in _USUAL.items())


def _version(name: str) -> str:
    try:
        return importlib.metadata.version(name)
    except importlib.metadata.PackageNotFoundError:
        return ""
