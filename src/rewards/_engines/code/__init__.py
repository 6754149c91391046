"""Run a reply's program against a row's tests.

grader    the base class of the code rewards
sandbox   runs programs and tests in confined processes
suites    reads the tests from a data set's row
"""
