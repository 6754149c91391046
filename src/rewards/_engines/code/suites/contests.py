"""Read the rows of open-r1's Codeforces and IOI data sets, including tests that are stored outside the row."""

import functools
import posixpath
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from rewards._core.columns import Row, is_null
from rewards._runtime.loading import loading

from ..sandbox.jobs import CHECKER, MANAGER, Suite, Task
from . import cases
from .formats import positive, with_the_rows_rules
from .sources import BadTests
from .stored import decoded, listed, mapping, sequence

IOI_TESTS = "open-r1/ioi-test-cases"
_COMMUNICATION = "task_type_parameters_Communication_"
_MAX_COPIES = 16


def codeforces_suite(row: Row, folder: Path | None) -> Suite:
    """Read a row's official tests, followed by its generated tests if `folder` has any."""
    items = sequence(row.get("official_tests"))
    contest = str(row.get("id")).partition("/")[0]
    if folder and (path := folder / f"test_cases_{contest.zfill(4)}.parquet").exists():
        try:
            with loading:
                import pyarrow.parquet
        except ImportError:
            raise ImportError('CF_TESTS_FOLDER needs pyarrow: pip install "grpo-rewards[cli]"') from None
        table = pyarrow.parquet.read_table(path, columns=["input", "output"], filters=[("problem_id", "==", row["id"])])
        items = items + table.to_pylist()
    if not items:
        raise BadTests("it has no tests")
    return with_the_rows_rules(cases.of_objects(items, {}), row)


def ioi_suite(row: Row) -> Suite:
    """Read one IOI subtask: its tests, grader files, task type and limits."""
    name = str(row.get("id"))
    files = {str(path): str(text) for path, text in map(listed, sequence(row.get("grader_files"))) if text}
    if not re.fullmatch(r"[\w-]+", name) or any(re.match(r"[./-]", posixpath.normpath(path)) for path in files):
        raise BadTests("its `id` or the path of one of its `grader_files` leads out of the task's folder")
    config = mapping(files.get("graders/grader_config.json"))
    decimals = row.get("score_precision")
    task = Task(name, tuple(files.items()), 2 if is_null(decimals) else int(decimals))  # type: ignore[arg-type]
    if (kind := config.get("task_type", "Batch")) == "Communication" and MANAGER in files:
        arguments = config.get(f"{_COMMUNICATION}manager_args") or ()
        task = task._replace(
            copies=int(config.get(f"{_COMMUNICATION}num_processes") or 1),
            opens_fifos=config.get(f"{_COMMUNICATION}user_io") == "fifo_io",
            manager_arguments=tuple(arguments.split() if isinstance(arguments, str) else map(str, arguments)),
        )
    elif kind != "Batch":
        raise BadTests("its task is neither Batch nor Communication with a manager")
    if not 0 <= task.copies <= _MAX_COPIES:
        raise BadTests(f"its task needs more than {_MAX_COPIES} copies of the program")
    tests = tuple(cases.stdin_test(given, expected or "") for given, expected in _ioi_tests(row))
    if not tests:
        raise BadTests("it has no tests")
    if CHECKER not in files and not task.copies and not any(test.expected.strip() for test in tests):
        raise BadTests("none of its tests expects any output")
    memory = positive(config.get("memory_limit")) or positive(row.get("memory_limit"))
    seconds = positive(config.get("time_limit")) or positive(row.get("time_limit"))
    return Suite(tests, language="cpp", seconds=seconds, memory_bytes=int(memory) if memory else None, task=task)


def _ioi_tests(row: Row) -> list[Any]:
    """Return a subtask's `[input, output]` pairs, from `test_cases` or else from the Hugging Face Hub."""
    stored = row.get("test_cases")
    stored = _from_the_hub(row.get("year"), row.get("id")) if is_null(stored) else decoded(stored)
    if not isinstance(stored, Mapping):
        return list(map(listed, sequence(stored)))
    names = sequence(row.get("test_names")) or [name for name in stored if stored[name] is not None]
    if any(stored.get(name) is None for name in names):
        raise BadTests("one of its `test_names` has no test")
    return [listed(stored[name]) for name in names]


@functools.lru_cache(maxsize=8)
def _from_the_hub(year: object, problem: object) -> dict[str, tuple[str, str]]:
    """Download one problem's tests, and return each input and output under the test's name."""
    if is_null(year):
        raise BadTests("it has neither `test_cases` nor a `year` to fetch them by")
    try:
        with loading:
            import datasets
    except ImportError:
        raise ImportError(f"Rows without `test_cases` take them from {IOI_TESTS}: pip install datasets") from None
    tests = datasets.load_dataset(IOI_TESTS, name=str(year), split="train")
    own = (tests[at] for at, name in enumerate(tests["problem_id"]) if name == problem)
    return {test["test_name"]: (test["test_input"], test["test_output"]) for test in own}
