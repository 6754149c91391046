"""In a supervisor: compile a C++ program once, and run its tests."""

import functools
from collections.abc import Generator

from rewards._runtime import WorkerError

from . import olympiad
from .compiler import CONTEST, CompileError, Compiler, is_out_of_room
from .interpreted import judged
from .jobs import BUILD_LIMITS, JUDGE_LIMITS, Job, Result
from .native import Command, Native, as_path, open_folder, path_of
from .processes import canary_file, encoded

_SELF_TEST = """
#include <fcntl.h>
#include <signal.h>
#include <sys/socket.h>
#include <unistd.h>
int main(int, char** canary) {
    if (open(canary[1], O_RDONLY) >= 0 || open(canary[1], O_WRONLY) >= 0) return 1;
    return socket(AF_UNIX, SOCK_STREAM, 0) >= 0 || kill(getpid(), 0) == 0 || fork() >= 0;
}
"""


def results(job: Job, isolation: str, compiler: Compiler) -> Generator[Result, None, None]:
    """Compile the program, then run each test and yield its result. Raises `CompileError` if it does not compile."""
    _require_confinement(isolation, compiler._replace(limits=BUILD_LIMITS))
    if job.suite.task:
        yield from olympiad.results(job, job.suite.task, compiler)
        return
    with as_path(compiler.program("program.cpp", job.source, CONTEST)) as binary, open_folder() as folder:
        if job.suite.uses_files:
            (folder / "input.txt").symlink_to(path_of(0))
            (folder / "output.txt").symlink_to(path_of(1))
        command = Command([binary], compiler.confined, compiler.libraries, folder=str(folder))
        for test in job.suite.tests:
            yield judged(Native(command, job.limits, encoded(test.given)).finish(), job, test, isolation)


@functools.cache
def _require_confinement(isolation: str, compiler: Compiler) -> None:
    """Raise `WorkerError` unless C++ can be compiled and confined here.

    Without this check, a broken compiler would be reported as the policy's compile error.
    """
    fault = "The seccomp tier cannot limit what a compiler reads" if isolation == "seccomp" else _self_test(compiler)
    if fault:
        raise WorkerError(
            f"No C++ was run. {fault}. C++ needs a working g++ that any user may run, "
            '`pip install "grpo-rewards[code]"`, and the landlock tier (Linux 5.13 or later).'
        )


def _self_test(compiler: Compiler) -> str:
    """Compile a program that tries forbidden calls, and run it confined. Return what went wrong, or "" if nothing."""
    try:
        with as_path(compiler.program("test.cpp", _SELF_TEST, CONTEST)) as binary, canary_file() as canary:
            if not compiler.confined:
                return ""
            failure = Native(Command([binary, canary], True, compiler.libraries), JUDGE_LIMITS).finish().failure
    except (CompileError, ImportError, OSError, RuntimeError) as error:
        if is_out_of_room(error):
            raise
        return f"The self-test could not be compiled ({str(error).splitlines()[0]})"
    return f"The self-test ended with {failure.reason} ({failure.detail})" if failure else ""
