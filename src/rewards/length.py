"""Rewards that depend on the length of a completion."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from ._completions import Completion, prompt_text, texts_of
from ._errors import as_rows, check_number, check_whole, token_ids
from ._math.verdict import Verdict
from ._ranks import gathered
from ._reward import Facts, Reward, factory, facts
from .accuracy import GOLD_COLUMNS, AccuracyReward

TokenIds = Sequence[Sequence[int]]
Unit = Literal["tokens", "characters"]


@dataclass(frozen=True)
class SoftOverlongPunishment(Reward):
    max_completion_len: int
    soft_punish_cache: int

    facts = Facts(-1.0, 0.0, ("completion_ids",))

    def __call__(self, completion_ids: TokenIds | None = None, **kwargs: Any) -> list[float]:
        free = self.max_completion_len - self.soft_punish_cache
        limit, cache = self.max_completion_len, self.soft_punish_cache
        lengths = map(len, token_ids(self.name, completion_ids, kwargs.get("completions")))
        return [0.0 if length <= free else -1.0 if length > limit else (free - length) / cache for length in lengths]


@factory
def get_soft_overlong_punishment(
    max_completion_len: int, soft_punish_cache: int, *, name: str = "soft_overlong_punishment_reward"
) -> SoftOverlongPunishment:
    """0.0 until the last `soft_punish_cache` tokens before `max_completion_len`, then falling in a line to -1.0.

    Equation 13 of DAPO (Yu et al., 2025, arXiv:2503.14476).

    >>> get_soft_overlong_punishment(100, 20)([[7] * 80, [7] * 85, [7] * 101])
    [0.0, -0.25, -1.0]
    """
    check_whole("max_completion_len", max_completion_len, 1)
    check_whole("soft_punish_cache", soft_punish_cache, 0)
    if soft_punish_cache > max_completion_len:
        raise ValueError(
            f"`soft_punish_cache` ({soft_punish_cache}) is the last stretch of `max_completion_len` "
            f"({max_completion_len}), so it cannot be longer. Lower it, or raise `max_completion_len`."
        )
    return SoftOverlongPunishment(name, int(max_completion_len), int(soft_punish_cache))


@dataclass(frozen=True)
class OvershootPunishment(Reward):
    max_length: int
    penalty_scale: float

    facts = Facts(-math.inf, 0.0, ("completion_ids",))

    def __call__(self, completion_ids: TokenIds | None = None, **kwargs: Any) -> list[float]:
        limit, scale = self.max_length, self.penalty_scale
        lengths = map(len, token_ids(self.name, completion_ids, kwargs.get("completions")))
        return [scale * (limit - length) / limit if length > limit else 0.0 for length in lengths]


@factory
def get_overshoot_punishment(
    max_length: int, penalty_scale: float = 1.0, *, name: str = "overshoot_punishment_reward"
) -> OvershootPunishment:
    """`-penalty_scale * (tokens - max_length) / max_length` beyond `max_length`, and 0.0 up to it.

    >>> get_overshoot_punishment(100)([[7] * 100, [7] * 150])
    [0.0, -0.5]
    """
    check_whole("max_length", max_length, 1)
    check_number("penalty_scale", penalty_scale, minimum=0)
    return OvershootPunishment(name, int(max_length), float(penalty_scale))


@dataclass(frozen=True)
class CosineScaledReward(Reward):
    max_len: int
    min_value_wrong: float
    max_value_wrong: float
    min_value_correct: float
    max_value_correct: float
    min_len: int = 0
    unit: Unit = "tokens"

    def __post_init__(self) -> None:
        super().__post_init__()
        check_whole("min_len", self.min_len, 0)
        check_whole("max_len", self.max_len, 1)
        if self.max_len <= self.min_len:
            raise ValueError(f"`max_len` ({self.max_len}) must be above `min_len` ({self.min_len}).")
        for bound, value in self._bounds().items():
            check_number(bound, value)

    def _bounds(self) -> dict[str, float]:
        return {field: value for field, value in vars(self).items() if "_value_" in field}

    @property
    def facts(self) -> Facts:
        needs = (GOLD_COLUMNS, "completion_ids") if self.unit == "tokens" else (GOLD_COLUMNS,)
        return Facts(min(self._bounds().values()), max(self._bounds().values()), needs)

    def __call__(
        self,
        completions: Sequence[Completion],
        solution: Sequence[object] | None = None,
        completion_ids: TokenIds | None = None,
        **kwargs: Any,
    ) -> list[float | None]:
        texts = texts_of(completions)
        lengths = map(len, token_ids(self.name, completion_ids, texts) if self.unit == "tokens" else texts)
        verdicts = AccuracyReward(self.name).verdicts(texts, solution, kwargs)
        return [
            None if verdict.reward is None else self.schedule(length, correct=bool(verdict.reward))
            for verdict, length in zip(verdicts, lengths, strict=True)
        ]

    def schedule(self, length: int, *, correct: bool) -> float:
        """The reward for a right or a wrong answer of this length."""
        progress = (length - self.min_len) / (self.max_len - self.min_len)
        progress = 0.0 if progress < 0 else 1.0 if progress > 1 else progress
        if correct:
            short, long = self.max_value_correct, self.min_value_correct
        else:
            short, long = self.min_value_wrong, self.max_value_wrong
        return float(long + 0.5 * (short - long) * (1.0 + math.cos(progress * math.pi)))


@factory
def get_cosine_scaled_reward(
    max_len: int,
    min_value_wrong: float = -1.0,
    max_value_wrong: float = -0.5,
    min_value_correct: float = 0.5,
    max_value_correct: float = 1.0,
    *,
    min_len: int = 0,
    name: str = "cosine_scaled_reward",
) -> CosineScaledReward:
    r"""Pays short right answers most and short wrong ones least, along a cosine from `min_len` to `max_len` tokens.

    A right answer goes from `max_value_correct` to `min_value_correct`, and a wrong one from `min_value_wrong` to
    `max_value_wrong`. From Yeo et al. (2025, arXiv:2502.03373).

    >>> get_cosine_scaled_reward(max_len=8)([r"\boxed{7}", r"\boxed{9}"], ["7", "7"], [[1] * 4, [1] * 8])
    [0.75, -0.5]
    """
    bounds = min_value_wrong, max_value_wrong, min_value_correct, max_value_correct
    return CosineScaledReward(name, max_len, *bounds, min_len)


@facts(-0.5, 0.5, GOLD_COLUMNS)
def len_reward(
    completions: Sequence[Completion], solution: Sequence[object] | None = None, **kwargs: Any
) -> list[float | None]:
    r"""`0.5 - (length - shortest) / (longest - shortest)` within one prompt's group, and at most 0.0 if wrong.

    Length is in tokens if `completion_ids` is given, and else in characters. In a trainer, a group that is split
    across ranks is put together first. From Kimi k1.5 (Kimi Team, 2025, arXiv:2501.12599).

    >>> len_reward([r"\boxed{7}", r"\boxed{9}", r"So it is \boxed{7}"], solution=["7"] * 3)
    [0.5, 0.0, -0.5]
    """
    verdicts: list[Verdict] = []

    def measure() -> list[tuple[str, int]]:
        texts = texts_of(completions)
        ids = kwargs.get("completion_ids")
        lengths = map(len, texts if ids is None else token_ids("len_reward", ids, texts))
        verdicts.extend(_LEN_ACCURACY.verdicts(texts, solution, kwargs))
        return list(zip(_groups(solution, kwargs, len(texts)), lengths, strict=True))

    own, everyone = gathered(measure, in_trainer=kwargs.get("trainer_state") is not None)
    lengths: dict[str, list[int]] = {}
    for group, length in everyone:
        lengths.setdefault(group, []).append(length)
    spans = {group: (min(values), max(values)) for group, values in lengths.items()}

    scores: list[float | None] = []
    for verdict, (group, length) in zip(verdicts, own, strict=True):
        shortest, longest = spans[group]
        score = 0.5 - (length - shortest) / (longest - shortest) if longest > shortest else 0.0
        scores.append(None if verdict.reward is None else score if verdict.reward else min(0.0, score))
    return scores


_LEN_ACCURACY = AccuracyReward("len_reward")


def group_key(prompt: object, gold: object) -> str:
    """The same, on every rank, for the rows of one group."""
    return f"{str(gold).strip()}\0{prompt_text(prompt).strip()}"


def _groups(solution: Sequence[object] | None, kwargs: Mapping[str, Any], size: int) -> list[str]:
    if kwargs.get("prompts") is None:
        return [""] * size
    prompts = as_rows("prompts", kwargs["prompts"], size)
    golds = _LEN_ACCURACY.golds(solution, kwargs, size)
    return [group_key(prompt, gold) for prompt, gold in zip(prompts, golds, strict=True)]
