"""Check whether the installed algebra libraries are versions that are known to work.

Other versions are tested by starting a worker at the first call. Few rows need a worker, so a broken installation might
otherwise be noticed only hours into a run.
"""

import importlib.metadata

from rewards._runtime.loading import loading
from rewards._runtime.workers import STARTUP_SECONDS

_USUAL = {
    "math-verify": ("0.9.",),
    "latex2sympy2-extended": ("1.11.",),
    "antlr4-python3-runtime": ("4.9.3", "4.11", "4.13.2"),
}
TRIALS = [[[r"\sum_{k=1}^{2} k"], [gold], 0.0, STARTUP_SECONDS] for gold in (r"\sum_{j=1}^{3} 1", "4")]
"""Two self-test requests, one correct and one wrong. A worker exits at start-up unless it grades both properly."""


def are_usual() -> bool:
    with loading:  # reading package metadata imports further modules
        return all(_version(name).startswith(usual) for name, usual in _USUAL.items())


def _version(name: str) -> str:
    try:
        return importlib.metadata.version(name)
    except importlib.metadata.PackageNotFoundError:
        return ""
