"""Gather rows from all ranks of a distributed trainer, without leaving any rank waiting for one that has failed."""

import sys
import threading
from collections.abc import Callable
from typing import Any, TypeVar

_Row = TypeVar("_Row")


def gathered(compute: Callable[[], list[_Row]], *, in_trainer: bool) -> tuple[list[_Row], list[_Row]]:
    """Call `compute`, and return this rank's rows and the rows of all ranks. If it raises on any rank, all raise.

    Gathering hangs unless every rank takes part, which is certain only on a trainer's main thread. Any other call
    gathers nothing, and returns its own rows twice.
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
