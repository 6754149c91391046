"""Read a row of a code data set as a `Suite` for the sandbox. Nothing here runs the row's code.

- `formats` has the table of layouts, and `stored` decodes a cell.
- `cases` reads tests that are inputs and outputs, and `contests` adds what Codeforces and the IOI have beside those.
- `assertions` reads tests that are code. `collect` finds their test functions, `checks` tells whether they can fail,
  `names` what they take from the program, and `stubs` what the problem gives to both.
- `trials` has the programs with which `rewards check` tries a row.
"""
