"""Refund the CPU time that a test and its program spend on messages to each other.

They would not spend that time if they ran in one process, so it does not count against the time limit.
"""

import signal
import threading
import time
from collections.abc import Callable

MAX_SECONDS = 30.0
"""The largest refund for one test."""
_SHORT_SECONDS = 0.001
_SHORT_MESSAGE_REFUND_FACTOR = 2
"""The refund for short messages is at most this many times the time limit.

An endless loop of calls spends nearly all of its time on short messages, and must still time out soon.
"""
STEP_SECONDS = 0.02


class Overhead(threading.local):
    """A context manager that adds the CPU time spent inside it back to this process's timer.

    Time is refunded in steps of `STEP_SECONDS`, and `on_step` is called for each step. It is measured with the thread's
    CPU clock, because the process's clock advances only once per kernel tick while a timer is set.
    """

    def __init__(self, on_step: Callable[[], object] = lambda: None) -> None:
        self._on_step = on_step
        self._spent = self._refunded = self._since = 0.0
        self._left_for_short = _SHORT_MESSAGE_REFUND_FACTOR * signal.getitimer(signal.ITIMER_PROF)[0]
        self._depth = 0

    def __enter__(self) -> None:
        if not self._depth:
            self._since = time.thread_time()
        self._depth += 1

    def __exit__(self, *error: object) -> None:
        self._depth -= 1
        if self._depth:
            return
        seconds = time.thread_time() - self._since
        if seconds < _SHORT_SECONDS:
            seconds = min(seconds, self._left_for_short)
            self._left_for_short -= seconds
        self._spent = min(self._spent + seconds, MAX_SECONDS)
        if steps := int((self._spent - self._refunded) / STEP_SECONDS):
            self._refunded += steps * STEP_SECONDS
            signal.setitimer(signal.ITIMER_PROF, signal.getitimer(signal.ITIMER_PROF)[0] + steps * STEP_SECONDS)
            for _ in range(steps):
                self._on_step()
