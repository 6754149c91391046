"""Log what a mix of rewards teaches while a trainer runs."""

import inspect
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from ._config.mix import weights_for
from ._config.parts import PART
from ._core.batch import Batch, LogMetric, Relabelled
from ._core.calling import batch_and_options
from ._core.columns import is_sequence
from ._core.composite import Wrapper
from ._core.functions import Function, RewardFunc, as_grader
from ._core.grader import Grader
from ._core.groups import fingerprint
from ._core.verdict import Verdict
from ._runtime.coroutines import run_together
from ._runtime.loading import loading
from ._runtime.ranks import gathered
from .accuracy import accuracy_reward


class _Monitor:
    """Collects each reward's verdicts on a batch, and logs the signal once it has them all."""

    def __init__(self, graders: Sequence[Grader], weights: Sequence[float] | None) -> None:
        self._graders, self._weights = graders, weights
        self._completions: object = None
        self._verdicts: dict[int, Sequence[Verdict]] = {}
        self._has_fractions: set[int] = set()
        """The rewards that have given a value other than 0 or 1. A plain function that does so is a shaping reward."""

    def add(self, index: int, batch: Batch, verdicts: Sequence[Verdict]) -> None:
        if not (log := batch.log_metric):
            return
        if index in self._verdicts or batch.column("completions") != self._completions:
            self._completions, self._verdicts = batch.column("completions"), {}
        self._verdicts[index] = verdicts
        if len(self._verdicts) == len(self._graders):
            scored, self._completions, self._verdicts = self._verdicts, None, {}
            self._log(log, batch, [scored[at] for at in sorted(scored)])

    def _log(self, log: LogMetric, batch: Batch, scored: Sequence[Sequence[Verdict]]) -> None:
        with loading:
            import numpy as np

            from ._engines.correctness import grades_correctness, takes_a_gold
            from ._engines.signal import UNGRADED, Scores, grade_of, is_binary, signal_of

        def own_rows() -> list[tuple[int, list[float], list[int]]]:
            rows = []
            is_plain = list(map(takes_a_gold, self._graders))
            for group, reply, *verdicts in zip(batch.groups(), batch.replies, *scored, strict=True):
                values = [math.nan if verdict.reward is None else verdict.reward for verdict in verdicts]
                grades = [
                    grade_of(v, reply, v.reward == 1 if plain and v.reward is not None else v.correct)
                    for v, plain in zip(verdicts, is_plain, strict=True)
                ]
                rows.append((fingerprint(group), values, grades))
            return rows

        _, rows = gathered(own_rows, in_trainer=batch.keywords.get("trainer_state") is not None)
        if not rows:
            return
        groups, values, grades = zip(*rows, strict=True)
        rewards = []
        columns = zip(
            self._graders, self._weights_in(batch.trainer), np.transpose(values), np.transpose(grades), strict=True
        )
        for at, (grader, weight, own_values, own_grades) in enumerate(columns):
            if isinstance(grader, Function) and not is_binary(own_values):
                self._has_fractions.add(at)
            if at in self._has_fractions:
                own_grades[:] = UNGRADED
            is_shaping = at in self._has_fractions or not grades_correctness(grader)
            rewards.append(Scores(grader.__name__, weight, own_values, own_grades, is_shaping))
        signal = signal_of(np.array(groups, np.uint64), rewards)
        shares = {f"advantage_share/{name}": share for name, share in signal.advantage_share.items()}
        for name, value in {"inverted": signal.inverted, "gives_up": signal.gives_up, **shares}.items():
            if value is not None:
                log(f"monitor/{name}", value)

    def _weights_in(self, trainer: Any) -> Sequence[float]:
        """Return the weights that were given. Without them, a reward has its weight in the trainer, or else 1."""
        if self._weights is not None:
            return self._weights
        weights = [1.0] * len(self._graders)
        for at, reward in enumerate(getattr(trainer, "reward_funcs", ())):
            if isinstance(reward, Monitored) and reward.monitor is self:
                weights[reward.position] = float(trainer.reward_weights[at])
        return weights


@dataclass(frozen=True)
class Monitored(Wrapper):
    """A reward that also shows its verdicts to a monitor. `position` is its place in the monitor's list.

    `logs_bare_columns` is true for the function `accuracy_reward`, whose columns have TRL's names, with no prefix.
    """

    reward: Grader = field(metadata=PART)
    monitor: _Monitor = field(repr=False, metadata={"read": lambda monitor: monitor})
    position: int = field(repr=False)
    logs_bare_columns: bool = field(default=False, repr=False)

    @property
    def _default_name(self) -> str:
        return self.reward.__name__

    @property
    def range(self) -> tuple[float, float]:
        return self.reward.range

    def score(self, batch: Batch) -> list[Verdict]:
        verdicts = self.reward.score(batch)
        self.monitor.add(self.position, batch, verdicts)
        return verdicts

    def __call__(self, /, *args: Any, **keywords: Any) -> Any:
        if not isinstance(self.reward, Function):
            if self.logs_bare_columns and keywords.get("log_extra"):
                keywords["log_extra"] = Relabelled(keywords["log_extra"], "accuracy_reward/", "")
            batch, options = batch_and_options(self.reward, args, keywords)
            return (self.with_parts(lambda part: part.with_options(**options)) if options else self)._rewards(batch)
        # A coroutine is awaited here, because ranks can be gathered only on the trainer's main thread.
        values = self.reward(*args, **keywords)
        if inspect.iscoroutine(values) and isinstance(values := run_together([values])[0], BaseException):
            raise values
        if keywords.get("log_metric") and len(values) == len(batch := Batch(*args[:1], **keywords)):
            numbers = (None if value is None or math.isnan(value) else float(value) for value in values)
            self.monitor.add(self.position, batch, [Verdict(number, "") for number in numbers])
        return values


def with_monitor(reward_funcs: Sequence[RewardFunc], weights: Sequence[float] | None = None) -> list[RewardFunc]:
    r"""Return the same rewards for a trainer, and log what their weighted sum teaches the policy.

    Once every reward has scored a batch, three figures go to the trainer's `log_metric`. No reward is computed twice,
    and a group that is split across ranks is put together first.

    - `monitor/inverted`: of the groups with both right and wrong replies, the share in which a wrong reply has a
      higher total than a right one.
    - `monitor/gives_up`: of the groups with both a wrong attempt and a reply with no answer, the share in which no
      answer beats every wrong attempt.
    - `monitor/advantage_share/<name>`: each reward's share of the variance of the totals within a group.

    Args:
        reward_funcs: The reward functions: ours, TRL's or your own. Pass all of the result to the trainer.
        weights: One weight for each reward, used only for the figures. By default they are the `reward_weights` of
            TRL's trainer, or all 1 for any other caller.

    Returns:
        One reward for each of `reward_funcs`, with the same name, values and logs.

    >>> from rewards import accuracy_reward, think_format_reward
    >>> batch = {"completions": [r"\boxed{7}", r"<think>Hm.</think>\boxed{8}"], "solution": ["7", "7"]}
    >>> logs = {}
    >>> for reward in with_monitor([accuracy_reward, think_format_reward], weights=[1, 2]):
    ...     print(reward.__name__, reward(**batch, log_metric=logs.__setitem__))
    accuracy_reward [1.0, 0.0]
    think_format_reward [0.0, 1.0]
    >>> logs["monitor/inverted"], logs["monitor/advantage_share/accuracy_reward"]
    (1.0, -1.0)
    """
    if not is_sequence(reward_funcs) or not reward_funcs:
        raise TypeError(f"`reward_funcs` must be a list of one or more reward functions, not {reward_funcs!r:.60}.")
    for reward in reward_funcs:
        if not callable(reward) or hasattr(reward, "state_dict"):
            raise TypeError(
                f"with_monitor takes reward functions, not {reward!r:.60}. Build one from its name with "
                "`get_reward_funcs`. Pass a reward model to the trainer beside the monitored rewards."
            )
    graders = list(map(as_grader, reward_funcs))
    monitor = _Monitor(graders, None if weights is None else weights_for(len(graders), weights, "weights"))
    is_accuracy = [getattr(reward, "func", reward) is accuracy_reward for reward in reward_funcs]
    return [Monitored(grader, monitor, at, is_accuracy[at]) for at, grader in enumerate(graders)]
