"""Run a Python program against tests, confined. Nothing here knows of trainers.

    caller ── supervisor ── zygote ──┬── program
    (`runner`)                       └── checker

- `runner`, in the caller's process, shares the tests out among supervisors. `formats` reads them from a data set.
- A `supervisor` is a worker of `_workers`. It holds the expected values, and gives the verdict.
- A `zygote` is a warm interpreter that forks one child for each test. It never sees a test or a program, so no child
  can find one in the memory that it inherits. `confine` and `syscalls` say what a child may do.
- The `program` child runs the policy's code. If the test is code too, a `checker` child runs that, and only `plain`
  data passes between the two.

`runner.run` is all that a compiled language or a remote provider would have to supply.
"""
