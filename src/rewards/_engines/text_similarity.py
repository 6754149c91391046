"""Compare an answer with a gold's variants by edit distance, or by value where the gold is a number."""

import re
import unicodedata
from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

try:
    from rapidfuzz.distance import Levenshtein
except ImportError:
    raise ImportError('Text similarity needs RapidFuzz: pip install "grpo-rewards[vision]"') from None

_NUMBER = re.compile(
    r"""(?P<sign>[-+−]?) (?P<currency>[$€£¥₹]?) \ ?
    (?P<digits> (?: [1-9]\d{0,2} (?:,\d{2,3})* ,\d{3} | \d+ ) (?:\.\d+)? | \.\d+ )  # 1,250.50, or India's 36,86,400
    \ ? (?P<percent>%?) \.?""",
    re.VERBOSE,
)


class _Number(NamedTuple):
    value: Decimal
    unit: str


def similarity(answer: str, variants: Sequence[str]) -> float:
    """Return 1 minus the normalised edit distance to the nearest variant. A gold that is a number gives 1 or 0.

    >>> similarity("Pariss", ["Lyon", "paris"]) == 5 / 6, similarity("1998", ["1990"]), similarity("1250", ["1,250.0"])
    (True, 0.0, 1.0)
    """
    answer, golds = _folded(answer), list(map(_folded, variants))
    if numbers := list(filter(None, map(_number, golds))):
        given = _number(answer)
        return float(answer in golds or any(given and _same(given, number) for number in numbers))
    return max(_share_kept(answer, gold) for gold in golds)


def _folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).lower().split())


def _share_kept(one: str, other: str) -> float:
    longer = max(len(one), len(other))
    return (longer - Levenshtein.distance(one, other)) / longer


def _number(text: str) -> _Number | None:
    if not (found := _NUMBER.fullmatch(text)):
        return None
    value = Decimal(found["sign"].replace("−", "-") + found["digits"].replace(",", ""))
    return _Number(value, found["currency"] + found["percent"])


def _same(one: _Number, other: _Number) -> bool:
    """Either side may leave out a currency or a percent sign, but they must not have different ones."""
    return one.value == other.value and (one.unit == other.unit or not one.unit or not other.unit)
