"""Give back the CPU time that a test and its program spend on messages, which one process would not have spent."""

import signal
import threading
import time
from collections.abc import Callable

MAX_SECONDS = 30.0
"""For one test."""
_SHORT_SECONDS = 0.001
_LIMITS_FOR_SHORT_MESSAGES = 2
"""An endless loop of calls is nearly all overhead. So short messages get back at most this many times the limit."""
STEP_SECONDS = 0.02


class Overhead(threading.local):
    """The time inside `with` blocks is added to this process's timer, in steps. `on_step` is told of each.

    It reads the thread's clock, because the process's advances only once a tick while a timer is set.
    """

    def __init__(self, on_step: Callable[[], object] = lambda: None) -> None:
        self._on_step = on_step
        self._spent = self._given_back = self._since = 0.0
        self._left_for_short = _LIMITS_FOR_SHORT_MESSAGES * signal.getitimer(signal.ITIMER_PROF)[0]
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
        if steps := int((self._spent - self._given_back) / STEP_SECONDS):
            self._given_back += steps * STEP_SECONDS
            signal.setitimer(signal.ITIMER_PROF, signal.getitimer(signal.ITIMER_PROF)[0] + steps * STEP_SECONDS)
            for _ in range(steps):
                self._on_step()
