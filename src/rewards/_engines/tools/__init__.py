"""Compare tool calls with a gold's.

rows         which cell is the gold, and whether the row is one of calls at all
gold         the calls that a data set expects, however it stores them
signatures   what a row's tool descriptions say of types and defaults
values       whether an argument has an expected value
pairing      how many of a reply's calls are the gold's
grade        the score of a reply's calls, and its reason

Records are msgspec's `Struct`s, which are built several times as fast as named tuples. Each gold makes many.
"""
