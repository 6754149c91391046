"""Grade multiple-choice answers. Nothing here depends on a trainer.

grade       reads a row's options and gold, and grades one reply
menu        reads the options, however a data set stores them
picking     finds the options that a text names, without seeing the gold
values      finds the options that are mathematically equal to an answer
"""
