"""Test rewards and data before training. The `rewards` command calls these functions and prints their reports.

`check` finds golds and settings that would keep a correct answer from scoring. `score` scores saved completions and
reports statistics such as pass@k. `probe` tests whether a lazy policy can hack the rewards.
"""

from ._apps.audit.check import CheckReport, check
from ._apps.audit.probe import ProbeReport, probe
from ._apps.audit.score import score
from ._apps.audit.scorer import Scorer, list_rewards
from ._apps.audit.summary import ScoreReport
from ._apps.files.records import InputError

__all__ = [
    "CheckReport",
    "InputError",
    "ProbeReport",
    "ScoreReport",
    "Scorer",
    "check",
    "list_rewards",
    "probe",
    "score",
]
