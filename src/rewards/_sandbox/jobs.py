"""What is asked of the sandbox, and what it answers."""

from typing import Literal, NamedTuple, get_args

Isolation = Literal["auto", "landlock", "seccomp", "none"]
Reason = Literal["passed", "wrong_output", "error", "timeout", "memory_limit", "output_limit", "no_code", "too_large"]
REASONS: tuple[Reason, ...] = get_args(Reason)

MAX_PROGRAM_CHARS = 200_000
MAX_DETAIL_CHARS = 200


class Limits(NamedTuple):
    """For one test."""

    cpu_seconds: float
    memory_bytes: int
    output_bytes: int
    float_tolerance: float

    @property
    def wall_seconds(self) -> float:
        """Only stops a program that waits. It leaves room for a busy machine, so that CPU time decides."""
        return 2 * self.cpu_seconds + 1


class Test(NamedTuple):
    kind: Literal["stdin", "code", "call"]
    given: str
    """The standard input; the code that asserts; or the arguments, as `plain` data."""
    expected: str = ""
    """The standard output; nothing; or a list of the results that are right, as `plain` data."""


class Suite(NamedTuple):
    """The tests of one problem."""

    tests: tuple[Test, ...]
    functions: tuple[str, ...] = ()
    """The only names that tests take from the program."""
    setup: str = ""
    """Code that runs in the checker before each test."""
    prelude: str = ""
    """Code that runs before the program, in its process. It holds only imports and what the policy was shown."""
    signature: str = ""
    """The first line of the function under test, for a program that is only its body."""


class Result(NamedTuple):
    """Of one test."""

    reason: Reason
    detail: str = ""
