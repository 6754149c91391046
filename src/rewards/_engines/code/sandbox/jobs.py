"""The sandbox's request and result types, and the limits that its processes share."""

from typing import Literal, NamedTuple, get_args

Isolation = Literal["auto", "landlock", "seccomp", "none"]
Reason = Literal[
    "passed", "wrong_output", "error", "compile_error", "timeout", "memory_limit", "output_limit", "no_code",
    "too_large", "bad_tests",
]  # fmt: skip
REASONS: tuple[Reason, ...] = get_args(Reason)
LANGUAGES = ("python", "cpp")

MAX_PROGRAM_CHARS = 200_000
MAX_DETAIL_CHARS = 200
MAX_SLOWDOWN = 32
"""However busy the machine is, a wait for a process ends after this many times its `wall_seconds` of real time."""
NO_ROOM = "its files do not fit in the temporary folder"
"""The detail of a `compile_error` caused by a full disk. The runner checks whether the machine is at fault."""

CONTROL, LINK = 3, 4
"""A child's file descriptors: its socket to the supervisor, and the first socket between program and checker."""
MAX_LINKS = 16
"""The most tests that one checker runs. Each test has its own socket to a new program process."""

CHECKER, MANAGER = "checker/checker.cpp", "graders/manager.cpp"
"""The paths of an IOI task's checker and manager in `Task.files`."""

Files = tuple[tuple[str, str], ...]
"""Pairs of a file's path and its text."""


class Limits(NamedTuple):
    """The resource limits of one test."""

    cpu_seconds: float
    memory_bytes: int
    output_bytes: int
    float_tolerance: float | None = None
    """The error that is allowed where a float is expected. With `None`, numbers are compared as text."""

    @property
    def wall_seconds(self) -> float:
        """How long a program may sleep or block. Time spent running, or waiting for a core, does not count."""
        return 2 * self.cpu_seconds + 1


JUDGE_LIMITS = Limits(10.0, 2 << 30, 16 << 20)
"""The limits of a judge: a data set's own program that decides whether an output is correct."""
BUILD_LIMITS = Limits(60.0, 2 << 30, 256 << 20)
"""The limits for compiling code that no policy wrote, such as a task's grader or the precompiled header."""


class Test(NamedTuple):
    """One test. Its `kind` says what the other two fields hold.

    kind   given                            expected
    stdin  the standard input               the standard output
    code   Python code that asserts         nothing
    call   the arguments, as `plain.dumps`  a list of the accepted results, as `plain.dumps`
    """

    kind: Literal["stdin", "code", "call"]
    given: str
    expected: str = ""


class Task(NamedTuple):
    """The files and settings of an IOI task."""

    name: str
    files: Files
    decimals: int = 2
    """The number of decimals that the score is rounded to."""
    copies: int = 0
    """How many copies of the program talk to the task's manager. With 0, the program reads the test's input."""
    opens_fifos: bool = False
    """Whether each copy gets the paths of its FIFOs as arguments. Otherwise they are its standard streams."""
    manager_arguments: tuple[str, ...] = ()


class Suite(NamedTuple):
    """The tests of one problem."""

    tests: tuple[Test, ...]
    functions: tuple[str, ...] = ()
    """The names that tests may use from the program without importing them."""
    setup: str = ""
    """Code that runs in the checker before each test."""
    prelude: str = ""
    """Code that runs in the program's process first: imports, the `records` classes, and the prompt's helpers."""
    signature: str = ""
    """The first line of the function under test. It is added to a program that is only the function's body."""
    records: tuple[str, ...] = ()
    """The names of data classes, such as `ListNode`, that both the setup and the prelude define.

    Their instances are passed between test and program by value.
    """
    usual_imports: bool = False
    """Whether the program may use common standard library names without importing them. See `implicit_imports`."""
    language: str = "python"
    judge: str = ""
    """A Python program that decides whether an output is correct, for problems with several correct outputs."""
    uses_files: bool = False
    """Whether the program can open `input.txt` and `output.txt` as its standard input and output."""
    seconds: float | None = None
    memory_bytes: int | None = None
    task: Task | None = None


class Job(NamedTuple):
    source: str
    suite: Suite
    limits: Limits


class Request(NamedTuple):
    """One message from the runner to a supervisor: a job, and how to run it."""

    job: Job
    isolation: Isolation
    stop_at_failure: bool
    timeouts_left: int
    compiler: tuple[str, str, Limits] | None
    """For C++: the compiler's path, the folder for precompiled headers, and the compiler's limits."""
    temporary_folder: str


class Result(NamedTuple):
    """The result of one test."""

    reason: Reason
    detail: str = ""
    credit: float = 0.0
    """The partial score that a judge gave to an output that did not pass."""

    @property
    def score(self) -> float:
        return 1.0 if self.reason == "passed" else self.credit


class BrokenTests(Exception):
    """The row's own grader or checker does not work, whatever the program does. The message says how."""
