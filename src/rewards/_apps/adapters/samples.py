"""Score a trainer's samples: build the rewards, make a `Batch`, and convert the verdicts to plain numbers."""

import functools
import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from rewards._config.mix import choose
from rewards._core.batch import Batch
from rewards._core.columns import FINAL_ANSWERS, FROM_THE_TRAINER, GENERAL, TOKEN_IDS
from rewards._core.composite import is_correctness_grader, within
from rewards._core.errors import warn_once
from rewards._core.functions import RewardFunc
from rewards._core.verdict import Verdict, has_full_marks
from rewards._reading.marks import without_end_tokens
from rewards.combine import Weighted, get_weighted_reward
from rewards.verifiable import verifiable_reward

# Fields of a sample's details that do not become columns. A gold there, such as the worked `answer` of verl's GSM8K
# rows, must not replace the label. `FINAL_ANSWERS` are kept, because they are read only after the label.
_NOT_FROM_DETAILS = {*FROM_THE_TRAINER, TOKEN_IDS, "reward_model", *GENERAL} - {*FINAL_ANSWERS}


def configured(default: Callable[[], RewardFunc] = lambda: verifiable_reward) -> Weighted:
    """Return the weighted rewards in the YAML file that `REWARDS_CONFIG` names. The file is read only once.

    If the variable is not set, the list holds only the reward that `default` returns.
    """
    return _built(os.environ.get("REWARDS_CONFIG"), default)


@functools.cache
def _built(path: str | None, default: Callable[[], RewardFunc]) -> Weighted:
    if not path:
        return get_weighted_reward([default()])
    _, rewards, weights = zip(*choose(path), strict=True)
    return get_weighted_reward(rewards, weights)


def batch_of(responses: Sequence[str], labels: Sequence[Any], details: Sequence[Any] = (), /, **columns: Any) -> Batch:
    """Build a batch in which the labels are both `solution` and `ground_truth`.

    `details` has a mapping for each sample, such as verl's `extra_info`. Its fields become columns too.
    """
    rows = [row if isinstance(row, Mapping) else {} for row in details]
    names = {name for row in rows for name in row if isinstance(name, str)} - _NOT_FROM_DETAILS
    fields = {name: [row.get(name) for row in rows] for name in sorted(names)}
    return Batch(list(map(without_stop, responses)), **fields | columns, solution=labels, ground_truth=labels)


def without_stop(response: str) -> str:
    r"""Remove end-of-text tokens from the end of a response, as decoding without special tokens would.

    Whitespace before them is kept, because some rewards count characters.

    >>> without_stop(" 12\n<|im_end|>\n<|endoftext|>")
    ' 12\n'
    """
    end = len(response) - len(response.lstrip()) + len(without_end_tokens(response))
    return response[: len(response) - len(response[end:].lstrip())]


class Outcome(NamedTuple):
    """One sample's result. `score` is the weighted sum of the rewards, with `None` counted as 0."""

    verdict: Verdict
    score: float
    acc: float
    """1.0 if the answer is correct and otherwise 0.0, regardless of format rewards and penalties."""
    parts: dict[str, float]
    """The unweighted value of each reward, by name. Empty if the list has only one reward."""


def outcomes(mix: Weighted, batch: Batch) -> list[Outcome]:
    """Score a batch. `acc` comes from the correctness rewards in the list, or from full marks if it has none."""
    mix._require_columns(batch)
    scored = mix.score_parts(batch)
    totals = mix.summed(scored)
    if any(total.reward is None for total in totals):
        warn_once("none_as_zero", "This trainer allows no None, so a row that no reward can grade scores 0.")
    if any(map(is_correctness_grader, within(mix))):
        right = [bool(total.correct) for total in totals]
    else:
        right = list(map(has_full_marks, totals))
    named = dict(zip(mix.labels, scored, strict=True)) if len(scored) > 1 else {}
    parts = [{name: verdicts[at].reward or 0.0 for name, verdicts in named.items()} for at in range(len(batch))]
    return [Outcome(total, total.reward or 0.0, float(right[at]), parts[at]) for at, total in enumerate(totals)]
