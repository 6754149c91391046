r"""Find the final answer of a reply, for every family. Nothing here sees a gold.

find        the whole search, from the end of the text
boxes       `\boxed{}`; `working` finds the last step inside one
blocks      tags such as `<answer>`; `objects` reads JSON
statements  `The answer is 5`
sentences   the one candidate that a sentence asserts; `phrases` has the candidates of a short answer
beside      another guess, a denial or the rest of a formula, right beside an answer
review      whether an answer stands through what follows it
words       every word that the reader knows
options     the options of a question
fences      programs
"""
