"""What is asked of the sandbox, and what it answers."""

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
MAX_TIMEOUTS = 2
"""After this many, a program's remaining tests fail unrun."""
MAX_SLOWDOWN = 32
"""However busy the machine is, a wait for a process ends after this many times its `wall_seconds`."""
NO_ROOM = "its files do not fit in the temporary folder"
"""The detail of a `compile_error` that the runner must confirm, because it may be the machine's fault."""

CONTROL, LINK = 3, 4
"""A child's descriptors beyond the standard three: to the supervisor, and the first between program and checker."""
MAX_LINKS = 16
"""A checker runs at most this many tests, each over a link of its own."""

GRADERS = ("graders/grader.cpp", "graders/stub.cpp")
CHECKER, MANAGER = "checker/checker.cpp", "graders/manager.cpp"
"""Where a task has these among its files."""

Files = tuple[tuple[str, str], ...]
"""Each one's path and text."""


class Limits(NamedTuple):
    """For one test."""

    cpu_seconds: float
    memory_bytes: int
    output_bytes: int
    float_tolerance: float | None = None
    """`None` compares numbers as text."""

    @property
    def wall_seconds(self) -> float:
        """How long a program may sleep or block. Time spent running, or waiting for a core, does not count."""
        return 2 * self.cpu_seconds + 1


JUDGE_LIMITS = Limits(10.0, 2 << 30, 16 << 20)
"""For a data set's own program that judges an output."""
COMPILE_LIMITS = Limits(20.0, 1536 << 20, 64 << 20)
BUILD_LIMITS = Limits(60.0, 2 << 30, 256 << 20)
"""For compiling what no policy wrote."""


class Test(NamedTuple):
    kind: Literal["stdin", "code", "call"]
    given: str
    """The standard input; the code that asserts; or the arguments, as `plain` data."""
    expected: str = ""
    """The standard output; nothing; or a list of the results that are right, as `plain` data."""


class Task(NamedTuple):
    """What an olympiad's task has beside its tests."""

    name: str
    files: Files
    decimals: int = 2
    """To which its score is rounded."""
    copies: int = 0
    """How many copies of the program talk to a manager. With none, it reads the test's input itself."""
    opens_fifos: bool = False
    """Whether a copy gets its FIFOs as arguments, and not as its standard streams."""
    manager_arguments: tuple[str, ...] = ()


class Suite(NamedTuple):
    """The tests of one problem."""

    tests: tuple[Test, ...]
    functions: tuple[str, ...] = ()
    """The only names that tests take from the program without importing them."""
    setup: str = ""
    """Code that runs in the checker before each test."""
    prelude: str = ""
    """Code that runs before the program, in its process: imports, `records`, and what the policy was shown."""
    signature: str = ""
    """The first line of the function under test, for a program that is only its body."""
    records: tuple[str, ...] = ()
    """The classes that both the setup and the prelude define. Their instances cross by value."""
    usual_imports: bool = False
    language: str = "python"
    judge: str = ""
    """A Python program that says whether an output is right, where more than one is."""
    uses_files: bool = False
    """Whether `input.txt` and `output.txt` stand for the standard streams."""
    seconds: float | None = None
    memory_bytes: int | None = None
    task: Task | None = None


class Job(NamedTuple):
    source: str
    suite: Suite
    limits: Limits


class Request(NamedTuple):
    """To a supervisor."""

    job: Job
    isolation: Isolation
    stop_at_failure: bool
    timeouts_left: int
    compiler: tuple[str, str, Limits] | None
    """For C++: its path, the folder for its cache, and its limits."""
    temporary_folder: str


class Result(NamedTuple):
    """Of one test."""

    reason: Reason
    detail: str = ""
    credit: float = 0.0
    """What a judge gave for an output that did not pass outright."""

    @property
    def score(self) -> float:
        return 1.0 if self.reason == "passed" else self.credit


class BrokenTests(Exception):
    """The row's own grader or checker does not work, whatever the program does. The message says how."""


class Unavailable(Exception):
    """This machine cannot run a program as asked. The message says why, and what to do."""
