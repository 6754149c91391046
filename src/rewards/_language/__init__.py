"""Which language a text is in, word by word.

words      a text's words, in scripts with and without spaces
prose      a text without its code and formulas
detect     the detector, and the names of languages
share      how many words are in each language
"""
