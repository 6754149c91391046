"""Read a maths answer and compare it with a gold. Nothing here knows of trainers.

In reading order:

    grading     the whole job for a batch, and its caches
    gold        find the value in a data set's gold, with `solutions` for worked ones
    reading     text to a value, by way of `tokens`, `parse_answer` and `parse_expression`
    values      the types that a value is made of
    reduce      chains and repeats to one value, before the gold is looked at
    compare     when two values are the same answer, by the `rules` for their kinds; `decide` gives the reason
    scalars     the same for numbers and expressions, with `sampling` and `calculator`
    in_context  what the `question` changes, such as that `restating` it is no answer
    algebra     math-verify, in a worker, for what is not elementary

`notation` and `units` hold the tables. Most new notation is one entry there.
"""
