"""In a worker: the limit on CPU time. That clock stands still while the worker waits for a core or a disk."""

import contextlib
import math
import threading
import time
from collections.abc import Callable, Iterator

_GRACE_SECONDS = 0.5


class CpuClock:
    def __init__(self) -> None:
        self._deadline = math.inf
        self._lock = threading.Lock()

    @contextlib.contextmanager
    def limited(self, seconds: float) -> Iterator[None]:
        self._deadline = time.process_time() + seconds
        try:
            yield
        finally:
            with self._lock:
                self._deadline = math.inf

    def is_out_of_time(self) -> bool:
        return time.process_time() > self._deadline

    def when_stuck(self, end_process: Callable[[], None]) -> None:
        """Call a function, in another thread, once a `limited` block runs well past its limit.

        The block cannot be left during that call, so the function may answer for it.
        """

        def watch() -> None:
            while True:
                time.sleep(_GRACE_SECONDS)
                with self._lock:
                    if time.process_time() > self._deadline + _GRACE_SECONDS:
                        end_process()

        threading.Thread(target=watch, daemon=True).start()
