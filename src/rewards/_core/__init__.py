"""The base classes and types that all rewards share. Nothing here is specific to one kind of task.

    grader       `Grader`, the base of every reward. It uses `calling`, `options`, `references`, `rows` and `logs`
    measure      the base of rewards for shape and length
    composite    the base of rewards made of rewards
    functions    wraps a user's plain function as a grader; `ready` marks the library's own functions
    abilities    optional interfaces of a grader; `examples` has the records that they return
    batch        what a trainer passed; `columns`, `cells` and `groups` say what its columns mean
    trainer      what TRL's trainer knows but does not pass
    verdict      the result for one reply
    errors       which faults raise, which give `None`, and which score as wrong

`display` shows a policy's text safely, and `payload` carries any completion through JSON.
"""
