"""For verl: set `reward.custom_reward_function.path` to `pkg://rewards.verl`, or to the path of this file."""

# verl may execute this file outside its package, so the imports are absolute.
import importlib
import sys
from collections.abc import Sequence
from typing import Any

from rewards._apps.adapters.mix import configured
from rewards._apps.adapters.outcomes import Score, outcomes
from rewards._apps.adapters.samples import batch_of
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


def compute_score(
    data_source: object = None,
    solution_str: str | None = None,
    ground_truth: object = None,
    extra_info: object = None,
    **kwargs: Any,
) -> Any:
    r"""Score one sample, or the lists of the `batch` manager. Every sample gets the same keys.

    verl's `reward_kwargs` are options, each for the rewards that have it. `wrong_score=-1` gives DAPO's values.

    >>> compute_score("math", r"So \boxed{0.5}.", r"\frac12")
    {'score': 1.0, 'acc': 1.0, 'pred': '0.5', 'reason': 'correct'}
    """
    try:
        if solution_str is None:
            return _scores(**kwargs)
        return _scores([data_source], [solution_str], [ground_truth], [extra_info], **kwargs)[0]
    except Exception as error:
        if "verl.workers.reward_manager.prime" in sys.modules and sys.modules["multiprocessing"].parent_process():
            raise SystemExit(f"rewards: {error}") from error  # that manager turns any `Exception` into a score of 0
        raise


def _scores(
    data_sources: Sequence[object],
    solution_strs: Sequence[str],
    ground_truths: Sequence[object],
    extra_infos: Sequence[object],
    **options: Any,
) -> list[Score]:
    mix = _mix(**{name: value for name, value in options.items() if name not in _FOR_A_REWARD_MODEL})
    batch = batch_of(solution_strs, ground_truths, extra_infos, data_source=data_sources)
    rows = outcomes(mix, batch)
    ballots = mix.vote_keys(batch, [row.verdict for row in rows])
    return [
        Score(row.parts, score=row.score, acc=row.acc, pred=storable(ballot), reason=row.verdict.reason)
        for row, ballot in zip(rows, ballots, strict=True)
    ]


def _mix(wrong_score: float | None = None, **options: Any) -> Weighted:
    mix = configured(_by_data_source)
    mix = mix.with_options(**options) if options else mix
    if wrong_score is None:
        return mix
    if not any(map(_tells_correctness, mix.parts)):
        raise ValueError("`wrong_score` needs a reward for being right in the list, such as `verifiable`.")
    return mix.with_parts(
        lambda part: (
            get_scaled_reward(part, wrong_score, part.range[1], name=part.__name__)
            if _tells_correctness(part)
            else part
        )
    )


def _tells_correctness(grader: Grader) -> bool:
    """Whether its top value means that a reply is correct. Scaling does not change that."""
    return _tells_correctness(grader.reward) if isinstance(grader, Scaled) else is_correctness_grader(grader)


def _by_data_source() -> Grader:
    families = {key: as_grader(REWARD_FUNCS_REGISTRY[key]).with_options(column="ground_truth") for key in _SOURCES}
    routes = {source: families[key] for key, sources in _SOURCES.items() for source in sources.split()}
    return get_routed_reward(routes, default=REWARD_FUNCS_REGISTRY["verifiable"])


if __name__ != "rewards.verl":  # the `prime` manager pickles the function, which needs one that can be imported
    globals()["compute_score"] = importlib.import_module("rewards.verl").compute_score
