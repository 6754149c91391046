"""Tables of the words that change what an answer means. `languages` has those that are not English."""

import functools
import re
import unicodedata

from .languages import SCALES, words_of


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
).split()
_TENS = dict(zip("twenty thirty forty fifty sixty seventy eighty ninety".split(), range(20, 100, 10), strict=True))
NUMBER_WORDS = {
    **{word: value for value, word in enumerate(_SMALL)},
    **_TENS,
    **{f"{ten} {_SMALL[one]}": value + one for ten, value in _TENS.items() for one in range(1, 10)},
}
SCALE_WORDS = {
    "dozen": 12,
    "hundred": 100,
    "thousand": 10**3,
    "million": 10**6,
    "billion": 10**9,
    "trillion": 10**12,
    "lakh": 10**5,
    "crore": 10**7,
    **SCALES,
}

HEDGES = _words(
    "maybe perhaps possibly probably likely either alternatively else might could may guess unless "
    "presumably unsure uncertain"
)
NEGATIONS = _words(
    "not no never neither nor cannot isn doesn except excluding wrong incorrect false impossible "
    "none invalid dont undefined fails doubt unlikely besides reject exclude"
)

CHANGES_A_VALUE = (
    HEDGES
    | set(words_of("doubts"))
    | NEGATIONS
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
"""Words that can be neither a unit nor part of a label."""

_UNSPACED = [
    word for word in CHANGES_A_VALUE if unicodedata.name(word[0]).startswith(("CJK", "HIRAGANA", "HANGUL", "THAI"))
]
_SCALE_IN_ANY_FORM = re.compile(
    r"(?:m|b|tr)il+[ihj]?(?:[oóõ]n|ard|õe|ão)|[mb]ln$|tausend|hundert|\w+ieths?$|(?:м|тр)илли[оа]|тысяч|дюжин"
)
METRIC_PREFIX = "千克 千米 千瓦 千卡 千焦 千伏 千帕".split()
"""Units whose first character is also a scale word."""


@functools.lru_cache(1024)
def changes_a_value(word: str) -> bool:
    """In a script without spaces, a run of letters does if any word in it does."""
    if _SCALE_IN_ANY_FORM.match(word):
        return True
    if word.isascii() or word.startswith(tuple(METRIC_PREFIX)):
        return word in CHANGES_A_VALUE
    return word in CHANGES_A_VALUE or any(part in word for part in _UNSPACED)


CORRECTIONS = _words("wait no actually correct correction so thus hence therefore final finally sorry oops")
"""Between two boxes, these make the second a new answer."""
REMARKS = _words(
    "correct right reasonable consistent plausible sensible valid unique verified confirmed checked found given "
    "obtained derived boxed based above below expected required supposed ok okay"
)
"""After `The answer is`, these start a remark on an answer and not a new one."""

LABEL_VERBS = _words("is are equals")
LABEL_SYNONYMS = {"minimum": "min", "maximum": "max", "least": "min", "smallest": "min", "greatest": "max"}
LABEL_FILLERS = _words("the final correct answer value result solution so thus therefore hence it")
LEADING_FILLERS = _words("only exactly approximately about")
NOT_A_UNIT = LABEL_VERBS | _words("approximately approx about roughly when then because since as")

SHORT_WORDS = _words("yes no not the is are for all any per its one two six ten odd sum")
"""Words too short to tell from a product by their looks."""

SAME_WORDS = {
    "yes": "true",
    "no": "false",
    "dne": "does not exist",
    "no solutions": "no solution",
    "no real solutions": "no real solution",
}
EMPTY_SET_WORDS = frozenset({"no solution", "empty set", "empty"})
REALS_WORDS = frozenset({"all real numbers", "all reals", "any real number"})
