r"""Find what a reply commits to. The family says what looks like a value, and nothing here sees a gold.

    find        the whole search, from the end of the text
    boxes       `\boxed{}`; `blocks` has tags, and `objects` JSON
    statements  `The answer is 5`, in each of `languages`; `sentences` finds the one value in a sentence
    guesses     several answers side by side; `surroundings` and `doubts` find one that is denied or withdrawn
    rivals      the same where an answer is a word or a letter
    options     the options of a question
    fences      programs

`vocabulary` and `languages` hold the tables. Most new wording is one entry there.
"""
