"""Rewards that depend on the length of a completion."""

import dataclasses
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

from ._core.batch import Batch
from ._core.columns import GOLD, TOKEN_IDS, either
from ._core.composite import Composite, is_right
from ._core.grader import Grader, Measure
from ._core.groups import fingerprint
from ._core.messages import Completion
from ._core.options import Count, NotNegative, Whole
from ._core.parts import PART, RewardSpec, factory, ready
from ._core.ranks import gathered
from ._core.verdict import Verdict
from .accuracy import ACCURACY


@dataclass(frozen=True)
class SoftOverlongPunishment(Measure):
    max_completion_len: Count = 16384
    soft_punish_cache: Whole = 4096

    range = (-1.0, 0.0)
    columns = positional = (TOKEN_IDS,)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.soft_punish_cache > self.max_completion_len:
            raise ValueError(
                f"`soft_punish_cache` ({self.soft_punish_cache}) is the last stretch of `max_completion_len` "
                f"({self.max_completion_len}), so it cannot be longer. Lower it, or raise `max_completion_len`."
            )

    def misfit(self, max_tokens: int) -> str:
        limit = self.max_completion_len
        if limit == max_tokens:
            return ""
        effect = "never reaches -1" if limit > max_tokens else "is a flat -1 for the longest completions"
        effect = "never applies" if limit - self.soft_punish_cache >= max_tokens else effect
        return f"`max_completion_len` is {limit}, so the penalty {effect}. Make them equal"

    def values(self, batch: Batch) -> list[float | None]:
        limit, cache = self.max_completion_len, self.soft_punish_cache
        free = limit - cache
        return [0.0 if n <= free else -1.0 if n > limit else (free - n) / cache for n in map(len, batch.token_ids)]


@factory
def get_soft_overlong_punishment(
    max_completion_len: int, soft_punish_cache: int, *, name: str | None = None
) -> SoftOverlongPunishment:
    """0.0 until the last `soft_punish_cache` tokens before `max_completion_len`, then falling in a line to -1.0.

    Equation 13 of DAPO (Yu et al., 2025, arXiv:2503.14476).

    >>> get_soft_overlong_punishment(100, 20)([[7] * 80, [7] * 85, [7] * 101])
    [0.0, -0.25, -1.0]
    """
    return SoftOverlongPunishment(**locals())


@dataclass(frozen=True)
class OvershootPunishment(Measure):
    max_length: Count
    penalty_scale: NotNegative = 1.0

    range = (-math.inf, 0.0)
    columns = positional = (TOKEN_IDS,)

    def misfit(self, max_tokens: int) -> str:
        is_out_of_reach = self.max_length >= max_tokens
        return f"`max_length` is {self.max_length}, so the penalty never applies. Lower it" * is_out_of_reach

    def values(self, batch: Batch) -> list[float | None]:
        limit, scale = self.max_length, self.penalty_scale
        return [scale * (limit - n) / limit if n > limit else 0.0 for n in map(len, batch.token_ids)]


@factory
def get_overshoot_punishment(
    max_length: int, penalty_scale: float = 1.0, *, name: str | None = None
) -> OvershootPunishment:
    """`-penalty_scale * (tokens - max_length) / max_length` beyond `max_length`, and 0.0 up to it.

    >>> get_overshoot_punishment(100)([[7] * 100, [7] * 150])
    [0.0, -0.5]
    """
    return OvershootPunishment(**locals())


@dataclass(frozen=True)
class _ByRightness(Composite):
    """A reward that treats right and wrong answers differently, and asks another which is which."""

    correct: Grader | None = field(default=None, kw_only=True, metadata=PART)

    judges = ()

    @property
    def parts(self) -> Sequence[Grader]:
        return (self.correct or ACCURACY,)

    def with_parts(self, change: Callable[[Grader], Grader]) -> Self:
        changed = change(self.parts[0])
        return self if changed == self.parts[0] else dataclasses.replace(self, correct=changed)

    def beside(self, judges: Sequence[Grader]) -> Grader:
        """Unless it was told whom to ask, it asks the list's one such reward; of several, the first for maths."""
        if not all(judge == judges[0] for judge in judges):
            judges = [judge for judge in judges if isinstance(judge, type(ACCURACY))]
        return self.with_parts(lambda _: judges[0]) if judges and self.correct is None else self

    def rightness(self, batch: Batch) -> list[tuple[Verdict, bool]]:
        verdicts = self.score_as_own(self.parts[0], batch)
        return list(zip(verdicts, map(is_right, verdicts, self.parts[0].tops(batch)), strict=True))


def _worth(verdict: Verdict, value: float) -> Verdict:
    return verdict if verdict.reward is None else Verdict(value, verdict.reason, verdict.answer, verdict.gold)


@dataclass(frozen=True)
class CosineScaled(_ByRightness):
    max_len: Count = 1000
    min_value_wrong: float = -1.0
    max_value_wrong: float = -0.5
    min_value_correct: float = 0.5
    max_value_correct: float = 1.0
    min_len: Whole = 0

    default_name = "cosine_scaled_reward"
    positional = ("completions", "solution", TOKEN_IDS)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.max_len <= self.min_len:
            raise ValueError(f"`max_len` ({self.max_len}) must be above `min_len` ({self.min_len}).")

    @property
    def range(self) -> tuple[float, float]:
        bounds = self.min_value_wrong, self.max_value_wrong, self.min_value_correct, self.max_value_correct
        return min(bounds), max(bounds)

    @property
    def columns(self) -> Sequence[str]:
        return (*self.parts[0].columns, TOKEN_IDS)

    def lengths(self, batch: Batch) -> list[int]:
        return list(map(len, batch.token_ids))

    def misfit(self, max_tokens: int) -> str:
        if self.max_len == max_tokens:
            return ""
        effect = "never reaches its end" if self.max_len > max_tokens else "is flat for the longest completions"
        return f"`max_len` is {self.max_len}, so the schedule {effect}. Make them equal"

    def verdicts(self, batch: Batch) -> list[Verdict]:
        rows = zip(self.lengths(batch), self.rightness(batch), strict=True)
        return [_worth(verdict, self.schedule(length, correct=right)) for length, (verdict, right) in rows]

    def schedule(self, length: int, *, correct: bool) -> float:
        """The reward for a right or a wrong answer of this length."""
        progress = (length - self.min_len) / (self.max_len - self.min_len)
        progress = 0.0 if progress < 0 else 1.0 if progress > 1 else progress
        if correct:
            short, long = self.max_value_correct, self.min_value_correct
        else:
            short, long = self.min_value_wrong, self.max_value_wrong
        return long + 0.5 * (short - long) * (1.0 + math.cos(progress * math.pi))


@factory
def get_cosine_scaled_reward(
    max_len: int,
    min_value_wrong: float = -1.0,
    max_value_wrong: float = -0.5,
    min_value_correct: float = 0.5,
    max_value_correct: float = 1.0,
    *,
    min_len: int = 0,
    correct: RewardSpec | None = None,
    name: str | None = None,
) -> CosineScaled:
    r"""Pays short right answers most and short wrong ones least, along a cosine from `min_len` to `max_len` tokens.

    A right answer goes from `max_value_correct` to `min_value_correct`, and a wrong one from `min_value_wrong` to
    `max_value_wrong`. It is right where `correct`, by default `accuracy_reward`, gives its top value. From Yeo et al.
    (2025, arXiv:2502.03373).

    >>> get_cosine_scaled_reward(max_len=8)([r"\boxed{7}", r"\boxed{9}"], ["7", "7"], [[1] * 4, [1] * 8])
    [0.75, -0.5]
    """
    return CosineScaled(**locals())


class Len(_ByRightness):
    range = (-0.5, 0.5)
    default_name = "len_reward"
    compares_rows = True

    def lengths(self, batch: Batch) -> list[int]:
        has_tokens = batch.column(TOKEN_IDS) is not None
        return list(map(len, batch.token_ids if has_tokens else (reply.text for reply in batch.replies)))

    def _measured(self, batch: Batch) -> list[tuple[int, int]]:
        references = either(GOLD, *(need for need in self.columns if need != TOKEN_IDS))
        groups = batch.groups(references)
        numbers = {group: fingerprint(group) for group in set(groups)}  # so that a file of them stays small
        return list(zip(map(numbers.__getitem__, groups), self.lengths(batch), strict=True))

    def survey(self, batch: Batch) -> None:
        _widen(batch.notes.setdefault(id(self), {}), self._measured(batch))

    def score(self, batch: Batch) -> list[Verdict]:
        """Whatever can raise is left to `verdicts`, where the other ranks hear of it."""
        return self.verdicts(batch)

    def verdicts(self, batch: Batch) -> list[Verdict]:
        judged: list[tuple[Verdict, bool]] = []

        def measure() -> list[tuple[int, int]]:
            judged.extend(self.rightness(batch))
            return self._measured(batch)

        own, everyone = gathered(measure, in_trainer=batch.keywords.get("trainer_state") is not None)
        spans = batch.notes.get(id(self)) or _widen({}, everyone)
        verdicts = []
        for (verdict, right), (group, length) in zip(judged, own, strict=True):
            shortest, longest = spans.get(group, (0, -1))
            if not shortest <= length <= longest:
                raise ValueError("this row was not in the data that was surveyed, or was read otherwise there")
            value = 0.5 - (length - shortest) / (longest - shortest) if longest > shortest else 0.0
            verdicts.append(_worth(verdict, value if right else min(0.0, value)))
        return verdicts


def _widen(spans: dict[int, tuple[int, int]], rows: Sequence[tuple[int, int]]) -> dict[int, tuple[int, int]]:
    """Each group's shortest and longest length."""
    for group, length in rows:
        shortest, longest = spans.get(group, (length, length))
        spans[group] = (min(shortest, length), max(longest, length))
    return spans


_LEN = Len()


@ready(_LEN)
def len_reward(
    completions: Sequence[Completion], solution: Sequence[object] | None = None, **kwargs: Any
) -> list[float | None]:
    r"""`0.5 - (length - shortest) / (longest - shortest)` within one problem's group, and at most 0.0 if wrong.

    Length is in tokens if `completion_ids` is given, and else in characters. In a trainer, a group that is split
    across ranks is put together first. From Kimi k1.5 (Kimi Team, 2025, arXiv:2501.12599).

    >>> len_reward([r"\boxed{7}", r"\boxed{9}", r"So it is \boxed{7}"], solution=["7"] * 3)
    [0.5, 0.0, -0.5]
    """
    return _LEN(completions, solution=solution, **kwargs)


@factory
def get_len_reward(correct: RewardSpec | None = None, *, name: str | None = None) -> Len:
    """`len_reward`, with an answer counting as right where `correct` gives its top value."""
    return Len(**locals())
