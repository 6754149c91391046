"""Test rewards before training with them. The `rewards` command is a thin layer over these."""

from ._audit.check import CheckReport, check
from ._audit.probe import ProbeReport, probe
from ._audit.score import score
from ._audit.scorer import Scorer, list_rewards
from ._audit.summary import ScoreReport
from ._files.records import InputError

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
