"""For OpenRLHF: set `--reward.remote_url` to the path of this file."""

# OpenRLHF executes this file outside its package, so the imports are absolute.
import logging
from collections.abc import Sequence
from typing import Any

from rewards._apps.adapters.mix import configured
from rewards._apps.adapters.outcomes import outcomes
from rewards._apps.adapters.queries import batch_of_queries, reply_to_queries


def reward_func(queries: Sequence[str], prompts: Sequence[str], labels: Sequence[Any]) -> dict[str, Any]:
    r"""Each query is a prompt and its response. `scores`, which dynamic filtering reads, is 1.0 for a right answer.

    >>> reward_func([r"Say it as in \boxed{1}. 3*4? \boxed{12}<|im_end|>"], [r"Say it as in \boxed{1}. 3*4?"], ["12"])
    {'rewards': 1.0, 'scores': 1.0, 'extra_logs': {}}
    """
    try:
        return reply_to_queries(outcomes(configured(), batch_of_queries(queries, prompts, labels)))
    except Exception:
        logging.getLogger("rewards").exception("The reward failed.")  # OpenRLHF logs it as INFO, and fails elsewhere
        raise
