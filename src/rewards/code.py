"""Rewards for a program that passes its tests, run in a sandbox."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from ._completions import THINK_CLOSE, THINK_OPEN, Completion, prompt_text, text_of, texts_of
from ._display import as_table
from ._errors import as_rows, check_choice, check_flag, check_number, check_whole, guarded, warn_once
from ._fences import language_name, last_program
from ._reward import Facts, Reward, factory, facts, log_verdicts
from ._sandbox.jobs import MAX_PROGRAM_CHARS, REASONS, Isolation, Limits, Reason, Result, Suite

TEST_COLUMNS = "verification_info|input_output|test_list|test"
_MAX_TIMEOUT = 3600
_COLUMNS = (*TEST_COLUMNS.split("|"), "entry_point", "test_imports", "test_setup_code", "language", "prompts")


@dataclass(frozen=True, slots=True)
class CodeVerdict:
    """What a program earns, and why."""

    reward: float | None
    """`None` if the tests cannot be used."""
    reason: Reason
    """That of the first test that failed, if any did."""
    passed: int = 0
    total: int = 0
    detail: str = ""
    """Which test failed first, and with what error."""

    _repr_html_ = as_table


@dataclass(frozen=True)
class CodeReward(Reward):
    binary: bool
    limits: Limits
    isolation: Isolation
    num_parallel: int | None
    enforce_same_language: bool

    facts = Facts(0.0, 1.0, (TEST_COLUMNS,))

    def __call__(self, completions: Sequence[Completion], **kwargs: Any) -> list[float | None]:
        return [verdict.reward for verdict in self.verdicts(completions, **kwargs)]

    def verdicts(self, completions: Sequence[Completion], **kwargs: Any) -> list[CodeVerdict]:
        """Grade a batch, and log it if `kwargs` come from a trainer."""
        from ._sandbox import runner

        _check_provider(kwargs.get("provider_type", "local"))
        texts = texts_of(completions)
        prepared = [
            guarded(partial(_job, text, suite), CodeVerdict(0.0, "internal_error"))
            for text, suite in zip(texts, self.suites(kwargs, len(texts)), strict=True)
        ]
        jobs = list(dict.fromkeys(job for job in prepared if isinstance(job, tuple)))  # identical ones run once
        results = runner.run(jobs, self.limits, self.isolation, at_once=self.num_parallel, stop_at_failure=self.binary)
        done = {job: self._verdict(job[1], result) for job, result in zip(jobs, results, strict=True)}
        verdicts = [done[job] if isinstance(job, tuple) else job for job in prepared]

        def columns() -> dict[str, list[str]]:
            return {"passed": [f"{v.passed}/{v.total}" for v in verdicts], "detail": [v.detail for v in verdicts]}

        log_verdicts(self.name, kwargs, [verdict.reason for verdict in verdicts], REASONS, columns)
        return verdicts

    def suites(self, kwargs: Mapping[str, Any], size: int) -> list[Suite | str]:
        """Each row's tests, or why it has none that can be used."""
        from ._sandbox.formats import READERS, language_of, read_suite
        from ._sandbox.sources import BadTests

        if all(kwargs.get(name) is None for name in READERS):
            raise TypeError(
                f"{self.name} needs tests, in one of these columns: `verification_info`, `input_output`, `test_list`, "
                "or `test` with `entry_point`. Rename the data set's column."
            )
        columns = {name: as_rows(name, kwargs[name], size) for name in _COLUMNS if kwargs.get(name) is not None}
        if "test" in columns:  # any column may hold the problem's stub
            columns |= {name: value for name, value in kwargs.items() if isinstance(value, list) and len(value) == size}
        if "prompts" in columns:
            columns["prompts"] = [prompt_text(prompt) for prompt in columns["prompts"]]
        rows = [{name: values[row] for name, values in columns.items()} for row in range(size)]

        suites: list[Suite | str] = []
        languages = set()
        for index, row in enumerate(rows):
            if index and _same_tests(row, rows[index - 1]):  # a group's rows follow one another
                suites.append(suites[-1])
                continue
            language = language_name(language_of(row))
            languages.add(language)
            try:
                if language != "python":
                    raise BadTests(f"its language is {language:.20}, and only Python is run")
                suites.append(read_suite(row))
            except BadTests as fault:
                warn_once(str(fault), f"{self.name} gives a row None, because {fault}.")
                suites.append(str(fault))
        if self.enforce_same_language and len(languages) > 1:
            raise ValueError(f"`enforce_same_language` is set, but the batch has {', '.join(sorted(languages))}.")
        return suites

    def _verdict(self, suite: Suite, results: list[Result]) -> CodeVerdict:
        passed, total = sum(result.reason == "passed" for result in results), len(suite.tests)
        reward = float(passed == total) if self.binary else passed / total
        for number, (reason, detail) in enumerate(results, 1):
            if reason != "passed":
                return CodeVerdict(reward, reason, passed, total, f"test {number}: {detail or reason}")
        return CodeVerdict(reward, "passed", passed, total)


def _same_tests(row: Mapping[str, Any], other: Mapping[str, Any]) -> bool:
    try:
        return all(row[name] == other[name] for name in row if name != "completion_ids")
    except ValueError:  # arrays, as pandas holds lists
        return False


def _job(text: str, suite: Suite | str) -> tuple[str, Suite] | CodeVerdict:
    """What to run, or the verdict if there is nothing."""
    from ._sandbox.assertions import completed

    if isinstance(suite, str):
        return CodeVerdict(None, "bad_tests", detail=suite)
    answer = text.rpartition(THINK_CLOSE)[2]
    program = None if answer.lstrip().startswith(THINK_OPEN) else last_program(answer, "python")
    if program is None:
        return CodeVerdict(0.0, "no_code", total=len(suite.tests))
    if len(program) > MAX_PROGRAM_CHARS:
        return CodeVerdict(0.0, "too_large", total=len(suite.tests))
    return completed(program, suite), suite


def _check_provider(provider_type: object) -> None:
    if provider_type not in ("local", None):
        raise ValueError(
            f"`provider_type` is {provider_type!r}, but the only provider is 'local', a sandbox on this machine. "
            "Say 'local' if programs may run here."
        )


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
    name: str | None = None,
) -> CodeReward:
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
        name: What the trainer's logs call this reward.
    """
    check_flag("binary", binary)
    check_number("timeout", timeout, positive=True)
    if timeout > _MAX_TIMEOUT:
        raise ValueError(f"`timeout` is in seconds for one test, and must be at most {_MAX_TIMEOUT}, not {timeout}.")
    check_number("max_output_mb", max_output_mb, positive=True)
    check_number("float_tolerance", float_tolerance, minimum=0)
    _check_provider(provider_type)
    check_flag("enforce_same_language", enforce_same_language)
    check_choice("isolation", isolation, ("auto", "landlock", "seccomp", "none"))
    memory_bytes = check_whole("memory_mb", memory_mb, 16) << 20
    limits = Limits(float(timeout), memory_bytes, int(max_output_mb * 2**20), float(float_tolerance))
    at_once = None if num_parallel is None else check_whole("num_parallel", num_parallel, 1)
    default_name = "binary_code_reward" if binary else "code_reward"
    return CodeReward(default_name if name is None else name, binary, limits, isolation, at_once, enforce_same_language)


@facts(0.0, 1.0, TEST_COLUMNS)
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
    reward = get_code_reward(
        num_parallel=num_parallel, provider_type=provider_type, enforce_same_language=enforce_same_language
    )
    return reward(completions, **kwargs)


@facts(0.0, 1.0, TEST_COLUMNS)
def binary_code_reward(
    completions: Sequence[Completion],
    num_parallel: int | None = None,
    provider_type: str = "local",
    enforce_same_language: bool = False,
    **kwargs: Any,
) -> list[float | None]:
    """1.0 if the program passes all of its tests, and else 0.0."""
    reward = get_code_reward(
        binary=True, num_parallel=num_parallel, provider_type=provider_type, enforce_same_language=enforce_same_language
    )
    return reward(completions, **kwargs)


def grade_code(completion: Completion, row: Mapping[str, Any], **options: Any) -> CodeVerdict:
    """Grade one completion against one row of a data set, and say why. `options` are those of `get_code_reward`."""
    columns = {"prompts" if name == "prompt" else name: [value] for name, value in row.items() if name != "completions"}
    return get_code_reward(**options).verdicts([text_of(completion)], **columns)[0]
