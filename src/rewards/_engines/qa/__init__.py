"""Compare a short answer with the gold's aliases (its accepted wordings). Nothing here depends on a trainer.

grade       grades one reply against one gold
aliases     reads the gold, however a data set stores it
spelling    normalises a text; `numbers` does so for number words and dates
squad       SQuAD's token F1
"""
