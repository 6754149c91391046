"""The verl adapter. Set `reward.custom_reward_function.path` to `pkg://rewards.verl`, or to the path of this file."""

# verl may execute this file outside its package, so the imports are absolute.
import importlib
import sys
from collections.abc import Sequence
from typing import Any

from rewards._apps.adapters.samples import batch_of, configured, outcomes
from rewards._core.composite import is_correctness_grader
from rewards._core.display import storable
from rewards._core.functions import as_grader
from rewards._core.grader import Grader
from rewards.combine import Scaled, Weighted, get_routed_reward, get_scaled_reward
from rewards.registry import REWARD_FUNCS_REGISTRY

_SOURCES = {
    "accuracy": """
        openai/gsm8k lighteval/MATH DigitalLearningGmbH/MATH-lighteval HuggingFaceH4/MATH-500 hiyouga/geometry3k
        math math_dapo math_dapo_reasoning aime* numina_*
    """,
    "code": "codecontests apps codeforces taco",
    "qa": "searchR1_*",
}
_FOR_A_REWARD_MODEL = ("reward_router_address", "reward_model_tokenizer")
"""Keywords that verl passes for a reward model. They are not options of any reward, and are ignored."""


class Score(dict[str, Any]):
    """The dict that is returned to verl, in which `result[0]` also gives the score.

    verl's `prime` reward manager reads `result[0]`. A `KeyError` there would make the whole batch score 0.
    """

    def __missing__(self, key: object) -> Any:
        if key == 0:
            return self["score"]
        raise KeyError(key)


def compute_score(
    data_source: object = None,
    solution_str: str | None = None,
    ground_truth: object = None,
    extra_info: object = None,
    **kwargs: Any,
) -> Any:
    r"""Score one of verl's samples, or the lists of samples that its `batch` reward manager passes.

    The rewards are those in the file that `REWARDS_CONFIG` names. Without that file, `data_source` chooses the reward,
    and an unknown source is graded by `verifiable_reward`.

    Args:
        data_source: The name of the sample's data set, such as `openai/gsm8k`.
        solution_str: The policy's response.
        ground_truth: The gold.
        extra_info: The sample's other columns.
        **kwargs: verl's `reward_kwargs`. Each sets an option of the rewards that have it, and `wrong_score=-1` makes a
            wrong answer score -1, as in DAPO. The `batch` manager passes its lists here too.

    Returns:
        A dict with the keys `score`, `acc`, `pred` and `reason`, or a list of such dicts for lists of samples.

    >>> compute_score("math", r"So \boxed{0.5}.", r"\frac12")
    {'score': 1.0, 'acc': 1.0, 'pred': '0.5', 'reason': 'correct'}
    """
    try:
        if solution_str is None:
            return _scores(**kwargs)
        return _scores([data_source], [solution_str], [ground_truth], [extra_info], **kwargs)[0]
    except Exception as error:
        if "verl.workers.reward_manager.prime" in sys.modules and sys.modules["multiprocessing"].parent_process():
            # verl's `prime` manager turns any `Exception` into a score of 0, which would hide the fault.
            raise SystemExit(f"rewards: {error}") from error
        raise


def _scores(
    data_sources: Sequence[object],
    solution_strs: Sequence[str],
    ground_truths: Sequence[object],
    extra_infos: Sequence[object],
    **options: Any,
) -> list[Score]:
    """Score a list of samples. The parameters have the names that verl's `batch` manager passes."""
    mix = _mix(**{name: value for name, value in options.items() if name not in _FOR_A_REWARD_MODEL})
    batch = batch_of(solution_strs, ground_truths, extra_infos, data_source=data_sources)
    rows = outcomes(mix, batch)
    vote_keys = mix.vote_keys(batch, [row.verdict for row in rows])
    return [
        Score(row.parts, score=row.score, acc=row.acc, pred=storable(key), reason=row.verdict.reason)
        for row, key in zip(rows, vote_keys, strict=True)
    ]


def _mix(wrong_score: float | None = None, **options: Any) -> Weighted:
    """Return the configured rewards with these options, and with correctness rewards rescaled to `wrong_score`."""
    mix = configured(_by_data_source)
    if options:
        mix = mix.with_options(**options)
    if wrong_score is None:
        return mix
    if not any(map(_tells_correctness, mix.parts)):
        raise ValueError("`wrong_score` needs a reward for being right in the list, such as `verifiable`.")

    def rescaled(part: Grader) -> Grader:
        if not _tells_correctness(part):
            return part
        return get_scaled_reward(part, wrong_score, part.range[1], name=part.__name__)

    return mix.with_parts(rescaled)


def _tells_correctness(grader: Grader) -> bool:
    """Return whether the grader is a correctness reward, or a scaled copy of one."""
    return _tells_correctness(grader.reward) if isinstance(grader, Scaled) else is_correctness_grader(grader)


def _by_data_source() -> Grader:
    """Return the default reward, which routes by `data_source` and falls back to `verifiable_reward`."""
    families = {key: as_grader(REWARD_FUNCS_REGISTRY[key]).with_options(column="ground_truth") for key in _SOURCES}
    routes = {source: families[key] for key, sources in _SOURCES.items() for source in sources.split()}
    return get_routed_reward(routes, default=REWARD_FUNCS_REGISTRY["verifiable"])


# verl's `prime` manager pickles `compute_score`, which works only for a function from an importable module.
# If verl loaded this file by its path, use the function from the installed package.
if __name__ != "rewards.verl":
    globals()["compute_score"] = importlib.import_module("rewards.verl").compute_score
