"""Check a text against instructions that a program can verify.

    layouts    how data sets store a row's instructions
    table      an id and its arguments as a checked `Instruction`
    ifeval     the rules of IFEval; `ifevalg` and `rlvr` have those of AllenAI's two vocabularies
    arguments  the types of their arguments
    words      what a word is, and when a text contains a keyword
    text       the sentences, paragraphs, bullets, sections and spans that the rules count
    attempt    whether a reply tries to do the task at all

A rule is a function of the text and of typed arguments. It takes time linear in the text.
"""
