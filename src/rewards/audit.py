"""Test rewards before training with them. The `rewards` command is a thin layer over these."""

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
