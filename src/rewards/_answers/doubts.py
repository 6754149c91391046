"""Tell when what stands round an answer takes it back. Checking it does not, nor does calling another one wrong."""

import re

import regex

from .text import MAX_CODA_CHARS, Reader, plain
from .vocabulary import SCALE_WORDS

_NEAR_CHARS = 700
_OPENING = r"(?:[\s$*]|\\[(\[,;\ ])*+"
_FORMULA_BEFORE = r"""
    (?<!(?:^|\n)[ \t>]*|[\p{L}*.:]\ )[-−]\ *+ | (?<![^\n$\ ])[-−] | (?:[+×·/^_√]|\\(?:times|cdot|div|pm|sqrt|pi))\ *+\{?
  | \\(?:d?frac|sqrt)\{ | \\d?frac\{[^{}]*\}\{ | (?<=[\ $=(]\d+)
"""
_DENIAL = r"""
    (?i:\b(?:not|never|cannot|no\ es|nicht|pas|не)|n't|不是|不等于|不为)(?:\ be|\ equal(?:\ to)?)?
  | (?i:\b(?:if|whether|suppose)\ (?:the\ answer|it)\ (?:is|was|were))
"""
_BEFORE = regex.compile(rf"(?r){_FORMULA_BEFORE}|(?:{_DENIAL})[}}]?{_OPENING.replace('*+', '*')}", regex.VERBOSE)
_MISTAKE = regex.compile(r"(?i)(?:(?:common|typical|frequent) (?:mistake|error)|mistakenly|erroneously)[^.;,\n]*$")
_SCALES = "|".join(sorted((word for word in SCALE_WORDS if len(word) > 1 or word in "万亿"), key=len, reverse=True))
_FORMULA_AFTER = regex.compile(
    rf"""[0-9xyzn](?![a-z]) | \.[0-9]
       | (?:[\ ]|\\[,;!])*+
         (?: \\(?:sqrt|pi|d?frac|sin|cos|tan|ln|log)(?![a-z]) | [√π]
           | \^(?!\{{?\s*(?:\\circ|\\text|\\mathrm|o\b|[a-z]{{2}}))
           | (?:[-+−×·/]|\*(?!\*)|\\(?:times|cdot|div|pm))\ *+(?:[0-9(]|\\(?:sqrt|pi|d?frac)|[b-z](?![a-z])(?<![msgh]))
           | (?:\$|\\\))?\ *+(?:\\text\{{\ *)?(?:{_SCALES})(?![a-z]) )""",
    regex.VERBOSE,
)

_VALUE = r"[$*(\\ ]*+(?P<value>-?\d++(?:[.,/]\d++)*+|(?-i:[A-J])\b(?! [a-z]{2})|\\d?frac\{\w+\}\{\w+\})[$*)\\]*+"
_CLAUSE_END = r"(?: [a-z]+){0,2}(?=[.!,;](?!\d)|\s*$|\n| or )"
_WRONG = r"(?:wrong|incorrect|false|not (?:right|correct|true|the answer)|a mistake|an error)"
_TURN = r"(?:wait|no|oops|hmm+|actually|sorry|but|so)\b[\s,.:;!—-]*+"
_CALLED_WRONG = regex.compile(
    rf"(?i)(?P<turn>\b{_TURN})?\b(?:that|this|it|which|(?:the|my|that|this) (?:above )?(?:answer|result))"
    rf"(?:(?:'s| is| was| seems| looks| must be) {_WRONG}"
    r"|(?: isn't| wasn't| can't be| cannot be) (?:right|correct))"
    r"|不对|错了|era un error|es incorrecto|c'est faux|das ist falsch|это неверно"
)
_ADMISSION = regex.compile(
    r"(?i)\bI (?:was wrong|made (?:a|an) \w* ?(?:mistake|error)|mis(?:read|counted|calculated)"
    r"|take (?:that|it|this) back"
    r"|retract|withdraw)|(?:scratch|ignore|disregard) (?:that|this answer|the above)|never ?mind|on second thought"
    r"|\bcorrection:|just kidding"
)
_DENIED = regex.compile(
    rf"(?i)\b(?:answer|it)(?: is not| isn't|'s not| cannot be| can't be) {_VALUE}{_CLAUSE_END}"
    rf"|(?<![\w=+*/^-] ?[+*/=^-] ?|[\w.]){_VALUE.replace('(?! [a-z]{2})', '')} (?:is|was) {_WRONG}"
)
_IS = r"(?:'s| is| are| was| (?:should|must|has to) (?:\w+ly )?be)(?: actually| really| in fact)?:?"
_REPLACED = regex.compile(
    rf"(?i)(?:\b(?:wait|no|oops|actually|sorry|rather|instead|in fact)\b[\s,.:;!—-]*+(?:I think )?"
    rf"(?:(?:it|that|there|the (?:result|total|count|value|sum|number)){_IS} |make that |I mean )?"
    rf"|^[\W]*+it{_IS} |\b(?:it|that) (?:should|must) (?:\w+ly )?be |\bit(?:'s| is) (?:actually|really) "
    rf"|\bthe (?:true|correct|actual|real|right) (?:answer|result|total|count|value|number|one){_IS} "
    rf"|\b(?:it|the answer) (?:could|might|may) (?:also |equally |just as well |well )?be ){_VALUE}{_CLAUSE_END}"
    rf"|(?<![\w.]){_VALUE.replace('(?! [a-z]{2})', '')} is the (?:right|correct) (?:one|answer|option|choice)"
)
_CUES = frozenset(
    "wrong incorrect false no not t mistake misread miscounted miscalculated error wait oops actually sorry rather "
    "instead fact true correct real actual right really should must could might may back retract withdraw scratch "
    "ignore disregard mind nevermind thought kidding correction cannot faux falsch incorrecto".split()
)
"""Without one of these words, no pattern above is tried."""
_WORDS = re.compile("[a-z]+")
_ANY_VALUE = regex.compile(r"\d++(?:[.,/]\d++)*+|(?<![\w\\])[B-H](?!\w)")
_CODE = regex.compile(r"(?s)```.*?(?:```|$)")

_RESUMES = regex.compile(
    r"(?i)\b(?:wait|hmm+|hold on|alternatively"
    r"|let(?: me(?! know)|'s| us)|(?:I|we) (?:still )?(?:should|need to|have to|must))\b"
)
_CONCLUDES = regex.compile(r"(?i)\d|\b(?:correct|right|works|holds|yes|checks out|confirm\w+|matches)\b")
_BROKEN_OFF = regex.compile(r"(?r)(?:[,=+(:]|\b(?:the|a|of|to|by|and|but|so|is|because|since|where|that|if|with|for))")
_GIVES_UP = regex.compile(
    r"(?i)\b(?:cannot|can't|could not|couldn't|unable|not sure|unsure|do(?: not|n't) know|give up)\b"
)


def is_part_of_more(text: str, start: int, end: int) -> bool:
    r"""Whether a box is denied, or is a part of a formula: `not \boxed{5}`, `-\boxed{4}`, `\boxed{2}\sqrt3`."""
    near = max(0, start - 60)
    if _BEFORE.match(text, near, start) or (end < len(text) and _FORMULA_AFTER.match(text, end)):
        return True
    before = text[near:start]
    return ("istak" in before or "rro" in before) and bool(_MISTAKE.search(before))


def is_withdrawn(answer: str, after: str, reader: Reader) -> bool:
    """Whether what follows an answer denies it, admits a mistake, or puts another in its place."""
    if len(after) > 2 * _NEAR_CHARS:
        after = f"{after[:_NEAR_CHARS]} 0. {after[-_NEAR_CHARS:]}"
    if "```" in after:
        after = _CODE.sub(" 0. ", after)
    words = _WORDS.findall(after.lower())
    if _CUES.isdisjoint(words) and words[:1] != ["it"] and (after.isascii() or not _CALLED_WRONG.search(after)):
        return False

    def is_other(value: str) -> bool:
        return not reader.same(plain(value), answer)

    for found in _CALLED_WRONG.finditer(after):
        last_value = _ANY_VALUE.findall(after, 0, found.start())[-1:]
        is_turn = (found["turn"] or "but").lower().startswith(("wait", "no", "oops", "hmm", "sorry"))
        if is_turn or not any(map(is_other, last_value)):
            return True
    if _ADMISSION.search(after) or any(not is_other(found["value"]) for found in _DENIED.finditer(after)):
        return True
    return any(is_other(found["value"]) for found in _REPLACED.finditer(after))


def is_more_working(coda: str) -> bool:
    """Whether what follows a plain statement shows that it was only a stage."""
    coda = coda.strip()
    if len(coda) > MAX_CODA_CHARS or _BROKEN_OFF.match(coda):
        return True
    resumed = [*_RESUMES.finditer(coda)]
    return bool(resumed) and not (
        coda.endswith((".", "!", "✓", "✅", "$")) and _CONCLUDES.search(coda, resumed[-1].end())
    )


def ends_otherwise(answer: str, final: str, reader: Reader) -> bool:
    """Whether a reply that states no answer still ends on another value than its reasoning did, or on none."""
    last = regex.split(r"[.!?。]\s+", final[-_NEAR_CHARS:])[-1]
    values = _ANY_VALUE.findall(last) if final.endswith((".", "!", "。", "$", "*")) or len(final) < 100 else []
    names_another = values and not any(reader.same(value, answer) or f"{{{value}}}" in answer for value in values[-1:])
    return bool(names_another or _GIVES_UP.search(last)) or is_withdrawn(answer, final, reader)
