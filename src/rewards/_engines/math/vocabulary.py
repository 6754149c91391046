"""Word lists that decide whether a word in a maths answer can be a unit, a label or a value."""

import functools
import re
import unicodedata

from rewards._reading.answers.words import HEDGES, NUMBER_WORDS, SCALE_WORDS, words_with_role


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_SMALL = list(NUMBER_WORDS)[:20]
_NEGATIONS = _words("no isn doesn excluding none invalid dont undefined fails doubt unlikely besides reject exclude")
_IN_OTHER_LANGUAGES = _words(
    """বা অথবা যদি বেশি কম অর্ধেক 不 非 没 或 以上 以下 以内 左右 多 余 至少 半 兆 分之 倍的 十 大于 小于 超过 少于
    的平方 的立方 负 non ou peut être environ moins centaines dizaines douzaines demi oder wenn billionen dutzend
    mehr weniger halb über unter zehntel hundertstel viertel drittel tsd oppure ない なく または 未満 くらい ぐらい
    ほど マイナス 않 또는 혹은 이상 이하 정도 쯤 조 bilhão bilhões нет или либо если больше меньше более менее
    сотен сотни трлн половиной минус квадрате кубе десятых сотых tal vez si mil billón billones cientos docenas más
    menos medio decenas ikiwa mia nusu zaidi లేదా หรือ ถ้า กว่า ครึ่ง 如果 假设 假如 若 もし 만약"""
)
"""Negations, hedges, comparisons, fractions and ambiguous scale words in languages other than English."""

CHANGES_A_VALUE = (
    HEDGES
    | set(words_with_role("doubt", "deny"))
    | _NEGATIONS
    | _IN_OTHER_LANGUAGES
    | NUMBER_WORDS.keys()
    | SCALE_WORDS.keys()
    | {word + "s" for word in SCALE_WORDS}
    | _words("half halves third thirds fourth fourths fifth fifths sixths sevenths eighths ninths tenth tenths")
    | _words("hundredth hundredths thousandth thousandths twice double triple doubled tripled halved lakh crore")
    | _words("plus minus negative factorial root power repeating recurring divided multiplied reciprocal")
    | {word.removesuffix("e") + ending for word in (*_SMALL, *SCALE_WORDS, "twelf", "nin") for ending in ("s", "ths")}
    | _words("nope isnt wasnt without onwards quadrillion quintillion lakhs crores itself unknown squared cubed raised")
    | _words("than least most above below under over between greater smaller larger fewer less more ish but if")
    | _words("exceeds exceed too rule ruled")
)
"""Words that change or deny a value, as in `5 million` or `not 5`. They cannot be a unit or part of a label."""

_UNSPACED = [
    word for word in CHANGES_A_VALUE if unicodedata.name(word[0]).startswith(("CJK", "HIRAGANA", "HANGUL", "THAI"))
]
_SCALE_IN_ANY_FORM = re.compile(
    r"(?:m|b|tr)il+[ihj]?(?:[oóõ]n|ard|õe|ão)|[mb]ln$|tausend|hundert|\w+ieths?$|(?:м|тр)илли[оа]|тысяч|дюжин"
)
"""Matches the start of an inflected scale word or fraction: `millionen`, `тысячами`, `twentieths`."""
METRIC_PREFIX = "千克 千米 千瓦 千卡 千焦 千伏 千帕".split()
"""Units whose first character is also a scale word."""


@functools.lru_cache(1024)
def changes_a_value(word: str) -> bool:
    """Whether a word changes or denies a value. In a script without spaces, any word inside the run counts."""
    if _SCALE_IN_ANY_FORM.match(word):
        return True
    if word.isascii() or word.startswith(tuple(METRIC_PREFIX)):
        return word in CHANGES_A_VALUE
    return word in CHANGES_A_VALUE or any(part in word for part in _UNSPACED)


LABEL_VERBS = _words("is are equals")
LABEL_SYNONYMS = {"minimum": "min", "maximum": "max", "least": "min", "smallest": "min", "greatest": "max"}
LABEL_FILLERS = _words("the final correct answer value result solution so thus therefore hence it")
LEADING_FILLERS = _words("only exactly approximately about")
NOT_A_UNIT = LABEL_VERBS | _words("approximately approx about roughly when then because since as")

SHORT_WORDS = _words("yes no not the is are for all any per its one two six ten odd sum")
"""Words that are so short that they would otherwise be read as a product of variables."""

SAME_WORDS = {
    "yes": "true",
    "no": "false",
    "dne": "does not exist",
    "no solutions": "no solution",
    "no real solutions": "no real solution",
}
EMPTY_SET_WORDS = frozenset({"no solution", "empty set", "empty"})
REALS_WORDS = frozenset({"all real numbers", "all reals", "any real number"})
