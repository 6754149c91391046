"""Limits on what is read and computed. Each is far above what a real answer needs, and none is a time limit."""

from rewards._reading.answers.text import MAX_ANSWER_CHARS as MAX_ANSWER_CHARS
from rewards._reading.answers.text import TooLarge as TooLarge

MAX_TOKENS = 2_000
"""The most numbers, letters and symbols that an answer may have."""
MAX_GOLD_CHARS = 100_000
"""The length of a gold that is a whole worked solution. The answer within it is limited by `MAX_ANSWER_CHARS`."""
MAX_DEPTH = 40
"""How deeply brackets, fractions, powers and functions may be nested."""
MAX_PLUS_MINUS = 4
"""The most independent ± signs in one item of an answer. Each doubles the number of values."""
MAX_BITS = 200_000
"""The size of an exact number: about 60,000 digits."""
MAX_EXPONENT = 2_000
"""The largest exponent in a literal such as `1e-9`, which the parser evaluates. `MAX_BITS` limits `10^{n}` instead."""
MAX_PRECISION = 32_768
"""Bits of working precision for a number that is not rational."""
MAX_WORK = 40_000
"""Steps of arithmetic in one comparison, weighted by the size of the numbers. A step is a few microseconds."""
WORKER_MEMORY_BYTES = 1 << 30

CACHE_ENTRIES = 4_096
CACHED_CHARS = 500
"""Longer answers are not cached, so each cache is bounded in bytes as well as in entries."""


class Unreadable(Exception):
    """The text is not in a notation that the parser knows."""
