"""Tell which options an answer picks. Nothing here knows of trainers.

judging     a row's options and gold, and one reply against them
menu        the options, however a data set stores them
picking     from a text to the options that it names, with no gold in sight
prose       wording that commits to an option, or goes back on one
values      the option that has a formula's value
"""
