"""For slime: set `--custom-rm-path rewards.slime.reward`."""

import asyncio
from collections.abc import Sequence
from typing import Any

from ._apps.adapters.mix import configured
from ._apps.adapters.outcomes import outcomes
from ._apps.adapters.samples import batch_of


async def reward(args: Any, sample: Any, **kwargs: Any) -> Any:
    """A number for a sample, or a list for a list. With `--reward-key`, each is a dict with `score` and `acc`."""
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
