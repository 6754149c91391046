"""Find a maths answer, read it and compare it with a gold. Nothing here knows of trainers.

In reading order:

    grading    the whole job for a batch, and its caches
    scan       find the answer in a completion, with `boxes`, `prose` and `guesses`
    gold       find the value in a data set's gold
    reading    text to a value, by way of `tokens`, `parse_answer` and `parse_expression`
    values     the types that a value is made of
    compare    when two values are the same answer, by the `rules` for their kinds
    scalars    the same for numbers and expressions, with `sampling` and `calculator`
    algebra    math-verify, in a worker, for what is not elementary

`notation`, `vocabulary` and `units` hold the tables. Most new notation is one entry there.
"""
