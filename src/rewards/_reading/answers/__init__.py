r"""Find the final answer of a reply, for every kind of task. Nothing here sees the gold answer.

find        the whole search, from the end of the text
boxes       `\boxed{}`; `working` finds the last step inside one
blocks      tags such as `<answer>`; `objects` reads JSON
statements  `The answer is 5`
sentences   the one possible answer (candidate) that a sentence asserts; `phrases` finds candidates in words
beside      another guess, a denial or the rest of a formula, directly before or after an answer
review      whether later text withdraws or replaces an answer
words       the word lists, and the role of each word (doubt, denial and so on)
options     the options of a multiple-choice question
text        shared limits and types, and the removal of Markdown
"""
