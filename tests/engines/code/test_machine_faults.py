"""A program's score is not lowered by a fault of the machine or the row, and a program cannot fake such a fault."""

import contextlib
import os
import shutil
import signal
import subprocess
import sys
import time

import pytest
from support import fence, stdin_tests

from rewards import code_reward, grade_code
from rewards._engines.code.sandbox import activity, runner

pytestmark = pytest.mark.slow

ONE = {"verification_info": stdin_tests(("", "1"))}
ONE_IN_CPP = {"official_tests": [{"input": "", "output": "1"}], "language": "cpp"}


def cpp(body="", before=""):
    return f'```cpp\n{before}\n#include <cstdio>\nint main() {{ {body} puts("1"); }}\n```'


@contextlib.contextmanager
def crowded_core(busy_processes):
    """Make the sandbox share one core with busy processes. Each has its own session, as Linux may schedule by those."""
    assert grade_code(fence("print(1)  # starts the workers"), ONE).reward == 1.0
    cores = os.sched_getaffinity(0)
    spin = ["/bin/sh", "-c", "ulimit -t 10; while :; do :; done"]
    busy = [subprocess.Popen(spin, start_new_session=True) for _ in range(busy_processes)]
    try:
        pin({min(cores)})
        yield
    finally:
        for process in busy:
            process.kill()
            process.wait()
        pin(cores)


def pin(cores):
    for pid in activity.descendants(os.getpid()):
        with contextlib.suppress(ProcessLookupError):
            os.sched_setaffinity(pid, cores)


WORK = "import time\nwhile time.process_time() < 0.12: pass\n"


@pytest.mark.parametrize(
    ("program", "row", "reason"),
    [
        (WORK + "print(1)", ONE, "passed"),
        (WORK + "def f(): return 1", {"test_list": ["assert f() == 1"]}, "passed"),
        (f"import threading\nthreading.Thread(target=exec, args=[{WORK + 'print(1)'!r}, {{}}]).start()", ONE, "passed"),
        ("import time; time.sleep(600)", ONE, "timeout"),
        ("import os\nwhile True: os.sched_yield()", ONE, "timeout"),
    ],
    ids=["a script", "a function", "a thread", "sleeping", "yielding"],
)
def test_waiting_for_a_core_does_not_count(program, row, reason):
    with crowded_core(16):
        assert grade_code(fence(program), row, timeout=0.2).reason == reason


def test_a_compiler_and_a_binary_may_wait_for_a_core_too(monkeypatch):
    assert grade_code(cpp(), ONE_IN_CPP).reward == 1.0
    monkeypatch.setattr(runner, "COMPILE_LIMITS", runner.COMPILE_LIMITS._replace(cpu_seconds=0.5))
    program = cpp("while (clock() < CLOCKS_PER_SEC * 0.12);", "#include <ctime>\n#include <string>")
    with crowded_core(16):
        assert grade_code(program, ONE_IN_CPP, timeout=0.2).reason == "passed"


@pytest.mark.parametrize(
    "program",
    [
        "import os; os.read(os.pipe()[0], 1)",
        "import os, time\nwhile True: os.write(3, b'x'); time.sleep(0.01)",
        "import signal, threading, time\nsignal.setitimer(signal.ITIMER_PROF, 0)\n"
        "for _ in range(4): threading.Thread(target=exec, args=['while True: pass']).start()\ntime.sleep(600)",
    ],
    ids=["blocking", "sleeping between reports", "sleeping beside its own busy threads"],
)
def test_a_program_cannot_buy_time(program):
    assert grade_code(fence(program), ONE, timeout=0.1).reason == "timeout"


@pytest.mark.parametrize("isolation", ["landlock", "seccomp"])
def test_a_mapping_that_shrinks_gives_its_memory_back(isolation):
    shrinking = """
        import mmap
        block = mmap.mmap(-1, 1 << 20)
        block[-1] = 7
        block.resize(4096)
        block.resize(1 << 20)
        print(int(block[-1] == 0))
    """
    hoarding = "import mmap\nblocks = [mmap.mmap(-1, 32 << 20) for _ in range(20)]\nprint(1)"
    sharing = "import mmap\nmmap.mmap.__base__(-1, 4096)\nprint(1)"
    growing_its_input = "import os\nos.write(0, b'x')\nprint(1)"
    programs = (shrinking, hoarding, sharing, growing_its_input)
    reasons = [grade_code(fence(program), ONE, memory_mb=64, isolation=isolation).reason for program in programs]
    assert reasons == ["passed", "memory_limit", "error", "error"]


def test_a_program_can_still_map_its_input():
    program = "import mmap; print(int(mmap.mmap(0, 0, access=mmap.ACCESS_READ).read()))"
    assert grade_code(fence(program), {"verification_info": stdin_tests(("7", "7"))}).reward == 1.0


@pytest.mark.parametrize(("flag", "reason"), [("MAP_PRIVATE", "passed"), ("MAP_SHARED", "error")])
def test_a_binary_gets_only_private_memory(flag, reason):
    body = f"if (mmap(0, 4096, PROT_WRITE, {flag} | MAP_ANONYMOUS, -1, 0) == MAP_FAILED) return 1;"
    assert grade_code(cpp(body, "#include <sys/mman.h>"), ONE_IN_CPP).reason == reason


def test_a_damaged_header_is_rebuilt(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    assert grade_code(cpp("", "#include <bits/stdc++.h>"), ONE_IN_CPP).reason == "passed"
    (header,) = tmp_path.rglob("*.gch")
    size = header.stat().st_size
    for attempt, length in enumerate((size // 2, size)):  # cut short; and the right length, with zeros
        os.truncate(header, size // 2)
        os.truncate(header, length)
        damaged = header.stat().st_ino
        assert grade_code(cpp(f"int a{attempt};", "#include <bits/stdc++.h>"), ONE_IN_CPP).reason == "passed"
        assert header.stat().st_ino != damaged
    shutil.rmtree(tmp_path)


IN_A_SMALL_FOLDER = f"""
import sys, rewards
try:
    rows = len(sys.argv) - 1
    print(rewards.cf_code_reward(sys.argv[1:], **{{name: [cell] * rows for name, cell in {ONE_IN_CPP}.items()}}))
except rewards.WorkerError as error:
    print(error)
"""


def in_a_small_folder(folder, size, *completions):
    """The temporary folder is a file system of the given size, which only the child process can see."""
    mounted = ["unshare", "-m", "sh", "-c", f'mount -t tmpfs -o size={size} none "$TMPDIR" && exec "$@"', "sh"]
    options = {"env": os.environ | {"TMPDIR": str(folder)}, "capture_output": True, "text": True}
    if not shutil.which("unshare") or subprocess.run([*mounted, "true"], **options).returncode:
        pytest.skip("this user cannot mount a file system")
    return subprocess.run([*mounted, sys.executable, "-c", IN_A_SMALL_FOLDER, *completions], **options).stdout


def test_a_full_temporary_folder_raises_and_names_the_fix(tmp_path):
    message = in_a_small_folder(tmp_path, "16k", cpp())
    assert str(tmp_path) in message
    assert "set TMPDIR" in message


def test_a_program_that_fills_the_folder_fails_only_its_own_row(tmp_path):
    filling = [cpp("", f"char big[30 << 20] = {{{n}}};") for n in (1, 2)]
    honest = [cpp(f"int a{n};") for n in range(4)]
    assert in_a_small_folder(tmp_path, "12m", *filling, *honest) == f"{[-0.1] * 2 + [1.1] * 4}\n"


def test_a_program_cannot_claim_that_the_folder_is_full():
    assert grade_code(cpp("", "#error No space left on device"), ONE_IN_CPP).reason == "compile_error"


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_compile_uses_tmpdir_and_leaves_nothing_there_when_stopped(stop, tmp_path):
    slow = "constexpr long spin(long n) { for (int i = 0; i < 200000; i++) n += i; return n; }\n"
    slow += "".join(f"static_assert(spin({n}));\n" for n in range(2000))
    command = [sys.executable, "-c", IN_A_SMALL_FOLDER, cpp("", slow)]
    with subprocess.Popen(command, env=os.environ | {"TMPDIR": str(tmp_path)}, stderr=subprocess.DEVNULL) as caller:
        assert eventually(lambda: any("program.cpp" in names for _, _, names in os.walk(tmp_path)))
        caller.send_signal(stop)
    assert eventually(lambda: not any(tmp_path.iterdir()))


def eventually(condition):
    for _ in range(1200):
        if condition():
            return True
        time.sleep(0.05)
    return False


READS_A_NUMBER = "import sys\nprint(int(int(open(sys.argv[3]).read()) == 1))"


@pytest.mark.parametrize(
    ("checker", "stored", "rewards"),
    [
        ("print(undefined)", "1", [None, None]),
        ("import a_missing_package", "", [None, None]),
        ("def main(): print(1)", "1", [None, None]),
        ("raise SystemExit(3)", "1", [None, None]),
        (READS_A_NUMBER, "1", [1.0, 0.0]),
        (READS_A_NUMBER, "", [1.0, 0.0]),
        ("import sys\nif open(sys.argv[3]).read() == '1\\n': print(1)", "1", [1.0, 0.0]),
    ],
)
def test_a_checker_that_cannot_run_gives_none_but_junk_that_breaks_one_scores_zero(checker, stored, rewards):
    tests = [{"input": "", "output": stored}]
    programs = [fence("print(1)"), fence("print('junk')")]
    assert code_reward(programs, official_tests=[tests] * 2, generated_checker=[checker] * 2) == rewards


def test_a_checker_that_breaks_on_a_later_test_makes_the_whole_row_bad():
    tests = [{"input": str(n), "output": "1"} for n in range(12)]
    checker = "import sys\nprint(1 if int(open(sys.argv[1]).read()) < 11 else undefined)"
    verdict = grade_code(fence("print(1)"), {"official_tests": tests, "generated_checker": checker})
    assert (verdict.reward, verdict.reason) == (None, "bad_tests")
    assert "`generated_checker` fails on the stored output (NameError" in verdict.detail
