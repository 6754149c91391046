"""Processes, threads and imports. Nothing in this package depends on what a reward is.

workers      a pool of worker processes that are killed when they exceed a time limit
ranks        rows gathered from all ranks of a distributed trainer
coroutines   `async` functions called from synchronous code
loading      lazy imports that are safe when another thread forks
"""


class WorkerError(RuntimeError):
    """A worker process cannot run. The cause is the machine or the installation, never a completion."""
