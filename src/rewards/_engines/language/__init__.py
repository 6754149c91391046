"""Measure how much of a text is in each language.

words      splits text into words, in scripts with and without spaces
prose      removes code and formulas from a text
detect     wraps the language detector, and looks up language codes
share      counts the words in each language
"""
