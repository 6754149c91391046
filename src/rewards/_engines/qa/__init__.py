"""Compare a short answer with its aliases. Nothing here knows of trainers.

judging     one reply against one gold
aliases     the gold, however a data set stores it
spelling    one spelling for texts that say the same, with `numbers` for number words and dates
squad       SQuAD's token F1
"""
