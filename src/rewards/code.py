"""Rewards for a program that passes its tests, run in a sandbox."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any

from ._answers.fences import language_name, last_program
from ._core.batch import Batch
from ._core.columns import TESTS, Row
from ._core.errors import excuse
from ._core.examples import Example
from ._core.grader import Grader
from ._core.loading import loading
from ._core.messages import Completion, prompt_text
from ._core.options import Count, Must, NotNegative, Positive
from ._core.parts import factory, ready
from ._core.reply import Reply
from ._core.verdict import Verdict
from ._sandbox.jobs import MAX_PROGRAM_CHARS, REASONS, Isolation, Limits, Result, Suite

_Job = tuple[str, Suite]
_BESIDE_TESTS = ("entry_point", "test_imports", "test_setup_code", "language")
_TESTS_IN_EXAMPLE = {"test_cases": [{"input": "6 7", "output": "42"}, {"input": "2 3", "output": "6"}]}


@dataclass(frozen=True, slots=True)
class CodeVerdict(Verdict):
    """What a program earns. The reason is that of the first test that failed, if any did."""

    answer: str | None = field(default=None, repr=False, init=False)
    gold: str | None = field(default=None, repr=False, init=False)
    passed: int = 0
    total: int = 0
    detail: str = ""
    """Which test failed first, and with what error."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "answer", self.detail or None)
        object.__setattr__(self, "gold", f"{self.total} tests" if self.total else None)


@dataclass(frozen=True)
class Code(Grader):
    """The code verdict with its settings. `get_code_reward` explains them."""

    binary: bool = False
    timeout: Annotated[float, Must("seconds for one test: above 0, and at most 3600", gt=0, le=3600)] = 10.0
    memory_mb: Annotated[int, Must("at least 16", ge=16)] = 1024
    max_output_mb: Positive = 16.0
    float_tolerance: NotNegative = 1e-6
    num_parallel: Count | None = None
    provider_type: str | None = "local"
    enforce_same_language: bool = False
    isolation: Isolation = "auto"
    column: str | None = None

    reasons = REASONS
    bad_reference = "bad_tests"

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.provider_type not in ("local", None):
            raise ValueError(
                f"`provider_type` is {self.provider_type!r}, but the only provider is 'local', a sandbox on this "
                "machine. Say 'local' if programs may run here."
            )

    @property
    def columns(self) -> Sequence[str]:
        return (self.column or TESTS,)

    @property
    def default_name(self) -> str:
        return "binary_code_reward" if self.binary else "code_reward"

    @property
    def example(self) -> Example:
        return Example(
            row={self.columns[0].partition("|")[0]: _TESTS_IN_EXAMPLE},
            right="a, b = input().split()\nprint(int(a) * int(b))",
            wrong="print(48)",
            question="Read two integers from one line, and print their product.",
            forms=("```python\n{}\n```",),
            lazy={"many outputs": ["print(*range(50))", "print(*range(50), sep='\\n')"], "an early exit": ["exit()"]},
        )

    @property
    def limits(self) -> Limits:
        return Limits(self.timeout, self.memory_mb << 20, int(self.max_output_mb * 2**20), self.float_tolerance)

    def recognises(self, row: Row) -> bool:
        return bool(self._tests_in(row))

    def _tests_in(self, row: Row) -> dict[str, Any]:
        """The row's tests, each under the name of its format's own column."""
        with loading:
            from ._sandbox.formats import format_of

        cells = ((name, row.get(name)) for name in reversed(self.columns[0].split("|")))
        return {kind: value for name, value in cells if (kind := format_of(name, value))}

    def references(self, batch: Batch) -> list[Any]:
        with loading:
            from ._sandbox.formats import language_of

        suites: list[Any] = []
        previous, languages = None, set()
        for row in batch.rows:
            problem = self._problem(row)
            suites.append(suites[-1] if _is_same(problem, previous) else self.reference_or_fault(row))
            previous = problem  # a group's rows follow one another
            if self.enforce_same_language and self.recognises(row):
                languages.add(language_name(language_of(problem)))
        if len(languages) > 1:
            raise ValueError(f"`enforce_same_language` is set, but the batch has {', '.join(sorted(languages))}.")
        return suites

    def _problem(self, row: Row) -> dict[str, Any]:
        """The cells that a row's tests are read from."""
        tests = self._tests_in(row)
        if not tests or "test" in tests:  # any column may hold the problem's stub, or another reward's reference
            cells = {
                name: row[name] for name in row if not name.startswith("completion") and name not in TESTS.split("|")
            }
            return cells | {"prompts": prompt_text(row.get("prompts"))} | tests
        return {name: row.get(name) for name in _BESIDE_TESTS} | tests

    def reference(self, row: Row) -> Suite:
        from ._sandbox.formats import language_of, read_suite

        problem = self._problem(row)
        if (language := language_name(language_of(problem))) != "python":
            raise ValueError(f"its language is {language:.20}, and only Python is run")
        return read_suite(problem)

    def describe(self, reference: Suite) -> tuple[str, str]:
        return f"{len(reference.tests)} tests", "tests"

    def verdicts(self, batch: Batch) -> list[Verdict]:
        with loading:
            from ._sandbox import runner

        prepared = list(map(self._job, batch.replies, self.references(batch)))
        jobs = list(dict.fromkeys(job for job in prepared if isinstance(job, tuple)))  # identical ones run once
        results = runner.run(jobs, self.limits, self.isolation, at_once=self.num_parallel, stop_at_failure=self.binary)
        done = {job: self._conclude(job[1], result) for job, result in zip(jobs, results, strict=True)}
        return [done[job] if isinstance(job, tuple) else job for job in prepared]

    def _job(self, reply: Reply, suite: Suite | ValueError) -> _Job | CodeVerdict:
        """What to run, or the verdict if there is nothing."""
        from ._sandbox.assertions import completed

        if isinstance(suite, ValueError):
            return CodeVerdict(None, self.refuse(suite), detail=str(suite))
        try:
            program = last_program(reply.final, "python")
            if program is not None and len(program) <= MAX_PROGRAM_CHARS:
                return completed(program, suite), suite
            reason = "no_code" if program is None else "too_large"
        except Exception as error:
            excuse(error)
            reason = "internal_error"
        return CodeVerdict(0.0, reason, total=len(suite.tests))

    def _conclude(self, suite: Suite, results: list[Result]) -> CodeVerdict:
        passed, total = sum(result.reason == "passed" for result in results), len(suite.tests)
        reward = float(passed == total) if self.binary else passed / total
        for number, (reason, detail) in enumerate(results, 1):
            if reason != "passed":
                return CodeVerdict(reward, reason, passed, total, f"test {number}: {detail or reason}")
        return CodeVerdict(reward, "passed", passed, total)

    def logged(self, batch: Batch, verdicts: Sequence[Any]) -> Mapping[str, Sequence[object]]:
        return {"passed": [f"{v.passed}/{v.total}" for v in verdicts], "detail": [v.detail for v in verdicts]}


def _is_same(problem: Row, other: Row | None) -> bool:
    try:
        return problem == other
    except ValueError:  # arrays, as pandas holds lists
        return False


_CODE, _BINARY = Code(), Code.preset(binary=True)


@factory
def get_code_reward(
    *,
    binary: bool = False,
    timeout: float = 10.0,
    memory_mb: int = 1024,
    max_output_mb: float = 16.0,
    float_tolerance: float = 1e-6,
    num_parallel: int | None = None,
    provider_type: str = "local",
    enforce_same_language: bool = False,
    isolation: Isolation = "auto",
    column: str | None = None,
    name: str | None = None,
) -> Code:
    """`code_reward`, configured.

    Args:
        binary: Pay only if every test passes, and stop at the first that fails.
        timeout: Seconds of CPU time for each test.
        memory_mb: Memory for each test.
        max_output_mb: Standard output for each test.
        float_tolerance: The absolute or relative error allowed where a float is expected.
        num_parallel: Tests to run at once. By default, and at most, one for each core that this rank may use.
        provider_type: Where programs run. There is only `"local"`.
        enforce_same_language: Raise if a batch mixes languages.
        isolation: `"auto"` takes the strongest tier that works, `"landlock"` or `"seccomp"`, and raises if neither
            does. `"none"` runs programs unconfined, with all your rights.
        column: Where the tests are, if not in their format's own column.
        name: What the trainer's logs call this reward.
    """
    return Code(**locals())


@ready(_CODE)
def code_reward(
    completions: Sequence[Completion],
    num_parallel: int | None = None,
    provider_type: str = "local",
    enforce_same_language: bool = False,
    **kwargs: Any,
) -> list[float | None]:
    """The fraction of its tests that the last Python fence after the reasoning passes.

    Tests are read from the columns of open-r1, APPS, MBPP or HumanEval. `grade_code` tells why a row scored as it did.
    """
    kwargs |= {"provider_type": provider_type, "enforce_same_language": enforce_same_language}
    return _CODE(completions, num_parallel=num_parallel, **kwargs)


@ready(_BINARY)
def binary_code_reward(
    completions: Sequence[Completion],
    num_parallel: int | None = None,
    provider_type: str = "local",
    enforce_same_language: bool = False,
    **kwargs: Any,
) -> list[float | None]:
    """1.0 if the program passes all of its tests, and else 0.0."""
    kwargs |= {"provider_type": provider_type, "enforce_same_language": enforce_same_language}
    return _BINARY(completions, num_parallel=num_parallel, **kwargs)


def grade_code(completion: Completion, row: Mapping[str, Any], **options: Any) -> CodeVerdict:
    """Grade one completion against one row of a data set, and say why. `options` are those of `get_code_reward`."""
    columns = {"prompts" if name == "prompt" else name: [value] for name, value in row.items()}
    verdict = get_code_reward(**options).score(Batch(**columns | {"completions": [completion]}))[0]
    assert isinstance(verdict, CodeVerdict)
    return verdict
