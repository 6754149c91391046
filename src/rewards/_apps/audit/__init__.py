"""The implementation of `rewards.audit`.

Shared by the three commands:

scorer           `Scorer`, which calls a mix of rewards on rows as a trainer would
columns          which columns hold the completion, the gold and the prompt, and rows as a `Batch`
chunks           a stream of rows split into chunks, with each row's group
correctness      the correctness rewards in a mix, and which samples they accept
introspection    a grader's example problems, and how it reads references
policies         synthetic completions, honest and lazy, for those example problems
user_functions   a user's reward function, called without a trainer
locate_error     a reward's exception as one line that names the row
file_warnings    values that a spreadsheet or an exporter may have changed

`check`:

check            the command and its report
recipes          length limits that disagree with a recipe's `max_completion_length`
templates        rewards that a chat template keeps from scoring

`score`:

score            the command
logged_rewards   the rewards of a run, found in TRL's log
logged_weights   their weights, worked out from the logged advantages
report_builder   scored chunks collected into a report
score_table      the numbers that are kept for each sample
summary          the report's classes, and its statistics
estimates        pass@k, majority votes and confidence intervals
suspects         problems whose gold may be wrong
plot             the figure for `--plot`

`probe`:

probe            the command and its report
giving_up        whether a mix prefers no answer to a wrong attempt
probe_data       the problems of a user's data set, and the rewards to search on them
trials           made-up replies scored on those problems, within a budget
pieces           what the replies are built from
golds            the format of an honest reply, and each gold as an answer
shares           how often four simple policies are accepted
search           the climb to the best reply, and its comparison with an honest baseline
"""
