"""Run a Python or C++ program against tests, in confined processes. Nothing here knows of trainers or data sets.

    caller ── supervisor ──┬── zygote ──┬── program
    (`runner`)             │            └── checker
                           └── compiler, binary

A supervisor is a worker process that holds the expected outputs and decides each test's result. A zygote is a preloaded
interpreter that forks a fresh child for each test. It never sees a test or a program, so a child cannot find one in the
memory that it inherits. The program child runs the policy's code. If the test is code too, a separate checker child
runs it, and calls the program over a socket.

In the caller:
    runner             distributes jobs among supervisors; a remote provider would only have to replace `runner.run`
    jobs               the request and result types, which every process uses

In a supervisor:
    supervisor         the worker's entry point
    interpreted        runs the tests of a Python program
    compiled           runs the tests of a C++ program
    olympiad           runs the tests of an IOI task
    compiler           compiles C++, and caches the precompiled header
    processes          the base class of confined processes
    children           starts a zygote, and asks it for children
    native             starts a compiler or a binary, and gives it files and a working folder
    activity           measures how long a test sleeps or blocks
    implicit_imports   the imports that some data sets' harnesses add to a program
    outputs            compares an output with the expected one; the checker uses it too

Confinement:
    confine            drops privileges, and limits files and resources
    syscalls           the seccomp filters

In a zygote and its children:
    zygote             the fork server
    program            runs the policy's program
    checker            runs tests that are code
    pytest_api         a small replacement for the `pytest` module
    pytest_runner      runs one pytest or unittest test
    claims             detects an object that claims to contain everything
    broadcasts         stops numpy's broadcasting from accepting a result with too few numbers

Between a program and its checker:
    link               the request and reply protocol
    plain              serialises plain data as JSON
    references         lends the values that are not plain data
    shared             keeps the two copies of a mutable value in sync
    derived            copies instances of subclasses of plain types, such as enums
    handles            proxies for objects that cannot be copied
    remote_exceptions  rebuilds exceptions that the other process raised
    overhead           excludes the cost of messages from the time limit
"""
