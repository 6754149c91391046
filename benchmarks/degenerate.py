"""Long texts of a collapsed policy, for the rewards that read words."""

import itertools
import random
import string

FILLERS = [*'[<*"$`.\n -{', "\\[", "a.", "A. ", "* a\n", "<<a ", "p. ", "a,", "$a$ ", "\\a{", "中", "é. ", "ก"]


def degenerate_texts(size: int) -> dict[str, str]:
    """Each starts with many different words, so that it is not turned away as a loop before the work begins."""
    start = " ".join(map("".join, itertools.product(string.ascii_lowercase, repeat=2))) + " "
    generator = random.Random(0)
    texts = {repr(filler): start + filler * size for filler in FILLERS}
    texts["random scraps"] = "".join(generator.choices("abcdefgh. ", k=size))
    texts["random scripts"] = "".join(generator.choices("abяж中文กขαβ. ", k=size))
    return {name: text[: size - 2] + " z" for name, text in texts.items()}
