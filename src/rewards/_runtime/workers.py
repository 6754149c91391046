"""A pool of long-lived worker processes that are killed when they exceed a time limit.

A `Pool` runs a module's `main()` in each worker, and that function calls `serve`. Requests and replies are lines of
JSON. One thread owns a worker from the request until the reply, and kills it if the exchange is interrupted. A late
reply can therefore never be mistaken for the reply to another request.
"""

import atexit
import contextlib
import enum
import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from . import WorkerError

STARTUP_SECONDS = 120.0
"""How long a worker may take to start. Imports from a cluster's shared file system can be very slow."""
_CLEANUP_SECONDS = 5.0

# A worker's start-up script. It finds the package by its folder, so that a user's `rewards.py` cannot shadow it.
_BOOT = """
import importlib, json, sys, types
folder, module, sys.path[:], _ = json.loads(sys.argv[1])
sys.modules["rewards"] = types.ModuleType("rewards")
sys.modules["rewards"].__path__ = [folder]
importlib.import_module(module).main()
"""


class Failure(enum.Enum):
    """Returned in place of a reply when a worker timed out or crashed."""

    TIMEOUT = "timeout"
    CRASH = "crash"


def cores_for_this_rank() -> int:
    """Return the number of available cores divided by the number of ranks on this machine, and at least 1."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    return max(1, cores // int(os.environ.get("LOCAL_WORLD_SIZE") or 1))


def _import_path() -> list[str]:
    """Return `sys.path` with the user's own folders last, so that a file such as their `random.py` shadows nothing."""
    own = {os.getcwd(), os.path.dirname(os.path.abspath(sys.argv[0] if sys.argv else "."))}
    return sorted((os.path.abspath(entry) for entry in sys.path), key=own.__contains__)


def python_command(module: str, argument: Any) -> list[str]:
    """Return the command that runs a module's `main()` in a new interpreter. It gets `argument` from `own_argument`."""
    return [
        sys.executable,
        "-P",
        "-c",
        _BOOT,
        json.dumps([str(Path(__file__).parent.parent), module, _import_path(), argument]),
    ]


def address_space() -> int:
    """Return the bytes of virtual memory that this process has mapped. Linux only."""
    with open("/proc/self/statm") as statm:
        return int(statm.read().split()[0]) * os.sysconf("SC_PAGE_SIZE")


def own_argument() -> Any:
    """In a process that `python_command` started, return the argument that it was given."""
    return json.loads(sys.argv[1])[-1]


class _Worker:
    """The parent's handle on one worker process."""

    def __init__(self, module: str, environment: Mapping[str, str] | None) -> None:
        try:
            self._errors = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115 (closed in `release`)
        except OSError as error:
            raise WorkerError(f"Cannot start a worker: {error}. Set TMPDIR to a folder with free space.") from error
        # Nothing is written to this pipe. It closes when the parent dies, which ends the worker: see `serve`.
        lifeline, held_end = os.pipe()
        self._lifeline = os.fdopen(held_end, "wb", buffering=0)
        self._expired = False
        self.ready = False
        try:
            # `multiprocessing` would not do: it refuses a daemonic parent, and imports the user's script again.
            self.process = subprocess.Popen(
                python_command(module, lifeline),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._errors,
                bufsize=0,  # a forked child could inherit a buffer's lock while it is held
                env=environment,
                pass_fds=[lifeline] if sys.platform == "linux" else [],
                start_new_session=True,  # Ctrl-C is for the parent to handle
            )
        except OSError as error:
            self._lifeline.close()
            self._errors.close()
            raise WorkerError(f"Cannot start a worker with {sys.executable!r}: {error}") from error
        finally:
            os.close(lifeline)

    def wait_until_ready(self) -> None:
        if isinstance(self.exchange(b"", STARTUP_SECONDS), Failure):
            self._errors.seek(0)
            cause = self._errors.read().decode(errors="replace").strip()[-2000:] or "It ended without a message."
            raise WorkerError(f"A worker process could not start.\n{cause}")
        self.ready = True

    def exchange(self, request: bytes, timeout: float) -> Any:
        """Send a request and return the decoded reply, or a `Failure` if the worker times out or dies."""
        assert self.process.stdin and self.process.stdout
        answered = threading.Event()
        threading.Thread(target=self._watch, args=(timeout, answered), daemon=True).start()
        reply = bytearray()
        try:
            unsent = memoryview(request)
            while unsent:
                unsent = unsent[self.process.stdin.write(unsent) :]
            while not reply.endswith(b"\n") and (chunk := self.process.stdout.read(1 << 16)):
                reply += chunk
        except OSError:
            pass  # the worker has died; the missing reply is reported below
        finally:
            answered.set()
        if reply.endswith(b"\n") and not self._expired:
            return json.loads(reply)
        return Failure.TIMEOUT if self._expired else Failure.CRASH

    def _watch(self, timeout: float, answered: threading.Event) -> None:
        """Kill the process if it does not answer in time. Time that it spends waiting for a core does not count."""
        start, left = time.monotonic() - self._seconds_queued(), timeout
        while left > 0:
            if answered.wait(left):
                return
            left = timeout - (time.monotonic() - self._seconds_queued() - start)
        self._expired = True
        self.process.kill()

    def _seconds_queued(self) -> float:
        """Return how long the process has waited for a core so far. Only Linux reports this, so elsewhere it is 0."""
        with contextlib.suppress(OSError, IndexError):
            return int(Path(f"/proc/{self.process.pid}/schedstat").read_bytes().split()[1]) / 1e9
        return 0.0

    def release(self) -> None:
        """Close this process's ends of the pipes."""
        for stream in (self.process.stdin, self.process.stdout, self._lifeline, self._errors):
            if stream:
                stream.close()

    def end(self) -> None:
        """Terminate the process. If it handles SIGTERM, it gets a few seconds to remove its files."""
        self.process.terminate()
        try:
            self.process.wait(_CLEANUP_SECONDS)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()

    def stop(self) -> None:
        self.end()
        self.release()


class _Batch:
    """The state that the threads of one `Pool.map` share."""

    def __init__(self, size: int) -> None:
        self.waiting = deque(range(size))
        self.replies: list[Any] = [None] * size
        self.busy: set[_Worker] = set()
        self.error: BaseException | None = None

    def abandon(self, error: BaseException) -> None:
        """Record the first error, drop the waiting requests, and terminate this batch's busy workers."""
        self.error = self.error or error
        self.waiting.clear()
        for worker in list(self.busy):
            worker.end()


class Pool:
    """At most `size` workers, started when first needed. A pool is thread-safe, and still works after a fork."""

    def __init__(self, module: str, size: int, environment: Mapping[str, str] | None = None) -> None:
        self._module, self.size, self._environment = module, size, environment
        self._workers: set[_Worker] = set()
        self._reset()
        atexit.register(self.close)
        if sys.platform != "win32":
            os.register_at_fork(after_in_child=self._reset)

    def map(self, requests: Sequence[Any], timeouts: Sequence[float], at_once: int | None = None) -> list[Any]:
        """Return the reply to each request, or a `Failure`.

        Each request has its own timeout, which excludes queueing and the worker's start-up. `at_once` limits how many
        of the requests run in parallel.
        """
        batch = _Batch(len(requests))

        def drain() -> None:
            try:
                while True:
                    try:
                        index = batch.waiting.popleft()
                    except IndexError:
                        return
                    batch.replies[index] = self._ask(requests[index], timeouts[index], batch)
            except BaseException as error:
                batch.abandon(error)

        # Ctrl-C interrupts only the main thread. The calling thread therefore only waits, and other threads take and
        # return the workers, so that an interrupt cannot leak a worker or a slot.
        count = min(self.size, at_once or self.size, len(requests))
        threads = [threading.Thread(target=drain, daemon=True) for _ in range(count)]
        try:
            for thread in threads:
                thread.start()
            for thread in threads:
                thread.join()
        except BaseException as error:
            batch.abandon(error)
            raise
        if batch.error:
            raise batch.error
        return batch.replies

    def close(self) -> None:
        """End every worker. The next request starts new ones."""
        for worker in list(self._workers):
            worker.end()

    def _ask(self, request: Any, timeout: float, batch: _Batch) -> Any:
        line = json.dumps(request).encode() + b"\n"
        with self._slots:
            reply = self._attempt(self._take_idle(), line, timeout, batch)
            if reply is Failure.CRASH:
                # The worker may have been killed from outside. Only a second crash is attributed to the request.
                reply = self._attempt(None, line, timeout, batch)
            return reply

    def _take_idle(self) -> _Worker | None:
        with contextlib.suppress(IndexError):
            return self._idle.pop()
        return None

    def _attempt(self, worker: _Worker | None, line: bytes, timeout: float, batch: _Batch) -> Any:
        """Send one request to `worker`, or to a new worker if it is `None`. A worker that fails is not used again."""
        if worker is None:
            if batch.error:
                return Failure.CRASH
            worker = _Worker(self._module, self._environment)
            self._workers.add(worker)
        reply = Failure.CRASH
        batch.busy.add(worker)
        try:
            if not worker.ready:
                worker.wait_until_ready()
            if not batch.error:
                reply = worker.exchange(line, timeout)
        finally:
            batch.busy.discard(worker)
            if isinstance(reply, Failure):
                self._workers.discard(worker)
                worker.stop()
            else:
                self._idle.append(worker)
        return reply

    def _reset(self) -> None:
        """Start with no workers. This also runs in a forked child, where the inherited workers belong to the parent."""
        for worker in self._workers:
            worker.release()
            worker.process.returncode = 0  # keeps `Popen` from waiting for a process that is not our child
        self._workers = set()
        self._idle: list[_Worker] = []
        self._slots = threading.Semaphore(self.size)


def serve(handle: Callable[[Any], Any]) -> None:
    """In a worker: report that it is ready, then answer requests until the parent goes away."""
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # redirect stdout to stderr, so that a library's prints are not read as replies
    if sys.platform == "linux":
        import fcntl

        # When the parent's end of this pipe closes, SIGIO ends the worker, even inside one long integer operation.
        lifeline = own_argument()
        fcntl.fcntl(lifeline, fcntl.F_SETOWN, os.getpid())
        fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)

    def send(reply: Any) -> None:
        replies.write(json.dumps(reply).encode() + b"\n")
        replies.flush()

    send("ready")
    for line in sys.stdin.buffer:
        send(handle(json.loads(line)))
