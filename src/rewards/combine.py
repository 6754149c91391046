"""Combine rewards by routing, weighting, gating or scaling them.

Each part may be a callable, a registry key, or an entry with parameters such as `{"cosine": {"max_len": 512}}`.
"""

import dataclasses
import fnmatch
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

from ._config.parts import PART, RewardSpec, as_part
from ._core.abilities import ChecksReferences
from ._core.batch import Batch
from ._core.columns import TOKEN_IDS, Column, is_sequence
from ._core.composite import Composite, Router, Wrapper, correctness_graders, with_correctness_from
from ._core.errors import warn_once
from ._core.examples import Finding
from ._core.functions import Function
from ._core.grader import Grader
from ._core.ready import factory
from ._core.rows import is_top, lowest
from ._core.verdict import Verdict, has_full_marks, with_reward


def _read_routes(routes: Any) -> dict[str, Grader]:
    if not isinstance(routes, Mapping) or not routes:
        raise TypeError(
            f"`routes` must map values of the column to rewards, as in {{'math': 'accuracy'}}, not {routes!r}."
        )
    return {str(key): as_part(reward) for key, reward in routes.items()}


@dataclass(frozen=True)
class Routed(Router, ChecksReferences):
    """The grader that `get_routed_reward` returns."""

    routes: Mapping[str, Grader] = field(metadata={"read": _read_routes})
    by: str = "data_source"
    default: Grader | None = field(default=None, metadata=PART)

    @property
    def parts(self) -> Sequence[Grader]:
        """The distinct rewards. Rows of several routes to one reward are scored in one batch, and logged together."""
        rewards = [*self.routes.values(), *filter(None, [self.default])]
        return [reward for at, reward in enumerate(rewards) if reward not in rewards[:at]]

    def with_parts(self, change: Callable[[Grader], Grader]) -> Self:
        routes = {key: change(reward) for key, reward in self.routes.items()}
        return dataclasses.replace(self, routes=routes, default=self.default and change(self.default))

    @property
    def columns(self) -> Sequence[Column]:
        """The routing column, and token ids if a part needs them. A part needs other columns only if it gets rows."""
        return [Column(self.by), *(column for column in super().columns if TOKEN_IDS in column)]

    def _route(self, value: object) -> Grader | None:
        globs = (reward for key, reward in self.routes.items() if fnmatch.fnmatchcase(str(value), key))
        return self.routes.get(str(value)) or next(globs, self.default)

    def choices(self, batch: Batch) -> list[int | None]:
        values, parts = [str(value) for value in batch.column(self.by) or ()], self.parts
        chosen = {value: parts.index(route) for value in set(values) if (route := self._route(value))}
        return [chosen.get(value) for value in values]

    def check_references(self, batch: Batch, findings: Sequence[Finding] = ()) -> list[Finding | None]:
        """Report the rows that have no route."""
        fix = f"the keys are {', '.join(self.routes)}. Add a route for it, or a `default`"
        return [
            None if self._route(value) else Finding(value, None, "", f"no route for `{self.by}` {value!r:.60}: {fix}")
            for value in batch.column(self.by) or ()
        ]

    def verdicts(self, batch: Batch) -> list[Verdict]:
        if None in self.choices(batch):
            raise ValueError(f"{self.__name__} has {next(filter(None, self.check_references(batch))).fault}.")
        return super().verdicts(batch)


@factory
def get_routed_reward(
    routes: Mapping[str, RewardSpec],
    by: str = "data_source",
    default: RewardSpec | None = None,
    *,
    name: str | None = None,
) -> Routed:
    r"""Return a reward that scores each row with the reward that is chosen by the row's value in a column.

    Args:
        routes: Maps values of the column to rewards. A key may be a glob such as `aime*`. An exact match is preferred,
            and then the first glob that matches.
        by: The column to route by.
        default: The reward for a row that matches no key. Without one, such a row raises `ValueError`.
        name: The name under which the reward is logged.

    Returns:
        A reward function that gives each completion the score from its row's reward.

    >>> reward = get_routed_reward({"aime*": "accuracy", "essay": "think_format_reward"})
    >>> reward([r"\boxed{7}", "<think>Hm.</think>So."], data_source=["aime24", "essay"], solution=["7", None])
    [1.0, 1.0]
    """
    return Routed(**locals())


def _read_rewards(rewards: Any) -> tuple[Grader, ...]:
    """Build the parts of a weighted sum. Length rewards among them use the correctness rewards in the same list."""
    listed = [{key: value} for key, value in rewards.items()] if isinstance(rewards, Mapping) else rewards
    if not is_sequence(listed) or not (parts := list(map(as_part, listed))):
        raise TypeError(f"`rewards` must be a list of rewards, such as ['accuracy', 'format'], not {rewards!r}.")
    graders = [grader for reward in parts for grader in correctness_graders(reward)]
    return tuple(with_correctness_from(reward, graders) for reward in parts)


@dataclass(frozen=True)
class Weighted(Composite):
    """The grader that `get_weighted_reward` returns."""

    rewards: tuple[Grader, ...] = field(metadata={"read": _read_rewards})
    weights: tuple[float, ...] | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.weights is not None and len(self.weights) != len(self.rewards):
            raise ValueError(
                f"There are {len(self.rewards)} rewards but {len(self.weights)} `weights`. Give one for each."
            )

    @property
    def parts(self) -> Sequence[Grader]:
        return self.rewards

    def with_parts(self, change: Callable[[Grader], Grader]) -> Self:
        return dataclasses.replace(self, rewards=tuple(map(change, self.rewards)))

    @property
    def _weights(self) -> Sequence[float]:
        return self.weights or [1.0] * len(self.rewards)

    @property
    def range(self) -> tuple[float, float]:
        pairs = zip(self.rewards, self._weights, strict=True)
        ends = [(0.0, weight * reward.range[0], weight * reward.range[1]) for reward, weight in pairs if weight]
        return sum(map(min, ends)), sum(map(max, ends))

    def verdicts(self, batch: Batch) -> list[Verdict]:
        return self.summed(self.score_parts(batch))

    def summed(self, scored: Sequence[Sequence[Verdict]]) -> list[Verdict]:
        """Add up the parts' verdicts for each row.

        The reason and the answer come from the first part that gives a reason. A row has full marks if every part with
        a positive weight has them, and every part with a negative weight is at its lowest value and not above 0.
        """
        verdicts = []
        for row in zip(*scored, strict=True):
            total, is_best = None, True
            for part, weight, verdict in zip(self.rewards, self._weights, row, strict=True):
                if verdict.reward is not None:
                    total = (total or 0.0) + weight * verdict.reward
                    if weight > 0:
                        is_best &= has_full_marks(verdict)
                    elif weight < 0:
                        is_best &= verdict.reward <= min(0.0, lowest(part.range))
            explained = min(row, key=lambda verdict: (not verdict.reason, verdict.reward is None))
            flags = {"correct": _all_correct(row), "full_marks": is_best and total is not None}
            verdicts.append(Verdict(total, explained.reason, explained.answer, explained.gold, **flags))
        return verdicts


def _all_correct(verdicts: Sequence[Verdict]) -> bool | None:
    """Whether every correctness reward that graded a row accepted it. `None` if none graded it."""
    known = [verdict.correct for verdict in verdicts if verdict.correct is not None]
    return all(known) if known else None


@factory
def get_weighted_reward(
    rewards: Sequence[RewardSpec], weights: Sequence[float] | None = None, *, name: str | None = None
) -> Weighted:
    r"""Build the weighted sum of several rewards.

    Args:
        rewards: The rewards to add up.
        weights: One weight for each reward. By default all are 1.
        name: The name under which the reward is logged.

    Returns:
        A reward function that gives each completion the sum. As in TRL, a score of `None` counts as 0, and the sum is
        `None` if every score is.

    >>> get_weighted_reward(["accuracy", "think_format_reward"], [1, 0.25])([r"<think></think>\boxed{7}"], solution=[7])
    [1.25]
    """
    return Weighted(**locals())


@dataclass(frozen=True)
class Gated(Composite):
    """The grader that `get_gated_reward` returns."""

    reward: Grader = field(metadata=PART)
    when: Grader = field(metadata=PART)
    otherwise: float | None = None

    @property
    def _default_name(self) -> str:
        return f"gated_{self.reward.__name__}"

    @property
    def parts(self) -> Sequence[Grader]:
        return self.reward, self.when

    def with_parts(self, change: Callable[[Grader], Grader]) -> Self:
        return dataclasses.replace(self, reward=change(self.reward), when=change(self.when))

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "reward", with_correctness_from(self.reward, correctness_graders(self.when)))
        if math.isinf(self._failed_value):
            raise ValueError(
                f"{self.reward.__name__} has no lowest value, so pass `otherwise`: the value for a row that fails the "
                "gate. Choose one that no right reply will fall below."
            )

    @property
    def _failed_value(self) -> float:
        """The value of a row that fails the gate."""
        if self.otherwise is not None:
            return self.otherwise
        return 0.0 if isinstance(self.reward, Function) else self.reward.range[0]

    @property
    def range(self) -> tuple[float, float]:
        return min(self.reward.range[0], self._failed_value), max(self.reward.range[1], self._failed_value)

    def verdicts(self, batch: Batch) -> list[Verdict]:
        verdicts = []
        bounds = self.range
        for inner, gate in zip(*self.score_parts(batch), strict=True):
            is_open = has_full_marks(gate)
            value = None if gate.reward is None else inner.reward if is_open else self._failed_value
            flags = {"correct": _all_correct((inner, gate)), "full_marks": value is not None and is_top(value, bounds)}
            verdicts.append(Verdict(value, gate.reason, gate.answer, gate.gold, **flags))
        return verdicts


@factory
def get_gated_reward(
    reward: RewardSpec, when: RewardSpec, otherwise: float | None = None, *, name: str | None = None
) -> Gated:
    r"""Return a reward that gives the score of `reward` only to rows that get the top score from `when`.

    Args:
        reward: The reward for rows that pass the gate.
        when: The gate, usually a correctness reward. If it gives a row `None`, the result is `None` too.
        otherwise: The score of a row that fails the gate. The default is the lowest value in the range of `reward`,
            so that failing never scores higher than passing. For a plain function it is 0. It must be given if
            `reward` has no lowest value.
        name: The name under which the reward is logged.

    Returns:
        A reward function that gives each completion the score of `reward` if it passes the gate, and `otherwise` if it
        does not.

    >>> get_gated_reward("think_format_reward", when="accuracy")([r"<think></think>\boxed{7}"] * 2, solution=[7, 8])
    [1.0, 0.0]
    """
    return Gated(**locals())


@dataclass(frozen=True)
class Scaled(Wrapper):
    """The grader that `get_scaled_reward` returns."""

    reward: Grader = field(metadata=PART)
    low: float = 0.0
    high: float = 1.0

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.low >= self.high:
            raise ValueError(
                f"`low` ({self.low}) must be below `high` ({self.high}). To turn a reward round, weight it."
            )
        if not 0 < self._source_range[1] - self._source_range[0] < math.inf:
            raise ValueError(
                f"{self.reward.__name__} runs over {self._source_range}, which cannot be scaled. Weight it instead."
            )

    @property
    def _source_range(self) -> tuple[float, float]:
        return (0.0, 1.0) if isinstance(self.reward, Function) else self.reward.range

    @property
    def _default_name(self) -> str:
        return f"scaled_{self.reward.__name__}"

    @property
    def range(self) -> tuple[float, float]:
        return self.low, self.high

    def _scale(self, value: float) -> float:
        bottom, top = self._source_range
        if not bottom - 1e-9 <= value <= top + 1e-9:
            warn_once(self.__name__, f"{self.__name__} takes its part to run from {bottom} to {top}, but got {value}.")
        return self.low + (value - bottom) / (top - bottom) * (self.high - self.low)

    def verdicts(self, batch: Batch) -> list[Verdict]:
        return [
            with_reward(v, None if v.reward is None else self._scale(v.reward), full_marks=v.full_marks)
            for v in self.score_only_part(batch)
        ]


@factory
def get_scaled_reward(reward: RewardSpec, low: float, high: float, *, name: str | None = None) -> Scaled:
    r"""Build a copy of a reward whose range is mapped linearly onto the range from `low` to `high`.

    Args:
        reward: The reward to scale. A plain function declares no range, so it is assumed to score from 0 to 1.
        low: The new lowest score.
        high: The new highest score. It must be above `low`.
        name: The name of this reward in the trainer's logs.

    Returns:
        A reward function that gives each completion the scaled score, or `None` where `reward` does.

    >>> get_scaled_reward("accuracy", -1, 1)([r"\boxed{7}", r"\boxed{8}"], solution=[7, 7])
    [1.0, -1.0]
    """
    return Scaled(**locals())
