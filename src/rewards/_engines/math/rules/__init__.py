"""The rules for when two parsed values are the same answer, with one module for each family of values.

base        the interface of a rule, and helpers for matching sequences
choices     multiple-choice letters
equations   named values, equations and inequalities
lists       lists, sets, tuples and matrices
quantities  units, rounded values, ratios and numerals in a base
ranges      intervals and other sets of real numbers
"""
