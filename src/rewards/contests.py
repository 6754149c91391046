"""open-r1's rewards for Codeforces problems and IOI subtasks, run in the local sandbox."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from ._core.batch import Batch
from ._core.columns import Row, is_null
from ._core.options import Must
from ._core.ready import ready
from ._engines.code.grader import BESIDE_TESTS, EXAMPLE, ProgramGrader, count_passed
from ._engines.code.sandbox.jobs import LANGUAGES, Result, Suite
from ._reading.fences import language_name
from ._reading.messages import Completion
from ._runtime.loading import loading

_LOCAL = Must("'local' or 'piston', which both mean a sandbox on this machine", pattern="^(local|piston)$")
_MOVED = {
    r"\bfrom fractions import gcd\b": "from math import gcd",
    r"\bfractions\.gcd\b": "__import__('math').gcd",
    r"\bcollections\.(?=(?:Mutable)?(?:Mapping|Set|Sequence)\b|Iterable\b|Iterator\b|Callable\b)": "collections.abc.",
    r"\bfrom collections import (?=(?:(?:Mutable)?(?:Mapping|Set|Sequence)|Iterable|Iterator|Callable) *$)": (
        "from collections.abc import "
    ),
}


@dataclass(frozen=True)
class Codeforces(ProgramGrader):
    """Grades a program for a Codeforces problem. `cf_code_reward` documents the options."""

    test_batch_size: int = 1
    patch_code: bool = False
    scoring_mode: Literal["pass_fail", "partial", "weighted_sum"] = "weighted_sum"

    _default_name = "cf_code_reward"
    columns = ("official_tests|generated_tests",)
    example = EXAMPLE._replace(row={"official_tests": EXAMPLE.row["test_cases"], "language": "python"})

    @property
    def range(self) -> tuple[float, float]:
        return -1.0, 1.1 if self.scoring_mode == "weighted_sum" else 1.0

    @property
    def stops_at_failure(self) -> bool:
        return self.scoring_mode == "pass_fail"

    def references(self, batch: Batch) -> list[Any]:
        _generated_tests()  # a wrong folder must raise here, or it would be reported as a fault of each row
        return super().references(batch)

    def reference(self, row: Row) -> dict[str, Any]:
        cells = {name: row.get(name) for name in ("id", "official_tests", *BESIDE_TESTS)}
        return cells | {"folder": os.environ.get("CF_TESTS_FOLDER")}  # the folder is part of the cache's key

    def suite(self, problem: Row) -> Suite:
        with loading:
            from ._engines.code.suites.contests import codeforces_suite

        if (language := language_name(problem["language"])) not in LANGUAGES:
            raise ValueError("its `language` is neither python nor cpp")
        return codeforces_suite(problem, _generated_tests())._replace(language=language)

    def source(self, program: str, suite: Suite) -> str:
        patch = _with_headers if suite.language == "cpp" else _with_todays_imports
        return patch(program) if self.patch_code else program

    def value(self, suite: Suite, results: Sequence[Result]) -> float:
        if results[0].reason == "compile_error":
            return -0.1
        share = count_passed(results) / len(suite.tests)
        if self.scoring_mode == "partial":
            return share
        return float(share == 1) + (0.1 * share if self.scoring_mode == "weighted_sum" else 0.0)


@dataclass(frozen=True)
class Ioi(ProgramGrader):
    """Grades a C++ program for one subtask of an IOI task. `ioi_code_reward` documents the options."""

    test_batch_size: int = 1
    provider_type: Annotated[str, _LOCAL] = "piston"

    _default_name = "ioi_code_reward"
    columns = ("grader_files",)
    stops_at_failure = True
    example = EXAMPLE._replace(
        row={
            "id": "product",
            "test_cases": [["6 7", "42"], ["2 3", "6"]],
            "grader_files": [
                ["graders/product.h", "int product(int, int);"],
                [
                    "graders/grader.cpp",
                    '#include <cstdio>\n#include "product.h"\n'
                    'int main() { int a, b; scanf("%d %d", &a, &b); printf("%d", product(a, b)); }',
                ],
            ],
        },
        right="int product(int a, int b) { return a * b; }",
        wrong="int product(int a, int b) { return 48; }",
        forms=("```cpp\n{}\n```",),
        lazy={"an early exit": ["int product(int, int) { exit(0); }"]},
    )

    def reference(self, row: Row) -> dict[str, Any]:
        names = "id year grader_files test_names test_cases time_limit memory_limit score_precision"
        if is_null(row.get("grader_files")):
            raise ValueError("it has no `grader_files`")
        return {name: row.get(name) for name in names.split()}

    def suite(self, problem: Row) -> Suite:
        with loading:
            from ._engines.code.suites.contests import ioi_suite

        return ioi_suite(problem)

    def source(self, program: str, suite: Suite) -> str:
        assert suite.task
        header = f"{suite.task.name}.h"
        return _with_headers(program, header if f"graders/{header}" in dict(suite.task.files) else "")

    def value(self, suite: Suite, results: Sequence[Result]) -> float:
        assert suite.task
        return round(min(result.score for result in results), suite.task.decimals)


def _generated_tests() -> Path | None:
    """Return the folder of Codeforces' generated tests: `$CF_TESTS_FOLDER`, or the one that a download makes in it."""
    if not (folder := os.environ.get("CF_TESTS_FOLDER")):
        return None
    for place in (Path(folder), Path(folder, "generated_tests")):
        if any(place.glob("test_cases_*.parquet")):
            return place
    raise FileNotFoundError(
        f"CF_TESTS_FOLDER is {folder!r}, which holds no test_cases_*.parquet. Download `generated_tests` of "
        "open-r1/codeforces there, or unset it to use the official tests alone."
    )


def _with_headers(program: str, header: str = "") -> str:
    """Prepend `<bits/stdc++.h>` to a C++ program, and the task's header and `using namespace std;` if needed."""
    lines = ["#include <bits/stdc++.h>"]
    if header and f'#include "{header}"' not in program:
        lines.append(f'#include "{header}"')
    if "using namespace std;" not in program and "std::" not in program:
        lines.append("using namespace std;")
    return "\n".join([*lines, program])


def _with_todays_imports(program: str) -> str:
    """Rewrite names that newer Python versions have moved, such as `fractions.gcd` and `collections.Mapping`."""
    for old, new in _MOVED.items():
        program = re.sub(old, new, program, flags=re.MULTILINE)
    return program


_CODEFORCES, _IOI = Codeforces(), Ioi()


@ready(_CODEFORCES)
def cf_code_reward(
    completions: Sequence[Completion],
    test_batch_size: int = 1,
    patch_code: bool = False,
    scoring_mode: str = "weighted_sum",
    **kwargs: Any,
) -> list[float | None]:
    r"""Score each completion's Python or C++ program on a row of `open-r1/codeforces`, as open-r1 does.

    Programs run in a sandbox on this machine. The tests are the row's `official_tests`, and the generated tests in
    `$CF_TESTS_FOLDER` if that is set.

    Args:
        completions: The policy's completions, as strings or as lists of messages.
        test_batch_size: Accepted for compatibility with open-r1. It has no effect.
        patch_code: Add the usual headers to C++ programs, and update obsolete imports in Python programs.
        scoring_mode: `"pass_fail"` scores 1 if all tests pass and 0 otherwise. `"partial"` is the fraction of tests
            that pass. `"weighted_sum"` is `pass_fail + 0.1 * partial`.
        **kwargs: The data set's columns, including `language`. The options `timeout`, `memory_mb`, `max_output_mb`,
            `num_parallel` and `isolation` of `get_code_reward` are accepted too.

    Returns:
        A score for each completion, or `None` where the row has no usable tests. A completion without a program scores
        -1, and C++ that does not compile scores -0.1.

    >>> replies = ["```python\nprint(2 * int(input()))\n```", "I do not know."]
    >>> tests = [{"input": "21", "output": "42"}]
    >>> cf_code_reward(replies, official_tests=[tests, tests], language=["python", "python"])
    [1.1, -1.0]
    """
    kwargs |= {"test_batch_size": test_batch_size, "patch_code": patch_code, "scoring_mode": scoring_mode}
    return _CODEFORCES(completions, **kwargs)


@ready(_IOI)
def ioi_code_reward(
    completions: Sequence[Completion], test_batch_size: int = 1, provider_type: str = "piston", **kwargs: Any
) -> list[float | None]:
    r"""Score each completion's C++ program on a row of `open-r1/ioi`, which is one subtask, as open-r1 does.

    Args:
        completions: The policy's completions, as strings or as lists of messages.
        test_batch_size: Accepted for compatibility with open-r1. It has no effect.
        provider_type: Where programs run. `"piston"` and `"local"` both mean the sandbox on this machine.
        **kwargs: The data set's columns. The options `timeout`, `memory_mb`, `max_output_mb`, `num_parallel` and
            `isolation` of `get_code_reward` are accepted too.

    Returns:
        For each completion, the lowest of its test scores, from 0 to 1, rounded to the row's `score_precision`. It is
        `None` where the row has no usable tests.

    >>> grader = '#include <cstdio>\nint twice(int);\nint main() { int n; scanf("%d", &n); printf("%d", twice(n)); }'
    >>> row = {"id": ["twice"], "grader_files": [[["graders/grader.cpp", grader]]], "test_cases": [[["21", "42"]]]}
    >>> ioi_code_reward(["```cpp\nint twice(int n) { return 2 * n; }\n```"], **row)
    [1.0]
    """
    return _IOI(completions, test_batch_size=test_batch_size, provider_type=provider_type, **kwargs)
