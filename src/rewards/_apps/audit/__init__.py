"""The implementation of `rewards.audit`.

Shared by the three commands:

scorer           `Scorer`, which calls a mix of rewards on rows as a trainer would
columns          which columns hold the completion, the gold and the prompt, and rows as a `Batch`
chunks           a stream of rows split into chunks, with each row's group
correctness      the correctness rewards in a mix, and which samples they accept
introspection    a grader's example problems, and how it reads references
pieces           what made-up replies are built from, and the templates that write them
policies         synthetic completions, honest and lazy, for those example problems
calling          a user's function called without a trainer, and a reward's exception as one line
file_warnings    values that a spreadsheet or an exporter may have changed

`check`:

check            the command and its report
templates        rewards that a chat template keeps from scoring

`score`:

score            the command
logged_rewards   the rewards of a run and their weights, found in TRL's log
report_builder   scored chunks collected into a report
score_table      the numbers that are kept for each sample
summary          the report's classes, and its statistics
estimates        pass@k, majority votes and confidence intervals
suspects         problems whose gold may be wrong
plot             the figure for `--plot`

`probe`:

probe            the command and its report
probe_data       the problems of a user's data set, and the rewards to search on them
trials           made-up replies scored on those problems, within a budget
golds            the format of an honest reply, and each gold as an answer
shares           how often four simple policies are accepted
search           the climb to the best reply, and its comparison with an honest baseline
"""
