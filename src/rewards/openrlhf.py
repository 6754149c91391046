"""For OpenRLHF: set `--reward.remote_url` to the path of this file."""

# OpenRLHF executes this file outside its package, so the imports are absolute.
import logging
from collections.abc import Sequence
from typing import Any

from rewards._apps.adapters.queries import batch_of_queries, reply_to_queries
from rewards._apps.adapters.samples import configured, outcomes


def reward_func(queries: Sequence[str], prompts: Sequence[str], labels: Sequence[Any]) -> dict[str, Any]:
    r"""Score OpenRLHF's samples.

    The rewards are those in the file that `REWARDS_CONFIG` names, or else `verifiable_reward`.

    Args:
        queries: For each sample, the prompt followed by the response.
        prompts: The prompt of each sample.
        labels: The gold of each sample.

    Returns:
        A dict in OpenRLHF's format. `rewards` is the weighted sum of the rewards. `scores`, which dynamic filtering
        reads, is 1.0 for a correct answer. `extra_logs` holds values for OpenRLHF to log.

    >>> reward_func([r"Say it as in \boxed{1}. 3*4? \boxed{12}<|im_end|>"], [r"Say it as in \boxed{1}. 3*4?"], ["12"])
    {'rewards': 1.0, 'scores': 1.0, 'extra_logs': {}}
    """
    try:
        return reply_to_queries(outcomes(configured(), batch_of_queries(queries, prompts, labels)))
    except Exception:
        logging.getLogger("rewards").exception("The reward failed.")  # OpenRLHF logs it as INFO, and fails elsewhere
        raise
