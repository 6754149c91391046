"""Tell when a box is not the answer because of what touches it: a denial, or the rest of a formula."""

import regex

from .languages import joined
from .vocabulary import SCALE_WORDS

_THIN = r"(?:\ |\\[,;!])*"
_FORMULA_BEFORE = rf"""
    (?<!(?:^|\n)[ \t>]*|(?:\p{{L}}\p{{L}}|[*.:])\ )[-−]{_THIN} | (?<![^\n$\ ])[-−]
  | (?:[+×·/^√]|(?<=[^\W_])_|\\(?:times|cdot|div|pm|sqrt|pi|log|ln|sin|cos|tan)\(?){_THIN}\{{?
  | \\(?:d?frac|sqrt(?:\[\w\])?)\{{ | \\d?frac\{{[^{{}}]*\}}\{{ | (?<=[\ $=(]\d+)(?:\.|\\[,!])?
"""
_DENIAL = rf"""
    (?i:\b(?:not|never|cannot)|n't|{joined("denies")})(?:\ be|\ equal(?:\ to)?)? | \\neq?|≠|~~
  | (?i:\b(?:if|whether|suppose)\ (?:the\ answer|it)\ (?:is|was|were))
  | (?i:\b(?:rather\ than|instead\ of|other\ than|(?:any|every)thing\ but|between\ \S+\ and))
"""
_BEFORE = regex.compile(rf"(?r){_FORMULA_BEFORE}|(?:{_DENIAL})[}}]?(?:[\s$*]|\\[(\[,;\ ])*", regex.VERBOSE)
_MISTAKE = regex.compile(
    r"(?i)(?:(?<!avoid\w* \w+ )(?:common|typical|frequent) (?:mistake|error)|mistakenly|erroneously)[^.;,\n]*$"
)
_SCALES = "|".join(sorted((word for word in SCALE_WORDS if len(word) > 1 or word in "万亿"), key=len, reverse=True))
_AFTER = regex.compile(
    rf"""[0-9a-fixyzn](?![a-z]) | \.[0-9] | ,[0-9]{{3}} | \*\*[0-9(] | (?:\\left)?\((?=[0-9]|[a-z][-+^)])
       | {_THIN}+
         (?: \\(?:sqrt|pi|d?frac|sin|cos|tan|ln|log)(?![a-z]) | [√π]
           | \^(?!\{{?\s*(?:\\circ|\\text|\\mathrm|o\b|[a-z]{{2}}))
           | (?:[-+−×·/]|\*(?!\*)|\\(?:times|cdot|div|pm))\ *+(?:[0-9(]|\\(?:sqrt|pi|d?frac)|[b-z](?![a-z])(?<![msgh]))
           | (?:\$|\\\))?\ *+
             (?: (?:\\text\{{\ *)?(?:{_SCALES}|and\ a\ half)(?![a-z]) | {joined("denies_after")}
               | (?:is|was)\ (?:wrong|incorrect|not\ (?:right|correct|the\ answer)) ) )""",
    regex.VERBOSE,
)


def is_part_of_more(text: str, start: int, end: int) -> bool:
    r"""Whether a box is denied, or is a part of a formula: `not \boxed{5}`, `-\boxed{4}`, `\boxed{2}\sqrt3`."""
    near = max(0, start - 60)
    if _BEFORE.match(text, near, start) or (end < len(text) and _AFTER.match(text, end)):
        return True
    before = text[near:start]
    return ("istak" in before or "rro" in before) and bool(_MISTAKE.search(before))
