"""What every reward is made of. Nothing here knows how any family grades.

    reply      what the policy wrote; `messages` and `marks` hold the shapes and the models' markers
    calls      the tool calls in a reply, in each model family's form
    batch      what a trainer passed; `columns` and `groups` say what its columns mean
    cells      structures that a data set stores as JSON or, by `literals`, as Python prints them
    grader     the base of every reward, with `options`, `verdict` and `examples`
    parts      any callable or registry key as a grader, for rewards made of rewards

`errors` is the error rule. `workers`, `ranks` and `loading` deal with processes.
"""
