"""Processes, threads and imports. Nothing here knows about rewards.

workers      helper processes that can be killed
ranks        rows shared between the ranks of a distributed trainer
coroutines   `async` functions called from synchronous code
loading      late imports that are safe beside a fork
"""


class WorkerError(RuntimeError):
    """A helper process cannot do its job. This is a fault of the machine or the installation, not of a completion."""
