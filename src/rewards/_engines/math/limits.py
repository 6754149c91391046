"""Limits on what is read and computed. Each is far above any real answer, and none depends on a clock."""

from rewards._reading.answers.text import MAX_ANSWER_CHARS as MAX_ANSWER_CHARS
from rewards._reading.answers.text import TooLarge as TooLarge

MAX_TOKENS = 2_000
"""Numbers, letters and symbols in an answer."""
MAX_GOLD_CHARS = 100_000
"""For a whole worked solution. The value in it is held to `MAX_ANSWER_CHARS`."""
MAX_DEPTH = 40
"""Brackets, fractions, powers and functions inside one another."""
MAX_PLUS_MINUS = 4
"""Independent ± signs in one item."""
MAX_BITS = 200_000
"""The size of an exact number: about 60,000 digits."""
MAX_EXPONENT = 2_000
"""After the `e` of `1e-9`, which is worked out while parsing. A power of ten is held to `MAX_BITS` instead."""
MAX_PRECISION = 32_768
"""Bits of working precision for a number that is not rational."""
MAX_WORK = 40_000
"""Steps of arithmetic in one comparison, weighted by the size of the numbers. A step is a few microseconds."""
WORKER_MEMORY_BYTES = 1 << 30

CACHE_ENTRIES = 4_096
CACHED_CHARS = 500
"""Longer answers are not remembered, which bounds each cache in bytes as well."""


class Unreadable(Exception):
    """The text is not in a notation that the parser knows."""
