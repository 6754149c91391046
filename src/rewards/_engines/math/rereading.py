"""A second reading of an answer and its gold, for when the first does not match.

Some notation has two meanings: `9.8 m/s` may be a product, `log` may be `ln`, and `AP/PB = 2` may be an equation or
a labelled value. Each step here rewrites the two texts in the other meaning, where something shows that it applies.
"""

import itertools
import re
from collections.abc import Callable

import regex

from rewards._reading.answers.words import roles_in

from .question import question_of
from .reading import read
from .statements import is_name, unnamed
from .units import is_known_unit
from .values import Numeral, Quantity, Scalar, Unparsed, is_opaque, variables

Asked = Callable[[], str]
"""Returns the question. Few answers need it."""

MAY_DIFFER = re.compile(r"[=,_≈]|(?<![\\a-z])[a-zA-Zµμ]|log|\\(?:approx|simeq|mu|Omega)")
"""A quick test. If it matches neither the answer nor the gold, they have no second reading."""

_SEPARATOR = regex.compile(
    r"""(?P<group>\{(?:[^{}]++|(?&group))*+\}|\((?:[^()]++|(?&group))*+\)|\\[,;])(*SKIP)(*FAIL)
      | (?P<equals>=|≈|\\(?:approx|simeq)\b) | [,;<>≤≥]|\\(?:[lg]eq?|neq?|in|q?quad|lor|vee|pm)\b|\\\\""",
    regex.VERBOSE,
)
"""Matches, outside brackets, an equals sign (the group `equals`) or the mark of a list or an inequality."""
_DESCRIPTION = re.compile(r"\\(?:text|Pr|mathbb ?\{?[EP]|min|max|square|Box|#)|^P ?\(|^\w\(.*\\to")
r"""Matches a sign that the left side describes a quantity: `\text{area}`, `P(A)`, `\max`."""
_DETAIL = regex.compile(r"[_^](?P<group>\{(?:[^{}]|(?&group))*\})(?<!\^\{\d\})|_\\?\w+|(?<=[\w}])\([a-z]\)|\\[a-zA-Z]+")
"""Matches the parts of a name that are not arithmetic: a subscript, an argument such as `(t)`, a command."""
_NAME = re.compile(r"(\\?[a-zA-Z]+)'*(?:_\{?(?:\\(?:text|mathrm)\{)?\\?(\w+))?")
r"""Matches a name, with its letters and its subscript as groups: `v_0`, `\theta'`, `T_{\text{max}}`."""
_SPACING = re.compile(r"\s|\\[,;! ]|\\left|\\right|[{}$]")
_MEASURED = regex.compile(
    r"""(?P<number>(?:[^=≈]*(?:=|≈|\\approx)\s*)?-?[\d.,]+(?:e[-+]?\d+|\s*(?:\\times|[×x])\s*10(?:\^\{?-?\d+\}?|[⁻⁰¹²³⁴-⁹]+))?)
        (?P<space>(?:\s|~|\\[,;\ ])+)(?P<unit>(?:\\mu\s*|\\Omega|\\cdot|[a-zA-ZµμΩ°/·\s⁻¹²³]|\^\{?-?\d\}?)++)""",
    regex.VERBOSE,
)
r"""Matches a number, a space and what may be a unit: `9.8 m/s^2`, `R = 3 \times 10^4\,\Omega`."""
_UNIT_NAME = re.compile(r"[a-zA-ZμΩ°]+")
_LOG = re.compile(r"(?<![a-z])log(?![a-z]|\s*[_\d₀-₉]\d*\s*\()(?!\s*_)")
"""Matches `log` with no base."""
_CALCULUS = re.compile(r"(?i)\\int|∫|\\lim|integra|derivativ|differenti|\\frac\{d|d/d[xt]|natural log")
_DECIMAL_COMMA = re.compile(r"(?<![\d,])(\d+),(\d{1,2}|\d{4,})(?![\d,])")
"""Matches a number whose comma cannot be a thousands separator: `3,6`, but not `3,600`."""
_PROSE_WORD = regex.compile(r"(?<![\\\p{L}])[\p{Latin}\p{Cyrillic}]{2,}")
_NAMES_A_BASE = re.compile(r"(?i)base|binary|ternary|octal|hex|numeral|进制|\d\}?_")
_IN_A_UNIT = re.compile(r"\bin (?:units of )?\$?(?:\\(?:text|mathrm)\{)?~?([a-zA-Zμ]+(?:/[a-z]+)?)")
r"""Matches a question's `in m/s` or `in units of \text{kg}`, with the unit as a group."""


def reread(answer: str, gold: str, asked: Asked) -> tuple[str, str]:
    """Return the answer and the gold in their second reading, which is usually the same as the first."""
    if len(gold.strip("()")) == 1 and gold.strip("()").isalpha():
        return answer, gold  # it may be an option's label
    for step in (_without_labels, _with_units, _with_natural_logs, _with_a_decimal_point, _in_base_ten):
        answer, gold = step(answer, gold, asked)
    return answer, gold


def _without_labels(answer: str, gold: str, asked: Asked) -> tuple[str, str]:
    r"""Drop the left side of `=` where it only says which quantity is meant, as in `P(\text{red}) = 0.3`."""
    ours, theirs = _sides(answer), _sides(gold)
    gold_is_equation = len(theirs) > 1
    if not ours or not theirs or (gold_is_equation and not _is_label(theirs[0][0])):
        return answer, gold
    value = gold[theirs[0][1] :] if gold_is_equation else gold
    if len(ours) == 1:
        return answer, gold if is_name(read(theirs[0][0])) else value
    label = ours[0][0]
    if gold_is_equation and _are_other_quantities(label, theirs[0][0], value):
        return answer, gold
    # Working may pass through other letters, as in `2vt = 2v(30/v) = 60`, but `2x = 2 + 3 = 5` is an equation.
    is_working = len(ours) > 2 and (len(_letters(label)) > 1 or is_opaque(read(label)))
    if not (_is_label(label) or is_working or _is_asked_for(label, asked())):
        return answer, gold
    known = _letters(value)
    steps = itertools.takewhile(lambda side: is_opaque(read(side[0])) or not _letters(side[0]) <= known, ours[1:-1])
    return answer[max(end for _, end in (ours[0], *steps)) :].strip(), value


def _sides(text: str) -> list[tuple[str, int]]:
    """Return each side of a chain of equations, and where the next starts. A list or an inequality gives none."""
    if "=" in text and (roles_in(text) & {"or", "doubt", "deny"} or re.search(r"\band\b", text)):
        return []
    sides, start = [], 0
    for mark in _SEPARATOR.finditer(text):
        if not mark["equals"]:
            return []
        sides.append((text[start : mark.start()].strip(), mark.end()))
        start = mark.end()
    return [*sides, (text[start:], len(text))]


def _is_label(side: str) -> bool:
    r"""Whether a side names a quantity, as `v_0`, `P(\text{red})` and `\frac{C_p}{C_v}` do, and `x + y` does not."""
    if not side or is_name(read(side)):
        return bool(side)
    bare = _DETAIL.sub("", side)
    is_simple = not re.search(r"[a-z\d^]", bare) and sum(map(str.isalpha, bare)) <= 4 and "cdot" not in side
    return is_simple or bool(_DESCRIPTION.search(side))


def _are_other_quantities(ours: str, theirs: str, value: str) -> bool:
    """Whether two names must differ in meaning: `x` and `y`, `v_1` and `v_2`, or two letters for a bare number."""
    numbers = [re.findall(r"\d+", name) for name in (ours, theirs)]
    if all(numbers) and numbers[0] != numbers[1]:
        return True
    one, other = _NAME.match(ours), _NAME.match(theirs)
    if not one or not other or "frac" in one[1] + other[1]:
        return False
    is_a_word = len(one[1]) > 2 and not one[1].startswith("\\")  # such as `Minimum`
    if is_a_word or "text" in one[1] + other[1]:
        return True
    if one[1] != other[1]:
        is_bare = not _letters(value) and not isinstance(read(value), Quantity)
        return is_bare or any({one[1], other[1]} <= set(kin) for kin in ("xyz", "fg")) or one[1] in _letters(value)
    if "(" in ours and "(" in theirs:
        return True  # the first reading has compared the two functions, with their primes and arguments
    indices = one[2] or "", other[2] or ""
    return indices[0] != indices[1] and (set(indices) == {"min", "max"} or all(len(index) == 1 for index in indices))


def _is_asked_for(side: str, question: str) -> bool:
    """Whether the question ends by asking for this expression."""
    wanted = _SPACING.sub("", side).replace("dfrac", "frac")
    closing = _SPACING.sub("", question[-200:].replace("$", "#")).replace("dfrac", "frac")
    return wanted in closing and bool(re.search(rf"(?<![\w^+*/-]){re.escape(wanted)}(?![=^\d+*/-])", closing))


def _letters(text: str) -> set[str]:
    """Return the variables in a text, or `{"?"}` if it cannot be parsed."""
    value = read(text)
    return {"?"} if isinstance(value, Unparsed) else variables(value)


def _with_units(answer: str, gold: str, asked: Asked) -> tuple[str, str]:
    """Read letters after a number as its unit. A bare gold takes the unit that the question asks for."""
    answer, gold = _with_a_unit(answer, gold), _with_a_unit(gold, answer)
    given = unnamed(read(answer))
    if isinstance(given, Quantity) and isinstance(unnamed(read(gold)), Scalar) and not _letters(gold):
        question = question_of(asked())
        units = [unit for unit in _IN_A_UNIT.findall(question.text[-300:]) if is_known_unit(unit.partition("/")[0])]
        if units and not question.asks_for_a_unit and given not in question.quantities:
            return answer, rf"{gold} \text{{{units[-1]}}}"
    return answer, gold


def _with_a_unit(text: str, other: str) -> str:
    r"""Wrap the unit of `9.8 m/s` in `\text{}`, if it is clearly a unit. `other` is the text it is compared with."""
    if not (found := _MEASURED.fullmatch(text.strip())):
        return text
    unit = re.sub(r"\\mu\s*|µ", "μ", found["unit"]).replace(r"\Omega", "Ω").replace(r"\cdot", " ").strip()
    names = _UNIT_NAME.findall(unit)
    # `2 m` may be a product. A decimal, a typeset space, a `/` or a unit on the other side shows that it is not.
    is_clear = not found["number"].rpartition("=")[2].strip(" -").isdigit()
    is_clear = is_clear or found["space"] != " " or "/" in unit or isinstance(unnamed(read(other)), Quantity)
    return rf"{found['number']} \text{{{unit}}}" if is_clear and names and all(map(is_known_unit, names)) else text


def _with_natural_logs(answer: str, gold: str, asked: Asked) -> tuple[str, str]:
    """Read `log` as `ln` if the gold is in SymPy's notation or the question is about calculus."""
    if "log" in answer + gold and (("*" in gold and "\\" not in gold) or _CALCULUS.search(asked())):
        return _LOG.sub("ln", answer), _LOG.sub("ln", gold)
    return answer, gold


def _with_a_decimal_point(answer: str, gold: str, asked: Asked) -> tuple[str, str]:
    """Read `3,6` as `3.6` if the gold is a decimal and the question is not in English."""
    if answer.count(",") == 1 and "." in gold and "," not in gold:
        if len(_PROSE_WORD.findall(asked())) >= 3 and not question_of(asked()).is_english:
            return _DECIMAL_COMMA.sub(r"\1.\2", answer), gold
    return answer, gold


def _in_base_ten(answer: str, gold: str, asked: Asked) -> tuple[str, str]:
    """Convert a gold such as `123_8` to base ten, if there is a question and it is not about bases."""
    numeral = read(gold) if "_" in gold else None
    if isinstance(numeral, Numeral) and numeral.digits.isalnum() and len(numeral.digits) < 100 and numeral.base <= 36:
        if asked() and not _NAMES_A_BASE.search(asked()):
            return answer, str(int(numeral.digits, numeral.base))
    return answer, gold
