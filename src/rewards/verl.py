"""The maths verdict for verl: set `reward.custom_reward_function.path=pkg://rewards.verl`."""

import inspect
from collections.abc import Mapping
from typing import Any

from ._core.columns import QUESTION, first_value
from ._core.display import storable
from .accuracy import grade

_OPTIONS = frozenset(inspect.signature(grade).parameters) - {"completion", "gold", "question"}


def compute_score(
    data_source: object, solution_str: str, ground_truth: object, extra_info: object = None, **kwargs: Any
) -> dict[str, float | str]:
    r"""Grade one sample. The options of `grade` may be given in verl's `reward_kwargs`.

    verl allows no `None`, so an unreadable gold scores 0.0 with the reason `bad_gold`. That holds for the prompt's
    whole group, which therefore has no advantage to learn from.

    >>> compute_score("math", r"So \boxed{0.5}.", r"\frac12")
    {'score': 1.0, 'acc': 1.0, 'pred': '0.5', 'reason': 'correct'}
    """
    question = first_value(extra_info, QUESTION) if isinstance(extra_info, Mapping) else None
    options = {key: kwargs[key] for key in _OPTIONS & kwargs.keys()}
    verdict = grade(solution_str, ground_truth, question=question, **options)
    score = verdict.reward or 0.0
    return {"score": score, "acc": score, "pred": storable(verdict.answer), "reason": verdict.reason}
