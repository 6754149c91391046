"""Make lazy imports safe when another thread forks.

A child that is forked while another thread imports a module inherits that module's lock, and hangs when it imports the
module itself. So every lazy import is wrapped in `with loading:`, and a fork waits until those imports have finished.
"""

import _thread
import os
import time

_MAX_FORK_WAIT_SECONDS = 60
"""The wait is limited because the importing thread may itself be waiting for a module that the forking thread holds."""


class _Loading:
    """Tracks the threads that are importing. No lock is held during an import, so importers cannot deadlock on it."""

    def __init__(self) -> None:
        self._lock = _thread.allocate_lock()
        self._threads: list[int] = []

    def __enter__(self) -> None:
        with self._lock:
            self._threads.append(_thread.get_ident())

    def __exit__(self, *error: object) -> None:
        self._threads.remove(_thread.get_ident())

    def before_fork(self) -> None:
        """Wait for other threads' imports. Return with the lock held, so that no import starts until `after_fork`."""
        deadline = time.monotonic() + _MAX_FORK_WAIT_SECONDS
        self._lock.acquire()
        while set(self._threads) - {_thread.get_ident()} and time.monotonic() < deadline:
            self._lock.release()
            time.sleep(0.005)
            self._lock.acquire()

    def after_fork(self) -> None:
        self._lock.release()


loading = _Loading()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=loading.before_fork, after_in_parent=loading.after_fork, after_in_child=loading.after_fork
    )
