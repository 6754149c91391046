"""Run a Python or C++ program against tests, confined. Nothing here knows of trainers or data sets.

    caller ── supervisor ──┬── zygote ──┬── program
    (`runner`)             │            └── checker
                           └── compiler, binary

- `runner`, in the caller's process, shares `jobs` out among supervisors.
- A `supervisor` is a worker. It holds the expected values and gives the verdict, through `interpreted` for Python,
  and `compiled` or `olympiad` for C++.
- A `zygote` is a warm interpreter that forks one child for each test. It never sees a test or a program, so no child
  can find one in the memory that it inherits. `confine` and `syscalls` say what a child may do.
- The `program` child runs the policy's code. If the test is code too, a `checker` child runs that, with `pytest_api`
  and `pytest_runner`. Only `plain` data, `handles` and `mirrors` of errors pass over the `link` between the two.
  `shared` keeps both copies of a mutable value alike, `derived` copies enums and other subclasses of plain types, and
  `overhead` keeps the cost of all this out of the time limit.
  `claims` and `broadcasts` catch results that would match anything.
- `native` starts the `compiler` and its binaries, in temporary `folders`.
- `activity` times how long a test sleeps or blocks. The kernel limits its CPU time.

`runner.run` is all that a remote provider would have to supply.
"""
