"""For slime: set `--custom-rm-path rewards.slime.reward`."""

import asyncio
from collections.abc import Sequence
from typing import Any

from ._apps.adapters.samples import batch_of, configured, outcomes


async def reward(args: Any, sample: Any, **kwargs: Any) -> Any:
    r"""Score one of slime's samples, or a list of them.

    The rewards are those in the file that `REWARDS_CONFIG` names, or else `verifiable_reward`.

    Args:
        args: slime's arguments. Only `reward_key` is read.
        sample: A slime `Sample` with the gold in its `label`, or a list of samples.
        **kwargs: Ignored.

    Returns:
        The score of a sample, or a list of scores for a list. With `--reward-key`, each score is a dict with the keys
        `score` and `acc`.

    >>> from types import SimpleNamespace
    >>> sample = SimpleNamespace(prompt="What is 3*4?", response=r"\boxed{12}", label="12", metadata={})
    >>> sample.tokens, sample.response_length, sample.group_index = [5, 6, 7], 2, 0
    >>> asyncio.run(reward(None, sample))
    1.0
    """
    samples = sample if isinstance(sample, list) else [sample]
    values = await asyncio.to_thread(_values, samples, as_dicts=bool(getattr(args, "reward_key", None)))
    return values if isinstance(sample, list) else values[0]


def _values(samples: Sequence[Any], *, as_dicts: bool) -> list[Any]:
    has_tokens = all(0 < s.response_length <= len(s.tokens) or not s.response for s in samples)
    batch = batch_of(
        [s.response for s in samples],
        [s.label for s in samples],
        [s.metadata for s in samples],
        prompts=[s.prompt for s in samples],
        prompt_id=[s.group_index for s in samples],
        completion_ids=[s.tokens[len(s.tokens) - s.response_length :] for s in samples] if has_tokens else None,
    )
    rows = outcomes(configured(), batch)
    return [{**row.parts, "score": row.score, "acc": row.acc} if as_dicts else row.score for row in rows]
