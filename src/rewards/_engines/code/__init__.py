"""Run a reply's program against a row's tests.

grader    what the code rewards share
suites    from a data set's row to its tests
sandbox   confined processes that run them
"""
