"""In a supervisor: run the tests of an IOI task.

A task may supply three kinds of C++ file. A grader is linked with the program and calls it. A checker scores the
program's output. A manager talks to one or more copies of the program over FIFOs.
"""

import contextlib
import os
from collections.abc import Iterator

from .activity import IdleClock
from .compiler import OLYMPIAD, CompileError, Compiler
from .jobs import CHECKER, JUDGE_LIMITS, MANAGER, BrokenTests, Job, Result, Task, Test
from .native import Command, Native, as_path, open_folder
from .outputs import same_lines
from .processes import Ending, encoded


def results(job: Job, task: Task, compiler: Compiler) -> Iterator[Result]:
    """Compile the task's files and the program, then run each test and yield its result."""
    files = dict(task.files)
    try:
        judges = {
            name: compiler.part_of_a_task(name, task.files, "-O2", "-std=gnu++17", "-pipe", "-s")
            for name in (CHECKER, MANAGER)
            if name in files
        }
        graders = {
            f"{name}.o": compiler.part_of_a_task(name, task.files, *OLYMPIAD, "-c")
            for name in ("graders/grader.cpp", "graders/stub.cpp")
            if name in files
        }
    except CompileError as error:
        raise BrokenTests(f"its own C++ does not compile ({error})") from None
    # Only the headers' text is in the build folder, so the program cannot `#include` a grader, checker or manager.
    headers = {name: encoded(text) for name, text in task.files if name.startswith("graders/") and name.endswith(".h")}
    program = compiler.program(f"graders/{task.name.lower()}.cpp", job.source, OLYMPIAD, headers | graders)
    with contextlib.ExitStack() as stack:
        commands = {
            name: Command([stack.enter_context(as_path(binary))], compiler.confined, compiler.libraries)
            for name, binary in {**judges, "program": program}.items()
        }
        for test in job.suite.tests:
            yield _run(job, task, commands, test)


def _run(job: Job, task: Task, commands: dict[str, Command], test: Test) -> Result:
    if task.copies:
        *endings, last = _run_with_manager(job, task, commands, test)
    else:
        endings, last = [], Native(commands["program"], job.limits, encoded(test.given)).finish()
    if failure := next(filter(None, (ending.failure for ending in (*endings, last))), None):
        return failure
    if CHECKER in commands:
        verdict = _run_checker(commands[CHECKER], test, last.output)
        # The program's output may have crashed the checker. The row is broken only if the stored output does so too.
        if verdict.failure and test.expected.strip():
            if fault := _run_checker(commands[CHECKER], test, encoded(test.expected)).failure:
                raise BrokenTests(f"its checker fails on the stored output ({fault.detail or fault.reason})")
        return _result_from_score(verdict)
    if task.copies:
        return _result_from_score(last)
    return Result("passed" if same_lines(last.output, encoded(test.expected)) else "wrong_output")


def _run_checker(checker: Command, test: Test, output: bytes) -> Ending:
    """Run the task's checker on an output, and return how the checker ended."""
    with as_path(encoded(test.given)) as given, as_path(encoded(test.expected)) as expected, as_path(output) as actual:
        return Native(_with_arguments(checker, given, expected, actual), JUDGE_LIMITS).finish()


def _run_with_manager(job: Job, task: Task, commands: dict[str, Command], test: Test) -> list[Ending]:
    """Run the manager with the copies of the program. Return how each copy ended, and last how the manager ended."""
    with open_folder() as folder:
        pairs = [(f"to{index}", f"from{index}") for index in range(task.copies)]
        for name in (name for pair in pairs for name in pair):
            os.mkfifo(folder / name)
            (folder / name).chmod(0o666)
        names = [name for pair in pairs for name in reversed(pair)]
        command = _with_arguments(commands[MANAGER], *names, *task.manager_arguments)._replace(
            folder=str(folder), writable=names
        )
        seconds = task.copies * job.limits.wall_seconds
        limits = JUDGE_LIMITS._replace(cpu_seconds=max(seconds, JUDGE_LIMITS.cpu_seconds))
        manager = Native(command, limits, encoded(test.given))
        copies = []
        for index, pair in enumerate(pairs):
            arguments = list(pair) if task.opens_fifos else []
            if task.copies > 1:
                arguments.append(str(index))
            command = _with_arguments(commands["program"], *arguments)
            fifos = () if task.opens_fifos else pair
            copies.append(Native(command._replace(folder=str(folder), writable=pair, fifos=fifos), job.limits))
        endings = []
        for process in (*copies, manager):
            clock = IdleClock(max(1.0, seconds))
            endings.append(process.finish(clock))
            seconds = clock.seconds_left
        return endings


def _with_arguments(command: Command, *arguments: str) -> Command:
    return command._replace(arguments=[*command.arguments, *arguments])


def _result_from_score(judge: Ending) -> Result:
    """Convert the score that a checker or manager printed, from 0 to 1, into a result. Any other output scores 0."""
    try:
        score = 0.0 if judge.failure else float(judge.output.split(maxsplit=1)[0])
    except (IndexError, ValueError):
        score = 0.0
    if score == 1:
        return Result("passed")
    return Result("wrong_output", judge.report.strip(), score if 0 < score < 1 else 0.0)
