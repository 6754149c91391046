"""Rewards for a program that passes its tests, run in a sandbox."""

import functools
import re
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from ._core.abilities import RecognisesRows
from ._core.batch import Batch
from ._core.columns import GENERAL, TESTS, Column, Row
from ._core.errors import NotApplicable
from ._core.examples import Example
from ._core.options import Must, NotNegative, preset
from ._core.ready import factory, ready
from ._engines.code.grader import BESIDE_TESTS, EXAMPLE, ProgramGrader, count_passed
from ._engines.code.grader import CodeVerdict as CodeVerdict
from ._engines.code.sandbox.jobs import LANGUAGES, Isolation, Result, Suite
from ._reading.fences import language_name
from ._reading.messages import Completion, prompt_text
from ._runtime.loading import loading

_COLUMNS = Column(TESTS, "ground_truth", "reward_model.ground_truth")
_LOCAL = Must("a sandbox on this machine: the only provider is 'local'", pattern="^local$")


@dataclass(frozen=True)
class Code(ProgramGrader, RecognisesRows):
    """Grades a program by the tests of its row. `get_code_reward` documents the options."""

    binary: bool = False
    float_tolerance: NotNegative = 1e-6
    provider_type: Annotated[str, _LOCAL] | None = "local"
    enforce_same_language: bool = False
    column: str | None = None

    @functools.cached_property
    def columns(self) -> Sequence[Column]:
        return (Column(self.column or _COLUMNS),)

    @property
    def _default_name(self) -> str:
        return "binary_code_reward" if self.binary else "code_reward"

    @property
    def example(self) -> Example:
        return EXAMPLE._replace(row={self.columns[0].name: EXAMPLE.row})

    @property
    def stops_at_failure(self) -> bool:
        return self.binary

    @property
    def tolerance(self) -> float:
        return self.float_tolerance

    def recognises(self, row: Row) -> bool:
        return bool(self._tests_in(row))

    def _tests_in(self, row: Row) -> dict[str, Any]:
        with loading:
            from ._engines.code.suites.formats import tests_in

        return tests_in(row, self.columns[0], self.column)

    def reference(self, row: Row) -> dict[str, Any]:
        if not (tests := self._tests_in(row)):
            if GENERAL.value_in(row) is None:
                raise ValueError("it has no tests")
            raise NotApplicable("it has no tests")  # the row has a reference for another kind of task
        problem = {name: cell for name in BESIDE_TESTS if (cell := row.get(name)) is not None} | tests
        # Any text column may hold the problem's stub. The columns with the policy's own text are skipped.
        if "entry_point" in problem:
            others = (name for name in row if not name.startswith(("completion", "response", *TESTS)))
            texts = {name: text for name in others if isinstance(text := row[name], str)}
            problem |= {name: text for name, text in texts.items() if "def " in text or "import " in text}
            problem["prompts"] = prompt_text(row.get("prompts")) or texts.get("prompt", "")
        return problem

    def references(self, batch: Batch) -> list[Any]:
        with loading:
            from ._engines.code.suites.formats import language_of

        if self.enforce_same_language:
            languages = {language_name(language_of(self.reference(row))) for row in batch.rows if self.recognises(row)}
            if len(languages) > 1:
                raise ValueError(f"`enforce_same_language` is set, but the batch has {', '.join(sorted(languages))}.")
        return super().references(batch)

    def suite(self, problem: Row) -> Suite:
        with loading:
            from ._engines.code.suites.formats import language_of, read_suite

        if (language := language_name(language_of(problem))) not in LANGUAGES:
            raise ValueError(f"its language is {language:.20}, and only Python and C++ are run")
        suite = read_suite(problem)
        if language != "python" and suite.tests[0].kind != "stdin":
            raise ValueError("its language is C++, and its tests call a Python function")
        return suite._replace(language=language)

    def source(self, program: str, suite: Suite) -> str:
        """Add the stub's signature to a program that is only a function's body."""
        if suite.signature and not re.search(rf"(?m)^(?:class Solution|(?:def +)?{suite.functions[0]} *[(=])", program):
            return f"{suite.signature}\n{textwrap.indent(program, '    ')}"
        return program

    def value(self, suite: Suite, results: Sequence[Result]) -> float:
        share = count_passed(results) / len(suite.tests)
        return float(share == 1) if self.binary else share


_CODE, _BINARY = Code(), preset(Code, binary=True)


@factory
def get_code_reward(
    *,
    binary: bool = False,
    timeout: float | None = None,
    memory_mb: int | None = None,
    max_output_mb: float = 16.0,
    float_tolerance: float = 1e-6,
    num_parallel: int | None = None,
    provider_type: str = "local",
    enforce_same_language: bool = False,
    isolation: Isolation = "auto",
    column: str | None = None,
    name: str | None = None,
) -> Code:
    r"""Build a reward that runs each completion's program against the tests of its row, in a sandbox.

    Args:
        binary: Score 1 if every test passes and 0 otherwise, and stop at the first failure. By default, the score is
            the fraction of tests that pass.
        timeout: Seconds of CPU time for each test. The default is the row's own limit, or 10 if it has none.
        memory_mb: Megabytes of memory for each test. The default is the row's own limit, or 1024 if it has none.
        max_output_mb: Megabytes of standard output for each test.
        float_tolerance: The absolute or relative error that is allowed where a float is expected.
        num_parallel: How many tests run at once. The default and the maximum is one for each core that this rank may
            use, up to 32.
        provider_type: Where programs run. The only provider is `"local"`, a sandbox on this machine.
        enforce_same_language: Raise `ValueError` if a batch mixes programming languages.
        isolation: How programs are confined. `"auto"` tries `"landlock"`, then `"seccomp"`. If neither works, the
            reward raises `WorkerError`. `"none"` runs programs unconfined, with all your rights.
        column: The column that holds the tests. By default, the columns of the known data set layouts are tried.
        name: The reward's name in the trainer's logs.

    Returns:
        A reward function that is called like `code_reward`.

    >>> reply = "```python\ndef half(n):\n    return n // 2\n```"
    >>> tests = ["assert half(4) == 2", "assert half(3) == 1.5"]
    >>> get_code_reward(timeout=2, column="checks")([reply], checks=[tests])
    [0.5]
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
    r"""Score each completion by the fraction of tests that its program passes.

    The program is taken from the code fence after the reasoning, and runs in a sandbox on this machine. `grade_code`
    explains the score of one completion.

    Args:
        completions: The policy's completions, as strings or as lists of messages.
        num_parallel: How many tests run at once. The default is one for each core that this rank may use, up to 32.
        provider_type: Where programs run. The only provider is `"local"`.
        enforce_same_language: Raise `ValueError` if the batch mixes programming languages.
        **kwargs: The data set's columns, such as `verification_info` or `test_list`, which hold the tests. The other
            options of `get_code_reward` are accepted too.

    Returns:
        A score from 0 to 1 for each completion, or `None` where the row has no usable tests.

    >>> reply = "```python\ndef half(n):\n    return n // 2\n```"
    >>> tests = ["assert half(4) == 2", "assert half(3) == 1.5"]
    >>> code_reward([reply], test_list=[tests])
    [0.5]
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
    r"""Score each completion 1 if its program passes all of the row's tests, and 0 otherwise.

    The program is taken from the code fence after the reasoning, and runs in a sandbox on this machine. Testing stops
    at the first failure.

    Args:
        completions: The policy's completions, as strings or as lists of messages.
        num_parallel: How many tests run at once. The default is one for each core that this rank may use, up to 32.
        provider_type: Where programs run. The only provider is `"local"`.
        enforce_same_language: Raise `ValueError` if the batch mixes programming languages.
        **kwargs: The data set's columns, such as `verification_info` or `test_list`, which hold the tests. The other
            options of `get_code_reward` are accepted too.

    Returns:
        1.0 or 0.0 for each completion, or `None` where the row has no usable tests.

    >>> reply = "```python\ndef half(n):\n    return n // 2\n```"
    >>> tests = ["assert half(4) == 2", "assert half(3) == 1.5"]
    >>> binary_code_reward([reply, reply.replace("//", "/")], test_list=[tests, tests])
    [0.0, 1.0]
    """
    kwargs |= {"provider_type": provider_type, "enforce_same_language": enforce_same_language}
    return _BINARY(completions, num_parallel=num_parallel, **kwargs)


def grade_code(completion: Completion, row: Mapping[str, Any], **options: Any) -> CodeVerdict:
    r"""Run one completion's program against the tests of one row, and explain the score.

    Args:
        completion: The policy's completion, as a string or as a list of messages.
        row: A row of a data set, such as `{"test_list": ["assert half(4) == 2"]}`.
        **options: Any options of `get_code_reward`.

    Returns:
        A `CodeVerdict` with the reward, the reason, the number of tests passed, and the first failure.

    >>> reply = "```python\ndef half(n):\n    return n // 2\n```"
    >>> tests = ["assert half(4) == 2", "assert half(3) == 1.5"]
    >>> verdict = grade_code(reply, {"test_list": tests})
    >>> verdict.reward, verdict.passed
    (0.5, 1)
    """
    columns = {"prompts" if name == "prompt" else name: [value] for name, value in row.items()}
    verdict = get_code_reward(**options).score(Batch(**columns | {"completions": [completion]}))[0]
    assert isinstance(verdict, CodeVerdict)
    return verdict
