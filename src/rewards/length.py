"""Rewards that depend on the length of a completion."""

import dataclasses
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self, cast

from ._config.parts import PART, RewardSpec
from ._core.abilities import HasLengthLimit, NeedsWholeGroup
from ._core.batch import Batch
from ._core.columns import GOLD, TOKEN_IDS, Column
from ._core.composite import Composite, correctness_graders
from ._core.functions import RewardFunc, as_grader
from ._core.grader import Grader, needed_columns
from ._core.groups import fingerprint
from ._core.measure import Measure
from ._core.options import Count, NotNegative, Whole, preset
from ._core.ready import factory, ready
from ._core.rows import is_top
from ._core.verdict import Verdict, has_full_marks, with_reward
from ._reading.messages import Completion
from ._runtime.ranks import gathered
from .accuracy import ACCURACY, Accuracy


@dataclass(frozen=True)
class SoftOverlongPunishment(Measure, HasLengthLimit):
    max_completion_len: Count = 16384
    soft_punish_cache: Whole = 4096

    range = (-1.0, 0.0)
    columns = _positional = (TOKEN_IDS,)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.soft_punish_cache > self.max_completion_len:
            raise ValueError(
                f"`soft_punish_cache` ({self.soft_punish_cache}) is the last stretch of `max_completion_len` "
                f"({self.max_completion_len}), so it cannot be longer. Lower it, or raise `max_completion_len`."
            )

    def length_limit_conflict(self, max_tokens: int) -> str | None:
        limit = self.max_completion_len
        if limit == max_tokens:
            return None
        effect = "never reaches -1" if limit > max_tokens else "is a flat -1 for the longest completions"
        effect = "never applies" if limit - self.soft_punish_cache >= max_tokens else effect
        return f"`max_completion_len` is {limit}, so the penalty {effect}. Make them equal"

    def measure(self, batch: Batch) -> list[float]:
        limit, cache = self.max_completion_len, self.soft_punish_cache
        free = limit - cache
        return [0.0 if n <= free else -1.0 if n > limit else (free - n) / cache for n in map(len, batch.token_ids)]


SOFT_OVERLONG = SoftOverlongPunishment()
SOFT_OVERLONG_IN_TRLS_SCRIPT = preset(SoftOverlongPunishment, max_completion_len=1280, soft_punish_cache=256)


@factory
def get_soft_overlong_punishment(
    max_completion_len: int, soft_punish_cache: int, *, name: str | None = None
) -> SoftOverlongPunishment:
    """Build a penalty that grows linearly as a completion nears the length limit.

    This is equation 13 of DAPO (Yu et al., 2025, arXiv:2503.14476).

    Args:
        max_completion_len: The length, in tokens, at which the penalty reaches -1.
        soft_punish_cache: How many tokens before `max_completion_len` the penalty starts.
        name: The name of this reward in the trainer's logs.

    Returns:
        A reward function that takes `completion_ids`, and scores each completion from -1 to 0.

    >>> get_soft_overlong_punishment(100, 20)([[7] * 80, [7] * 85, [7] * 101])
    [0.0, -0.25, -1.0]
    """
    return SoftOverlongPunishment(**locals())


@dataclass(frozen=True)
class OvershootPunishment(Measure, HasLengthLimit):
    max_length: Count
    penalty_scale: NotNegative = 1.0

    range = (-math.inf, 0.0)
    columns = _positional = (TOKEN_IDS,)

    def length_limit_conflict(self, max_tokens: int) -> str | None:
        if self.max_length < max_tokens:
            return None
        return f"`max_length` is {self.max_length}, so the penalty never applies. Lower it"

    def measure(self, batch: Batch) -> list[float]:
        limit, scale = self.max_length, self.penalty_scale
        return [scale * (limit - n) / limit if n > limit else 0.0 for n in map(len, batch.token_ids)]


@factory
def get_overshoot_punishment(
    max_length: int, penalty_scale: float = 1.0, *, name: str | None = None
) -> OvershootPunishment:
    """Build a penalty in proportion to how far a completion runs past a length limit.

    Args:
        max_length: The greatest length, in tokens, that has no penalty.
        penalty_scale: The size of the penalty for a completion of twice `max_length`.
        name: The name of this reward in the trainer's logs.

    Returns:
        A reward function that takes `completion_ids`. It gives 0.0 up to the limit, and beyond it `-penalty_scale *
        (tokens - max_length) / max_length`.

    >>> get_overshoot_punishment(100)([[7] * 100, [7] * 150])
    [0.0, -0.5]
    """
    return OvershootPunishment(**locals())


@dataclass(frozen=True)
class ByCorrectness(Composite):
    """A reward that treats right and wrong answers differently, and asks another reward which is which."""

    correct: Grader | None = field(default=None, kw_only=True, metadata=PART)

    correctness_graders = ()  # its top value takes more than a right answer, such as a short one

    @property
    def parts(self) -> Sequence[Grader]:
        return (self.correct or ACCURACY,)

    def with_parts(self, change: Callable[[Grader], Grader]) -> Self:
        changed = change(self.parts[0])
        return self if changed == self.parts[0] else dataclasses.replace(self, correct=changed)

    def with_correctness_from(self, graders: Sequence[Grader]) -> Self:
        """Return a copy that asks one of these graders whether a reply is correct, unless `correct` was given.

        If the graders differ, it asks the first one that grades maths.
        """
        if not all(grader == graders[0] for grader in graders):
            graders = [grader for grader in graders if isinstance(grader, Accuracy)]
        return self.with_parts(lambda _: graders[0]) if graders and self.correct is None else self

    def score_only_part(self, batch: Batch) -> list[Verdict]:
        """Score the batch with the correctness reward. Log its columns only if it does not log them itself."""
        if batch.log_extra:
            mix = [as_grader(reward) for reward in cast("list[RewardFunc]", batch.in_mix([]).mix)]
            if any(self.parts[0] in (reward, *correctness_graders(reward)) for reward in mix):
                batch = batch.replace(log_extra=None)
        return super().score_only_part(batch)

    def _with_value(self, verdict: Verdict, value: float) -> Verdict:
        return verdict if verdict.reward is None else with_reward(verdict, value, full_marks=is_top(value, self.range))


@dataclass(frozen=True)
class CosineScaled(ByCorrectness, HasLengthLimit):
    max_len: Count = 1000
    min_value_wrong: float = -1.0
    max_value_wrong: float = -0.5
    min_value_correct: float = 0.5
    max_value_correct: float = 1.0
    min_len: Whole = 0

    _default_name = "cosine_scaled_reward"
    _positional = ("completions", "solution", TOKEN_IDS)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.max_len <= self.min_len:
            raise ValueError(f"`max_len` ({self.max_len}) must be above `min_len` ({self.min_len}).")

    @property
    def range(self) -> tuple[float, float]:
        bounds = self.min_value_wrong, self.max_value_wrong, self.min_value_correct, self.max_value_correct
        return min(bounds), max(bounds)

    @property
    def columns(self) -> Sequence[Column]:
        return (*needed_columns(self.parts[0]), Column(TOKEN_IDS))

    def lengths(self, batch: Batch) -> list[int]:
        return list(map(len, batch.token_ids))

    def length_limit_conflict(self, max_tokens: int) -> str | None:
        if self.max_len == max_tokens:
            return None
        effect = "never reaches its end" if self.max_len > max_tokens else "is flat for the longest completions"
        return f"`max_len` is {self.max_len}, so the schedule {effect}. Make them equal"

    def verdicts(self, batch: Batch) -> list[Verdict]:
        rows = zip(self.lengths(batch), self.score_only_part(batch), strict=True)
        return [self._with_value(v, self._schedule(length, correct=has_full_marks(v))) for length, v in rows]

    def _schedule(self, length: int, *, correct: bool) -> float:
        progress = (length - self.min_len) / (self.max_len - self.min_len)
        progress = 0.0 if progress < 0 else 1.0 if progress > 1 else progress
        if correct:
            short, long = self.max_value_correct, self.min_value_correct
        else:
            short, long = self.min_value_wrong, self.max_value_wrong
        return long + 0.5 * (short - long) * (1.0 + math.cos(progress * math.pi))


COSINE = CosineScaled()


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
    r"""Build a reward that scores short correct answers highest and short wrong answers lowest.

    The score follows half a cosine wave as the length grows. From Yeo et al. (2025, arXiv:2502.03373).

    Args:
        max_len: The length, in tokens, at which the score stops changing.
        min_value_wrong: The score of the shortest wrong answer.
        max_value_wrong: The score of a wrong answer of `max_len` or more.
        min_value_correct: The score of a correct answer of `max_len` or more.
        max_value_correct: The score of the shortest correct answer.
        min_len: The length, in tokens, at which the score starts to change.
        correct: The reward that decides whether an answer is correct, by giving it its top score. By default, it is the
            correctness reward in the same configuration, or else `accuracy_reward`.
        name: The name of this reward in the trainer's logs.

    Returns:
        A reward function that takes `completions`, the gold and `completion_ids`. It gives each completion a score
        between the bounds above, or `None` if the gold is unreadable.

    >>> get_cosine_scaled_reward(max_len=8)([r"\boxed{7}", r"\boxed{9}"], ["7", "7"], [[1] * 4, [1] * 8])
    [0.75, -0.5]
    """
    return CosineScaled(**locals())


class _Length(NamedTuple):
    tokens: int
    """`_UNKNOWN` if the policy's own tokens are not known."""
    characters: int


_UNKNOWN = -1
"""It is below every count, so a group's shortest length has it if any of the group's rows does."""
_Spans = dict[int, tuple[_Length, _Length]]
"""The shortest and the longest length of each group."""


class Len(ByCorrectness, NeedsWholeGroup):
    range = (-0.5, 0.5)
    _default_name = "len_reward"

    def counts_tokens(self, batch: Batch) -> bool:
        return batch.column(TOKEN_IDS) is not None

    def _measured(self, batch: Batch) -> list[tuple[int, _Length]]:
        """Return each row's group and its length."""
        groups = batch.groups(Column(GOLD, *self._reference_columns))
        numbers = {group: fingerprint(group) for group in set(groups)}  # a number takes less memory than a prompt
        tokens = [_UNKNOWN] * len(batch)
        if self.counts_tokens(batch):
            rows = zip(batch.token_ids, batch.has_foreign_tokens(), strict=True)
            tokens = [_UNKNOWN if is_mixed else len(ids) for ids, is_mixed in rows]
        return [
            (numbers[group], _Length(count, len(reply.own_text)))
            for group, count, reply in zip(groups, tokens, batch.replies, strict=True)
        ]

    def collect_group_stats(self, batch: Batch) -> None:
        _widen(batch.group_stats.setdefault(id(self), {}), self._measured(batch))

    def score(self, batch: Batch) -> list[Verdict]:
        """Score without checking the columns first.

        Everything that can raise must run inside `gathered`. Otherwise the other ranks would wait for this one forever.
        """
        return self.verdicts(batch)

    def verdicts(self, batch: Batch) -> list[Verdict]:
        graded: list[Verdict] = []

        def measure() -> list[tuple[int, _Length]]:
            graded.extend(self.score_only_part(batch))
            return self._measured(batch)

        own, everyone = gathered(measure, in_trainer=batch.keywords.get("trainer_state") is not None)
        spans = batch.group_stats.get(id(self)) or _widen({}, everyone)
        verdicts = []
        for verdict, (group, length) in zip(graded, own, strict=True):
            value = _brevity(length, spans.get(group))
            verdicts.append(self._with_value(verdict, value if has_full_marks(verdict) else min(0.0, value)))
        return verdicts


def _widen(spans: _Spans, rows: Sequence[tuple[int, _Length]]) -> _Spans:
    """Extend each group's span to include the lengths of these rows."""
    for group, length in rows:
        shortest, longest = spans.get(group, (length, length))
        spans[group] = (
            _Length(min(shortest.tokens, length.tokens), min(shortest.characters, length.characters)),
            _Length(max(longest.tokens, length.tokens), max(longest.characters, length.characters)),
        )
    return spans


def _brevity(length: _Length, span: tuple[_Length, _Length] | None) -> float:
    """Return 0.5 for a group's shortest row and -0.5 for its longest. It counts tokens if they are known for all."""
    if span:
        if _UNKNOWN in (span[0].tokens, length.tokens):
            own, shortest, longest = length.characters, span[0].characters, span[1].characters
        else:
            own, shortest, longest = length.tokens, span[0].tokens, span[1].tokens
        if shortest <= own <= longest:
            return 0.5 - (own - shortest) / (longest - shortest) if longest > shortest else 0.0
    raise ValueError("this row was not in the data that was surveyed, or was read otherwise there")


_LEN = Len()


@ready(_LEN)
def len_reward(
    completions: Sequence[Completion], solution: Sequence[object] | None = None, **kwargs: Any
) -> list[float | None]:
    r"""Score shorter completions higher than longer ones for the same problem.

    Within a problem's group, the score is `0.5 - (length - shortest) / (longest - shortest)`. A wrong answer scores at
    most 0. From Kimi k1.5 (Kimi Team, 2025, arXiv:2501.12599).

    Length is counted in tokens if `completion_ids` is given, and otherwise in characters. In a group that has messages
    from tools, only the policy's own characters count. In a trainer, a group that is split across ranks is put together
    first.

    Args:
        completions: The completions, each a string or a list of chat messages.
        solution: The gold maths answer of each row.
        **kwargs: The data set's other columns, `prompts` and `completion_ids`. Rows with the same prompt, images and
            gold form a group.

    Returns:
        A score from -0.5 to 0.5 for each completion, or `None` if the gold is unreadable.

    >>> len_reward([r"\boxed{7}", r"\boxed{9}", r"So it is \boxed{7}"], solution=["7"] * 3)
    [0.5, 0.0, -0.5]
    """
    return _LEN(completions, solution=solution, **kwargs)


@factory
def get_len_reward(correct: RewardSpec | None = None, *, name: str | None = None) -> Len:
    """Build a reward that scores shorter completions higher than longer ones for the same problem.

    Within a problem's group, the score is `0.5 - (length - shortest) / (longest - shortest)`. A wrong answer scores at
    most 0. From Kimi k1.5 (Kimi Team, 2025, arXiv:2501.12599).

    Args:
        correct: The reward that decides whether an answer is correct, by giving it its top score. By default, it is the
            correctness reward in the same configuration, or else `accuracy_reward`.
        name: The name of this reward in the trainer's logs.

    Returns:
        A reward function that is called like `len_reward`, and scores each completion from -0.5 to 0.5.

    >>> get_len_reward(correct="qa")(["<answer>Lima</answer>", "It is <answer>Lima</answer>"], solution=["Lima"] * 2)
    [0.5, -0.5]
    """
    return Len(**locals())
