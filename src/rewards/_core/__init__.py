"""What every reward is made of. Nothing here knows how any family grades.

    grader       `Grader`, the base of every reward. It uses `calling`, `options`, `references`, `rows` and `logs`
    measure      the base of rewards for shape and length
    composite    the base of rewards made of rewards
    functions    a user's plain function as a grader; `ready` marks ours
    abilities    what only some graders can do; `examples` has the records that they return
    batch        what a trainer passed; `columns`, `cells` and `groups` say what its columns mean
    trainer      what TRL's trainer knows but does not pass
    verdict      the result for one reply
    errors       the error rule

`display` shows a policy's text safely, and `payload` carries any completion through JSON.
"""
