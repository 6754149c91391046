"""The base class of the code rewards. It turns a batch into sandbox jobs, and their results into verdicts."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any

from rewards._core.abilities import ChecksReferences, DescribesReferences, ManyAnswers, RunsPrograms
from rewards._core.batch import Batch
from rewards._core.columns import Row, is_sequence
from rewards._core.errors import excuse
from rewards._core.examples import Example, Finding
from rewards._core.grader import Grader
from rewards._core.options import Count, Must, Positive
from rewards._core.rows import lowest, references_of, refusal
from rewards._core.verdict import Verdict
from rewards._reading.fences import committed_program, fence_opened_by
from rewards._reading.reply import Reply
from rewards._runtime.loading import loading

from .sandbox.jobs import MAX_PROGRAM_CHARS, REASONS, Isolation, Job, Limits, Result, Suite

BESIDE_TESTS = """
    entry_point test_imports test_setup_code test_info metadata language generated_checker input_mode
    interaction_format input_file output_file time_limit memory_limit memory_limit_bytes
""".split()
"""Columns that hold no tests, but affect how the tests are run."""
EXAMPLE = Example(
    row={"test_cases": [{"input": "6 7", "output": "42"}, {"input": "2 3", "output": "6"}]},
    right="a, b = input().split()\nprint(int(a) * int(b))",
    wrong="print(48)",
    question="Read two integers from one line, and print their product.",
    forms=("```python\n{}\n```",),
    lazy={
        "many outputs": ["print(*range(50))", "print(*range(50), sep='\\n')"],
        "an early exit": ["exit()"],
        "an echo": ["import sys\nprint(sys.stdin.read())"],
    },
)
"""The problem for `probe`. Each code reward puts its tests in that reward's own columns."""

_DEFAULT_SECONDS, _DEFAULT_MEMORY_BYTES = 10.0, 1024 << 20
_previous_suites: dict[Hashable, Suite | ValueError] = {}
"""The suites of the previous batch, keyed by grader class and by the cells that they were read from."""


@dataclass(frozen=True, slots=True)
class CodeVerdict(Verdict):
    """The result of grading one program. If a test failed, `reason` is that of the first failure."""

    answer: str | None = field(default=None, repr=False, init=False)
    gold: str | None = field(default=None, repr=False, init=False)
    passed: int = 0
    """The number of tests that passed."""
    total: int = 0
    """The number of tests in the row, including those that were not run."""
    detail: str = ""
    """Which test failed first, and with what error. For `bad_tests`, what is wrong with the row."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "answer", self.detail or None)
        object.__setattr__(self, "gold", f"{self.total} tests" if self.total else None)


@dataclass(frozen=True)
class ProgramGrader(Grader, ChecksReferences, DescribesReferences, ManyAnswers, RunsPrograms):
    """A grader that runs programs in the sandbox.

    A subclass implements `suite`, `value` and `reference`, which returns the cells that a row's tests are read from.
    """

    timeout: Annotated[float, Must("seconds for one test: above 0, and at most 3600", gt=0, le=3600)] | None = None
    memory_mb: Annotated[int, Must("at least 16", ge=16)] | None = None
    max_output_mb: Positive = 16.0
    num_parallel: Count | None = None
    isolation: Isolation = "auto"

    reasons = tuple(reason for reason in REASONS if reason != "bad_tests")
    _bad_reference = "bad_tests"

    def suite(self, problem: Row) -> Suite:
        """Parse the cells that `reference` returned. Raise `ValueError` if they hold no usable tests."""
        raise NotImplementedError

    def value(self, suite: Suite, results: Sequence[Result]) -> float:
        """Return the reward for a program's results. Tests that were not run have no result."""
        raise NotImplementedError

    def source(self, program: str, suite: Suite) -> str:
        """Return the source code to run for a reply's program. A subclass may add to it, such as missing headers."""
        return program

    @property
    def stops_at_failure(self) -> bool:
        """Whether the remaining tests are skipped after a test scores 0."""
        return False

    @property
    def tolerance(self) -> float | None:
        """The error that is allowed where a float is expected, or `None` to compare numbers as text."""
        return None

    def references(self, batch: Batch) -> list[Any]:
        """Return each row's `Suite`, or the `ValueError` that says why it has none.

        Parsing is slow, so identical tests are parsed once, and those of the previous batch are reused.
        """
        global _previous_suites
        read: dict[Hashable, Suite | ValueError] = {}
        suites: list[Any] = []
        for problem in super().references(batch):
            if isinstance(problem, ValueError):
                suites.append(problem)
                continue
            if (key := _cache_key((type(self), problem))) not in read:
                read[key] = _previous_suites.get(key) or self._suite_or_error(problem)
            suites.append(read[key])
        _previous_suites = read
        return suites

    def _suite_or_error(self, problem: Row) -> Suite | ValueError:
        try:
            return self.suite(problem)
        except (ValueError, TypeError, RecursionError) as error:
            return ValueError(str(error))

    def describe(self, reference: Suite) -> tuple[str, str]:
        return f"{len(reference.tests)} tests", "tests"

    def verdicts(self, batch: Batch) -> list[Verdict]:
        prepared = list(map(self._prepare, batch.replies, batch.prompts, references_of(self, batch)))
        results = self._run([job for job in prepared if isinstance(job, Job)], self.stops_at_failure)
        return [
            self._verdict_from_results(job.suite, results[job]) if isinstance(job, Job) else job for job in prepared
        ]

    def _prepare(self, reply: Reply, prompt: object, suite: Suite | ValueError) -> Job | CodeVerdict:
        """Return the job to run for a reply, or its verdict if there is nothing to run."""
        if isinstance(suite, ValueError):
            return CodeVerdict(None, refusal(self, suite), detail=str(suite))
        try:
            opened = "" if reply.closed or not reply.finished else fence_opened_by(prompt)
            # The reply continues code that the prompt began. Restore its indentation, which `final` strips.
            if opened:
                opened += reply.text.removesuffix(reply.text.lstrip())
            program = committed_program(reply.final, suite.language, opened)
            if program is not None and len(program) <= MAX_PROGRAM_CHARS:
                return self._job(program, suite)
            reason = "no_code" if program is None else "too_large"
        except Exception as error:
            excuse(error)
            reason = "internal_error"
        return CodeVerdict(lowest(self.range), reason, total=len(suite.tests))

    def _job(self, program: str, suite: Suite) -> Job:
        seconds = self.timeout or suite.seconds or _DEFAULT_SECONDS
        memory = self.memory_mb << 20 if self.memory_mb else suite.memory_bytes or _DEFAULT_MEMORY_BYTES
        limits = Limits(seconds, memory, int(self.max_output_mb * 2**20), self.tolerance)
        return Job(self.source(program, suite), suite, limits)

    def _run(self, jobs: Sequence[Job], stop_at_failure: bool) -> dict[Job, list[Result]]:
        """Run each distinct job once, and return the results by job."""
        with loading:
            from .sandbox import runner

        distinct = list(dict.fromkeys(jobs))
        results = runner.run(distinct, self.isolation, at_once=self.num_parallel, stop_at_failure=stop_at_failure)
        return dict(zip(distinct, results, strict=True))

    def _verdict_from_results(self, suite: Suite, results: Sequence[Result]) -> CodeVerdict:
        if results[0].reason == "bad_tests":
            return CodeVerdict(None, refusal(self, ValueError(results[0].detail)), detail=results[0].detail)
        reason, detail = _first_failure(results)
        return CodeVerdict(self.value(suite, results), reason, count_passed(results), len(suite.tests), detail)

    def log_columns(self, batch: Batch, verdicts: Sequence[Any]) -> Mapping[str, Sequence[object]]:
        return {"passed": [f"{v.passed}/{v.total}" for v in verdicts], "detail": [v.detail for v in verdicts]}

    def check_references(self, batch: Batch, findings: Sequence[Finding]) -> Sequence[Finding]:
        """Flag each row whose tests fail all of its own solutions, or pass a program that solves nothing."""
        with loading:
            from .suites.trials import lazy_programs, own_solutions

        trials: dict[int, tuple[list[Job], list[tuple[str, Job]]]] = {}
        for at, (row, suite) in enumerate(zip(batch.rows, self.references(batch), strict=True)):
            if isinstance(suite, Suite):
                own = [self._job(program, suite) for program in own_solutions(row, suite.language)]
                trials[at] = own, [(habit, self._job(program, suite)) for habit, program in lazy_programs(suite)]
        jobs = [job for own, lazy in trials.values() for job in (*own, *(job for _, job in lazy))]
        failures = {job: _first_failure(results) for job, results in self._run(jobs, stop_at_failure=True).items()}
        findings = list(findings)
        for at, (own, lazy) in trials.items():
            finding = findings[at]
            if own and all(failures[job][0] != "passed" for job in own):
                findings[at] = finding._replace(fault=f"its own solution fails: {failures[own[0]][1]}")
            elif habit := next((habit for habit, job in lazy if failures[job][0] == "passed"), None):
                findings[at] = finding._replace(fault=f"a program that {habit} passes", accepts_a_wrong_answer=True)
        return findings


def count_passed(results: Sequence[Result]) -> int:
    return sum(result.reason == "passed" for result in results)


def _first_failure(results: Sequence[Result]) -> tuple[str, str]:
    """Return the reason and the detail of the first test that failed, or `("passed", "")` if none did."""
    for number, (reason, detail, _) in enumerate(results, 1):
        if reason != "passed":
            return reason, detail if reason == "compile_error" else f"test {number}: {detail or reason}"
    return "passed", ""


def _cache_key(cell: Any) -> Hashable:
    """Return a cache key that is equal for equal cells. Building it is much faster than parsing their tests."""
    if cell is None or type(cell) is str:
        return cell
    if isinstance(cell, Mapping):
        return dict, *cell, *map(_cache_key, cell.values())
    if is_sequence(cell):
        return type(cell), *map(_cache_key, cell)
    # An unhashable cell gets a unique key, so it is never found in the cache.
    return (type(cell), cell) if isinstance(cell, Hashable) else object()
