"""Read a row of a code data set into a `Suite`, which the sandbox runs. Nothing here executes the row's code.

- `formats` maps each data set's columns to a reader. Start there.
- `stored` decodes a cell from JSON, a Python literal or packed text.
- `cases` reads tests that are pairs of input and output.
- `contests` adds the checkers, graders and extra tests of Codeforces and the IOI.
- `assertions` reads tests that are Python code, with the help of the next five modules.
- `sources` parses test code.
- `collect` finds the test functions.
- `checks` decides whether a test can fail.
- `names` decides which names a test takes from the program.
- `stubs` extracts the imports, helpers and data classes from a problem's starter code.
- `trials` builds the programs that `rewards check` runs against a row's tests.
"""
