"""Share rows between the ranks of a distributed trainer, without ever leaving one of them waiting."""

import sys
import threading
from collections.abc import Callable
from typing import Any, TypeVar

_Row = TypeVar("_Row")


def gathered(compute: Callable[[], list[_Row]], *, in_trainer: bool) -> tuple[list[_Row], list[_Row]]:
    """This rank's rows, and those of all ranks.

    Only a trainer's main thread is sure to be matched by every other rank. Any other call is on its own.
    """
    distributed = sys.modules.get("torch.distributed")
    all_ranks_call = in_trainer and threading.current_thread() is threading.main_thread()
    if not (all_ranks_call and distributed and distributed.is_available() and distributed.is_initialized()):
        rows = compute()
        return rows, rows

    shares: list[Any] = [None] * distributed.get_world_size()
    try:
        rows = compute()
    except Exception as error:
        distributed.all_gather_object(shares, f"{type(error).__name__}: {error}")
        raise
    distributed.all_gather_object(shares, rows)
    for rank, share in enumerate(shares):
        if isinstance(share, str):
            raise RuntimeError(f"The reward failed on rank {rank} with {share}")
    return rows, [row for share in shares for row in share]
