"""Parse a maths answer and compare it with a gold answer. This package does not depend on any trainer.

Grading:

    grade             grades a batch, and caches verdicts
    candidates        the numbers and formulas in a sentence, for the reader of answers
    gold              finds the answer in a data set's gold
    decide            compares one answer with one gold, and gives the reason
    in_context        revises a verdict using the question
    question          extracts a question's formulas, options and requested rounding
    rereading         a second reading of ambiguous notation, such as a unit without `\\text`
    finished          detects arithmetic that is left undone
    restating         detects an answer that only restates the question
    forms             measures how much simplification a value still needs
    ballot            gives equal answers the same key in a majority vote
    example           a sample problem, with replies that try to score without solving it

Parsing:

    reading           turns text into a value
    tokens            splits text into tokens
    parse_answer      the grammar of a whole answer
    parse_expression  the grammar of one expression
    cursor            the parser's position in the tokens
    values            the types of a parsed value, and functions on them
    statements        interprets equations and lists, such as `x = 6` as a named value
    reduce            reduces chains of equalities and repeats to one value, without seeing the gold
    estimates         checks the claimed value of a sum, integral or limit numerically

Comparing:

    compare           the rule for each type of value: choices, equations, lists, quantities
    ranges            compares intervals and other sets of real numbers
    scalars           compares numbers and expressions
    sampling          compares functions at sample points
    rough             rejects most wrong answers quickly, in floating point
    calculator        exact and high-precision arithmetic
    algebra           the worker process that runs math-verify
    versions          checks the versions of math-verify and its dependencies

Tables:

    notation          the spellings of each symbol; most new notation is one entry here
    units             units and their conversions
    vocabulary        words that can or cannot be a unit, a label or a value
    limits            limits on size and work
"""
