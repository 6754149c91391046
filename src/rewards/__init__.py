"""Reward functions for GRPO and other RL with verifiable rewards. A drop-in for `trl.rewards`."""

from typing import TYPE_CHECKING, Any

from ._config import catalog as _catalog
from ._core import columns as _columns
from ._runtime.loading import loading as _loading

if TYPE_CHECKING:  # for editors. A family that is missing here works all the same, as `Any`
    from ._config import *
    from ._core.batch import *
    from ._core.errors import *
    from ._core.examples import *
    from ._core.grader import *
    from ._core.verdict import *
    from ._reading.reply import *
    from .accuracy import *
    from .agents import *
    from .choice import *
    from .code import *
    from .combine import *
    from .contests import *
    from .format import *
    from .instructions import *
    from .json_match import *
    from .judge import *
    from .language import *
    from .length import *
    from .monitor import *
    from .qa import *
    from .registry import *
    from .remote import *
    from .repetition import *
    from .rubric import *
    from .schema import *
    from .sql import *
    from .text_similarity import *
    from .tools import *
    from .verifiable import *
    from .vision import *

_EXPORTS = {
    "_config": "ConfigError",
    "_core.batch": "Batch",
    "_core.errors": "RewardsWarning WorkerError",
    "_core.examples": "Example",
    "_core.grader": "Grader",
    "_reading.reply": "Reply read_reply",
    "_core.verdict": "Verdict",
    "registry": "REWARD_FUNCS_REGISTRY get_reward_funcs",
    **{family.module: family.exports for family in _catalog.FAMILIES},
}
_MODULE_OF = {name: module for module, names in _EXPORTS.items() for name in names.split()}
_SUBMODULES = [module for module in _EXPORTS if not module.startswith("_")]
_SUBMODULES += "accuracy_rewards audit format_rewards open_r1 openrlhf other_rewards server slime swift verl".split()
_columns.known_references[:] = _columns.Column(*(family.references for family in _catalog.FAMILIES))

if not TYPE_CHECKING:
    __all__ = sorted(_MODULE_OF)


def __getattr__(name: str) -> Any:
    """Load a name when it is first used, so that a program imports only the rewards that it uses."""
    if name == "__version__":
        with _loading:
            from importlib.metadata import version

            return version("grpo-rewards")
    if name not in _MODULE_OF and name not in _SUBMODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    loaded = _catalog.load(_MODULE_OF[name], name) if name in _MODULE_OF else _catalog.load(name)
    return globals().setdefault(name, loaded)


def __dir__() -> list[str]:
    return [*_MODULE_OF, *_SUBMODULES, "__version__"]
