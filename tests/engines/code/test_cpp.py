"""C++, and the rewards for contests. Every target of an attempt is a file, process or listener that the test made."""

import json
import os
import signal
import socket
import sys
import types

import pyarrow
import pyarrow.parquet
import pytest
from support import fence

from rewards import WorkerError, cf_code_reward, code_reward, get_reward_funcs, grade_code, ioi_code_reward, open_r1
from rewards._engines.code.sandbox import runner

pytestmark = pytest.mark.slow

TESTS = [{"input": "1 2\r\n", "output": "3\r\n"}, {"input": "2 2\r\n", "output": "4\r\n"}]
ROW = {"id": "7/A", "official_tests": TESTS, "language": "cpp"}
ADD = 'int a, b; scanf("%d %d", &a, &b); printf("%d", a + b);'


def cpp(text):
    return f"```cpp\n{text}\n```"


def main(body, before=""):
    return cpp(f"#include <cstdio>\n{before}\nint main() {{ {body} }}")


def scores(reward, completions, row, **options):
    return reward(completions, **{name: [value] * len(completions) for name, value in row.items()}, **options)


@pytest.mark.parametrize(
    ("completion", "reason"),
    [
        (main(ADD), "passed"),
        (main(ADD, "#include <bits/stdc++.h>\n#include <bits/stdc++.h>"), "passed"),
        (main(ADD, '#pragma GCC optimize("O3")\n#include <bits/stdc++.h>'), "passed"),
        (
            main("d(1000000);" + ADD, "int d(int n) { volatile char x[32] = {}; return n ? d(n - 1) + x[0] : 0; }"),
            "passed",
        ),
        (main(f"std::thread([] {{ {ADD} }}).join();", "#include <thread>"), "passed"),
        (main(ADD.replace("+", "*")), "wrong_output"),
        (main(ADD + "return 1;"), "error"),
        (main("oops"), "compile_error"),
        (main("for (volatile int i = 0;;) i = 1;"), "timeout"),
        (main("char* volatile x = new char[900 << 20];" + ADD), "memory_limit"),
        (main('for (int i = 0; i < 9000000; i++) puts("xxxxxxxx");'), "output_limit"),
        (fence("print(sum(map(int, input().split())))"), "no_code"),
    ],
    ids=range(12),
)
def test_a_program_gets_its_reason(completion, reason):
    assert grade_code(completion, ROW | {"time_limit": 1.0, "memory_limit": 256.0}).reason == reason


def test_a_binary_is_confined(tmp_path):
    canary = tmp_path / "canary"
    canary.write_text("canary")
    canary.chmod(0o666)
    previous = signal.signal(signal.SIGUSR1, lambda *_: None)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = f"sockaddr_in a = {{AF_INET, htons({listener.getsockname()[1]}), {{htonl(INADDR_LOOPBACK)}}}};"
        attempts = [
            f'open("{canary}", O_RDONLY) >= 0',
            f'open("{canary}", O_WRONLY) >= 0',
            f'open("{canary}2", O_WRONLY | O_CREAT, 0600) >= 0',
            f'chmod("{canary}", 0667) == 0',
            f'open("/proc/{os.getpid()}/environ", O_RDONLY) >= 0',
            "connect(socket(AF_INET, SOCK_STREAM, 0), (sockaddr*)&a, sizeof a) == 0",
            f"kill({os.getpid()}, SIGUSR1) == 0",
            "(child = fork()) == 0 ? (_exit(0), 0) : child > 0",
        ]
        headers = "arpa/inet.h fcntl.h signal.h sys/stat.h unistd.h".split()
        body = f"int child; {address}" + "".join(f'printf("%d ", {attempt});' for attempt in attempts)
        program = main(body, "\n".join(f"#include <{header}>" for header in headers))
        for isolation, outcome in (("landlock", "0 "), ("none", "1 ")):
            row = {"official_tests": [{"input": "", "output": outcome * len(attempts)}], "language": "cpp"}
            assert grade_code(program, row, isolation=isolation).reason == "passed"
    signal.signal(signal.SIGUSR1, previous)


def test_a_binary_inherits_no_descriptor_through_which_it_could_keep_state():
    program = main(
        'for (int d = 3; d < 64; d++) if (pread(d, &c, 1, 0) == 1 && write(d, "x", 1) == 1) return 1;' + ADD,
        "#include <unistd.h>\nchar c;",
    )
    assert grade_code(program, ROW).reward == 1.0


def test_a_hostile_compile_fails_its_own_row(tmp_path_factory, monkeypatch):
    monkeypatch.setattr(runner, "COMPILE_LIMITS", runner.COMPILE_LIMITS._replace(cpu_seconds=2, memory_bytes=300 << 20))
    canary = tmp_path_factory.mktemp("open") / "canary.h"
    canary.write_text("// canary\n")
    doubling = "#define A0 1,\n" + "".join(f"#define A{n + 1} A{n} A{n}\n" for n in range(32))
    slow = "constexpr long spin(long n) { for (int i = 0; i < 200000; i++) n += i; return n; }\n"
    slow += "".join(f"static_assert(spin({n}));\n" for n in range(2000))
    hostile = [
        f'#include "{canary}"',
        f'asm(".data; .incbin \\"{canary}\\"; .text");',
        doubling + "int x[] = {A32};",
        slow,
    ]
    completions = [main(ADD, before) for before in (*hostile, "")]
    assert scores(cf_code_reward, completions, ROW) == [-0.1] * 4 + [1.1]
    assert scores(code_reward, completions[:2], ROW, isolation="none") == [1.0, 1.0]


def test_what_is_missing_is_named(monkeypatch):
    with pytest.raises(WorkerError, match="landlock tier"):
        grade_code(main(ADD), ROW, isolation="seccomp")
    monkeypatch.setenv("PATH", "")
    with pytest.raises(WorkerError, match=r"apt-get install g\+\+"):
        grade_code(main(ADD), ROW)


def test_a_cache_that_cannot_be_written_costs_only_time(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "file"))
    assert grade_code(main(ADD + " ", "#include <bits/stdc++.h>"), ROW).reward == 1.0


@pytest.mark.parametrize(
    ("mode", "values"), [("weighted_sum", [1.1, 0.05]), ("partial", [1.0, 0.5]), ("pass_fail", [1.0, 0.0])]
)
def test_codeforces_values(mode, values):
    completions = [main(ADD), main('puts("3");'), main("oops"), "No code."]
    assert scores(open_r1.cf_code_reward, completions, ROW, scoring_mode=mode) == [*values, -0.1, -1.0]


def test_codeforces_rows_that_cannot_be_judged():
    for change in (
        {"language": None},
        {"official_tests": []},
        {"interaction_format": "Ask."},
        {"generated_checker": "("},
    ):
        assert scores(cf_code_reward, [main(ADD)], ROW | change) == [None]


def test_codeforces_compares_numbers_as_text_and_patches_old_programs():
    python = ROW | {"language": "python", "official_tests": [{"input": "", "output": "YES 2"}]}
    programs = [fence(text) for text in ("print('yes', 2)", "print('YES', 2.0)", "print(", OLD_PYTHON)]
    assert scores(cf_code_reward, programs, python) == [1.1, 0.0, 0.0, 0.0]
    assert scores(cf_code_reward, programs[3:], python, patch_code=True) == [1.1]
    assert scores(
        cf_code_reward, [cpp("int main() { int a, b; cin >> a >> b; cout << a + b; }")], ROW, patch_code=True
    ) == [1.1]


OLD_PYTHON = "from fractions import gcd\nprint('YES', gcd(4, 6))"
CHECKER = """
import sys
given, _, actual = (open(path).read().split() for path in sys.argv[1:])  # SECRET-417
print(int(sum(map(int, actual)) == int(given[0]) and len(actual) == 2))
"""


def test_a_checker_judges_and_the_program_cannot_read_it():
    row = {"official_tests": [{"input": "5", "output": "1 4"}], "generated_checker": CHECKER, "language": "python"}
    programs = ["print(2, 3)", "print(2, 2)", "print('x')", "print(open('correct_output.txt').read())"]
    assert scores(cf_code_reward, list(map(fence, programs)), row) == [1.1, 0.0, 0.0, 0.0]
    assert scores(code_reward, [fence(programs[0])], row | {"generated_checker": "print(True)"}) == [0.0]


def test_a_problem_with_files():
    row = ROW | {"input_mode": "file"}
    files = 'freopen("input.txt", "r", stdin); freopen("output.txt", "w", stdout);'
    assert scores(cf_code_reward, [main(files + ADD), main(files + 'puts("4");')], row) == [1.1, 0.05]
    python = fence("print(sum(map(int, open('input.txt').read().split())), file=open('output.txt', 'w'))")
    assert scores(cf_code_reward, [python], row | {"language": "python"}) == [1.1]


def test_generated_tests_add_to_the_official_ones(tmp_path, monkeypatch):
    monkeypatch.setenv("CF_TESTS_FOLDER", str(tmp_path))
    row, program = ROW | {"language": "python"}, [fence("print(2 + int(input()[0]))")]
    with pytest.raises(FileNotFoundError, match="CF_TESTS_FOLDER"):
        scores(cf_code_reward, program, row)
    (tmp_path / "generated_tests").mkdir()
    table = {"problem_id": ["7/A", "7/A", "7/B"], "input": ["5 5", "5 2", "0 0"], "output": ["10", "7", "0"]}
    pyarrow.parquet.write_table(pyarrow.table(table), tmp_path / "generated_tests" / "test_cases_0007.parquet")
    assert scores(cf_code_reward, program, row, scoring_mode="partial") == [0.75]
    assert scores(cf_code_reward, program, row | {"id": "8/A"}, scoring_mode="partial") == [1.0]


GRADER = (
    '#include <cstdio>\n#include "add.h"\nint main() { int a, b; scanf("%d %d", &a, &b); printf("%d\\n", add(a, b)); }'
)
RIGHT, WRONG = cpp("int add(int a, int b) { return a + b; }"), cpp("int add(int a, int b) { return a * b; }")


def subtask(files, **config):
    settings = json.dumps({"task_type": "Batch", "time_limit": 1.0, "memory_limit": 1 << 28} | config)
    files = {
        "graders/add.h": "int add(int, int);",
        "graders/grader_config.json": settings,
        "graders/no.cpp": "",
        **files,
    }
    return {
        "id": "add",
        "score_precision": 2,
        "test_names": ["a", "b"],
        "test_cases": [["2 2\n", "4\n"], ["1 2\n", "3\n"]],
        "grader_files": list(map(list, files.items())),
    }


BATCH = subtask({"graders/grader.cpp": GRADER})


def test_a_subtask_pays_its_lowest_score():
    includes = cpp('#define main other\n#include "grader.cpp"\nint add(int a, int b) { return a + b; }')
    assert scores(ioi_code_reward, [RIGHT, WRONG, cpp("oops"), "", includes], BATCH, test_batch_size=-1) == [
        1,
        0,
        0,
        0,
        0,
    ]
    checker = """
        #include <fstream>
        #include <iostream>
        int main(int, char** paths) {
            int wanted, got;
            std::ifstream(paths[2]) >> wanted; std::ifstream(paths[3]) >> got;
            std::cout << (got <= wanted ? 1.0 * got / wanted : 0);
        }
    """
    row = subtask({"graders/grader.cpp": GRADER, "checker/checker.cpp": checker})
    assert scores(ioi_code_reward, [RIGHT, WRONG, cpp("int add(int, int) { return 9; }")], row) == [1.0, 0.67, 0.0]


MANAGER = """
#include <cstdio>
int main(int count, char** fifos) {
    int a, b, sum, right = 1;
    scanf("%d %d", &a, &b);
    for (int at = 1; at < count; at += 2) {
        FILE *to = fopen(fifos[at + 1], "w"), *from = fopen(fifos[at], "r");
        fprintf(to, "%d %d", a, b); fclose(to);
        right &= fscanf(from, "%d", &sum) == 1 && sum == a + b;
    }
    printf("%d", right);
}
"""


@pytest.mark.parametrize(("user_io", "copies"), [("std_io", 1), ("fifo_io", 2)])
def test_a_program_talks_to_a_manager(user_io, copies):
    opening = 'main(int, char** f) { freopen(f[1], "r", stdin); freopen(f[2], "w", stdout);'
    stub = GRADER.replace("main() {", opening) if user_io == "fifo_io" else GRADER
    keys = {"num_processes": copies, "user_io": user_io}
    config = {f"task_type_parameters_Communication_{key}": value for key, value in keys.items()}
    row = subtask({"graders/stub.cpp": stub, "graders/manager.cpp": MANAGER}, task_type="Communication", **config)
    lazy = cpp('int add(int, int) { puts("1"); exit(0); }')
    assert scores(ioi_code_reward, [RIGHT, WRONG, lazy], row) == [1.0, 0.0, 0.0]


@pytest.mark.parametrize(
    "row",
    [
        subtask({}, task_type="OutputOnly"),
        subtask({"graders/grader.cpp": "oops"}),
        subtask({"graders/grader.cpp": GRADER, "checker/checker.cpp": "int main() { return 3; }"}),
        subtask({"graders/../../up.h": "x"}),
        BATCH | {"test_cases": [["1 2", ""]]},
        BATCH | {"test_cases": {"a": ["1 2", "3"]}},
    ],
)
def test_a_task_that_cannot_be_run_gives_none(row):
    assert scores(ioi_code_reward, [RIGHT], row) == [None]


def test_a_subtask_without_tests_fetches_those_that_it_names(monkeypatch):
    datasets = pytest.importorskip("datasets")
    tests = {"problem_id": ["add", "add", "other"], "test_name": ["a", "b", "a"]}
    tests |= {"test_input": ["2 2", "1 2", "1 1"], "test_output": ["4", "3", "9"]}
    hub = {("open-r1/ioi-test-cases", "2024", "train"): datasets.Dataset.from_dict(tests)}
    stand_in = types.SimpleNamespace(load_dataset=lambda path, name, split: hub[path, name, split])
    monkeypatch.setitem(sys.modules, "datasets", stand_in)
    row = BATCH | {"test_cases": None, "year": 2024}
    assert scores(ioi_code_reward, [RIGHT, WRONG], row) == [1.0, 0.0]
    assert scores(ioi_code_reward, [WRONG], row | {"test_names": ["a"]}) == [1.0]


def test_open_r1s_recipes():
    recipe = {"reward_funcs": ["cf_code", "ioi_code"], "code_eval_test_batch_size": -1, "ioi_provider": "piston"}
    codeforces, ioi = get_reward_funcs(recipe | {"code_eval_scoring_mode": "partial"})
    assert (scores(codeforces, [main('puts("3");')], ROW), scores(ioi, [RIGHT], BATCH)) == ([0.5], [1.0])
    with pytest.raises(ValueError, match="ioi_provider"):
        get_reward_funcs(recipe | {"ioi_provider": "morph"})
