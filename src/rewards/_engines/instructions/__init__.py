"""Check a reply against instructions that a program can verify, such as "use no commas".

    layouts    reads a row's instructions from the columns of each supported data set
    table      validates an instruction's id and arguments, and finds its rule
    ifeval     the rules of IFEval, and the types of arguments that all rules share
    ifevalg    the rules that AllenAI's IFEvalG adds to IFEval
    rlvr       the rules of AllenAI's RLVR-IFeval
    words      what a word is, and when a text contains a keyword
    text       the sentences, paragraphs, bullets, sections and spans that the rules count
    attempt    detects replies that do not attempt the task, such as refusals

A rule is a function that takes the reply's text and typed arguments, and returns whether the instruction is met.
Every rule must run in time linear in the length of the text. "The reference" is the data set's own checker.
"""
